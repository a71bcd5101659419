#include <math.h>

#include "linalg/linalg.h"
#include "qtl/models/columns.h"

ANTLOCI_INLINE void project_out(double *restrict column, const double *restrict basis, int count,
                                size_t n)
{
    for (; count > 0; count--, basis += n) {
        double along = antloci_dot(column, basis, n);
        for (size_t i = 0; i < n; i++)
            column[i] -= along * basis[i];
    }
}

void ANTLOCI_KERNEL(antloci_make_columns)(const antloci_model_data *data, int32_t term,
                                          int orthonormal, double *columns)
{
    size_t n = (size_t)data->individuals, cells = n * (size_t)data->width;
    int width = data->width;
    if (term < data->n_markers) {
        memcpy(columns, data->codes + term * cells, cells * sizeof *columns);
    } else {
        int64_t a, b;
        antloci_split_pair(term - data->n_markers, &a, &b);
        for (size_t i = 0; i < n; i++)
            columns[i] = data->codes[a * cells + i] * data->codes[b * cells + i];
        memset(columns + n, 0, (cells - n) * sizeof *columns);
        width = 1;
    }
    for (int code = 0; code < width; code++) {
        double *column = columns + code * n, before = antloci_dot(column, column, n);
        project_out(column, data->covariates, data->n_covariates, n);
        project_out(column, columns, orthonormal ? code : 0, n);
        double after = antloci_dot(column, column, n);
        double scale = after <= ANTLOCI_COLLINEAR * before ? 0 : orthonormal ? 1 / sqrt(after) : 1;
        for (size_t i = 0; i < n && scale != 1; i++)
            column[i] *= scale;
    }
}

void ANTLOCI_KERNEL(antloci_inner_products)(const antloci_model_data *data, const double *columns,
                                            int count, double *gram, double *with_trait)
{
    size_t n = (size_t)data->individuals;
    for (int row = 0; row < count; row++) {
        for (int column = 0; column <= row; column++)
            gram[row * count + column] = antloci_dot(columns + row * n, columns + column * n, n);
        with_trait[row] = antloci_dot(columns + row * n, data->trait, n);
    }
}

void ANTLOCI_KERNEL(antloci_pair_products)(const float *codes, const float *partner, int count,
                                           size_t length, float *products, float *squares)
{
    for (int row = 0; row < count; row++, codes += length, products += length) {
        f32x8 sum = {0};
        for (size_t i = 0; i < length; i += 8) {
            f32x8 product = *(const f32x8 *)(codes + i) * *(const f32x8 *)(partner + i);
            *(f32x8 *)(products + i) = product;
            sum += product * product;
        }
        squares[row] = f32x8_sum(sum);
    }
}

int ANTLOCI_KERNEL(antloci_any_square_above)(const float *values, const float *bars, float scale,
                                             size_t count)
{
    i32x8 above = {0};
    for (size_t i = 0; i < count; i += 8) {
        f32x8 value = *(const f32x8 *)(values + i);
        above |= value * value > scale * *(const f32x8 *)(bars + i);
    }
    i64x4 words = (i64x4)above;
    return (words[0] | words[1] | words[2] | words[3]) != 0;
}
