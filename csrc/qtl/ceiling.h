/* A cheap ceiling on the likelihood ratio at a position, so that a permutation need be fitted only
 * where it could have its maximum.
 *
 * It is the score test's statistic, with an allowance for the length of the first Newton step. For
 * logistic regression that is a proven bound, from the dual problem, while the step moves no
 * prediction by as much as 1. For EM it is a tested one: the unknown genotypes are taken to cost
 * more information than they do. Where that leaves none there is no ceiling, since between
 * distant markers EM can split a skewed or bimodal trait whatever the score. */
#ifndef ANTLOCI_QTL_CEILING_H
#define ANTLOCI_QTL_CEILING_H

#include "qtl/mixture.h"

typedef struct antloci_ceiling {
    double *residuals, *uncertain; /* columns; the second weighs products of probabilities */
    double *weighted;              /* the null basis, then the modifiers, each times its weight */
    double *null_information;      /* rank x rank */
    double *largest;               /* the largest value of each of those, unweighted */
} antloci_ceiling;

/* Takes up the mixture's trait. `fitted` holds a binary trait's chances under the null model. */
ANTLOCI_DECLARE_KERNEL(void, antloci_ceiling_load,
                       (antloci_ceiling *, const antloci_mixture *, const double *fitted));

/* `model` has the mixture's modifiers. Returns a log of the likelihood ratio, or infinity. */
ANTLOCI_DECLARE_KERNEL(double, antloci_ceiling_at,
                       (const antloci_ceiling *, antloci_mixture *, const antloci_qtl_model *model,
                        size_t position));

#endif
