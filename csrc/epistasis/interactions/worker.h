/* One thread's part in a scan.
 *
 * A set is a prefix and a last SNP. The worker lists the samples in each cell of the prefix, and
 * tallies them across 256 lanes: last SNPs in a plain scan, permutations otherwise. A cheap bound
 * screens each lane's table, and the few that pass queue for the exact test.
 */
#ifndef ANTLOCI_INTERACTIONS_WORKER_H
#define ANTLOCI_INTERACTIONS_WORKER_H

#include "epistasis/interactions/keeper.h"
#include "epistasis/interactions/study.h"

enum {
    MAX_CELLS = 243,
    QUEUE = 4,
    ROW = VECTORS + 2 /* from one tally to the next: odd lines, to spread over the cache */
};

typedef struct antloci_worker {
    _Alignas(64) const antloci_study *study;
    int order, test, cells;
    int32_t *margin_of; /* order x cells: a cell's place in the margin that sums over each SNP */

    /* The queue, with a lane for each set. Tables are groups x cells. */
    int queued;
    antloci_hit queue[QUEUE];
    antloci_keeper *keepers[QUEUE]; /* where each set goes if it is good enough, or null */
    antloci_hit *outputs[QUEUE];    /* or else where it goes in any case */
    f64x4 *observed, *fitted, *sums;
    double *contrasts;

    /* The prefix. Its masks and lists go by its cells, with "a call is missing" after the last. */
    int32_t snps[ANTLOCI_MAX_ORDER];
    uint64_t *masks;
    int32_t *lists, *list_starts, *list_lengths;
    f32x8 *counts; /* groups x (cells / 3 + 1) x 4 levels x ROW */
    f32x8 *tables; /* for the bound: cases, totals and scratch, each strata x cells; and strata */
    int32_t *table;
    uint64_t *work;
} antloci_worker;

int antloci_scan_options_valid(const antloci_study *study, const antloci_scan_options *options);

/* Returns a worker for each thread, or null. */
antloci_worker *antloci_workers_init(const antloci_context *context, antloci_arena *arena,
                                     const antloci_study *study, int order, int test);

/* Fills the masks for the prefix in `snps`. */
void antloci_worker_mask_prefix(antloci_worker *worker);

/* Queues one set, counted from the planes. */
void antloci_worker_add_set(const antloci_context *context, antloci_worker *worker,
                            const int32_t *snps, antloci_keeper *keeper, antloci_hit *output);

/* Queues the set in `snps`, with its counts in `table`; a full queue is judged. */
ANTLOCI_DECLARE_KERNEL(void, antloci_enqueue,
                       (antloci_worker *, antloci_keeper *, antloci_hit *output));
/* Tests the queued sets exactly. */
ANTLOCI_DECLARE_KERNEL(void, antloci_judge, (antloci_worker *));
/* `filled` says which cells hold a sample. */
int antloci_degrees_of_freedom(antloci_worker *worker, const uint8_t *filled);

/* Offers the keeper the prefix in `snps` with each last SNP from `first` up to `end`. */
ANTLOCI_DECLARE_KERNEL(void, antloci_extend,
                       (antloci_worker *, antloci_keeper *, int32_t first, int32_t end));

/* The same sets on the samples outside each of some folds, with a keeper for each. */
typedef struct antloci_holdout {
    antloci_worker *dealt; /* on the same samples, with the folds as strata */
    const int32_t *folds;  /* one past the last stratum holds no sample out */
    int32_t count;
} antloci_holdout;

ANTLOCI_DECLARE_KERNEL(void, antloci_extend_held_out,
                       (antloci_worker *, antloci_holdout, antloci_keeper *, int32_t first,
                        int32_t end));

/* The likelihood ratio of a joint test is at most this times Pearson's statistic, where `share` is
 * that of the smaller class (in any stratum): the worst case is a cell without that class. */
#define ANTLOCI_PEARSON_FACTOR(share) (2 - (share) - (share) * (share) * 0.33f)

/* Closer: no less than the deviance of a cell that has `excess` cases beyond what `risk` gives. */
ANTLOCI_INLINE f32x8 antloci_most_deviance(f32x8 excess, f32x8 variance, f32x8 risk, f32x8 health)
{
    f32x8 shift = excess / (variance + 1e-20f);
    return excess * shift * (1 + f32x8_max(shift * (risk * risk), shift * -(health * health)));
}

/* An upper bound on the interaction statistic of the eight sets in `tables`; NaN is no bound. */
ANTLOCI_DECLARE_KERNEL(f32x8, antloci_interaction_bound, (const antloci_worker *));

/* Room for the screens' single precision. */
#define ANTLOCI_WITH_SLACK(bound) ((bound) * 1.002f + 0.05f)

#endif
