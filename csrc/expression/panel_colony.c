#include <math.h>

#include "base/parallel.h"
#include "expression/panel.h"

enum { MOST_REPLACED = 4 };

struct antloci_panel_scratch {
    antloci_panel panel;
    antloci_context context;
    int32_t *pool;
    int built; /* whether `panel` holds the subset that is about to be scored */
};

static antloci_status build_ant(void *data, antloci_ant *ant, antloci_subset *subset)
{
    const antloci_panel_colony *colony = data;
    struct antloci_panel_scratch *scratch = colony->scratch + subset->thread;
    int32_t *pool = scratch->pool, size = colony->size, kept = size, candidates = size;
    memcpy(pool, colony->best, size * sizeof *pool);
    for (int32_t i = 0; i < size; i++)
        antloci_ant_exclude(ant, pool[i]);

    /* The genes that give way stay in the pool, and may win their places back. */
    int gaps = 1 + (int)(antloci_ant_uniform(ant) * fmin(size, MOST_REPLACED));
    for (int gap = 0; gap < gaps; gap++) {
        int32_t place = (int32_t)(antloci_ant_uniform(ant) * kept), gene = pool[place];
        pool[place] = pool[--kept];
        pool[kept] = gene;
    }
    for (int32_t gene;
         candidates < size + colony->candidates && (gene = antloci_ant_draw(ant)) >= 0;)
        pool[candidates++] = gene;
    /* A gene taken on trust can bring in a partner that no greedy step would reach. */
    if (gaps == 2 && candidates > size) {
        int32_t gene = pool[size];
        pool[size] = pool[kept];
        pool[kept++] = gene;
    }
    subset->length = size;
    scratch->built = 1;
    return antloci_panel_grow(&scratch->context, &scratch->panel, pool, candidates, kept, size,
                              subset->items);
}

static double score_ant(void *data, const antloci_subset *subset)
{
    const antloci_panel_colony *colony = data;
    struct antloci_panel_scratch *scratch = colony->scratch + subset->thread;
    int32_t length = subset->length;
    if (!scratch->built && antloci_panel_grow(&scratch->context, &scratch->panel, subset->items,
                                              length, length, length, scratch->pool))
        return -INFINITY;
    scratch->built = 0;
    return -log(scratch->panel.loss);
}

static antloci_status follow_leader(void *data, antloci_subset *leader, double *score)
{
    antloci_panel_colony *colony = data;
    if (*score > colony->best_score && leader->length == colony->size) {
        colony->best_score = *score;
        memcpy(colony->best, leader->items, colony->size * sizeof *colony->best);
    }
    return ANTLOCI_OK;
}

antloci_status antloci_panel_colony_init(antloci_panel_colony *colony, antloci_arena *arena,
                                         const int32_t *start, antloci_colony_problem *problem)
{
    int threads = antloci_threads(colony->context);
    int32_t pool = colony->size + colony->candidates;
    colony->best = ANTLOCI_TAKE(arena, int32_t, colony->size);
    colony->scratch = ANTLOCI_TAKE(arena, struct antloci_panel_scratch, threads);
    for (int thread = 0; thread < threads && !arena->failed; thread++) {
        struct antloci_panel_scratch *scratch = colony->scratch + thread;
        antloci_panel_init(&scratch->panel, arena, &colony->model, pool, colony->size);
        scratch->pool = ANTLOCI_TAKE(arena, int32_t, pool);
        scratch->context = antloci_inner_context(colony->context, thread);
    }
    if (arena->failed)
        return ANTLOCI_NO_MEMORY;
    memcpy(colony->best, start, colony->size * sizeof *start);
    colony->best_score = -INFINITY;
    *problem = (antloci_colony_problem){
        .data = colony, .score = score_ant, .build = build_ant, .improve = follow_leader};
    return ANTLOCI_OK;
}
