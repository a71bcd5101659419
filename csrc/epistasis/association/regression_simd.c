/* The score test, and Newton's method with the strata absorbed. */
#include <math.h>

#include "base/vector_math.h"
#include "epistasis/association/regression.h"
#include "linalg/linalg.h"

enum {
    MAX_STEPS = 40,
    TILE = 3,
    ADDED = 6 /* columns that are multiplied, and added, in one pass */
};
static const double CONVERGED = 1e-8;   /* twice the gain that a further step promises */
static const double COLLINEAR = 1e-9;   /* the share of a column's square that is left */
static const double LARGEST_LOGIT = 36; /* the last whose risk is not rounded to 1 */
static const double LONGEST_STEP = 3;   /* on the logit scale */
static const double SHORT_MOVE = 0.002;
static const double LARGEST_ERROR = 100; /* beyond it, an estimate is on its way to infinity */

typedef int32_t i32x4 __attribute__((vector_size(16), aligned(4), may_alias));

typedef float f32x4 __attribute__((vector_size(16), aligned(4), may_alias));

ANTLOCI_INLINE double total(const double *values, int32_t first, int32_t end)
{
    double sum = 0;
    if (end - first >= 16) {
        f64x4 sums[4] = {0};
        for (; first + 16 <= end; first += 16)
#pragma GCC unroll 4
            for (int v = 0; v < 4; v++)
                sums[v] += ((const f64x4 *)(values + first))[v];
        sum = f64x4_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
    }
    for (; first < end; first++)
        sum += values[first];
    return sum;
}

ANTLOCI_INLINE void fill(double *values, int32_t first, int32_t end, double value)
{
    for (; first < end; first++)
        values[first] = value;
}

ANTLOCI_INLINE f64x4 where(i64x4 mask, f64x4 values)
{
    return (f64x4)(mask & (i64x4)values);
}

/* Gives each row its stratum's logit, unless covariates have set one. A stratum of only cases or
 * only controls says nothing. */
static void start_from_strata(antloci_regression *fit, int has_logit)
{
    for (int32_t stratum = 0; stratum < fit->null->cohort->n_strata; stratum++) {
        int32_t first = antloci_first_row(fit, stratum), end = antloci_first_row(fit, stratum + 1);
        double trials = total(fit->trials, first, end), cases = total(fit->cases, first, end);
        double logit = cases > 0 ? LARGEST_LOGIT : -LARGEST_LOGIT;
        int is_mixed = cases > 0 && cases < trials;
        fit->stratum_trials[stratum] = is_mixed * trials;
        if (!is_mixed) {
            fill(fit->trials, first, end, 0);
            fill(fit->cases, first, end, 0);
        }
        if (!has_logit)
            fill(fit->logit, first, end, is_mixed ? log(cases / (trials - cases)) : logit);
    }
}

void ANTLOCI_KERNEL(antloci_regression_start)(antloci_regression *fit, const double *values,
                                              int terms, int32_t n_classes)
{
    const antloci_null_model *null = fit->null;
    const int32_t *class_at = fit->class_at;
    int32_t rows = fit->rows;
    const i32x4 *status = (const i32x4 *)null->status;
    f64x4 *trials = (f64x4 *)fit->trials, *cases = (f64x4 *)fit->cases;
    for (int32_t v = 0, end = fit->pooled_classes ? 0 : rows / 4; v < end; v++) {
        i32x4 is_used = (((const i32x4 *)class_at)[v] | status[v]) >= 0;
        trials[v] = __builtin_convertvector(is_used & 1, f64x4);
        cases[v] = __builtin_convertvector(is_used & status[v], f64x4);
    }
    int has_logit = null->cohort->n_covariates && null->logit;
    start_from_strata(fit, has_logit);
    fit->risk = has_logit ? null->risk : NULL;
    fit->terms = terms;
    fit->is_linearised = 0;
    /* A row without a class has no weight, so it may take any value. */
    for (size_t term = 0; term < (size_t)terms; term++) {
        const double *of_class = values + term * n_classes;
        f64x4 *column = (f64x4 *)(fit->values + term * null->stride);
        for (int32_t v = 0; v < rows / 4; v++) {
            i32x4 class = ((const i32x4 *)class_at)[v];
            class &= class > 0;
            column[v] = (f64x4){of_class[class[0]], of_class[class[1]], of_class[class[2]],
                                of_class[class[3]]};
        }
    }
}

void ANTLOCI_KERNEL(antloci_regression_count)(const antloci_regression *fit,
                                              antloci_association *test)
{
    f64x4 trials[3] = {0}, cases[3] = {0};
    for (int32_t v = 0; v < fit->rows / 4; v++)
#pragma GCC unroll 3
        for (int class = 0; class < 3; class++) {
            i64x4 is_member =
                __builtin_convertvector(((const i32x4 *)fit->class_at)[v], f64x4) == (double)class;
            trials[class] += where(is_member, ((const f64x4 *)fit->trials)[v]);
            cases[class] += where(is_member, ((const f64x4 *)fit->cases)[v]);
        }
    for (int class = 0; class < 3; class++) {
        test->counts[0][class] = (int32_t)f64x4_sum(trials[class] - cases[class]);
        test->counts[1][class] = (int32_t)f64x4_sum(cases[class]);
    }
}

/* Fitting a stratum's intercept uses up one of its samples, and shrinks variances by this much. */
static double small_stratum_factor(const antloci_regression *fit, int32_t stratum)
{
    double trials = fit->stratum_trials[stratum];
    return trials > 1 ? trials / (trials - 1) : 1;
}

/* Single precision is twice as fast, and its errors, under 1e-6, average out over the samples. */
static void find_risks(const double *logits, int32_t rows, int is_rough, double *risks)
{
    const f64x4 *logit = (const f64x4 *)logits, largest = f64x4_all(LARGEST_LOGIT);
    f64x4 *risk = (f64x4 *)risks;
    int32_t v = 0;
    for (; is_rough && v + 2 <= rows / 4; v += 2) {
        f32x4 a = __builtin_convertvector(logit[v], f32x4);
        f32x4 b = __builtin_convertvector(logit[v + 1], f32x4);
        f32x8 x = {a[0], a[1], a[2], a[3], b[0], b[1], b[2], b[3]};
        x = f32x8_exp(-f32x8_min(x, f32x8_all((float)LARGEST_LOGIT)));
        risk[v] = __builtin_convertvector((f32x4){x[0], x[1], x[2], x[3]}, f64x4);
        risk[v + 1] = __builtin_convertvector((f32x4){x[4], x[5], x[6], x[7]}, f64x4);
    }
    for (; v < rows / 4; v++)
        risk[v] = f64x4_exp(-f64x4_min(f64x4_max(logit[v], -largest), largest));
    for (v = 0; v < rows / 4; v++)
        risk[v] = 1 / (1 + risk[v]);
}

/* Sets a block's residuals, and returns its weights. Only the test needs every row's risk and
 * weight afterwards; for the fit, each block reuses the first one's memory. */
static double *weigh_block(antloci_regression *fit, int32_t first, int32_t size, int is_test)
{
    double *own_risk = fit->own_risk + is_test * first, *weights = fit->weight + is_test * first;
    if (!fit->risk)
        find_risks(fit->logit + first, size, !is_test && fit->terms && !fit->pooled_classes,
                   own_risk);
    const f64x4 *risk = (const f64x4 *)(fit->risk ? fit->risk + first : own_risk);
    const f64x4 *trials = (f64x4 *)(fit->trials + first), *cases = (f64x4 *)(fit->cases + first);
    f64x4 *weight = (f64x4 *)weights, *residual = (f64x4 *)fit->residual;
    for (int32_t v = 0; v < size / 4; v++) {
        f64x4 expected = trials[v] * risk[v];
        weight[v] = expected * (1 - risk[v]);
        residual[v] = cases[v] - expected;
    }
    return weights;
}

/* Finds a stratum's rows within a block. Returns 0 if it comes later, or does not exist. */
ANTLOCI_INLINE int overlap(const antloci_regression *fit, int32_t stratum, int32_t first,
                           int32_t size, int32_t *from, int32_t *to)
{
    if (stratum >= fit->null->cohort->n_strata)
        return 0;
    int32_t start = antloci_first_row(fit, stratum) - first;
    int32_t end = antloci_first_row(fit, stratum + 1) - first;
    *from = start > 0 ? start : 0;
    *to = end < size ? end : size;
    return start < size;
}

/* Adds the products of a tile of a block's columns to `factor`, from row `top` and column `left`.
 * Row `n` is that of the residuals, and goes to `score`. */
static void multiply_tile(antloci_regression *fit, int n, int top, int left, int32_t first,
                          int32_t vectors)
{
    const f64x4 *a[TILE], *b[TILE];
    f64x4 sums[TILE][TILE] = {0};
    for (int i = 0; i < TILE; i++) {
        a[i] = (const f64x4 *)(top + i < n ? fit->scaled + (size_t)(top + i) * ANTLOCI_CACHED_ROWS
                                           : fit->residual);
        b[i] = (const f64x4 *)(fit->columns[left + i < n ? left + i : left] + first);
    }
    for (int32_t v = 0; v < vectors; v++)
#pragma GCC unroll 3
        for (int i = 0; i < TILE; i++)
#pragma GCC unroll 3
            for (int j = 0; j < TILE; j++)
                sums[i][j] += a[i][v] * b[j][v];
#pragma GCC unroll 3
    for (int i = 0; i < TILE; i++)
#pragma GCC unroll 3
        for (int j = 0; j < TILE; j++)
            if (top + i <= n && left + j < n)
                (top + i < n ? fit->factor + (size_t)(top + i) * n : fit->score)[left + j] +=
                    f64x4_sum(sums[i][j]);
}

/* Sets `factor` to the columns' weighted products, `score` to their products with the residuals,
 * and `sums`. The test's variances are those given each stratum's number of cases. */
static void multiply_columns(antloci_regression *fit, int n, int is_test)
{
    int32_t n_strata = fit->null->cohort->n_strata, earliest = 0, from, to;
    memset(fit->factor, 0, (size_t)n * n * sizeof(double));
    memset(fit->score, 0, n * sizeof(double));
    memset(fit->sums, 0, (size_t)n_strata * (n + 2) * sizeof(double));
    for (int32_t first = 0; first < fit->rows; first += ANTLOCI_CACHED_ROWS) {
        int32_t size =
            fit->rows - first < ANTLOCI_CACHED_ROWS ? fit->rows - first : ANTLOCI_CACHED_ROWS;
        double *weight = weigh_block(fit, first, size, is_test);
        for (int32_t stratum = earliest;
             is_test && n_strata > 1 && overlap(fit, stratum, first, size, &from, &to); stratum++)
            for (double factor = small_stratum_factor(fit, stratum); from < to; from++)
                weight[from] *= factor;
        for (size_t j = 0; j < (size_t)n; j++) {
            const f64x4 *column = (const f64x4 *)(fit->columns[j] + first);
            f64x4 *scaled = (f64x4 *)(fit->scaled + j * ANTLOCI_CACHED_ROWS);
            for (int32_t v = 0; v < size / 4; v++)
                scaled[v] = ((const f64x4 *)weight)[v] * column[v];
        }
        for (int top = 0; top <= n; top += TILE)
            for (int left = 0; left <= top && left < n; left += TILE)
                multiply_tile(fit, n, top, left, first, size / 4);
        for (int32_t stratum = earliest; overlap(fit, stratum, first, size, &from, &to);
             earliest = stratum++) {
            double *sums = fit->sums + (size_t)stratum * (n + 2);
            for (size_t j = 0; j < (size_t)n; j++)
                sums[j] += total(fit->scaled + j * ANTLOCI_CACHED_ROWS, from, to);
            sums[n] += total(weight, from, to);
            sums[n + 1] += total(fit->residual, from, to);
        }
    }
    if (is_test && !fit->risk)
        fit->risk = fit->own_risk;
}

/* Sets the information's factor and the scores: standardised, then plain. Returns twice the gain
 * that a Newton step promises. */
static double linearise(antloci_regression *fit, int is_test)
{
    int n = fit->null->cohort->n_covariates + fit->terms;
    double *whole = fit->score + n, gain = 0;
    multiply_columns(fit, n, is_test);
    for (size_t i = 0; i < (size_t)n; i++)
        whole[i] = fit->factor[i * n + i];
    for (size_t stratum = 0; stratum < (size_t)fit->null->cohort->n_strata; stratum++) {
        const double *sums = fit->sums + stratum * (n + 2);
        if (sums[n] <= 0)
            continue;
        for (size_t i = 0; i < (size_t)n; i++) {
            double mean = sums[i] / sums[n];
            for (size_t j = 0; j <= i; j++)
                fit->factor[i * n + j] -= mean * sums[j];
            fit->score[i] -= mean * sums[n + 1];
        }
        gain += sums[n + 1] * sums[n + 1] / sums[n];
    }
    for (size_t i = 0; i < (size_t)n; i++)
        if (fit->factor[i * n + i] <= COLLINEAR * whole[i])
            fit->factor[i * n + i] = 0; /* the strata explain it all */
    antloci_cholesky(fit->factor, n, COLLINEAR);
    memcpy(fit->score + n, fit->score, n * sizeof(double));
    antloci_solve_lower(fit->factor, n, fit->score);
    return gain + antloci_dot(fit->score, fit->score, n);
}

/* Sets `rows` to a sum of the first `count` columns, centred within strata, or to 0 where there are
 * no trials. With `intercepts`, it adds their part of a Newton step. */
static void combine(const antloci_regression *fit, const double *scales, int count, int intercepts,
                    double *rows)
{
    int n = fit->null->cohort->n_covariates + fit->terms;
    int32_t n_strata = fit->null->cohort->n_strata;
    double offset = 0;
    for (int32_t stratum = 0; stratum < n_strata; stratum++) {
        const double *sums = fit->sums + (size_t)stratum * (n + 2);
        offset = intercepts * sums[n + 1];
        for (int j = 0; j < count; j++)
            offset -= scales[j] * sums[j];
        offset = sums[n] > 0 ? offset / sums[n] : 0;
        if (n_strata > 1)
            fill(rows, antloci_first_row(fit, stratum), antloci_first_row(fit, stratum + 1),
                 offset);
    }
    f64x4 *out = (f64x4 *)rows;
    int32_t vectors = fit->rows / 4;
    const f64x4 *trials = (const f64x4 *)fit->trials;
    for (int left = 0; left < count; left += ADDED) {
        const f64x4 *x[ADDED];
        double scale[ADDED];
        for (int j = 0; j < ADDED; j++) {
            x[j] = (const f64x4 *)fit->columns[left + j < count ? left + j : left];
            scale[j] = left + j < count ? scales[left + j] : 0;
        }
        for (int32_t v = 0; v < vectors; v++) {
            f64x4 sum = f64x4_all(offset);
            if (left || n_strata > 1)
                sum = out[v];
            sum = (sum + scale[0] * x[0][v]) + (scale[1] * x[1][v] + scale[2] * x[2][v]);
            sum += (scale[3] * x[3][v] + scale[4] * x[4][v]) + scale[5] * x[5][v];
            out[v] = where(trials[v] > 0, sum);
        }
    }
}

/* Column `j` of the inverse factor, in the third quarter of `score`. */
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
    fit->is_linearised = 1;
    test->statistic = test->corrected = 0;
    test->df = 0;
    for (int i = 0; i < n; i++) {
        const double *row = fit->factor + (size_t)i * n;
        if (i < first || row[i] == 0)
            continue;
        double *basis = fit->basis + (size_t)test->df * fit->null->stride;
        double *scales = fit->score + 3 * n;
        for (int j = 0; j <= i; j++)
            scales[j] = inverse_column(fit, n, j)[i];
        combine(fit, scales, i + 1, 0, basis);
        f64x4 third = {0};
        for (int32_t r = 0; r < fit->rows; r += 4) {
            f64x4 value = *(f64x4 *)(basis + r), risk = *(const f64x4 *)(fit->risk + r);
            third += value * value * (value * *(f64x4 *)(fit->weight + r)) * (1 - 2 * risk);
        }
        double skewness = fit->skewness[test->df++] = f64x4_sum(third);
        test->statistic += fit->score[i] * fit->score[i];
        test->corrected += antloci_deskewed_square(fit->score[i], skewness);
    }
}

/* Moves the rows by the columns' Newton step. Returns the share of it that was taken. */
static double take_step(antloci_regression *fit, const double *step, int n)
{
    combine(fit, step, n, 1, fit->weight); /* the weights have served */
    const f64x4 *moves = (f64x4 *)fit->weight, *cases = (f64x4 *)fit->cases;
    const f64x4 *trials = (f64x4 *)fit->trials;
    int32_t vectors = fit->rows / 4;
    /* A move toward what a row shows cannot overshoot; only the others are held back. */
    f64x4 up = {0}, down = {0};
    for (int32_t v = 0; v < vectors; v++) {
        up = f64x4_max(up, where(cases[v] < trials[v], moves[v]));
        down = f64x4_min(down, where(cases[v] > 0, moves[v]));
    }
    f64x4 longest = f64x4_max(up, -down);
    double most = fmax(fmax(longest[0], longest[1]), fmax(longest[2], longest[3]));
    double share = most > LONGEST_STEP ? LONGEST_STEP / most : 1;
    int is_first = fit->risk && fit->risk == fit->null->risk;
    const f64x4 *from = (f64x4 *)(is_first ? fit->null->logit : fit->logit);
    f64x4 *logit = (f64x4 *)fit->logit;
    for (int32_t v = 0; v < vectors; v++)
        logit[v] = from[v] + share * moves[v];
    fit->risk = NULL;
    return share;
}

/* An intercept a stratum inflates estimates, twofold for matched pairs. Dividing by this undoes
 * that exactly for pairs, and nearly for larger strata. */
static double inflation(const antloci_regression *fit)
{
    int32_t n_strata = fit->null->cohort->n_strata;
    double samples = 0, sum = 0;
    for (int32_t stratum = 0; n_strata > 1 && stratum < n_strata; stratum++) {
        samples += fit->stratum_trials[stratum];
        sum += fit->stratum_trials[stratum] / small_stratum_factor(fit, stratum);
    }
    return sum > 0 ? samples / sum : 1;
}

void ANTLOCI_KERNEL(antloci_regression_fit)(antloci_regression *fit, double *effect, double *error)
{
    int first = fit->null->cohort->n_covariates, n = first + fit->terms;
    for (int term = 0; term < fit->terms; term++)
        effect[term] = 0;
    double *step = fit->score + n, excess = inflation(fit);
    int converged = 0;
    for (int steps = 0; steps < MAX_STEPS && !converged; steps++) {
        double gain = fit->is_linearised ? INFINITY : linearise(fit, 0), largest = 0;
        fit->is_linearised = 0;
        for (int term = 0; term < fit->terms; term++) {
            const double *inverse = inverse_column(fit, n, first + term);
            error[term] = sqrt(antloci_dot(inverse, inverse, n) / excess);
            largest = fmax(largest, error[term]);
        }
        /* No effect moves by more than its error times the root of the gain, and what is left after
         * that move is about its square. Pooled rows are few enough to go on. */
        int is_short = fit->terms && !fit->pooled_classes && largest * sqrt(gain) < SHORT_MOVE;
        converged = gain < CONVERGED || is_short;
        antloci_cholesky_solve(fit->factor, n, step);
        double share = converged && fit->terms ? 1 : take_step(fit, step, n);
        for (int term = 0; term < fit->terms; term++)
            effect[term] += share * step[first + term] / excess;
    }
    for (int term = 0; term < fit->terms; term++) {
        if (!converged || !(error[term] > 0 && error[term] < LARGEST_ERROR))
            effect[term] = error[term] = NAN;
    }
}
