#include <math.h>

#include "base/parallel.h"
#include "base/vector_math.h"
#include "expression/multinomial.h"
#include "linalg/linalg.h"

enum { MEMORY = ANTLOCI_REMEMBERED_STEPS, MAX_STEPS = 1000, MAX_HALVINGS = 40 };
static const double TOLERANCE = 1e-4; /* the gradient's length, for each sample */

static void add(f64x4 *target, double times, const f64x4 *source, size_t length)
{
    for (size_t i = 0; i < length; i++)
        target[i] += times * source[i];
}

/* Returns minus the log-posterior, and stores its gradient. The built-in matrix product gives the
 * same bits on every machine, as a BLAS would not. */
static double evaluate(const antloci_multinomial *fit, const double *point, double *gradient)
{
    size_t vectors = (size_t)fit->rows / 4, end = vectors * fit->classes;
    const f64x4 *outcomes = (const f64x4 *)fit->outcomes, *is_real = (const f64x4 *)fit->by_term;
    f64x4 *errors = (f64x4 *)fit->errors, losses = {0};
    ANTLOCI_KERNEL(antloci_builtin_dgemm)(fit->classes, fit->rows, fit->terms, point, fit->terms,
                                          fit->by_term, fit->rows, fit->errors, fit->rows);
    for (size_t v = 0; v < vectors; v++) {
        f64x4 highest = errors[v], total = {0};
        for (size_t at = v; at < end; at += vectors)
            highest = f64x4_max(highest, errors[at]);
        for (size_t at = v; at < end; at += vectors) {
            losses += outcomes[at] * (highest - errors[at]);
            total += errors[at] = f64x4_exp(f64x4_max(errors[at] - highest, f64x4_all(-200)));
        }
        losses += is_real[v] * f64x4_log(total);
        f64x4 share = 1 / total;
        for (size_t at = v; at < end; at += vectors)
            errors[at] = errors[at] * share - outcomes[at];
    }
    ANTLOCI_KERNEL(antloci_builtin_dgemm)(fit->classes, fit->terms, fit->rows, fit->errors,
                                          fit->rows, fit->by_row, fit->terms, gradient, fit->terms);
    double squares = 0;
    for (int k = 0; k < fit->classes; k++, point += fit->terms, gradient += fit->terms)
        for (int term = 1; term < fit->terms; term++) {
            gradient[term] += fit->penalty * point[term];
            squares += point[term] * point[term];
        }
    return f64x4_sum(losses) + fit->penalty * squares / 2;
}

antloci_status ANTLOCI_KERNEL(antloci_multinomial_solve)(const antloci_context *context,
                                                         antloci_multinomial *fit)
{
    size_t length = (size_t)fit->classes * fit->terms / 4;
    f64x4 *point = (f64x4 *)fit->vectors, *gradient = point + length;
    /* Rings of the last steps and of how each changed the gradient. The oldest is overwritten. */
    f64x4 *steps = gradient + length, *changes = steps + MEMORY * length;
    double curvatures[MEMORY], shares[MEMORY], scale = 1.0 / fit->rows;
    double loss = evaluate(fit, (double *)point, (double *)gradient);
    for (int taken = 0; taken < MAX_STEPS; taken++) {
        if (sqrt(f64x4_dot(gradient, gradient, length)) < TOLERANCE * fit->rows)
            break;
        if (antloci_poll(context, -1))
            return ANTLOCI_CANCELLED;
        f64x4 *step = steps + taken % MEMORY * length, *change = changes + taken % MEMORY * length;
        int oldest = taken < MEMORY ? 0 : taken - MEMORY + 1;
        for (size_t i = 0; i < length; i++)
            step[i] = change[i] = -gradient[i];
        for (int past = taken - 1; past >= oldest; past--) {
            size_t at = past % MEMORY;
            shares[at] = f64x4_dot(steps + at * length, step, length) / curvatures[at];
            add(step, -shares[at], changes + at * length, length);
        }
        for (size_t i = 0; i < length; i++)
            step[i] *= scale;
        for (int past = oldest; past < taken; past++) {
            size_t at = past % MEMORY;
            double excess = f64x4_dot(changes + at * length, step, length) / curvatures[at];
            add(step, shares[at] - excess, steps + at * length, length);
        }

        double before = loss;
        add(point, 1, step, length);
        for (int halvings = 0;; halvings++) {
            loss = evaluate(fit, (double *)point, (double *)gradient);
            if (loss <= before - 1e-4 * f64x4_dot(change, step, length) || halvings == MAX_HALVINGS)
                break;
            add(step, -0.5, step, length);
            add(point, -1, step, length);
        }
        add(change, 1, gradient, length);
        double curvature = curvatures[taken % MEMORY] = f64x4_dot(step, change, length);
        if (!(curvature > 0)) /* Only rounding is left. */
            break;
        scale = curvature / f64x4_dot(change, change, length);
    }
    return ANTLOCI_OK;
}
