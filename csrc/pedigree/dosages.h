/* Dosages from genotype probabilities: their variances, and their text for a table or VCF file. */
#ifndef ANTLOCI_PEDIGREE_DOSAGES_H
#define ANTLOCI_PEDIGREE_DOSAGES_H

#include "antloci/base.h"

/* ",1.234" and "\t0/1:1.234". A haploid call is shorter. */
enum { ANTLOCI_TABLE_CELL = 6, ANTLOCI_VCF_CELL = 10 };

typedef struct antloci_dosage_text {
    const float *probabilities; /* n_animals x n_loci x 3 */
    int32_t n_animals, n_loci;
    int32_t first, count; /* the loci to write */
    int32_t is_vcf;
    const uint8_t *is_haploid; /* n_animals, for VCF; or null */
    char *lines;               /* count x n_animals x the cell's size */
    int64_t length;            /* out: of each line */
} antloci_dosage_text;

antloci_status antloci_write_dosages(const antloci_context *context, antloci_dosage_text *text);

/* Fills `sums` (n_animals) with the variance of each animal's dosage, summed over the loci. */
void antloci_sum_variances(const float *probabilities, int32_t n_animals, int32_t n_loci,
                           double *sums);

#endif
