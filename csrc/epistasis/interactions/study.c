#include "epistasis/interactions/study.h"

#include "base/parallel.h"
#include "base/popcount.h"

static void put_commonest_first(antloci_study *study, int32_t snp)
{
    const antloci_planes *planes = &study->planes;
    int32_t counts[3] = {0}, commonest = 0;
    for (int level = 0; level < 3; level++) {
        const uint64_t *plane = antloci_plane(planes, snp, level);
        counts[level] = antloci_popcount_both(plane, plane, planes->words);
        commonest = counts[level] > counts[commonest] ? level : commonest;
    }
    uint64_t *first = antloci_plane(planes, snp, 0), *other = antloci_plane(planes, snp, commonest);
    for (int32_t word = 0; word < planes->words; word++) {
        uint64_t bits = first[word];
        first[word] = other[word];
        other[word] = bits;
    }
    study->incomplete[snp] = counts[0] + counts[1] + counts[2] < planes->n_samples;
}

static antloci_status fill_tile(void *data, int64_t number, int thread)
{
    (void)thread;
    const antloci_study *study = data;
    const antloci_planes *planes = &study->planes;
    const antloci_tile *tile = study->tiles + number;
    for (int32_t group = 0; group < planes->n_groups; group++)
        for (int32_t word = planes->first_word[group]; word < planes->first_word[group + 1]; word++)
            for (int lane = 0; lane < LANES && number * LANES + lane < planes->n_snps; lane++)
                for (int row = 0; row < tile->levels; row++) {
                    int32_t snp = (int32_t)number * LANES + lane, count = 0;
                    uint64_t bits = row + 1 == MISSING ? antloci_missing_word(planes, snp, word)
                                                       : antloci_plane(planes, snp, row + 1)[word];
                    u64x4 *rows =
                        tile->rows + (size_t)planes->first_place[word] * tile->levels + row;
                    for (; bits; bits &= bits - 1, count++)
                        antloci_set_lane(rows + __builtin_ctzll(bits) * tile->levels, lane);
                    ((float *)(tile->margins + ((size_t)group * tile->levels + row) *
                                                   VECTORS))[lane] += (float)count;
                }
    return ANTLOCI_OK;
}

static antloci_status make_tiles(const antloci_context *context, antloci_study *study)
{
    const antloci_planes *planes = &study->planes;
    int32_t n_tiles = (planes->n_snps - 1) / LANES + 1;
    study->incomplete = ANTLOCI_TAKE(&study->arena, uint8_t, (size_t)n_tiles *LANES);
    study->tiles = ANTLOCI_TAKE(&study->arena, antloci_tile, n_tiles);
    if (study->arena.failed)
        return ANTLOCI_NO_MEMORY;
    for (int32_t snp = 0; snp < planes->n_snps; snp++)
        put_commonest_first(study, snp);
    for (int32_t number = 0; number < n_tiles; number++) {
        antloci_tile *tile = study->tiles + number;
        size_t levels = memchr(study->incomplete + (size_t)number * LANES, 1, LANES) ? 3 : 2;
        tile->levels = (int)levels;
        tile->rows = ANTLOCI_TAKE(&study->arena, u64x4, levels * (planes->n_samples + 1));
        tile->margins = ANTLOCI_TAKE(&study->arena, f32x8, levels * planes->n_groups * VECTORS);
    }
    return study->arena.failed ? ANTLOCI_NO_MEMORY
                               : antloci_parallel_span(context, n_tiles, fill_tile, study, -1, -1);
}

static antloci_status fill_study(const antloci_context *context, antloci_study *study,
                                 const uint8_t *packed, int32_t n_snps, int32_t n_samples,
                                 const int8_t *status, const int32_t *strata)
{
    int32_t *groups = ANTLOCI_TAKE(&study->arena, int32_t, n_samples);
    if (!groups)
        return ANTLOCI_NO_MEMORY;
    for (int32_t sample = 0; sample < n_samples; sample++) {
        int32_t stratum = strata ? strata[sample] : 0;
        if (stratum < 0 || stratum >= n_samples || (status[sample] & ~1))
            return ANTLOCI_BAD_ARGUMENT;
        groups[sample] = 2 * stratum + status[sample];
        study->n_strata = stratum >= study->n_strata ? stratum + 1 : study->n_strata;
    }
    antloci_status failure = antloci_planes_init(context, &study->planes, &study->arena, packed,
                                                 n_snps, n_samples, groups, 2 * study->n_strata);
    return failure ? failure : make_tiles(context, study);
}

antloci_status antloci_study_create(const antloci_context *context, const uint8_t *packed,
                                    int32_t n_snps, int32_t n_samples, const int8_t *status,
                                    const int32_t *strata, antloci_study **study)
{
    if (!study || !status || n_samples < 1 || n_samples > ANTLOCI_MAX_STUDY_SAMPLES ||
        n_snps > INT32_MAX / 2)
        return ANTLOCI_BAD_ARGUMENT;
    antloci_arena arena = {0};
    if (!(*study = ANTLOCI_TAKE(&arena, antloci_study, 1)))
        return ANTLOCI_NO_MEMORY;
    (*study)->arena = arena;
    antloci_status failure = fill_study(context, *study, packed, n_snps, n_samples, status, strata);
    if (failure) {
        antloci_study_free(*study);
        *study = NULL;
    }
    return failure;
}

void antloci_study_free(antloci_study *study)
{
    if (study)
        antloci_arena_free(&study->arena);
}
