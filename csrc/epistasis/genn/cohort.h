/* The samples that networks are scored on. Every fold reads the same packed genotypes, in blocks
 * of 256 samples, and picks out its own by bit masks. */
#ifndef ANTLOCI_COHORT_H
#define ANTLOCI_COHORT_H

#include "base/arena.h"
#include "epistasis/genn/network.h"

enum { ANTLOCI_BLOCK = 256, ANTLOCI_BLOCK_BYTES = ANTLOCI_BLOCK / 4, ANTLOCI_CELL_SNPS = 5 };

/* SNP s gives the variables 2s and 2s + 1, and the covariates follow those of the last SNP. */
typedef struct antloci_cohort {
    int32_t n_snps, n_covariates, n_samples, blocks;
    const uint8_t *packed;     /* PLINK's codes, in rows of whole blocks */
    const float *values;       /* for each variable of a SNP, its value at each of the 4 codes */
    const uint8_t *incomplete; /* for each SNP: whether a call is missing */
    const float *covariates;   /* in rows of whole blocks */
} antloci_cohort;

static inline const uint8_t *antloci_cohort_row(const antloci_cohort *cohort, int32_t snp)
{
    return cohort->packed + (size_t)snp * cohort->blocks * ANTLOCI_BLOCK_BYTES;
}

/* A mask for each block of each group (-1 is none). Bits are in the samples' order, or if `woven`,
 * in the order that counting uses: a block's two halves, alternating. */
u64x4 *antloci_group_masks(const antloci_cohort *cohort, antloci_arena *arena,
                           const int32_t *groups, int32_t n_groups, int woven);

/* For each SNP, the likelihood ratio statistic of its genotype against status within strata, over
 * the samples with a call. A sample's group is 2 x stratum + status, or -1 to leave it out. */
antloci_status antloci_conditional_statistics(const antloci_context *context,
                                              const antloci_cohort *cohort, const int32_t *groups,
                                              int32_t n_strata, double *statistics);

/* Fills `counts` (cells x 2) for the two groups of the woven `masks`. The last SNP varies fastest,
 * over 0, 1 and 2 copies and, if `radix` is 4, missing. There are at most 256 cells. */
ANTLOCI_DECLARE_KERNEL(void, antloci_count_cohort_cells,
                       (const antloci_cohort *cohort, const int32_t *snps, int n_snps, int radix,
                        const u64x4 *masks, int32_t *counts));

/* What a network reads: the cohort's samples, or one block whose rows are genotype cells. */
typedef struct antloci_network_inputs {
    const void *columns[ANTLOCI_MAX_INPUTS]; /* packed codes, or a covariate's floats */
    const float *values[ANTLOCI_MAX_INPUTS]; /* by code; null for a covariate */
} antloci_network_inputs;

/* Sets the bits of the first `rows` rows of a block that the network calls cases. Returns zero if
 * any total is not finite. */
ANTLOCI_DECLARE_KERNEL(int, antloci_classify_block,
                       (const antloci_network *network, const antloci_network_inputs *inputs,
                        int32_t block, int rows, uint8_t *is_case));
/* The same for all samples, counting the cases that it calls in the two groups of `masks`. */
ANTLOCI_DECLARE_KERNEL(int, antloci_classify_samples,
                       (const antloci_network *network, const antloci_network_inputs *inputs,
                        int32_t blocks, const u64x4 *masks, int32_t called[2]));

/* The fitness of evolving networks: their accuracy in training, less a cost for their size. */
typedef struct antloci_fitness {
    antloci_cohort cohort;
    antloci_vocabulary vocabulary;
    int balanced; /* cases and controls count equally, whatever their numbers */
    double snp_cost, input_cost;
    /* Set by antloci_fitness_init: */
    antloci_context kernels;
    int32_t class_sizes[2];
    const u64x4 *masks, *woven_masks;
    /* For radix 3 and 4: the codes of the last SNP in each cell, of the last but one, and so on. */
    uint8_t cell_codes[2][ANTLOCI_CELL_SNPS][ANTLOCI_BLOCK_BYTES];
} antloci_fitness;

/* `status` is 0 or 1, or -1 for a sample that is held out. */
antloci_status antloci_fitness_init(const antloci_context *context, antloci_fitness *fitness,
                                    antloci_arena *arena, const int32_t *status);
/* An antloci_sentence_score: NaN for a sentence that is no network, or one that overflows. */
double antloci_network_fitness(void *fitness, const int32_t *terminals, int32_t length,
                               int32_t thread);

#endif
