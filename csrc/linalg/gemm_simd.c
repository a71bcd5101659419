/* The built-in matrix product: tiles of four rows by two vectors, held in registers. */
#include "linalg/linalg.h"

#define DEFINE_GEMM(name, real, vector)                                                            \
    ANTLOCI_INLINE void name##_tile(int rows, int k, const real *a, size_t lda, const real *b,     \
                                    size_t ldb, real *c, size_t ldc)                               \
    {                                                                                              \
        vector sums[4][2] = {0};                                                                   \
        for (int l = 0; l < k; l++)                                                                \
            for (int i = 0; i < rows; i++)                                                         \
                for (int half = 0; half < 2; half++)                                               \
                    sums[i][half] += a[i * lda + l] * ((const vector *)(b + l * ldb))[half];       \
        for (int i = 0; i < rows; i++)                                                             \
            for (int half = 0; half < 2; half++)                                                   \
                ((vector *)(c + i * ldc))[half] = sums[i][half];                                   \
    }                                                                                              \
                                                                                                   \
    void ANTLOCI_KERNEL(antloci_builtin_##name)(int m, int n, int k, const real *a, int lda,       \
                                                const real *b, int ldb, real *c, int ldc)          \
    {                                                                                              \
        int width = 2 * sizeof(vector) / sizeof(real), j = 0;                                      \
        for (; j + width <= n; j += width) {                                                       \
            size_t i = 0;                                                                          \
            for (; i + 4 <= (size_t)m; i += 4)                                                     \
                name##_tile(4, k, a + i * lda, lda, b + j, ldb, c + i * ldc + j, ldc);             \
            for (; i < (size_t)m; i++)                                                             \
                name##_tile(1, k, a + i * lda, lda, b + j, ldb, c + i * ldc + j, ldc);             \
        }                                                                                          \
        for (; j < n; j++)                                                                         \
            for (size_t i = 0; i < (size_t)m; i++) {                                               \
                real sum = 0;                                                                      \
                for (size_t l = 0; l < (size_t)k; l++)                                             \
                    sum += a[i * lda + l] * b[l * ldb + j];                                        \
                c[i * ldc + j] = sum;                                                              \
            }                                                                                      \
    }

DEFINE_GEMM(dgemm, double, f64x4)
DEFINE_GEMM(sgemm, float, f32x8)
