/* The columns of terms, made on demand. */
#ifndef ANTLOCI_QTL_MODELS_COLUMNS_H
#define ANTLOCI_QTL_MODELS_COLUMNS_H

#include <math.h>

#include "base/simd.h"
#include "qtl/models/models.h"

static inline int32_t antloci_pair_term(const antloci_model_data *data, int64_t a, int64_t b)
{
    return (int32_t)(data->n_markers + b * (b - 1) / 2 + a);
}

/* The markers a < b of the pair that is numbered b (b - 1) / 2 + a. */
static inline void antloci_split_pair(int64_t pair, int64_t *a, int64_t *b)
{
    *b = (int64_t)((1 + sqrt(1 + 8 * (double)pair)) / 2);
    *a = pair - *b * (*b - 1) / 2;
}

int antloci_valid_model_data(const antloci_model_data *data);

/* One term's part of antloci_term_columns. */
ANTLOCI_DECLARE_KERNEL(void, antloci_make_columns,
                       (const antloci_model_data *data, int32_t term, int orthonormal,
                        double *columns));

/* Fills the lower triangle of `gram` (count x count), and the columns' products with the trait. */
ANTLOCI_DECLARE_KERNEL(void, antloci_inner_products,
                       (const antloci_model_data *data, const double *columns, int count,
                        double *gram, double *with_trait));

/* Multiplies each of `count` rows of `codes` by `partner`; rows are a multiple of 8 long. */
ANTLOCI_DECLARE_KERNEL(void, antloci_pair_products,
                       (const float *codes, const float *partner, int count, size_t length,
                        float *products, float *squares));

/* Whether any of `count` values, a multiple of 8, has a square above `scale` times its bar. */
ANTLOCI_DECLARE_KERNEL(int, antloci_any_square_above,
                       (const float *values, const float *bars, float scale, size_t count));

#endif
