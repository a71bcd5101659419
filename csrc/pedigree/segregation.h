/* Which of a parent's haplotypes a gamete follows along the chromosome: a two-state Markov chain.
 *
 * The chromosome is cut into eight stretches, one in each lane, so locus = lane x length + step.
 * A first pass finds how each stretch links its two ends; the chain is then solved exactly in all
 * stretches at once.
 */
#ifndef ANTLOCI_PEDIGREE_SEGREGATION_H
#define ANTLOCI_PEDIGREE_SEGREGATION_H

#include "base/vector_math.h"
#include "pedigree/lanes.h"

typedef struct chain_step {
    f32x8 evidence; /* in: for the first haplotype, from this locus alone */
    f32x8 first;    /* out: the chance of the first haplotype, from every other locus */
    f32x8 backward; /* scratch */
} chain_step;

ANTLOCI_INLINE void recombine(f32x8 state[2], f32x8 fraction)
{
    f32x8 stay = 1.0f - fraction, first = state[0];
    state[0] = stay * first + fraction * state[1];
    state[1] = stay * state[1] + fraction * first;
}

ANTLOCI_INLINE void observe(f32x8 state[2], f32x8 evidence)
{
    state[0] *= evidence;
    state[1] *= 1.0f - evidence;
}

/* For each stretch, the weights of the two states as it is entered from the left and the right. */
ANTLOCI_INLINE void enter_stretches(const chain_step *steps, const f32x8 *recombination,
                                    int32_t length, f32x8 left[2], f32x8 right[2])
{
    f32x8 link[4] = {f32x8_all(1), f32x8_all(0), f32x8_all(0), f32x8_all(1)}; /* 2 x from + to */
    for (int32_t k = 0; k < length; k++) {
        for (int from = 0; from < 2; from++) {
            observe(link + 2 * from, steps[k].evidence);
            recombine(link + 2 * from, recombination[k]);
        }
        if (k % 4 == 3 || k == length - 1)
            normalise(link, 4, 1e-16f);
    }
    left[0] = left[1] = right[0] = right[1] = f32x8_all(0.5f);
    for (int lane = 0, back = LANES - 1; lane < LANES - 1; lane++, back--) {
        float onward[2], backward[2];
        for (int s = 0; s < 2; s++) {
            onward[s] = left[0][lane] * link[s][lane] + left[1][lane] * link[2 + s][lane];
            backward[s] =
                right[0][back] * link[2 * s][back] + right[1][back] * link[2 * s + 1][back];
        }
        for (int s = 0; s < 2; s++) {
            left[s][lane + 1] = onward[s] / (onward[0] + onward[1]);
            right[s][back - 1] = backward[s] / (backward[0] + backward[1]);
        }
    }
}

/* `recombination` is each locus's fraction with the next. It and the evidence are kept well off 0
 * and 1, so four steps cannot underflow. */
ANTLOCI_INLINE void solve_chain(chain_step *steps, const f32x8 *recombination, int32_t length)
{
    f32x8 left[2], right[2];
    enter_stretches(steps, recombination, length, left, right);
    /* The two directions share a loop, so that each runs while the other waits for a result. */
    for (int32_t k = 0, back = length - 1; k < length; k++, back--) {
        recombine(right, recombination[back]);
        steps[k].first = left[0] / left[1];
        steps[back].backward = right[0] / right[1];
        observe(left, steps[k].evidence);
        observe(right, steps[back].evidence);
        recombine(left, recombination[k]);
        if (k % 4 == 3) {
            normalise(left, 2, 0);
            normalise(right, 2, 0);
        }
    }
    for (int32_t k = 0; k < length; k++) {
        f32x8 odds = steps[k].first * steps[k].backward;
        steps[k].first = odds / (1.0f + odds);
    }
}

/* How much better the solved chain predicts each locus from the others than a coin would: a
 * log-likelihood ratio, which a false map makes negative. */
ANTLOCI_INLINE float chain_fit(const chain_step *steps, int32_t length)
{
    f32x8 sum = f32x8_all(0);
    for (const chain_step *s = steps; s < steps + length; s++)
        sum +=
            f32x8_log(2.0f * (s->first * s->evidence + (1.0f - s->first) * (1.0f - s->evidence)));
    return f32x8_sum(sum);
}

#endif
