/* Weighted sampling without replacement.
 *
 * Ants share one cumulative table and redraw when they hit an item that they already hold. An ant
 * that keeps hitting those turns to a sum tree with its items taken out. Both draws are exact.
 */
#ifndef ANTLOCI_ROULETTE_H
#define ANTLOCI_ROULETTE_H

#include "antloci/colony.h"
#include "base/arena.h"
#include "base/random.h"

typedef struct antloci_wheel {
    int32_t n_items, n_positive;
    int64_t version; /* counts loads, so that an ant knows when its tree is stale */
    double *weights, *cumulative;
    int32_t *guide; /* for each equal slice of the total, the first item that reaches into it */
} antloci_wheel;

struct antloci_ant {
    _Alignas(64) const antloci_wheel *wheel;
    antloci_random random;
    uint8_t *is_gone;
    int32_t *gone, n_gone;
    double *tree;         /* node i sums 2i and 2i + 1; the leaves start at n_items */
    int64_t tree_version; /* the wheel's version when the tree was built */
    int32_t n_pruned;     /* how many of `gone` are out of the tree */
    int uses_tree;
};

void antloci_wheel_init(antloci_wheel *wheel, antloci_arena *arena, int32_t n_items);
antloci_status antloci_wheel_load(antloci_wheel *wheel, const double *weights);

/* One ant for each thread; antloci_ant_start readies it for a new subset. */
antloci_ant *antloci_ants_init(const antloci_wheel *wheel, antloci_arena *arena, int count);
void antloci_ant_start(antloci_ant *ant, uint64_t seed, uint64_t index);

#endif
