/* The sweep operator on a pool of terms. Loops run across terms, four at a time. */
#include <math.h>

#include "qtl/models/tableau.h"

enum { CODES = ANTLOCI_MAX_CODES };

ANTLOCI_INLINE size_t within_row(int u, int v)
{
    return antloci_within_rows(u) + (size_t)v;
}

ANTLOCI_INLINE void add_multiple(double *restrict to, double factor, const double *restrict from,
                                 size_t count)
{
    for (size_t i = 0; i < count; i += 4)
        *(f64x4 *)(to + i) += factor * *(const f64x4 *)(from + i);
}

ANTLOCI_INLINE const float *drawn_row(const antloci_tableau *t, int32_t draw)
{
    return t->pool->columns + (size_t)t->drawn[draw] * t->stride;
}

/* The weighted inner products of one column with all. `n_drawn` is padded to a multiple of 4. */
static void resampled_products(const antloci_tableau *t, size_t column, float *restrict products)
{
    memset(products, 0, t->stride * sizeof *products);
    for (int32_t draw = 0; draw < t->n_drawn; draw += 4) {
        const float *rows[4];
        float weights[4];
        for (int k = 0; k < 4; k++) {
            rows[k] = drawn_row(t, draw + k);
            weights[k] = t->weights[draw + k] * rows[k][column];
        }
        for (size_t i = 0, count = t->stride; i < count; i += 8) {
            f32x8 sum = *(f32x8 *)(products + i);
            for (int k = 0; k < 4; k++)
                sum += weights[k] * *(const f32x8 *)(rows[k] + i);
            *(f32x8 *)(products + i) = sum;
        }
    }
}

static void gram_row(antloci_tableau *t, size_t column, double *row)
{
    if (t->pool->gram) {
        memcpy(row, t->pool->gram + column * t->stride, t->stride * sizeof *row);
        return;
    }
    if (!t->slots[column]) {
        if (t->n_cached == ANTLOCI_CACHED_ROWS)
            t->n_cached = 0, memset(t->slots, 0, t->stride * sizeof *t->slots);
        resampled_products(t, column, t->cache + t->n_cached * t->stride);
        t->slots[column] = ++t->n_cached;
    }
    const float *cached = t->cache + (t->slots[column] - 1) * t->stride;
    for (size_t i = 0; i < t->stride; i++)
        row[i] = cached[i];
}

static void resampled_within(const antloci_tableau *t, int u, int v, double *within)
{
    float *restrict sums = t->cache;
    memset(sums, 0, t->padded * sizeof *sums);
    for (int32_t draw = 0; draw < t->n_drawn; draw++) {
        const float *first = drawn_row(t, draw) + u * t->padded;
        const float *second = drawn_row(t, draw) + v * t->padded, weight = t->weights[draw];
        for (size_t i = 0, count = t->padded; i < count; i += 8)
            *(f32x8 *)(sums + i) +=
                weight * *(const f32x8 *)(first + i) * *(const f32x8 *)(second + i);
    }
    for (size_t term = 0; term < t->padded; term++)
        within[term] = sums[term];
}

void ANTLOCI_KERNEL(antloci_tableau_prepare)(antloci_tableau *t)
{
    const double *gram = t->pool->gram;
    for (int u = 0; u < t->pool->width; u++)
        for (int v = 0; v <= u; v++) {
            double *within = t->empty + t->stride + within_row(u, v) * t->padded;
            for (size_t term = 0; gram && term < t->padded; term++)
                within[term] = gram[(u * t->padded + term) * t->stride + v * t->padded + term];
            if (!gram)
                resampled_within(t, u, v, within);
        }
    t->n_cached = 0, memset(t->slots, 0, t->stride * sizeof *t->slots);
    gram_row(t, t->trait, t->empty);
}

/* Adds `factor` times the outer product of `row` with itself to the residual inner products. */
static void update_residuals(antloci_tableau *t, const double *row, double factor)
{
    add_multiple(t->with_trait, factor * row[t->trait], row, t->stride);
    for (int u = 0; u < t->pool->width; u++)
        for (int v = 0; v <= u; v++) {
            double *restrict within = t->within + within_row(u, v) * t->padded;
            const double *first = row + u * t->padded, *second = row + v * t->padded;
            for (size_t i = 0, count = t->padded; i < count; i += 4)
                *(f64x4 *)(within + i) +=
                    factor * *(const f64x4 *)(first + i) * *(const f64x4 *)(second + i);
        }
}

static void sweep_in(antloci_tableau *t, size_t column)
{
    int32_t k = t->rank, room = t->max_columns;
    double *row = t->slopes + k * t->stride, *gram = t->scratch;
    gram_row(t, column, gram);
    memcpy(row, gram, t->stride * sizeof *row);
    for (int32_t i = 0; i < k; i++)
        add_multiple(row, -gram[t->columns[i]], t->slopes + i * t->stride, t->stride);
    double left = row[column], inverse = 1 / left;
    if (!(left > t->collinear / 2))
        return;
    for (size_t i = 0, count = t->stride; i < count; i += 4)
        *(f64x4 *)(row + i) *= inverse;
    update_residuals(t, row, -left);

    double *on_model = t->scratch;
    for (int32_t i = 0; i < k; i++)
        on_model[i] = t->slopes[i * t->stride + column];
    for (int32_t i = 0; i < k; i++) {
        add_multiple(t->slopes + i * t->stride, -on_model[i], row, t->stride);
        for (int32_t j = 0; j < k; j++)
            t->inverse[i * room + j] += on_model[i] * inverse * on_model[j];
        t->inverse[i * room + k] = t->inverse[k * room + i] = -on_model[i] * inverse;
    }
    t->inverse[k * room + k] = inverse;
    t->columns[t->rank++] = (int32_t)column;
}

static void sweep_out(antloci_tableau *t, int32_t k)
{
    int32_t room = t->max_columns, last = --t->rank;
    double *row = t->slopes + k * t->stride, *inverse = t->inverse, pivot = inverse[k * room + k];
    update_residuals(t, row, 1 / pivot);
    for (int32_t i = 0; i <= last; i++) {
        if (i == k)
            continue;
        double factor = inverse[i * room + k] / pivot;
        add_multiple(t->slopes + i * t->stride, -factor, row, t->stride);
        for (int32_t j = 0; j <= last; j++)
            inverse[i * room + j] -= factor * inverse[k * room + j];
    }
    /* The last column takes the empty place. */
    memmove(row, t->slopes + last * t->stride, t->stride * sizeof *row);
    memmove(inverse + k * room, inverse + last * room, (size_t)room * sizeof *inverse);
    for (int32_t i = 0; i < last; i++)
        inverse[i * room + k] = inverse[i * room + last];
    t->columns[k] = t->columns[last];
}

ANTLOCI_INLINE int belongs(const antloci_tableau *t, int32_t column, int32_t term)
{
    int32_t offset = column - term, padded = (int32_t)t->padded;
    return term >= 0 && (offset == 0 || offset == padded || offset == 2 * padded);
}

void ANTLOCI_KERNEL(antloci_tableau_apply)(antloci_tableau *t, antloci_move move)
{
    if (move.leaving >= 0) {
        for (int32_t k = t->rank - 1; k >= 0; k--)
            if (belongs(t, t->columns[k], move.leaving))
                sweep_out(t, k);
        int32_t place = 0;
        while (t->terms[place] != move.leaving)
            place++;
        t->terms[place] = t->terms[--t->size];
        t->barred[move.leaving] = 0;
        t->price /= t->prices[move.leaving];
    }
    if (move.entering >= 0) {
        t->terms[t->size++] = move.entering;
        t->barred[move.entering] = INFINITY;
        t->price *= t->prices[move.entering];
    }
    /* Not only the newcomer's columns: one that was collinear may have been freed. */
    for (int32_t i = 0; i < t->size; i++)
        for (int code = 0; code < t->pool->width && t->rank < t->max_columns; code++)
            if (t->within[within_row(code, code) * t->padded + t->terms[i]] > t->collinear)
                sweep_in(t, code * t->padded + (size_t)t->terms[i]);
}

/* The updates that would take a term out, one for each of its columns, without making them. */
typedef struct removal {
    int count;
    const double *rows[CODES];
    double factors[CODES];
} removal;

static removal plan_removal(antloci_tableau *t, int32_t term)
{
    removal plan = {0};
    int32_t places[CODES];
    double inverse[CODES][CODES];
    for (int32_t k = 0; k < t->rank && plan.count < CODES; k++)
        if (belongs(t, t->columns[k], term))
            places[plan.count++] = k;
    for (int i = 0; i < plan.count; i++) {
        plan.rows[i] = t->slopes + places[i] * t->stride;
        if (i > 0)
            plan.rows[i] =
                memcpy(t->scratch + i * t->stride, plan.rows[i], t->stride * sizeof(double));
        for (int j = 0; j < plan.count; j++)
            inverse[i][j] = t->inverse[places[i] * t->max_columns + places[j]];
    }
    for (int k = 0; k < plan.count; k++) {
        plan.factors[k] = 1 / inverse[k][k];
        for (int i = k + 1; i < plan.count; i++) {
            double factor = inverse[i][k] * plan.factors[k];
            add_multiple(t->scratch + i * t->stride, -factor, plan.rows[k], t->stride);
            for (int j = k + 1; j < plan.count; j++)
                inverse[i][j] -= factor * inverse[k][j];
        }
    }
    return plan;
}

/* What each of four terms would explain after the removal. */
ANTLOCI_INLINE f64x4 gains(const antloci_tableau *t, const removal *plan, int removed, int width,
                           size_t term)
{
    f64x4 with_trait[CODES], within[CODES][CODES], gain = {0};
    for (int u = 0; u < width; u++) {
        with_trait[u] = *(const f64x4 *)(t->with_trait + u * t->padded + term);
        for (int v = 0; v <= u; v++)
            within[u][v] = *(const f64x4 *)(t->within + within_row(u, v) * t->padded + term);
    }
    for (int k = 0; k < removed; k++)
        for (int u = 0; u < width; u++) {
            const double *row = plan->rows[k];
            f64x4 scaled = plan->factors[k] * *(const f64x4 *)(row + u * t->padded + term);
            with_trait[u] += scaled * row[t->trait];
            for (int v = 0; v <= u; v++)
                within[u][v] += scaled * *(const f64x4 *)(row + v * t->padded + term);
        }
    for (int k = 0; k < width; k++) {
        f64x4 inverse =
            1 / f64x4_select(within[k][k] > t->collinear, within[k][k], f64x4_all(INFINITY));
        gain += with_trait[k] * with_trait[k] * inverse;
        for (int u = k + 1; u < width; u++) {
            with_trait[u] -= within[u][k] * inverse * with_trait[k];
            for (int v = k + 1; v <= u; v++)
                within[u][v] -= within[u][k] * inverse * within[v][k];
        }
    }
    return gain;
}

ANTLOCI_INLINE void find_newcomer(const antloci_tableau *t, const removal *plan, int removed,
                                  int width, antloci_move *move)
{
    f64x4 best = f64x4_all(INFINITY), best_terms = f64x4_all(-1), terms = {0, 1, 2, 3};
    for (size_t term = 0; term < (size_t)t->pool->n_terms; term += 4, terms += 4) {
        f64x4 left = move->unexplained - gains(t, plan, removed, width, term);
        left = left * *(const f64x4 *)(t->prices + term) + *(const f64x4 *)(t->barred + term);
        best_terms = f64x4_select(left < best, terms, best_terms);
        best = f64x4_min(left, best);
    }
    int lane = 0;
    for (int i = 1; i < 4; i++)
        if (best[i] < best[lane] || (best[i] == best[lane] && best_terms[i] < best_terms[lane]))
            lane = i;
    move->entering = (int32_t)best_terms[lane];
    move->unexplained = best[lane];
}

antloci_move ANTLOCI_KERNEL(antloci_tableau_try)(antloci_tableau *t, int32_t leaving, int refill)
{
    removal plan = plan_removal(t, leaving);
    antloci_move move = {leaving, -1, t->with_trait[t->trait]};
    for (int k = 0; k < plan.count; k++)
        move.unexplained += plan.factors[k] * plan.rows[k][t->trait] * plan.rows[k][t->trait];
    /* Constant arguments let the compiler unroll the usual cases. */
    if (refill && t->pool->width == 1 && plan.count == 1)
        find_newcomer(t, &plan, 1, 1, &move);
    else if (refill && t->pool->width == 1)
        find_newcomer(t, &plan, 0, 1, &move);
    else if (refill && t->pool->width == 2)
        find_newcomer(t, &plan, plan.count, 2, &move);
    else if (refill)
        find_newcomer(t, &plan, plan.count, 3, &move);
    move.unexplained *= leaving < 0 ? t->price : t->price / t->prices[leaving];
    return move;
}
