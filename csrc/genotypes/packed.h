/* Calls at two bits each, as in a PLINK bed file: a row a SNP, the first sample in the lowest bits,
 * and codes 0 to 3 for two copies, missing, one copy and none. */
#ifndef ANTLOCI_PACKED_H
#define ANTLOCI_PACKED_H

#include "base/simd.h"

/* Packs calls of 0, 1, 2 and -1 that lie `snp_step` and `sample_step` bytes apart. */
void antloci_pack_calls(const int8_t *calls, int64_t n_snps, int64_t n_samples, int64_t snp_step,
                        int64_t sample_step, uint8_t *packed);

void antloci_unpack_calls(const uint8_t *packed, int64_t n_snps, int64_t n_samples, int8_t *calls);

/* Copies the calls of the `chosen` samples, which must all be in range. */
void antloci_take_samples(const uint8_t *packed, int64_t n_snps, int64_t row_bytes,
                          const int64_t *chosen, int64_t n_chosen, uint8_t *taken);

/* For each SNP, counts 0, 1 and 2 copies and missing calls among the samples whose lower bit is
 * set in `mask`, which is laid out as one row. */
void antloci_count_calls(const antloci_context *context, const uint8_t *packed, int64_t n_snps,
                         int64_t row_bytes, const uint8_t *mask, int64_t *counts);
ANTLOCI_DECLARE_KERNEL(void, antloci_count_calls,
                       (const uint8_t *packed, int64_t n_snps, int64_t row_bytes,
                        const uint8_t *mask, int64_t *counts));

#endif
