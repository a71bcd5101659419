/* The colony on sets of SNPs. A sweep over every last SNP costs far less a set than scoring sets
 * one by one, so the best ant of each iteration tries every swap that way. */
#include <math.h>

#include "base/parallel.h"
#include "epistasis/interactions/scan.h"

enum { ANTS = 50, PATIENCE = 25, MAX_ITERATIONS = 1000 };

typedef struct foraging {
    antloci_context context;
    antloci_worker *worker;
    antloci_keeper *kept, *nearby;
    int64_t evaluations, budget;
    double polished; /* the evidence of the last set that no swap improved */
    int spent;       /* whether the budget, not the caller, stopped the colony */
} foraging;

static antloci_status score_ants(void *data, const int32_t *sets, int32_t count, int32_t order,
                                 double *scores)
{
    foraging *job = data;
    antloci_hit hits[ANTS];
    if ((job->spent = job->evaluations + count > job->budget))
        return ANTLOCI_CANCELLED;
    for (int32_t ant = 0; ant < count; ant++)
        antloci_worker_add_set(&job->context, job->worker, sets + ant * order, NULL, hits + ant);
    ANTLOCI_DISPATCH(&job->context, antloci_judge)(job->worker);
    for (int32_t ant = 0; ant < count; ant++) {
        antloci_keeper_offer(job->kept, hits + ant);
        scores[ant] = hits[ant].evidence;
    }
    job->evaluations += count;
    return ANTLOCI_OK;
}

static antloci_status climb(void *data, antloci_subset *set, double *score)
{
    foraging *job = data;
    antloci_worker *worker = job->worker;
    int32_t n_snps = worker->study->planes.n_snps;
    int64_t swaps = (int64_t)worker->order * (n_snps - worker->order + 1);
    while (*score != job->polished && job->evaluations + swaps <= job->budget) {
        antloci_keeper_reset(job->nearby, fmin(*score, job->kept->floor));
        for (int slot = 0; slot < worker->order; slot++) {
            for (int i = 0; i < worker->order - 1; i++)
                worker->snps[i] = set->items[i + (i >= slot)];
            ANTLOCI_DISPATCH(&job->context, antloci_extend)(worker, job->nearby, 0, n_snps);
            if (antloci_poll(&job->context, -1))
                return ANTLOCI_CANCELLED;
        }
        ANTLOCI_DISPATCH(&job->context, antloci_judge)(worker);
        antloci_keeper_prune(job->nearby);
        antloci_keeper_merge(job->kept, job->nearby);
        job->evaluations += swaps;
        if (job->nearby->count && job->nearby->hits->evidence > *score) {
            *score = job->nearby->hits->evidence;
            memcpy(set->items, job->nearby->hits->snps, worker->order * sizeof *set->items);
        } else
            job->polished = *score;
    }
    return ANTLOCI_OK;
}

antloci_status antloci_send_ants(const antloci_context *context, const antloci_study *study,
                                 const antloci_scan_options *options, const int32_t *starts,
                                 int32_t n_starts, int64_t budget, uint64_t seed, antloci_hit *hits,
                                 int32_t *count, int64_t *evaluations)
{
    if (!antloci_scan_options_valid(study, options) || budget < 1 ||
        !antloci_are_sets(study, starts, n_starts, options->order))
        return ANTLOCI_BAD_ARGUMENT;
    antloci_arena arena = {0};
    foraging job = {antloci_inner_context(context, 0), .budget = budget, .polished = -1};
    job.worker = antloci_workers_init(&job.context, &arena, study, options->order, options->test);
    job.kept = antloci_keepers_init(&arena, options, 1);
    job.nearby = antloci_keepers_init(&arena, options, 1);

    antloci_colony_options colony;
    antloci_colony_defaults(&colony, study->planes.n_snps, options->order);
    colony.ants = budget < ANTS ? (int32_t)budget : ANTS;
    colony.iterations = MAX_ITERATIONS;
    colony.patience = PATIENCE;
    colony.deposit = ANTLOCI_DEPOSIT_RANK;
    colony.floor = 0.2;
    colony.seed = seed;
    colony.starts = starts;
    colony.n_starts = n_starts < colony.ants ? n_starts : colony.ants;
    antloci_colony_problem problem = {&job, .score_all = score_ants, .improve = climb};
    int32_t best[ANTLOCI_MAX_ORDER];
    antloci_status status = arena.failed
                                ? ANTLOCI_NO_MEMORY
                                : antloci_colony_run(&job.context, &colony, &problem,
                                                     &(antloci_colony_result){.best = best});
    if (job.spent)
        status = ANTLOCI_OK;
    if (!status) {
        *count = antloci_keeper_finish(job.kept, hits);
        *evaluations = job.evaluations;
    }
    antloci_arena_free(&arena);
    return status;
}
