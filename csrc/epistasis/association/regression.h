/* Logistic regression on a few terms, beside strata and covariates.
 *
 * Each stratum's intercept is absorbed by centring within it, so a thousand matched pairs cost no
 * more than one stratum. Samples fall into classes (a genotype, or a pattern of calls) that fix
 * the terms' values; without covariates, a class within a stratum is a single weighted row. */
#ifndef ANTLOCI_REGRESSION_H
#define ANTLOCI_REGRESSION_H

#include "antloci/association.h"
#include "base/arena.h"
#include "base/simd.h"

enum { ANTLOCI_CACHED_ROWS = 256 };

/* The cohort, sorted by stratum, and the model without SNPs. Threads share it. */
typedef struct antloci_null_model {
    const antloci_cohort *cohort;
    int32_t stride;       /* n_samples, padded to whole vectors */
    int32_t *first_place; /* n_strata + 1 */
    int32_t *sample_at;   /* n_samples */
    double *covariates;   /* n_covariates x stride, centred within strata */
    int32_t *status;      /* stride */
    double *logit, *risk; /* stride */
} antloci_null_model;

/* One thread's regression. Arrays by row hold `stride` values. */
typedef struct antloci_regression {
    const antloci_null_model *null;
    int32_t rows, terms;
    int32_t pooled_classes; /* rows a stratum, or 0 if each sample is a row */
    int32_t *class_at;      /* by row; -1 where a sample lacks the calls */
    double *trials, *cases, *logit;
    double *values;         /* terms x stride */
    double *stratum_trials; /* n_strata; 0 for a stratum that says nothing */
    /* Set by each step. `columns` are the covariates, then the terms. `sums` has a row a stratum:
     * the weighted sum of each column, then the sums of the weights and of the residuals.
     * `risk` is the null model's or `own_risk`, or null when it must follow from `logit`. */
    const double **columns, *risk;
    double *own_risk, *weight, *sums, *factor, *score;
    double *residual, *scaled; /* for a block of rows; `scaled` is each column times the weight */
    int is_linearised;         /* the test left these as the first step needs them */
    /* Set by the test: for each of its degrees of freedom, the weight of a row's residual in a
     * standard normal score, and that score's skewness. */
    double *basis, skewness[ANTLOCI_MAX_TERMS];
} antloci_regression;

/* Checks the cohort and fits it. */
antloci_status antloci_null_model_init(const antloci_context *context, antloci_null_model *null,
                                       antloci_arena *arena, const antloci_cohort *cohort);
void antloci_regression_init(antloci_regression *fit, antloci_arena *arena,
                             const antloci_null_model *null, int most_terms);

/* Lays out the rows for each sample's class, which is -1 to leave it out. */
void antloci_regression_classify(antloci_regression *fit, const int32_t *class_of,
                                 int32_t n_classes);
/* Lays out empty rows, a class within a stratum, for a caller that counts trials and cases. */
void antloci_regression_pool(antloci_regression *fit, int32_t n_classes);
/* Writes the basis by sample, as df x n_samples. */
void antloci_regression_spread(const antloci_regression *fit, const int32_t *class_of, int df,
                               float *basis);

static inline int32_t antloci_first_row(const antloci_regression *fit, int32_t stratum)
{
    return fit->pooled_classes ? stratum * fit->pooled_classes : fit->null->first_place[stratum];
}

/* The square of a standard score, lowered by the saddlepoint of a Poisson count with this skewness
 * when the score lies in the long tail. */
double antloci_deskewed_square(double score, double skewness);

/* Starts from the null model. `values` is terms x n_classes, with rare terms first. */
ANTLOCI_DECLARE_KERNEL(void, antloci_regression_start,
                       (antloci_regression * fit, const double *values, int terms,
                        int32_t n_classes));
/* Sets the counts of controls and cases in the first three classes. */
ANTLOCI_DECLARE_KERNEL(void, antloci_regression_count,
                       (const antloci_regression *fit, antloci_association *test));
/* Sets the statistics and df. */
ANTLOCI_DECLARE_KERNEL(void, antloci_regression_test,
                       (antloci_regression * fit, antloci_association *test));
/* Maximises the likelihood, and sets each term's log odds ratio and standard error. */
ANTLOCI_DECLARE_KERNEL(void, antloci_regression_fit,
                       (antloci_regression * fit, double *effect, double *error));

#endif
