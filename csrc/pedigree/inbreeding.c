/* Inbreeding is half the relationship between the parents. Colleau's two passes give a sire's
 * relationship with all his mates at once; they run over the ancestors of those animals only, and
 * for several sires of one generation side by side. */
#include <string.h>

#include "base/parallel.h"
#include "pedigree/structure.h"

enum { SIRES = 8 };
/* An ancestor that passed on less than this share cannot move a coefficient. */
static const float NEGLIGIBLE = 1e-18f;

typedef struct tracer {
    uint64_t *waiting, *waiting_words; /* a bit for each animal, and for each word of those */
    struct {
        float share;
        int32_t row; /* from 1; row 0 stands for an unknown parent */
    } *seen;
    int32_t *traced; /* by row, youngest first */
    double (*rows)[SIRES];
} tracer;

typedef struct inbreeding_job {
    const antloci_pedigree *pedigree;
    antloci_lists offspring; /* by sire, of matings with another known animal */
    const int32_t *sires;
    int32_t n_sires;
    tracer *tracers;
    double *inbreeding;
} inbreeding_job;

static void await(tracer *t, int32_t animal, float share)
{
    t->waiting[animal >> 6] |= 1ull << (animal & 63);
    t->waiting_words[animal >> 12] |= 1ull << (animal >> 6 & 63);
    t->seen[animal].share += share;
}

/* Lists the waiting animals and their ancestors, and returns the last row. */
static int32_t trace(tracer *t, const antloci_pedigree *pedigree)
{
    int32_t count = 0;
    for (int32_t top = pedigree->n_animals >> 12; top >= 0; top--)
        while (t->waiting_words[top]) {
            int32_t word = top << 6 | (63 - __builtin_clzll(t->waiting_words[top]));
            while (t->waiting[word]) {
                int32_t animal = word << 6 | (63 - __builtin_clzll(t->waiting[word]));
                t->waiting[word] ^= 1ull << (animal & 63);
                t->traced[t->seen[animal].row = ++count] = animal;
                float share = t->seen[animal].share / 2;
                if (share > NEGLIGIBLE && pedigree->sire[animal] >= 0)
                    await(t, pedigree->sire[animal], share);
                if (share > NEGLIGIBLE && pedigree->dam[animal] >= 0)
                    await(t, pedigree->dam[animal], share);
            }
            t->waiting_words[top] ^= 1ull << (word & 63);
        }
    return count;
}

static double *row_of(const tracer *t, int32_t animal)
{
    return t->rows[animal < 0 ? 0 : t->seen[animal].row];
}

static int is_zero(const double *row)
{
    double sum = 0;
    for (int lane = 0; lane < SIRES; lane++)
        sum += row[lane];
    return sum < NEGLIGIBLE;
}

static antloci_status relate_sires(void *data, int64_t block, int thread)
{
    const inbreeding_job *job = data;
    const antloci_pedigree *pedigree = job->pedigree;
    const int32_t *sires = job->sires + block * SIRES, *start = job->offspring.start;
    int lanes = at_most(job->n_sires - block * SIRES, SIRES);
    tracer *t = job->tracers + thread;
    for (int lane = 0; lane < lanes; lane++) {
        await(t, sires[lane], 1);
        for (int32_t k = start[sires[lane]]; k < start[sires[lane] + 1]; k++)
            await(t, pedigree->dam[job->offspring.items[k]], 1);
    }
    int32_t count = trace(t, pedigree);
    memset(t->rows, 0, ((size_t)count + 1) * sizeof *t->rows);
    for (int lane = 0; lane < lanes; lane++)
        row_of(t, sires[lane])[lane] = 1;
    for (int32_t r = 1; r <= count; r++) {
        /* Only the sires' ancestors pass this test, and their parents' inbreeding is known. */
        if (is_zero(t->rows[r]))
            continue;
        int32_t animal = t->traced[r];
        double *sire = row_of(t, pedigree->sire[animal]), *dam = row_of(t, pedigree->dam[animal]);
        double variance = mendelian_variance(pedigree, job->inbreeding, animal);
        for (int lane = 0; lane < SIRES; lane++) {
            double share = t->rows[r][lane];
            sire[lane] += share / 2;
            dam[lane] += share / 2;
            t->rows[r][lane] = share * variance;
        }
    }
    memset(t->rows, 0, sizeof *t->rows);
    for (int32_t r = count; r >= 1; r--) {
        const double *sire = row_of(t, pedigree->sire[t->traced[r]]);
        const double *dam = row_of(t, pedigree->dam[t->traced[r]]);
        double *restrict row = t->rows[r];
        for (int lane = 0; lane < SIRES; lane++)
            row[lane] += (sire[lane] + dam[lane]) / 2;
    }
    for (int lane = 0; lane < lanes; lane++)
        for (int32_t k = start[sires[lane]]; k < start[sires[lane] + 1]; k++) {
            int32_t animal = job->offspring.items[k];
            double related = row_of(t, pedigree->dam[animal])[lane];
            job->inbreeding[animal] = related < 2 ? related / 2 : 1;
        }
    for (int32_t r = 1; r <= count; r++)
        memset(t->seen + t->traced[r], 0, sizeof *t->seen);
    return ANTLOCI_OK;
}

static tracer *new_tracers(antloci_arena *arena, int count, size_t n)
{
    tracer *tracers = ANTLOCI_TAKE(arena, tracer, count);
    for (tracer *t = tracers; tracers && t < tracers + count; t++) {
        t->waiting = ANTLOCI_TAKE(arena, uint64_t, n / 64 + 1);
        t->waiting_words = ANTLOCI_TAKE(arena, uint64_t, n / 4096 + 1);
        t->seen = antloci_arena_take(arena, n, sizeof *t->seen);
        t->traced = ANTLOCI_TAKE(arena, int32_t, n + 1);
        t->rows = antloci_arena_take(arena, n + 1, sizeof *t->rows);
    }
    return tracers;
}

static antloci_status by_generation(const antloci_context *context, antloci_arena *arena,
                                    const antloci_pedigree *pedigree, double *inbreeding)
{
    const int32_t n = pedigree->n_animals, *sire = pedigree->sire, *dam = pedigree->dam;
    int32_t *keys = ANTLOCI_TAKE(arena, int32_t, n);
    if (!keys)
        return ANTLOCI_NO_MEMORY;
    for (int32_t i = 0; i < n; i++)
        keys[i] = dam[i] < 0 || dam[i] == sire[i] ? -1 : sire[i];
    inbreeding_job job = {pedigree, antloci_group(arena, keys, n, n), .sires = keys,
                          .inbreeding = inbreeding};
    antloci_generations(pedigree, keys);
    antloci_lists generations = antloci_group(arena, keys, n, n);
    job.tracers = new_tracers(arena, antloci_threads(context), (size_t)n);
    if (arena->failed)
        return ANTLOCI_NO_MEMORY;

    memset(inbreeding, 0, n * sizeof *inbreeding);
    antloci_status status = ANTLOCI_OK;
    for (const int32_t *start = generations.start; *start < n && !status; start++) {
        job.n_sires = 0;
        for (int32_t k = start[0]; k < start[1]; k++) {
            int32_t animal = generations.items[k];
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
