/* The forward and backward passes. Both rescale at each marker, so nothing underflows. */
#include "qtl/hmm.h"

enum { VECTORS = HMM_BLOCK / 4 };

ANTLOCI_INLINE void observe(const antloci_hmm *hmm, int states, const uint8_t *rows, f64x4 *belief)
{
    const double *a = hmm->emission[rows[0]], *b = hmm->emission[rows[1]];
    const double *c = hmm->emission[rows[2]], *d = hmm->emission[rows[3]];
    for (int s = 0; s < states; s++)
        belief[s] *= (f64x4){a[s], b[s], c[s], d[s]};
}

ANTLOCI_INLINE void normalise(int states, f64x4 *belief)
{
    f64x4 total = belief[0];
    for (int s = 1; s < states; s++)
        total += belief[s];
    f64x4 scale = 1 / total;
    for (int s = 0; s < states; s++)
        belief[s] *= scale;
}

/* Copies rows of HMM_BLOCK individuals into the output, whose rows hold all individuals. */
ANTLOCI_INLINE void store(const f64x4 *block, int rows, double *out, size_t individuals, int used)
{
    for (int row = 0; row < rows; row++)
        if (used == HMM_BLOCK)
            for (int v = 0; v < VECTORS; v++)
                ((f64x4 *)(out + row * individuals))[v] = block[row * VECTORS + v];
        else
            memcpy(out + row * individuals, block + row * VECTORS, (size_t)used * sizeof(double));
}

ANTLOCI_INLINE void pass_forward(const antloci_hmm *hmm, int states, const uint8_t *rows,
                                 f64x4 *forward)
{
    const antloci_chromosome *chromosome = hmm->chromosome;
    for (int32_t at = 0; at < chromosome->n_positions; at++, forward += states * VECTORS) {
        int32_t marker = chromosome->marker_at[at];
        for (int v = 0; v < VECTORS; v++) {
            f64x4 belief[HMM_STATES];
            for (int to = 0; to < states; to++) {
                belief[to] = f64x4_all(at ? 0 : hmm->start[to]);
                for (int from = 0; at && from < states; from++)
                    belief[to] +=
                        hmm->steps[at - 1][from][to] * forward[(from - states) * VECTORS + v];
            }
            if (marker >= 0) {
                observe(hmm, states, rows + (size_t)marker * HMM_BLOCK + 4 * v, belief);
                normalise(states, belief);
            }
            for (int s = 0; s < states; s++)
                forward[s * VECTORS + v] = belief[s];
        }
    }
}

/* `later` is the chance of the calls from the next position on, given the state there. */
ANTLOCI_INLINE void store_transitions(const antloci_hmm *hmm, int states, int32_t at,
                                      f64x4 later[VECTORS][HMM_STATES], int32_t first, int used)
{
    size_t individuals = (size_t)hmm->chromosome->n_individuals;
    f64x4 block[HMM_STATES * HMM_STATES * VECTORS];
    for (int v = 0; v < VECTORS; v++)
        for (int from = 0; from < states; from++) {
            f64x4 next[HMM_STATES];
            for (int to = 0; to < states; to++)
                next[to] = hmm->steps[at][from][to] * later[v][to];
            normalise(states, next);
            for (int to = 0; to < states; to++)
                block[(from * states + to) * VECTORS + v] = next[to];
        }
    double *out = hmm->transitions + (size_t)at * states * states * individuals + first;
    store(block, states * states, out, individuals, used);
}

ANTLOCI_INLINE void pass_backward(const antloci_hmm *hmm, int states, const uint8_t *rows,
                                  f64x4 *forward, int32_t first, int used)
{
    const antloci_chromosome *chromosome = hmm->chromosome;
    size_t individuals = (size_t)chromosome->n_individuals;
    int32_t last = chromosome->n_positions - 1;
    f64x4 later[VECTORS][HMM_STATES] = {0};
    for (int32_t at = last; at >= 0; at--) {
        f64x4 *block = forward + (size_t)at * states * VECTORS;
        int32_t marker = chromosome->marker_at[at];
        if (hmm->transitions && at < last)
            store_transitions(hmm, states, at, later, first, used);
        for (int v = 0; v < VECTORS; v++) {
            f64x4 backward[HMM_STATES], posterior[HMM_STATES];
            for (int from = 0; from < states; from++) {
                backward[from] = f64x4_all(at == last);
                for (int to = 0; at < last && to < states; to++)
                    backward[from] += hmm->steps[at][from][to] * later[v][to];
                posterior[from] = backward[from] * block[from * VECTORS + v];
            }
            normalise(states, posterior);
            if (marker >= 0) {
                observe(hmm, states, rows + (size_t)marker * HMM_BLOCK + 4 * v, backward);
                normalise(states, backward);
            }
            for (int s = 0; s < states; s++) {
                block[s * VECTORS + v] = posterior[s];
                later[v][s] = backward[s];
            }
        }
        double *out = hmm->probabilities + (size_t)at * states * individuals + first;
        store(block, states, out, individuals, used);
    }
}

void ANTLOCI_KERNEL(antloci_hmm_block)(const antloci_hmm *hmm, int32_t first, double *forward,
                                       uint8_t *rows)
{
    const antloci_chromosome *chromosome = hmm->chromosome;
    size_t markers = (size_t)chromosome->n_markers;
    int used = chromosome->n_individuals - first;
    used = used < HMM_BLOCK ? used : HMM_BLOCK;
    for (int lane = 0; lane < HMM_BLOCK; lane++) {
        size_t individual = (size_t)first + (size_t)(lane < used ? lane : 0);
        int group = chromosome->x_groups ? chromosome->x_groups[individual] : 0;
        const int8_t *calls = chromosome->calls + individual * markers;
        for (size_t marker = 0; marker < markers; marker++)
            rows[marker * HMM_BLOCK + lane] = (uint8_t)(group * HMM_CALLS + calls[marker] + 1);
    }
    if (hmm->states == 2) {
        pass_forward(hmm, 2, rows, (f64x4 *)forward);
        pass_backward(hmm, 2, rows, (f64x4 *)forward, first, used);
    } else {
        pass_forward(hmm, 3, rows, (f64x4 *)forward);
        pass_backward(hmm, 3, rows, (f64x4 *)forward, first, used);
    }
}
