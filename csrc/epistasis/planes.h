/* Genotypes as bit planes: for each SNP, a bit a sample for each of 0, 1 and 2 copies. A missing
 * call is in no plane. Samples are sorted into groups, and each group starts on a new word. */
#ifndef ANTLOCI_PLANES_H
#define ANTLOCI_PLANES_H

#include "base/arena.h"
#include "base/simd.h"

typedef struct antloci_planes {
    int32_t n_snps, n_samples, n_groups; /* n_samples counts those that are in a group */
    int32_t words;                       /* in one plane */
    int32_t *first_word;                 /* n_groups + 1: where each group starts */
    int32_t *first_place;                /* words + 1: how many samples lie before each word */
    int32_t *sample_at;                  /* n_samples: the caller's number of each sorted sample */
    uint64_t *present;                   /* words: the bits that stand for a sample */
    uint64_t *bits;                      /* n_snps x 3 x words */
} antloci_planes;

/* `packed` has a row a SNP, as in a PLINK bed file. `groups` gives each sample's group, below
 * n_groups, or -1 to leave it out. The memory comes from `arena`. */
antloci_status antloci_planes_init(const antloci_context *context, antloci_planes *planes,
                                   antloci_arena *arena, const uint8_t *packed, int32_t n_snps,
                                   int32_t n_samples, const int32_t *groups, int32_t n_groups);

/* Whether every number names a SNP. */
int antloci_are_snps(const antloci_planes *planes, const int32_t *snps, int64_t count);

static inline uint64_t *antloci_plane(const antloci_planes *planes, int32_t snp, int copies)
{
    return planes->bits + ((size_t)snp * 3 + copies) * planes->words;
}

static inline int32_t antloci_cells(int order)
{
    return order ? 3 * antloci_cells(order - 1) : 1;
}

/* Fills `counts` (n_groups x 3^order) for a set of SNPs; the last SNP's genotype varies fastest.
 * `work` holds order x words. */
ANTLOCI_DECLARE_KERNEL(void, antloci_count_cells,
                       (const antloci_planes *planes, const int32_t *snps, int order,
                        int32_t *counts, uint64_t *work));

/* Fills n_rows x n_columns with the correlations of SNPs' allele counts, within groups, over the
 * samples that have both calls; NaN where either does not vary. */
antloci_status antloci_correlations(const antloci_context *context, const antloci_planes *planes,
                                    const int32_t *rows, int32_t n_rows, const int32_t *columns,
                                    int32_t n_columns, double *correlations);
ANTLOCI_DECLARE_KERNEL(double, antloci_correlation, (const antloci_planes *, int32_t, int32_t));

#endif
