#include <math.h>

#include "linalg/linalg.h"

int antloci_cholesky(double *matrix, int n, double tolerance)
{
    int rank = 0;
    for (int i = 0; i < n; i++) {
        double *row = matrix + (size_t)i * n;
        double left = row[i] - antloci_dot(row, row, i);
        int independent = left > tolerance * row[i] && left > 0;
        row[i] = independent ? sqrt(left) : 0;
        rank += independent;
        /* A column at a time, since its entries do not wait on each other's divisions. */
        for (double *below = row + n; below < matrix + (size_t)n * n; below += n)
            below[i] = independent ? (below[i] - antloci_dot(row, below, i)) / row[i] : 0;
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
        vector[i] = row[i] > 0 ? (vector[i] - antloci_dot(row, vector, i)) / row[i] : 0;
    }
}
