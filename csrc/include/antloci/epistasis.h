/* Case-control scans for sets of SNPs that interact. */
#ifndef ANTLOCI_EPISTASIS_H
#define ANTLOCI_EPISTASIS_H

#include "antloci/base.h"

#ifdef __cplusplus
extern "C" {
#endif

#define ANTLOCI_MAX_ORDER 5
#define ANTLOCI_MAX_STUDY_SAMPLES 16777216

/* Genotypes and status, laid out for scanning. Any number of threads may read one at once. */
typedef struct antloci_study antloci_study;

/* `packed` has a row of (n_samples + 3) / 4 bytes for each SNP, as a PLINK bed file has after its
 * three-byte header: from the low bits up, 0 is two copies, 1 missing, 2 one copy and 3 none.
 * `status` is 1 for a case and 0 for a control. `strata` is null, or numbers each sample's stratum
 * from 0 to below n_samples. The inputs are copied; the study takes 5 or 6 bits a call. */
ANTLOCI_API antloci_status antloci_study_create(const antloci_context *context,
                                                const uint8_t *packed, int32_t n_snps,
                                                int32_t n_samples, const int8_t *status,
                                                const int32_t *strata, antloci_study **study);
ANTLOCI_API void antloci_study_free(antloci_study *study);

typedef enum antloci_test {
    ANTLOCI_TEST_INTERACTION = 0, /* against the logistic model with every lower-order term */
    ANTLOCI_TEST_JOINT = 1        /* against no effect of any of the SNPs */
} antloci_test;

/* One tested set. Samples with a missing call in the set are left out of its test. */
typedef struct antloci_hit {
    int32_t snps[ANTLOCI_MAX_ORDER]; /* rising, padded with -1 */
    int32_t df;                      /* counted from the genotype cells that are not empty */
    double statistic;                /* the likelihood ratio */
    /* The smaller of that and Pearson's statistic, since sparse cells can inflate either. */
    double tested;
    double evidence; /* minus the natural logarithm of the p-value of `tested` */
} antloci_hit;

/* Zero is a good default for every field but `order` and `top`. */
typedef struct antloci_scan_options {
    int32_t order; /* SNPs in a set, from 2 */
    int32_t test;  /* an antloci_test */
    int32_t top;   /* how many of the best sets to keep */
    /* Beyond `top`, also keep the sets with evidence of `always` or more, up to `most` in all. */
    int32_t most;
    double always;
    double floor; /* keep no set with less evidence; a higher floor is faster */
    /* Scan only this share of the sets. Parts 0 to parts - 1 together cover each set once. */
    int64_t part, parts;
} antloci_scan_options;

/* Tests every set. `hits` has room for the larger of `top` and `most`, and receives `*count` sets,
 * the best first. ANTLOCI_BAD_ARGUMENT also means more than 10^18 sets. */
ANTLOCI_API antloci_status antloci_scan_sets(const antloci_context *context,
                                             const antloci_study *study,
                                             const antloci_scan_options *options, antloci_hit *hits,
                                             int32_t *count);

/* The same scan for each row of `statuses` (n_permutations x n_samples), far faster than one at a
 * time; about 1,024 rows a call is best. `hits` is n_permutations x top, padded with sets whose
 * evidence is -1. `most` must be 0. */
ANTLOCI_API antloci_status antloci_scan_permutations(const antloci_context *context,
                                                     const antloci_study *study,
                                                     const antloci_scan_options *options,
                                                     const int8_t *statuses, int32_t n_permutations,
                                                     antloci_hit *hits);

/* Tests each row of `sets` (count x order, different SNPs in a row; order may be 1) into `hits`. */
ANTLOCI_API antloci_status antloci_test_sets(const antloci_context *context,
                                             const antloci_study *study, int32_t order,
                                             int32_t test, const int32_t *sets, int32_t count,
                                             antloci_hit *hits);

#ifdef __cplusplus
}
#endif
#endif
