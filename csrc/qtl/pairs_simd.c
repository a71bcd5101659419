/* A pair's design is the null model, the first QTL's terms, the second's, and their products, each
 * made orthonormal to those before it. The first QTL's part serves a whole row of pairs. */
#include "qtl/pairs.h"

#include "base/parallel.h"
#include "linalg/linalg.h"

enum { PAIRS_TOGETHER = 64 }; /* in one matrix product with the permuted traits */

typedef struct job {
    antloci_scan scan;
    const antloci_pairs *pairs;
    const antloci_qtl_model *second;
    size_t second_terms, products;
    double *design, *residuals, *joint; /* joint: two copies of (states - 1) x states columns */
    /* For permutations. */
    size_t width;
    float *shuffled, *rows, *parts, *first_shares, *best;
} job;

/* Moves the joint probabilities of the first QTL's later states on to `position`. */
static const double *joint_states(job *work, size_t first, size_t position)
{
    const antloci_qtl_model *model = work->pairs->first;
    size_t n = work->scan.n, states = (size_t)model->n_states, size = (states - 1) * states * n;
    double *now = work->joint + position % 2 * size;
    const double *before = work->joint + (position + 1) % 2 * size;
    const double *steps = work->pairs->transitions + (position - 1) * states * states * n;
    for (size_t a = 1; a < states; a++)
        for (size_t b = 0; b < states; b++) {
            double *restrict out = now + ((a - 1) * states + b) * n;
            if (position == first + 1) {
                column_product(out, later_states(model, first) + (a - 1) * n,
                               steps + (a * states + b) * n, n);
                continue;
            }
            memset(out, 0, n * sizeof(double));
            for (size_t via = 0; via < states; via++)
                for (size_t i = 0; i < n; i++)
                    out[i] += before[((a - 1) * states + via) * n + i] *
                              steps[(via * states + b) * n + i];
        }
    return now;
}

static void fill_pair(job *work, size_t first, size_t position, double *columns)
{
    const antloci_qtl_model *one = work->pairs->first, *two = work->second;
    size_t n = work->scan.n, length = work->scan.length, states = (size_t)two->n_states;
    const double *mains = columns, *own = later_states(one, first);
    fill_terms(two, later_states(two, position), states - 1, n, columns, length);
    columns += work->second_terms * length;
    const double *joint = work->pairs->second ? NULL : joint_states(work, first, position);
    for (size_t a = 0; a + 1 < (size_t)one->n_states; a++) {
        if (joint) {
            fill_terms(two, joint + (a * states + 1) * n, states - 1, n, columns, length);
            columns += work->second_terms * length;
            continue;
        }
        for (size_t k = 0; k < work->second_terms; k++, columns += length)
            column_product(columns, own + a * n, mains + k * length, n);
        /* The sexes' genotypes on the X are all different, so they interact with sex itself. */
        for (size_t k = 0; k < (size_t)two->n_modifiers; k++, columns += length)
            column_product(columns, own + a * n, two->modifiers + k * n, n);
    }
}

/* Makes `count` more columns of the design orthonormal, and returns the share that they explain. */
static double add_terms(job *work, size_t from, size_t count, float *rows)
{
    size_t n = work->scan.n, length = work->scan.length;
    double share = 0;
    for (size_t k = 0; k < count; k++) {
        double *column = work->design + (from + k) * length;
        orthonormalise(column, work->design, from + k, length);
        double part = column_dot(column, work->residuals, length);
        share += part * part;
        for (size_t i = 0; work->width && i < n; i++)
            rows[k * n + i] = (float)column[i];
    }
    return share;
}

static void multiply(job *work, size_t rows)
{
    int n = (int)work->scan.n, width = (int)work->width;
    antloci_sgemm(work->scan.context, (int)rows, width, n, work->rows, n, work->shuffled, width,
                  work->parts, width);
}

static void raise_maxima(job *work, size_t pairs)
{
    size_t vectors = work->width / 8, terms = work->second_terms + work->products;
    f32x8 *full = (f32x8 *)work->best, *additive = full + vectors;
    multiply(work, pairs * terms);
    for (const f32x8 *parts = (f32x8 *)work->parts; pairs--; parts += terms * vectors)
        for (size_t v = 0; v < vectors; v++) {
            f32x8 share = ((f32x8 *)work->first_shares)[v];
            for (size_t k = 0; k < terms; k++) {
                if (k == work->second_terms)
                    additive[v] = f32x8_max(additive[v], share);
                share += parts[k * vectors + v] * parts[k * vectors + v];
            }
            full[v] = f32x8_max(full[v], share);
        }
}

static void scan_row(job *work, size_t first)
{
    const antloci_scan *scan = &work->scan;
    const antloci_pairs *pairs = work->pairs;
    size_t positions = (size_t)work->second->n_positions, start = scan->rank + scan->terms;
    size_t terms = work->second_terms + work->products, waiting = 0;
    fill_terms(pairs->first, later_states(pairs->first, first), (size_t)pairs->first->n_states - 1,
               scan->n, work->design + scan->rank * scan->length, scan->length);
    double first_share = add_terms(work, scan->rank, scan->terms, work->rows);
    if (work->width) {
        multiply(work, scan->terms);
        memset(work->first_shares, 0, work->width * sizeof(float));
        ANTLOCI_KERNEL(antloci_raise_maxima)(work->parts, 1, scan->terms, work->width,
                                             work->first_shares);
    }
    for (size_t at = pairs->second ? 0 : first + 1; at < positions; at++) {
        float *rows = work->rows + waiting * terms * scan->n;
        fill_pair(work, first, at, work->design + start * scan->length);
        double additive = first_share + add_terms(work, start, work->second_terms, rows);
        double full = additive + add_terms(work, start + work->second_terms, work->products,
                                           rows + work->second_terms * scan->n);
        if (pairs->full) {
            pairs->full[first * positions + at] = lod_of_share(full, (int32_t)scan->n);
            pairs->additive[first * positions + at] = lod_of_share(additive, (int32_t)scan->n);
        }
        if (work->width && (++waiting == PAIRS_TOGETHER || at + 1 == positions)) {
            raise_maxima(work, waiting);
            waiting = 0;
        }
    }
}

static antloci_status run(job *work, antloci_arena *arena, const double *trait)
{
    const antloci_scan *scan = &work->scan;
    const antloci_pairs *pairs = work->pairs;
    size_t n = scan->n, length = scan->length, count = (size_t)scan->permutations.count;
    size_t modifiers = (size_t)work->second->n_modifiers;
    work->second_terms = (size_t)(work->second->n_states - 1) * (modifiers + 1);
    work->products = (size_t)(pairs->first->n_states - 1) *
                     (work->second_terms + (pairs->second ? modifiers : 0));
    work->width = (count + SHUFFLED_TOGETHER - 1) / SHUFFLED_TOGETHER * SHUFFLED_TOGETHER;
    size_t terms = scan->terms + work->second_terms + work->products;
    size_t rows = (count ? PAIRS_TOGETHER : 1) * terms;
    work->design = ANTLOCI_TAKE(arena, double, (scan->rank + terms) * length);
    work->residuals = ANTLOCI_TAKE(arena, double, length + shuffle_work_size(scan));
    work->joint = ANTLOCI_TAKE(arena, double, 12 * n);
    work->shuffled = ANTLOCI_TAKE(arena, float, n * work->width);
    work->rows = ANTLOCI_TAKE(arena, float, rows *n);
    work->parts = ANTLOCI_TAKE(arena, float, rows * work->width);
    work->first_shares = ANTLOCI_TAKE(arena, float, work->width);
    work->best = ANTLOCI_TAKE(arena, float, 2 * work->width);
    if (arena->failed)
        return ANTLOCI_NO_MEMORY;

    memcpy(work->design, scan->null_basis, scan->rank * length * sizeof(double));
    ANTLOCI_KERNEL(antloci_scan_residuals)(scan, trait, work->residuals);
    for (size_t column = 0; column < work->width; column += SHUFFLED_TOGETHER)
        ANTLOCI_KERNEL(antloci_shuffle_residuals)(scan, work->residuals, (int64_t)column,
                                                  work->residuals + length, work->shuffled + column,
                                                  work->width);
    antloci_status status = ANTLOCI_OK;
    for (int32_t first = 0; first < pairs->first->n_positions && !status; first++) {
        scan_row(work, (size_t)first);
        status = antloci_poll(scan->context, (first + 1.0) / pairs->first->n_positions);
    }
    for (size_t j = 0; j < 2 * count; j++)
        pairs->maxima[j] =
            lod_of_share(work->best[j / count * work->width + j % count], (int32_t)n);
    return status;
}

antloci_status ANTLOCI_KERNEL(antloci_scan_pairs)(const antloci_context *context,
                                                  const antloci_pairs *pairs, const double *trait,
                                                  const antloci_qtl_permutations *permutations)
{
    antloci_arena arena = {0};
    job work = {.pairs = pairs, .second = pairs->second ? pairs->second : pairs->first};
    antloci_status status =
        antloci_scan_init(&work.scan, &arena, context, pairs->first, trait, 1, permutations);
    if (!status)
        status = run(&work, &arena, trait);
    antloci_arena_free(&arena);
    return status;
}
