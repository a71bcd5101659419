/* Reading single calls from packed genotypes. */
#ifndef ANTLOCI_ASSOCIATION_CALLS_H
#define ANTLOCI_ASSOCIATION_CALLS_H

#include "antloci/base.h"

typedef struct antloci_calls {
    int32_t n_snps, n_samples;
    const uint8_t *packed; /* a row a SNP, as in a PLINK bed file */
    const uint8_t *phase;  /* a row a SNP and a bit a sample, or null */
} antloci_calls;

static inline const uint8_t *antloci_packed_row(const antloci_calls *calls, int32_t snp)
{
    return calls->packed + (size_t)snp * (((size_t)calls->n_samples + 3) / 4);
}

/* Copies of the counted allele, or -1. */
static inline int antloci_call(const uint8_t *row, uint32_t sample)
{
    static const int8_t of_code[4] = {2, -1, 1, 0};
    return of_code[row[sample / 4] >> (sample % 4 * 2) & 3];
}

/* The allele of a heterozygote's first haplotype. */
static inline int antloci_first_allele(const antloci_calls *calls, int32_t snp, uint32_t sample)
{
    size_t row = (size_t)snp * (((size_t)calls->n_samples + 7) / 8);
    return calls->phase[row + sample / 8] >> (sample % 8) & 1;
}

#endif
