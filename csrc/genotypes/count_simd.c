#include "genotypes/packed.h"

typedef struct bit_counts {
    int64_t low, high, both;
} bit_counts;

ANTLOCI_INLINE void count_word(const uint8_t *row, const uint8_t *mask, size_t bytes,
                               bit_counts *bits)
{
    uint64_t codes = 0, wanted = 0;
    memcpy(&codes, row, bytes);
    memcpy(&wanted, mask, bytes);
    bits->low += __builtin_popcountll(codes & wanted);
    bits->high += __builtin_popcountll(codes >> 1 & wanted);
    bits->both += __builtin_popcountll(codes & codes >> 1 & wanted);
}

void ANTLOCI_KERNEL(antloci_count_calls)(const uint8_t *packed, int64_t n_snps, int64_t row_bytes,
                                         const uint8_t *mask, int64_t *counts)
{
    int64_t n_samples = 0;
    for (int64_t byte = 0; byte < row_bytes; byte++)
        n_samples += __builtin_popcount(mask[byte]);
    for (int64_t snp = 0; snp < n_snps; snp++, packed += row_bytes, counts += 4) {
        bit_counts bits = {0};
        int64_t byte = 0;
        for (; byte + 8 <= row_bytes; byte += 8)
            count_word(packed + byte, mask + byte, 8, &bits);
        for (; byte < row_bytes; byte++)
            count_word(packed + byte, mask + byte, 1, &bits);
        counts[0] = bits.both;
        counts[1] = bits.high - bits.both;
        counts[2] = n_samples - bits.low - bits.high + bits.both;
        counts[3] = bits.low - bits.both;
    }
}
