/* Peeling along a chromosome: the layout, and the order of visits. */
#include "pedigree/peel_linked.h"

#include <math.h>

#include "base/parallel.h"

static const float FIRST_DAMPED_STEP = 0.6f;
/* A phase that starts from a lean needs these to grow, however little else still moves. */
enum { FEWEST_ITERATIONS = FREQUENCY_STEPS };
enum { SMALLEST_SIBSHIP = 4 };
static const double WORST_FIT = -30; /* log-likelihood, against no linkage, of a usable map */
enum { WORTH_THREADS = 20000 /* steps in a generation */ };

static antloci_status sweep(linked_job *job, int downward, double done)
{
    antloci_status status = ANTLOCI_OK;
    for (int32_t i = 0; i < job->n_generations && !status; i++) {
        const int32_t *start = job->generations.start + (downward ? i : job->n_generations - 1 - i);
        job->visiting = job->generations.items + start[0];
        job->n_visiting = start[1] - start[0];
        antloci_context context =
            job->peeling->context ? *job->peeling->context : (antloci_context){0};
        if ((int64_t)job->n_visiting * job->length < WORTH_THREADS)
            context.threads = 1;
        status = antloci_parallel_span(
            &context, (job->n_visiting + VISITS_PER_TASK - 1) / VISITS_PER_TASK,
            ANTLOCI_DISPATCH(&context, antloci_visit_animals), job, done, done);
    }
    return status;
}

static void update_frequencies(const linked_job *job)
{
    chain_step *sums = memset(job->workspaces->chain, 0, job->length * sizeof(chain_step));
    for (int32_t meiosis = 0; meiosis < 2 * job->core->size; meiosis++) {
        const gamete *g = gametes_of(job, meiosis);
        for (int32_t k = 0; job->core->parent[meiosis] < 0 && k < job->length; k++)
            sums[k].evidence += founder_slope(g[k].down, 1.0f - g[k].up, g[k].up);
    }
    for (int32_t k = 0; k < job->length; k++)
        step_frequency(job->searches + k, sums[k].evidence);
    for (int32_t meiosis = 0; meiosis < 2 * job->core->size; meiosis++)
        for (int32_t k = 0; job->core->parent[meiosis] < 0 && k < job->length; k++)
            gametes_of(job, meiosis)[k].down = job->searches[k].frequency;
}

static void lay_out_map(linked_job *job)
{
    const double *position = job->peeling->options.position;
    for (int32_t locus = 0; locus < LANES * job->length; locus++) {
        int32_t lane = locus / job->length, k = locus % job->length;
        float morgans = 0;
        if (locus + 1 < job->core->calls->n_loci)
            morgans = (float)fmin((position[locus + 1] - position[locus]) / 100, 10);
        /* Haldane's map function. */
        job->recombination[k][lane] = 1e-6f + (1 - f32x8_exp(f32x8_all(-2 * morgans))[0]) / 2;
        start_frequency(job->searches + k, lane, job->peeling, locus);
    }
}

static void lay_out_animals(linked_job *job, int32_t *generation, int32_t *n_calls)
{
    const antloci_core *core = job->core;
    for (int32_t member = 0; member < core->size; member++) {
        int8_t *calls = (int8_t *)(job->calls + (size_t)member * job->length);
        for (int32_t lane = 0, locus = 0; lane < LANES; lane++)
            for (int32_t k = 0; k < job->length; k++) {
                calls[LANES * k + lane] = (int8_t)core_call(core, member, locus++);
                n_calls[member] += calls[LANES * k + lane] >= 0;
            }
        job->anchor[member] = -1;
        for (int32_t meiosis = 2 * member; meiosis < 2 * member + 2; meiosis++) {
            for (int32_t k = 0; k < job->length; k++)
                gametes_of(job, meiosis)[k] =
                    (gamete){job->searches[k].frequency, f32x8_all(0.5f), f32x8_all(0.5f)};
            int32_t parent = core->parent[meiosis];
            if (parent < 0)
                continue;
            if (generation[member] <= generation[parent])
                generation[member] = generation[parent] + 2;
            if (job->anchor[parent] < 0 || n_calls[member] > n_calls[job->anchor[parent] >> 1])
                job->anchor[parent] = meiosis;
        }
        if (job->n_generations <= generation[member])
            job->n_generations = generation[member] + 1;
    }
}

static void start_sibship(linked_job *job, antloci_arena *arena, sibship *family)
{
    size_t length = (size_t)job->length;
    family->steps = antloci_arena_take(arena, length, sizeof *family->steps);
    f32x8(*evidence)[4] = antloci_arena_take(arena, family->size * length, sizeof *evidence);
    for (size_t k = 0; !arena->failed && k < length; k++)
        for (int g = 0; g < 4; g++) {
            family->steps[k].to[PATERNAL][g] = family->steps[k].to[MATERNAL][g] = f32x8_all(0.25f);
            for (int32_t i = 0; i < family->size; i++) {
                job->evidence[family->offspring[i]] = evidence + i * length;
                evidence[i * length + k][g] = f32x8_all(0.25f);
            }
        }
}

/* Returns their number, and puts each just before its offspring's generation. */
static int32_t find_sibships(linked_job *job, antloci_arena *arena, const int32_t *n_calls,
                             int32_t *generation)
{
    const antloci_core *core = job->core;
    antloci_families families = antloci_list_families(arena, core);
    job->sibships = ANTLOCI_TAKE(arena, sibship, core->size / SMALLEST_SIBSHIP);
    job->evidence = antloci_arena_take(arena, core->size, sizeof *job->evidence);
    int32_t *of_side = ANTLOCI_TAKE(arena, int32_t, core->size), count = 0;
    int32_t *of_meiosis = ANTLOCI_TAKE(arena, int32_t, 2 * (size_t)core->size);
    for (int32_t f = 0; !arena->failed && f < families.count; f++) {
        const int32_t *start = families.members.start + f;
        sibship family = {families.members.items + start[0], start[1] - start[0], NULL};
        const int32_t *parents = core->parent + 2 * family.offspring[0];
        if (family.size < SMALLEST_SIBSHIP || parents[0] == parents[1] ||
            fmax(n_calls[parents[0]], n_calls[parents[1]]) > 0.9 * core->calls->n_loci)
            continue;
        start_sibship(job, arena, &family);
        memcpy(of_side + 2 * count, parents, 2 * sizeof *parents);
        generation[core->size + count] = generation[family.offspring[0]] - 1;
        job->sibships[count++] = family;
    }
    for (int32_t meiosis = 0; !arena->failed && meiosis < 2 * core->size; meiosis++)
        of_meiosis[meiosis] = job->evidence[meiosis >> 1] ? -1 : core->parent[meiosis];
    job->meioses = antloci_group(arena, of_meiosis, 2 * core->size, core->size);
    job->sides = antloci_group(arena, of_side, 2 * count, core->size);
    return count;
}

static antloci_status start_job(linked_job *job, antloci_arena *arena)
{
    size_t size = (size_t)job->core->size, length = (size_t)job->length;
    int threads = antloci_threads(job->peeling->context);
    job->recombination = ANTLOCI_TAKE(arena, f32x8, length);
    job->searches = ANTLOCI_TAKE(arena, frequency_search, length);
    job->calls = antloci_arena_take(arena, size, length * sizeof(i8x8));
    job->gametes = antloci_arena_take(arena, 2 * size, length * sizeof(gamete));
    job->anchor = ANTLOCI_TAKE(arena, int32_t, size);
    job->change = ANTLOCI_TAKE(arena, float, 2 * size);
    job->fit = ANTLOCI_TAKE(arena, float, 2 * size);
    job->workspaces = ANTLOCI_TAKE(arena, workspace, threads);
    for (int thread = 0; !arena->failed && thread < threads; thread++) {
        workspace *w = job->workspaces + thread;
        w->animal = ANTLOCI_TAKE(arena, animal_step, length);
        w->pair = ANTLOCI_TAKE(arena, pair_step, length);
        w->chain = ANTLOCI_TAKE(arena, chain_step, length);
        w->carries = antloci_arena_take(arena, length, sizeof *w->carries);
    }
    int32_t *generation = ANTLOCI_TAKE(arena, int32_t, 2 * size);
    int32_t *n_calls = ANTLOCI_TAKE(arena, int32_t, size);
    if (arena->failed)
        return ANTLOCI_NO_MEMORY;
    lay_out_map(job);
    lay_out_animals(job, generation, n_calls);
    int32_t n_sibships = find_sibships(job, arena, n_calls, generation);
    job->generations =
        antloci_group(arena, generation, job->core->size + n_sibships, job->n_generations);
    return arena->failed ? ANTLOCI_NO_MEMORY : ANTLOCI_OK;
}

static double mean_change(const linked_job *job)
{
    double sum = 0, meioses = job->core->meioses.start[job->core->size];
    for (int32_t meiosis = 0; meiosis < 2 * job->core->size; meiosis++)
        sum += job->change[meiosis];
    return sum / fmax(meioses * LANES * job->length, 1);
}

antloci_status antloci_peel_linked(antloci_peeling *peeling, antloci_arena *arena)
{
    const antloci_peel_options *o = &peeling->options;
    int32_t n_loci = peeling->core->calls->n_loci, iterations = 0, converged = 0;
    linked_job job = {peeling, peeling->core, (n_loci + LANES - 1) / LANES, .step = 1,
                      .lean = 0.5f};
    antloci_status status = start_job(&job, arena);
    for (double earlier = 1; !status && !converged && iterations < o->max_iterations;) {
        double done = (double)iterations / (iterations + FEWEST_ITERATIONS);
        if ((status = sweep(&job, 1, done)) || (status = sweep(&job, 0, done)))
            break;
        if (!o->frequency && iterations < FREQUENCY_STEPS)
            update_frequencies(&job);
        double change = mean_change(&job);
        converged = ++iterations >= FEWEST_ITERATIONS && change <= o->tolerance;
        if (iterations == 1)
            job.step = FIRST_DAMPED_STEP;
        else if (iterations > FEWEST_ITERATIONS && change > 0.9 * earlier &&
                 job.step > SHORTEST_STEP)
            job.step *= 0.8f;
        /* The lean waits for the real evidence on phase, and is gone well before the end. */
        job.lean = iterations >= 2 && iterations < 4 ? 0.55f : 0.5f;
        earlier = change;
    }
    job.judging = 1;
    if (status || (status = sweep(&job, 1, 1)))
        return status;
    double fit = 0;
    for (int32_t meiosis = 0; meiosis < 2 * job.core->size; meiosis++)
        fit += job.fit[meiosis];
    if (!(peeling->result.linked = fit > WORST_FIT))
        return ANTLOCI_OK;
    for (int32_t locus = 0; locus < n_loci; locus++) {
        if (!o->frequency)
            peeling->result.frequency[locus] =
                job.searches[locus % job.length].frequency[locus / job.length];
        peeling->result.iterations[locus] = iterations;
        peeling->result.converged[locus] = (uint8_t)converged;
    }
    job.writing = 1;
    return sweep(&job, 1, 1);
}
