/* Scans of the observed status. */
#include "epistasis/interactions/scan.h"

#include "base/parallel.h"
#include "epistasis/interactions/blocks.h"

enum { PANEL_BYTES = 1 << 18, LEAST_PANEL_TILES = 4, SETS_PER_TASK = 16 };

typedef struct scanning {
    const antloci_context *context;
    antloci_worker *workers;
    antloci_keeper *keepers; /* threads x holdout.count */
    antloci_holdout holdout; /* with a worker for each thread, or none in a plain scan */
    antloci_blocks blocks;
    const int32_t *sets; /* whole sets or prefixes, where they are given */
    int32_t count;
    antloci_hit *hits;
} scanning;

static antloci_status scan_block(void *data, int64_t index, int thread)
{
    const scanning *job = data;
    antloci_worker *worker = job->workers + thread;
    antloci_block block = antloci_block_at(&job->blocks, index, worker->snps);
    antloci_holdout holdout = job->holdout;
    antloci_keeper *keepers = job->keepers + (size_t)thread * holdout.count;
    if (holdout.dealt)
        holdout.dealt += thread;
    for (int32_t i = 0; i < block.prefixes; i++) {
        int32_t after = worker->snps[worker->order - 2] + 1;
        int32_t first = after > block.first_snp ? after : block.first_snp;
        if (holdout.dealt)
            ANTLOCI_DISPATCH(job->context, antloci_extend_held_out)(worker, holdout, keepers, first,
                                                                    block.end_snp);
        else
            ANTLOCI_DISPATCH(job->context, antloci_extend)(worker, keepers, first, block.end_snp);
        antloci_next_prefix(worker->snps, worker->order - 1);
    }
    return ANTLOCI_OK;
}

static antloci_status extend_prefix(void *data, int64_t index, int thread)
{
    const scanning *job = data;
    antloci_worker *worker = job->workers + thread;
    size_t length = (size_t)worker->order - 1;
    memcpy(worker->snps, job->sets + index * length, length * sizeof *job->sets);
    ANTLOCI_DISPATCH(job->context, antloci_extend)(worker, job->keepers + thread, 0,
                                                   worker->study->planes.n_snps);
    return ANTLOCI_OK;
}

static antloci_status keep_best(scanning *job, const antloci_study *study,
                                const antloci_scan_options *options, int64_t tasks,
                                antloci_loop_body *body, antloci_hit *hits, int32_t *counts)
{
    size_t threads = (size_t)antloci_threads(job->context), lists = (size_t)job->holdout.count;
    antloci_arena arena = {0};
    job->workers = antloci_workers_init(job->context, &arena, study, options->order, options->test);
    job->keepers = antloci_keepers_init(&arena, options, threads * lists);
    antloci_status status =
        arena.failed ? ANTLOCI_NO_MEMORY : antloci_parallel_for(job->context, tasks, body, job);
    for (size_t thread = 0; !status && thread < threads; thread++)
        ANTLOCI_DISPATCH(job->context, antloci_judge)(job->workers + thread);
    for (size_t list = 0; !status && list < lists; list++) {
        antloci_keeper *keeper = job->keepers + list;
        for (size_t thread = 1; thread < threads; thread++)
            antloci_keeper_merge(keeper, keeper + thread * lists);
        counts[list] = antloci_keeper_finish(keeper, hits + list * keeper->most);
    }
    antloci_arena_free(&arena);
    return status;
}

static antloci_status scan_blocks(const antloci_context *context, const antloci_study *study,
                                  antloci_holdout holdout, const antloci_scan_options *options,
                                  antloci_hit *hits, int32_t *counts)
{
    /* A panel stays in the second-level cache, unless listing the samples would then dominate. */
    int32_t tiles = PANEL_BYTES / (64 * study->planes.n_samples);
    tiles = tiles < LEAST_PANEL_TILES ? LEAST_PANEL_TILES : tiles;
    tiles = options->order > 3 ? 1 : tiles > 8 ? 8 : tiles;
    int is_costly = options->order > 2 || study->n_strata > 8 || holdout.dealt;
    scanning job = {.context = context, .holdout = holdout};
    antloci_status status =
        antloci_blocks_init(&job.blocks, study, options, tiles * LANES, is_costly ? 1 : 8);
    return status ? status
                  : keep_best(&job, study, options, job.blocks.count, scan_block, hits, counts);
}

antloci_status antloci_scan_sets(const antloci_context *context, const antloci_study *study,
                                 const antloci_scan_options *options, antloci_hit *hits,
                                 int32_t *count)
{
    if (!antloci_scan_options_valid(study, options) || !hits || !count)
        return ANTLOCI_BAD_ARGUMENT;
    return scan_blocks(context, study, (antloci_holdout){.count = 1}, options, hits, count);
}

antloci_status antloci_scan_held_out(const antloci_context *context, const antloci_study *study,
                                     const antloci_study *dealt, const int32_t *folds,
                                     int32_t n_folds, const antloci_scan_options *options,
                                     antloci_hit *hits, int32_t *counts)
{
    if (!antloci_scan_options_valid(study, options) || study->n_strata != 1 ||
        dealt->planes.n_snps != study->planes.n_snps ||
        dealt->planes.n_samples != study->planes.n_samples)
        return ANTLOCI_BAD_ARGUMENT;
    antloci_arena arena = {0};
    antloci_holdout holdout = {
        antloci_workers_init(context, &arena, dealt, options->order, options->test), folds,
        n_folds};
    antloci_status status = arena.failed
                                ? ANTLOCI_NO_MEMORY
                                : scan_blocks(context, study, holdout, options, hits, counts);
    antloci_arena_free(&arena);
    return status;
}

int antloci_are_sets(const antloci_study *study, const int32_t *sets, int32_t count, int order)
{
    if (count < 0 || (count && !sets) ||
        !antloci_are_snps(&study->planes, sets, (int64_t)count * order))
        return 0;
    for (; count > 0; count--, sets += order)
        for (int i = 0; i < order; i++)
            for (int j = 0; j < i; j++)
                if (sets[i] == sets[j])
                    return 0;
    return 1;
}

antloci_status antloci_extend_sets(const antloci_context *context, const antloci_study *study,
                                   const antloci_scan_options *options, const int32_t *prefixes,
                                   int32_t n_prefixes, antloci_hit *hits, int32_t *count)
{
    if (!antloci_scan_options_valid(study, options) ||
        !antloci_are_sets(study, prefixes, n_prefixes, options->order - 1))
        return ANTLOCI_BAD_ARGUMENT;
    scanning job = {.context = context, .holdout.count = 1, .sets = prefixes};
    return keep_best(&job, study, options, n_prefixes, extend_prefix, hits, count);
}

static antloci_status test_some(void *data, int64_t task, int thread)
{
    const scanning *job = data;
    antloci_worker *worker = job->workers + thread;
    for (int64_t i = task * SETS_PER_TASK; i < (task + 1) * SETS_PER_TASK && i < job->count; i++)
        antloci_worker_add_set(job->context, worker, job->sets + i * worker->order, NULL,
                               job->hits + i);
    ANTLOCI_DISPATCH(job->context, antloci_judge)(worker);
    return ANTLOCI_OK;
}

antloci_status antloci_test_sets(const antloci_context *context, const antloci_study *study,
                                 int32_t order, int32_t test, const int32_t *sets, int32_t count,
                                 antloci_hit *hits)
{
    if (!study || !hits || order < 1 || order > ANTLOCI_MAX_ORDER || (test & ~1) ||
        !antloci_are_sets(study, sets, count, order))
        return ANTLOCI_BAD_ARGUMENT;
    antloci_arena arena = {0};
    scanning job = {.context = context,
                    .sets = sets,
                    .count = count,
                    .hits = hits,
                    .workers = antloci_workers_init(context, &arena, study, order, test)};
    int64_t tasks = ((int64_t)count + SETS_PER_TASK - 1) / SETS_PER_TASK;
    antloci_status status =
        arena.failed ? ANTLOCI_NO_MEMORY : antloci_parallel_for(context, tasks, test_some, &job);
    antloci_arena_free(&arena);
    return status;
}
