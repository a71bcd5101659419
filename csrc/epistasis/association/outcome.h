/* Status beside the risk that strata and covariates predict, in a form that can be counted.
 *
 * Risk is rounded to one of a few grades, so the cases that a group of samples should hold follow
 * from its size and the sum of its grades. */
#ifndef ANTLOCI_OUTCOME_H
#define ANTLOCI_OUTCOME_H

#include <math.h>

#include "base/vector_math.h"

enum { ANTLOCI_GRADE_BITS = 3, ANTLOCI_GRADES = 1 << ANTLOCI_GRADE_BITS };

typedef struct antloci_outcome {
    const int8_t *status;  /* 1 for a case, 0 for a control */
    const uint8_t *grades; /* below ANTLOCI_GRADES */
    double lowest, step;   /* risk is lowest + step x grade; step is 0 if all share one risk */
} antloci_outcome;

static inline int antloci_outcome_is_valid(const antloci_outcome *outcome, int32_t n_samples)
{
    for (int32_t i = 0; i < n_samples; i++)
        if (outcome->status[i] < -1 || outcome->status[i] > 1 ||
            outcome->grades[i] >= ANTLOCI_GRADES)
            return 0;
    return outcome->lowest >= 0 && outcome->step >= 0;
}

/* The log-likelihood that groups gain from a risk of their own: half their deviance. */
ANTLOCI_INLINE f64x4 antloci_group_gain(f64x4 samples, f64x4 cases, f64x4 expected)
{
    f64x4 controls = samples - cases, least = 1e-3 * samples + 1e-9;
    return cases * f64x4_log(cases / f64x4_max(expected, f64x4_min(least, cases + 1e-9))) +
           controls * f64x4_log(controls /
                                f64x4_max(samples - expected, f64x4_min(least, controls + 1e-9)));
}

#endif
