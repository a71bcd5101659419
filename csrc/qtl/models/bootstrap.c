/* The stepwise search, repeated on resampled individuals. */
#include "base/parallel.h"
#include "base/random.h"
#include "qtl/models/tableau.h"

static void resample(antloci_tableau *t, antloci_random random)
{
    int32_t n = t->pool->individuals;
    memset(t->weights, 0, (size_t)n * sizeof *t->weights);
    for (int32_t draw = 0; draw < n; draw++)
        t->weights[antloci_random_below(&random, (uint32_t)n)]++;
    t->n_drawn = 0;
    for (int32_t individual = 0; individual < n; individual++) {
        t->drawn[t->n_drawn] = individual;
        t->weights[t->n_drawn] = t->weights[individual];
        t->n_drawn += t->weights[individual] > 0;
    }
    for (; t->n_drawn % 4; t->n_drawn++)
        t->drawn[t->n_drawn] = 0, t->weights[t->n_drawn] = 0;
    ANTLOCI_DISPATCH(t->context, antloci_tableau_prepare)(t);
}

antloci_status antloci_bootstrap_models(const antloci_term_pool *pool,
                                        const antloci_context *context, uint64_t seed,
                                        int32_t first, int32_t count, int32_t max_terms,
                                        int32_t *models)
{
    if (!antloci_valid_pool(pool, max_terms) || !pool->columns || !models || first < 0 || count < 0)
        return ANTLOCI_BAD_ARGUMENT;
    antloci_arena arena = {0};
    antloci_tableau tableau = antloci_tableau_create(&arena, context, pool, max_terms);
    antloci_status status = arena.failed ? ANTLOCI_NO_MEMORY : ANTLOCI_OK;
    double unexplained[ANTLOCI_MAX_TERMS + 1];
    antloci_model_front front = {.unexplained = unexplained, .max_terms = max_terms};
    for (size_t i = 0; i < (size_t)count && !status; i++) {
        front.models = models + i * (size_t)((max_terms + 1) * max_terms);
        antloci_clear_front(&front);
        resample(&tableau, antloci_stream(seed, (uint64_t)first + i));
        if (!(status = antloci_walk_front(&tableau, &front, 0, 1, 1)))
            status = antloci_walk_front(&tableau, &front, max_terms, -1, 1);
    }
    antloci_arena_free(&arena);
    return status;
}
