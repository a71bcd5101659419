/* The joint score of a panel, and forward selection by it.
 *
 * Classes are Gaussian with one shared covariance. A panel sets each pair of classes a squared
 * Mahalanobis distance D apart, and its loss is the weighted sum over pairs of 1 / (offset + D), so
 * the pairs that are hardest to tell apart count most. Adding a gene is one step of a Cholesky
 * factorisation, which leaves every other gene's means and variance conditional on the panel.
 */
#ifndef ANTLOCI_EXPRESSION_PANEL_H
#define ANTLOCI_EXPRESSION_PANEL_H

#include "antloci/colony.h"
#include "base/arena.h"
#include "base/simd.h"

typedef struct antloci_panel_model {
    int32_t genes, samples, classes;
    /* Two genes' covariance is the product of their rows of `residuals`. */
    const float *residuals; /* genes x samples */
    const float *means;     /* genes x classes */
    const float *variances; /* genes; each above what the covariances explain */
    const float *weights;   /* classes: a pair's weight is the product of its two */
    float offset;
} antloci_panel_model;

/* A pool of candidate genes and the panel that grows from it. The pool lies in tiles of eight
 * genes, a lane each, whose rows are: the variance, the class means, the residuals, and one row of
 * the Cholesky factor for each gene in the panel. */
typedef struct antloci_panel {
    _Alignas(64) const antloci_panel_model *model;
    int32_t tiles, height; /* tiles in use; rows in a tile */
    int32_t length;        /* genes in the panel */
    f32x8 *rows;
    f32x8 *losses;    /* by tile: the loss if each gene joined */
    float *distances; /* by pair of classes: offset + D */
    /* The newest gene's rows, scaled so that a product with a tile gives its next Cholesky row. */
    float *pivot;
    int32_t *places; /* where in the pool the panel's genes are */
    double loss;
} antloci_panel;

/* Takes room for a panel of up to `size` from a pool of up to `candidates`. */
void antloci_panel_init(antloci_panel *panel, antloci_arena *arena,
                        const antloci_panel_model *model, int32_t candidates, int32_t size);

/* Builds a panel of `size` from `pool` (null: the first `candidates` genes): its first `kept` genes
 * in order, then always the gene that lowers the loss most. */
antloci_status antloci_panel_grow(const antloci_context *context, antloci_panel *panel,
                                  const int32_t *pool, int32_t candidates, int32_t kept,
                                  int32_t size, int32_t *chosen);

/* The same with its own memory, and with the loss of the whole panel. */
antloci_status antloci_grow_panel(const antloci_context *context, const antloci_panel_model *model,
                                  const int32_t *pool, int32_t candidates, int32_t kept,
                                  int32_t size, int32_t *chosen, double *loss);

/* For the tiles from `first` to before `end`: take the newest gene out of the others; and find the
 * loss with each gene added. */
ANTLOCI_DECLARE_KERNEL(void, antloci_panel_condition, (antloci_panel *, int first, int end));
ANTLOCI_DECLARE_KERNEL(void, antloci_panel_try_genes, (antloci_panel *, int first, int end));

/* The default colony. An ant keeps most of the best panel so far, draws candidates by roulette,
 * and fills the gaps with the best of them. Its score is minus the log
 * of the loss. */
typedef struct antloci_panel_colony {
    antloci_panel_model model;
    int32_t size, candidates; /* genes in a panel; genes that an ant draws */
    const antloci_context *context;
    int32_t *best;
    double best_score;
    struct antloci_panel_scratch *scratch; /* one for each thread */
} antloci_panel_colony;

/* The colony must be given a start of `size` genes, and the same start here. */
antloci_status antloci_panel_colony_init(antloci_panel_colony *colony, antloci_arena *arena,
                                         const int32_t *start, antloci_colony_problem *problem);

#endif
