/* The evidence, as minus the log of a p-value, for a set of SNPs and for each part of it.
 *
 * A set gets the better of two logistic models, each charged for the choice: a risk for every
 * genotype combination, or a raised risk in one corner, where each SNP is dominant or recessive
 * for either allele. Both have closed forms. */
#ifndef ANTLOCI_EVIDENCE_H
#define ANTLOCI_EVIDENCE_H

#include "epistasis/association/colony/tiles.h"

/* A group picks, for each SNP, a genotype, "not 0", "not 2", or any. */
typedef struct antloci_grouping {
    int32_t size, choices, n_groups;
    uint8_t *snps_of;   /* by group: a bit for each SNP that it restricts */
    uint8_t *is_cell;   /* by group: it fixes the genotype of each of those */
    uint8_t *is_corner; /* by group */
    int32_t *cell_at;   /* the group of each of the set's cells; the first SNP varies fastest */
    double *samples, *cases, *expected, *own_gain, *split_gain; /* by group */
} antloci_grouping;

void antloci_grouping_init(antloci_grouping *grouping, antloci_arena *arena, int levels, int size);

/* Fills `evidence` (2^size, by a bit a SNP) for the partners, then the SNP in this lane of the tile
 * in hand. */
ANTLOCI_DECLARE_KERNEL(void, antloci_weigh_set,
                       (antloci_grouping * grouping, const antloci_crossing *crossing, int lane,
                        double *evidence));

#endif
