/* Interval mapping by EM: a trait is a mixture over the QTL's unknown state. */
#ifndef ANTLOCI_QTL_MIXTURE_H
#define ANTLOCI_QTL_MIXTURE_H

#include "qtl/scan.h"

/* One thread's copy of a trait with its null model, in the order of one permutation. All columns
 * have the scan's padded length. */
typedef struct antloci_mixture {
    const antloci_scan *scan;
    double *trait;     /* 0 or 1; for a normal trait, the null model's residuals, of variance 1 */
    double *present;   /* 1 for an individual, 0 for padding */
    double *design;    /* the null basis, then the QTL's terms for a regression */
    double *modifiers; /* `present`, then the model's modifiers */
    double *null_effects, null_likelihood;
    double *effects, *step, *last_step; /* rank + terms + 1 */
    double *information;                /* (rank + terms) squared */
    double *work;                       /* MIXTURE_WORK columns, and rank + terms */
} antloci_mixture;

enum { MIXTURE_WORK = 14 };

/* Returns the log of the likelihood ratio at a position. */
ANTLOCI_DECLARE_KERNEL(double, antloci_fit_mixture, (antloci_mixture * mixture, size_t position));

#endif
