#include "base/permutation.h"

#include "base/random.h"

antloci_status antloci_permutation_orders(const int32_t *places, const int32_t *ends,
                                          int32_t n_strata, uint64_t seed, int64_t first,
                                          int64_t count, int32_t *orders)
{
    if (n_strata < 1)
        return ANTLOCI_BAD_ARGUMENT;
    for (int64_t index = first; index < first + count; index++, orders += ends[n_strata - 1]) {
        antloci_random random = antloci_stream(seed, (uint64_t)index);
        /* Fisher and Yates's shuffle, inside out: each newcomer swaps with one already placed. */
        for (int32_t stratum = 0, start = 0; stratum < n_strata; start = ends[stratum++])
            for (int32_t i = start; i < ends[stratum]; i++) {
                int32_t other =
                    places[start + antloci_random_below(&random, (uint32_t)(i - start + 1))];
                orders[places[i]] = orders[other];
                orders[other] = places[i];
            }
    }
    return ANTLOCI_OK;
}
