/* The score test, and Newton's method with the strata absorbed. */
#include <math.h>

#include "base/vector_math.h"
#include "epistasis/association/regression.h"
#include "linalg/linalg.h"

enum { MAX_STEPS = 40, CACHED_ROWS = 256 };
static const double CONVERGED = 1e-8; /* twice the gain that a further step promises */
static const double COLLINEAR = 1e-9; /* the share of a column's square that is left */
static const double LONGEST_STEP = 3; /* on the logit scale */
static const double SHORT_MOVE = 0.004;
static const double LARGEST_ERROR = 100; /* beyond it, an estimate is on its way to infinity */

ANTLOCI_INLINE double dot(const double *a, const double *b, int32_t first, int32_t end)
{
    f64x4 sums[4] = {0};
    for (; first + 16 <= end; first += 16)
#pragma GCC unroll 4
        for (int v = 0; v < 4; v++)
            sums[v] += ((const f64x4 *)(a + first))[v] * ((const f64x4 *)(b + first))[v];
    double sum = f64x4_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
    for (; first < end; first++)
        sum += a[first] * b[first];
    return sum;
}

static void add_scaled(double *restrict sum, double scale, const double *restrict x, int32_t first,
                       int32_t end)
{
    for (; first + 4 <= end; first += 4)
        *(f64x4 *)(sum + first) += scale * *(const f64x4 *)(x + first);
    for (; first < end; first++)
        sum[first] += scale * x[first];
}

static void multiply(double *product, const double *a, const double *b, int32_t rows)
{
    for (int32_t v = 0; v < rows / 4; v++)
        ((f64x4 *)product)[v] = ((const f64x4 *)a)[v] * ((const f64x4 *)b)[v];
}

static double *column(const antloci_regression *fit, int number)
{
    return fit->columns + (size_t)number * fit->null->stride;
}

/* Fitting a stratum's intercept uses up one of its samples, and shrinks variances by this much. */
static double small_stratum_factor(const antloci_regression *fit, int32_t stratum, double *trials)
{
    *trials = 0;
    for (int32_t row = antloci_first_row(fit, stratum); row < antloci_first_row(fit, stratum + 1);
         row++)
        *trials += fit->trials[row];
    return *trials > 1 ? *trials / (*trials - 1) : 1;
}

/* With `conditional`, variances are those given each stratum's number of cases. */
static void weigh_rows(antloci_regression *fit, int conditional)
{
    const f64x4 *logit = (f64x4 *)fit->logit, *tried = (f64x4 *)fit->trials;
    const f64x4 *cases = (f64x4 *)fit->cases;
    f64x4 *risk = (f64x4 *)fit->risk, *root = (f64x4 *)fit->root,
          *residual = (f64x4 *)fit->residual;
    int32_t vectors = fit->rows / 4;
    for (int32_t v = 0; v < vectors; v++) {
        f64x4 odds = f64x4_exp(f64x4_min(f64x4_max(logit[v], f64x4_all(-40)), f64x4_all(40)));
        f64x4 rest = 1 / (1 + odds);
        risk[v] = odds * rest;
        root[v] = tried[v] * odds * rest * rest;
    }
    int32_t n_strata = fit->null->cohort->n_strata;
    for (int32_t stratum = 0; conditional && n_strata > 1 && stratum < n_strata; stratum++) {
        double trials, factor = small_stratum_factor(fit, stratum, &trials);
        for (int32_t row = antloci_first_row(fit, stratum);
             row < antloci_first_row(fit, stratum + 1); row++)
            fit->root[row] *= factor;
    }
    for (int32_t v = 0; v < vectors; v++) {
        f64x4 weight = root[v];
        root[v] = (f64x4){sqrt(weight[0]), sqrt(weight[1]), sqrt(weight[2]), sqrt(weight[3])};
        residual[v] = (cases[v] - tried[v] * risk[v]) / (root[v] + 1e-100);
    }
}

/* Sets `factor` to the information, and `score` to the gradient. */
static void multiply_columns(antloci_regression *fit, int n)
{
    memset(fit->factor, 0, (size_t)n * n * sizeof(double));
    memset(fit->score, 0, n * sizeof(double));
    for (int32_t first = 0; first < fit->rows; first += CACHED_ROWS) {
        int32_t end = first + CACHED_ROWS < fit->rows ? first + CACHED_ROWS : fit->rows;
        for (int i = 0; i < n; i++) {
            for (int j = 0; j <= i; j++)
                fit->factor[(size_t)i * n + j] += dot(column(fit, i), column(fit, j), first, end);
            fit->score[i] += dot(column(fit, i), fit->residual, first, end);
        }
    }
}

/* Sets the columns, their factor and the scores: standardised, then plain. `shift` gets the
 * intercepts' part of a Newton step, times `root`. Returns twice the gain that the whole step
 * promises. */
static double linearise(antloci_regression *fit, int conditional)
{
    const antloci_null_model *null = fit->null;
    int n_covariates = null->cohort->n_covariates, n = n_covariates + fit->terms;
    double *explained = fit->score + n, gain = 0;
    weigh_rows(fit, conditional);
    for (int j = 0; j < n; j++) {
        const double *raw = j < n_covariates
                                ? null->covariates + (size_t)j * null->stride
                                : fit->values + (size_t)(j - n_covariates) * null->stride;
        multiply(column(fit, j), raw, fit->root, fit->rows);
        explained[j] = 0;
    }
    memset(fit->shift, 0, fit->rows * sizeof(double));
    for (int32_t stratum = 0; stratum < null->cohort->n_strata; stratum++) {
        int32_t first = antloci_first_row(fit, stratum), end = antloci_first_row(fit, stratum + 1);
        double weight = dot(fit->root, fit->root, first, end);
        if (weight <= 0)
            continue;
        for (int j = 0; j < n; j++) {
            double mean = dot(column(fit, j), fit->root, first, end) / weight;
            add_scaled(column(fit, j), -mean, fit->root, first, end);
            explained[j] += mean * mean * weight;
        }
        double excess = dot(fit->residual, fit->root, first, end);
        add_scaled(fit->shift, excess / weight, fit->root, first, end);
        gain += excess * excess / weight;
    }
    multiply_columns(fit, n);
    for (size_t i = 0; i < (size_t)n; i++)
        if (fit->factor[i * n + i] <= COLLINEAR * COLLINEAR * explained[i])
            fit->factor[i * n + i] = 0; /* the strata explain it all */
    antloci_cholesky(fit->factor, n, COLLINEAR);
    memcpy(fit->score + n, fit->score, n * sizeof(double));
    antloci_solve_lower(fit->factor, n, fit->score);
    return gain + dot(fit->score, fit->score, 0, n);
}

/* Column `j` of the inverse factor, in the last third of `score`. */
static double *inverse_column(antloci_regression *fit, int n, int j)
{
    double *unit = fit->score + 2 * n;
    memset(unit, 0, n * sizeof(double));
    unit[j] = 1;
    antloci_solve_lower(fit->factor, n, unit);
    return unit;
}

void ANTLOCI_KERNEL(antloci_regression_test)(antloci_regression *fit, antloci_association *test)
{
    int first = fit->null->cohort->n_covariates, n = first + fit->terms;
    linearise(fit, 1);
    fit->is_linearised = fit->null->cohort->n_strata == 1;
    test->statistic = test->corrected = 0;
    test->df = 0;
    for (int i = 0; i < n; i++) {
        const double *row = fit->factor + (size_t)i * n;
        if (i < first || row[i] == 0)
            continue;
        double *basis = fit->basis + (size_t)test->df * fit->null->stride;
        memset(basis, 0, fit->rows * sizeof(double));
        for (int j = 0; j <= i; j++)
            add_scaled(basis, inverse_column(fit, n, j)[i], column(fit, j), 0, fit->rows);
        f64x4 third = {0};
        for (int32_t r = 0; r < fit->rows; r += 4) {
            f64x4 scaled = *(f64x4 *)(basis + r), root = *(f64x4 *)(fit->root + r);
            f64x4 weight = *(f64x4 *)(basis + r) = scaled / (root + 1e-100);
            third += scaled * scaled * weight * (1 - 2 * *(f64x4 *)(fit->risk + r));
        }
        double skewness = fit->skewness[test->df++] = f64x4_sum(third);
        test->statistic += fit->score[i] * fit->score[i];
        test->corrected += antloci_deskewed_square(fit->score[i], skewness);
    }
}

static double largest_lane(f64x4 x)
{
    return fmax(fmax(x[0], x[1]), fmax(x[2], x[3]));
}

/* Returns how far the step moved any row. */
static double take_step(antloci_regression *fit, double *effect)
{
    int first = fit->null->cohort->n_covariates, n = first + fit->terms;
    double *step = fit->score + n;
    antloci_cholesky_solve(fit->factor, n, step);
    for (int j = 0; j < n; j++)
        add_scaled(fit->shift, step[j], column(fit, j), 0, fit->rows);
    f64x4 longest = {0}, farthest = {0};
    for (int32_t row = 0; row < fit->rows; row += 4) {
        f64x4 move = *(f64x4 *)(fit->shift + row) /= *(f64x4 *)(fit->root + row) + 1e-100;
        farthest = f64x4_max(farthest, f64x4_max(move, -move));
        /* A move toward what a row shows cannot overshoot; only the others are held back. */
        f64x4 cases = *(f64x4 *)(fit->cases + row), trials = *(f64x4 *)(fit->trials + row);
        longest = f64x4_max(longest, f64x4_select(cases < trials, move, f64x4_all(0)));
        longest = f64x4_max(longest, f64x4_select(cases > 0, -move, f64x4_all(0)));
    }
    double most = largest_lane(longest);
    double scale = most > LONGEST_STEP ? LONGEST_STEP / most : 1;
    add_scaled(fit->logit, scale, fit->shift, 0, fit->rows);
    for (int term = 0; term < fit->terms; term++)
        effect[term] += scale * step[first + term];
    return largest_lane(farthest);
}

/* An intercept a stratum inflates estimates, twofold for matched pairs. Dividing by this undoes
 * that exactly for pairs, and nearly for larger strata. */
static double inflation(const antloci_regression *fit)
{
    int32_t n_strata = fit->null->cohort->n_strata;
    double samples = 0, sum = 0;
    for (int32_t stratum = 0; n_strata > 1 && stratum < n_strata; stratum++) {
        double trials, factor = small_stratum_factor(fit, stratum, &trials);
        samples += trials;
        sum += trials / factor;
    }
    return sum > 0 ? samples / sum : 1;
}

void ANTLOCI_KERNEL(antloci_regression_fit)(antloci_regression *fit, double *effect, double *error)
{
    int first = fit->null->cohort->n_covariates, n = first + fit->terms;
    for (int term = 0; term < fit->terms; term++)
        effect[term] = 0;
    int converged = 0;
    for (int steps = 0; steps < MAX_STEPS && !converged; steps++) {
        double gain = fit->is_linearised ? INFINITY : linearise(fit, 0);
        double move = take_step(fit, effect);
        fit->is_linearised = 0;
        /* Newton's error is the square of its last move; pooled rows are few enough to go on. */
        converged = gain < CONVERGED || (move < SHORT_MOVE && fit->terms && !fit->pooled_classes);
    }
    double excess = inflation(fit);
    for (int term = 0; term < fit->terms; term++) {
        const double *inverse = inverse_column(fit, n, first + term);
        error[term] = sqrt(dot(inverse, inverse, 0, n) / excess);
        effect[term] /= excess;
        if (!converged || !(error[term] > 0 && error[term] < LARGEST_ERROR))
            effect[term] = error[term] = NAN;
    }
}
