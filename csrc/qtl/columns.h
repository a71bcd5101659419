/* Columns of a regression: a value for each individual, padded with zeros to whole vectors. */
#ifndef ANTLOCI_QTL_COLUMNS_H
#define ANTLOCI_QTL_COLUMNS_H

#include <math.h>

#include "linalg/linalg.h"

static inline size_t pieces(size_t total, size_t each)
{
    return (total + each - 1) / each;
}

static inline size_t padded_length(int32_t individuals)
{
    return pieces((size_t)individuals, 16) * 16;
}

ANTLOCI_INLINE void column_product(double *restrict out, const double *a, const double *b, size_t n)
{
    for (size_t i = 0; i < n; i++)
        out[i] = a[i] * b[i];
}

/* Takes `part` times `unit` from `column`, and in the same pass finds its dot product with `next`,
 * or with itself if that is null. */
ANTLOCI_INLINE double subtract_then_dot(double *column, double part, const double *unit,
                                        const double *next, size_t length)
{
    f64x4 sums[4] = {0};
    for (size_t i = 0; i < length; i += 16)
        for (size_t v = 0; v < 4; v++) {
            f64x4 left = ((f64x4 *)(column + i))[v] - part * ((const f64x4 *)(unit + i))[v];
            ((f64x4 *)(column + i))[v] = left;
            if (next)
                sums[v] += left * ((const f64x4 *)(next + i))[v];
            else
                sums[v] += left * left;
        }
    return f64x4_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

/* Takes from `column` its parts along the `count` orthonormal columns of `basis`. Returns the sum
 * of squares that is left, and adds the rest to `removed`. */
ANTLOCI_INLINE double remove_parts(double *column, const double *basis, size_t count, size_t length,
                                   double *removed, double *parts)
{
    double next = antloci_dot(column, count ? basis : column, length);
    for (size_t k = 0; k < count; k++, basis += length) {
        *removed += next * next;
        if (parts)
            parts[k] = next;
        next = k + 1 < count ? subtract_then_dot(column, next, basis, basis + length, length)
                             : subtract_then_dot(column, next, basis, NULL, length);
    }
    return next;
}

/* Makes `column` a unit vector at right angles to the basis, and returns the length that it had
 * there. If it is collinear with the basis, it becomes zero. `parts`, unless null, gets the lengths
 * that it had along the basis. */
ANTLOCI_INLINE double orthonormalise(double *restrict column, const double *basis, size_t count,
                                     size_t length, double *parts)
{
    double removed = 0, left = remove_parts(column, basis, count, length, &removed, parts);
    if (left < 1e-6 * removed) /* Rounding is a large share of so small a remainder. */
        left = remove_parts(column, basis, count, length, &removed, NULL);
    int independent = left > 1e-19 * removed && left > 1e-200;
    double norm = independent ? sqrt(left) : 0, scale = independent ? 1 / norm : 0;
    for (size_t i = 0; i < length; i++)
        column[i] *= scale;
    return norm;
}

/* `explained` is the share of the null model's residual sum of squares. The floor keeps a perfect
 * fit's LOD finite. */
static inline double lod_of_share(double explained, int32_t individuals)
{
    return -0.5 * individuals * log10(fmax(1 - explained, 1e-12)) + 0.0;
}

#endif
