/* The samplers' entry points. Both start from what deduction leaves possible. */
#include "pedigree/sample.h"

typedef antloci_status sampler(const antloci_sampling *, antloci_arena *);

static antloci_status sample(const antloci_pedigree *pedigree, const antloci_calls *calls,
                             antloci_sampling job, sampler *run)
{
    if (!calls || calls->x_linked || !antloci_all_within(job.frequency, calls->n_loci, 0, 1) ||
        job.draws < 1 || job.draws > 1 << 24 || job.burn_in < 0 || !job.probabilities)
        return ANTLOCI_BAD_ARGUMENT;
    antloci_arena arena = {0};
    antloci_core core;
    job.core = &core;
    antloci_status status = antloci_core_init(&core, &arena, pedigree, calls);
    if (!status)
        status = antloci_deduce_for_core(job.context, &arena, &core, &job.possible);
    if (!status) {
        size_t cells = (size_t)pedigree->n_animals * calls->n_loci;
        memset(job.probabilities, 0, 3 * cells * sizeof(float));
        if (job.alleles)
            memset(job.alleles, 0, 2 * cells * sizeof(float));
        status = run(&job, &arena);
    }
    antloci_arena_free(&arena);
    return status;
}

antloci_status antloci_gibbs_sample(const antloci_context *context,
                                    const antloci_pedigree *pedigree, const antloci_calls *calls,
                                    const double *frequency, int32_t draws, int32_t burn_in,
                                    uint64_t seed, float *probabilities)
{
    antloci_sampling job = {context, NULL, frequency,     draws, burn_in,
                            seed,    NULL, probabilities, NULL};
    return sample(pedigree, calls, job, ANTLOCI_DISPATCH(context, antloci_run_gibbs));
}

antloci_status antloci_forward_sample(const antloci_context *context,
                                      const antloci_pedigree *pedigree, const antloci_calls *calls,
                                      const double *frequency, int32_t draws, uint64_t seed,
                                      float *probabilities, float *alleles)
{
    antloci_sampling job = {context, NULL, frequency, draws, 0, seed, NULL, probabilities, alleles};
    return sample(pedigree, calls, job, ANTLOCI_DISPATCH(context, antloci_run_forward));
}
