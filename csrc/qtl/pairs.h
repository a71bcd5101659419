/* Haley-Knott regression on two QTL at a time, for one pair of chromosomes. */
#ifndef ANTLOCI_QTL_PAIRS_H
#define ANTLOCI_QTL_PAIRS_H

#include "qtl/scan.h"

/* `first` holds the null model of both. Each chromosome's modifiers are those of its own effects.
 * If `second` is null, the pairs lie within the first, and their joint probabilities come from
 * `transitions`: (positions - 1) x states x states x individuals. */
typedef struct antloci_pairs {
    const antloci_qtl_model *first, *second;
    const double *transitions;
    double *full, *additive; /* out, or null: the LODs, first's positions x second's */
    double *maxima;          /* out: the largest full and additive LODs, 2 x permutations */
} antloci_pairs;

/* Runs on one thread. Within a chromosome, only the cells above the diagonal are stored. */
ANTLOCI_DECLARE_KERNEL(antloci_status, antloci_scan_pairs,
                       (const antloci_context *, const antloci_pairs *, const double *trait,
                        const antloci_qtl_permutations *));

static inline antloci_status antloci_pair_scan(const antloci_context *context,
                                               const antloci_pairs *pairs, const double *trait,
                                               const antloci_qtl_permutations *permutations)
{
    return ANTLOCI_DISPATCH(context, antloci_scan_pairs)(context, pairs, trait, permutations);
}

#endif
