#include "epistasis/interactions/worker.h"

#include <math.h>

#include "base/parallel.h"

enum { MAX_KEPT = 1 << 28 };

int antloci_scan_options_valid(const antloci_study *study, const antloci_scan_options *o)
{
    return study && o && o->order >= 2 && o->order <= ANTLOCI_MAX_ORDER &&
           o->order <= study->planes.n_snps && !(o->test & ~1) && o->top >= 1 &&
           o->top <= MAX_KEPT && o->most >= 0 && o->most <= MAX_KEPT && !isnan(o->always) &&
           o->floor >= 0 && o->floor < 1e30 && o->part >= 0 && (o->part < o->parts || !o->part) &&
           o->parts >= 0 && o->parts <= INT32_MAX;
}

antloci_worker *antloci_workers_init(const antloci_context *context, antloci_arena *arena,
                                     const antloci_study *study, int order, int test)
{
    const antloci_planes *planes = &study->planes;
    int cells = antloci_cells(order);
    size_t groups = (size_t)planes->n_groups, lists = groups * (cells / 3 + 1);
    antloci_worker *workers = ANTLOCI_TAKE(arena, antloci_worker, antloci_threads(context));
    int32_t *margin_of = ANTLOCI_TAKE(arena, int32_t, (size_t)order *cells);
    for (int thread = 0; !arena->failed && thread < antloci_threads(context); thread++)
        workers[thread] = (antloci_worker){
            .study = study,
            .order = order,
            .test = test,
            .cells = cells,
            .margin_of = margin_of,
            .observed = ANTLOCI_TAKE(arena, f64x4, groups * cells),
            .fitted = ANTLOCI_TAKE(arena, f64x4, groups * cells),
            .sums = ANTLOCI_TAKE(arena, f64x4, 2 * (size_t)cells),
            .contrasts = ANTLOCI_TAKE(arena, double, (size_t)1 << 2 * order),
            .masks = ANTLOCI_TAKE(arena, uint64_t, (size_t)(cells / 3 + 1) * planes->words),
            .lists = ANTLOCI_TAKE(arena, int32_t, planes->n_samples + (lists + 1) * LIST_STEP),
            .list_starts = ANTLOCI_TAKE(arena, int32_t, lists),
            .list_lengths = ANTLOCI_TAKE(arena, int32_t, lists),
            .counts = ANTLOCI_TAKE(arena, f32x8, lists * 4 * ROW),
            .tables = ANTLOCI_TAKE(arena, f32x8, groups / 2 * (3 * cells + 1)),
            .table = ANTLOCI_TAKE(arena, int32_t, groups *cells),
            .work = ANTLOCI_TAKE(arena, uint64_t, (size_t)order * planes->words),
        };
    if (arena->failed)
        return NULL;
    for (int axis = 0; axis < order; axis++)
        for (int cell = 0, step = antloci_cells(axis); cell < cells; cell++)
            margin_of[axis * cells + cell] = cell / (3 * step) * step + cell % step;
    return workers;
}

void antloci_worker_mask_prefix(antloci_worker *worker)
{
    const antloci_planes *planes = &worker->study->planes;
    size_t words = (size_t)planes->words;
    uint64_t *masks = worker->masks, *missing = masks + worker->cells / 3 * words;
    memcpy(masks, planes->present, words * sizeof *masks);
    memset(missing, 0, words * sizeof *masks);
    for (int i = 0; i < worker->order - 1; i++) {
        int32_t snp = worker->snps[i];
        /* From the last cell down, so that no mask is overwritten before it is split. */
        for (int cell = antloci_cells(i + 1) - 1; cell >= 0; cell--) {
            const uint64_t *plane = antloci_plane(planes, snp, cell % 3);
            for (size_t word = 0; word < words; word++)
                masks[cell * words + word] = masks[cell / 3 * words + word] & plane[word];
        }
        for (int32_t word = 0; worker->study->incomplete[snp] && word < planes->words; word++)
            missing[word] |= antloci_missing_word(planes, snp, word);
    }
}

void antloci_worker_add_set(const antloci_context *context, antloci_worker *worker,
                            const int32_t *snps, antloci_keeper *keeper, antloci_hit *output)
{
    memcpy(worker->snps, snps, worker->order * sizeof *snps);
    ANTLOCI_DISPATCH(context, antloci_count_cells)(&worker->study->planes, snps, worker->order,
                                                   worker->table, worker->work);
    ANTLOCI_DISPATCH(context, antloci_enqueue)(worker, keeper, output);
}

/* Writes the values that the 2^order highest-order contrasts take in a cell. */
static void contrast_row(int order, int cell, double *row)
{
    row[0] = 1;
    for (int width = 1; width < 1 << order; width *= 2, cell /= 3)
        for (int i = 0; i < width; i++) {
            row[width + i] = row[i] * ((cell % 3 == 2) - (cell % 3 == 0));
            row[i] *= (cell % 3 == 1) - (cell % 3 == 0);
        }
}

/* An interaction can be seen along the contrasts that are zero in every empty cell. */
int antloci_degrees_of_freedom(antloci_worker *worker, const uint8_t *filled)
{
    int width = 1 << worker->order, rank = 0, empty = 0, pivots[1 << ANTLOCI_MAX_ORDER];
    for (int cell = 0; cell < worker->cells; cell++)
        empty += !filled[cell];
    if (worker->test == ANTLOCI_TEST_JOINT)
        return empty < worker->cells ? worker->cells - empty - 1 : 0;
    if (empty <= 2)
        return width > empty ? width - empty : 0;
    for (int cell = 0; cell < worker->cells && rank < width; cell++) {
        if (filled[cell])
            continue;
        double *row = worker->contrasts + rank * width;
        contrast_row(worker->order, cell, row);
        for (int earlier = 0; earlier < rank; earlier++) {
            const double *basis = worker->contrasts + earlier * width;
            double multiple = row[pivots[earlier]] / basis[pivots[earlier]];
            for (int i = 0; multiple != 0 && i < width; i++)
                row[i] -= multiple * basis[i];
        }
        int pivot = 0;
        for (int i = 1; i < width; i++)
            pivot = fabs(row[i]) > fabs(row[pivot]) ? i : pivot;
        pivots[rank] = pivot;
        rank += fabs(row[pivot]) > 1e-9;
    }
    return width - rank;
}
