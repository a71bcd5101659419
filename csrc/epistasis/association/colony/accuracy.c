#include "epistasis/association/colony/accuracy.h"

#include "base/parallel.h"

enum { FEWEST_SAMPLES = 2 /* a smaller group is dropped */, SETS_PER_TASK = 1024, MAX_SIZE = 8 };

static int32_t group_size(const antloci_planes *planes, size_t group)
{
    const int32_t *word = planes->first_word + group;
    return planes->first_place[word[1]] - planes->first_place[word[0]];
}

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
    accuracy->weights = ANTLOCI_TAKE(arena, double *, threads);
    for (int thread = 0; !arena->failed && thread < threads; thread++) {
        accuracy->counts[thread] =
            ANTLOCI_TAKE(arena, int32_t, (size_t)planes->n_groups *antloci_cells(size));
        accuracy->weights[thread] = ANTLOCI_TAKE(arena, double, planes->n_groups);
        accuracy->work[thread] = ANTLOCI_TAKE(arena, uint64_t, (size_t)size * planes->words);
    }
    for (int32_t stratum = 0; !arena->failed && stratum < n_strata; stratum++) {
        double cases = group_size(planes, 2 * (size_t)stratum + 1);
        accuracy->risk[stratum] =
            cases ? cases / (cases + group_size(planes, 2 * (size_t)stratum)) : 0;
    }
    return arena->failed ? ANTLOCI_NO_MEMORY : ANTLOCI_OK;
}

/* With strata, a combination shifts each stratum's risk by its own excess of cases. Samples with
 * the calls stand for their whole group, so that calls which fail more often in controls do not
 * raise the accuracy. */
static double adjusted_accuracy(const antloci_accuracy *accuracy, const int32_t *counts,
                                size_t cells, double *weights)
{
    size_t n_groups = (size_t)accuracy->planes.n_groups;
    for (size_t group = 0; group < n_groups; group++) {
        int32_t typed = 0;
        for (size_t cell = 0; cell < cells; cell++)
            typed += counts[group * cells + cell];
        weights[group] = typed ? (double)group_size(&accuracy->planes, group) / typed : 0;
    }
    double correct = 0, kept = 0;
    for (const int32_t *cell = counts; cell < counts + cells; cell++) {
        double excess = 0, samples = 0;
        int32_t seen = 0;
        for (size_t group = 0; group < n_groups; group++) {
            double weight = weights[group] * cell[group * cells];
            seen += cell[group * cells];
            samples += weight;
            excess += weight * ((double)(group % 2) - accuracy->risk[group / 2]);
        }
        for (size_t group = 0; seen >= FEWEST_SAMPLES && group < n_groups; group += 2) {
            size_t predicted = group + (excess >= (0.5 - accuracy->risk[group / 2]) * samples);
            correct += weights[predicted] * cell[predicted * cells];
        }
        kept += seen >= FEWEST_SAMPLES ? samples : 0;
    }
    return correct < kept ? correct / kept : kept > 0;
}

static double accuracy_of(const antloci_accuracy *accuracy, const int32_t *snps, int size,
                          int thread)
{
    int32_t *counts = accuracy->counts[thread], cells = antloci_cells(size);
    ANTLOCI_DISPATCH(accuracy->context, antloci_count_cells)(&accuracy->planes, snps, size, counts,
                                                             accuracy->work[thread]);
    int32_t correct = 0, kept = 0, typed = 0;
    for (int32_t cell = 0; cell < cells; cell++) {
        int32_t controls = counts[cell], cases = counts[cells + cell], samples = controls + cases;
        correct += (controls > cases ? controls : cases) * (samples >= FEWEST_SAMPLES);
        kept += samples * (samples >= FEWEST_SAMPLES);
        typed += samples;
    }
    if (typed < accuracy->planes.n_samples)
        return adjusted_accuracy(accuracy, counts, (size_t)cells, accuracy->weights[thread]);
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
