/* Small dense linear algebra. Matrices are row-major. */
#ifndef ANTLOCI_LINALG_H
#define ANTLOCI_LINALG_H

#include "base/simd.h"

/* The dot product of any length. For whole vectors, f64x4_dot is enough. */
ANTLOCI_INLINE double antloci_dot(const double *a, const double *b, size_t length)
{
    double sum = f64x4_dot((const f64x4 *)a, (const f64x4 *)b, length / 4);
    for (size_t i = length / 4 * 4; i < length; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Overwrites the lower triangle of the n x n matrix with its Cholesky factor, and returns the
 * rank. A column that earlier ones explain, to within `tolerance` of its own diagonal, gets a zero
 * column in the factor; the solvers give it a zero coefficient. */
int antloci_cholesky(double *matrix, int n, double tolerance);
void antloci_solve_lower(const double *factor, int n, double *vector);    /* L^-1 v */
void antloci_cholesky_solve(const double *factor, int n, double *vector); /* (L L')^-1 v */
/* L^-1 v for the leading `rows` rows of a factor: the step that adds one more row to it. */
void antloci_solve_lower_rows(const double *factor, int stride, int rows, double *vector);

/* c (m x n) = a (m x k) times b (k x n); lda, ldb and ldc are the rows' strides. */
void antloci_dgemm(const antloci_context *context, int m, int n, int k, const double *a, int lda,
                   const double *b, int ldb, double *c, int ldc);
void antloci_sgemm(const antloci_context *context, int m, int n, int k, const float *a, int lda,
                   const float *b, int ldb, float *c, int ldc);
ANTLOCI_DECLARE_KERNEL(void, antloci_builtin_dgemm,
                       (int, int, int, const double *, int, const double *, int, double *, int));
ANTLOCI_DECLARE_KERNEL(void, antloci_builtin_sgemm,
                       (int, int, int, const float *, int, const float *, int, float *, int));

/* A weighted logistic regression. Pad `rows` to a multiple of four with rows of weight zero. */
typedef struct antloci_logistic {
    int rows, terms;
    const double *design;  /* terms x rows: each term's values lie together */
    const double *outcome; /* rows: the share of successes, 0 to 1 */
    const double *weight;  /* rows: the number of trials; 0 leaves a row out */
    double *coefficients;  /* terms: the starting point, then the estimates */
    double *factor;        /* terms x terms, out: the Cholesky factor of the information */
    double *work;          /* 3 rows + terms; begins with the fitted probabilities afterwards */
    double log_likelihood; /* out */
    int rank;              /* out: the terms that are not collinear with earlier ones */
} antloci_logistic;

/* Newton's method with step halving. Returns nonzero if the likelihood converged, which it also
 * does under separation, where some coefficients are then merely large. */
ANTLOCI_DECLARE_KERNEL(int, antloci_fit_logistic, (antloci_logistic * fit));

#endif
