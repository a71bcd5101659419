/* Counting bits. Use these in *_simd.c files, where they compile to the machine's instructions. */
#ifndef ANTLOCI_POPCOUNT_H
#define ANTLOCI_POPCOUNT_H

#include "base/simd.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

ANTLOCI_INLINE int32_t antloci_popcount(uint64_t word)
{
    return __builtin_popcountll(word);
}

/* The bits set in each 64-bit lane. */
ANTLOCI_INLINE u64x4 u64x4_popcount(u64x4 words)
{
#ifdef __AVX2__
    const __m256i of_nibble =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    const uint64_t low = 0x0f0f0f0f0f0f0f0f;
    __m256i bytes = _mm256_add_epi8(_mm256_shuffle_epi8(of_nibble, (__m256i)(words & low)),
                                    _mm256_shuffle_epi8(of_nibble, (__m256i)(words >> 4 & low)));
    return (u64x4)_mm256_sad_epu8(bytes, _mm256_setzero_si256());
#else
    for (int lane = 0; lane < 4; lane++)
        words[lane] = (uint64_t)antloci_popcount(words[lane]);
    return words;
#endif
}

/* The bits set in both arrays. */
ANTLOCI_INLINE int32_t antloci_popcount_both(const uint64_t *a, const uint64_t *b, int32_t words)
{
    int32_t word = 0, count = 0;
    if (words >= 8) {
        u64x4 sums = {0};
        for (; word + 4 <= words; word += 4)
            sums += u64x4_popcount(*(const u64x4 *)(a + word) & *(const u64x4 *)(b + word));
        count = (int32_t)(sums[0] + sums[1] + sums[2] + sums[3]);
    }
    for (; word < words; word++)
        count += antloci_popcount(a[word] & b[word]);
    return count;
}

#endif
