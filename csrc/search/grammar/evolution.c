#include <string.h>

#include "base/parallel.h"
#include "search/grammar/grammar.h"
#include "search/roulette.h"

enum { GENOMES_PER_TASK = 32, MAX_REMEMBERED = 1 << 16, MAX_POPULATION = 1 << 24 };
static const double WORTH_THREADS = 1e-3; /* seconds that a generation takes on one thread */

typedef struct individual {
    antloci_genome genome;
    uint64_t key; /* a hash of the sentence, if it was scored in this generation; or 0 */
    int32_t effective_size;
} individual;

typedef struct generation {
    individual *members; /* island by island */
    double *scores;
} generation;

typedef struct remembered {
    uint64_t key;
    double score;
} remembered;

typedef struct scratch {
    antloci_pending *stack;
    int32_t *terminals, *occurrences;
} scratch;

typedef struct evolution {
    const antloci_evolution_options *options;
    antloci_sentence_score *score;
    void *data;
    antloci_rules rules;
    int32_t count, n_terminals, number; /* of genomes, of terminals, and of this generation */
    int threads;
    generation parents, children;
    int32_t *champions;     /* each island's best parent */
    antloci_wheel *wheels;  /* one an island, unless parents are chosen by tournament */
    antloci_ant **spinners; /* for each wheel, one a thread */
    double *weights, *work;
    remembered *memory; /* written only between generations, so that threads change nothing */
    uint64_t memory_mask;
    scratch *scratches;
} evolution;

void antloci_evolution_defaults(antloci_evolution_options *options)
{
    *options = (antloci_evolution_options){.population = 200,
                                           .generations = 50,
                                           .islands = 1,
                                           .migration = 25,
                                           .crossover = 0.9,
                                           .mutation = 0.01,
                                           .selection = ANTLOCI_SELECT_TOURNAMENT,
                                           .tournament = 2,
                                           .min_size = 50,
                                           .max_size = 1000,
                                           .wraps = 2,
                                           .depth = 10};
}

static int are_valid(const antloci_evolution_options *o)
{
    return o && o->population > o->islands && o->islands >= 1 &&
           (int64_t)o->population * o->islands <= MAX_POPULATION && o->generations >= 0 &&
           o->generations < INT32_MAX && o->migration >= 1 && o->crossover >= 0 &&
           o->crossover <= 1 && o->mutation >= 0 && o->mutation <= 1 && o->selection >= 0 &&
           o->selection <= ANTLOCI_SELECT_UNIFORM && o->tournament >= 1 && o->min_size >= 1 &&
           o->min_size <= o->max_size && o->max_size <= ANTLOCI_MAX_CODONS && o->wraps >= 0 &&
           o->wraps <= ANTLOCI_MAX_WRAPS && o->depth >= 1 && o->n_favoured >= 0 &&
           (!o->n_favoured || (o->favoured && o->favoured_width >= 1));
}

static void take_memory(evolution *run, antloci_arena *arena, int counts_terminals)
{
    const antloci_evolution_options *options = run->options;
    generation *both[] = {&run->parents, &run->children};
    for (int i = 0; i < 2; i++) {
        both[i]->members = ANTLOCI_TAKE(arena, individual, run->count);
        both[i]->scores = ANTLOCI_TAKE(arena, double, run->count);
        uint8_t *codons = antloci_arena_take(arena, run->count, options->max_size);
        for (int32_t member = 0; codons && member < run->count; member++)
            both[i]->members[member].genome.codons = codons + (size_t)member * options->max_size;
    }
    run->champions = ANTLOCI_TAKE(arena, int32_t, options->islands);
    run->weights = ANTLOCI_TAKE(arena, double, options->population);
    run->work = ANTLOCI_TAKE(arena, double, options->population);
    int32_t wheels = options->selection == ANTLOCI_SELECT_TOURNAMENT ? 0 : options->islands;
    run->wheels = ANTLOCI_TAKE(arena, antloci_wheel, wheels);
    run->spinners = ANTLOCI_TAKE(arena, antloci_ant *, wheels);
    for (int32_t island = 0; island < wheels && !arena->failed; island++) {
        antloci_wheel_init(&run->wheels[island], arena, options->population);
        run->spinners[island] = antloci_ants_init(&run->wheels[island], arena, run->threads);
    }

    int64_t slots = 64;
    while (slots < MAX_REMEMBERED && slots < run->count * ((int64_t)options->generations + 1))
        slots *= 2;
    run->memory = ANTLOCI_TAKE(arena, remembered, slots);
    run->memory_mask = (uint64_t)slots - 1;
    run->scratches = ANTLOCI_TAKE(arena, scratch, run->threads);
    for (int thread = 0; run->scratches && thread < run->threads; thread++)
        run->scratches[thread] =
            (scratch){ANTLOCI_TAKE(arena, antloci_pending, ANTLOCI_MAX_SYMBOLS),
                      ANTLOCI_TAKE(arena, int32_t, ANTLOCI_MAX_SYMBOLS),
                      counts_terminals ? ANTLOCI_TAKE(arena, int32_t, run->n_terminals) : NULL};
}

static void copy_genome(antloci_genome *copy, antloci_genome original)
{
    memcpy(copy->codons, original.codons, (size_t)original.size);
    copy->size = original.size;
}

static antloci_genome select_parent(const evolution *run, int32_t island, int thread,
                                    antloci_random *random)
{
    const antloci_evolution_options *options = run->options;
    int32_t first = island * options->population;
    if (options->selection != ANTLOCI_SELECT_TOURNAMENT) {
        antloci_ant *spinner = &run->spinners[island][thread];
        antloci_ant_start(spinner, antloci_random_bits(random), 0);
        return run->parents.members[first + antloci_ant_draw(spinner)].genome;
    }
    int32_t winner = first + (int32_t)antloci_random_below(random, (uint32_t)options->population);
    for (int32_t round = 1; round < options->tournament; round++) {
        int32_t rival =
            first + (int32_t)antloci_random_below(random, (uint32_t)options->population);
        winner = run->parents.scores[rival] > run->parents.scores[winner] ? rival : winner;
    }
    return run->parents.members[winner].genome;
}

static void make_genome(const evolution *run, int32_t member, int thread, antloci_genome *child)
{
    const antloci_evolution_options *options = run->options;
    int32_t island = member / options->population, place = member % options->population;
    antloci_random random =
        antloci_stream(options->seed, (uint64_t)run->number << 32 | (uint64_t)member);
    if (run->number == 0 || options->random_search) {
        int32_t row = place * options->islands + island;
        const int32_t *favoured = row < options->n_favoured
                                      ? options->favoured + (size_t)row * options->favoured_width
                                      : NULL;
        antloci_initialise(&run->rules, options, favoured, &random, run->scratches[thread].stack,
                           child);
    } else if (place == 0) {
        copy_genome(child, run->parents.members[run->champions[island]].genome);
    } else {
        antloci_genome mother = select_parent(run, island, thread, &random);
        if (antloci_random_uniform(&random) < options->crossover)
            antloci_cross(options, mother, select_parent(run, island, thread, &random), &random,
                          child);
        else
            copy_genome(child, mother);
        antloci_mutate(*child, options->mutation, &random);
    }
}

static uint64_t key_of(const antloci_sentence *sentence)
{
    uint64_t key = 0x9e3779b97f4a7c15;
    for (int32_t i = 0; i < sentence->length; i++) {
        key = (key ^ (uint64_t)sentence->terminals[i]) * 0xbf58476d1ce4e5b9;
        key ^= key >> 29;
    }
    return antloci_mix(key) | (uint64_t)1 << 63;
}

static double assess(const evolution *run, individual *child, int thread)
{
    scratch *own = &run->scratches[thread];
    antloci_sentence sentence = {.terminals = own->terminals};
    antloci_map(&run->rules, child->genome, run->options->wraps, own->stack, &sentence);
    child->key = 0;
    if (sentence.length < 0)
        return -INFINITY;
    uint64_t key = key_of(&sentence);
    remembered known = run->memory[key & run->memory_mask];
    if (known.key != key) {
        known.score = run->score(run->data, sentence.terminals, sentence.length, thread);
        child->key = key;
    }
    if (!isfinite(known.score))
        return -INFINITY;
    int32_t size = child->genome.size;
    child->effective_size = sentence.codons < size ? sentence.codons : size;
    for (int32_t i = 0; own->occurrences && i < sentence.length; i++)
        own->occurrences[sentence.terminals[i]]++;
    return known.score;
}

static antloci_status raise_children(void *data, int64_t task, int thread)
{
    const evolution *run = data;
    int32_t first = (int32_t)task * GENOMES_PER_TASK;
    for (int32_t member = first; member < first + GENOMES_PER_TASK && member < run->count;
         member++) {
        individual *child = &run->children.members[member];
        make_genome(run, member, thread, &child->genome);
        run->children.scores[member] = assess(run, child, thread);
    }
    return ANTLOCI_OK;
}

static void record(evolution *run, antloci_evolution_result *result)
{
    double valid = 0, mean = 0, total_size = 0, effective_size = 0;
    for (int32_t member = 0; member < run->count; member++) {
        const individual *child = &run->children.members[member];
        double score = run->children.scores[member];
        if (child->key) {
            run->memory[child->key & run->memory_mask] = (remembered){child->key, score};
            result->evaluations++;
        }
        total_size += child->genome.size;
        if (score == -INFINITY)
            continue;
        valid++;
        mean += score / run->count;
        effective_size += child->effective_size;
        if (score > result->score) {
            result->score = score;
            memcpy(result->genome, child->genome.codons, result->size = child->genome.size);
        }
    }
    if (result->history) {
        double *row = result->history + (size_t)run->number * ANTLOCI_HISTORY_COLUMNS;
        row[ANTLOCI_HISTORY_BEST] = result->size ? result->score : NAN;
        row[ANTLOCI_HISTORY_MEAN] = valid ? mean * (run->count / valid) : NAN;
        row[ANTLOCI_HISTORY_TOTAL_SIZE] = total_size / run->count;
        row[ANTLOCI_HISTORY_EFFECTIVE_SIZE] = valid ? effective_size / valid : NAN;
        row[ANTLOCI_HISTORY_VALID] = valid / run->count;
    }
}

static void gather_occurrences(const evolution *run, int threads, int32_t *row)
{
    memset(row, 0, (size_t)run->n_terminals * sizeof *row);
    for (int thread = 0; thread < threads; thread++) {
        int32_t *counted = run->scratches[thread].occurrences;
        for (int32_t terminal = 0; terminal < run->n_terminals; terminal++) {
            row[terminal] += counted[terminal];
            counted[terminal] = 0;
        }
    }
}

/* The island's best parent if `sign` is 1; if it is -1, its worst apart from the champion. */
static int32_t extreme(const evolution *run, int32_t island, double sign)
{
    int32_t first = island * run->options->population, found = -1;
    for (int32_t member = first; member < first + run->options->population; member++)
        if ((sign > 0 || member != run->champions[island]) &&
            (found < 0 || sign * run->parents.scores[member] > sign * run->parents.scores[found]))
            found = member;
    return found;
}

static void find_champions(evolution *run)
{
    for (int32_t island = 0; island < run->options->islands; island++)
        run->champions[island] = extreme(run, island, 1);
}

/* Each island's best takes the place of the worst on every other island. */
static void migrate(evolution *run)
{
    generation *all = &run->parents;
    for (int32_t island = 0; island < run->options->islands; island++) {
        for (int32_t home = 0; home < run->options->islands; home++) {
            int32_t migrant = run->champions[home], worst = extreme(run, island, -1);
            if (home != island && all->scores[migrant] >= all->scores[worst]) {
                copy_genome(&all->members[worst].genome, all->members[migrant].genome);
                all->scores[worst] = all->scores[migrant];
            }
        }
    }
    find_champions(run);
}

static antloci_status become_parents(evolution *run)
{
    const antloci_evolution_options *options = run->options;
    generation grown = run->children;
    run->children = run->parents;
    run->parents = grown;
    find_champions(run);
    if (run->number > 0 && run->number % options->migration == 0)
        migrate(run);
    if (options->selection == ANTLOCI_SELECT_TOURNAMENT)
        return ANTLOCI_OK;
    antloci_status status = ANTLOCI_OK;
    for (int32_t island = 0; island < options->islands && !status; island++) {
        antloci_selection_weights(options->selection, grown.scores + island * options->population,
                                  options->population, run->weights, run->work);
        status = antloci_wheel_load(&run->wheels[island], run->weights);
    }
    return status;
}

static antloci_status evolve(const antloci_context *context, evolution *run,
                             antloci_evolution_result *result)
{
    antloci_context paced = context ? *context : (antloci_context){0};
    paced.threads = 1;
    double step = 1 / (run->options->generations + 1.0);
    antloci_status status = ANTLOCI_OK;
    for (; run->number <= run->options->generations && !status; run->number++) {
        double started = antloci_seconds();
        status =
            antloci_parallel_span(&paced, (run->count - 1) / GENOMES_PER_TASK + 1, raise_children,
                                  run, step * run->number, step * (run->number + 1));
        if (status)
            break;
        if (antloci_seconds() - started > WORTH_THREADS)
            paced.threads = run->threads;
        record(run, result);
        if (result->occurrences)
            gather_occurrences(run, paced.threads,
                               result->occurrences + (size_t)run->number * run->n_terminals);
        status = become_parents(run);
    }
    return status;
}

antloci_status antloci_evolve(const antloci_context *context, const antloci_grammar *grammar,
                              const antloci_evolution_options *options,
                              antloci_sentence_score *score, void *data,
                              antloci_evolution_result *result)
{
    if (!are_valid(options) || !score || !result || !result->genome)
        return ANTLOCI_BAD_ARGUMENT;
    antloci_arena arena = {0};
    evolution run = {.options = options,
                     .score = score,
                     .data = data,
                     .count = options->population * options->islands,
                     .threads = antloci_threads(context)};
    antloci_status status = antloci_rules_init(&run.rules, &arena, grammar);
    if (!status) {
        run.n_terminals = grammar->n_terminals;
        result->score = -INFINITY;
        result->evaluations = result->size = 0;
    }
    /* If even the shortest sentence needs too many codons, no genome is valid. */
    if (!status && run.rules.rules[0].need.codons <= options->max_size) {
        take_memory(&run, &arena, result->occurrences != NULL);
        status = arena.failed ? ANTLOCI_NO_MEMORY : evolve(context, &run, result);
    }
    antloci_arena_free(&arena);
    return status;
}
