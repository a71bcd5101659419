/* Peeling at unlinked loci, eight at a time: belief propagation between full-sib families.
 *
 * An iteration passes down the families, telling each member what its relatives above and beside
 * it imply, and then up, telling each parent what one family implies. It is exact without loops.
 */
#ifndef ANTLOCI_PEDIGREE_PEEL_UNLINKED_H
#define ANTLOCI_PEDIGREE_PEEL_UNLINKED_H

#include "pedigree/peel.h"

/* No chance falls below this, so that nothing divides by zero or turns denormal. */
#define CHANCE_FLOOR 1e-10f

/* Evidence from below is held as odds: of 0 copies against 1, and of 2 copies against 1. */
typedef struct member_state {
    f32x8 above[3];
    scaled below[2]; /* the member's own call, times the messages of all its families */
} member_state;

typedef struct family_state {
    f32x8 message[2][2]; /* to the sire and to the dam */
} family_state;

/* Eight loci, on one thread. */
typedef struct tile {
    const antloci_peeling *peeling;
    const antloci_core *core;
    const antloci_families *families;
    member_state *members;
    family_state *messages;
    int32_t first_locus;
    frequency_search search;
    f32x8 slope, change;
    f32x8 step; /* the share of the way that a message moves to its new value */
    int estimating, measuring;
} tile;

/* Renews what a family's members hear from above. */
ANTLOCI_DECLARE_KERNEL(void, antloci_peel_down, (tile *, int32_t family));
/* Renews a family's messages to its parents. */
ANTLOCI_DECLARE_KERNEL(void, antloci_peel_up, (tile *, int32_t family));
/* Writes the first `lanes` loci of the core, and of its full sibs. */
ANTLOCI_DECLARE_KERNEL(void, antloci_write_tile, (tile *, int lanes));

#endif
