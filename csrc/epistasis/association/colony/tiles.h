/* Crosses a few fixed SNPs, the partners, with every other SNP at once.
 *
 * Calls are held in tiles of 256 SNPs, with a row of bits a sample. Adding up the rows of the
 * samples in one of the partners' cells counts all 256 SNPs' genotypes there, however many
 * partners there are. */
#ifndef ANTLOCI_TILES_H
#define ANTLOCI_TILES_H

#include "base/arena.h"
#include "epistasis/association/calls.h"
#include "epistasis/association/counter.h"
#include "epistasis/association/outcome.h"

enum { ANTLOCI_TILE = ANTLOCI_LANES, ANTLOCI_MAX_SET = 5 };
enum { ANTLOCI_LOOK_AHEAD = 4 * ANTLOCI_ROW_BLOCK }; /* members whose rows are fetched early */

typedef struct antloci_tiles {
    antloci_calls calls;
    int32_t levels; /* 3, or 2 if every call is 0 or 1 */
    int32_t has_missing;
    /* Tiles x (samples + 1) x 2: the SNPs with one copy, and with two. A missing call is in both.
     * The last sample is empty, and pads lists of samples to whole blocks. */
    antloci_bit_row *rows;
} antloci_tiles;

/* Fills `rows`, which must be zero. */
antloci_status antloci_tiles_fill(const antloci_context *context, const antloci_tiles *tiles);

static inline antloci_bit_row *antloci_tile_rows(const antloci_tiles *tiles, int64_t tile)
{
    return tiles->rows + (size_t)tile * 2 * ((size_t)tiles->calls.n_samples + 1);
}

/* What is summed over a group of samples. */
enum { ANTLOCI_CONTROLS, ANTLOCI_CASES, ANTLOCI_GRADE_SUM, ANTLOCI_TALLIES };

/* The tallies of one tile's SNPs, by call: one copy, two, missing. */
typedef struct antloci_tile_tallies {
    int32_t of[ANTLOCI_TALLIES][3][ANTLOCI_TILE];
} antloci_tile_tallies;

typedef struct antloci_crossing {
    const antloci_tiles *tiles;
    const antloci_outcome *outcome;
    int32_t n_cells;        /* one more, the last, holds samples that lack a partner */
    int32_t largest;        /* the cell that follows by subtraction, or -1 */
    uint16_t *keys;         /* by sample: its cell, status and grade */
    int32_t *ranks;         /* by sample: how many before it share its key */
    int32_t *sizes, *first; /* by key: its members, and where they start */
    uint32_t *members;      /* the samples' places, sorted by key, with whole blocks of each key */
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

/* Fills `cells` for a tile, and `screen` (256) with Pearson's chi-square of each SNP within them.
 * SNPs before `first_snp` may be left out. */
ANTLOCI_DECLARE_KERNEL(void, antloci_cross_tile,
                       (antloci_crossing * crossing, int32_t tile, int32_t first_snp,
                        float *screen));

#endif
