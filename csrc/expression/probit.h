/* The latent variable model: a probit regression with a Gaussian prior on its slopes. */
#ifndef ANTLOCI_EXPRESSION_PROBIT_H
#define ANTLOCI_EXPRESSION_PROBIT_H

#include "antloci/colony.h"
#include "base/arena.h"
#include "base/simd.h"

/* Each sample's row of the design is negated if the sample lies outside the class, so that a
 * positive liability is always a right answer. Rows of zeros pad it to a multiple of four. */
typedef struct antloci_probit {
    int rows, terms;      /* term 0 is the intercept, which has no prior */
    double penalty;       /* one over the prior variance of a slope */
    double tolerance;     /* the last step is the first that promises less log-posterior */
    double *design;       /* terms x rows */
    double *coefficients; /* terms, out */
    double *work;
    double *blocks; /* scratch for fits of more terms than a block */
} antloci_probit;

enum { ANTLOCI_PROBIT_BLOCK = 64 };

static inline int antloci_probit_padded(int rows)
{
    return (rows + 3) / 4 * 4;
}

/* Takes room for up to this many samples and genes. */
void antloci_probit_init(antloci_probit *fit, antloci_arena *arena, int samples, int genes);

/* Newton's method, to the posterior mode. */
ANTLOCI_DECLARE_KERNEL(antloci_status, antloci_probit_solve,
                       (const antloci_context *context, antloci_probit *fit));
/* The sum over rows of `weight` times the chance of the right answer. */
ANTLOCI_DECLARE_KERNEL(double, antloci_probit_accuracy,
                       (const antloci_probit *fit, const double *weight));

/* One class against the rest. */
typedef struct antloci_class_data {
    int32_t samples, genes;
    const double *values; /* genes x samples */
    const double *sign;   /* samples: 1 in the class, -1 outside */
    double penalty;
} antloci_class_data;

/* Fills the design with some samples' values of some genes; a null list means the first ones. */
void antloci_probit_load(antloci_probit *fit, const antloci_class_data *data,
                         const int32_t *samples, int n_samples, const int32_t *genes, int n_genes);

/* Fits all samples and genes. `coefficients` gets the intercept, then the slopes. */
antloci_status antloci_fit_probit(const antloci_context *context, const antloci_class_data *data,
                                  double *coefficients);

/* The published colony's score: an ant fits its genes on the training part of a random split, and
 * scores the mean chance of a right answer on the rest, the class and the others counting alike. */
typedef struct antloci_class_colony {
    antloci_class_data data;
    int32_t splits;
    const int32_t *orders;   /* splits x samples: training samples first */
    const int32_t *training; /* splits: how many train */
    const antloci_context *context;
    struct antloci_class_scratch *scratch; /* one for each thread */
} antloci_class_colony;

antloci_status antloci_class_colony_init(antloci_class_colony *colony, antloci_arena *arena,
                                         int32_t size, antloci_colony_problem *problem);

#endif
