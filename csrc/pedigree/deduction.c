#include "pedigree/deduction.h"

#include "base/parallel.h"

static antloci_status deduce(const antloci_context *context, const antloci_core *core,
                             uint8_t *possible, uint8_t *conflicts)
{
    int32_t planes = (core->calls->n_loci + PLANE_LOCI - 1) / PLANE_LOCI;
    size_t threads = (size_t)at_most(planes, antloci_threads(context));
    antloci_arena arena = {0};
    antloci_deduction job = {core, possible, .conflicts = conflicts};
    job.by_animal = ANTLOCI_TAKE(&arena, ruled_out, core->pedigree->n_animals * threads);
    job.called = ANTLOCI_TAKE(&arena, ruled_out, core->size * threads);
    job.suspect = ANTLOCI_TAKE(&arena, u64x4, core->size * threads);
    if (conflicts)
        memset(conflicts, 0, (size_t)core->calls->n_samples * core->calls->n_loci);
    antloci_loop_body *body = ANTLOCI_DISPATCH(context, antloci_deduce_plane);
    antloci_status status = arena.failed
                                ? ANTLOCI_NO_MEMORY
                                : antloci_parallel_span(context, planes, body, &job, -1, -1);
    antloci_arena_free(&arena);
    return status;
}

antloci_status antloci_deduce_for_core(const antloci_context *context, antloci_arena *arena,
                                       const antloci_core *core, uint8_t **possible)
{
    *possible = antloci_arena_take(arena, core->pedigree->n_animals, core->calls->n_loci);
    return *possible ? deduce(context, core, *possible, NULL) : ANTLOCI_NO_MEMORY;
}

antloci_status antloci_deduce_alleles(const antloci_context *context,
                                      const antloci_pedigree *pedigree, const antloci_calls *calls,
                                      uint8_t *possible, uint8_t *conflicts)
{
    antloci_arena arena = {0};
    antloci_core core;
    antloci_status status = antloci_core_init(&core, &arena, pedigree, calls);
    if (!status)
        status = deduce(context, &core, possible, conflicts);
    antloci_arena_free(&arena);
    return status;
}
