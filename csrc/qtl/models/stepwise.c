/* Local search: adding, dropping and swapping terms. */
#include <math.h>

#include "base/parallel.h"
#include "qtl/models/tableau.h"
#include "search/pareto/pareto.h"

/* A bootstrap replicate's products are summed in single precision. */
#define COLLINEAR_IN_SINGLE 1e-3
/* Models times columns, with a model's overhead as some columns more: hundredths of a second. */
#define ENUMERATED_CELLS 5e6
#define OVERHEAD_COLUMNS 100

int antloci_valid_pool(const antloci_term_pool *pool, int32_t max_terms)
{
    return pool && pool->width >= 1 && pool->width <= ANTLOCI_MAX_CODES && max_terms >= 1 &&
           max_terms <= ANTLOCI_MAX_TERMS && max_terms <= pool->n_terms &&
           pool->n_terms <= 1 << 20 &&
           (pool->gram ? !pool->columns : pool->columns && pool->individuals > 0);
}

antloci_tableau antloci_tableau_create(antloci_arena *arena, const antloci_context *context,
                                       const antloci_term_pool *pool, int32_t max_terms)
{
    antloci_tableau t = {.pool = pool, .context = context, .max_terms = max_terms};
    t.padded = ((size_t)pool->n_terms + 7) / 8 * 8;
    t.trait = t.padded * (size_t)pool->width;
    t.stride = t.trait + 8;
    t.max_columns = max_terms * pool->width;
    t.collinear = pool->gram ? ANTLOCI_COLLINEAR : COLLINEAR_IN_SINGLE;
    size_t residuals = t.stride + antloci_within_rows(pool->width) * t.padded;
    t.terms = ANTLOCI_TAKE(arena, int32_t, max_terms);
    t.columns = ANTLOCI_TAKE(arena, int32_t, t.max_columns);
    t.slopes = ANTLOCI_TAKE(arena, double, t.stride *t.max_columns);
    t.inverse = ANTLOCI_TAKE(arena, double, t.max_columns *t.max_columns);
    t.with_trait = ANTLOCI_TAKE(arena, double, residuals);
    t.within = t.with_trait ? t.with_trait + t.stride : NULL;
    t.empty = ANTLOCI_TAKE(arena, double, residuals);
    t.barred = ANTLOCI_TAKE(arena, double, t.padded);
    t.prices = ANTLOCI_TAKE(arena, double, t.padded);
    for (int32_t term = 0; term < pool->n_terms && t.prices; term++)
        t.prices[term] = pool->prices ? pool->prices[term] : 1;
    t.scratch = ANTLOCI_TAKE(arena, double, t.stride * pool->width);
    t.slots = ANTLOCI_TAKE(arena, int32_t, t.stride);
    if (!pool->gram) {
        t.drawn = ANTLOCI_TAKE(arena, int32_t, (size_t)pool->individuals + 4);
        t.weights = ANTLOCI_TAKE(arena, float, (size_t)pool->individuals + 4);
        t.cache = ANTLOCI_TAKE(arena, float, ANTLOCI_CACHED_ROWS *t.stride);
    }
    return t;
}

static void apply(antloci_tableau *t, antloci_move move)
{
    ANTLOCI_DISPATCH(t->context, antloci_tableau_apply)(t, move);
}

/* Starting afresh also sheds the rounding error of earlier sweeps. */
static void load(antloci_tableau *t, const int32_t *model)
{
    size_t residuals = t->stride + antloci_within_rows(t->pool->width) * t->padded;
    memcpy(t->with_trait, t->empty, residuals * sizeof *t->empty);
    for (size_t term = 0; term < t->padded; term++)
        t->barred[term] = term < (size_t)t->pool->n_terms ? 0 : INFINITY;
    t->size = t->rank = 0, t->price = 1;
    for (int32_t i = 0; i < t->max_terms && model[i] >= 0; i++)
        apply(t, (antloci_move){-1, model[i], 0});
}

static double unexplained_now(const antloci_tableau *t)
{
    return fmax(t->with_trait[t->trait], 0) * t->price;
}

static double unload(const antloci_tableau *t, int32_t *model)
{
    for (int32_t i = 0; i < t->max_terms; i++)
        if (i < t->size)
            antloci_subset_insert(model, i, t->terms[i]);
        else
            model[i] = -1;
    return unexplained_now(t);
}

/* The best way to drop a term other than `kept`, with or without a newcomer in its place. */
static antloci_move best_exit(antloci_tableau *t, int refill, int32_t kept)
{
    antloci_move best = {-1, -1, INFINITY};
    for (int32_t i = 0; i < t->size; i++) {
        if (t->terms[i] == kept)
            continue;
        antloci_move move =
            ANTLOCI_DISPATCH(t->context, antloci_tableau_try)(t, t->terms[i], refill);
        best = move.unexplained < best.unexplained ? move : best;
    }
    return best;
}

/* `newcomer` has just been found the best for its place. The limit guards against rounding. */
static void swap_while_gaining(antloci_tableau *t, int32_t newcomer)
{
    double least_gain = t->pool->gram ? ANTLOCI_LEAST_GAIN : 1e-6;
    for (int32_t swaps = 0; swaps < 10 * t->size; swaps++) {
        antloci_move move = best_exit(t, 1, newcomer);
        if (!(fmax(move.unexplained, 0) < unexplained_now(t) - least_gain * t->price))
            return;
        apply(t, move);
        newcomer = move.entering;
    }
}

double antloci_improve_model(antloci_tableau *t, int32_t *model)
{
    load(t, model);
    swap_while_gaining(t, -1);
    return unload(t, model);
}

void antloci_clear_front(antloci_model_front *front)
{
    for (int32_t size = 0; size <= front->max_terms; size++)
        front->unexplained[size] = size ? INFINITY : 1;
    for (int32_t i = 0; i < (front->max_terms + 1) * front->max_terms; i++)
        front->models[i] = -1;
}

int antloci_offer_model(antloci_model_front *front, const int32_t *model, double unexplained)
{
    int32_t size = antloci_subset_length(model, front->max_terms);
    if (!(unexplained < front->unexplained[size] - ANTLOCI_LEAST_GAIN))
        return 0;
    memcpy(front->models + size * front->max_terms, model, front->max_terms * sizeof *model);
    front->unexplained[size] = unexplained;
    return 1;
}

antloci_status antloci_walk_front(antloci_tableau *t, antloci_model_front *front, int32_t size,
                                  int step, int all_the_way)
{
    int32_t model[ANTLOCI_MAX_TERMS];
    antloci_status status = ANTLOCI_OK;
    load(t, front->models + size * front->max_terms);
    for (size += step; size >= 1 && size <= t->max_terms && !status; size += step) {
        antloci_move move = step > 0 ? ANTLOCI_DISPATCH(t->context, antloci_tableau_try)(t, -1, 1)
                                     : best_exit(t, 0, -1);
        apply(t, move);
        swap_while_gaining(t, move.entering);
        double unexplained = unload(t, model);
        if (!antloci_offer_model(front, model, unexplained) && !all_the_way)
            break;
        status = antloci_poll(t->context, -1);
    }
    return status;
}

/* Offers the best extension of `model`, which the tableau holds, and of each model that follows it
 * with up to `more` higher terms. */
static void extend_every_way(antloci_tableau *t, antloci_model_front *front, int32_t *model,
                             int32_t more)
{
    int32_t size = t->size, extended[ANTLOCI_MAX_TERMS];
    antloci_move best = ANTLOCI_DISPATCH(t->context, antloci_tableau_try)(t, -1, 1);
    if (best.unexplained < front->unexplained[size + 1]) {
        memcpy(extended, model, (size_t)t->max_terms * sizeof *model);
        antloci_subset_insert(extended, size, best.entering);
        antloci_offer_model(front, extended, fmax(best.unexplained, 0));
    }
    for (int32_t term = size ? model[size - 1] + 1 : 0; more && term < t->pool->n_terms; term++) {
        apply(t, (antloci_move){-1, model[size] = term, 0});
        extend_every_way(t, front, model, more - 1);
        model[size] = -1;
        if (more > 1)
            load(t, model);
        else
            apply(t, (antloci_move){term, -1, 0});
    }
}

void antloci_enumerate_small_models(antloci_tableau *t, antloci_model_front *front)
{
    int32_t model[ANTLOCI_MAX_TERMS], depth = 0;
    for (double models = 1, total = 0; depth + 1 < t->max_terms; depth++) {
        total += models *= (double)(t->pool->n_terms - depth) / (depth + 1);
        if (total * (double)(t->stride + OVERHEAD_COLUMNS) > ENUMERATED_CELLS)
            break;
    }
    for (int32_t i = 0; i < ANTLOCI_MAX_TERMS; i++)
        model[i] = -1;
    load(t, model);
    extend_every_way(t, front, model, depth);
}
