/* Each round weighs the states by how well they fit (the E step), and takes one Newton step on the
 * weighted model (the M step, which for a normal trait is exact). It starts from the null model.
 * A fit that looks hopeless still runs to the end: with a bimodal trait, EM can idle and then
 * climb. Where it closes in slowly, it leaps ahead as in Varadhan and Roland (2008).
 */
#include "qtl/mixture.h"

#include "base/vector_math.h"
#include "linalg/linalg.h"

enum { MOST_ROUNDS = 10000 };
static const double CONVERGED = 1e-7; /* the gain in log-likelihood that is still to come */
static const double LEAST_VARIANCE = 1e-12;
static const double NEAR = 0.01; /* still to come; an earlier leap can land on another hill */
static const double LEAST_LEAP = 1.5, MOST_LEAP = 12; /* in rounds */
static const double LONGEST_STEP = 2; /* in log odds; Newton overshoots for rare outcomes */

/* Each is states x length, but `scaled`, which is one column. */
typedef struct columns {
    double *prior, *mean, *curvature, *slope, *scaled;
} columns;

static void predict(const antloci_mixture *m, size_t states, const double *effects, double *mean)
{
    size_t length = m->scan->length, modifiers = m->scan->terms / (states - 1);
    memset(mean, 0, length * sizeof(double));
    for (size_t s = 0; s < states; s++) {
        double *restrict out = mean + s * length;
        const double *column = s ? m->modifiers : m->design;
        if (s)
            memcpy(out, mean, length * sizeof(double));
        for (size_t k = s ? modifiers : m->scan->rank; k--; column += length, effects++)
            for (size_t i = 0; i < length; i++)
                out[i] += *effects * column[i];
    }
}

/* Stores the weighted model's slope and curvature for each state, and returns the log-likelihood.
 * `squares` gets the weighted sum of squared residuals. */
ANTLOCI_INLINE double weigh_states(const antloci_mixture *m, size_t states, int binary, columns c,
                                   double variance, double *squares)
{
    size_t vectors = m->scan->length / 4;
    f64x4 likelihood = {0}, sum_squares = {0}, product = f64x4_all(1);
    double precision = 0.5 / variance;
    for (size_t v = 0; v < vectors; v++) {
        f64x4 y = ((f64x4 *)m->trait)[v], present = ((f64x4 *)m->present)[v];
        f64x4 residual[3], weight[3], spread[3], total = {0}, least = f64x4_all(INFINITY);
        for (size_t s = 0; s < states; s++) {
            f64x4 mean = ((f64x4 *)c.mean)[s * vectors + v];
            if (binary) {
                f64x4 bounded = f64x4_min(f64x4_max(mean, f64x4_all(-30)), f64x4_all(30));
                mean = 1 / (1 + f64x4_exp(-bounded));
                weight[s] = y * mean + (1 - y) * (1 - mean);
            }
            residual[s] = y - mean;
            spread[s] = binary ? mean * (1 - mean) : residual[s] * residual[s];
            least = f64x4_min(least, spread[s]);
        }
        if (!binary && states == 2) { /* The nearer state's weight is 1. */
            f64x4 farther = f64x4_exp((2 * least - spread[0] - spread[1]) * precision);
            weight[0] = f64x4_select(spread[0] == least, f64x4_all(1), farther);
            weight[1] = f64x4_select(spread[0] == least, farther, f64x4_all(1));
        }
        for (size_t s = 0; s < states; s++) {
            if (!binary && states > 2)
                weight[s] = f64x4_exp((least - spread[s]) * precision);
            weight[s] *= ((f64x4 *)c.prior)[s * vectors + v];
            total += weight[s];
        }
        total = f64x4_max(total, f64x4_all(1e-70));
        f64x4 scale = present / total;
        for (size_t s = 0; s < states; s++) {
            f64x4 share = weight[s] * scale;
            ((f64x4 *)c.slope)[s * vectors + v] = share * residual[s];
            ((f64x4 *)c.curvature)[s * vectors + v] = share;
            if (binary)
                ((f64x4 *)c.curvature)[s * vectors + v] *= spread[s];
            sum_squares += share * spread[s];
        }
        product *= f64x4_select(present > 0, total, f64x4_all(1));
        if (!binary)
            likelihood -= present * least * precision;
        if (v % 4 == 3) { /* One logarithm serves four factors. */
            likelihood += f64x4_log(product);
            product = f64x4_all(1);
        }
    }
    *squares = f64x4_sum(sum_squares);
    return f64x4_sum(likelihood) - (binary ? 0 : 0.5 * (double)m->scan->n * log(variance));
}

/* Stores the Newton step, and returns how much it lowers the weighted sum of squares. */
static double newton_step(antloci_mixture *m, size_t states, columns c)
{
    size_t length = m->scan->length, rank = m->scan->rank, size = rank + m->scan->terms;
    size_t modifiers = m->scan->terms / (states - 1);
    double *slopes = c.scaled + length;
    memset(m->information, 0, size * size * sizeof(double));
    for (size_t s = 1; s < states; s++)
        for (size_t i = 0; i < length; i++) { /* The null model's terms serve every state. */
            c.slope[i] += c.slope[s * length + i];
            c.curvature[i] += c.curvature[s * length + i];
        }
    for (size_t row = 0; row < size; row++) {
        size_t s = row < rank ? 0 : 1 + (row - rank) / modifiers;
        size_t own = s ? (row - rank) % modifiers : 0;
        const double *column = s ? m->modifiers + own * length : m->design + row * length;
        double *entries = m->information + row * size;
        m->step[row] = slopes[row] = antloci_dot(c.slope + s * length, column, length);
        column_product(c.scaled, c.curvature + s * length, column, length);
        for (size_t k = 0; k < rank && k <= row; k++)
            entries[k] = antloci_dot(c.scaled, m->design + k * length, length);
        for (size_t k = 0; s && k <= own; k++)
            entries[row - own + k] = antloci_dot(c.scaled, m->modifiers + k * length, length);
    }
    antloci_cholesky(m->information, (int)size, 1e-11);
    antloci_cholesky_solve(m->information, (int)size, m->step);
    double gain = 0;
    for (size_t row = 0; row < size; row++)
        gain += m->step[row] * slopes[row];
    return gain;
}

/* Returns the share of `step` that may be taken. */
static double step_share(const antloci_mixture *m, size_t states, const double *step, double *work)
{
    if (!m->scan->model->binary)
        return 1;
    f64x4 longest = f64x4_all(LONGEST_STEP);
    predict(m, states, step, work);
    for (size_t v = 0; v < states * m->scan->length / 4; v++)
        longest = f64x4_max(longest, f64x4_max(((f64x4 *)work)[v], -((f64x4 *)work)[v]));
    return LONGEST_STEP / fmax(fmax(longest[0], longest[1]), fmax(longest[2], longest[3]));
}

static double log_ratio(const antloci_mixture *m, size_t states, columns c, double variance,
                        double *squares)
{
    int binary = m->scan->model->binary;
    predict(m, states, m->effects, c.mean);
    return (states == 2 ? (binary ? weigh_states(m, 2, 1, c, variance, squares)
                                  : weigh_states(m, 2, 0, c, variance, squares))
            : binary    ? weigh_states(m, 3, 1, c, variance, squares)
                        : weigh_states(m, 3, 0, c, variance, squares)) -
           m->null_likelihood;
}

/* Takes one round's step, and stores it. The log of the variance comes after the effects. */
static void take_step(antloci_mixture *m, size_t states, columns c, double squares)
{
    size_t size = m->scan->rank + m->scan->terms;
    memcpy(m->last_step, m->step, (size + 1) * sizeof(double));
    double variance = (squares - newton_step(m, states, c)) / (double)m->scan->n;
    double share = step_share(m, states, m->step, c.mean);
    m->step[size] =
        m->scan->model->binary ? 0 : log(fmax(variance, LEAST_VARIANCE)) - m->effects[size];
    for (size_t k = 0; k <= size; k++)
        m->effects[k] += m->step[k] *= share;
}

/* Goes on along the parabola through the last two steps, and stores that as the step. */
static void leap(antloci_mixture *m, size_t states, double rounds, double *work)
{
    size_t size = m->scan->rank + m->scan->terms;
    for (size_t k = 0; k <= size; k++)
        m->step[k] = 2 * (rounds - 1) * m->last_step[k] +
                     (rounds * rounds - 1) * (m->step[k] - m->last_step[k]);
    double share = step_share(m, states, m->step, work);
    m->step[size] = fmin(fmax(m->step[size], log(LEAST_VARIANCE) - m->effects[size]), 1);
    for (size_t k = 0; k <= size; k++)
        m->effects[k] += m->step[k] *= share;
}

double ANTLOCI_KERNEL(antloci_fit_mixture)(antloci_mixture *m, size_t position)
{
    const antloci_scan *scan = m->scan;
    size_t length = scan->length, states = (size_t)scan->model->n_states;
    size_t size = scan->rank + scan->terms;
    columns c = {m->work, m->work + 3 * length, m->work + 6 * length, m->work + 9 * length,
                 m->work + 12 * length};
    for (size_t s = 0; s < states; s++)
        memcpy(c.prior + s * length, scan->model->probabilities + (position * states + s) * scan->n,
               scan->n * sizeof(double));
    memcpy(m->effects, m->null_effects, size * sizeof(double));
    m->effects[size] = 0;

    double best = 0, last_gain = 0, slowest = 0, longest = MOST_LEAP, squares;
    /* `plain` counts the rounds since the start or the last leap. */
    for (int round = 0, plain = 0; round < MOST_ROUNDS; round++, plain++) {
        double gain = log_ratio(m, states, c, exp(m->effects[size]), &squares) - best;
        if (round && !plain && !(gain > 0)) { /* The leap went too far. */
            for (size_t k = 0; k <= size; k++)
                m->effects[k] -= m->step[k];
            longest /= 2;
            gain = log_ratio(m, states, c, exp(m->effects[size]), &squares) - best;
        }
        best += fmax(gain, 0);
        if (round && !(gain > 1e-11))
            break;
        /* Gains fall geometrically, which tells how much is still to come. */
        double rate = plain > 1 && gain < last_gain ? gain / last_gain : 0;
        slowest = fmax(slowest, rate);
        if (rate > 0 && gain < CONVERGED * (1 - slowest))
            break;
        last_gain = gain;
        take_step(m, states, c, squares);
        double rounds = fmin(1 / (1 - sqrt(rate)), longest);
        if (rounds > LEAST_LEAP && gain < NEAR * (1 - rate)) {
            leap(m, states, rounds, c.mean);
            plain = -1;
        }
    }
    return best;
}
