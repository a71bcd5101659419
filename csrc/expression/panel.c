#include "expression/panel.h"

#include <math.h>

#include "base/parallel.h"

enum { LANES = 8, ROWS_PER_TASK = 1 << 16 };

void antloci_panel_init(antloci_panel *panel, antloci_arena *arena,
                        const antloci_panel_model *model, int32_t candidates, int32_t size)
{
    size_t tiles = ((size_t)candidates + LANES - 1) / LANES, classes = (size_t)model->classes;
    panel->model = model;
    panel->height = 1 + model->classes + model->samples + size;
    panel->rows = ANTLOCI_TAKE(arena, f32x8, tiles * panel->height);
    panel->losses = ANTLOCI_TAKE(arena, f32x8, tiles);
    panel->distances = ANTLOCI_TAKE(arena, float, classes *(classes - 1) / 2);
    panel->pivot = ANTLOCI_TAKE(arena, float, panel->height);
    panel->places = ANTLOCI_TAKE(arena, int32_t, size);
}

/* A gene's rows are LANES apart from here on. */
static float *lane_of(const antloci_panel *panel, int32_t place)
{
    return (float *)(panel->rows + (size_t)(place / LANES) * panel->height) + place % LANES;
}

static void load_gene(antloci_panel *panel, int32_t place, size_t gene)
{
    const antloci_panel_model *model = panel->model;
    float *row = lane_of(panel, place);
    *row = model->variances[gene];
    for (int k = 0; k < model->classes; k++)
        *(row += LANES) = model->means[gene * model->classes + k];
    for (int i = 0; i < model->samples; i++)
        *(row += LANES) = model->residuals[gene * model->samples + i];
}

static void add_gene(antloci_panel *panel, int32_t place)
{
    const antloci_panel_model *model = panel->model;
    const float *lane = lane_of(panel, place);
    float scale = 1 / sqrtf(lane[0]), *means = panel->pivot + 1, *distance = panel->distances;
    size_t row = 1;
    for (int i = 0; i < model->classes + model->samples; i++, row++)
        panel->pivot[row] = lane[row * LANES] * scale;
    for (int j = 0; j < panel->length; j++, row++)
        panel->pivot[row] = lane[row * LANES] * -scale;
    for (int k = 1; k < model->classes; k++)
        for (int l = 0; l < k; l++)
            *distance++ += (means[k] - means[l]) * (means[k] - means[l]);
    panel->places[panel->length++] = place;
}

static double current_loss(const antloci_panel *panel)
{
    const float *weights = panel->model->weights, *distance = panel->distances;
    double loss = 0;
    for (int k = 1; k < panel->model->classes; k++)
        for (int l = 0; l < k; l++)
            loss += (double)weights[k] * weights[l] / *distance++;
    return loss;
}

static int32_t best_place(antloci_panel *panel, int32_t candidates)
{
    float *losses = (float *)panel->losses, least = INFINITY;
    for (int j = 0; j < panel->length; j++)
        losses[panel->places[j]] = INFINITY;
    int32_t best = 0;
    for (int32_t place = 0; place < candidates; place++)
        if (losses[place] < least)
            least = losses[best = place];
    return best;
}

typedef struct sweep {
    const antloci_context *context;
    antloci_panel *panel;
    const int32_t *pool;
    int32_t candidates, kept, tiles_per_task;
} sweep;

/* Brings some tiles up to date with the panel. */
static antloci_status sweep_tiles(void *data, int64_t task, int thread)
{
    (void)thread;
    const sweep *job = data;
    antloci_panel *panel = job->panel;
    int first = (int)task * job->tiles_per_task, end = first + job->tiles_per_task;
    end = end < panel->tiles ? end : panel->tiles;
    if (panel->length) {
        /* Tiles of kept genes that have all joined are not needed again. */
        int spent = (panel->length < job->kept ? panel->length : job->kept) / LANES;
        first = first > spent ? first : spent;
        ANTLOCI_DISPATCH(job->context, antloci_panel_condition)(panel, first, end);
    } else {
        for (int32_t place = first * LANES; place < end * LANES; place++) {
            int32_t source = place < job->candidates ? place : 0;
            load_gene(panel, place, (size_t)(job->pool ? job->pool[source] : source));
        }
    }
    if (panel->length >= job->kept)
        ANTLOCI_DISPATCH(job->context, antloci_panel_try_genes)(panel, first, end);
    return ANTLOCI_OK;
}

antloci_status antloci_panel_grow(const antloci_context *context, antloci_panel *panel,
                                  const int32_t *pool, int32_t candidates, int32_t kept,
                                  int32_t size, int32_t *chosen)
{
    int pairs = panel->model->classes * (panel->model->classes - 1) / 2;
    sweep job = {context,    panel, pool,
                 candidates, kept,  1 + ROWS_PER_TASK / (panel->height + pairs)};
    panel->tiles = (candidates + LANES - 1) / LANES;
    panel->length = 0;
    for (int pair = 0; pair < pairs; pair++)
        panel->distances[pair] = panel->model->offset;
    for (int32_t step = 0; step < size; step++) {
        antloci_status status = antloci_parallel_span(
            context, (panel->tiles - 1) / job.tiles_per_task + 1, sweep_tiles, &job, -1, -1);
        if (status)
            return status;
        int32_t place = step < kept ? step : best_place(panel, candidates);
        add_gene(panel, place);
        chosen[step] = pool ? pool[place] : place;
    }
    panel->loss = current_loss(panel);
    return ANTLOCI_OK;
}

antloci_status antloci_grow_panel(const antloci_context *context, const antloci_panel_model *model,
                                  const int32_t *pool, int32_t candidates, int32_t kept,
                                  int32_t size, int32_t *chosen, double *loss)
{
    int valid = model->classes >= 2 && kept >= 0 && kept <= size && size >= 1 &&
                size <= candidates && candidates <= model->genes;
    for (int32_t place = 0; valid && pool && place < candidates; place++)
        valid = pool[place] >= 0 && pool[place] < model->genes;
    if (!valid)
        return ANTLOCI_BAD_ARGUMENT;
    antloci_arena arena = {0};
    antloci_panel panel = {0};
    antloci_panel_init(&panel, &arena, model, candidates, size);
    antloci_status status =
        arena.failed ? ANTLOCI_NO_MEMORY
                     : antloci_panel_grow(context, &panel, pool, candidates, kept, size, chosen);
    *loss = panel.loss;
    antloci_arena_free(&arena);
    return status;
}
