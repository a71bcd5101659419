/* Iterative peeling: checks and defaults around the kernels. */
#include "pedigree/peel.h"

#include <float.h>
#include <math.h>

#include "base/parallel.h"

void antloci_peel_defaults(antloci_peel_options *options)
{
    if (options)
        *options = (antloci_peel_options){.error_rate = 1e-4};
}

static int options_valid(const antloci_peel_options *o, int32_t n_loci)
{
    int valid = o->error_rate >= 0 && o->error_rate <= 0.5 && o->tolerance >= 0 &&
                o->max_iterations >= 0 &&
                (!o->frequency || antloci_all_within(o->frequency, n_loci, 0, 1)) &&
                (!o->position || antloci_all_within(o->position, n_loci, -DBL_MAX, DBL_MAX));
    for (int32_t locus = 1; valid && o->position && locus < n_loci; locus++)
        valid = o->position[locus] >= o->position[locus - 1];
    return valid;
}

/* What a call holds beyond the called parents' share came from uncalled parents, so the mean of
 * that estimates the frequency however large one sire's family is. */
static void start_from_calls(antloci_peeling *job, antloci_arena *arena)
{
    const antloci_core *core = job->core;
    const int32_t n_loci = core->calls->n_loci;
    int32_t *restrict halves = ANTLOCI_TAKE(arena, int32_t, n_loci), founder_alleles = 0;
    int32_t *restrict gametes = ANTLOCI_TAKE(arena, int32_t, n_loci);
    int8_t *uncalled = ANTLOCI_TAKE(arena, int8_t, n_loci);
    if (arena->failed)
        return;
    memset(uncalled, -1, n_loci);
    for (int32_t member = 0; member < core->size; member++) {
        const int32_t trio[3] = {member, core->parent[2 * member], core->parent[2 * member + 1]};
        const int8_t *rows[3];
        for (int k = 0; k < 3; k++) {
            int32_t sample = trio[k] < 0 ? -1 : core->sample[trio[k]];
            rows[k] = sample < 0 ? uncalled : core->calls->calls + (size_t)sample * n_loci;
        }
        founder_alleles += (trio[1] < 0) + (trio[2] < 0);
        if (core_maleness(core, member) == 1)
            rows[1] = rows[2];
        for (int32_t locus = 0; rows[0] != uncalled && locus < n_loci; locus++) {
            int8_t own = rows[0][locus], sire = rows[1][locus], dam = rows[2][locus];
            int open = is_call(own) * (2 - is_call(sire) - is_call(dam));
            halves[locus] += (open > 0) * (2 * own - is_call(sire) * sire - is_call(dam) * dam);
            gametes[locus] += open;
        }
    }
    for (int32_t locus = 0; locus < n_loci; locus++) {
        double copies = fmin(fmax(halves[locus] / 2.0, 0), gametes[locus]);
        job->result.frequency[locus] = (copies + 0.5) / (gametes[locus] + 1);
        job->founder_alleles[locus] = (float)at_most(gametes[locus], founder_alleles);
    }
}

static void fill_in_limits(antloci_peel_options *o, const antloci_peel_options *given,
                           double tolerance, int32_t max_iterations)
{
    o->tolerance = given->tolerance > 0 ? given->tolerance : tolerance;
    o->max_iterations = given->max_iterations ? given->max_iterations : max_iterations;
}

static antloci_status peel(antloci_peeling *job, antloci_arena *arena)
{
    antloci_peel_options *o = &job->options;
    antloci_peel_result *result = &job->result;
    int32_t n_loci = job->core->calls->n_loci;
    if (!options_valid(o, n_loci))
        return ANTLOCI_BAD_ARGUMENT;
    if (!result->frequency)
        result->frequency = ANTLOCI_TAKE(arena, double, n_loci);
    if (!result->iterations)
        result->iterations = ANTLOCI_TAKE(arena, int32_t, n_loci);
    if (!result->converged)
        result->converged = ANTLOCI_TAKE(arena, uint8_t, n_loci);
    job->founder_alleles = ANTLOCI_TAKE(arena, float, n_loci);
    job->is_done = ANTLOCI_TAKE(arena, uint8_t, job->core->pedigree->n_animals);
    if (!o->frequency)
        start_from_calls(job, arena);
    if (arena->failed)
        return ANTLOCI_NO_MEMORY;
    if (o->frequency)
        memmove(result->frequency, o->frequency, n_loci * sizeof(double));
    for (int32_t member = 0; member < job->core->size; member++)
        job->is_done[job->core->animal[member]] = 1;

    const antloci_context *context = job->context;
    const antloci_peel_options given = *o;
    antloci_status status = ANTLOCI_OK;
    result->linked = 0;
    if (o->position && n_loci > 1) {
        fill_in_limits(o, &given, 5e-4, 60);
        status = antloci_peel_linked(job, arena);
    }
    if (!status && !result->linked) {
        fill_in_limits(o, &given, 1e-5, 300);
        status = ANTLOCI_DISPATCH(context, antloci_peel_unlinked)(job, arena);
    }
    if (status)
        return status;
    result->all_converged = !memchr(result->converged, 0, n_loci);
    return antloci_parallel_span(context, (n_loci + DESCENDANT_LOCI - 1) / DESCENDANT_LOCI,
                                 ANTLOCI_DISPATCH(context, antloci_peel_descendants), job, 1, 1);
}

antloci_status antloci_peel(const antloci_context *context, const antloci_pedigree *pedigree,
                            const antloci_calls *calls, const antloci_peel_options *options,
                            antloci_peel_result *result)
{
    if (!result || !result->probabilities)
        return ANTLOCI_BAD_ARGUMENT;
    antloci_arena arena = {0};
    antloci_core core;
    antloci_peeling job = {context, &core, .result = *result};
    antloci_peel_defaults(&job.options);
    job.options = options ? *options : job.options;
    antloci_status status = antloci_core_init(&core, &arena, pedigree, calls);
    if (!status)
        status = peel(&job, &arena);
    result->all_converged = job.result.all_converged;
    result->linked = job.result.linked;
    antloci_arena_free(&arena);
    return status;
}
