/* A pair's design is the null model, the first QTL's terms, the second's, and their products, each
 * made orthonormal to those before it. The first QTL's part serves a whole row of pairs. */
#include "qtl/pairs.h"

#include "base/parallel.h"
#include "qtl/pair_screen.h"

typedef struct job {
    antloci_scan scan;
    const antloci_pairs *pairs;
    const antloci_qtl_model *second;
    size_t second_terms, terms;         /* of the second QTL, and those with the products */
    double *design, *residuals, *joint; /* joint: two copies of (states - 1) x states columns */
    /* For permutations. */
    size_t width, stride;
    float *shuffled, *rows, *parts, *first_shares, *best;
    float *first_parts;     /* first's positions x terms x width */
    double *triangle;       /* a row for each of `terms`: its lengths along the design */
    antloci_screen *screen; /* null if every pair is to be fitted */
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
static double add_terms(job *work, size_t from, size_t count, float *rows, double *triangle)
{
    size_t length = work->scan.length, size = work->scan.rank + work->scan.terms + work->terms;
    double share = 0;
    for (size_t k = 0; k < count; k++, triangle += size) {
        double *column = work->design + (from + k) * length;
        triangle[from + k] = orthonormalise(column, work->design, from + k, length, triangle);
        double part = antloci_dot(column, work->residuals, length);
        share += part * part;
        for (size_t i = 0; work->width && i < length; i++)
            rows[k * length + i] = (float)column[i];
    }
    return share;
}

static double add_first(job *work, size_t position, float *rows)
{
    const antloci_scan *scan = &work->scan;
    fill_terms(scan->model, later_states(scan->model, position), (size_t)scan->model->n_states - 1,
               scan->n, work->design + scan->rank * scan->length, scan->length);
    return add_terms(work, scan->rank, scan->terms, rows, work->triangle);
}

static void multiply(job *work, size_t rows, float *parts)
{
    antloci_sgemm(work->scan.context, (int)rows, (int)work->width, (int)work->scan.n, work->rows,
                  (int)work->scan.length, work->shuffled, (int)work->stride, parts,
                  (int)work->width);
}

static void multiply_firsts(job *work)
{
    size_t positions = (size_t)work->scan.model->n_positions, terms = work->scan.terms;
    for (size_t at = 0; at < positions; at++) {
        size_t waiting = at % PAIRS_TOGETHER;
        add_first(work, at, work->rows + waiting * terms * work->scan.length);
        if (waiting + 1 == PAIRS_TOGETHER || at + 1 == positions)
            multiply(work, (waiting + 1) * terms,
                     work->first_parts + (at - waiting) * terms * work->width);
    }
}

/* Settles what the screen can, and returns how many pairs are left, at the start of `rows`. */
static size_t screen_pairs(job *work, const float *first_parts, size_t pairs)
{
    size_t size = work->terms * work->scan.length, left = 0;
    ANTLOCI_KERNEL(antloci_screen_row)(work->screen, work->rows, first_parts, work->best);
    for (size_t pair = 0; pair < pairs; pair++)
        if (!work->screen->admitted[pair])
            memmove(work->rows + left++ * size, work->rows + pair * size, size * sizeof(float));
    return left;
}

static void raise_maxima(job *work, const float *first_parts, size_t pairs)
{
    size_t vectors = work->width / 8, terms = work->terms;
    f32x8 *full = (f32x8 *)work->best, *additive = full + vectors;
    if (work->screen && !(pairs = screen_pairs(work, first_parts, pairs)))
        return;
    multiply(work, pairs * terms, work->parts);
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

/* Pairs one position of the first chromosome with the second's, from `from` up to `to`. */
static void scan_row(job *work, size_t first, size_t from, size_t to)
{
    const antloci_scan *scan = &work->scan;
    const antloci_pairs *pairs = work->pairs;
    size_t start = scan->rank + scan->terms, seconds = work->second_terms, waiting = 0;
    double first_share = add_first(work, first, work->rows);
    const float *first_parts = work->first_parts + first * scan->terms * work->width;
    if (work->width) {
        memset(work->first_shares, 0, work->width * sizeof(float));
        ANTLOCI_KERNEL(antloci_raise_maxima)(first_parts, 1, scan->terms, work->width,
                                             work->first_shares);
    }
    if (work->screen)
        ANTLOCI_KERNEL(antloci_screen_move)(work->screen, first);
    for (size_t at = from; at < to; at++) {
        float *rows = work->rows + waiting * work->terms * scan->length;
        fill_pair(work, first, at, work->design + start * scan->length);
        double additive = first_share + add_terms(work, start, seconds, rows, work->triangle);
        double full = additive + add_terms(work, start + seconds, work->terms - seconds,
                                           rows + seconds * scan->length,
                                           work->triangle + seconds * (start + work->terms));
        if (pairs->full) {
            size_t cell = first * (size_t)work->second->n_positions + at;
            pairs->full[cell] = lod_of_share(full, (int32_t)scan->n);
            pairs->additive[cell] = lod_of_share(additive, (int32_t)scan->n);
        }
        if (work->screen)
            ANTLOCI_KERNEL(antloci_screen_admit)(work->screen, waiting, work->triangle);
        if (work->width && (++waiting == PAIRS_TOGETHER || at + 1 == to)) {
            raise_maxima(work, first_parts, waiting);
            waiting = 0;
        }
    }
}

static void prepare(job *work, antloci_arena *arena, const double *trait, antloci_screen *screen)
{
    const antloci_scan *scan = &work->scan;
    const antloci_pairs *pairs = work->pairs;
    size_t n = scan->n, length = scan->length, count = (size_t)scan->permutations.count;
    size_t modifiers = (size_t)work->second->n_modifiers;
    int screened = count && pairs->second && !pairs->first->n_modifiers;
    work->second_terms = (size_t)(work->second->n_states - 1) * (modifiers + 1);
    work->terms = work->second_terms + (size_t)(pairs->first->n_states - 1) *
                                           (work->second_terms + (pairs->second ? modifiers : 0));
    size_t block = screened ? SCREEN_TILE : SHUFFLED_TOGETHER;
    work->width = pieces(count, block) * block;
    work->stride = work->width + SHUFFLED_TOGETHER; /* A power of two would crowd the cache. */
    size_t size = scan->rank + scan->terms + work->terms;
    size_t rows = (count ? PAIRS_TOGETHER : 1) * (scan->terms + work->terms);
    work->design = ANTLOCI_TAKE(arena, double, size *length);
    work->triangle = ANTLOCI_TAKE(arena, double, size *size);
    work->residuals = ANTLOCI_TAKE(arena, double, length + shuffle_work_size(scan));
    work->joint = ANTLOCI_TAKE(arena, double, 12 * n);
    work->shuffled = ANTLOCI_TAKE(arena, float, n * work->stride);
    work->rows = ANTLOCI_TAKE(arena, float, rows *length);
    work->parts = ANTLOCI_TAKE(arena, float, rows * work->width);
    work->first_parts =
        ANTLOCI_TAKE(arena, float, (size_t)pairs->first->n_positions * scan->terms * work->width);
    work->first_shares = ANTLOCI_TAKE(arena, float, work->width);
    work->best = ANTLOCI_TAKE(arena, float, 2 * work->width);
    if (arena->failed)
        return;
    memcpy(work->design, scan->null_basis, scan->rank * length * sizeof(double));
    ANTLOCI_KERNEL(antloci_scan_residuals)(scan, trait, work->residuals);
    for (size_t column = 0; column < work->width; column += SHUFFLED_TOGETHER)
        ANTLOCI_KERNEL(antloci_shuffle_residuals)(scan, work->residuals, (int64_t)column,
                                                  work->residuals + length, work->shuffled + column,
                                                  work->stride);
    if (count)
        multiply_firsts(work);
    if (screened) {
        *screen = (antloci_screen){.scan = scan,
                                   .second = work->second,
                                   .second_terms = work->second_terms,
                                   .terms = work->terms,
                                   .width = work->width,
                                   .stride = work->stride,
                                   .shuffled = work->shuffled};
        ANTLOCI_KERNEL(antloci_screen_init)(work->screen = screen, arena);
    }
}

static antloci_status run(job *work)
{
    antloci_screen *screen = work->screen;
    const antloci_pairs *pairs = work->pairs;
    size_t firsts = (size_t)pairs->first->n_positions, count = work->scan.permutations.count;
    size_t seconds = (size_t)work->second->n_positions;
    size_t blocks = work->screen ? pieces(seconds, PAIRS_TOGETHER) : 1;
    antloci_status status = ANTLOCI_OK;
    for (size_t row = 0; row < blocks * firsts && !status; row++) {
        size_t block = row / firsts, first = row % firsts;
        size_t from = seconds * block / blocks, to = seconds * (block + 1) / blocks;
        if (screen && !first)
            work->screen =
                ANTLOCI_KERNEL(antloci_screen_block)(screen, from, to - from) ? screen : NULL;
        scan_row(work, first, pairs->second ? from : first + 1, to);
        status = antloci_poll(work->scan.context, (double)(row + 1) / (double)(blocks * firsts));
    }
    for (size_t j = 0; j < 2 * count; j++)
        pairs->maxima[j] =
            lod_of_share(work->best[j / count * work->width + j % count], (int32_t)work->scan.n);
    return status;
}

antloci_status ANTLOCI_KERNEL(antloci_scan_pairs)(const antloci_context *context,
                                                  const antloci_pairs *pairs, const double *trait,
                                                  const antloci_qtl_permutations *permutations)
{
    antloci_arena arena = {0};
    antloci_screen screen;
    job work = {.pairs = pairs, .second = pairs->second ? pairs->second : pairs->first};
    antloci_status status =
        antloci_scan_init(&work.scan, &arena, context, pairs->first, trait, 1, permutations);
    if (!status) {
        prepare(&work, &arena, trait, &screen);
        status = arena.failed ? ANTLOCI_NO_MEMORY : run(&work);
    }
    antloci_arena_free(&arena);
    return status;
}
