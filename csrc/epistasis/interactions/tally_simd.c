/* Counting down columns of bits, with Harley and Seal's carry-save adders. */
#include "base/popcount.h"
#include "epistasis/interactions/study.h"

enum { MAX_RUN = 248 }; /* rows whose counts fit in eight bits */

int32_t ANTLOCI_KERNEL(antloci_list_samples)(const antloci_planes *planes, const uint64_t *a,
                                             const uint64_t *b, int32_t first_word,
                                             int32_t end_word, int32_t *list)
{
    int32_t length = 0;
    for (int32_t word = first_word; word < end_word; word++) {
        uint64_t bits = a[word] & b[word];
        int32_t first = planes->first_place[word], *next = list + length;
        length += antloci_popcount(bits);
        /* Eight at a time, even past the last bit, which spares mispredicted branches. */
        for (; bits; next += LIST_STEP)
            for (int i = 0; i < LIST_STEP; i++, bits &= bits - 1)
                next[i] = first + __builtin_ctzll(bits | UINT64_C(1) << 63);
    }
    for (int i = 0; i < LIST_STEP; i++)
        list[length + i] = planes->n_samples;
    return length;
}

/* Adds a and b into one binary digit of the counts, and returns the carry. */
ANTLOCI_INLINE u64x4 add_two(u64x4 *digit, u64x4 a, u64x4 b)
{
    u64x4 half = a ^ b, carry = (a & b) | (half & *digit);
    *digit ^= half;
    return carry;
}

/* One step of transposing the 8 x 8 bits that each byte position holds across the digits. */
ANTLOCI_INLINE void exchange(u64x4 *digits, int distance, uint64_t mask)
{
    for (int i = 0; i < 8; i++)
        if (!(i & distance)) {
            u64x4 differ = (digits[i] >> distance ^ digits[i + distance]) & mask;
            digits[i + distance] ^= differ;
            digits[i] ^= differ << distance;
        }
}

ANTLOCI_INLINE void tally_run(const u64x4 *rows, size_t stride, const int32_t *list, int32_t length,
                              f32x8 *counts, int add)
{
    u64x4 digits[8] = {0};
    for (const int32_t *end = list + length; list < end; list += LIST_STEP) {
        u64x4 fours[2];
        for (int half = 0; half < 2; half++) {
            const int32_t *four = list + 4 * half;
            u64x4 first = add_two(digits, rows[four[0] * stride], rows[four[1] * stride]);
            u64x4 second = add_two(digits, rows[four[2] * stride], rows[four[3] * stride]);
            fours[half] = add_two(digits + 1, first, second);
        }
        u64x4 carry = add_two(digits + 2, fours[0], fours[1]);
        for (int digit = 3; digit < 8; digit++) {
            u64x4 next = digits[digit] & carry;
            digits[digit] ^= carry;
            carry = next;
        }
    }
    exchange(digits, 1, 0x5555555555555555);
    exchange(digits, 2, 0x3333333333333333);
    exchange(digits, 4, 0x0f0f0f0f0f0f0f0f);
#pragma GCC unroll 32
    for (int v = 0; v < VECTORS; v++) {
        f32x8 count = __builtin_convertvector((i32x8)digits[v / 4] >> (v % 4 * 8) & 0xff, f32x8);
        if (add)
            count += counts[v];
        counts[v] = count;
    }
}

void ANTLOCI_KERNEL(antloci_tally)(const u64x4 *rows, size_t stride, const int32_t *list,
                                   int32_t length, f32x8 *counts)
{
    tally_run(rows, stride, list, length < MAX_RUN ? length : MAX_RUN, counts, 0);
    for (int32_t done = MAX_RUN; done < length; done += MAX_RUN)
        tally_run(rows, stride, list + done, length - done < MAX_RUN ? length - done : MAX_RUN,
                  counts, 1);
}
