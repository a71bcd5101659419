/* The plan for known alleles: greedy on simulated loci, and then improved by the colony.
 *
 * An ant swaps a few of the best plan's animals for others that it draws by pheromone. The best ant
 * then gives up a random part of its plan, and spends that money again greedily.
 */
#include <math.h>

#include "antloci/colony.h"
#include "base/parallel.h"
#include "base/random.h"
#include "pedigree/known_alleles.h"

enum { MAX_PLANES = 8, ANIMALS_TIMES_PLANES = 1 << 17, ANTS = 4, SWAPS = 2, RECOUNTS = 8 };
static const double GIVEN_UP = 0.1;

typedef struct workspace {
    antloci_knowledge knowledge;
    uint8_t *is_chosen; /* by animal */
} workspace;

typedef struct planner {
    const antloci_context *context;
    antloci_training_loci loci;
    workspace *workspaces; /* for each thread */
    antloci_ranked *heap;
    int32_t capacity;
    /* The colony's items are a shortlist of animals. */
    int32_t *animal_of, *item_of, n_items;
    int32_t *best, best_length; /* items */
    double best_score;
} planner;

/* A plan as it grows, on the first workspace. */
typedef struct draft {
    int32_t *animals, length;
    double *gains; /* or null */
    double spent;
    int64_t known;
} draft;

static int64_t start_from(const planner *p, int thread, const int32_t *items, int32_t length)
{
    workspace *w = p->workspaces + thread;
    memset(w->is_chosen, 0, p->loci.pedigree->n_animals);
    for (int32_t slot = 0; slot < length; slot++)
        w->is_chosen[p->animal_of[items[slot]]] = 1;
    return ANTLOCI_DISPATCH(p->context, antloci_know_only)(&w->knowledge, w->is_chosen);
}

static int64_t learn(const planner *p, int32_t animal, int keep)
{
    return ANTLOCI_DISPATCH(p->context, antloci_learn)(&p->workspaces->knowledge, animal, keep);
}

static double value_of(const planner *p, int32_t animal)
{
    return per_cost(p->loci.request, animal, (double)learn(p, animal, 0));
}

static void sift_down(antloci_ranked *heap, int32_t count, int32_t slot)
{
    antloci_ranked entry = heap[slot];
    for (int32_t child; (child = 2 * slot + 1) < count; slot = child) {
        child += child + 1 < count && ranks_before(heap[child + 1], heap[child]);
        if (!ranks_before(heap[child], entry))
            break;
        heap[slot] = heap[child];
    }
    heap[slot] = entry;
}

static antloci_status recount(const planner *p, int32_t count)
{
    for (int32_t slot = count - 1; slot >= 0; slot--) {
        if (slot % 256 == 0 && antloci_poll(p->context, -1))
            return ANTLOCI_CANCELLED;
        p->heap[slot].value = value_of(p, p->heap[slot].animal);
        sift_down(p->heap, count, slot);
    }
    return ANTLOCI_OK;
}

/* Spends the rest of the budget on the `*count` animals in the heap, and leaves the others there.
 * Gains mostly fall, so only the leader's is checked. But a homozygous sire makes his mates worth
 * more, so all are counted again `recounts` times along the way. */
static antloci_status grow(const planner *p, draft *d, int32_t *count, int recounts)
{
    const antloci_plan_request *request = p->loci.request;
    antloci_ranked *heap = p->heap;
    int32_t stride = (p->capacity - d->length) / recounts + 1, next_count = d->length;
    while (*count && d->length < p->capacity) {
        antloci_status status = antloci_poll(p->context, -1);
        if (!status && d->length == next_count) {
            status = recount(p, *count);
            next_count += stride;
        }
        if (status)
            return status;
        int32_t animal = heap->animal;
        if (is_affordable(request, animal, d->spent)) {
            heap->value = value_of(p, animal);
            sift_down(heap, *count, 0);
            if (heap->animal != animal)
                continue;
            int64_t gain = learn(p, animal, 1);
            if (d->gains)
                d->gains[d->length] = (double)gain;
            d->known += gain;
            d->spent += cost_of(request, animal);
            d->animals[d->length++] = animal;
        }
        heap[0] = heap[--*count];
        sift_down(heap, *count, 0);
    }
    return ANTLOCI_OK;
}

static double score_plan(void *data, const antloci_subset *subset)
{
    return (double)start_from(data, subset->thread, subset->items, subset->length);
}

static antloci_status vary_best_plan(void *data, antloci_ant *ant, antloci_subset *subset)
{
    const planner *p = data;
    const antloci_plan_request *request = p->loci.request;
    double spent = 0;
    for (int32_t slot = 0; slot < p->best_length; slot++) {
        antloci_ant_exclude(ant, p->best[slot]);
        if (antloci_ant_uniform(ant) * p->best_length < SWAPS)
            continue;
        subset->items[subset->length++] = p->best[slot];
        spent += cost_of(request, p->animal_of[p->best[slot]]);
    }
    for (int32_t item; subset->length < p->capacity && (item = antloci_ant_draw(ant)) >= 0;)
        if (is_affordable(request, p->animal_of[item], spent)) {
            subset->items[subset->length++] = item;
            spent += cost_of(request, p->animal_of[item]);
        }
    return ANTLOCI_OK;
}

static antloci_status spend_part_again(void *data, antloci_subset *subset, double *score)
{
    planner *p = data;
    antloci_random random = antloci_stream(subset->seed, 0);
    antloci_random_shuffle(&random, subset->items, subset->length);
    draft d = {subset->items, .length = subset->length - (int32_t)ceil(GIVEN_UP * subset->length)};
    d.known = start_from(p, 0, subset->items, d.length);
    for (int32_t slot = 0; slot < d.length; slot++)
        d.spent += cost_of(p->loci.request, d.animals[slot] = p->animal_of[subset->items[slot]]);
    int32_t count = 0;
    for (int32_t item = 0; item < p->n_items; item++)
        if (!p->workspaces->is_chosen[p->animal_of[item]])
            p->heap[count++].animal = p->animal_of[item];
    antloci_status status = grow(p, &d, &count, 1);
    for (int32_t slot = 0; slot < d.length; slot++)
        subset->items[slot] = p->item_of[d.animals[slot]];
    subset->length = d.length;
    *score = (double)d.known;
    if (*score > p->best_score) {
        p->best_score = *score, p->best_length = d.length;
        memcpy(p->best, subset->items, d.length * sizeof *p->best);
    }
    return status;
}

/* Takes the greedy plan, and the `count` animals that it left in the heap. */
static antloci_status improve(planner *p, antloci_arena *arena, const draft *greedy, int32_t count,
                              int32_t iterations, uint64_t seed)
{
    antloci_status status = recount(p, count);
    antloci_rank(p->heap, count);
    p->n_items = greedy->length + at_most(greedy->length + 32, count);
    p->best_length = greedy->length, p->best_score = (double)greedy->known;
    double *prior = ANTLOCI_TAKE(arena, double, p->n_items);
    antloci_colony_result result = {.best = ANTLOCI_TAKE(arena, int32_t, p->n_items)};
    if (status || arena->failed)
        return status ? status : ANTLOCI_NO_MEMORY;
    for (int32_t item = 0; item < p->n_items; item++) {
        int32_t rank = item - greedy->length;
        p->animal_of[item] = rank < 0 ? greedy->animals[item] : p->heap[rank].animal;
        p->item_of[p->animal_of[item]] = p->best[item] = item;
        prior[item] = 1 / (1 + fmax(rank, 0));
    }
    if (!iterations || p->n_items == greedy->length)
        return ANTLOCI_OK;
    antloci_colony_options options;
    antloci_colony_defaults(&options, p->n_items, p->capacity = at_most(p->capacity, p->n_items));
    options.ants = ANTS, options.iterations = iterations, options.seed = seed,
    options.prior = prior;
    antloci_colony_problem problem = {
        .data = p, .score = score_plan, .build = vary_best_plan, .improve = spend_part_again};
    antloci_context context = p->context ? *p->context : (antloci_context){0};
    context.threads = at_most(context.threads, ANTS);
    return antloci_colony_run(&context, &options, &problem, &result);
}

static antloci_status simulate_loci(planner *p, antloci_arena *arena, double frequency,
                                    uint64_t seed)
{
    antloci_training_loci *loci = &p->loci;
    size_t n = (size_t)loci->pedigree->n_animals;
    loci->n_planes = at_most(1 + ANIMALS_TIMES_PLANES / n, MAX_PLANES);
    loci->meioses = antloci_list_meioses(arena, loci->pedigree);
    loci->carries = antloci_arena_take(arena, loci->n_planes * n, sizeof *loci->carries);
    uint8_t (*genotypes)[64] = antloci_arena_take(arena, n, sizeof *genotypes);
    double frequencies[64];
    for (int l = 0; l < 64; l++)
        frequencies[l] = frequency;
    antloci_context inner = antloci_inner_context(p->context, 0);
    antloci_status status = arena->failed ? ANTLOCI_NO_MEMORY : ANTLOCI_OK;
    for (int32_t word = 0; word < 4 * loci->n_planes && !status; word++) {
        status = antloci_drop_genes(&inner, loci->pedigree, 64, frequencies, NULL, 0,
                                    antloci_child_seed(seed, (uint64_t)word), *genotypes);
        for (size_t i = 0; i < n; i++) {
            uint64_t bytes[8], paternal = 0, maternal = 0;
            memcpy(bytes, genotypes[i], sizeof bytes);
            for (int bit = 0; bit < 8; bit++) {
                paternal |= (bytes[bit] >> 1 & 0x0101010101010101) << bit;
                maternal |= (bytes[bit] & 0x0101010101010101) << bit;
            }
            loci->carries[word / 4 * n + i][0][word % 4] = ~(paternal & maternal);
            loci->carries[word / 4 * n + i][1][word % 4] = paternal | maternal;
        }
    }
    return status;
}

static void take_memory(planner *p, antloci_arena *arena)
{
    size_t n = (size_t)p->loci.pedigree->n_animals;
    int threads = at_most(antloci_threads(p->context), ANTS);
    p->workspaces = ANTLOCI_TAKE(arena, workspace, threads);
    for (int thread = 0; !arena->failed && thread < threads; thread++) {
        workspace *w = p->workspaces + thread;
        w->is_chosen = ANTLOCI_TAKE(arena, uint8_t, n);
        w->knowledge.loci = &p->loci;
        w->knowledge.planes = ANTLOCI_TAKE(arena, ruled_out, p->loci.n_planes * n);
    }
    p->heap = ANTLOCI_TAKE(arena, antloci_ranked, n);
    p->animal_of = ANTLOCI_TAKE(arena, int32_t, n);
    p->item_of = ANTLOCI_TAKE(arena, int32_t, n);
    p->best = ANTLOCI_TAKE(arena, int32_t, n);
    if (arena->failed)
        return;
    antloci_knowledge *first = &p->workspaces->knowledge; /* the only one that takes steps */
    first->changed = ANTLOCI_TAKE(arena, int32_t, n);
    first->waiting = ANTLOCI_TAKE(arena, int32_t, n);
    first->before = ANTLOCI_TAKE(arena, ruled_out, n);
    first->flags = ANTLOCI_TAKE(arena, uint8_t, n);
}

static antloci_status run(planner *p, antloci_arena *arena, int32_t iterations, uint64_t seed,
                          antloci_plan *plan)
{
    const antloci_plan_request *request = p->loci.request;
    take_memory(p, arena);
    if (arena->failed)
        return ANTLOCI_NO_MEMORY;
    int32_t count = 0;
    double alleles = 1e-100;
    for (int32_t animal = 0; animal < p->loci.pedigree->n_animals; animal++) {
        alleles += 2.0 * PLANE_LOCI * p->loci.n_planes * is_target(request, animal);
        if (may_choose(request, animal, 0))
            p->heap[count++].animal = animal;
    }
    p->capacity =
        at_most(request->costs ? count : (int64_t)fmin(request->budget, count), plan->capacity);
    draft d = {plan->animals, .known = start_from(p, 0, NULL, 0)};
    plan->baseline = (double)d.known / alleles;
    antloci_status status = grow(p, &d, &count, RECOUNTS);
    if (status || (status = improve(p, arena, &d, count, d.length ? iterations : 0, seed)))
        return status;

    /* The final plan is put in greedy order, which gives each animal's gain. */
    d = (draft){plan->animals, .gains = plan->gains, .known = start_from(p, 0, NULL, 0)};
    for (count = 0; count < p->best_length; count++)
        p->heap[count].animal = p->animal_of[p->best[count]];
    status = grow(p, &d, &count, RECOUNTS);
    plan->length = d.length;
    for (int32_t slot = 0; plan->gains && slot < d.length; slot++)
        plan->gains[slot] /= alleles;
    return status;
}

antloci_status antloci_plan_alleles(const antloci_context *context,
                                    const antloci_pedigree *pedigree,
                                    const antloci_plan_request *request, double frequency,
                                    int32_t iterations, uint64_t seed, antloci_plan *plan)
{
    if (!antloci_plan_valid(pedigree, request, plan) || !(frequency > 0 && frequency < 1) ||
        iterations < 0)
        return ANTLOCI_BAD_ARGUMENT;
    antloci_arena arena = {0};
    planner p = {context, .loci = {.pedigree = pedigree, .request = request}};
    /* Not the loci that antloci_evaluate_plan draws from the same seed. */
    antloci_status status = simulate_loci(&p, &arena, frequency, antloci_mix(~seed));
    if (!status)
        status = run(&p, &arena, iterations, seed, plan);
    antloci_arena_free(&arena);
    return status;
}
