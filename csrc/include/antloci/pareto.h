/* Several objectives at once: dominance, and the extinction search for a Pareto front of subsets.
 *
 * Smaller objectives are better. A point dominates another if it is no worse in every objective
 * and better in one, so equal points do not dominate each other.
 */
#ifndef ANTLOCI_PARETO_H
#define ANTLOCI_PARETO_H

#include "antloci/base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum antloci_dominance_measure {
    ANTLOCI_DOMINANCE_COUNT = 0, /* how many points dominate this one */
    ANTLOCI_DOMINANCE_RANK = 1,  /* 0 on the front, 1 on the front of the rest, and so on */
    ANTLOCI_DOMINANCE_ANY = 2    /* 0 on the front, otherwise 1 */
} antloci_dominance_measure;

/* Stores a `measure` in `result` (n_points) for each row of `objectives` (n_points x n_objectives).
 * Takes n log n time for one or two objectives, and n^2 / 512 for more. Infinities are ordinary
 * values. ANTLOCI_BAD_SCORE: an objective is NaN. */
ANTLOCI_API antloci_status antloci_dominance(const antloci_context *context,
                                             const double *objectives, int32_t n_points,
                                             int32_t n_objectives, int32_t measure,
                                             int32_t *result);

/* Fills `objectives` (count x n_objectives) for `count` subsets, on the calling thread. A subset is
 * a row of `max_size` items in rising order, padded with -1. The function may replace a subset by
 * a better one in the same form. An objective of +INFINITY marks a subset as not allowed. */
typedef antloci_status antloci_evaluate_subsets(void *data, int32_t *subsets, int32_t count,
                                                double *objectives);

typedef struct antloci_extinction_options {
    int32_t n_items, n_objectives;
    int32_t min_size, max_size; /* of a subset */
    int32_t population, generations;
    int32_t tournament; /* how many survivors compete to be a parent */
    int32_t archive;    /* the most subsets kept; past it, the most crowded go */
    int32_t patience;   /* stop after this many generations add nothing to the archive; 0: never */
    int32_t distinct;   /* nonzero: a repeat of another individual counts as the most dominated */
    double crossover;   /* the chance that an offspring has two parents */
    double mutation;    /* the chance that it gains, loses or exchanges one item */
    double alpha;       /* the scaled fitness of the most dominated; the least dominated have 1 */
    double max_stress; /* each generation, all whose fitness is below a uniform draw up to it die */
    double background; /* the share replaced by their mutants when the stress kills none */
    uint64_t seed;
    const int32_t *starts; /* n_starts x max_size, as subsets above: the first individuals */
    int32_t n_starts;
} antloci_extinction_options;

/* The caller supplies the arrays. `history` may be null. */
typedef struct antloci_extinction_result {
    int32_t *subsets;   /* archive x max_size: those that nothing evaluated dominates */
    double *objectives; /* archive x n_objectives */
    /* (generations + 1) x (3 + n_objectives), from the first population on: the stress, the
     * individuals replaced, the archive's size, and its least value of each objective */
    double *history;
    int64_t evaluations;
    int32_t count, generations;
    int32_t converged; /* nonzero if `patience` ended the search */
} antloci_extinction_result;

ANTLOCI_API void antloci_extinction_defaults(antloci_extinction_options *options, int32_t n_items,
                                             int32_t max_size, int32_t n_objectives);

/* Of subsets with equal objectives, the archive keeps the first. Fails with ANTLOCI_BAD_ARGUMENT,
 * ANTLOCI_NO_MEMORY, ANTLOCI_BAD_SCORE, ANTLOCI_CANCELLED, or the status from `evaluate`. */
ANTLOCI_API antloci_status antloci_extinction_run(const antloci_context *context,
                                                  const antloci_extinction_options *options,
                                                  antloci_evaluate_subsets *evaluate, void *data,
                                                  antloci_extinction_result *result);

#ifdef __cplusplus
}
#endif
#endif
