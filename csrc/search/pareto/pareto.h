/* What the parts of the Pareto search share. */
#ifndef ANTLOCI_SEARCH_PARETO_H
#define ANTLOCI_SEARCH_PARETO_H

#include "antloci/pareto.h"
#include "base/arena.h"
#include "base/simd.h"

typedef struct antloci_keyed {
    double key;
    int32_t index;
} antloci_keyed;

/* A stable sort by rising key. `spare` has room for `count` more. */
void antloci_sort_keyed(antloci_keyed *entries, antloci_keyed *spare, size_t count);

enum { ANTLOCI_BLOCK_WORDS = 8, ANTLOCI_BLOCK_POINTS = 64 * ANTLOCI_BLOCK_WORDS };

/* A block of points, indexed so that those no worse than a later point are found as a bit set. */
typedef struct antloci_point_block {
    int32_t n_objectives, measure;
    double *values;  /* objectives x POINTS: the block's values, rising */
    uint64_t *masks; /* objectives x (POINTS + 1) x WORDS: the points with the least k values */
    int32_t ranks[ANTLOCI_BLOCK_POINTS]; /* by bit; the highest rank comes first */
} antloci_point_block;

/* Adds the block's part to the results of the points `later`, which sort after all of it. */
ANTLOCI_DECLARE_KERNEL(void, antloci_apply_block,
                       (const antloci_point_block *block, const double *objectives,
                        const int32_t *later, int32_t count, int32_t *result));

/* The subsets that nothing offered so far dominates. */
typedef struct antloci_archive {
    const antloci_extinction_options *options;
    int32_t count;
    int32_t *subsets, *dropped; /* these and the rest have room for archive + population */
    double *objectives, *room;
    antloci_keyed *sorted, *spare;
} antloci_archive;

antloci_archive antloci_archive_create(antloci_arena *arena,
                                       const antloci_extinction_options *options);
/* `gained` tells whether any of the subsets entered. */
antloci_status antloci_archive_offer(const antloci_context *context, antloci_archive *archive,
                                     const int32_t *subsets, const double *objectives,
                                     int32_t count, int *gained);

static inline int32_t antloci_subset_length(const int32_t *subset, int32_t max_size)
{
    int32_t length = 0;
    while (length < max_size && subset[length] >= 0)
        length++;
    return length;
}

/* Puts `item` in its place among the `length` rising items. */
static inline void antloci_subset_insert(int32_t *subset, int32_t length, int32_t item)
{
    for (; length > 0 && subset[length - 1] > item; length--)
        subset[length] = subset[length - 1];
    subset[length] = item;
}

#endif
