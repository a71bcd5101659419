/* Haley-Knott regression. Each position's terms are made orthonormal once, so the share of a trait
 * that they explain is a sum of squared dot products, and all permutations are one matrix product.
 */
#include "base/parallel.h"
#include "linalg/linalg.h"
#include "qtl/scan.h"

enum {
    POSITIONS_TOGETHER = 16, /* these share each block of traits while it is in the cache */
    TRAITS_TOGETHER = 16,
    TILE_ROWS = 384,
    TILE_WIDTH = 512,
    MOST_WIDTH = 1024
};

typedef struct job {
    const antloci_scan *scan;
    size_t n_traits, positions;
    double *residuals; /* traits x length */
    double *lod;
    float *basis; /* positions x terms x individuals */

    /* A round of permutations of one trait. */
    const double *shuffled_residuals;
    size_t first, width, tile_positions;
    float *shuffled; /* individuals x width */

    /* Each thread's. */
    size_t work_size, parts_size;
    double *work;
    float *parts, *best;
} job;

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static antloci_status fit_positions(void *data, int64_t index, int thread)
{
    job *work = data;
    const antloci_scan *scan = work->scan;
    size_t length = scan->length, first = (size_t)index * POSITIONS_TOGETHER;
    size_t count = least(POSITIONS_TOGETHER, work->positions - first), size = scan->terms * length;
    double *design = work->work + thread * work->work_size, *terms = design + scan->rank * length;
    double *kept = terms + size;
    memcpy(design, scan->null_basis, scan->rank * length * sizeof(double));
    for (size_t p = 0; p < count; p++) {
        ANTLOCI_DISPATCH(scan->context, antloci_position_basis)(scan, first + p, design);
        memcpy(kept + p * size, terms, size * sizeof(double));
        for (size_t term = 0; work->basis && term < scan->terms; term++) {
            float *row = work->basis + ((first + p) * scan->terms + term) * scan->n;
            for (size_t i = 0; i < scan->n; i++)
                row[i] = (float)terms[term * length + i];
        }
    }
    for (size_t trait = 0; work->lod && trait < work->n_traits; trait += TRAITS_TOGETHER) {
        size_t traits = least(TRAITS_TOGETHER, work->n_traits - trait);
        double *lod = work->lod + trait * work->positions + first;
        for (size_t p = 0; p < count; p++)
            ANTLOCI_DISPATCH(scan->context, antloci_explained_shares)(
                scan, kept + p * size, work->residuals + trait * length, traits, lod + p,
                work->positions);
        for (; traits--; lod += work->positions)
            for (size_t p = 0; p < count; p++)
                lod[p] = lod_of_share(lod[p], scan->model->n_individuals);
    }
    return ANTLOCI_OK;
}

static antloci_status shuffle_columns(void *data, int64_t index, int thread)
{
    job *work = data;
    size_t column = (size_t)index * SHUFFLED_TOGETHER;
    ANTLOCI_DISPATCH(work->scan->context, antloci_shuffle_residuals)(
        work->scan, work->shuffled_residuals, (int64_t)(work->first + column),
        work->work + thread * work->work_size, work->shuffled + column, work->width);
    return ANTLOCI_OK;
}

static antloci_status multiply_tile(void *data, int64_t index, int thread)
{
    job *work = data;
    const antloci_scan *scan = work->scan;
    size_t across = pieces(work->width, TILE_WIDTH), column = (size_t)index % across * TILE_WIDTH;
    size_t first = (size_t)index / across * work->tile_positions;
    size_t count = least(work->tile_positions, work->positions - first);
    size_t width = least(TILE_WIDTH, work->width - column);
    float *parts = work->parts + thread * work->parts_size;
    antloci_sgemm(scan->context, (int)(count * scan->terms), (int)width, (int)scan->n,
                  work->basis + first * scan->terms * scan->n, (int)scan->n,
                  work->shuffled + column, (int)work->width, parts, (int)width);
    ANTLOCI_DISPATCH(scan->context, antloci_raise_maxima)(
        parts, count, scan->terms, width, work->best + (size_t)thread * MOST_WIDTH + column);
    return ANTLOCI_OK;
}

static antloci_status permute_round(job *work, size_t count, double *maxima, double from, double to)
{
    const antloci_context *context = work->scan->context;
    size_t threads = (size_t)antloci_threads(context), blocks = pieces(count, SHUFFLED_TOGETHER);
    work->width = blocks * SHUFFLED_TOGETHER;
    memset(work->best, 0, threads * MOST_WIDTH * sizeof(float));
    size_t tiles = pieces(work->positions, work->tile_positions) * pieces(work->width, TILE_WIDTH);
    antloci_status status =
        antloci_parallel_span(context, (int64_t)blocks, shuffle_columns, work, from, from);
    if (!status)
        status = antloci_parallel_span(context, (int64_t)tiles, multiply_tile, work, from, to);
    for (size_t j = 0; j < count; j++) {
        float best = 0;
        for (size_t thread = 0; thread < threads; thread++)
            best = fmaxf(best, work->best[thread * MOST_WIDTH + j]);
        maxima[j] = lod_of_share(best, work->scan->model->n_individuals);
    }
    return status;
}

antloci_status antloci_regression_scan(const antloci_scan *scan, antloci_arena *arena,
                                       const double *traits, int32_t n_traits, double *lod,
                                       double *maxima)
{
    size_t threads = (size_t)antloci_threads(scan->context), length = scan->length;
    size_t count = (size_t)scan->permutations.count;
    /* The shuffled traits of a round take at most some 64 MB. */
    size_t round = least(MOST_WIDTH, pieces((size_t)1 << 20, length) * SHUFFLED_TOGETHER);
    job work = {.scan = scan,
                .n_traits = (size_t)n_traits,
                .positions = (size_t)scan->model->n_positions,
                .lod = lod};
    work.tile_positions = least(pieces(TILE_ROWS, scan->terms), work.positions);
    work.work_size =
        (scan->rank + (POSITIONS_TOGETHER + 1) * scan->terms) * length + shuffle_work_size(scan);
    work.work = ANTLOCI_TAKE(arena, double, threads *work.work_size);
    work.residuals = ANTLOCI_TAKE(arena, double, work.n_traits *length);
    if (count) {
        work.parts_size = work.tile_positions * scan->terms * TILE_WIDTH;
        work.basis = ANTLOCI_TAKE(arena, float, work.positions * scan->terms * scan->n);
        work.shuffled =
            ANTLOCI_TAKE(arena, float, scan->n *least(round, count + SHUFFLED_TOGETHER));
        work.parts = ANTLOCI_TAKE(arena, float, threads *work.parts_size);
        work.best = ANTLOCI_TAKE(arena, float, threads *MOST_WIDTH);
    }
    if (arena->failed)
        return ANTLOCI_NO_MEMORY;
    for (size_t trait = 0; trait < work.n_traits; trait++)
        ANTLOCI_DISPATCH(scan->context, antloci_scan_residuals)(scan, traits + trait * scan->n,
                                                                work.residuals + trait * length);
    antloci_status status =
        antloci_parallel_span(scan->context, (int64_t)pieces(work.positions, POSITIONS_TOGETHER),
                              fit_positions, &work, 0, count ? 0 : 1);

    double total = (double)work.n_traits * (double)count;
    for (size_t trait = 0; trait < work.n_traits; trait++)
        for (work.first = 0; work.first < count && !status; work.first += round) {
            size_t done = trait * count + work.first, now = least(round, count - work.first);
            work.shuffled_residuals = work.residuals + trait * length;
            status = permute_round(&work, now, maxima + done, (double)done / total,
                                   (double)(done + now) / total);
        }
    return status;
}
