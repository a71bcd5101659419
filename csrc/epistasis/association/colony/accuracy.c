#include "epistasis/association/colony/accuracy.h"

#include "base/parallel.h"

enum { FEWEST_SAMPLES = 2 /* a smaller group is dropped */, SETS_PER_TASK = 1024, MAX_SIZE = 8 };

antloci_status antloci_accuracy_init(const antloci_context *context, antloci_accuracy *accuracy,
                                     const uint8_t *packed, int32_t n_snps, int32_t n_samples,
                                     const int32_t *groups, int32_t n_strata, int32_t size)
{
    *accuracy = (antloci_accuracy){.context = context, .size = size};
    antloci_arena *arena = &accuracy->arena;
    antloci_planes *planes = &accuracy->planes;
    antloci_status status = size < 1 || size > MAX_SIZE
                                ? ANTLOCI_BAD_ARGUMENT
                                : antloci_planes_init(context, planes, arena, packed, n_snps,
                                                      n_samples, groups, 2 * n_strata);
    if (status)
        return status;
    int threads = antloci_threads(context);
    accuracy->risk = ANTLOCI_TAKE(arena, double, n_strata);
    accuracy->counts = ANTLOCI_TAKE(arena, int32_t *, threads);
    accuracy->work = ANTLOCI_TAKE(arena, uint64_t *, threads);
    for (int thread = 0; !arena->failed && thread < threads; thread++) {
        accuracy->counts[thread] =
            ANTLOCI_TAKE(arena, int32_t, (size_t)planes->n_groups *antloci_cells(size));
        accuracy->work[thread] = ANTLOCI_TAKE(arena, uint64_t, (size_t)size * planes->words);
    }
    for (int32_t stratum = 0; !arena->failed && stratum < n_strata; stratum++) {
        const int32_t *word = planes->first_word + 2 * stratum, *place = planes->first_place;
        double samples = place[word[2]] - place[word[0]];
        accuracy->risk[stratum] = samples ? (place[word[2]] - place[word[1]]) / samples : 0;
    }
    return arena->failed ? ANTLOCI_NO_MEMORY : ANTLOCI_OK;
}

/* With strata, a combination shifts each stratum's risk by its own excess of cases. `counts` is
 * the combination's entry for the first group. */
static int32_t correct_within_strata(const antloci_accuracy *accuracy, const int32_t *counts,
                                     size_t cells, int32_t *samples)
{
    size_t n_strata = (size_t)accuracy->planes.n_groups / 2;
    double excess = 0;
    int32_t correct = *samples = 0;
    for (size_t s = 0; s < n_strata; s++) {
        int32_t controls = counts[2 * s * cells], cases = counts[(2 * s + 1) * cells];
        *samples += controls + cases;
        excess += cases - accuracy->risk[s] * (controls + cases);
    }
    for (size_t s = 0; s < n_strata; s++)
        correct += counts[(2 * s + (excess >= (0.5 - accuracy->risk[s]) * *samples)) * cells];
    return correct;
}

static double accuracy_of(const antloci_accuracy *accuracy, const int32_t *snps, int size,
                          int thread)
{
    int32_t *counts = accuracy->counts[thread], cells = antloci_cells(size), correct = 0, kept = 0;
    ANTLOCI_DISPATCH(accuracy->context, antloci_count_cells)(&accuracy->planes, snps, size, counts,
                                                             accuracy->work[thread]);
    for (int32_t cell = 0; cell < cells; cell++) {
        int32_t controls = counts[cell], cases = counts[cells + cell], samples = controls + cases;
        int32_t right = controls > cases ? controls : cases;
        if (accuracy->planes.n_groups > 2)
            right = correct_within_strata(accuracy, counts + cell, (size_t)cells, &samples);
        correct += right * (samples >= FEWEST_SAMPLES);
        kept += samples * (samples >= FEWEST_SAMPLES);
    }
    return kept ? (double)correct / kept : 0;
}

double antloci_accuracy_score(void *data, const antloci_subset *subset)
{
    return accuracy_of(data, subset->items, subset->length, subset->thread);
}

typedef struct scoring {
    const antloci_accuracy *accuracy;
    const int32_t *sets;
    int64_t count;
    int32_t size;
    double *scores;
} scoring;

static antloci_status score_sets(void *data, int64_t task, int thread)
{
    const scoring *job = data;
    for (int64_t i = task * SETS_PER_TASK; i < (task + 1) * SETS_PER_TASK && i < job->count; i++)
        job->scores[i] = accuracy_of(job->accuracy, job->sets + i * job->size, job->size, thread);
    return ANTLOCI_OK;
}

antloci_status antloci_accuracies(antloci_accuracy *accuracy, const int32_t *sets, int64_t count,
                                  int32_t size, double *scores)
{
    if (size < 1 || size > accuracy->size ||
        !antloci_are_snps(&accuracy->planes, sets, count * size))
        return ANTLOCI_BAD_ARGUMENT;
    scoring job = {accuracy, sets, count, size, scores};
    return antloci_parallel_span(accuracy->context, (count + SETS_PER_TASK - 1) / SETS_PER_TASK,
                                 score_sets, &job, -1, -1);
}
