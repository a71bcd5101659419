/* Every pair of markers against many traits. A tile of pair columns is made, multiplied by the
 * traits and forgotten, so memory does not grow with the number of pairs. */
#include <math.h>

#include "base/arena.h"
#include "base/parallel.h"
#include "linalg/linalg.h"
#include "qtl/models/columns.h"

enum { MOST_ROWS = 256, TILE_CELLS = 1 << 20 };

/* In single precision, a pair that the covariates all but explain is mostly rounding error. */
#define LEAST_LEFT 1e-3f

typedef struct scanner {
    float *products, *squares, *inner; /* for one tile */
    int32_t *terms;                    /* n_traits x keep: this thread's best */
    float *explained, *bars;           /* bars: the last of each trait's `explained` */
} scanner;

typedef struct pair_scan {
    const antloci_model_data *data;
    const antloci_context *context;
    const int32_t *markers;
    int32_t n_markers, n_traits, keep, rows;
    int64_t n_pairs;
    size_t length, padded_traits, width; /* individuals, traits, and traits with covariates */
    float *codes;                        /* n_markers x length */
    float *targets;                      /* length x width: the traits, then the covariates */
    scanner *scanners;
} pair_scan;

/* Ties go to the lower term, so the order of offers does not matter. */
static void offer(int32_t *terms, float *explained, int32_t keep, int32_t term, float value)
{
    int32_t place = keep;
    while (place > 0 && (value > explained[place - 1] ||
                         (value == explained[place - 1] && term < terms[place - 1])))
        place--;
    for (int32_t i = keep - 1; i > place; i--)
        terms[i] = terms[i - 1], explained[i] = explained[i - 1];
    if (place < keep)
        terms[place] = term, explained[place] = value;
}

static void judge_pair(const pair_scan *scan, scanner *own, int row, int32_t term)
{
    const float *inner = own->inner + row * scan->width;
    float left = own->squares[row];
    for (size_t covariate = scan->padded_traits; covariate < scan->width; covariate++)
        left -= inner[covariate] * inner[covariate];
    if (left <= LEAST_LEFT * own->squares[row] ||
        !ANTLOCI_DISPATCH(scan->context, antloci_any_square_above)(inner, own->bars, 0.999f * left,
                                                                   scan->padded_traits))
        return;
    for (size_t trait = 0, keep = (size_t)scan->keep; trait < (size_t)scan->n_traits; trait++) {
        float value = inner[trait] * inner[trait] / left,
              *explained = own->explained + trait * keep;
        if (value >= own->bars[trait] && value > 0) {
            offer(own->terms + trait * keep, explained, scan->keep, term, value);
            own->bars[trait] = explained[keep - 1];
        }
    }
}

static antloci_status scan_tile(void *job, int64_t tile, int thread)
{
    const pair_scan *scan = job;
    scanner *own = &scan->scanners[thread];
    int64_t first = tile * scan->rows, a, b;
    int rows = (int)(scan->n_pairs - first < scan->rows ? scan->n_pairs - first : scan->rows);
    int32_t terms[MOST_ROWS];
    antloci_split_pair(first, &a, &b);
    for (int row = 0; row < rows; a = 0, b++) {
        int run = (int)(b - a < rows - row ? b - a : rows - row);
        ANTLOCI_DISPATCH(scan->context, antloci_pair_products)(
            scan->codes + a * scan->length, scan->codes + b * scan->length, run, scan->length,
            own->products + row * scan->length, own->squares + row);
        for (; run > 0; run--)
            terms[row++] = antloci_pair_term(scan->data, scan->markers[a++], scan->markers[b]);
    }
    int length = (int)scan->length, width = (int)scan->width;
    antloci_sgemm(scan->context, rows, width, length, own->products, length, scan->targets, width,
                  own->inner, width);
    for (int row = 0; row < rows; row++)
        judge_pair(scan, own, row, terms[row]);
    return ANTLOCI_OK;
}

static void copy_inputs(pair_scan *scan, const float *traits)
{
    const antloci_model_data *data = scan->data;
    size_t n = (size_t)data->individuals;
    for (size_t marker = 0; marker < (size_t)scan->n_markers; marker++) {
        const double *code = data->codes + (size_t)scan->markers[marker] * data->width * n;
        /* Scaled, so that codes in any unit stay within single precision. */
        double largest = 0;
        for (size_t i = 0; i < n; i++)
            largest = fabs(code[i]) > largest ? fabs(code[i]) : largest;
        for (size_t i = 0; i < n && largest > 0; i++) {
            double scaled = code[i] / largest;
            scan->codes[marker * scan->length + i] = fabs(scaled) < 1e-7 ? 0 : (float)scaled;
        }
    }
    for (size_t i = 0; i < n; i++) {
        float *row = scan->targets + i * scan->width;
        memcpy(row, traits + i * scan->n_traits, (size_t)scan->n_traits * sizeof *row);
        for (size_t covariate = 0; covariate < (size_t)data->n_covariates; covariate++)
            row[scan->padded_traits + covariate] = (float)data->covariates[covariate * n + i];
    }
}

antloci_status antloci_best_pairs(const antloci_model_data *data, const antloci_context *context,
                                  const int32_t *markers, int32_t n_markers, const float *traits,
                                  int32_t n_traits, int32_t keep, int32_t *terms, float *explained)
{
    if (!antloci_valid_model_data(data) || data->n_markers > ANTLOCI_MAX_PAIRED_MARKERS ||
        !markers || !traits || !terms || !explained || n_markers < 1 || n_traits < 1 || keep < 1)
        return ANTLOCI_BAD_ARGUMENT;
    for (int32_t i = 0; i < n_markers; i++)
        if (markers[i] <= (i ? markers[i - 1] : -1) || markers[i] >= data->n_markers)
            return ANTLOCI_BAD_ARGUMENT;

    pair_scan scan = {.data = data, .context = context, .markers = markers};
    scan.n_markers = n_markers, scan.n_traits = n_traits, scan.keep = keep;
    scan.n_pairs = (int64_t)n_markers * (n_markers - 1) / 2;
    scan.length = ((size_t)data->individuals + 7) / 8 * 8;
    scan.padded_traits = ((size_t)n_traits + 7) / 8 * 8;
    scan.width = scan.padded_traits + (size_t)data->n_covariates;
    scan.rows = (int32_t)fmin(MOST_ROWS, 8 + TILE_CELLS / scan.length);
    size_t kept = (size_t)n_traits * (size_t)keep;
    int64_t tiles = (scan.n_pairs + scan.rows - 1) / scan.rows;
    int threads = antloci_threads(context) < tiles ? antloci_threads(context) : (int)tiles;

    antloci_arena arena = {0};
    scan.codes = ANTLOCI_TAKE(&arena, float, scan.length *n_markers);
    scan.targets = ANTLOCI_TAKE(&arena, float, scan.length *scan.width);
    scan.scanners = ANTLOCI_TAKE(&arena, scanner, threads);
    for (int thread = 0; thread < threads && !arena.failed; thread++)
        scan.scanners[thread] = (scanner){
            .products = ANTLOCI_TAKE(&arena, float, scan.rows *scan.length),
            .squares = ANTLOCI_TAKE(&arena, float, scan.rows),
            .inner = ANTLOCI_TAKE(&arena, float, scan.rows *scan.width),
            .terms = ANTLOCI_TAKE(&arena, int32_t, kept),
            .explained = ANTLOCI_TAKE(&arena, float, kept),
            .bars = ANTLOCI_TAKE(&arena, float, scan.padded_traits),
        };
    antloci_status status = ANTLOCI_NO_MEMORY;
    if (!arena.failed) {
        copy_inputs(&scan, traits);
        status = antloci_parallel_for(context, tiles, scan_tile, &scan);
    }
    for (size_t i = 0; i < kept; i++)
        terms[i] = -1, explained[i] = 0;
    for (int thread = 0; thread < threads && !status; thread++)
        for (size_t i = 0; i < kept; i++)
            offer(terms + i - i % keep, explained + i - i % keep, keep,
                  scan.scanners[thread].terms[i], scan.scanners[thread].explained[i]);
    antloci_arena_free(&arena);
    return status;
}
