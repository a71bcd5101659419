/* Scans whose models are fitted by iteration: EM, and logistic Haley-Knott regression. */
#include <stdatomic.h>

#include "base/parallel.h"
#include "qtl/ceiling.h"

enum { POSITIONS_TOGETHER = 16 };
static const double LOG_10 = 2.302585092994046;

typedef struct worker {
    antloci_mixture mixture;
    antloci_ceiling ceiling;
    double *ceilings;        /* by position */
    antloci_qtl_model model; /* with the modifiers in this permutation's order */
    int32_t *order;
    double *modifiers;
    int varies; /* whether the null model leaves anything to explain */
} worker;

typedef struct job {
    const antloci_scan *scan;
    const double *traits;
    double *lod, *maxima;
    worker *workers;
    int64_t blocks;       /* of positions */
    atomic_int abandoned; /* set when the polling thread is told to stop */
} job;

static antloci_logistic fit_logistic(antloci_mixture *m, size_t terms, double *effects)
{
    antloci_logistic fit = {.rows = (int)m->scan->length,
                            .terms = (int)terms,
                            .design = m->design,
                            .outcome = m->trait,
                            .weight = m->present,
                            .coefficients = effects,
                            .factor = m->information,
                            .work = m->work};
    ANTLOCI_DISPATCH(m->scan->context, antloci_fit_logistic)(&fit);
    return fit;
}

static void reorder(double *out, const double *values, const int32_t *order, size_t n, double scale)
{
    for (size_t i = 0; i < n; i++)
        out[i] = scale * values[order[i]];
}

/* Takes up a trait and its covariates in a permutation's order, or as they are for -1. */
static void load_trait(worker *w, const double *trait, int64_t permutation)
{
    antloci_mixture *m = &w->mixture;
    const antloci_scan *scan = m->scan;
    size_t n = scan->n, length = scan->length;
    for (size_t i = 0; i < n; i++) {
        w->order[i] = (int32_t)i;
        m->present[i] = m->modifiers[i] = 1;
    }
    if (permutation >= 0)
        antloci_scan_order(scan, permutation, w->order);
    for (size_t k = 0; k < scan->rank; k++)
        reorder(m->design + k * length, scan->null_basis + k * length, w->order, n, 1);
    for (size_t k = 0; k < (size_t)scan->model->n_modifiers; k++) {
        reorder(w->modifiers + k * n, scan->model->modifiers + k * n, w->order, n, 1);
        memcpy(m->modifiers + (k + 1) * length, w->modifiers + k * n, n * sizeof(double));
    }
    memset(m->work, 0, length * sizeof(double));
    w->varies = ANTLOCI_DISPATCH(scan->context, antloci_scan_residuals)(scan, trait, m->work) > 0;
    memset(m->null_effects, 0, (scan->rank + scan->terms) * sizeof(double));
    if (scan->model->binary) {
        reorder(m->trait, trait, w->order, n, 1);
        m->null_likelihood = fit_logistic(m, scan->rank, m->null_effects).log_likelihood;
    } else {
        reorder(m->trait, m->work, w->order, n, sqrt((double)n));
        m->null_likelihood = -0.5 * (double)n;
    }
}

static double fit_position(worker *w, size_t position)
{
    antloci_mixture *m = &w->mixture;
    antloci_scan permuted = *m->scan;
    if (!w->varies)
        return 0;
    if (permuted.model->method == ANTLOCI_EM)
        return ANTLOCI_DISPATCH(permuted.context, antloci_fit_mixture)(m, position) / LOG_10;
    permuted.model = &w->model;
    size_t size = permuted.rank + permuted.terms;
    ANTLOCI_DISPATCH(permuted.context, antloci_position_basis)(&permuted, position, m->design);
    memcpy(m->effects, m->null_effects, size * sizeof(double));
    return fmax(fit_logistic(m, size, m->effects).log_likelihood - m->null_likelihood, 0) / LOG_10;
}

static antloci_status scan_block(void *data, int64_t index, int thread)
{
    job *work = data;
    size_t positions = (size_t)work->scan->model->n_positions;
    size_t trait = (size_t)(index / work->blocks);
    size_t first = (size_t)(index % work->blocks) * POSITIONS_TOGETHER;
    load_trait(work->workers + thread, work->traits + trait * work->scan->n, -1);
    for (size_t at = first; at < positions && at < first + POSITIONS_TOGETHER; at++)
        work->lod[trait * positions + at] = fit_position(work->workers + thread, at);
    return ANTLOCI_OK;
}

static int is_abandoned(job *work, int thread, size_t position)
{
    if (thread == 0 && position % POSITIONS_TOGETHER == 0 && antloci_poll(work->scan->context, -1))
        atomic_store(&work->abandoned, 1);
    return atomic_load(&work->abandoned);
}

static antloci_status scan_permutation(void *data, int64_t index, int thread)
{
    job *work = data;
    worker *w = work->workers + thread;
    const antloci_scan *scan = work->scan;
    int64_t count = scan->permutations.count;
    load_trait(w, work->traits + (size_t)(index / count) * scan->n, index % count);
    ANTLOCI_DISPATCH(scan->context, antloci_ceiling_load)(&w->ceiling, &w->mixture,
                                                          w->mixture.work);
    size_t positions = (size_t)scan->model->n_positions, likeliest = 0;
    double highest = 0;
    for (size_t at = 0; at < positions; at++) {
        if (is_abandoned(work, thread, at))
            return ANTLOCI_CANCELLED;
        double ceiling = w->ceilings[at] = ANTLOCI_DISPATCH(scan->context, antloci_ceiling_at)(
                                               &w->ceiling, &w->mixture, &w->model, at) /
                                           LOG_10;
        if (ceiling > highest && isfinite(ceiling)) {
            highest = ceiling;
            likeliest = at;
        }
    }
    double best = fit_position(w, likeliest);
    for (size_t at = 0; at < positions; at++) {
        if (is_abandoned(work, thread, at))
            return ANTLOCI_CANCELLED;
        if (at != likeliest && !(w->ceilings[at] <= best))
            best = fmax(best, fit_position(w, at));
    }
    work->maxima[index] = best;
    return ANTLOCI_OK;
}

static void take_worker(worker *w, const antloci_scan *scan, antloci_arena *arena)
{
    size_t length = scan->length, size = scan->rank + scan->terms;
    size_t modifiers = (size_t)scan->model->n_modifiers;
    antloci_mixture *m = &w->mixture;
    m->scan = scan;
    m->trait = ANTLOCI_TAKE(arena, double, length);
    m->present = ANTLOCI_TAKE(arena, double, length);
    m->design = ANTLOCI_TAKE(arena, double, size *length);
    m->modifiers = ANTLOCI_TAKE(arena, double, (modifiers + 1) * length);
    m->null_effects = ANTLOCI_TAKE(arena, double, size);
    m->effects = ANTLOCI_TAKE(arena, double, size + 1);
    m->step = ANTLOCI_TAKE(arena, double, size + 1);
    m->last_step = ANTLOCI_TAKE(arena, double, size + 1);
    m->information = ANTLOCI_TAKE(arena, double, size *size);
    m->work = ANTLOCI_TAKE(arena, double, MIXTURE_WORK *length + size);
    w->ceiling = (antloci_ceiling){
        .residuals = ANTLOCI_TAKE(arena, double, length),
        .uncertain = ANTLOCI_TAKE(arena, double, length),
        .weighted = ANTLOCI_TAKE(arena, double, (scan->rank + modifiers + 1) * length),
        .null_information = ANTLOCI_TAKE(arena, double, scan->rank * scan->rank),
        .largest = ANTLOCI_TAKE(arena, double, scan->rank + modifiers + 1),
    };
    w->ceilings = ANTLOCI_TAKE(arena, double, (size_t)scan->model->n_positions);
    w->order = ANTLOCI_TAKE(arena, int32_t, scan->n);
    w->model = *scan->model;
    w->model.modifiers = w->modifiers = ANTLOCI_TAKE(arena, double, modifiers * scan->n);
}

antloci_status antloci_likelihood_scan(const antloci_scan *scan, antloci_arena *arena,
                                       const double *traits, int32_t n_traits, double *lod,
                                       double *maxima)
{
    int threads = antloci_threads(scan->context);
    int64_t count = scan->permutations.count;
    job work = {.scan = scan,
                .traits = traits,
                .lod = lod,
                .maxima = maxima,
                .workers = ANTLOCI_TAKE(arena, worker, (size_t)threads),
                .blocks = ((int64_t)scan->model->n_positions - 1) / POSITIONS_TOGETHER + 1};
    for (int thread = 0; thread < threads && !arena->failed; thread++)
        take_worker(work.workers + thread, scan, arena);
    if (arena->failed)
        return ANTLOCI_NO_MEMORY;
    double share = 1 / (1 + (double)count);
    antloci_status status = antloci_parallel_span(scan->context, lod ? n_traits * work.blocks : 0,
                                                  scan_block, &work, 0, share);
    return status ? status
                  : antloci_parallel_span(scan->context, n_traits * count, scan_permutation, &work,
                                          share, 1);
}
