/* The same tests by logistic regression on the samples, which can also adjust for covariates. */
#include <math.h>

#include "base/parallel.h"
#include "epistasis/chi_square.h"
#include "epistasis/interactions/scan.h"
#include "linalg/linalg.h"

typedef struct fitter {
    _Alignas(64) antloci_logistic fit;
    double *design, *weight;
    uint8_t *cell_of;
    double best;
} fitter;

typedef struct refitting {
    const antloci_context *context;
    const antloci_planes *planes;
    int order, cells, base_terms, null_terms, best_only;
    /* A term is a cell, in which level 0 of a SNP stands for any level. Those of the null come
     * first. */
    uint8_t terms[MAX_CELLS];
    double *start;
    fitter *fitters;
    antloci_hit *hits;
} refitting;

static int is_highest_order(int cell, int order)
{
    return !order || (cell % 3 && is_highest_order(cell / 3, order - 1));
}

static int term_holds(int term, int cell)
{
    return !term || ((term % 3 == 0 || term % 3 == cell % 3) && term_holds(term / 3, cell / 3));
}

static void find_cells(const refitting *job, fitter *own, const int32_t *snps)
{
    const antloci_planes *planes = job->planes;
    for (int32_t word = 0, place = 0; word < planes->words; word++)
        for (int bit = 0; place < planes->first_place[word + 1]; bit++, place++) {
            uint64_t cell = 0, typed = 1;
            for (int i = 0; i < job->order; i++) {
                const uint64_t *bits = antloci_plane(planes, snps[i], 0) + word;
                uint64_t one = bits[planes->words] >> bit & 1,
                         two = bits[2 * planes->words] >> bit & 1;
                cell = 3 * cell + one + 2 * two;
                typed &= bits[0] >> bit | one | two;
            }
            own->cell_of[place] = (uint8_t)cell;
            own->weight[place] = (double)typed;
        }
}

/* Extends the model to its first `count` genotype terms, and fits it. */
static double fit_terms(const refitting *job, fitter *own, int count)
{
    for (; own->fit.terms < job->base_terms + count; own->fit.terms++) {
        double value[MAX_CELLS], *column = own->design + (size_t)own->fit.terms * own->fit.rows;
        for (int cell = 0; cell < job->cells; cell++)
            value[cell] = term_holds(job->terms[own->fit.terms - job->base_terms], cell);
        for (int row = 0; row < own->fit.rows; row++)
            column[row] = value[own->cell_of[row]];
        own->fit.coefficients[own->fit.terms] = 0;
    }
    ANTLOCI_DISPATCH(job->context, antloci_fit_logistic)(&own->fit);
    return own->fit.log_likelihood;
}

static double pearson(const refitting *job, const fitter *own)
{
    double excess[MAX_CELLS] = {0}, variance[MAX_CELLS] = {0}, statistic = 0;
    for (int row = 0; row < own->fit.rows; row++) {
        double risk = own->fit.work[row];
        excess[own->cell_of[row]] += own->weight[row] * (own->fit.outcome[row] - risk);
        variance[own->cell_of[row]] += own->weight[row] * risk * (1 - risk);
    }
    for (int cell = 0; cell < job->cells; cell++)
        statistic += excess[cell] * excess[cell] / (variance[cell] + 1e-9);
    return statistic;
}

static antloci_status refit_one(void *data, int64_t index, int thread)
{
    const refitting *job = data;
    fitter *own = job->fitters + thread;
    antloci_hit *hit = job->hits + index;
    hit->statistic = hit->tested = hit->evidence = 0;
    if (hit->df < 1)
        return ANTLOCI_OK;
    find_cells(job, own, hit->snps);
    own->fit.terms = job->base_terms;
    memcpy(own->fit.coefficients, job->start, job->base_terms * sizeof *job->start);
    double null = fit_terms(job, own, job->null_terms), ceiling = pearson(job, own);
    if (job->best_only && antloci_chi_square_evidence(ceiling, hit->df) < own->best)
        return ANTLOCI_OK;
    hit->statistic = fmax(2 * (fit_terms(job, own, job->cells - 1) - null), 0);
    hit->tested = fmin(hit->statistic, ceiling);
    hit->evidence = antloci_chi_square_evidence(hit->tested, hit->df);
    own->best = fmax(own->best, hit->evidence);
    return ANTLOCI_OK;
}

static antloci_status prepare(refitting *job, antloci_arena *arena, const double *design,
                              const int8_t *status)
{
    size_t n = (size_t)job->planes->n_samples, rows = (n + 3) / 4 * 4;
    size_t terms = (size_t)job->base_terms + job->cells;
    double *outcome = ANTLOCI_TAKE(arena, double, rows);
    job->start = ANTLOCI_TAKE(arena, double, terms);
    job->fitters = ANTLOCI_TAKE(arena, fitter, antloci_threads(job->context));
    for (int thread = 0; !arena->failed && thread < antloci_threads(job->context); thread++) {
        fitter *own = job->fitters + thread;
        own->design = ANTLOCI_TAKE(arena, double, terms *rows);
        own->weight = ANTLOCI_TAKE(arena, double, rows);
        own->cell_of = ANTLOCI_TAKE(arena, uint8_t, rows);
        own->fit = (antloci_logistic){(int)rows,
                                      job->base_terms,
                                      own->design,
                                      outcome,
                                      own->weight,
                                      .coefficients = ANTLOCI_TAKE(arena, double, terms),
                                      .factor = ANTLOCI_TAKE(arena, double, terms *terms),
                                      .work = ANTLOCI_TAKE(arena, double, 3 * rows + terms)};
        for (size_t place = 0; !arena->failed && place < n; place++) {
            size_t sample = (size_t)job->planes->sample_at[place];
            outcome[place] = status[sample];
            own->weight[place] = 1;
            for (size_t term = 0; term < (size_t)job->base_terms; term++)
                own->design[term * rows + place] = design[term * n + sample];
        }
    }
    if (arena->failed)
        return ANTLOCI_NO_MEMORY;
    fit_terms(job, job->fitters, 0);
    memcpy(job->start, job->fitters->fit.coefficients, job->base_terms * sizeof *job->start);
    return ANTLOCI_OK;
}

antloci_status antloci_refit_sets(const antloci_context *context, const antloci_study *study,
                                  int order, int test, const double *design, int32_t n_terms,
                                  const int8_t *status, int best_only, antloci_hit *hits,
                                  int32_t count)
{
    if (order < 1 || order > ANTLOCI_MAX_ORDER || n_terms < 1)
        return ANTLOCI_BAD_ARGUMENT;
    for (int32_t i = 0; i < count; i++)
        if (hits[i].df > 0 && !antloci_are_sets(study, hits[i].snps, 1, order))
            return ANTLOCI_BAD_ARGUMENT;
    refitting job = {context, &study->planes,         order,       antloci_cells(order),
                     n_terms, .best_only = best_only, .hits = hits};
    int last = job.cells - 1;
    for (int term = 1; term < job.cells; term++) {
        int tested = test == ANTLOCI_TEST_JOINT || is_highest_order(term, order);
        job.terms[tested ? --last : job.null_terms++] = (uint8_t)term;
    }
    antloci_arena arena = {0};
    antloci_status failure = prepare(&job, &arena, design, status);
    if (!failure)
        failure = antloci_parallel_span(context, count, refit_one, &job, -1, -1);
    antloci_arena_free(&arena);
    return failure;
}
