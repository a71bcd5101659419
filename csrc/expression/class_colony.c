/* The published colony's score. The paper first rotates an ant's genes to principal components;
 * under a spherical prior that changes no prediction, so the genes are fitted as they are. */
#include <math.h>

#include "base/parallel.h"
#include "expression/probit.h"

/* The step that follows leaves the score within about 0.001 of the exact mode's. */
static const double TOLERANCE = 0.01;

struct antloci_class_scratch {
    _Alignas(64) antloci_probit fit;
    double *weight;
};

/* Gives the class and the rest half of the weight each. Returns zero if either is absent. */
static int balance(const antloci_probit *fit, double *weight)
{
    const double *sign = fit->design;
    int inside = 0, outside = 0;
    for (int i = 0; i < fit->rows; i++) {
        inside += sign[i] > 0;
        outside += sign[i] < 0;
    }
    if (!inside || !outside)
        return 0;
    double by_sign[3] = {0.5 / outside, 0, 0.5 / inside};
    for (int i = 0; i < fit->rows; i++)
        weight[i] = by_sign[(int)sign[i] + 1];
    return 1;
}

static double score_ant(void *data, const antloci_subset *subset)
{
    const antloci_class_colony *colony = data;
    struct antloci_class_scratch *scratch = colony->scratch + subset->thread;
    antloci_probit *fit = &scratch->fit;
    size_t split = subset->seed % (uint64_t)colony->splits;
    int samples = colony->data.samples, training = colony->training[split];
    const int32_t *order = colony->orders + split * samples;

    antloci_probit_load(fit, &colony->data, order, training, subset->items, subset->length);
    ANTLOCI_DISPATCH(colony->context, antloci_probit_solve)(NULL, fit);
    antloci_probit_load(fit, &colony->data, order + training, samples - training, subset->items,
                        subset->length);
    if (!balance(fit, scratch->weight)) { /* The class is too small to be split. */
        antloci_probit_load(fit, &colony->data, NULL, samples, subset->items, subset->length);
        balance(fit, scratch->weight);
    }
    return fmin(1,
                ANTLOCI_DISPATCH(colony->context, antloci_probit_accuracy)(fit, scratch->weight));
}

antloci_status antloci_class_colony_init(antloci_class_colony *colony, antloci_arena *arena,
                                         int32_t size, antloci_colony_problem *problem)
{
    int threads = antloci_threads(colony->context), samples = colony->data.samples;
    colony->scratch = ANTLOCI_TAKE(arena, struct antloci_class_scratch, threads);
    for (int thread = 0; thread < threads && !arena->failed; thread++) {
        struct antloci_class_scratch *scratch = colony->scratch + thread;
        antloci_probit_init(&scratch->fit, arena, samples, size);
        scratch->fit.tolerance = TOLERANCE;
        scratch->weight = ANTLOCI_TAKE(arena, double, antloci_probit_padded(samples));
    }
    *problem = (antloci_colony_problem){.data = colony, .score = score_ant};
    return arena->failed ? ANTLOCI_NO_MEMORY : ANTLOCI_OK;
}
