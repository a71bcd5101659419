#include <math.h>

#include "base/parallel.h"
#include "base/vector_math.h"
#include "expression/probit.h"
#include "linalg/linalg.h"

enum { MAX_STEPS = 200, MAX_HALVINGS = 30, MAX_STRIDES = 8, BLOCK = ANTLOCI_PROBIT_BLOCK };
static const double COLLINEAR = 1e-14; /* what is left of a term's information, as a share */
static const double LOGITS_PER_PROBIT = 1.7;

/* The normal density at z, and the tail beyond |z| as density x top / bottom. */
typedef struct normal_tail {
    f64x4 density, top, bottom;
} normal_tail;

/* top / bottom is a minimax fit to Mills' ratio, with a relative error under 2e-9 everywhere. */
ANTLOCI_INLINE normal_tail tail_at(f64x4 z)
{
    f64x4 t = f64x4_max(z, -z), square = z * z;
    f64x4 top =
        371.3942890465992 + 408.74563956826836 * t +
        square * (215.6455888299049 + 65.93670823644365 * t + square * (11.702224614507236 + t));
    f64x4 bottom = 296.329769535345 + 562.5687554948383 * t +
                   square * (472.76068895198233 + 227.34441299236568 * t +
                             square * (66.93678133897726 + 11.702224085360301 * t + square));
    /* The cap keeps products of densities out of the slow denormal range. */
    f64x4 density = 0.3989422804014327 * f64x4_exp(-0.5 * f64x4_min(square, f64x4_all(400)));
    return (normal_tail){density, top, bottom};
}

ANTLOCI_INLINE f64x4 liability_at(const antloci_probit *fit, int vector)
{
    const double *values = fit->design + 4 * (size_t)vector;
    f64x4 sum = {0};
    for (int term = 0; term < fit->terms; term++, values += fit->rows)
        sum += fit->coefficients[term] * *(const f64x4 *)values;
    return sum;
}

/* The products of `weight` with the design's first `count` terms, four terms at a time. */
static void project(const antloci_probit *fit, const f64x4 *weight, int count, double *products)
{
    size_t vectors = (size_t)fit->rows / 4;
    for (int first = 0; first < count; first += 4) {
        const f64x4 *terms[4];
        f64x4 sums[4] = {0};
        for (int i = 0; i < 4; i++)
            terms[i] = (const f64x4 *)fit->design + (first + i < count ? first + i : 0) * vectors;
        for (size_t v = 0; v < vectors; v++)
            for (int i = 0; i < 4; i++)
                sums[i] += weight[v] * terms[i][v];
        for (int i = 0; i < 4 && first + i < count; i++)
            products[first + i] = f64x4_sum(sums[i]);
    }
}

/* Stores the log-posterior's gradient, and each row's curvature. */
static void differentiate(const antloci_probit *fit, f64x4 *slope, f64x4 *curvature,
                          double *gradient)
{
    int vectors = fit->rows / 4;
    for (int v = 0; v < vectors; v++)
        slope[v] = liability_at(fit, v);
    for (int v = 0; v < vectors; v++) {
        f64x4 z = slope[v];
        normal_tail tail = tail_at(z);
        slope[v] = f64x4_select(z > 0, tail.density * tail.bottom, tail.bottom) /
                   f64x4_select(z > 0, tail.bottom - tail.density * tail.top, tail.top);
        curvature[v] = slope[v] * (slope[v] + z);
    }
    project(fit, slope, fit->terms, gradient);
    for (int term = 1; term < fit->terms; term++)
        gradient[term] -= fit->penalty * fit->coefficients[term];
}

/* Both of these leave the Cholesky factor of the information in its lower triangle. */
static void factor_small(const antloci_probit *fit, const f64x4 *curvature, f64x4 *scaled,
                         double *information)
{
    size_t vectors = (size_t)fit->rows / 4, terms = (size_t)fit->terms;
    const f64x4 *design = (const f64x4 *)fit->design;
    for (size_t i = 0; i < terms; i++) {
        for (size_t v = 0; v < vectors; v++)
            scaled[v] = curvature[v] * design[i * vectors + v];
        project(fit, scaled, (int)i + 1, information + i * terms);
        information[i * terms + i] += i ? fit->penalty : 0;
    }
    antloci_cholesky(information, fit->terms, COLLINEAR);
}

/* A block of columns at a time, so that nearly all the work is in two matrix products. */
static antloci_status factor_large(const antloci_context *context, const antloci_probit *fit,
                                   const double *curvature, double *information)
{
    size_t rows = (size_t)fit->rows, terms = (size_t)fit->terms;
    double *explained = fit->blocks, *transposed = explained + terms * BLOCK;
    for (size_t first = 0; first < terms; first += BLOCK) {
        if (antloci_poll(context, -1))
            return ANTLOCI_CANCELLED;
        size_t height = terms - first, width = height < BLOCK ? height : BLOCK;
        const double *design = fit->design + first * rows;
        double *factor = information + first * terms, *columns = factor + first;
        for (size_t i = 0; i < rows; i++)
            for (size_t j = 0; j < width; j++)
                transposed[i * width + j] = curvature[i] * design[j * rows + i];
        antloci_dgemm(context, (int)height, (int)width, fit->rows, design, fit->rows, transposed,
                      (int)width, columns, fit->terms);
        for (size_t i = 0; i < first; i++)
            for (size_t j = 0; j < width; j++)
                transposed[i * width + j] = factor[j * terms + i];
        antloci_dgemm(context, (int)height, (int)width, (int)first, factor, fit->terms, transposed,
                      (int)width, explained, (int)width);
        for (size_t i = 0; i < height; i++) {
            double *row = columns + i * terms;
            size_t before = i < width ? i : width;
            for (size_t j = 0; j < before; j++)
                row[j] -= explained[i * width + j];
            antloci_solve_lower_rows(columns, fit->terms, (int)before, row);
            if (i < width) {
                double whole = row[i] + (first + i ? fit->penalty : 0);
                double left = whole - explained[i * width + i] - antloci_dot(row, row, i);
                row[i] = left > COLLINEAR * whole ? sqrt(left) : 0;
            }
        }
    }
    return ANTLOCI_OK;
}

/* No slopes, and an intercept near the probit of the class's share. */
static void start(antloci_probit *fit)
{
    const double *sign = fit->design;
    double used = antloci_dot(sign, sign, fit->rows) + 1, excess = 0;
    for (int i = 0; i < fit->rows; i++)
        excess += sign[i];
    memset(fit->coefficients, 0, fit->terms * sizeof(double));
    fit->coefficients[0] = log((used + excess) / (used - excess)) / LOGITS_PER_PROBIT;
}

static void move(antloci_probit *fit, const double *step, double share)
{
    for (int term = 0; term < fit->terms; term++)
        fit->coefficients[term] += share * step[term];
}

antloci_status ANTLOCI_KERNEL(antloci_probit_solve)(const antloci_context *context,
                                                    antloci_probit *fit)
{
    size_t vectors = (size_t)fit->rows / 4, terms = (size_t)fit->terms;
    f64x4 *slope = (f64x4 *)fit->work, *curvature = slope + vectors, *scaled = curvature + vectors;
    double *gradient = (double *)(scaled + vectors), *step = gradient + terms;
    double *information = step + terms;
    start(fit);
    differentiate(fit, slope, curvature, gradient);
    for (int steps = 0; steps < MAX_STEPS; steps++) {
        if (antloci_poll(context, -1))
            return ANTLOCI_CANCELLED;
        if (terms <= BLOCK)
            factor_small(fit, curvature, scaled, information);
        else if (factor_large(context, fit, (const double *)curvature, information))
            return ANTLOCI_CANCELLED;
        memcpy(step, gradient, terms * sizeof(double));
        antloci_cholesky_solve(information, fit->terms, step);
        double promised = antloci_dot(gradient, step, terms), share = 1;
        move(fit, step, 1);
        if (!(promised > 2 * fit->tolerance))
            break;
        /* The posterior is concave: a step that ends on a steep way down has gone too far. */
        for (int halvings = 0;; halvings++) {
            differentiate(fit, slope, curvature, gradient);
            if (antloci_dot(gradient, step, terms) >= -0.5 * promised || halvings == MAX_HALVINGS)
                break;
            move(fit, step, -(share /= 2));
        }
        /* Steps fall short on separable data, and going on costs a large fit next to nothing. */
        for (int strides = 0; terms > BLOCK && share == 1 && strides < MAX_STRIDES &&
                              antloci_dot(gradient, step, terms) > 0.1 * promised;
             strides++) {
            move(fit, step, 0.25);
            differentiate(fit, slope, curvature, gradient);
        }
    }
    return ANTLOCI_OK;
}

double ANTLOCI_KERNEL(antloci_probit_accuracy)(const antloci_probit *fit, const double *weight)
{
    f64x4 total = {0};
    for (int v = 0; v < fit->rows / 4; v++) {
        f64x4 z = liability_at(fit, v);
        normal_tail tail = tail_at(z);
        f64x4 beyond = tail.density * tail.top / tail.bottom;
        total += ((const f64x4 *)weight)[v] * f64x4_select(z > 0, 1 - beyond, beyond);
    }
    return f64x4_sum(total);
}
