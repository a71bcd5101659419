/* Inbreeding is half the relationship between the parents. Colleau's two passes give a sire's
 * relationship with all his mates at once; they run over the ancestors of those animals only, and
 * for several sires of one generation side by side. */
#include <string.h>

#include "base/parallel.h"
#include "pedigree/structure.h"

enum { SIRES = 8 };
/* An ancestor that passed on less than this share cannot move a coefficient. */
static const float NEGLIGIBLE = 1e-18f;

typedef struct parents {
    int32_t animal[2], generation[2];
    double variance; /* of their offspring about their mean, once its generation is reached */
} parents;

typedef struct ancestor {
    int32_t animal, parent_rows[2];
    float share;
    double variance;
} ancestor;

/* One thread's ancestors. Each generation has a run of rows, and fills it from the front. Rows
 * count from 1; row 0 stands for an unknown parent. */
typedef struct tracer {
    int32_t *row_of;                     /* by animal, from -1; 0 until it is traced */
    int32_t *filled;                     /* by generation */
    uint64_t *waiting, *waiting_words;   /* a bit for each generation, and for each word of those */
    int32_t *generations, n_generations; /* those that were traced, latest first */
    ancestor *ancestors;                 /* by row */
    double (*rows)[SIRES];
} tracer;

typedef struct inbreeding_job {
    const antloci_pedigree *pedigree;
    antloci_lists offspring; /* by sire, of matings with another known animal */
    antloci_lists generations;
    int32_t last_generation;
    const parents *parents;
    const int32_t *sires;
    int32_t n_sires;
    tracer *tracers;
    double *inbreeding;
} inbreeding_job;

static int32_t first_row(const inbreeding_job *job, int32_t generation)
{
    return 1 + job->generations.start[generation];
}

/* Returns the parent's row. Whether the parent is new cannot be foreseen, so nothing branches on
 * that. */
static inline int32_t await(const inbreeding_job *job, tracer *t, const parents *of, int side,
                            float share)
{
    int32_t animal = of->animal[side], generation = of->generation[side];
    int32_t known = t->row_of[animal], filled = t->filled[generation];
    int32_t is_new = !known & (animal >= 0);
    int32_t row = known | ((first_row(job, generation) + filled) & -is_new);
    if (!filled) {
        t->waiting[generation >> 6] |= 1ull << (generation & 63);
        t->waiting_words[generation >> 12] |= 1ull << (generation >> 6 & 63);
    }
    t->filled[generation] = filled + is_new;
    t->row_of[t->ancestors[row].animal = animal] = row;
    t->ancestors[row].share += share;
    return row;
}

static void trace_generation(const inbreeding_job *job, tracer *t, int32_t generation)
{
    t->generations[t->n_generations++] = generation;
    ancestor *first = t->ancestors + first_row(job, generation),
             *end = first + t->filled[generation];
    memset(t->rows + first_row(job, generation), 0, (size_t)(end - first) * sizeof *t->rows);
    for (ancestor *a = first; generation && a < end; a++) {
        if (end - a > 8)
            __builtin_prefetch(job->parents + a[8].animal);
        a->variance = job->parents[a->animal].variance;
        for (int side = PATERNAL; side <= MATERNAL && a->share > NEGLIGIBLE; side++)
            a->parent_rows[side] = await(job, t, job->parents + a->animal, side, a->share / 2);
    }
}

/* Adds the ancestors of the animals that are waiting. */
static void trace(const inbreeding_job *job, tracer *t)
{
    t->n_generations = 0;
    for (int32_t top = job->last_generation >> 12; top >= 0; top--)
        while (t->waiting_words[top]) {
            int32_t word = top << 6 | (63 - __builtin_clzll(t->waiting_words[top]));
            while (t->waiting[word]) {
                int32_t generation = word << 6 | (63 - __builtin_clzll(t->waiting[word]));
                t->waiting[word] ^= 1ull << (generation & 63);
                trace_generation(job, t, generation);
            }
            t->waiting_words[top] ^= 1ull << (word & 63);
        }
}

static int is_zero(const double *row)
{
    double half[SIRES / 2];
    for (int lane = 0; lane < SIRES / 2; lane++)
        half[lane] = row[lane] + row[SIRES / 2 + lane];
    return (half[0] + half[2]) + (half[1] + half[3]) < NEGLIGIBLE;
}

static void pass_up(const inbreeding_job *job, tracer *t, int32_t generation)
{
    int32_t first = first_row(job, generation);
    for (int32_t r = first; generation && r < first + t->filled[generation]; r++) {
        /* Only the sires' ancestors pass this test, and their parents' inbreeding is known. */
        if (is_zero(t->rows[r]))
            continue;
        const ancestor *a = t->ancestors + r;
        double *sire = t->rows[a->parent_rows[PATERNAL]], *dam = t->rows[a->parent_rows[MATERNAL]];
        double variance = a->variance;
        for (int lane = 0; lane < SIRES; lane++) {
            double share = t->rows[r][lane];
            sire[lane] += share / 2;
            dam[lane] += share / 2;
            t->rows[r][lane] = share * variance;
        }
    }
}

static void pass_down(const inbreeding_job *job, tracer *t, int32_t generation)
{
    int32_t first = first_row(job, generation);
    for (int32_t r = first; generation && r < first + t->filled[generation]; r++) {
        const double *sire = t->rows[t->ancestors[r].parent_rows[PATERNAL]];
        const double *dam = t->rows[t->ancestors[r].parent_rows[MATERNAL]];
        double *restrict row = t->rows[r];
        for (int lane = 0; lane < SIRES; lane++)
            row[lane] += (sire[lane] + dam[lane]) / 2;
    }
}

static void forget(const inbreeding_job *job, tracer *t, int32_t generation)
{
    ancestor *first = t->ancestors + first_row(job, generation);
    for (int32_t k = 0; k < t->filled[generation]; k++)
        t->row_of[first[k].animal] = 0;
    memset(first, 0, t->filled[generation] * sizeof *first);
    t->filled[generation] = 0;
}

static antloci_status relate_sires(void *data, int64_t block, int thread)
{
    const inbreeding_job *job = data;
    const int32_t *sires = job->sires + block * SIRES, *start = job->offspring.start;
    int lanes = at_most(job->n_sires - block * SIRES, SIRES);
    tracer own = job->tracers[thread], *t = &own;
    for (int lane = 0; lane < lanes; lane++)
        for (int32_t k = start[sires[lane]]; k < start[sires[lane] + 1]; k++)
            for (int side = PATERNAL; side <= MATERNAL; side++)
                await(job, t, job->parents + job->offspring.items[k], side, 1);
    trace(job, t);
    for (int lane = 0; lane < lanes; lane++)
        t->rows[t->row_of[sires[lane]]][lane] = 1;
    for (int32_t k = 0; k < t->n_generations; k++)
        pass_up(job, t, t->generations[k]);
    memset(t->rows, 0, sizeof *t->rows);
    for (int32_t k = t->n_generations - 1; k >= 0; k--)
        pass_down(job, t, t->generations[k]);
    for (int lane = 0; lane < lanes; lane++)
        for (int32_t k = start[sires[lane]]; k < start[sires[lane] + 1]; k++) {
            int32_t animal = job->offspring.items[k];
            double related = t->rows[t->row_of[job->pedigree->dam[animal]]][lane];
            job->inbreeding[animal] = related < 2 ? related / 2 : 1;
        }
    for (int32_t k = 0; k < t->n_generations; k++)
        forget(job, t, t->generations[k]);
    return ANTLOCI_OK;
}

static tracer *new_tracers(antloci_arena *arena, int count, size_t n, size_t generations)
{
    tracer *tracers = ANTLOCI_TAKE(arena, tracer, count);
    for (int thread = 0; !arena->failed && thread < count; thread++) {
        tracer *t = tracers + thread;
        int32_t *row_of = ANTLOCI_TAKE(arena, int32_t, n + 1);
        t->row_of = row_of ? row_of + 1 : NULL;
        t->filled = ANTLOCI_TAKE(arena, int32_t, generations);
        t->waiting = ANTLOCI_TAKE(arena, uint64_t, generations / 64 + 1);
        t->waiting_words = ANTLOCI_TAKE(arena, uint64_t, generations / 4096 + 1);
        t->generations = ANTLOCI_TAKE(arena, int32_t, generations);
        t->ancestors = ANTLOCI_TAKE(arena, ancestor, n + 1);
        t->rows = antloci_arena_take(arena, n + 1, sizeof *t->rows);
    }
    return tracers;
}

static antloci_status by_generation(const antloci_context *context, antloci_arena *arena,
                                    const antloci_pedigree *pedigree, double *inbreeding)
{
    const int32_t n = pedigree->n_animals, *sire = pedigree->sire, *dam = pedigree->dam;
    int32_t *keys = ANTLOCI_TAKE(arena, int32_t, n);
    parents *parents_of = ANTLOCI_TAKE(arena, parents, n);
    if (arena->failed)
        return ANTLOCI_NO_MEMORY;
    for (int32_t i = 0; i < n; i++)
        keys[i] = dam[i] < 0 || dam[i] == sire[i] ? -1 : sire[i];
    inbreeding_job job = {pedigree, antloci_group(arena, keys, n, n), .parents = parents_of,
                          .sires = keys, .inbreeding = inbreeding};
    antloci_generations(pedigree, keys);
    for (int32_t i = 0; i < n; i++) {
        parents_of[i] = (parents){
            {sire[i], dam[i]}, {sire[i] < 0 ? 0 : keys[sire[i]], dam[i] < 0 ? 0 : keys[dam[i]]}, 0};
        job.last_generation = keys[i] > job.last_generation ? keys[i] : job.last_generation;
    }
    job.generations = antloci_group(arena, keys, n, job.last_generation + 1);
    job.tracers =
        new_tracers(arena, antloci_threads(context), (size_t)n, (size_t)job.last_generation + 1);
    if (arena->failed)
        return ANTLOCI_NO_MEMORY;

    memset(inbreeding, 0, n * sizeof *inbreeding);
    antloci_status status = ANTLOCI_OK;
    for (const int32_t *start = job.generations.start; *start < n && !status; start++) {
        job.n_sires = 0;
        for (int32_t k = start[0]; k < start[1]; k++) {
            int32_t animal = job.generations.items[k];
            parents_of[animal].variance = mendelian_variance(pedigree, inbreeding, animal);
            if (sire[animal] >= 0 && sire[animal] == dam[animal])
                inbreeding[animal] = (1 + inbreeding[sire[animal]]) / 2;
            if (job.offspring.start[animal] < job.offspring.start[animal + 1])
                keys[job.n_sires++] = animal;
        }
        status = antloci_parallel_span(context, (job.n_sires + SIRES - 1) / SIRES, relate_sires,
                                       &job, (double)start[0] / n, (double)start[1] / n);
    }
    return status;
}

antloci_status antloci_inbreeding(const antloci_context *context, const antloci_pedigree *pedigree,
                                  double *inbreeding)
{
    if (!antloci_pedigree_valid(pedigree) || !inbreeding)
        return ANTLOCI_BAD_ARGUMENT;
    antloci_arena arena = {0};
    antloci_status status = by_generation(context, &arena, pedigree, inbreeding);
    antloci_arena_free(&arena);
    return status;
}
