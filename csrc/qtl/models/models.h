/* Multi-QTL models: linear models of a trait on a few terms, beside covariates.
 *
 * A term is a number. Below n_markers it is that marker, with all its genotype codes. The term
 * n_markers + b (b - 1) / 2 + a is the product of the additive codes of the markers a < b.
 * A model is a row of `max_terms` terms in rising order, padded with -1.
 */
#ifndef ANTLOCI_QTL_MODELS_H
#define ANTLOCI_QTL_MODELS_H

#include "antloci/pareto.h"

enum { ANTLOCI_MAX_CODES = 3, ANTLOCI_MAX_TERMS = 100, ANTLOCI_MAX_PAIRED_MARKERS = 65000 };

/* A column is collinear when the others leave less than this share of its variance. */
#define ANTLOCI_COLLINEAR 1e-5

typedef struct antloci_model_data {
    int32_t individuals, n_markers, n_covariates;
    int32_t width;            /* codes for each marker; one that has fewer is padded with zeros */
    const double *codes;      /* n_markers x width x individuals: centred, the additive first */
    const double *covariates; /* n_covariates x individuals: orthonormal, with the intercept */
    const double *trait;      /* individuals: what the covariates leave, scaled to length 1 */
} antloci_model_data;

/* Fills `columns` (count x width x individuals) with what the covariates leave of each term. With
 * `orthonormal`, a term's columns are made so among themselves. Collinear ones become zero. */
antloci_status antloci_term_columns(const antloci_model_data *data, const antloci_context *context,
                                    const int32_t *terms, int32_t count, int32_t orthonormal,
                                    double *columns);

/* Fits `count` models by partial least squares on standardised columns. With `components` 0 it
 * takes as many as the columns' rank, which is least squares, and the shortest solution if they
 * are collinear. `unexplained` (count) is the residual sum of squares. `ranks` (count) and
 * `effects` (count x max_terms x width) may be null. */
antloci_status antloci_fit_models(const antloci_model_data *data, const antloci_context *context,
                                  const int32_t *models, int32_t count, int32_t max_terms,
                                  int32_t components, double *unexplained, int32_t *ranks,
                                  double *effects);

/* For each column of `traits` (individuals x n_traits; of length 1 and free of the covariates),
 * finds the `keep` pairs among `markers` (rising) that explain most of it. `terms` and `explained`
 * are n_traits x keep, best first, padded with -1 and 0. */
antloci_status antloci_best_pairs(const antloci_model_data *data, const antloci_context *context,
                                  const int32_t *markers, int32_t n_markers, const float *traits,
                                  int32_t n_traits, int32_t keep, int32_t *terms, float *explained);

/* The terms that a local search chooses among, numbered from 0, with orthonormal columns. Column
 * c of term t is c x padded + t, where `padded` is n_terms rounded up to a multiple of 8. The trait
 * is column width x padded, and seven columns of zeros follow it. */
typedef struct antloci_term_pool {
    int32_t n_terms, width, individuals;
    const double *gram;   /* columns x columns: their inner products; for the search */
    const float *columns; /* individuals x columns; for the bootstrap */
    /* n_terms, or null for 1 each. What a model leaves unexplained counts times the product of its
     * terms' prices, which is how a penalty on the LOD acts on a sum of squares. */
    const double *prices;
} antloci_term_pool;

/* The best model of each size from 0 to max_terms. */
typedef struct antloci_model_front {
    int32_t *models;     /* sizes x max_terms */
    double *unexplained; /* sizes; INFINITY where no model of the size was tried */
    double *history;     /* (generations + 1) x sizes: `unexplained` after each; may be null */
    int64_t evaluations;
    int32_t max_terms, generations, converged;
} antloci_model_front;

/* The extinction search on size and residual sum of squares. With `pool`, its items are the pool's
 * terms and every offspring is improved by swaps. Without, they are the terms of `data`. */
antloci_status antloci_search_models(const antloci_model_data *data, const antloci_context *context,
                                     const antloci_term_pool *pool,
                                     const antloci_extinction_options *options,
                                     antloci_model_front *front);

/* Resamples the individuals for the replicates from `first` on, and stores the models that a
 * stepwise search finds in `models` (count x sizes x max_terms). */
antloci_status antloci_bootstrap_models(const antloci_term_pool *pool,
                                        const antloci_context *context, uint64_t seed,
                                        int32_t first, int32_t count, int32_t max_terms,
                                        int32_t *models);

#endif
