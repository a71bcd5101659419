/* The extinction search over models, which keeps the best model of each size. */
#include <math.h>

#include "base/parallel.h"
#include "qtl/models/tableau.h"
#include "search/pareto/pareto.h"

/* Tableau cells in a generation below which starting threads costs more than it saves. */
#define WORTH_THREADS 2e5

typedef struct model_search {
    const antloci_model_data *data;
    const antloci_context *context;
    antloci_model_front *front;
    antloci_tableau *tableaus; /* one for each thread; null without local search */
    int32_t *newborn, generation;
    double *unexplained;
} model_search;

static antloci_status improve_offspring(void *job, int64_t index, int thread)
{
    model_search *search = job;
    int32_t *model = search->newborn + index * search->front->max_terms;
    /* Rounded, so that a model reached by two ways of sweeping does not dominate itself. */
    search->unexplained[index] =
        round(antloci_improve_model(&search->tableaus[thread], model) * 0x1p32) * 0x1p-32;
    return ANTLOCI_OK;
}

static antloci_status evaluate(void *job, int32_t *models, int32_t count, double *objectives)
{
    model_search *search = job;
    antloci_model_front *front = search->front;
    size_t sizes = (size_t)front->max_terms + 1;
    search->newborn = models;
    antloci_status status =
        search->tableaus
            ? antloci_parallel_span(search->context, count, improve_offspring, search, -1, -1)
            : antloci_fit_models(search->data, search->context, models, count, front->max_terms, 0,
                                 search->unexplained, NULL, NULL);
    for (size_t i = 0; i < (size_t)count && !status; i++) {
        const int32_t *model = models + i * front->max_terms;
        int32_t size = antloci_subset_length(model, front->max_terms);
        objectives[2 * i] = size, objectives[2 * i + 1] = search->unexplained[i];
        /* A better model of one size often leads to better ones beside it. */
        if (antloci_offer_model(front, model, search->unexplained[i]) && search->tableaus &&
            !(status = antloci_walk_front(search->tableaus, front, size, 1, 0)))
            status = antloci_walk_front(search->tableaus, front, size, -1, 0);
    }
    if (front->history)
        memcpy(front->history + search->generation++ * sizes, front->unexplained,
               sizes * sizeof *front->history);
    return status;
}

static antloci_status start_stepwise(model_search *search, int threads)
{
    for (int thread = 0; thread < threads; thread++)
        ANTLOCI_DISPATCH(search->context, antloci_tableau_prepare)(&search->tableaus[thread]);
    if (!search->tableaus->pool->prices)
        antloci_enumerate_small_models(search->tableaus, search->front);
    antloci_status status = antloci_walk_front(search->tableaus, search->front, 0, 1, 1);
    return status ? status
                  : antloci_walk_front(search->tableaus, search->front, search->front->max_terms,
                                       -1, 1);
}

antloci_status antloci_search_models(const antloci_model_data *data, const antloci_context *context,
                                     const antloci_term_pool *pool,
                                     const antloci_extinction_options *options,
                                     antloci_model_front *front)
{
    if (!options || !front || !front->models || !front->unexplained || front->max_terms < 1 ||
        front->max_terms > ANTLOCI_MAX_TERMS || options->max_size != front->max_terms ||
        options->n_objectives != 2 || options->population < 1 || options->archive < 1 ||
        !(options->background > 0) ||
        (pool && (!antloci_valid_pool(pool, front->max_terms) || !pool->gram ||
                  options->n_items != pool->n_terms)))
        return ANTLOCI_BAD_ARGUMENT;
    antloci_context serial = antloci_inner_context(context, 0);
    if (pool && (double)pool->n_terms * pool->width * front->max_terms * options->population <
                    WORTH_THREADS)
        context = &serial;
    int threads = antloci_threads(context);
    threads = threads < options->population ? threads : options->population;

    antloci_arena arena = {0};
    model_search search = {.data = data, .context = context, .front = front};
    search.unexplained = ANTLOCI_TAKE(&arena, double, options->population);
    search.tableaus = pool ? ANTLOCI_TAKE(&arena, antloci_tableau, threads) : NULL;
    for (int thread = 0; pool && thread < threads && !arena.failed; thread++)
        search.tableaus[thread] = antloci_tableau_create(&arena, context, pool, front->max_terms);
    antloci_extinction_result result = {
        .subsets = ANTLOCI_TAKE(&arena, int32_t, (size_t)options->archive * front->max_terms),
        .objectives = ANTLOCI_TAKE(&arena, double, (size_t)options->archive * 2),
    };
    antloci_clear_front(front);
    antloci_status status = arena.failed ? ANTLOCI_NO_MEMORY : ANTLOCI_OK;
    antloci_extinction_options own = *options;
    if (!status && pool)
        status = start_stepwise(&search, threads);
    if (pool && !own.n_starts && own.population >= front->max_terms)
        own.starts = front->models + front->max_terms, own.n_starts = front->max_terms;
    if (!status)
        status = antloci_extinction_run(context, &own, evaluate, &search, &result);
    front->evaluations = result.evaluations;
    front->generations = result.generations, front->converged = result.converged;
    antloci_arena_free(&arena);
    return status;
}
