/* A Gibbs sampler of genotypes, at eight loci at a time.
 *
 * The chain runs over the core. A parent is drawn with its childless offspring summed out, and the
 * two parents of a large family are also drawn together; otherwise large families would not mix.
 * Animals outside the core are then dropped from their parents. What is averaged is each animal's
 * conditional distribution, which is less noisy than its draws.
 */
#include "base/parallel.h"
#include "base/stop.h"
#include "pedigree/lanes.h"
#include "pedigree/sample.h"

enum { LARGE_FAMILY = 3, DRAWS_PER_SUM = 1024 /* more would lose digits in a float */ };
enum { AHEAD = 12 }; /* meioses: a large core is fetched from memory this early */

/* As the core lists its meioses by parent, and AHEAD more. */
typedef struct mating {
    int32_t meiosis, mate; /* the mate as an animal, or -1 */
} mating;

typedef struct member_state {
    _Alignas(64) f32x8 evidence[3]; /* 1 for the genotype that was drawn; `possible` if childless */
    f32x8 possible[3];              /* 1 or 0, from deduction */
    int is_fixed;
} member_state;

typedef struct gibbs_job {
    const antloci_sampling *sampling;
    antloci_families families;
    mating *matings;
    antloci_lists outside; /* the core: the parents, and then the childless */
    member_state *members; /* this and the rest for each thread */
    f32x8 *passes, (*sums)[2];
    int32_t *open;
    shared_stop stop;
} gibbs_job;

typedef struct chain {
    const gibbs_job *job;
    const antloci_core *core;
    const int32_t *sire, *dam; /* the pedigree's */
    member_state *members;
    f32x8 *passes;         /* by animal: the chance of passing on a copy; at -1, the frequency */
    f32x8 (*sums)[2];      /* by animal: of the chances of 0 and of 2 copies */
    int32_t *open, n_open; /* the members that are not fixed */
    wide_random random;
} chain;

/* As scaled_times, but a zero stays zero and never counts as the largest. */
ANTLOCI_INLINE scaled times_or_zero(scaled x, f32x8 factor)
{
    i32x8 alive = x.digits * factor > 0;
    scaled y = scaled_times(x, factor);
    return (scaled){(f32x8)((i32x8)y.digits & alive), (y.twos & alive) | (~alive & -(1 << 29))};
}

ANTLOCI_INLINE void from_parents(const chain *c, int32_t animal, f32x8 genotype[3])
{
    f32x8 sire = c->passes[c->sire[animal]];
    f32x8 dam = c->passes[c->dam[animal]];
    genotype[0] = (1.0f - sire) * (1.0f - dam);
    genotype[1] = sire * (1.0f - dam) + (1.0f - sire) * dam;
    genotype[2] = sire * dam;
}

/* A member's weights, given all others but its offspring by the animal `skipped`. */
ANTLOCI_INLINE void weigh(const chain *c, int32_t member, int32_t skipped, f32x8 weights[3])
{
    const antloci_core *core = c->core;
    int32_t animal = core->animal[member], count = core_offspring(core, member);
    const mating *matings = c->job->matings + core->meioses.start[member];
    scaled product[3] = {scaled_one(), scaled_one(), scaled_one()};
    from_parents(c, animal, weights);
    for (int g = 0; g < 3; g++)
        weights[g] *= c->members[member].possible[g];
    for (int32_t k = 0; k < count; k++) {
        int32_t meiosis = matings[k].meiosis, mate = matings[k].mate;
        const f32x8 *evidence = c->members[meiosis >> 1].evidence;
        __builtin_prefetch(c->members[matings[k + AHEAD].meiosis >> 1].evidence);
        __builtin_prefetch(c->members[matings[k + AHEAD].meiosis >> 1].evidence + 2);
        __builtin_prefetch(c->passes + matings[k + AHEAD].mate);
        if (mate == animal && meiosis & 1) {
            weights[0] *= evidence[0];
            weights[1] *= 0.25f * (evidence[0] + evidence[2]) + 0.5f * evidence[1];
            weights[2] *= evidence[2];
        } else if (mate != animal && mate != skipped) {
            f32x8 one = c->passes[mate], zero = 1.0f - one;
            f32x8 if_0 = evidence[0] * zero + evidence[1] * one;
            f32x8 if_1 = evidence[1] * zero + evidence[2] * one;
            weights[0] *= if_0;
            weights[1] *= 0.5f * (if_0 + if_1);
            weights[2] *= if_1;
        }
        if (count > 4 && (k % 4 == 3 || k == count - 1))
            for (int g = 0; g < 3; g++) {
                product[g] = times_or_zero(product[g], weights[g]);
                weights[g] = f32x8_all(1);
            }
    }
    if (count > 4)
        unscale(product, 3, 100, weights);
}

/* Returns half the genotype. */
ANTLOCI_INLINE f32x8 draw(chain *c, const f32x8 weights[3])
{
    f32x8 up_to_1 = weights[0] + weights[1];
    f32x8 point = wide_uniform(&c->random) * (up_to_1 + weights[2]);
    return __builtin_convertvector((point >= weights[0]) + (point >= up_to_1), f32x8) * -0.5f;
}

ANTLOCI_INLINE void set_genotype(chain *c, int32_t member, f32x8 half)
{
    c->passes[c->core->animal[member]] = half;
    for (int g = 0; g < 3; g++)
        c->members[member].evidence[g] = (f32x8)((half == 0.5f * (float)g) & 0x3f800000);
}

static void draw_both_parents(chain *c, const int32_t *offspring, int32_t size)
{
    const antloci_core *core = c->core;
    int32_t sire = core->parent[2 * offspring[0]], dam = core->parent[2 * offspring[0] + 1];
    f32x8 own[2][3], joint[9], weights[3];
    weigh(c, sire, core->animal[dam], own[PATERNAL]);
    weigh(c, dam, core->animal[sire], own[MATERNAL]);
    scaled product[9];
    for (int k = 0; k < 9; k++)
        product[k] = times_or_zero(times_or_zero(scaled_one(), own[0][k / 3]), own[1][k % 3]);
    for (int32_t i = 0; i < size; i++) {
        const f32x8 *evidence = c->members[offspring[i]].evidence;
        likelihood_by_parents((f32x8[4]){evidence[0], evidence[1], evidence[1], evidence[2]},
                              joint);
        for (int k = 0; k < 9; k++)
            product[k] = times_or_zero(product[k], joint[k]);
    }
    unscale(product, 9, 100, joint);
    for (int g = 0; g < 3; g++)
        weights[g] = joint[3 * g] + joint[3 * g + 1] + joint[3 * g + 2];
    set_genotype(c, sire, draw(c, weights));
    const f32x8 *is = c->members[sire].evidence;
    for (int g = 0; g < 3; g++)
        weights[g] = is[0] * joint[g] + is[1] * joint[3 + g] + is[2] * joint[6 + g];
    set_genotype(c, dam, draw(c, weights));
}

static int is_parent_of(const antloci_core *core, int32_t parent, int32_t member)
{
    return core->parent[2 * member] == parent || core->parent[2 * member + 1] == parent;
}

static void draw_large_families(chain *c, int64_t sweep)
{
    const antloci_core *core = c->core;
    const antloci_lists *members = &c->job->families.members;
    for (int32_t family = 0; family < c->job->families.count; family++) {
        const int32_t *offspring = members->items + members->start[family];
        int32_t size = members->start[family + 1] - members->start[family];
        if (size < LARGE_FAMILY)
            continue;
        int32_t sire = core->parent[2 * offspring[0]], dam = core->parent[2 * offspring[0] + 1];
        /* A sire's families take turns, so that a sweep stays linear in his offspring. */
        int32_t period = (core_offspring(core, sire) + core_offspring(core, dam)) / size / 2;
        if ((sweep + family) % period == 0 && sire != dam && !c->members[sire].is_fixed &&
            !c->members[dam].is_fixed && !is_parent_of(core, sire, dam) &&
            !is_parent_of(core, dam, sire))
            draw_both_parents(c, offspring, size);
    }
}

/* A childless member is drawn only for the sake of its offspring outside the core. */
static void sweep_core(chain *c, int keeping)
{
    for (int32_t k = 0; k < c->n_open; k++) {
        int32_t member = c->open[k], animal = c->core->animal[member];
        f32x8 weights[3];
        weigh(c, member, -2, weights);
        f32x8 half = draw(c, weights);
        if (core_offspring(c->core, member))
            set_genotype(c, member, half);
        c->passes[animal] = half;
        if (!keeping)
            continue;
        normalise(weights, 3, 0);
        c->sums[animal][0] += weights[0];
        c->sums[animal][1] += weights[2];
    }
}

static void drop_outside_core(chain *c)
{
    const int32_t *start = c->job->outside.start, *animals = c->job->outside.items;
    const int32_t n_parents = start[1], count = start[2];
    chain local = *c; /* so that its pointers and its stream stay in registers */
    for (int32_t k = 0; k < count; k++) {
        int32_t animal = animals[k];
        f32x8 weights[3];
        from_parents(&local, animal, weights);
        local.sums[animal][0] += weights[0];
        local.sums[animal][1] += weights[2];
        if (k < n_parents)
            local.passes[animal] = draw(&local, weights);
    }
    c->random = local.random;
}

/* A heterozygote fits every relative, so starting as one wherever that is possible is valid. */
static void start_chain(chain *c, int32_t first_locus, int lanes)
{
    static const int sets[3] = {NO_COPY, ONE_COPY, TWO_COPIES};
    const antloci_sampling *s = c->job->sampling;
    for (int lane = 0; lane < LANES; lane++)
        c->passes[-1][lane] =
            (float)fmin(fmax(s->frequency[first_locus + lane % lanes], 1e-6), 1 - 1e-6);
    for (int32_t member = 0; member < c->core->size; member++) {
        member_state *state = c->members + member;
        const uint8_t *possible =
            s->possible + (size_t)c->core->animal[member] * c->core->calls->n_loci + first_locus;
        f32x8 half;
        state->is_fixed = 1;
        for (int lane = 0; lane < LANES; lane++) {
            int open = possible[lane % lanes];
            for (int g = 0; g < 3; g++)
                state->possible[g][lane] = (open & sets[g]) != 0;
            half[lane] = open & ONE_COPY ? 0.5f : open == TWO_COPIES;
            state->is_fixed &= alleles_known(open) == 2;
        }
        if (!state->is_fixed)
            c->open[c->n_open++] = member;
        set_genotype(c, member, half);
        if (!core_offspring(c->core, member))
            memcpy(state->evidence, state->possible, sizeof state->evidence);
    }
}

static void move_sums_out(chain *c, int32_t first_locus, int lanes, int32_t draws)
{
    const antloci_sampling *s = c->job->sampling;
    for (int32_t animal = 0; animal < c->core->pedigree->n_animals; animal++) {
        float *out = s->probabilities + 3 * ((size_t)animal * c->core->calls->n_loci + first_locus);
        int32_t member = c->core->member[animal];
        if (member >= 0 && c->members[member].is_fixed) {
            store_probabilities(c->members[member].possible, lanes, out);
            continue;
        }
        f32x8 *sums = c->sums[animal];
        f32x8 by_genotype[3] = {sums[0], f32x8_max((float)draws - sums[0] - sums[1], f32x8_all(0)),
                                sums[1]};
        for (int lane = 0; lane < lanes; lane++)
            for (int g = 0; g < 3; g++)
                out[3 * lane + g] += by_genotype[g][lane] / (float)s->draws;
        sums[0] = sums[1] = f32x8_all(0);
    }
}

static antloci_status run_chain(void *data, int64_t tile, int thread)
{
    gibbs_job *job = data;
    const antloci_sampling *s = job->sampling;
    size_t n = (size_t)s->core->pedigree->n_animals;
    antloci_context inner = stoppable_context(&job->stop, thread);
    chain c = {.job = job,
               .core = s->core,
               .sire = s->core->pedigree->sire,
               .dam = s->core->pedigree->dam,
               .members = job->members + (size_t)thread * s->core->size,
               .passes = job->passes + thread * (n + 1) + 1,
               .sums = job->sums + thread * n,
               .open = job->open + (size_t)thread * s->core->size,
               .random = wide_stream(s->seed, (uint64_t)tile)};
    int32_t first_locus = (int32_t)tile * LANES;
    int lanes = at_most(s->core->calls->n_loci - first_locus, LANES);
    start_chain(&c, first_locus, lanes);
    for (int64_t sweep = 0, kept = 0; kept < s->draws; sweep++) {
        if (antloci_poll(&inner, -1))
            return ANTLOCI_CANCELLED;
        draw_large_families(&c, sweep);
        sweep_core(&c, sweep >= s->burn_in);
        if (sweep < s->burn_in)
            continue;
        drop_outside_core(&c);
        if (++kept % DRAWS_PER_SUM == 0 || kept == s->draws)
            move_sums_out(&c, first_locus, lanes, (int32_t)((kept - 1) % DRAWS_PER_SUM) + 1);
    }
    return ANTLOCI_OK;
}

static mating *list_matings(antloci_arena *arena, const antloci_core *core)
{
    int32_t count = core->meioses.start[core->size];
    mating *matings = ANTLOCI_TAKE(arena, mating, (size_t)count + AHEAD);
    for (int32_t k = 0; matings && k < count; k++) {
        int32_t meiosis = core->meioses.items[k], mate = core->parent[meiosis ^ 1];
        matings[k] = (mating){meiosis, mate < 0 ? -1 : core->animal[mate]};
    }
    return matings;
}

antloci_status ANTLOCI_KERNEL(antloci_run_gibbs)(const antloci_sampling *s, antloci_arena *arena)
{
    const antloci_pedigree *pedigree = s->core->pedigree;
    int32_t tiles = (s->core->calls->n_loci + LANES - 1) / LANES;
    size_t threads = (size_t)at_most(tiles, antloci_threads(s->context)), n = pedigree->n_animals;
    gibbs_job job = {s, .families = antloci_list_families(arena, s->core)};
    job.members = ANTLOCI_TAKE(arena, member_state, s->core->size * threads);
    job.matings = list_matings(arena, s->core);
    job.stop.outer = s->context;
    job.passes = ANTLOCI_TAKE(arena, f32x8, (n + 1) * threads);
    job.sums = antloci_arena_take(arena, n * threads, sizeof *job.sums);
    job.open = ANTLOCI_TAKE(arena, int32_t, threads * s->core->size);
    int32_t *kind = ANTLOCI_TAKE(arena, int32_t, n);
    for (int32_t i = 0; !arena->failed && i < pedigree->n_animals; i++) {
        kind[i] = s->core->member[i] < 0 ? 1 : -1;
        for (int32_t meiosis = 2 * i; meiosis < 2 * i + 2; meiosis++)
            if (parent_in(pedigree, meiosis) >= 0 && kind[parent_in(pedigree, meiosis)] == 1)
                kind[parent_in(pedigree, meiosis)] = 0;
    }
    job.outside = antloci_group(arena, kind, pedigree->n_animals, 2);
    if (arena->failed)
        return ANTLOCI_NO_MEMORY;
    return antloci_parallel_for(s->context, tiles, run_chain, &job);
}
