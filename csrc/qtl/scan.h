/* What the scans share: the null model, permutations, and the QTL's columns at a position. */
#ifndef ANTLOCI_QTL_SCAN_H
#define ANTLOCI_QTL_SCAN_H

#include "antloci/qtl.h"
#include "base/arena.h"
#include "qtl/columns.h"

typedef struct antloci_scan {
    const antloci_context *context;
    const antloci_qtl_model *model;
    size_t n, length;   /* individuals, and a column's padded length */
    size_t rank, terms; /* columns of the null model, and those that the QTL adds */
    double *null_basis; /* rank x length, orthonormal */
    antloci_qtl_permutations permutations;
    int32_t *places, *ends, n_strata; /* as antloci_permutation_orders takes them */
} antloci_scan;

/* Checks the arguments, and fits the null model's columns. */
antloci_status antloci_scan_init(antloci_scan *scan, antloci_arena *arena,
                                 const antloci_context *context, const antloci_qtl_model *model,
                                 const double *traits, int32_t n_traits,
                                 const antloci_qtl_permutations *permutations);

/* Stores the `index`-th of the scan's permutations. */
void antloci_scan_order(const antloci_scan *scan, int64_t index, int32_t *order);

/* Stores a trait's residuals from the null model, scaled to unit length, and returns that length.
 */
ANTLOCI_DECLARE_KERNEL(double, antloci_scan_residuals,
                       (const antloci_scan *, const double *trait, double *residuals));

enum { SHUFFLED_TOGETHER = 16 }; /* a cache line of floats */

/* Stores permutations `first` onward of `residuals`, again as unit residuals, in the first
 * SHUFFLED_TOGETHER columns of `out` (individuals x `width`). `work` holds `length` doubles and
 * (SHUFFLED_TOGETHER + 1) x `length` floats. */
ANTLOCI_DECLARE_KERNEL(void, antloci_shuffle_residuals,
                       (const antloci_scan *, const double *residuals, int64_t first, double *work,
                        float *out, size_t width));

static inline size_t shuffle_work_size(const antloci_scan *scan)
{
    return (2 + SHUFFLED_TOGETHER / 2) * scan->length;
}

/* Fills `columns` with the QTL's terms: each of `states` (count x individuals), alone and times
 * each modifier. */
ANTLOCI_INLINE void fill_terms(const antloci_qtl_model *model, const double *states, size_t count,
                               size_t state_stride, double *columns, size_t length)
{
    size_t n = (size_t)model->n_individuals;
    for (size_t s = 0; s < count; s++, states += state_stride) {
        memcpy(columns, states, n * sizeof(double));
        columns += length;
        for (size_t m = 0; m < (size_t)model->n_modifiers; m++, columns += length)
            column_product(columns, states, model->modifiers + m * n, n);
    }
}

ANTLOCI_INLINE const double *later_states(const antloci_qtl_model *model, size_t position)
{
    return model->probabilities + (position * model->n_states + 1) * (size_t)model->n_individuals;
}

/* Haley-Knott regression of normal traits. */
antloci_status antloci_regression_scan(const antloci_scan *scan, antloci_arena *arena,
                                       const double *traits, int32_t n_traits, double *lod,
                                       double *maxima);

/* `design` holds the null basis, and gets the position's orthonormal terms after it. */
ANTLOCI_DECLARE_KERNEL(void, antloci_position_basis,
                       (const antloci_scan *, size_t position, double *design));

/* Raises each of `best` (width) to the largest sum of squares over a position's rows of `parts`
 * (positions x terms x width). */
ANTLOCI_DECLARE_KERNEL(void, antloci_raise_maxima,
                       (const float *parts, size_t positions, size_t terms, size_t width,
                        float *best));

/* Stores the share of each of `residuals` (count x length) that the orthonormal `terms` explain. */
ANTLOCI_DECLARE_KERNEL(void, antloci_explained_shares,
                       (const antloci_scan *, const double *terms, const double *residuals,
                        size_t count, double *shares, size_t share_stride));

/* The models that are fitted by iteration: EM, and binary traits. */
antloci_status antloci_likelihood_scan(const antloci_scan *scan, antloci_arena *arena,
                                       const double *traits, int32_t n_traits, double *lod,
                                       double *maxima);

#endif
