#include "epistasis/interactions/keeper.h"

#include <math.h>
#include <stdlib.h>

#include "epistasis/chi_square.h"
#include "epistasis/planes.h"

static void set_floor(antloci_keeper *keeper, double floor)
{
    double low = antloci_chi_square_critical(floor, 1);
    double high = floor < 1 ? low : antloci_chi_square_critical(floor, keeper->full_df);
    double slope = (high - low) / (keeper->full_df - 1);
    keeper->floor = floor;
    keeper->bar = floor > 0 ? (float)(low - slope) : -INFINITY;
    keeper->bar_slope = (float)slope;
}

antloci_keeper *antloci_keepers_init(antloci_arena *arena, const antloci_scan_options *options,
                                     size_t count)
{
    int32_t most = options->most > options->top ? options->most : options->top;
    size_t room = (size_t)most + most / 2 + 1;
    antloci_keeper *keepers = ANTLOCI_TAKE(arena, antloci_keeper, count);
    antloci_hit *hits = ANTLOCI_TAKE(arena, antloci_hit, count * room);
    if (arena->failed)
        return NULL;
    int joint = options->test == ANTLOCI_TEST_JOINT;
    antloci_keeper empty = {.top = options->top,
                            .most = most,
                            .always = options->always,
                            .full_df =
                                joint ? antloci_cells(options->order) - 1 : 1 << options->order};
    antloci_keeper_reset(&empty, options->floor);
    for (size_t i = 0; i < count; i++) {
        keepers[i] = empty;
        keepers[i].hits = hits + i * room;
    }
    return keepers;
}

void antloci_keeper_reset(antloci_keeper *keeper, double floor)
{
    keeper->count = 0;
    keeper->prune_at = keeper->top;
    set_floor(keeper, floor);
}

static int compare_hits(const void *first, const void *second)
{
    const antloci_hit *a = first, *b = second;
    if (a->evidence != b->evidence)
        return a->evidence > b->evidence ? -1 : 1;
    for (int i = 0; i < ANTLOCI_MAX_ORDER; i++)
        if (a->snps[i] != b->snps[i])
            return a->snps[i] < b->snps[i] ? -1 : 1;
    return 0;
}

void antloci_keeper_prune(antloci_keeper *keeper)
{
    antloci_hit *hits = keeper->hits;
    int32_t kept = 0;
    qsort(hits, keeper->count, sizeof *hits, compare_hits);
    for (int32_t i = 0; i < keeper->count && kept < keeper->most; i++) {
        if (kept >= keeper->top && hits[i].evidence < keeper->always)
            break;
        if (!kept || compare_hits(hits + i, hits + kept - 1))
            hits[kept++] = hits[i];
    }
    keeper->count = kept;
    keeper->prune_at = kept + kept / 2 + 1;
    if (kept < keeper->top)
        return;
    double last = hits[kept - 1].evidence;
    double floor = kept == keeper->most ? last : fmin(last, keeper->always);
    if (floor > keeper->floor)
        set_floor(keeper, floor);
}

void antloci_keeper_offer(antloci_keeper *keeper, const antloci_hit *hit)
{
    if (hit->evidence < keeper->floor)
        return;
    keeper->hits[keeper->count++] = *hit;
    if (keeper->count >= keeper->prune_at)
        antloci_keeper_prune(keeper);
}

void antloci_keeper_merge(antloci_keeper *keeper, const antloci_keeper *other)
{
    for (int32_t i = 0; i < other->count; i++)
        antloci_keeper_offer(keeper, other->hits + i);
}

int32_t antloci_keeper_finish(antloci_keeper *keeper, antloci_hit *hits)
{
    antloci_keeper_prune(keeper);
    memcpy(hits, keeper->hits, keeper->count * sizeof *hits);
    return keeper->count;
}
