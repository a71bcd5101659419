#include "base/vector_math.h"
#include "linalg/linalg.h"
#include "tests/harness.h"

static void vector_math_agrees_with_libm(void)
{
    for (double x = -80; x < 80; x += 0.0137) {
        CHECK_NEAR(f64x4_exp(f64x4_all(x))[1] / exp(x), 1, 1e-15);
        CHECK_NEAR(f64x4_log(f64x4_all(exp(x)))[2], x, 1e-15 * (1 + fabs(x)));
        CHECK_NEAR(f32x8_exp(f32x8_all((float)x))[5] / exp((float)x), 1, 3e-7);
        CHECK_NEAR(f32x8_log(f32x8_all((float)exp(x)))[7], x, 3e-7 * (1 + fabs(x)));
    }
}

static void cholesky_gives_a_repeated_column_no_coefficient(void)
{
    double matrix[9] = {4, 4, 2, 4, 4, 2, 2, 2, 3}, right[3] = {8, 8, 8};
    CHECK(antloci_cholesky(matrix, 3, 1e-10) == 2);
    antloci_cholesky_solve(matrix, 3, right);
    CHECK_NEAR(right[0], 1, 1e-12);
    CHECK(right[1] == 0);
    CHECK_NEAR(right[2], 2, 1e-12);
}

static void product_agrees_with_three_loops(void)
{
    enum { M = 7, N = 19, K = 5 };
    double a[M * K], b[K * N], c[M * N];
    for (int i = 0; i < M * K; i++)
        a[i] = i % 11 - 4;
    for (int i = 0; i < K * N; i++)
        b[i] = i % 7 - 2;
    antloci_dgemm(NULL, M, N, K, a, K, b, N, c, N);
    for (int i = 0; i < M * N; i++) {
        double sum = 0;
        for (int l = 0; l < K; l++)
            sum += a[i / N * K + l] * b[l * N + i % N];
        CHECK(c[i] == sum);
    }
}

static void logistic_slope_is_the_log_odds_ratio(void)
{
    double design[8] = {1, 1, 0, 0, 0, 1, 0, 0}, outcome[4] = {0.2, 0.6}, weight[4] = {50, 30};
    double coefficients[2] = {0}, factor[4], work[14];
    antloci_logistic fit = {4, 2, design, outcome, weight, coefficients, factor, work, 0, 0};
    CHECK(ANTLOCI_DISPATCH(NULL, antloci_fit_logistic)(&fit));
    CHECK(fit.rank == 2);
    CHECK_NEAR(coefficients[1], log(6), 1e-4);
    CHECK_NEAR(fit.log_likelihood, 10 * log(0.2) + 40 * log(0.8) + 18 * log(0.6) + 12 * log(0.4),
               1e-8);
}

int main(void)
{
    vector_math_agrees_with_libm();
    cholesky_gives_a_repeated_column_no_coefficient();
    product_agrees_with_three_loops();
    logistic_slope_is_the_log_odds_ratio();
    return 0;
}
