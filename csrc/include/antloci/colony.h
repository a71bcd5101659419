/* The ant colony: a search for the subset of items with the highest score. */
#ifndef ANTLOCI_COLONY_H
#define ANTLOCI_COLONY_H

#include "antloci/base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Fills `subsets` (count x size) by roulette: each row is drawn item by item, without replacement,
 * in proportion to `weights`. ANTLOCI_BAD_ARGUMENT: a weight is negative or not finite, or fewer
 * than `size` are positive. */
ANTLOCI_API antloci_status antloci_sample_subsets(const antloci_context *context,
                                                  const double *weights, int32_t n_items,
                                                  int32_t size, int64_t count, uint64_t seed,
                                                  int32_t *subsets);

/* One ant, while it builds its subset. Valid only inside the `build` callback. */
typedef struct antloci_ant antloci_ant;
/* Draws an item that this ant has neither drawn nor excluded, or -1 if none is left. */
ANTLOCI_API int32_t antloci_ant_draw(antloci_ant *ant);
/* The same, among the items from `first` up to but not including `end`. */
ANTLOCI_API int32_t antloci_ant_draw_between(antloci_ant *ant, int32_t first, int32_t end);
ANTLOCI_API void antloci_ant_exclude(antloci_ant *ant, int32_t item);
/* A number in [0, 1) from the ant's own stream. */
ANTLOCI_API double antloci_ant_uniform(antloci_ant *ant);

/* A subset, as the callbacks see it. */
typedef struct antloci_subset {
    int32_t *items; /* room for `size` */
    int32_t length;
    int32_t iteration;
    int32_t ant;    /* its number in the iteration; -1 for a trial of the local search */
    int32_t thread; /* below the context's thread count: use it to pick scratch memory */
    uint64_t seed;  /* this subset's own, for a score that needs random numbers */
    /* With `member_credit`, `score` stores here what each item adds, and pheromone follows that
     * instead of the subset's score. Null otherwise. */
    double *credit;
} antloci_subset;

/* What is searched. Give `score` or `score_all`; the other callbacks are optional. Callbacks that
 * take a subset run on several threads at once. Larger scores are better, and -INFINITY marks a
 * subset as not allowed. */
typedef struct antloci_colony_problem {
    void *data; /* passed to every callback */
    double (*score)(void *data, const antloci_subset *subset);
    /* Scores `count` rows of `size` items, short rows padded with -1, on the calling thread. */
    antloci_status (*score_all)(void *data, const int32_t *items, int32_t count, int32_t size,
                                double *scores);
    /* Replaces the built-in way to build a subset: sets its items, all different, and length. */
    antloci_status (*build)(void *data, antloci_ant *ant, antloci_subset *subset);
    /* A local search of the caller's own, on the calling thread: may change the iteration's best
     * subset, with its credit and its score. */
    antloci_status (*improve)(void *data, antloci_subset *subset, double *score);
    int32_t member_credit;
} antloci_colony_problem;

typedef enum antloci_deposit {
    ANTLOCI_DEPOSIT_ADVANTAGE = 0, /* by how far a score beats the iteration's mean */
    ANTLOCI_DEPOSIT_RANK = 1,      /* the best quarter, by rank */
    ANTLOCI_DEPOSIT_SCORE = 2,     /* the score itself, which must not be negative */
    ANTLOCI_DEPOSIT_PUBLISHED = 3  /* s^(1 - s), for an accuracy s from 0 to 1 */
} antloci_deposit;

/* An item's chance is proportional to pheromone^alpha x mean_score^alpha2 x prior^beta. */
typedef struct antloci_colony_options {
    int32_t n_items, size, ants, iterations;
    uint64_t seed;
    double alpha, beta;
    double alpha2; /* 0: one layer. Otherwise a negative mean score counts as next to nothing */
    double evaporation;
    double floor; /* the share of draws that are uniform, whatever the pheromone */
    double min_pheromone, max_pheromone;
    int32_t deposit; /* an antloci_deposit */
    /* How many one-item swaps each iteration's best ant tries in a round; rounds go on while they
     * gain. At size x n_items, a round tries every swap. 0: no local search. */
    int32_t swaps;
    int32_t patience;        /* stop after this many iterations without a better subset; 0: never */
    int64_t max_evaluations; /* stop when this many subsets were scored; 0: no limit */
    const double *prior;     /* n_items, or null. An item with prior 0 is never chosen */
    const double *pheromone; /* n_items to start from, or null for 1 each */
    const int32_t *starts;   /* n_starts x size, padded with -1: the first ants take these */
    int32_t n_starts;

    /* Rules for the built-in builder and for swaps. */
    int32_t min_size;      /* each ant picks a length from this to `size`; 0: always `size` */
    int32_t segments;      /* ant k's first item is from part k % segments of the items; 0: any */
    const int32_t *groups; /* n_items, each below n_items, or null: at most one item of a group */
    const double *costs;   /* n_items, or null: a subset ends when nothing fits `max_cost` */
    double max_cost;
} antloci_colony_options;

/* The caller supplies the arrays. Only `best` is required. */
typedef struct antloci_colony_result {
    int32_t *best;      /* size: in rising order, padded with -1 */
    double *pheromone;  /* n_items */
    double *mean_score; /* n_items: the second layer; NaN for an item never chosen */
    int64_t *visits;    /* n_items: how many ants chose each item */
    double *history;    /* iterations x 3: the best score so far, the iteration's best, its mean */
    double score;       /* -INFINITY if no subset was allowed */
    int64_t evaluations;
    int32_t length, iterations;
    int32_t converged; /* nonzero if `patience` ended the search */
} antloci_colony_result;

ANTLOCI_API void antloci_colony_defaults(antloci_colony_options *options, int32_t n_items,
                                         int32_t size);

/* Fails with ANTLOCI_BAD_ARGUMENT, ANTLOCI_NO_MEMORY, ANTLOCI_BAD_SCORE, ANTLOCI_CANCELLED, or the
 * status that a callback returned. */
ANTLOCI_API antloci_status antloci_colony_run(const antloci_context *context,
                                              const antloci_colony_options *options,
                                              const antloci_colony_problem *problem,
                                              antloci_colony_result *result);

#ifdef __cplusplus
}
#endif
#endif
