/* The published colony. An animal is worth its offspring and mates; each iteration calls every
 * animal homozygous or heterozygous at random, and counts only the relatives of the other kind. */
#include "antloci/colony.h"
#include "base/parallel.h"
#include "base/random.h"
#include "pedigree/plan.h"

/* An animal with no offspring is still worth a little, so that a large budget can be filled. */
static const double OWN_WORTH = 0.01;

typedef struct counted {
    int32_t iteration; /* from 1 */
    double worth;
} counted;

typedef struct published {
    const antloci_plan_request *request;
    antloci_lists relatives; /* each animal's offspring and different mates */
    int32_t *animals, n_items;
    uint64_t seed;
    double heterozygous; /* the chance */
    counted *counts;     /* for each thread, by item */
} published;

static int matters(const antloci_plan_request *request, int32_t animal)
{
    return is_target(request, animal) && !was_genotyped(request, animal);
}

static antloci_lists list_relatives(antloci_arena *arena, const antloci_pedigree *pedigree,
                                    const antloci_plan_request *request)
{
    size_t n = (size_t)pedigree->n_animals;
    antloci_lists meioses = antloci_list_meioses(arena, pedigree), relatives;
    relatives.start = ANTLOCI_TAKE(arena, int32_t, n + 1);
    relatives.items = ANTLOCI_TAKE(arena, int32_t, 4 * n);
    int32_t *last_mated = ANTLOCI_TAKE(arena, int32_t, n), count = 0; /* from 1 */
    for (int32_t i = 0; !arena->failed && i < pedigree->n_animals; i++) {
        for (int32_t k = meioses.start[i]; k < meioses.start[i + 1]; k++) {
            int32_t meiosis = meioses.items[k], mate = parent_in(pedigree, meiosis ^ 1);
            if (matters(request, meiosis >> 1) && !(mate == i && meiosis & 1))
                relatives.items[count++] = meiosis >> 1;
            if (mate >= 0 && mate != i && last_mated[mate] != i + 1 && matters(request, mate)) {
                last_mated[mate] = i + 1;
                relatives.items[count++] = mate;
            }
        }
        relatives.start[i + 1] = count;
    }
    return relatives;
}

static int is_heterozygous(const published *p, uint64_t seed, int32_t animal)
{
    return (double)(int64_t)(antloci_mix(seed + (uint64_t)animal) >> 11) * 0x1p-53 <
           p->heterozygous;
}

static double corrected_sum(void *data, const antloci_subset *subset)
{
    const published *p = data;
    uint64_t seed = antloci_child_seed(p->seed, (uint64_t)subset->iteration);
    double sum = 0;
    for (int32_t slot = 0; slot < subset->length; slot++) {
        counted *known = p->counts + (size_t)subset->thread * p->n_items + subset->items[slot];
        if (known->iteration != subset->iteration + 1) {
            int32_t animal = p->animals[subset->items[slot]], unlike = 0;
            int own = is_heterozygous(p, seed, animal);
            for (int32_t k = p->relatives.start[animal]; k < p->relatives.start[animal + 1]; k++)
                unlike += is_heterozygous(p, seed, p->relatives.items[k]) != own;
            *known =
                (counted){subset->iteration + 1, per_cost(p->request, animal, unlike + OWN_WORTH)};
        }
        sum += subset->credit[slot] = known->worth;
    }
    return sum;
}

/* Takes the items in order of rank while they fit the budget; returns how many. */
static int32_t fill_budget(const published *p, antloci_ranked *items, antloci_plan *plan)
{
    double spent = 0;
    antloci_rank(items, p->n_items);
    plan->length = 0;
    for (int32_t k = 0; k < p->n_items && plan->length < plan->capacity; k++) {
        int32_t animal = p->animals[items[k].animal];
        if (is_affordable(p->request, animal, spent)) {
            spent += cost_of(p->request, animal);
            plan->animals[plan->length++] = animal;
        }
    }
    return plan->length;
}

static antloci_status run(const antloci_context *context, antloci_arena *arena,
                          const antloci_pedigree *pedigree, published *p, int32_t iterations,
                          antloci_plan *plan)
{
    size_t n = (size_t)pedigree->n_animals;
    p->relatives = list_relatives(arena, pedigree, p->request);
    p->animals = ANTLOCI_TAKE(arena, int32_t, n);
    p->counts = ANTLOCI_TAKE(arena, counted, antloci_threads(context) * n);
    double *prior = ANTLOCI_TAKE(arena, double, n);
    antloci_ranked *items = ANTLOCI_TAKE(arena, antloci_ranked, n);
    antloci_colony_result result = {.best = ANTLOCI_TAKE(arena, int32_t, n)};
    result.visits = ANTLOCI_TAKE(arena, int64_t, n);
    if (arena->failed)
        return ANTLOCI_NO_MEMORY;
    for (int32_t animal = 0; animal < pedigree->n_animals; animal++)
        if (may_choose(p->request, animal, 0)) {
            int32_t item = p->n_items++, *start = p->relatives.start + animal;
            p->animals[item] = animal;
            prior[item] = per_cost(p->request, animal, start[1] - start[0] + OWN_WORTH);
            items[item] = (antloci_ranked){prior[item], item};
        }
    /* An ant takes as many animals as the budget buys. */
    if (!fill_budget(p, items, plan))
        return ANTLOCI_OK;
    antloci_colony_options options;
    antloci_colony_defaults(&options, p->n_items, plan->length);
    options.ants = 100, options.iterations = iterations, options.seed = ~p->seed;
    options.evaporation = 0.01, options.beta = 1, options.floor = 0;
    options.deposit = ANTLOCI_DEPOSIT_SCORE, options.prior = prior;
    antloci_colony_problem problem = {.data = p, .score = corrected_sum, .member_credit = 1};
    antloci_status status = antloci_colony_run(context, &options, &problem, &result);
    /* The paper ranks by cumulative probability: how often the ants chose an animal. The prior
     * orders those that every ant chose. */
    for (int32_t item = 0; item < p->n_items; item++)
        items[item] =
            (antloci_ranked){(double)result.visits[item] + prior[item] / (1 + prior[item]), item};
    fill_budget(p, items, plan);
    return status;
}

antloci_status antloci_plan_published(const antloci_context *context,
                                      const antloci_pedigree *pedigree,
                                      const antloci_plan_request *request, double frequency,
                                      int32_t iterations, uint64_t seed, antloci_plan *plan)
{
    if (!antloci_plan_valid(pedigree, request, plan) || !(frequency > 0 && frequency < 1) ||
        iterations < 1)
        return ANTLOCI_BAD_ARGUMENT;
    antloci_arena arena = {0};
    published p = {request, .seed = seed, .heterozygous = 2 * frequency * (1 - frequency)};
    plan->baseline = 0;
    antloci_status status = run(context, &arena, pedigree, &p, iterations, plan);
    antloci_arena_free(&arena);
    return status;
}
