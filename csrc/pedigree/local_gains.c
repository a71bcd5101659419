#include "pedigree/local_gains.h"

#include <math.h>
#include <string.h>

#include "base/simd.h"

/* An animal tells its families again once it has changed by this share. */
static const double DRIFT = 0.01;
static const double LEAST_REACH = 1e-6; /* below which a change is no news */
enum { MOST_SWEEPS = 100 };             /* that one genotype's news may cost */

/* What the relatives on one side say of an animal. `weight` is the sum of the squared regressions
 * on the animal of the targets among them. */
typedef struct message {
    double precision, weight;
} message;

/* As in variance.h. */
typedef struct belief {
    double unexplained, reach;
} belief;

typedef struct animal_state {
    _Alignas(64) message above,
        below;       /* from its own family; from itself and the families that it heads */
    double variance; /* about its parents' mean */
    float told_unexplained, told_reach;
    int32_t family, is_known;
} animal_state;

typedef struct family_state {
    message to_parent[2];
    int32_t parents[2];   /* a selfed family has only a sire */
    double squared_share; /* of a parent in the parents' mean */
} family_state;

struct antloci_local_gains {
    const antloci_plan_request *request;
    int32_t n_animals, n_families;
    animal_state *animals;
    family_state *families;
    antloci_lists offspring, headed; /* by family; by animal, 2 x family + its side */
    int32_t *queue, next, n_waiting; /* a ring of families */
    uint8_t *is_waiting;             /* by family */
    /* A tournament: slot k has the better of slots 2k and 2k + 1, and the animals come last. An
     * animal that cannot be chosen has a negative value. */
    antloci_ranked *slots;
};

static belief belief_without(const animal_state *a, message left_out)
{
    if (a->is_known)
        return (belief){0, 0};
    double unexplained = 1 / (a->above.precision + a->below.precision - left_out.precision);
    double weight = a->above.weight + a->below.weight - left_out.weight;
    return (belief){unexplained, weight > 0 ? weight * unexplained * unexplained : 0};
}

double antloci_local_gain(const antloci_local_gains *local, int32_t animal)
{
    belief own = belief_without(local->animals + animal, (message){0, 0});
    return own.reach > 0 ? own.reach / own.unexplained : 0;
}

static antloci_ranked *slot_of(const antloci_local_gains *local, int32_t animal)
{
    return local->slots + local->n_animals + animal;
}

static double value_of(const antloci_local_gains *local, int32_t animal)
{
    return per_cost(local->request, animal, antloci_local_gain(local, animal));
}

static antloci_ranked winner(const antloci_ranked *pair)
{
    return pair[ranks_before(pair[1], pair[0])];
}

static void enter(antloci_local_gains *local, int32_t animal, double value)
{
    antloci_ranked *slots = local->slots;
    slot_of(local, animal)->value = value;
    for (int32_t k = (local->n_animals + animal) / 2; k; k /= 2) {
        antloci_ranked best = winner(slots + 2 * k);
        if (best.animal != animal && slots[k].animal != animal)
            break;
        slots[k] = best;
    }
}

static int32_t *in_queue(const antloci_local_gains *local, int32_t place)
{
    place += local->next;
    return local->queue + (place < local->n_families ? place : place - local->n_families);
}

static void await(antloci_local_gains *local, int32_t family)
{
    if (local->is_waiting[family])
        return;
    local->is_waiting[family] = 1;
    *in_queue(local, local->n_waiting++) = family;
}

static void wake_families(antloci_local_gains *local, int32_t animal)
{
    await(local, local->animals[animal].family);
    for (int32_t k = local->headed.start[animal]; k < local->headed.start[animal + 1]; k++)
        await(local, local->headed.items[k] / 2);
}

static void pass_on_news(antloci_local_gains *local, int32_t animal)
{
    animal_state *a = local->animals + animal;
    belief now = belief_without(a, (message){0, 0});
    if (fabs(now.unexplained - a->told_unexplained) <= DRIFT * now.unexplained &&
        fabs(now.reach - a->told_reach) <= DRIFT * now.reach + LEAST_REACH)
        return;
    a->told_unexplained = (float)now.unexplained, a->told_reach = (float)now.reach;
    wake_families(local, animal);
    if (slot_of(local, animal)->value >= 0)
        enter(local, animal, value_of(local, animal));
}

/* What an offspring and its descendants say of its parents' mean. */
static message toward_parents(const animal_state *a)
{
    if (a->is_known)
        return (message){1 / a->variance, 0};
    double slope = 1 / (1 + a->variance * a->below.precision);
    return (message){slope * a->below.precision, slope * slope * a->below.weight};
}

static void tell_parent(antloci_local_gains *local, family_state *f, int side, belief mate,
                        message brood)
{
    animal_state *parent = local->animals + f->parents[side];
    double slope = 1 / (1 + mate.unexplained * brood.precision), scale = f->squared_share * slope;
    message now = {scale * brood.precision,
                   scale * slope * (brood.weight + mate.reach * brood.precision * brood.precision)};
    parent->below.precision += now.precision - f->to_parent[side].precision;
    parent->below.weight += now.weight - f->to_parent[side].weight;
    f->to_parent[side] = now;
    pass_on_news(local, f->parents[side]);
}

static void tell_offspring(antloci_local_gains *local, int32_t animal, belief mean, message brood)
{
    animal_state *a = local->animals + animal;
    message own = toward_parents(a);
    double slope = 1 / (1 + mean.unexplained * (brood.precision - own.precision));
    double unexplained = slope * mean.unexplained, precision = 1 / (unexplained + a->variance);
    double reach =
        slope * slope * mean.reach + unexplained * unexplained * (brood.weight - own.weight);
    a->above = (message){precision, reach * precision * precision};
    pass_on_news(local, animal);
}

static void visit(antloci_local_gains *local, int32_t family)
{
    family_state *f = local->families + family;
    const int32_t *start = local->offspring.start + family, *offspring = local->offspring.items;
    belief parts[2] = {{0, 0}, {0, 0}}; /* of the parents' mean */
    message brood = {0, 0};
    for (int side = PATERNAL; side <= MATERNAL; side++)
        if (f->parents[side] >= 0) {
            belief own = belief_without(local->animals + f->parents[side], f->to_parent[side]);
            parts[side] =
                (belief){f->squared_share * own.unexplained, f->squared_share * own.reach};
        }
    for (int32_t k = start[0]; k < start[1]; k++) {
        message own = toward_parents(local->animals + offspring[k]);
        brood.precision += own.precision, brood.weight += own.weight;
    }
    for (int side = PATERNAL; side <= MATERNAL; side++)
        if (parts[side].unexplained > 0)
            tell_parent(local, f, side, parts[!side], brood);
    belief mean = {parts[0].unexplained + parts[1].unexplained, parts[0].reach + parts[1].reach};
    for (int32_t k = start[0]; k < start[1]; k++)
        if (!local->animals[offspring[k]].is_known)
            tell_offspring(local, offspring[k], mean, brood);
}

/* In a large pedigree a visit would mostly wait for memory. */
ANTLOCI_INLINE void look_ahead(const antloci_local_gains *local)
{
    if (local->n_waiting > 8) {
        __builtin_prefetch(local->families + *in_queue(local, 8));
        __builtin_prefetch(local->offspring.start + *in_queue(local, 8));
    }
    if (local->n_waiting > 5)
        __builtin_prefetch(local->offspring.items + local->offspring.start[*in_queue(local, 5)]);
    if (local->n_waiting > 2) {
        int32_t family = *in_queue(local, 2),
                eldest = local->offspring.items[local->offspring.start[family]];
        const int32_t *parents = local->families[family].parents;
        for (int k = 0; k < 3; k++) {
            int32_t animal = k < 2 && parents[k] >= 0 ? parents[k] : eldest;
            __builtin_prefetch(local->animals + animal);
            __builtin_prefetch(local->headed.start + animal);
            __builtin_prefetch(slot_of(local, animal));
        }
    }
}

static void settle(antloci_local_gains *local)
{
    for (int64_t left = (int64_t)MOST_SWEEPS * local->n_families; left && local->n_waiting;
         left--) {
        look_ahead(local);
        int32_t family = *in_queue(local, 0);
        local->next = (local->next + 1) % local->n_families, local->n_waiting--;
        visit(local, family);
        local->is_waiting[family] = 0;
    }
}

void antloci_local_learn(antloci_local_gains *local, int32_t animal)
{
    local->animals[animal].is_known = 1;
    enter(local, animal, -1);
    wake_families(local, animal);
    settle(local);
}

int32_t antloci_local_best(antloci_local_gains *local, double spent)
{
    for (const antloci_ranked *top = local->slots + 1; top->value >= 0;) {
        int32_t animal = top->animal;
        enter(local, animal,
              is_affordable(local->request, animal, spent) ? value_of(local, animal) : -1);
        if (top->animal == animal && top->value >= 0)
            return animal;
    }
    return -1;
}

static void lay_out_families(antloci_local_gains *local, antloci_arena *arena,
                             const antloci_pedigree *pedigree)
{
    /* With a call for each animal, the core is the whole pedigree. */
    antloci_calls all = {local->n_animals, 1, NULL, ANTLOCI_TAKE(arena, int8_t, local->n_animals),
                         0};
    antloci_core core;
    if (antloci_core_init(&core, arena, pedigree, &all))
        return;
    antloci_families families = antloci_list_families(arena, &core);
    local->n_families = families.count, local->offspring = families.members;
    local->families = ANTLOCI_TAKE(arena, family_state, families.count);
    local->queue = ANTLOCI_TAKE(arena, int32_t, families.count);
    local->is_waiting = ANTLOCI_TAKE(arena, uint8_t, families.count);
    int32_t *heads = ANTLOCI_TAKE(arena, int32_t, 2 * (size_t)families.count);
    for (int32_t family = 0; !arena->failed && family < families.count; family++) {
        const int32_t *start = families.members.start + family, *items = families.members.items;
        int32_t sire = pedigree->sire[items[*start]], dam = pedigree->dam[items[*start]];
        local->families[family] = (family_state){.parents = {sire, sire == dam ? -1 : dam},
                                                 .squared_share = sire == dam ? 1 : 0.25};
        memcpy(heads + 2 * family, local->families[family].parents, 2 * sizeof *heads);
        for (int32_t k = start[0]; k < start[1]; k++)
            local->animals[items[k]].family = family;
    }
    local->headed = antloci_group(arena, heads, 2 * families.count, local->n_animals);
}

antloci_local_gains *antloci_local_start(antloci_arena *arena, const antloci_pedigree *pedigree,
                                         const antloci_plan_request *request,
                                         const double *variance, const uint8_t *is_known)
{
    const int32_t n = pedigree->n_animals;
    antloci_local_gains *local = ANTLOCI_TAKE(arena, antloci_local_gains, 1);
    if (!local)
        return NULL;
    *local = (antloci_local_gains){request, .n_animals = n};
    local->animals = ANTLOCI_TAKE(arena, animal_state, n);
    local->slots = ANTLOCI_TAKE(arena, antloci_ranked, 2 * (size_t)n);
    lay_out_families(local, arena, pedigree);
    if (arena->failed)
        return NULL;
    for (int32_t i = 0; i < n; i++) {
        animal_state *a = local->animals + i;
        a->below.weight = is_target(request, i), a->variance = variance[i];
        a->is_known = is_known[i];
        *slot_of(local, i) = (antloci_ranked){-1, i};
    }
    /* One pass down gives each animal a prior; the queue then starts with a pass up. */
    for (int32_t family = local->n_families - 1; family >= 0; family--)
        await(local, family);
    for (int32_t family = 0; family < local->n_families; family++)
        visit(local, family);
    settle(local);
    for (int32_t i = 0; i < n; i++)
        if (!is_known[i] && may_choose(request, i, 0))
            slot_of(local, i)->value = value_of(local, i);
    for (int32_t k = n - 1; k; k--)
        local->slots[k] = winner(local->slots + 2 * k);
    return local;
}
