/* Scans with a permutation of the status in each lane. A set's cells are listed once, and tallying
 * their rows of permuted statuses gives its table under hundreds of permutations. */
#ifndef ANTLOCI_INTERACTIONS_PERMUTATIONS_H
#define ANTLOCI_INTERACTIONS_PERMUTATIONS_H

#include "epistasis/interactions/blocks.h"
#include "epistasis/interactions/worker.h"

/* For each stratum and cell, the samples in it, and the cases among them in each lane. */
typedef struct antloci_tallies {
    float *totals;
    f32x8 *cases;
} antloci_tallies;

typedef struct antloci_permuter {
    _Alignas(64) antloci_worker *worker;
    int32_t count, tiles; /* permutations, and runs of LANES that hold them */
    size_t stride;     /* vectors from one tally to the next; odd lines, to spread over the cache */
    const u64x4 *rows; /* (samples + 1) x tiles */
    antloci_keeper *keepers;
    float *bars, *bar_slopes; /* the keepers', by lane; they may lag behind */
    int32_t panel_start;
    antloci_tallies panel;  /* strata x the panel's SNPs x 3 levels */
    antloci_tallies prefix; /* strata x prefix cells */
    antloci_tallies set;    /* strata x cells */
    antloci_tallies spare;  /* one cell */
} antloci_permuter;

ANTLOCI_DECLARE_KERNEL(void, antloci_permute_block, (antloci_permuter *, antloci_block));

#endif
