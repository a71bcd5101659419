/* Finds each permutation's best pair of unlinked positions, without fitting it at every pair.
 *
 * From one position to the next, few individuals' probabilities change by much. The dot product of
 * a permuted trait with a product of two positions' probabilities therefore follows from its
 * neighbours', plus a term for each of the very few who change on both chromosomes. Small changes
 * wait until they add up, so this gives the shares only to within a slack. The pairs that could be
 * a permutation's best are then fitted in full. */
#ifndef ANTLOCI_QTL_PAIR_SCREEN_H
#define ANTLOCI_QTL_PAIR_SCREEN_H

#include "qtl/scan.h"

enum { PAIRS_TOGETHER = 64, SCREEN_TILE = 64 /* permutations */ };

typedef struct antloci_change {
    int32_t individual;
    float amount;
} antloci_change;

/* The squared length of what is still waiting in a column, and the column's own size. Both weigh
 * the individuals by their spreads. */
typedef struct antloci_lag {
    double error, mean_square;
} antloci_lag;

/* How a column changes along a block of pairs. Pair p's changes end at ends[p + 1]. */
typedef struct antloci_changes {
    antloci_change *list;
    size_t ends[PAIRS_TOGETHER + 1];
    antloci_lag lags[PAIRS_TOGETHER];
} antloci_changes;

/* A pair's terms are the second QTL's; then, for each of the first's, its products with those and
 * with the second's modifiers. The first QTL has no modifiers. */
typedef struct antloci_screen {
    /* The caller's. */
    const antloci_scan *scan;
    const antloci_qtl_model *second;
    size_t second_terms, terms; /* of the second QTL, and those with all the products */
    size_t width, stride;       /* permutations in whole tiles, and a row of `shuffled` */
    const float *shuffled;      /* individuals x stride */

    size_t pairs;
    float *traits;       /* width x length: `shuffled`, transposed */
    float *spreads;      /* each individual's mean square in `shuffled`; strata make them differ */
    float *held, *steps; /* a row for 1, two for the first QTL, then the second's */
    double *columns;     /* the second's terms and modifiers at one position */
    antloci_lag first_lags[3];
    antloci_changes *seconds, *products; /* by the second's term or modifier, and by term */
    float *sums;                         /* tiles x pairs x terms x SCREEN_TILE */
    float *weights;                      /* pairs x terms x (first's terms + terms) */
    float *parts, *shares;               /* of one tile */
    double *errors;                      /* of each orthonormal term, squared */
    float slack[PAIRS_TOGETHER][2];      /* of the full and additive shares, as a ratio */
    int admitted[PAIRS_TOGETHER];
} antloci_screen;

ANTLOCI_DECLARE_KERNEL(void, antloci_screen_init, (antloci_screen *, antloci_arena *));

/* Starts on a block of the second chromosome's positions. Returns zero if too many individuals
 * change along it for the screen to pay, as between distant markers. */
ANTLOCI_DECLARE_KERNEL(int, antloci_screen_block, (antloci_screen *, size_t from, size_t pairs));

/* Moves on to the first chromosome's next position. */
ANTLOCI_DECLARE_KERNEL(void, antloci_screen_move, (antloci_screen *, size_t position));

/* Takes up a pair, unless its terms are too nearly collinear. `triangle` has a row for each term:
 * its lengths along the design's orthonormal columns, up to its own. */
ANTLOCI_DECLARE_KERNEL(void, antloci_screen_admit,
                       (antloci_screen *, size_t pair, const double *triangle));

/* Raises `best` (2 x width) by the admitted pairs. `rows` are all pairs' orthonormal terms, and
 * `first_parts` (first's terms x width) the permutations' parts along the first QTL's. */
ANTLOCI_DECLARE_KERNEL(void, antloci_screen_row,
                       (antloci_screen *, const float *rows, const float *first_parts,
                        float *best));

#endif
