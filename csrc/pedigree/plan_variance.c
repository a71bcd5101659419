/* The greedy plan for explained variance.
 *
 * Every animal's exact gain would cost n^2. Random probes bound the gains instead; the animals
 * whose bounds come near the top are examined exactly, eight at a time, and only those are chosen.
 * After each choice every gain, bound or exact, falls by its exact loss.
 *
 * That takes a pass over the pedigree for every few choices. So in a large job the gains of
 * local_gains.h are checked against the exact ones, and take over once they agree.
 */
#include <math.h>

#include "base/parallel.h"
#include "base/random.h"
#include "pedigree/batch_choices.h"
#include "pedigree/local_gains.h"

enum { PROBES = 96, PROBE_PASSES = PROBES / WIDTH };
/* An estimate from this many probes is below the truth over MARGIN about once in 70 times. */
static const double MARGIN = 1.4;
static const double CHEAP_PASSES = 1e7; /* animals x passes over them that need no saving */
/* Local gains take over if they miss by less than this share, in a run of so many choices. */
static const double LOCAL_ERROR = 0.1;
enum { TRIAL = 48 };

typedef struct planner {
    antloci_variance v;
    antloci_plan *plan;
    int32_t n;
    const double *inbreeding;
    double *least, *sums; /* by animal: a lower bound on `unexplained`; scratch */
    uint8_t *is_exact;
    double total, spent; /* the targets' variance; the cost so far */
    antloci_random random;
    antloci_arena arena;
    antloci_local_gains *local; /* null until the job has proved large */
    double missed, gained;      /* by the local gains, and exactly, in this trial */
    int tried, is_local;
} planner;

/* Fills `sums` with the mean squares of C times random vectors whose covariance is W, which
 * estimate each reach; or A's inverse, which estimate each unexplained variance. */
static antloci_status probe(planner *p, int for_reach)
{
    antloci_conditional *c = &p->v.conditional;
    wide_row *rows = p->v.product, signs[256];
    for (int bits = 0; bits < 256; bits++)
        for (int lane = 0; lane < WIDTH; lane++)
            signs[bits].lane[lane] = bits >> lane & 1 ? 1 : -1;
    memset(p->sums, 0, p->n * sizeof *p->sums);
    antloci_condition(c, NULL, 0);
    for (int pass = 0; pass < PROBE_PASSES; pass++) {
        if (antloci_poll(p->v.context, -1))
            return ANTLOCI_CANCELLED;
        for (int32_t i = 0; i < p->n; i++) {
            const wide_row *sign = signs + (antloci_random_bits(&p->random) >> 56);
            double size = for_reach ? is_target(p->v.request, i) : 1 / sqrt(c->variance[i]);
            for (int lane = 0; lane < WIDTH; lane++)
                rows[i].lane[lane] = size * sign->lane[lane];
            for (int32_t meiosis = 2 * i; !for_reach && meiosis < 2 * i + 2; meiosis++)
                for (int lane = 0; lane < WIDTH; lane++)
                    rows[parent_in(c->pedigree, meiosis)].lane[lane] -= rows[i].lane[lane] / 2;
        }
        ANTLOCI_DISPATCH(p->v.context, antloci_conditional_product)(c, rows);
        for (int32_t i = 0; i < p->n; i++) {
            const f64x4 *row = rows[i].half;
            p->sums[i] += f64x4_sum(row[0] * row[0] + row[1] * row[1]) / PROBES;
        }
    }
    return ANTLOCI_OK;
}

static antloci_status bound_reach(planner *p)
{
    antloci_status status = probe(p, 1);
    for (int32_t i = 0; i < p->n; i++)
        if (!p->is_exact[i])
            p->v.reach[i] = MARGIN * p->sums[i];
    return status;
}

static antloci_status start(planner *p, const antloci_pedigree *pedigree)
{
    antloci_arena *arena = &p->arena;
    const antloci_plan_request *request = p->v.request;
    antloci_conditional *c = &p->v.conditional;
    antloci_status status = ANTLOCI_OK;
    p->n = pedigree->n_animals;
    p->random = antloci_stream(0, 0); /* the plan depends on the pedigree alone */
    if (!(p->inbreeding = request->inbreeding)) {
        double *inbreeding = ANTLOCI_TAKE(arena, double, p->n);
        status =
            inbreeding ? antloci_inbreeding(p->v.context, pedigree, inbreeding) : ANTLOCI_NO_MEMORY;
        p->inbreeding = inbreeding;
    }
    if (status)
        return status;
    antloci_conditional_init(c, arena, pedigree, p->inbreeding);
    p->v.columns = take_rows(arena, p->n);
    p->v.product = take_rows(arena, p->n);
    p->v.reach = ANTLOCI_TAKE(arena, double, p->n);
    p->v.unexplained = ANTLOCI_TAKE(arena, double, p->n);
    p->least = ANTLOCI_TAKE(arena, double, p->n);
    p->sums = ANTLOCI_TAKE(arena, double, p->n);
    p->is_exact = ANTLOCI_TAKE(arena, uint8_t, p->n);
    if (arena->failed)
        return ANTLOCI_NO_MEMORY;

    for (int32_t i = p->n - 1; i >= 0; i--) {
        p->total += is_target(request, i) * (p->v.unexplained[i] = 1 + p->inbreeding[i]);
        /* One over its diagonal element of A's inverse is left even if all others are known. */
        p->least[i] = 1 / (p->least[i] + 1 / c->variance[i]);
        for (int32_t meiosis = 2 * i; meiosis < 2 * i + 2; meiosis++)
            if (parent_in(pedigree, meiosis) >= 0)
                p->least[parent_in(pedigree, meiosis)] +=
                    (pedigree->sire[i] == pedigree->dam[i] ? 0.5 : 0.25) / c->variance[i];
    }
    return ANTLOCI_OK;
}

static antloci_status examine(planner *p, animal_batch *batch, double done)
{
    antloci_variance *v = &p->v;
    antloci_condition(&v->conditional, batch->animals, batch->count);
    ANTLOCI_DISPATCH(v->context, antloci_conditional_columns)(&v->conditional, batch->animals,
                                                              batch->count, v->columns);
    ANTLOCI_DISPATCH(v->context, antloci_batch_reach)(v, batch);
    for (int a = 0; a < WIDTH; a++)
        batch->covariance[a] = a < batch->count ? v->columns[batch->animals[a]] : (wide_row){0};
    for (int a = 0; a < batch->count; a++) {
        v->reach[batch->animals[a]] = batch->reach[a].lane[a];
        v->unexplained[batch->animals[a]] = batch->covariance[a].lane[a];
        p->is_exact[batch->animals[a]] = 1;
    }
    return antloci_poll(v->context, done);
}

static void set_gain(planner *p, int32_t slot, double gain)
{
    if (p->plan->gains)
        p->plan->gains[slot] = p->total > 0 ? gain / p->total : 0;
}

static void try_local_gain(planner *p, int32_t animal, double exact)
{
    p->missed += fabs(antloci_local_gain(p->local, animal) - exact), p->gained += exact;
    antloci_local_learn(p->local, animal);
    if (++p->tried % TRIAL == 0) {
        p->is_local = p->missed <= LOCAL_ERROR * p->gained;
        p->missed = p->gained = 0;
    }
}

static void record(planner *p, const animal_batch *batch, choices *made, int a, int32_t slot)
{
    antloci_conditional *c = &p->v.conditional;
    double gain = gain_within(batch, made, a);
    set_gain(p, slot, gain);
    choose_within(batch, made, a);
    c->is_known[batch->animals[a]] = 1;
    if (p->local)
        try_local_gain(p, batch->animals[a], gain);
    else if ((double)slot * p->n > CHEAP_PASSES)
        p->local =
            antloci_local_start(&p->arena, c->pedigree, p->v.request, c->variance, c->is_known);
}

static antloci_status record_locally(planner *p, int32_t slot, double done)
{
    set_gain(p, slot, antloci_local_gain(p->local, p->plan->animals[slot]));
    antloci_local_learn(p->local, p->plan->animals[slot]);
    return slot % 64 ? ANTLOCI_OK : antloci_poll(p->v.context, done);
}

static int goes_on_exactly(const planner *p)
{
    return !p->is_local && !p->arena.failed;
}

static double share_spent(const planner *p)
{
    return p->spent / fmax(p->v.request->budget, 1e-100);
}

/* Conditions on the animals that are genotyped already: exactly if they are few, and otherwise with
 * each animal's unexplained variance estimated by probes. */
static antloci_status take_in_genotyped(planner *p)
{
    const antloci_plan_request *request = p->v.request;
    antloci_status status = ANTLOCI_OK;
    int32_t count = 0;
    for (int32_t i = 0; i < p->n; i++)
        count += was_genotyped(request, i);
    int is_few = count <= PROBES || (double)count * p->n < CHEAP_PASSES * WIDTH;
    animal_batch batch = {0};
    for (int32_t i = 0; i < p->n && !status; i++) {
        if (!was_genotyped(request, i))
            continue;
        if (!is_few) {
            p->v.conditional.is_known[i] = 1;
            continue;
        }
        batch.animals[batch.count++] = i;
        if (--count && batch.count < WIDTH)
            continue;
        status = examine(p, &batch, 0);
        choices made = no_choices();
        for (int a = 0; a < batch.count; a++) {
            choose_within(&batch, &made, a);
            p->v.conditional.is_known[batch.animals[a]] = 1;
        }
        ANTLOCI_DISPATCH(p->v.context, antloci_explain)(&p->v, &batch, made.inverse);
        batch.count = 0;
    }
    if (!is_few && !(status = probe(p, 0)))
        memcpy(p->v.unexplained, p->sums, p->n * sizeof *p->sums);
    double explained = 0;
    for (int32_t i = 0; i < p->n; i++)
        explained += is_target(request, i) * (1 + p->inbreeding[i] - p->v.unexplained[i]);
    p->plan->baseline = explained > 0 ? explained / p->total : 0;
    return status;
}

/* The best few of the animals that may be chosen, among the exact or the bounded ones. */
typedef struct leaders {
    antloci_ranked best[WIDTH + 1];
    int count;
} leaders;

static void find_leaders(const planner *p, leaders found[2])
{
    const antloci_variance *v = &p->v;
    found[0].count = found[1].count = 0;
    for (int32_t i = 0; i < p->n; i++) {
        leaders *list = found + p->is_exact[i];
        double own = v->unexplained[i] > p->least[i] ? v->unexplained[i] : p->least[i];
        antloci_ranked entry = {per_cost(v->request, i, v->reach[i] / own), i};
        if ((list->count > WIDTH && !(entry.value > list->best[WIDTH].value)) ||
            v->conditional.is_known[i] || !may_choose(v->request, i, p->spent))
            continue;
        int slot = list->count > WIDTH ? WIDTH : list->count++;
        for (; slot > 0 && ranks_before(entry, list->best[slot - 1]); slot--)
            list->best[slot] = list->best[slot - 1];
        list->best[slot] = entry;
    }
}

static animal_batch batch_of(const leaders *list)
{
    animal_batch batch = {.count = at_most(list->count, WIDTH)};
    for (int a = 0; a < batch.count; a++)
        batch.animals[a] = list->best[a].animal;
    return batch;
}

/* Chooses from the batch, best first, while its gains are as good as `rival`'s outside it. */
static void choose_from(planner *p, const animal_batch *batch, double rival)
{
    const antloci_plan_request *request = p->v.request;
    choices made = no_choices();
    for (int round = 0; p->plan->length < p->plan->capacity; round++) {
        antloci_ranked best = {-1, -1};
        for (int a = 0; a < batch->count; a++) {
            int32_t animal = batch->animals[a];
            double value = per_cost(request, animal, gain_within(batch, &made, a));
            if (value > best.value && !p->v.conditional.is_known[animal] &&
                is_affordable(request, animal, p->spent))
                best = (antloci_ranked){value, a};
        }
        if (best.animal < 0 || (round > 0 && best.value < rival * (1 - 1e-4)))
            break;
        p->spent += cost_of(request, batch->animals[best.animal]);
        p->plan->animals[p->plan->length] = batch->animals[best.animal];
        record(p, batch, &made, best.animal, p->plan->length++);
    }
    ANTLOCI_DISPATCH(p->v.context, antloci_explain)(&p->v, batch, made.inverse);
}

static antloci_status choose_greedily(planner *p)
{
    /* Where thousands of animals are nearly as good as the best, examining them all gains little.
     * Beyond an allowance that covers small pedigrees, it is rationed by the animals chosen. */
    double allowance = 2 + CHEAP_PASSES / p->n;
    int32_t examined = 0, examined_since_probes = 0, length_at_probes = 0;
    antloci_status status = bound_reach(p);
    while (!status && goes_on_exactly(p) && p->plan->length < p->plan->capacity) {
        leaders found[2], *bounded = found, *exact = found + 1;
        find_leaders(p, found);
        if (!bounded->count && !exact->count)
            break;
        double done = share_spent(p);
        double threat = bounded->count ? bounded->best[0].value : -INFINITY;
        double rival = exact->count > WIDTH ? exact->best[WIDTH].value : -INFINITY;
        int may_examine = examined < allowance + 3.0 * p->plan->length / WIDTH;
        if (bounded->count &&
            (exact->count < WIDTH || (may_examine && threat > exact->best[WIDTH - 1].value))) {
            animal_batch batch = batch_of(bounded);
            /* A bound keeps its first error as the gain falls, so it is drawn again at times. */
            if (examined_since_probes > PROBE_PASSES && p->plan->length > 1.5 * length_at_probes) {
                status = bound_reach(p);
                examined_since_probes = 0, length_at_probes = p->plan->length;
            } else {
                status = examine(p, &batch, done);
                examined++, examined_since_probes++;
            }
            continue;
        }
        animal_batch batch = batch_of(exact);
        if (!(status = examine(p, &batch, done)))
            choose_from(p, &batch, may_examine ? fmax(rival, threat) : rival);
    }
    while (!status && p->is_local && p->plan->length < p->plan->capacity) {
        int32_t animal = antloci_local_best(p->local, p->spent);
        if (animal < 0)
            break;
        p->spent += cost_of(p->v.request, p->plan->animals[p->plan->length] = animal);
        status = record_locally(p, p->plan->length++, share_spent(p));
    }
    return status;
}

static antloci_status follow_plan(planner *p)
{
    antloci_status status = ANTLOCI_OK;
    int32_t first = 0;
    for (; first < p->plan->length && !status && goes_on_exactly(p); first += WIDTH) {
        animal_batch batch = {.count = at_most(p->plan->length - first, WIDTH)};
        memcpy(batch.animals, p->plan->animals + first, batch.count * sizeof(int32_t));
        status = examine(p, &batch, (double)first / p->plan->length);
        choices made = no_choices();
        for (int a = 0; a < batch.count; a++)
            record(p, &batch, &made, a, first + a);
    }
    for (; first < p->plan->length && !status && p->is_local; first++)
        status = record_locally(p, first, (double)first / p->plan->length);
    return status;
}

static antloci_status run(const antloci_context *context, const antloci_pedigree *pedigree,
                          const antloci_plan_request *request, antloci_plan *plan,
                          antloci_status (*work)(planner *))
{
    planner p = {.v = {.context = context, .request = request}, .plan = plan};
    antloci_status status = start(&p, pedigree);
    if (!status && !(status = take_in_genotyped(&p)))
        status = work(&p);
    status = p.arena.failed ? ANTLOCI_NO_MEMORY : status;
    antloci_arena_free(&p.arena);
    return status;
}

antloci_status antloci_plan_variance(const antloci_context *context,
                                     const antloci_pedigree *pedigree,
                                     const antloci_plan_request *request, antloci_plan *plan)
{
    if (!antloci_plan_valid(pedigree, request, plan))
        return ANTLOCI_BAD_ARGUMENT;
    plan->length = 0;
    return run(context, pedigree, request, plan, choose_greedily);
}

antloci_status antloci_variance_gains(const antloci_context *context,
                                      const antloci_pedigree *pedigree,
                                      const antloci_plan_request *request, antloci_plan *plan)
{
    if (!antloci_plan_valid(pedigree, request, plan) || plan->length < 0 ||
        plan->length > plan->capacity)
        return ANTLOCI_BAD_ARGUMENT;
    for (int32_t slot = 0; slot < plan->length; slot++)
        if (plan->animals[slot] < 0 || plan->animals[slot] >= pedigree->n_animals)
            return ANTLOCI_BAD_ARGUMENT;
    return run(context, pedigree, request, plan, follow_plan);
}
