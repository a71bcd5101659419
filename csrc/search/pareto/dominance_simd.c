/* Tests points against a whole block of possible dominators at a time. */
#include "search/pareto/pareto.h"

enum { WORDS = ANTLOCI_BLOCK_WORDS, POINTS = ANTLOCI_BLOCK_POINTS, BATCH = 8 };

ANTLOCI_INLINE void record(const antloci_point_block *block, const uint64_t *dominators,
                           int32_t *result)
{
    if (block->measure == ANTLOCI_DOMINANCE_COUNT) {
        for (int word = 0; word < WORDS; word++)
            *result += __builtin_popcountll(dominators[word]);
        return;
    }
    for (int word = 0; word < WORDS; word++)
        if (dominators[word]) {
            int32_t rank = block->ranks[64 * word + __builtin_ctzll(dominators[word])] + 1;
            *result = rank > *result ? rank : *result;
            return;
        }
}

void ANTLOCI_KERNEL(antloci_apply_block)(const antloci_point_block *block, const double *objectives,
                                         const int32_t *later, int32_t count, int32_t *result)
{
    size_t m = (size_t)block->n_objectives;
    /* A batch of binary searches runs side by side, to hide each one's latency. */
    for (int32_t first = 0; first < count; first += BATCH) {
        int batch = count - first < BATCH ? count - first : BATCH;
        uint64_t dominators[BATCH][WORDS];
        memset(dominators, 0xff, sizeof dominators);
        /* The order of the points has already settled objective 0. */
        for (size_t objective = 1; objective < m; objective++) {
            const double *values = block->values + objective * POINTS;
            double value[BATCH];
            size_t below[BATCH] = {0};
            for (int i = 0; i < BATCH; i++)
                value[i] = objectives[later[first + (i < batch ? i : 0)] * m + objective];
            for (size_t step = POINTS / 2; step; step /= 2)
                for (int i = 0; i < BATCH; i++)
                    below[i] += step & -(size_t)(values[below[i] + step - 1] <= value[i]);
            for (int i = 0; i < BATCH; i++) {
                below[i] += values[below[i]] <= value[i];
                const uint64_t *mask = block->masks + (objective * (POINTS + 1) + below[i]) * WORDS;
                for (int word = 0; word < WORDS; word += 4)
                    *(u64x4 *)(dominators[i] + word) &= *(const u64x4 *)(mask + word);
            }
        }
        for (int i = 0; i < batch; i++)
            record(block, dominators[i], &result[later[first + i]]);
    }
}
