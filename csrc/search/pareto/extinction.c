/* The extinction search. Each generation a random stress kills the most dominated subsets, and
 * offspring of the survivors take their places. A subset is a short list, not a string of bits, so
 * the number of items costs nothing. */
#include <math.h>

#include "base/parallel.h"
#include "base/random.h"
#include "search/pareto/pareto.h"

typedef struct evolution {
    const antloci_extinction_options *options;
    size_t size, m;
    int32_t *subsets, *dominators; /* the population */
    double *objectives;
    int32_t *survivors, n_survivors;
    int32_t *places, n_newborn; /* where in the population each newborn goes */
    int32_t *newborn;
    double *newborn_objectives;
    int32_t *mixed; /* room for two parents' items */
    antloci_archive archive;
} evolution;

static int32_t below(antloci_random *random, int32_t limit)
{
    return (int32_t)antloci_random_below(random, (uint32_t)limit);
}

/* Draws uniformly from the items that the subset lacks. */
static int32_t absent_item(const evolution *e, antloci_random *random, const int32_t *subset,
                           int32_t length)
{
    int32_t item = below(random, e->options->n_items - length);
    for (int32_t i = 0; i < length && subset[i] <= item; i++)
        item++;
    return item;
}

static void drop_any(antloci_random *random, int32_t *subset, int32_t length)
{
    int32_t place = below(random, length);
    memmove(subset + place, subset + place + 1, (size_t)(length - 1 - place) * sizeof *subset);
    subset[length - 1] = -1;
}

static void fill_up(const evolution *e, antloci_random *random, int32_t *subset, int32_t length,
                    int32_t wanted)
{
    for (; length < wanted; length++)
        antloci_subset_insert(subset, length, absent_item(e, random, subset, length));
    for (; length < e->options->max_size; length++)
        subset[length] = -1;
}

static void mutate(const evolution *e, antloci_random *random, int32_t *subset)
{
    enum { GAIN, LOSE, EXCHANGE };
    int32_t length = antloci_subset_length(subset, e->options->max_size), moves[3], n_moves = 0;
    if (length < e->options->max_size)
        moves[n_moves++] = GAIN;
    if (length > e->options->min_size)
        moves[n_moves++] = LOSE;
    if (length > 0 && length < e->options->n_items)
        moves[n_moves++] = EXCHANGE;
    if (!n_moves)
        return;
    int32_t move = moves[below(random, n_moves)];
    int32_t item = move == LOSE ? -1 : absent_item(e, random, subset, length);
    if (move != GAIN)
        drop_any(random, subset, length--);
    if (move != LOSE)
        antloci_subset_insert(subset, length, item);
}

/* Uniform crossover: an item of both parents is kept, and an item of one with even chances. */
static void cross(const evolution *e, antloci_random *random, const int32_t *mother,
                  const int32_t *father, int32_t *child)
{
    int32_t length = 0;
    for (size_t i = 0, j = 0;;) {
        /* Unsigned, the padding sorts after every item. */
        uint32_t hers = i < e->size ? (uint32_t)mother[i] : UINT32_MAX;
        uint32_t his = j < e->size ? (uint32_t)father[j] : UINT32_MAX;
        if (hers == UINT32_MAX && his == UINT32_MAX)
            break;
        if (hers == his || below(random, 2))
            e->mixed[length++] = (int32_t)(hers < his ? hers : his);
        i += hers <= his, j += his <= hers;
    }
    for (; length > e->options->max_size; length--)
        drop_any(random, e->mixed, length);
    memcpy(child, e->mixed, (size_t)length * sizeof *child);
    fill_up(e, random, child, length, e->options->min_size);
}

static const int32_t *tournament_winner(const evolution *e, antloci_random *random)
{
    int32_t winner = e->survivors[below(random, e->n_survivors)];
    for (int32_t round = 1; round < e->options->tournament; round++) {
        int32_t rival = e->survivors[below(random, e->n_survivors)];
        winner = e->dominators[rival] < e->dominators[winner] ? rival : winner;
    }
    return e->subsets + winner * e->size;
}

static void found_population(evolution *e, antloci_random *random)
{
    const antloci_extinction_options *o = e->options;
    e->n_newborn = o->population;
    for (int32_t i = 0; i < o->population; i++) {
        int32_t *subset = e->newborn + i * e->size;
        e->places[i] = i;
        if (i < o->n_starts)
            memcpy(subset, o->starts + i * e->size, e->size * sizeof *subset);
        else
            fill_up(e, random, subset, 0,
                    o->min_size + below(random, o->max_size - o->min_size + 1));
    }
}

static int32_t most_dominators(const evolution *e)
{
    int32_t most = 0;
    for (int32_t i = 0; i < e->options->population; i++)
        most = e->dominators[i] > most ? e->dominators[i] : most;
    return most;
}

/* Copies never dominate each other, so without this a few good subsets fill the population. */
static void demote_repeats(evolution *e)
{
    antloci_keyed *hashes = e->archive.sorted;
    int32_t count = e->options->population, worst = most_dominators(e) + 1;
    for (int32_t i = 0; i < count; i++) {
        uint64_t hash = 0;
        for (size_t place = 0; place < e->size; place++)
            hash = antloci_mix(hash ^ (uint32_t)e->subsets[i * e->size + place]);
        hashes[i] = (antloci_keyed){(double)(hash >> 11), i};
    }
    antloci_sort_keyed(hashes, e->archive.spare, (size_t)count);
    for (int32_t i = 1; i < count; i++)
        if (hashes[i].key == hashes[i - 1].key)
            e->dominators[hashes[i].index] = worst;
}

/* Fitness runs from 1 for the least dominated to alpha for the most; it is 1 if all tie. */
static void apply_stress(evolution *e, double stress)
{
    if (e->options->distinct)
        demote_repeats(e);
    int32_t worst = most_dominators(e);
    e->n_survivors = e->n_newborn = 0;
    for (int32_t i = 0; i < e->options->population; i++) {
        double fitness = worst ? 1 - (1 - e->options->alpha) * e->dominators[i] / worst : 1;
        if (fitness < stress)
            e->places[e->n_newborn++] = i;
        else
            e->survivors[e->n_survivors++] = i;
    }
}

static void breed(evolution *e, antloci_random *random)
{
    for (int32_t i = 0; i < e->n_newborn; i++) {
        int32_t *child = e->newborn + i * e->size;
        const int32_t *mother = tournament_winner(e, random),
                      *father = tournament_winner(e, random);
        if (antloci_random_uniform(random) < e->options->crossover)
            cross(e, random, mother, father, child);
        else
            memcpy(child, mother, e->size * sizeof *child);
        if (antloci_random_uniform(random) < e->options->mutation)
            mutate(e, random, child);
    }
}

static void background_extinction(evolution *e, antloci_random *random)
{
    e->n_newborn = (int32_t)ceil(e->options->background * e->options->population);
    antloci_random_shuffle(random, e->survivors, e->n_survivors);
    for (int32_t i = 0; i < e->n_newborn; i++) {
        int32_t *mutant = e->newborn + i * e->size;
        e->places[i] = e->survivors[i];
        memcpy(mutant, e->subsets + e->places[i] * e->size, e->size * sizeof *mutant);
        mutate(e, random, mutant);
    }
}

static int valid_subset(const antloci_extinction_options *o, const int32_t *subset)
{
    int32_t length = antloci_subset_length(subset, o->max_size);
    for (int32_t i = 0; i < o->max_size; i++)
        if (i < length ? subset[i] >= o->n_items || (i && subset[i] <= subset[i - 1])
                       : subset[i] != -1)
            return 0;
    return length >= o->min_size;
}

/* Checks what the callback returned, and moves the newborn into the population. */
static antloci_status settle(evolution *e)
{
    for (size_t i = 0; i < (size_t)e->n_newborn; i++) {
        double *objectives = e->newborn_objectives + i * e->m;
        int allowed = 1;
        for (size_t objective = 0; objective < e->m; objective++) {
            if (isnan(objectives[objective]))
                return ANTLOCI_BAD_SCORE;
            allowed &= objectives[objective] < INFINITY;
        }
        for (size_t objective = 0; objective < e->m && !allowed; objective++)
            objectives[objective] = INFINITY;
        const int32_t *subset = e->newborn + i * e->size;
        if (!valid_subset(e->options, subset))
            return ANTLOCI_BAD_ARGUMENT;
        memcpy(e->subsets + e->places[i] * e->size, subset, e->size * sizeof *subset);
        memcpy(e->objectives + e->places[i] * e->m, objectives, e->m * sizeof *objectives);
    }
    return ANTLOCI_OK;
}

static void write_history(const evolution *e, double stress, double *row)
{
    row[0] = stress, row[1] = e->n_newborn, row[2] = e->archive.count;
    for (size_t objective = 0; objective < e->m; objective++) {
        double least = INFINITY;
        for (size_t i = 0; i < (size_t)e->archive.count; i++)
            least = fmin(least, e->archive.objectives[i * e->m + objective]);
        row[3 + objective] = least;
    }
}

static antloci_status evolve(const antloci_context *context, evolution *e,
                             antloci_evaluate_subsets *evaluate, void *data,
                             antloci_extinction_result *result)
{
    const antloci_extinction_options *o = e->options;
    antloci_context inner = antloci_inner_context(context, 0);
    antloci_status status;
    result->evaluations = result->converged = 0;
    for (int32_t generation = 0, idle = 0;; generation++) {
        antloci_random random = antloci_stream(o->seed, (uint64_t)generation);
        double stress = generation ? o->max_stress * antloci_random_uniform(&random) : 0;
        if (generation) {
            status = antloci_dominance(&inner, e->objectives, o->population, o->n_objectives,
                                       ANTLOCI_DOMINANCE_COUNT, e->dominators);
            if (status)
                return status;
            apply_stress(e, stress);
            (e->n_newborn ? breed : background_extinction)(e, &random);
        } else {
            found_population(e, &random);
        }
        int gained;
        if ((e->n_newborn &&
             (status = evaluate(data, e->newborn, e->n_newborn, e->newborn_objectives))) ||
            (status = settle(e)) ||
            (status = antloci_archive_offer(&inner, &e->archive, e->newborn, e->newborn_objectives,
                                            e->n_newborn, &gained)) ||
            (status = antloci_poll(context, (generation + 1.0) / (o->generations + 1.0))))
            return status;
        if (result->history)
            write_history(e, stress, result->history + generation * (3 + e->m));
        idle = gained ? 0 : idle + 1;
        result->evaluations += e->n_newborn;
        result->generations = generation;
        result->converged = o->patience && idle >= o->patience;
        if (result->converged || generation == o->generations)
            return ANTLOCI_OK;
    }
}

static int is_share(double value)
{
    return value >= 0 && value <= 1;
}

static int valid_options(const antloci_extinction_options *o)
{
    int valid = o->n_objectives >= 1 && o->min_size >= 0 && o->max_size >= 1 &&
                o->min_size <= o->max_size && o->max_size <= o->n_items &&
                o->max_size <= INT32_MAX / 2 && o->population >= 1 && o->generations >= 0 &&
                o->tournament >= 1 && o->archive >= 1 && o->archive <= INT32_MAX - o->population &&
                o->patience >= 0 && is_share(o->crossover) && is_share(o->mutation) &&
                is_share(o->alpha) && is_share(o->max_stress) && is_share(o->background) &&
                o->n_starts >= 0 && o->n_starts <= o->population && (o->starts || !o->n_starts);
    for (int32_t i = 0; valid && i < o->n_starts; i++)
        valid = valid_subset(o, o->starts + (size_t)i * o->max_size);
    return valid;
}

void antloci_extinction_defaults(antloci_extinction_options *options, int32_t n_items,
                                 int32_t max_size, int32_t n_objectives)
{
    if (options)
        *options = (antloci_extinction_options){
            .n_items = n_items,
            .n_objectives = n_objectives,
            .min_size = 1,
            .max_size = max_size,
            .population = 200,
            .generations = 200,
            .tournament = 2,
            .archive = 1000,
            .distinct = 1,
            .crossover = 0.9,
            .mutation = 0.8,
            .alpha = 0,
            .max_stress = 0.96,
            .background = 0.05,
        };
}

antloci_status antloci_extinction_run(const antloci_context *context,
                                      const antloci_extinction_options *options,
                                      antloci_evaluate_subsets *evaluate, void *data,
                                      antloci_extinction_result *result)
{
    if (!options || !evaluate || !result || !result->subsets || !result->objectives ||
        !valid_options(options))
        return ANTLOCI_BAD_ARGUMENT;
    size_t n = (size_t)options->population, size = (size_t)options->max_size;
    size_t m = (size_t)options->n_objectives;
    antloci_arena arena = {0};
    evolution e = {.options = options, .size = size, .m = m};
    e.subsets = ANTLOCI_TAKE(&arena, int32_t, n *size);
    e.newborn = ANTLOCI_TAKE(&arena, int32_t, n *size);
    e.objectives = ANTLOCI_TAKE(&arena, double, n *m);
    e.newborn_objectives = ANTLOCI_TAKE(&arena, double, n *m);
    e.dominators = ANTLOCI_TAKE(&arena, int32_t, n);
    e.survivors = ANTLOCI_TAKE(&arena, int32_t, n);
    e.places = ANTLOCI_TAKE(&arena, int32_t, n);
    e.mixed = ANTLOCI_TAKE(&arena, int32_t, 2 * size);
    e.archive = antloci_archive_create(&arena, options);

    antloci_status status =
        arena.failed ? ANTLOCI_NO_MEMORY : evolve(context, &e, evaluate, data, result);
    if (!status) {
        result->count = e.archive.count;
        memcpy(result->subsets, e.archive.subsets, result->count * size * sizeof(int32_t));
        memcpy(result->objectives, e.archive.objectives, result->count * m * sizeof(double));
    }
    antloci_arena_free(&arena);
    return status;
}
