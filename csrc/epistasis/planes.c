#include "epistasis/planes.h"

#include "base/parallel.h"

enum { CALLS_PER_TASK = 1 << 19, WORDS_PER_TASK = 1 << 15 };

typedef struct unpacking {
    const antloci_planes *planes;
    const uint8_t *packed;
    size_t row_bytes;
    int64_t snps_per_task;
} unpacking;

static antloci_status fill_planes(void *data, int64_t task, int thread)
{
    (void)thread;
    const unpacking *job = data;
    const antloci_planes *planes = job->planes;
    int64_t end = (task + 1) * job->snps_per_task;
    for (int32_t snp = (int32_t)(task * job->snps_per_task); snp < end && snp < planes->n_snps;
         snp++) {
        const uint8_t *row = job->packed + snp * job->row_bytes;
        for (int32_t word = 0; word < planes->words; word++) {
            uint64_t low = 0, high = 0;
            for (int32_t place = planes->first_place[word + 1];
                 place-- > planes->first_place[word];) {
                uint32_t sample = (uint32_t)planes->sample_at[place];
                uint64_t code = row[sample / 4] >> (sample % 4 * 2);
                low = 2 * low + (code & 1);
                high = 2 * high + (code >> 1 & 1);
            }
            antloci_plane(planes, snp, 0)[word] = high & low;
            antloci_plane(planes, snp, 1)[word] = high & ~low;
            antloci_plane(planes, snp, 2)[word] = ~(high | low) & planes->present[word];
        }
    }
    return ANTLOCI_OK;
}

static antloci_status sort_samples(antloci_planes *planes, antloci_arena *arena, int32_t n_samples,
                                   const int32_t *groups)
{
    int32_t *next = ANTLOCI_TAKE(arena, int32_t, planes->n_groups);
    planes->first_word = ANTLOCI_TAKE(arena, int32_t, (size_t)planes->n_groups + 1);
    if (arena->failed)
        return ANTLOCI_NO_MEMORY;
    for (int32_t sample = 0; sample < n_samples; sample++) {
        if (groups[sample] < -1 || groups[sample] >= planes->n_groups)
            return ANTLOCI_BAD_ARGUMENT;
        if (groups[sample] >= 0)
            next[groups[sample]]++;
    }
    for (int32_t group = 0; group < planes->n_groups; group++)
        planes->first_word[group + 1] = planes->words += (int32_t)((next[group] + 63u) / 64);

    planes->first_place = ANTLOCI_TAKE(arena, int32_t, (size_t)planes->words + 1);
    planes->present = ANTLOCI_TAKE(arena, uint64_t, planes->words);
    planes->sample_at = ANTLOCI_TAKE(arena, int32_t, n_samples);
    if (arena->failed)
        return ANTLOCI_NO_MEMORY;
    for (int32_t group = 0, word = 0; group < planes->n_groups; group++) {
        int32_t left = next[group];
        for (next[group] = planes->n_samples; left > 0; left -= 64, word++) {
            planes->present[word] = left >= 64 ? UINT64_MAX : (UINT64_C(1) << left) - 1;
            planes->first_place[word + 1] = planes->n_samples += left >= 64 ? 64 : left;
        }
    }
    for (int32_t sample = 0; sample < n_samples; sample++)
        if (groups[sample] >= 0)
            planes->sample_at[next[groups[sample]]++] = sample;
    return ANTLOCI_OK;
}

antloci_status antloci_planes_init(const antloci_context *context, antloci_planes *planes,
                                   antloci_arena *arena, const uint8_t *packed, int32_t n_snps,
                                   int32_t n_samples, const int32_t *groups, int32_t n_groups)
{
    if (!packed || !groups || n_snps < 1 || n_samples < 1 || n_groups < 1)
        return ANTLOCI_BAD_ARGUMENT;
    *planes = (antloci_planes){.n_snps = n_snps, .n_groups = n_groups};
    antloci_status status = sort_samples(planes, arena, n_samples, groups);
    if (status)
        return status;
    planes->bits = ANTLOCI_TAKE(arena, uint64_t, (size_t)n_snps * 3 * planes->words);
    if (arena->failed)
        return ANTLOCI_NO_MEMORY;
    unpacking job = {planes, packed, ((size_t)n_samples + 3) / 4, CALLS_PER_TASK / n_samples + 1};
    return antloci_parallel_span(context, (n_snps - 1) / job.snps_per_task + 1, fill_planes, &job,
                                 -1, -1);
}

typedef struct correlating {
    const antloci_context *context;
    const antloci_planes *planes;
    const int32_t *rows, *columns;
    int64_t n_columns, count, per_task;
    double *correlations;
} correlating;

static antloci_status correlate(void *data, int64_t task, int thread)
{
    (void)thread;
    const correlating *job = data;
    for (int64_t i = task * job->per_task; i < (task + 1) * job->per_task && i < job->count; i++)
        job->correlations[i] = ANTLOCI_DISPATCH(job->context, antloci_correlation)(
            job->planes, job->rows[i / job->n_columns], job->columns[i % job->n_columns]);
    return ANTLOCI_OK;
}

antloci_status antloci_correlations(const antloci_context *context, const antloci_planes *planes,
                                    const int32_t *rows, int32_t n_rows, const int32_t *columns,
                                    int32_t n_columns, double *correlations)
{
    if (!antloci_are_snps(planes, rows, n_rows) || !antloci_are_snps(planes, columns, n_columns))
        return ANTLOCI_BAD_ARGUMENT;
    correlating job = {context,
                       planes,
                       rows,
                       columns,
                       n_columns,
                       (int64_t)n_rows * n_columns,
                       WORDS_PER_TASK / (planes->words + 1) + 1,
                       correlations};
    return antloci_parallel_for(context, (job.count + job.per_task - 1) / job.per_task, correlate,
                                &job);
}

int antloci_are_snps(const antloci_planes *planes, const int32_t *snps, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        if (snps[i] < 0 || snps[i] >= planes->n_snps)
            return 0;
    return 1;
}
