/* The default colony for association: a SNP's score is the most that it adds to any set.
 *
 * Each ant chooses partners by pheromone, tries every other SNP beside them, and keeps the best.
 * Where all choices of partners fit the budget, the ants take them in turn instead. */
#ifndef ANTLOCI_GAINS_H
#define ANTLOCI_GAINS_H

#include "epistasis/association/colony/tiles.h"

typedef struct antloci_gain_options {
    int32_t size;        /* the largest set, up to ANTLOCI_MAX_SET */
    int64_t evaluations; /* about how many sets of each size may be tried */
    uint64_t seed;
} antloci_gain_options;

/* The caller supplies the arrays. */
typedef struct antloci_gains {
    double *score;     /* n_snps: evidence, as minus the log of a p-value */
    int32_t *partners; /* n_snps x ANTLOCI_MAX_SET: the rest of the best set, padded with -1 */
    double *pheromone; /* n_snps */
    double covered;    /* the share of the largest sets that was tried */
} antloci_gains;

/* Runs on one thread; permutations are what runs side by side. */
antloci_status antloci_find_gains(const antloci_context *context, const antloci_tiles *tiles,
                                  const antloci_outcome *outcome,
                                  const antloci_gain_options *options, antloci_gains *gains);

#endif
