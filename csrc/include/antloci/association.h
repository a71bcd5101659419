/* Tests of single SNPs and of windows of haplotypes against case status. */
#ifndef ANTLOCI_ASSOCIATION_H
#define ANTLOCI_ASSOCIATION_H

#include "antloci/base.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    ANTLOCI_MAX_TERMS = 32, /* the most degrees of freedom that a test has */
    ANTLOCI_MAX_WINDOW = 16
};

/* The samples of a case-control study. */
typedef struct antloci_cohort {
    int32_t n_samples, n_strata, n_covariates;
    const int8_t *status;     /* n_samples: 1 for a case, 0 for a control, -1 to leave it out */
    const int32_t *strata;    /* n_samples, each below n_strata */
    const double *covariates; /* n_samples x n_covariates, finite; null if there are none */
} antloci_cohort;

/* Fills `risk` (n_samples) from the logistic model of strata and covariates; 0 where left out. */
ANTLOCI_API antloci_status antloci_fit_risk(const antloci_context *context,
                                            const antloci_cohort *cohort, double *risk);

/* A logistic score test. Without strata and covariates it is Pearson's or Armitage's test. */
typedef struct antloci_association {
    double statistic;
    double corrected; /* the statistic, lowered where sparse counts skew it */
    /* Log odds ratios and their standard errors, NaN where there is no finite estimate. Of a SNP:
     * for one copy and for two, or for the coding's one term. Not set for windows. */
    double effect[2], error[2];
    int32_t counts[2][3]; /* of a SNP: controls and cases by copies, in strata that have both */
    int32_t df;
    uint32_t riskiest; /* of a window: the haplotype most in excess in cases, a bit a SNP */
} antloci_association;

/* Reruns of a scan on permuted data. */
typedef struct antloci_permutations {
    int32_t count;
    const float *residuals; /* n_samples x count: status minus risk, permuted */
    double *maxima;         /* out, ANTLOCI_MAX_TERMS x count: the largest `corrected` by df - 1 */
} antloci_permutations;

typedef enum antloci_coding {
    ANTLOCI_CODING_GENOTYPE = 0,
    ANTLOCI_CODING_ADDITIVE = 1,
    ANTLOCI_CODING_DOMINANT = 2,
    ANTLOCI_CODING_RECESSIVE = 3
} antloci_coding;

/* Tests each SNP, on the samples that have its call. `packed` has a row a SNP, as in a PLINK bed
 * file; `coding` is an antloci_coding. Either `tests` (n_snps) or `permutations` may be null.
 * Fails with ANTLOCI_BAD_ARGUMENT, ANTLOCI_NO_MEMORY or ANTLOCI_CANCELLED. */
ANTLOCI_API antloci_status antloci_test_markers(const antloci_context *context,
                                                const antloci_cohort *cohort, const uint8_t *packed,
                                                int32_t n_snps, int32_t coding,
                                                antloci_association *tests,
                                                const antloci_permutations *permutations);

/* The same for the haplotypes of the `width` SNPs from each of `starts`, with a test a window.
 * `phase` has a row a SNP and a bit a sample, lowest first, set where the first haplotype has the
 * counted allele. If it is null, haplotypes are estimated by EM. */
ANTLOCI_API antloci_status antloci_test_windows(const antloci_context *context,
                                                const antloci_cohort *cohort, const uint8_t *packed,
                                                const uint8_t *phase, int32_t n_snps,
                                                const int32_t *starts, int32_t n_windows,
                                                int32_t width, antloci_association *tests,
                                                const antloci_permutations *permutations);

#ifdef __cplusplus
}
#endif
#endif
