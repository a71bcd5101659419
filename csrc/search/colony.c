/* The colony's loop: build, score, improve, deposit. */
#include "search/colony.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"

enum { MAX_TRIALS = 1024 };
static const double WORTH_THREADS = 1e-4; /* seconds of work in a batch */
static const double TASK_SECONDS = 2e-5;

void antloci_colony_defaults(antloci_colony_options *options, int32_t n_items, int32_t size)
{
    *options = (antloci_colony_options){.n_items = n_items,
                                        .size = size,
                                        .ants = 50,
                                        .iterations = 100,
                                        .alpha = 1,
                                        .beta = 0.3,
                                        .evaporation = 0.1,
                                        .floor = 0.05,
                                        .max_pheromone = INFINITY};
}

/* Rising, with the padding last. */
int antloci_compare_items(const void *a, const void *b)
{
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

antloci_subset antloci_batch_subset(const antloci_colony *colony, const antloci_batch *batch,
                                    int32_t row)
{
    size_t offset = (size_t)row * colony->options->size;
    return (antloci_subset){.items = batch->items + offset,
                            .length = batch->lengths[row],
                            .iteration = colony->iteration,
                            .ant = batch == &colony->ants ? row : -1,
                            .credit = batch->credit ? batch->credit + offset : NULL};
}

typedef struct evaluation {
    antloci_colony *colony;
    antloci_batch *batch;
    antloci_subset_maker *make;
    uint64_t seed;
    int32_t rows_per_task;
} evaluation;

static antloci_status evaluate_rows(void *data, int64_t task, int thread)
{
    const evaluation *job = data;
    antloci_colony *colony = job->colony;
    const antloci_colony_problem *problem = colony->problem;
    antloci_ant *ant = colony->walkers + thread;
    int64_t end = (task + 1) * job->rows_per_task;
    for (int32_t row = (int32_t)(task * job->rows_per_task); row < end && row < job->batch->count;
         row++) {
        antloci_subset subset = antloci_batch_subset(colony, job->batch, row);
        antloci_ant_start(ant, job->seed, (uint64_t)row);
        subset.thread = thread;
        subset.seed = antloci_random_bits(&ant->random);
        antloci_status status = job->make(colony, ant, &subset, row);
        if (status)
            return status;
        job->batch->lengths[row] = subset.length;
        job->batch->scores[row] =
            subset.length && problem->score ? problem->score(problem->data, &subset) : -INFINITY;
    }
    return ANTLOCI_OK;
}

/* Moves the subsets that are not empty to the front, and scores those in one call. */
static antloci_status score_together(antloci_colony *colony, antloci_batch *batch)
{
    size_t size = (size_t)colony->options->size;
    int32_t filled = 0;
    for (int32_t row = 0; row < batch->count; row++) {
        int32_t length = batch->lengths[row];
        batch->lengths[row] = 0;
        if (length) {
            memmove(batch->items + filled * size, batch->items + row * size,
                    size * sizeof(int32_t));
            batch->lengths[filled++] = length;
        }
    }
    const antloci_colony_problem *problem = colony->problem;
    return filled ? problem->score_all(problem->data, batch->items, filled, (int32_t)size,
                                       batch->scores)
                  : ANTLOCI_OK;
}

antloci_status antloci_colony_evaluate(antloci_colony *colony, antloci_batch *batch, int32_t count,
                                       antloci_subset_maker *make)
{
    antloci_context context = colony->context ? *colony->context : (antloci_context){0};
    if (colony->seconds_per_subset * count < WORTH_THREADS)
        context.threads = 1;
    /* The evaluations so far tell this batch from every other one. */
    uint64_t seed = antloci_child_seed(colony->options->seed, (uint64_t)colony->iteration);
    evaluation job = {colony, batch, make, antloci_child_seed(seed, (uint64_t)colony->evaluations),
                      (int32_t)fmin(count, 1 + TASK_SECONDS / colony->seconds_per_subset)};
    batch->count = count;
    double started = antloci_seconds();
    antloci_status status = antloci_parallel_span(&context, (count - 1) / job.rows_per_task + 1,
                                                  evaluate_rows, &job, colony->done, colony->done);
    colony->seconds_per_subset =
        (antloci_seconds() - started) * antloci_threads(&context) / count + 1e-9;
    if (!status && !colony->problem->score)
        status = score_together(colony, batch);
    for (int32_t row = 0; !status && row < count; row++)
        if (!(batch->scores[row] <= DBL_MAX))
            status = ANTLOCI_BAD_SCORE;
    colony->evaluations += count;
    return status;
}

static void batch_init(antloci_batch *batch, const antloci_colony *colony, antloci_arena *arena,
                       int32_t capacity)
{
    size_t slots = (size_t)capacity * colony->options->size;
    batch->capacity = capacity;
    batch->items = ANTLOCI_TAKE(arena, int32_t, slots);
    batch->lengths = ANTLOCI_TAKE(arena, int32_t, capacity);
    batch->scores = ANTLOCI_TAKE(arena, double, capacity);
    batch->credit = colony->problem->member_credit ? ANTLOCI_TAKE(arena, double, slots) : NULL;
}

static antloci_status colony_init(antloci_colony *colony, antloci_arena *arena)
{
    const antloci_colony_options *o = colony->options;
    size_t n = (size_t)o->n_items, threads = (size_t)antloci_threads(colony->context);
    size_t rewards = (size_t)o->ants * (colony->problem->member_credit ? o->size : 1);
    antloci_wheel_init(&colony->wheel, arena, o->n_items);
    colony->walkers = antloci_ants_init(&colony->wheel, arena, (int)threads);
    colony->marks = ANTLOCI_TAKE(arena, uint8_t, threads *n);
    batch_init(&colony->ants, colony, arena, o->ants);
    batch_init(&colony->trials, colony, arena, o->swaps < MAX_TRIALS ? o->swaps : MAX_TRIALS);
    colony->polished = ANTLOCI_TAKE(arena, int32_t, 2 * (size_t)o->size);
    colony->pheromone = ANTLOCI_TAKE(arena, double, n);
    colony->attraction = ANTLOCI_TAKE(arena, double, n);
    colony->weights = ANTLOCI_TAKE(arena, double, n);
    colony->score_sums = ANTLOCI_TAKE(arena, double, n);
    colony->visits = ANTLOCI_TAKE(arena, int64_t, n);
    colony->rewards = ANTLOCI_TAKE(arena, double, rewards);
    colony->sorted = ANTLOCI_TAKE(arena, double, rewards);
    if (arena->failed)
        return ANTLOCI_NO_MEMORY;

    double top_prior = 0;
    for (size_t i = 0; o->prior && i < n; i++)
        top_prior = fmax(top_prior, o->prior[i]);
    colony->polished[0] = -1;
    colony->seconds_per_subset = 1;
    colony->cheapest = INFINITY;
    for (size_t i = 0; i < n; i++) {
        colony->pheromone[i] = o->pheromone ? o->pheromone[i] : 1;
        if (!o->prior)
            colony->attraction[i] = 1;
        else if (o->prior[i] > 0)
            colony->attraction[i] = fmax(pow(o->prior[i] / top_prior, o->beta), 1e-100);
        if (o->costs && colony->attraction[i] > 0)
            colony->cheapest = fmin(colony->cheapest, o->costs[i]);
    }
    return ANTLOCI_OK;
}

static antloci_status improve_leader(antloci_colony *colony)
{
    antloci_batch *ants = &colony->ants;
    colony->leader = 0;
    for (int32_t ant = 1; ant < ants->count; ant++)
        if (ants->scores[ant] > ants->scores[colony->leader])
            colony->leader = ant;
    double *score = ants->scores + colony->leader;
    if (*score == -INFINITY)
        return ANTLOCI_OK;
    antloci_status status = colony->options->swaps ? antloci_colony_climb(colony) : ANTLOCI_OK;
    if (status || !colony->problem->improve)
        return status;
    antloci_subset leader = antloci_batch_subset(colony, ants, colony->leader);
    leader.seed = antloci_child_seed(~colony->options->seed, (uint64_t)colony->iteration);
    status = colony->problem->improve(colony->problem->data, &leader, score);
    ants->lengths[colony->leader] = leader.length;
    if (!status && !(*score <= DBL_MAX))
        return ANTLOCI_BAD_SCORE;
    return status ? status : antloci_colony_accept(colony, &leader);
}

/* Notes the iteration in the result, and returns whether it found a better subset. */
static int record(const antloci_colony *colony, antloci_colony_result *result)
{
    const antloci_batch *ants = &colony->ants;
    antloci_subset leader = antloci_batch_subset(colony, ants, colony->leader);
    double top = ants->scores[colony->leader], mean = 0;
    int gained = top > result->score;
    if (gained) {
        result->score = top;
        result->length = leader.length;
        memcpy(result->best, leader.items, colony->options->size * sizeof *result->best);
    }
    if (result->history) {
        int32_t allowed = 0;
        for (int32_t ant = 0; ant < ants->count; ant++)
            if (ants->scores[ant] > -INFINITY)
                mean += (ants->scores[ant] - mean) / ++allowed;
        double *row = result->history + 3 * (size_t)colony->iteration;
        row[0] = result->score;
        row[1] = top;
        row[2] = allowed ? mean : NAN;
    }
    result->iterations = colony->iteration + 1;
    result->evaluations = colony->evaluations;
    return gained;
}

static antloci_status iterate(antloci_colony *colony, antloci_colony_result *result)
{
    const antloci_colony_options *o = colony->options;
    int64_t limit = o->max_evaluations ? o->max_evaluations : INT64_MAX;
    for (int32_t stale = 0;
         colony->iteration < o->iterations && colony->evaluations < limit && !result->converged;
         colony->iteration++) {
        int64_t left = limit - colony->evaluations;
        colony->done = fmax((double)colony->iteration / o->iterations,
                            (double)colony->evaluations / (double)limit);
        antloci_status status = antloci_colony_load_wheel(colony);
        if (!status)
            status = antloci_colony_evaluate(colony, &colony->ants,
                                             left < o->ants ? (int32_t)left : o->ants,
                                             antloci_colony_build);
        if (status || (status = improve_leader(colony)) ||
            (status = antloci_colony_deposit(colony)))
            return status;
        stale = record(colony, result) ? 0 : stale + 1;
        result->converged = o->patience && stale >= o->patience;
    }
    return ANTLOCI_OK;
}

antloci_status antloci_colony_run(const antloci_context *context,
                                  const antloci_colony_options *options,
                                  const antloci_colony_problem *problem,
                                  antloci_colony_result *result)
{
    if (!options || !problem || !result || !result->best ||
        !problem->score == !problem->score_all || (problem->member_credit && !problem->score) ||
        !antloci_colony_options_valid(options))
        return ANTLOCI_BAD_ARGUMENT;
    result->score = -INFINITY;
    result->length = result->converged = 0;
    memset(result->best, -1, options->size * sizeof *result->best);

    antloci_arena arena = {0};
    antloci_colony colony = {.context = context, .options = options, .problem = problem};
    antloci_status status = colony_init(&colony, &arena);
    if (!status)
        status = iterate(&colony, result);
    qsort(result->best, options->size, sizeof *result->best, antloci_compare_items);
    for (int32_t i = 0; !status && i < options->n_items; i++) {
        int64_t visits = colony.visits[i];
        if (result->pheromone)
            result->pheromone[i] = colony.pheromone[i];
        if (result->mean_score)
            result->mean_score[i] = visits ? colony.score_sums[i] / (double)visits : NAN;
        if (result->visits)
            result->visits[i] = visits;
    }
    antloci_arena_free(&arena);
    return status;
}
