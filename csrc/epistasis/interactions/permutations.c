#include "epistasis/interactions/permutations.h"

#include <math.h>

#include "base/parallel.h"

enum { PANEL = 32, MAX_PERMUTATIONS = 1 << 20 };

typedef struct permuting {
    const antloci_context *context;
    antloci_permuter *permuters;
    antloci_blocks blocks;
} permuting;

static antloci_status permute_block(void *data, int64_t index, int thread)
{
    const permuting *job = data;
    antloci_permuter *permuter = job->permuters + thread;
    antloci_block block = antloci_block_at(&job->blocks, index, permuter->worker->snps);
    ANTLOCI_DISPATCH(job->context, antloci_permute_block)(permuter, block);
    return ANTLOCI_OK;
}

static antloci_tallies take_tallies(antloci_arena *arena, size_t cells, size_t stride)
{
    return (antloci_tallies){ANTLOCI_TAKE(arena, float, cells),
                             ANTLOCI_TAKE(arena, f32x8, cells * stride)};
}

static antloci_status prepare(permuting *job, antloci_arena *arena, const antloci_study *study,
                              const antloci_scan_options *options, const int8_t *statuses,
                              int32_t count)
{
    const antloci_planes *planes = &study->planes;
    size_t tiles = ((size_t)count + LANES - 1) / LANES, strata = (size_t)study->n_strata;
    size_t cells = (size_t)antloci_cells(options->order), stride = tiles * VECTORS + 14;
    int threads = antloci_threads(job->context);
    u64x4 *rows = ANTLOCI_TAKE(arena, u64x4, tiles * (planes->n_samples + 1));
    antloci_worker *workers =
        antloci_workers_init(job->context, arena, study, options->order, options->test);
    job->permuters = ANTLOCI_TAKE(arena, antloci_permuter, threads);
    for (int thread = 0; !arena->failed && thread < threads; thread++) {
        antloci_permuter *permuter = job->permuters + thread;
        *permuter = (antloci_permuter){
            .worker = workers + thread,
            .count = count,
            .tiles = (int32_t)tiles,
            .stride = stride,
            .rows = rows,
            .keepers = antloci_keepers_init(arena, options, (size_t)count),
            .bars = ANTLOCI_TAKE(arena, float, tiles *LANES),
            .bar_slopes = ANTLOCI_TAKE(arena, float, tiles *LANES),
            .panel_start = -1,
            .panel = take_tallies(arena, strata * job->blocks.panel * 3, stride),
            .prefix = take_tallies(arena, strata * cells / 3, stride),
            .set = take_tallies(arena, strata * cells, stride),
            .spare = take_tallies(arena, 1, stride),
        };
        for (size_t lane = 0; !arena->failed && lane < tiles * LANES; lane++)
            permuter->bars[lane] = lane < (size_t)count ? -INFINITY : INFINITY;
    }
    if (arena->failed)
        return ANTLOCI_NO_MEMORY;
    for (int32_t lane = 0; lane < count; lane++, statuses += planes->n_samples)
        for (int32_t place = 0; place < planes->n_samples; place++) {
            int8_t status = statuses[planes->sample_at[place]];
            if (status & ~1)
                return ANTLOCI_BAD_ARGUMENT;
            if (status)
                antloci_set_lane(rows + place * tiles + lane / LANES, lane % LANES);
        }
    return ANTLOCI_OK;
}

static void collect(const permuting *job, int32_t top, antloci_hit *hits)
{
    const antloci_permuter *first = job->permuters;
    int threads = antloci_threads(job->context);
    for (int thread = 0; thread < threads; thread++)
        ANTLOCI_DISPATCH(job->context, antloci_judge)(first[thread].worker);
    for (int32_t lane = 0; lane < first->count; lane++, hits += top) {
        for (int thread = 1; thread < threads; thread++)
            antloci_keeper_merge(first->keepers + lane, first[thread].keepers + lane);
        for (int32_t i = antloci_keeper_finish(first->keepers + lane, hits); i < top; i++)
            hits[i] = (antloci_hit){{-1, -1, -1, -1, -1}, .evidence = -1};
    }
}

antloci_status antloci_scan_permutations(const antloci_context *context, const antloci_study *study,
                                         const antloci_scan_options *options,
                                         const int8_t *statuses, int32_t n_permutations,
                                         antloci_hit *hits)
{
    if (!antloci_scan_options_valid(study, options) || options->most || !statuses || !hits ||
        n_permutations < 1 || n_permutations > MAX_PERMUTATIONS)
        return ANTLOCI_BAD_ARGUMENT;
    /* Where a set costs more, a block holds fewer, so that polls stay frequent. */
    int32_t panel = options->order > 3 || study->n_strata > 8 ? 2 : PANEL;
    permuting job = {.context = context};
    antloci_arena arena = {0};
    antloci_status status = antloci_blocks_init(&job.blocks, study, options, panel, 1);
    if (!status)
        status = prepare(&job, &arena, study, options, statuses, n_permutations);
    if (!status)
        status = antloci_parallel_for(context, job.blocks.count, permute_block, &job);
    if (!status)
        collect(&job, options->top, hits);
    antloci_arena_free(&arena);
    return status;
}
