#include <math.h>

#include "linalg/linalg.h"

/* Four sums at once, since each addition must wait for the one before it. */
static double dot(const double *a, const double *b, int length)
{
    double sums[4] = {0};
    int i = 0;
    for (; i + 4 <= length; i += 4)
        for (int lane = 0; lane < 4; lane++)
            sums[lane] += a[i + lane] * b[i + lane];
    double sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    for (; i < length; i++)
        sum += a[i] * b[i];
    return sum;
}

int antloci_cholesky(double *matrix, int n, double tolerance)
{
    int rank = 0;
    for (int i = 0; i < n; i++) {
        double *row = matrix + (size_t)i * n;
        antloci_solve_lower_rows(matrix, n, i, row);
        double left = row[i] - dot(row, row, i);
        int independent = left > tolerance * row[i] && left > 0;
        row[i] = independent ? sqrt(left) : 0;
        rank += independent;
    }
    return rank;
}

void antloci_solve_lower(const double *factor, int n, double *vector)
{
    antloci_solve_lower_rows(factor, n, n, vector);
}

void antloci_cholesky_solve(const double *factor, int n, double *vector)
{
    antloci_solve_lower(factor, n, vector);
    for (int i = n - 1; i >= 0; i--) {
        const double *row = factor + (size_t)i * n;
        vector[i] = row[i] > 0 ? vector[i] / row[i] : 0;
        for (int j = 0; j < i; j++)
            vector[j] -= row[j] * vector[i];
    }
}

void antloci_solve_lower_rows(const double *factor, int stride, int rows, double *vector)
{
    for (int i = 0; i < rows; i++) {
        const double *row = factor + (size_t)i * stride;
        vector[i] = row[i] > 0 ? (vector[i] - dot(row, vector, i)) / row[i] : 0;
    }
}
