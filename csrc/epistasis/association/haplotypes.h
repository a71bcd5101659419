/* The haplotypes of a set of SNPs: counted where phase is known, and otherwise estimated by EM.
 *
 * Samples with the same calls form a pattern, and each pattern lists the pairs of haplotypes that
 * could explain it. SNPs join one at a time, and unlikely pairs are dropped whenever the lists grow
 * long, so the work follows the haplotypes that exist and not the 2^length that could. */
#ifndef ANTLOCI_HAPLOTYPES_H
#define ANTLOCI_HAPLOTYPES_H

#include "base/arena.h"
#include "epistasis/association/calls.h"

typedef struct antloci_haplotype_pair {
    int32_t first, second;
    double chance; /* given its pattern */
} antloci_haplotype_pair;

typedef struct antloci_haplotypes {
    int32_t length, count, n_patterns, n_samples; /* n_samples counts those that were used */
    uint8_t *alleles;                             /* count x length: 1 is the counted allele */
    double *frequency;                            /* count */
    int32_t *pattern_of;                          /* for each sample; -1 if it was left out */
    int32_t *pattern_size, *first_pair;           /* n_patterns; n_patterns + 1 */
    antloci_haplotype_pair *pairs;
    double log_likelihood;
    int converged;
    antloci_arena arena;
} antloci_haplotypes;

typedef struct antloci_phasing {
    int32_t most_missing; /* a sample with more missing calls is left out; 0 for phased calls */
    int32_t restarts;     /* further runs of EM, from random phases; the likeliest is kept */
    double tolerance;     /* EM stops when no frequency moves by more */
} antloci_phasing;

/* Free `found->arena` afterwards, whatever the status. ANTLOCI_BAD_ARGUMENT: a SNP is out of
 * range, or the calls leave too many possible phases. */
antloci_status antloci_find_haplotypes(const antloci_context *context, const antloci_calls *calls,
                                       const int32_t *snps, int32_t length,
                                       const antloci_phasing *options, antloci_haplotypes *found);

/* Adds each haplotype's expected copies in the cases to `copies`. */
void antloci_add_case_copies(const antloci_haplotypes *found, const int8_t *status,
                             int32_t n_samples, double *copies);

#endif
