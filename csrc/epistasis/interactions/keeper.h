/* The best sets seen so far. What a keeper ends with does not depend on the order of the offers. */
#ifndef ANTLOCI_INTERACTIONS_KEEPER_H
#define ANTLOCI_INTERACTIONS_KEEPER_H

#include "antloci/epistasis.h"
#include "base/arena.h"

typedef struct antloci_keeper {
    antloci_hit *hits;
    int32_t count, prune_at, top, most, full_df;
    double always;
    double floor; /* a set with less evidence can no longer be kept */
    /* To reach the floor on df degrees of freedom takes at least bar + df x bar_slope: from an
     * evidence of 1 up, critical values are concave in df, so their chord lies below them. */
    float bar, bar_slope;
} antloci_keeper;

/* Returns `count` keepers for the sets that `options` describes, or null. */
antloci_keeper *antloci_keepers_init(antloci_arena *arena, const antloci_scan_options *options,
                                     size_t count);
void antloci_keeper_reset(antloci_keeper *keeper, double floor);
void antloci_keeper_offer(antloci_keeper *keeper, const antloci_hit *hit);
/* Copies out the sets to keep, the best first and each once, and returns their number. */
int32_t antloci_keeper_finish(antloci_keeper *keeper, antloci_hit *hits);
/* Leaves those sets at the start of the keeper's own array. */
void antloci_keeper_prune(antloci_keeper *keeper);
void antloci_keeper_merge(antloci_keeper *keeper, const antloci_keeper *other);

#endif
