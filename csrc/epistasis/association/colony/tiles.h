/* Crosses a few fixed SNPs, the partners, with every other SNP at once.
 *
 * Calls are held a byte each, in tiles of 64 SNPs with a row a sample. Adding up the rows of the
 * samples in one of the partners' cells counts 64 SNPs' genotypes in two vector additions a
 * sample, however many partners there are. */
#ifndef ANTLOCI_TILES_H
#define ANTLOCI_TILES_H

#include "base/arena.h"
#include "epistasis/association/calls.h"
#include "epistasis/association/outcome.h"

enum { ANTLOCI_TILE = 64, ANTLOCI_MAX_SET = 5 };

typedef struct antloci_tiles {
    antloci_calls calls;
    int32_t levels; /* 3, or 2 if every call is 0 or 1 */
    int32_t has_missing;
    /* Tiles x samples x 64: 0x01 for one copy, 0x10 for two. With missing calls, each row has 64
     * more bytes, which are 1 where the call is missing. */
    uint8_t *bytes;
} antloci_tiles;

/* Fills `bytes`, which must be zero. */
antloci_status antloci_tiles_fill(const antloci_context *context, const antloci_tiles *tiles);

/* What is summed over a group of samples. */
enum { ANTLOCI_CONTROLS, ANTLOCI_CASES, ANTLOCI_GRADE_SUM, ANTLOCI_TALLIES };

/* The tallies of one tile's SNPs, by call: one copy, two, missing. */
typedef struct antloci_tile_tallies {
    int32_t of[ANTLOCI_TALLIES][3][ANTLOCI_TILE];
} antloci_tile_tallies;

typedef struct antloci_crossing {
    const antloci_tiles *tiles;
    const antloci_outcome *outcome;
    int32_t n_cells;                    /* one more, the last, holds samples that lack a partner */
    int32_t largest;                    /* the cell that follows by subtraction, or -1 */
    uint16_t *keys;                     /* by sample: its cell, status and grade */
    int32_t *first, *members;           /* the samples, sorted by key */
    int32_t (*totals)[ANTLOCI_TALLIES]; /* by cell */
    antloci_tile_tallies *cells;        /* by cell, for the tile in hand */
    antloci_tile_tallies *margins;      /* by tile, over all samples; set with no partners */
} antloci_crossing;

void antloci_crossing_init(antloci_crossing *crossing, antloci_arena *arena,
                           const antloci_tiles *tiles, const antloci_outcome *outcome,
                           int most_partners);
/* Sorts the samples into the partners' cells. The first call must have no partners, and every
 * tile must be crossed before the next. */
void antloci_choose_partners(antloci_crossing *crossing, const int32_t *partners, int count);

/* Fills `cells` for a tile, and `screen` (64) with Pearson's chi-square of each SNP within them. */
ANTLOCI_DECLARE_KERNEL(void, antloci_cross_tile,
                       (antloci_crossing * crossing, int32_t tile, float *screen));

#endif
