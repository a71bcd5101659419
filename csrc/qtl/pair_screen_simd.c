#include "qtl/pair_screen.h"

enum { VECTORS = SCREEN_TILE / 8, FULL = 0, ADDITIVE = 1 };
static const float LEAST_CHANGE = 0.008f;
static const double MOST_SLACK = 0.1, ROUNDING = 1e-9;
static const double MOST_CHANGING = 0.45; /* of the individuals, on average; else BLAS is faster */
/* A permuted trait's part along a fixed unit vector has an SD of one over root n. A slack allows
 * this many SDs of the error in a model's worst term. */
static const float DEVIATIONS = 4.5f;
static const float PEAK = 5; /* about the root of a largest share, in those SDs */

static size_t second_columns(const antloci_screen *s)
{
    return s->second_terms + (size_t)s->second->n_modifiers;
}

/* The two columns whose product is a term: a row of `held`, and one of `seconds`. */
typedef struct factors {
    size_t first, second;
} factors;

static factors factors_of(const antloci_screen *s, size_t term)
{
    if (term < s->second_terms)
        return (factors){0, term};
    term -= s->second_terms;
    return (factors){1 + term / second_columns(s), term % second_columns(s)};
}

void ANTLOCI_KERNEL(antloci_screen_init)(antloci_screen *s, antloci_arena *arena)
{
    size_t n = s->scan->n, length = s->scan->length, size = s->scan->terms + s->terms;
    size_t lists = second_columns(s) + s->terms;
    s->traits = ANTLOCI_TAKE(arena, float, s->width *length);
    s->spreads = ANTLOCI_TAKE(arena, float, n);
    s->held = ANTLOCI_TAKE(arena, float, (3 + second_columns(s)) * n);
    s->steps = ANTLOCI_TAKE(arena, float, 3 * n);
    s->columns = ANTLOCI_TAKE(arena, double, second_columns(s) * n);
    s->seconds = ANTLOCI_TAKE(arena, antloci_changes, lists);
    s->sums = ANTLOCI_TAKE(arena, float, s->width * PAIRS_TOGETHER * s->terms);
    s->weights = ANTLOCI_TAKE(arena, float, PAIRS_TOGETHER * s->terms * size);
    s->parts = ANTLOCI_TAKE(arena, float, (size + s->terms + 1) * SCREEN_TILE);
    s->shares = ANTLOCI_TAKE(arena, float, PAIRS_TOGETHER * 2 * SCREEN_TILE);
    s->errors = ANTLOCI_TAKE(arena, double, s->terms);
    for (size_t k = 0; k < lists && !arena->failed; k++)
        s->seconds[k].list = ANTLOCI_TAKE(arena, antloci_change, PAIRS_TOGETHER * n);
    if (arena->failed)
        return;
    s->first_lags[0] = (antloci_lag){0, 1};
    s->products = s->seconds + second_columns(s);
    for (size_t start = 0; start < s->width; start += 16)
        for (size_t i = 0; i < n; i++)
            for (size_t j = start; j < start + 16; j++) {
                float value = s->traits[j * length + i] = s->shuffled[i * s->stride + j];
                s->spreads[i] += value * value / (float)s->width;
            }
}

/* Brings `held` near to `column`, and stores the steps that it takes. */
static antloci_lag follow(const antloci_screen *s, float *restrict held, const double *column,
                          float *restrict steps)
{
    float error = 0, size = 0;
    for (size_t i = 0; i < s->scan->n; i++) {
        float value = (float)column[i], gap = value - held[i];
        steps[i] = gap * (float)(fabsf(gap) > LEAST_CHANGE);
        held[i] += steps[i];
        error += s->spreads[i] * (gap - steps[i]) * (gap - steps[i]);
        size += s->spreads[i] * value * value;
    }
    return (antloci_lag){(error + ROUNDING * size) * (double)s->scan->n, size};
}

int ANTLOCI_KERNEL(antloci_screen_block)(antloci_screen *s, size_t from, size_t pairs)
{
    size_t n = s->scan->n, count = second_columns(s);
    s->pairs = pairs;
    memset(s->sums, 0, s->width * pairs * s->terms * sizeof(float));
    memset(s->held, 0, (3 + count) * n * sizeof(float));
    if (s->second->n_modifiers)
        memcpy(s->columns + s->second_terms * n, s->second->modifiers,
               (size_t)s->second->n_modifiers * n * sizeof(double));
    for (size_t pair = 0; pair < pairs; pair++) {
        fill_terms(s->second, later_states(s->second, from + pair), (size_t)s->second->n_states - 1,
                   n, s->columns, n);
        for (size_t k = 0; k < count; k++) {
            antloci_changes *own = s->seconds + k;
            own->lags[pair] = follow(s, s->held + (3 + k) * n, s->columns + k * n, s->steps);
            size_t end = own->ends[pair];
            for (size_t i = 0; i < n; i++) {
                own->list[end] = (antloci_change){(int32_t)i, s->steps[i]};
                end += s->steps[i] != 0;
            }
            own->ends[pair + 1] = end;
        }
    }
    size_t changes = 0;
    for (size_t k = 0; k < count; k++)
        changes += s->seconds[k].ends[pairs];
    return (double)changes < MOST_CHANGING * (double)(count * pairs * n);
}

void ANTLOCI_KERNEL(antloci_screen_move)(antloci_screen *s, size_t position)
{
    size_t n = s->scan->n;
    for (size_t i = 0; i < n; i++)
        s->steps[i] = position == 0;
    for (size_t a = 1; a <= s->scan->terms; a++)
        s->first_lags[a] =
            follow(s, s->held + a * n, later_states(s->scan->model, position) + (a - 1) * n,
                   s->steps + a * n);
    for (size_t term = 0; term < s->terms; term++) {
        factors of = factors_of(s, term);
        const antloci_changes *second = s->seconds + of.second;
        antloci_changes *product = s->products + term;
        const float *steps = s->steps + of.first * n;
        for (size_t pair = 0, at = 0, end = 0; pair < s->pairs; product->ends[++pair] = end)
            for (; at < second->ends[pair + 1] && (of.first || !position); at++) {
                antloci_change change = second->list[at];
                change.amount *= steps[change.individual];
                product->list[end] = change;
                end += change.amount != 0;
            }
    }
}

void ANTLOCI_KERNEL(antloci_screen_admit)(antloci_screen *s, size_t pair, const double *triangle)
{
    size_t rank = s->scan->rank, firsts = s->scan->terms, size = firsts + s->terms;
    double worst = 0;
    for (size_t term = 0; term < s->terms; term++) {
        const double *row = triangle + term * (rank + size) + rank;
        double scale = row[firsts + term] > 0 ? 1 / row[firsts + term] : 0;
        float *weights = s->weights + (pair * s->terms + term) * size;
        for (size_t k = 0; k < firsts + term; k++)
            weights[k] = (float)(scale * row[k]);
        weights[firsts + term] = (float)fmin(scale, 1e30);

        factors of = factors_of(s, term);
        antloci_lag first = s->first_lags[of.first], second = s->seconds[of.second].lags[pair];
        /* The two chromosomes are independent. */
        double error = first.error * second.mean_square + second.error * first.mean_square;
        for (size_t k = 0; k < term; k++)
            error += row[firsts + k] * row[firsts + k] * s->errors[k];
        s->errors[term] = error * scale * scale;
        worst = fmax(worst, s->errors[term]);
        s->slack[pair][term < s->second_terms ? ADDITIVE : FULL] =
            (float)fmin(sqrt(worst) * DEVIATIONS / PEAK, 1);
    }
    s->admitted[pair] = s->slack[pair][FULL] <= MOST_SLACK;
}

ANTLOCI_INLINE void load(f32x8 *tile, const float *from)
{
    for (size_t v = 0; v < VECTORS; v++)
        tile[v] = ((const f32x8 *)from)[v];
}

ANTLOCI_INLINE void add(f32x8 *tile, float weight, const float *from)
{
    for (size_t v = 0; v < VECTORS; v++)
        tile[v] += weight * ((const f32x8 *)from)[v];
}

/* Brings a tile's sums to this row, and stores each admitted pair's two shares. */
static void estimate_shares(antloci_screen *s, size_t start, const float *first_parts)
{
    size_t firsts = s->scan->terms, size = firsts + s->terms;
    float *gained = s->parts + size * SCREEN_TILE; /* since the last row, by term */
    float *sums = s->sums + start * s->pairs * s->terms;
    f32x8 *first_share = (f32x8 *)(gained + s->terms * SCREEN_TILE);
    memset(gained, 0, (s->terms + 1) * SCREEN_TILE * sizeof(float));
    for (size_t k = 0; k < firsts; k++) {
        f32x8 *part = (f32x8 *)(s->parts + k * SCREEN_TILE);
        load(part, first_parts + k * s->width + start);
        for (size_t v = 0; v < VECTORS; v++)
            first_share[v] += part[v] * part[v];
    }
    for (size_t pair = 0; pair < s->pairs; pair++) {
        const f32x8 *before = first_share;
        for (size_t term = 0; term < s->terms; term++, sums += SCREEN_TILE) {
            const antloci_changes *own = s->products + term;
            f32x8 tile[VECTORS];
            load(tile, gained + term * SCREEN_TILE);
            for (size_t at = own->ends[pair]; at < own->ends[pair + 1]; at++)
                add(tile, own->list[at].amount,
                    s->shuffled + (size_t)own->list[at].individual * s->stride + start);
            for (size_t v = 0; v < VECTORS; v++) {
                ((f32x8 *)(gained + term * SCREEN_TILE))[v] = tile[v];
                ((f32x8 *)sums)[v] = tile[v] += ((f32x8 *)sums)[v];
            }
            if (!s->admitted[pair])
                continue;
            const float *weights = s->weights + (pair * s->terms + term) * size;
            for (size_t v = 0; v < VECTORS; v++)
                tile[v] *= weights[firsts + term];
            for (size_t k = 0; k < firsts + term; k++)
                add(tile, -weights[k], s->parts + k * SCREEN_TILE);
            size_t model = term < s->second_terms ? ADDITIVE : FULL;
            f32x8 *share = (f32x8 *)(s->shares + (2 * pair + model) * SCREEN_TILE);
            for (size_t v = 0; v < VECTORS; v++) {
                ((f32x8 *)(s->parts + (firsts + term) * SCREEN_TILE))[v] = tile[v];
                share[v] = before[v] + tile[v] * tile[v];
            }
            before = share;
        }
    }
}

static float part_along(const f32x8 *unit, const f32x8 *trait, size_t vectors)
{
    f32x8 even = {0}, odd = {0};
    for (size_t v = 0; v < vectors; v += 2) {
        even += unit[v] * trait[v];
        odd += unit[v + 1] * trait[v + 1];
    }
    return f32x8_sum(even + odd);
}

static float fitted_share(const antloci_screen *s, const float *rows, size_t terms,
                          const float *first_parts, size_t permutation)
{
    size_t vectors = s->scan->length / 8;
    const f32x8 *trait = (const f32x8 *)s->traits + permutation * vectors;
    float share = 0;
    for (size_t k = 0; k < s->scan->terms; k++)
        share += first_parts[k * s->width + permutation] * first_parts[k * s->width + permutation];
    for (size_t k = 0; k < terms; k++) {
        float part = part_along((const f32x8 *)rows + k * vectors, trait, vectors);
        share += part * part;
    }
    return share;
}

/* Fits one model at the pairs whose shares, with their slack, reach what is sure to be reached. */
static void fit_contenders(antloci_screen *s, size_t start, size_t model, const float *rows,
                           const float *first_parts, float *best)
{
    size_t terms = model == FULL ? s->terms : s->second_terms;
    /* A root that is off by slack x root(peak) puts its square off by slack x (share + peak). */
    float peak = PEAK * PEAK / (float)s->scan->n;
    f32x8 sure[VECTORS];
    load(sure, best + start);
    for (size_t pair = 0; pair < s->pairs; pair++) {
        const f32x8 *share = (f32x8 *)(s->shares + (2 * pair + model) * SCREEN_TILE);
        float slack = s->slack[pair][model];
        for (size_t v = 0; v < VECTORS && s->admitted[pair]; v++)
            sure[v] = f32x8_max(sure[v], (1 - slack) * share[v] - slack * peak);
    }
    for (size_t pair = 0; pair < s->pairs; pair++, rows += s->terms * s->scan->length) {
        const f32x8 *share = (f32x8 *)(s->shares + (2 * pair + model) * SCREEN_TILE);
        float slack = s->slack[pair][model];
        for (size_t v = 0; v < VECTORS && s->admitted[pair]; v++) {
            i32x8 contends = (1 + slack) * (share[v] + slack * peak) >= sure[v];
            for (size_t lane = 0; i32x8_any(contends) && lane < 8; lane++)
                if (contends[lane]) {
                    size_t j = start + 8 * v + lane;
                    best[j] = fmaxf(best[j], fitted_share(s, rows, terms, first_parts, j));
                }
        }
    }
}

void ANTLOCI_KERNEL(antloci_screen_row)(antloci_screen *s, const float *rows,
                                        const float *first_parts, float *best)
{
    for (size_t start = 0; start < s->width; start += SCREEN_TILE) {
        estimate_shares(s, start, first_parts);
        fit_contenders(s, start, FULL, rows, first_parts, best);
        fit_contenders(s, start, ADDITIVE, rows, first_parts, best + s->width);
    }
}
