/* Permutations within strata. */
#ifndef ANTLOCI_PERMUTATION_H
#define ANTLOCI_PERMUTATION_H

#include "antloci/base.h"

/* Fills `orders` (count x n) with permutations `first` onward. `places` lists the samples stratum
 * by stratum, and `ends` (n_strata) where each stratum ends in that list. */
antloci_status antloci_permutation_orders(const int32_t *places, const int32_t *ends,
                                          int32_t n_strata, uint64_t seed, int64_t first,
                                          int64_t count, int32_t *orders);

#endif
