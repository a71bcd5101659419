/* Peeling at unlinked loci: the order of the families' turns, damping, and when to stop. */
#include "base/parallel.h"
#include "base/stop.h"
#include "pedigree/peel_unlinked.h"

static const float FIRST_DAMPED_STEP = 0.85f;

typedef struct unlinked_job {
    const antloci_peeling *peeling;
    antloci_families families;
    member_state *members; /* for each thread */
    family_state *messages;
    shared_stop stop;
} unlinked_job;

static void start_tile(tile *t)
{
    const antloci_core *core = t->core;
    float error_rate = (float)t->peeling->options.error_rate + CHANCE_FLOOR;
    for (int lane = 0; lane < LANES; lane++)
        start_frequency(&t->search, lane, t->peeling, t->first_locus + lane);
    for (int32_t member = 0; member < core->size; member++) {
        i32x8 calls = (i32x8){0} - 1;
        for (int lane = 0; core->sample[member] >= 0 && lane < LANES; lane++)
            calls[lane] = core_call(core, member, t->first_locus + lane);
        f32x8 chances[3];
        penetrance(calls, error_rate, chances);
        scaled even = scaled_one();
        if (core_maleness(core, member) == 1)
            even.twos += 1 << 28; /* no evidence can make a male heterozygous on X */
        for (int k = 0; k < 2; k++)
            t->members[member].below[k] = scaled_times(even, chances[2 * k] / chances[1]);
    }
    f32x8 one = f32x8_all(1);
    for (int32_t family = 0; family < t->families->count; family++)
        t->messages[family] = (family_state){{{one, one}, {one, one}}};
}

static int is_moving(const tile *t)
{
    int moving = t->estimating;
    for (int lane = 0; lane < LANES; lane++)
        moving |= t->change[lane] > t->peeling->options.tolerance;
    return moving;
}

/* A family's parents lie anywhere in a large core, so they are fetched some turns early. */
ANTLOCI_INLINE void fetch_parents(const tile *t, int32_t family)
{
    if (family < 0 || family >= t->families->count)
        return;
    int32_t eldest = t->families->members.items[t->families->members.start[family]];
    for (int side = PATERNAL; side <= MATERNAL; side++) {
        int32_t parent = t->core->parent[2 * eldest + side];
        for (size_t byte = 0; parent >= 0 && byte < sizeof(member_state); byte += 64)
            __builtin_prefetch((const char *)(t->members + parent) + byte);
    }
}

/* Unless `in_full`, the change is measured only until it is clear that another iteration follows.
 */
static void iterate_once(tile *t, int iteration, int in_full)
{
    const antloci_lists *members = &t->families->members;
    const int32_t *parent = t->core->parent;
    int founders_move = iteration == 0 || t->estimating;
    t->estimating = !t->peeling->options.frequency && iteration < FREQUENCY_STEPS;
    t->slope = t->change = f32x8_all(0);
    t->measuring = 1;
    for (int32_t family = 0; family < t->families->count; family++) {
        int32_t first = members->start[family], eldest = members->items[first];
        int is_founder = parent[2 * eldest] < 0 && parent[2 * eldest + 1] < 0,
            has_parents_in_it = 0;
        for (int32_t k = first; k < members->start[family + 1] && !has_parents_in_it; k++)
            has_parents_in_it = core_offspring(t->core, members->items[k]) > 0;
        fetch_parents(t, family + 4);
        if (has_parents_in_it && (founders_move || !is_founder))
            ANTLOCI_KERNEL(antloci_peel_down)(t, family);
    }
    for (int32_t family = t->families->count - 1; family >= 0; family--) {
        int32_t eldest = members->items[members->start[family]];
        fetch_parents(t, family - 4);
        if (t->estimating || parent[2 * eldest] >= 0 || parent[2 * eldest + 1] >= 0)
            ANTLOCI_KERNEL(antloci_peel_up)(t, family);
        if (family % 16 == 0 && t->measuring && !in_full)
            t->measuring = !is_moving(t);
    }
    if (t->estimating)
        step_frequency(&t->search, t->slope);
}

static antloci_status peel_tile(void *data, int64_t index, int thread)
{
    unlinked_job *job = data;
    const antloci_peeling *peeling = job->peeling;
    const antloci_peel_options *o = &peeling->options;
    antloci_context inner = stoppable_context(&job->stop, thread);
    tile t = {.peeling = peeling,
              .core = peeling->core,
              .families = &job->families,
              .members = job->members + (size_t)thread * peeling->core->size,
              .messages = job->messages + (size_t)thread * job->families.count,
              .first_locus = (int32_t)index * LANES,
              .step = f32x8_all(1)};
    start_tile(&t);
    f32x8 damped = f32x8_all(FIRST_DAMPED_STEP), earlier = f32x8_all(2);
    int iterations = 0, moving = 1;
    while (moving && iterations < o->max_iterations) {
        if (antloci_poll(&inner, -1))
            return ANTLOCI_CANCELLED;
        iterate_once(&t, iterations, iterations % 8 == 7 || iterations == o->max_iterations - 1);
        /* A locus that has stopped settling is oscillating, and gets shorter steps. */
        if (++iterations % 8 == 0) {
            i32x8 stalled = (t.change > 0.7f * earlier) & (damped > SHORTEST_STEP);
            damped *= f32x8_select(stalled, f32x8_all(0.7f), f32x8_all(1));
            earlier = t.change;
        }
        t.step = damped;
        moving = is_moving(&t);
    }
    int lanes = at_most(t.core->calls->n_loci - t.first_locus, LANES);
    ANTLOCI_KERNEL(antloci_write_tile)(&t, lanes);
    for (int lane = 0; lane < lanes; lane++) {
        int32_t locus = t.first_locus + lane;
        if (!o->frequency)
            peeling->result.frequency[locus] = t.search.frequency[lane];
        peeling->result.iterations[locus] = iterations;
        peeling->result.converged[locus] = !t.estimating && t.change[lane] <= o->tolerance;
    }
    return ANTLOCI_OK;
}

antloci_status ANTLOCI_KERNEL(antloci_peel_unlinked)(antloci_peeling *peeling, antloci_arena *arena)
{
    const antloci_core *core = peeling->core;
    int32_t tiles = (core->calls->n_loci + LANES - 1) / LANES;
    size_t threads = (size_t)at_most(tiles, antloci_threads(peeling->context));
    unlinked_job job = {peeling, .families = antloci_list_families(arena, core)};
    job.stop.outer = peeling->context;
    job.members = ANTLOCI_TAKE(arena, member_state, core->size * threads);
    job.messages = ANTLOCI_TAKE(arena, family_state, job.families.count * threads);
    if (arena->failed)
        return ANTLOCI_NO_MEMORY;
    for (int32_t k = 0; k < job.families.others.start[job.families.count]; k++)
        peeling->is_done[job.families.others.items[k]] = 1;
    return antloci_parallel_for(peeling->context, tiles, peel_tile, &job);
}
