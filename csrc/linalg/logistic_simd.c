#include <math.h>

#include "base/vector_math.h"
#include "linalg/linalg.h"

enum { MAX_STEPS = 60 };
static const double CONVERGED = 1e-9; /* the gain in log-likelihood that a further step promises */

/* Stores the fitted probabilities, and returns the log-likelihood. */
static double evaluate(const antloci_logistic *fit, f64x4 *fitted)
{
    int vectors = fit->rows / 4;
    const f64x4 *design = (const f64x4 *)fit->design, *outcome = (const f64x4 *)fit->outcome;
    f64x4 total = {0};
    for (int v = 0; v < vectors; v++) {
        f64x4 logit = {0};
        for (size_t term = 0; term < (size_t)fit->terms; term++)
            logit += fit->coefficients[term] * design[term * vectors + v];
        f64x4 odds = f64x4_exp(f64x4_min(logit, -logit));
        fitted[v] = f64x4_select(logit > 0, f64x4_all(1), odds) / (1 + odds);
        f64x4 softplus = f64x4_max(logit, f64x4_all(0)) + f64x4_log(1 + odds);
        total += ((const f64x4 *)fit->weight)[v] * (outcome[v] * logit - softplus);
    }
    return f64x4_sum(total);
}

/* Stores the Newton step, and returns twice the gain that it promises. */
static double newton_step(antloci_logistic *fit, const f64x4 *fitted, f64x4 *scaled, double *step)
{
    int vectors = fit->rows / 4;
    size_t terms = (size_t)fit->terms;
    const f64x4 *design = (const f64x4 *)fit->design, *weight = (const f64x4 *)fit->weight;
    f64x4 *variance = scaled + vectors;
    for (int v = 0; v < vectors; v++) {
        scaled[v] = weight[v] * (((const f64x4 *)fit->outcome)[v] - fitted[v]);
        variance[v] = weight[v] * fitted[v] * (1 - fitted[v]);
    }
    for (size_t i = 0; i < terms; i++)
        step[i] = f64x4_dot(scaled, design + i * vectors, vectors);
    for (size_t i = 0; i < terms; i++) {
        for (int v = 0; v < vectors; v++)
            scaled[v] = variance[v] * design[i * vectors + v];
        for (size_t j = 0; j <= i; j++)
            fit->factor[i * terms + j] = f64x4_dot(scaled, design + j * vectors, vectors);
    }
    int rank = antloci_cholesky(fit->factor, fit->terms, 1e-11);
    /* Separation shrinks the information as the fit goes on; that is not collinearity. */
    fit->rank = rank > fit->rank ? rank : fit->rank;
    antloci_cholesky_solve(fit->factor, fit->terms, step);

    double gain = 0;
    for (size_t j = 0; j < terms; j++) {
        double entry = 0;
        for (size_t i = j; i < terms; i++)
            entry += fit->factor[i * terms + j] * step[i];
        gain += entry * entry;
    }
    return gain;
}

int ANTLOCI_KERNEL(antloci_fit_logistic)(antloci_logistic *fit)
{
    f64x4 *fitted = (f64x4 *)fit->work, *scaled = (f64x4 *)(fit->work + fit->rows);
    double *step = fit->work + 3 * (size_t)fit->rows;
    fit->rank = 0;
    fit->log_likelihood = evaluate(fit, fitted);
    for (int steps = 0; steps < MAX_STEPS; steps++) {
        if (newton_step(fit, fitted, scaled, step) < 2 * CONVERGED)
            return 1;
        double before = fit->log_likelihood, move = 1;
        for (int halvings = 1; halvings <= 30; halvings++) {
            for (int term = 0; term < fit->terms; term++)
                fit->coefficients[term] += move * step[term];
            fit->log_likelihood = evaluate(fit, fitted);
            if (fit->log_likelihood >= before - CONVERGED)
                break;
            move = -ldexp(1, -halvings);
        }
    }
    return 0;
}
