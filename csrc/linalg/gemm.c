/* Matrix products through the host's BLAS. A row-major product is the column-major product of the
 * same matrices in the other order. */
#include "linalg/linalg.h"

#define DEFINE_GEMM(name, real)                                                                    \
    void antloci_##name(const antloci_context *context, int m, int n, int k, const real *a,        \
                        int lda, const real *b, int ldb, real *c, int ldc)                         \
    {                                                                                              \
        real one = 1, zero = 0;                                                                    \
        char plain = 'N';                                                                          \
        if (context && context->name && m > 0 && n > 0 && k > 0)                                   \
            context->name(&plain, &plain, &n, &m, &k, &one, (real *)b, &ldb, (real *)a, &lda,      \
                          &zero, c, &ldc);                                                         \
        else                                                                                       \
            ANTLOCI_DISPATCH(context, antloci_builtin_##name)(m, n, k, a, lda, b, ldb, c, ldc);    \
    }

DEFINE_GEMM(dgemm, double)
DEFINE_GEMM(sgemm, float)
