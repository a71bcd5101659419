#include "qtl/scan.h"

double ANTLOCI_KERNEL(antloci_scan_residuals)(const antloci_scan *scan, const double *trait,
                                              double *residuals)
{
    /* A shift first, so that a large mean is not taken for collinearity. */
    for (size_t i = 0; i < scan->n; i++)
        residuals[i] = trait[i] - trait[0];
    return orthonormalise(residuals, scan->null_basis, scan->rank, scan->length, NULL);
}

void ANTLOCI_KERNEL(antloci_shuffle_residuals)(const antloci_scan *scan, const double *residuals,
                                               int64_t first, double *work, float *out,
                                               size_t width)
{
    size_t n = scan->n, length = scan->length;
    int32_t *order = (int32_t *)(work + length);
    float *rows = (float *)(work + 2 * length);
    for (size_t row = 0; row < SHUFFLED_TOGETHER; row++) {
        antloci_scan_order(scan, first + (int64_t)row, order);
        for (size_t i = 0; i < n; i++)
            work[i] = residuals[order[i]];
        if (scan->rank > 1)
            orthonormalise(work, scan->null_basis, scan->rank, length, NULL);
        for (size_t i = 0; i < n; i++)
            rows[row * length + i] = (float)work[i];
    }
    for (size_t i = 0; i < n; i++)
        for (size_t row = 0; row < SHUFFLED_TOGETHER; row++)
            out[i * width + row] = rows[row * length + i];
}

void ANTLOCI_KERNEL(antloci_position_basis)(const antloci_scan *scan, size_t position,
                                            double *design)
{
    size_t length = scan->length;
    fill_terms(scan->model, later_states(scan->model, position), (size_t)scan->model->n_states - 1,
               scan->n, design + scan->rank * length, length);
    for (size_t k = scan->rank; k < scan->rank + scan->terms; k++)
        orthonormalise(design + k * length, design, k, length, NULL);
}

void ANTLOCI_KERNEL(antloci_raise_maxima)(const float *parts, size_t positions, size_t terms,
                                          size_t width, float *best)
{
    for (size_t position = 0; position < positions; position++, parts += terms * width)
        for (size_t j = 0; j < width; j += 8) {
            f32x8 share = {0};
            for (size_t term = 0; term < terms; term++) {
                f32x8 part = *(const f32x8 *)(parts + term * width + j);
                share += part * part;
            }
            *(f32x8 *)(best + j) = f32x8_max(*(f32x8 *)(best + j), share);
        }
}

void ANTLOCI_KERNEL(antloci_explained_shares)(const antloci_scan *scan, const double *terms,
                                              const double *residuals, size_t count, double *shares,
                                              size_t share_stride)
{
    for (size_t trait = 0; trait < count; trait++, residuals += scan->length) {
        double share = 0;
        for (size_t term = 0; term < scan->terms; term++) {
            double part = antloci_dot(terms + term * scan->length, residuals, scan->length);
            share += part * part;
        }
        shares[trait * share_stride] = share;
    }
}
