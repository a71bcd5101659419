/* Multinomial logistic regression with a Gaussian prior on its slopes: the final model. */
#ifndef ANTLOCI_EXPRESSION_MULTINOMIAL_H
#define ANTLOCI_EXPRESSION_MULTINOMIAL_H

#include "base/simd.h"

/* `values` is genes x samples, on a scale near 1, and `labels` are below `classes`. `coefficients`
 * (classes x (1 + genes)) gets each class's intercept, then its slopes. */
antloci_status antloci_fit_multinomial(const antloci_context *context, const double *values,
                                       int32_t genes, int32_t samples, const int32_t *labels,
                                       int32_t classes, double penalty, double *coefficients);

/* Arrays are padded with zeros, so that `rows` and `terms` are multiples of eight. */
typedef struct antloci_multinomial {
    int rows, terms, classes;
    double penalty;
    double *by_term, *by_row; /* the design as terms x rows, and as rows x terms; term 0 is 1 */
    double *outcomes;         /* classes x rows: 1 for a sample's own class */
    double *errors;           /* classes x rows of scratch */
    double *vectors; /* ANTLOCI_MULTINOMIAL_VECTORS x classes x terms; the first is the fit */
} antloci_multinomial;

enum {
    ANTLOCI_REMEMBERED_STEPS = 8,
    ANTLOCI_MULTINOMIAL_VECTORS = 2 + 2 * ANTLOCI_REMEMBERED_STEPS
};

/* Limited-memory BFGS, from zero to the posterior mode. */
ANTLOCI_DECLARE_KERNEL(antloci_status, antloci_multinomial_solve,
                       (const antloci_context *context, antloci_multinomial *fit));

#endif
