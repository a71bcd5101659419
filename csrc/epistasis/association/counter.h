/* 256 counts held side by side, a vector for each binary digit.
 *
 * Adding a row of 256 bits to them takes about five logical operations (Harley and Seal's method).
 * Use these in *_simd.c files. */
#ifndef ANTLOCI_ASSOCIATION_COUNTER_H
#define ANTLOCI_ASSOCIATION_COUNTER_H

#include "base/simd.h"

enum {
    ANTLOCI_LANES = 256,
    ANTLOCI_LANE_GROUP = 32, /* lanes that are read out together */
    ANTLOCI_ROW_BLOCK = 16   /* rows that are added together */
};

typedef uint32_t antloci_bit_row ANTLOCI_VECTOR(uint32_t);

typedef struct antloci_counter {
    antloci_bit_row digits[32];
} antloci_counter;

/* Lanes are placed so that reading the counts out needs only shifts. */
static inline void antloci_set_lane(antloci_bit_row *row, uint32_t lane, uint32_t bit)
{
    ((uint32_t *)row)[lane % 8] |= bit << (lane / 8 % 4 * 8 + lane / 32);
}

static inline int32_t antloci_whole_blocks(int32_t rows)
{
    return (rows + ANTLOCI_ROW_BLOCK - 1) / ANTLOCI_ROW_BLOCK * ANTLOCI_ROW_BLOCK;
}

/* The digits that counts up to `most` need. */
static inline int antloci_digits(int32_t most)
{
    return 32 - __builtin_clz((uint32_t)most | (ANTLOCI_ROW_BLOCK - 1));
}

ANTLOCI_INLINE void antloci_counter_clear(antloci_counter *counter, int digits)
{
    for (int first = 0; first < digits; first += 8)
#pragma GCC unroll 8
        for (int digit = 0; digit < 8; digit++)
            counter->digits[first + digit] = (antloci_bit_row){0};
}

/* Adds two rows to a digit, and returns the carry. */
ANTLOCI_INLINE antloci_bit_row antloci_add_two(antloci_bit_row *digit, antloci_bit_row a,
                                               antloci_bit_row b)
{
    antloci_bit_row odd = a ^ b, carry = (a & b) | (odd & *digit);
    *digit ^= odd;
    return carry;
}

/* A row's place is counted in units of 8 bytes, which an address can scale for nothing. */
static inline uint32_t antloci_row_place(uint32_t row)
{
    return row * (sizeof(antloci_bit_row) / 8);
}

ANTLOCI_INLINE const antloci_bit_row *antloci_row_at(const antloci_bit_row *rows, uint32_t place)
{
    return (const antloci_bit_row *)((const char *)rows + 8 * (size_t)place);
}

/* Adds ANTLOCI_ROW_BLOCK rows, each of which is the bits common to `rows` and `masks` at one of
 * the `places`. */
ANTLOCI_INLINE void antloci_counter_add_block(antloci_counter *counter, int digits,
                                              const antloci_bit_row *rows,
                                              const antloci_bit_row *masks, const uint32_t *places)
{
    antloci_bit_row low[4], carries[4];
    __asm__ volatile("" ::: "memory"); /* or rows shared with the last block are kept, and spill */
#pragma GCC unroll 4
    for (int digit = 0; digit < 4; digit++)
        low[digit] = counter->digits[digit];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        antloci_bit_row four[4];
#pragma GCC unroll 4
        for (int j = 0; j < 4; j++)
            four[j] = *antloci_row_at(rows, places[4 * i + j]) &
                      *antloci_row_at(masks, places[4 * i + j]);
        antloci_bit_row first = antloci_add_two(low, four[0], four[1]);
        antloci_bit_row second = antloci_add_two(low, four[2], four[3]);
        carries[i] = antloci_add_two(low + 1, first, second);
    }
    antloci_bit_row carry = antloci_add_two(low + 2, carries[0], carries[1]);
    carry = antloci_add_two(low + 3, carry, antloci_add_two(low + 2, carries[2], carries[3]));
#pragma GCC unroll 4
    for (int digit = 0; digit < 4; digit++)
        counter->digits[digit] = low[digit];
    for (int digit = 4; digit < digits; digit++)
        carry = antloci_add_two(counter->digits + digit, carry, (antloci_bit_row){0});
}

/* Adds `part`, which has `part_digits`, to `sum`. */
ANTLOCI_INLINE void antloci_counter_add(antloci_counter *sum, int digits,
                                        const antloci_counter *part, int part_digits)
{
    antloci_bit_row carry = {0};
    for (int digit = 0; digit < digits; digit++)
        carry = antloci_add_two(sum->digits + digit, carry,
                                digit < part_digits ? part->digits[digit] : (antloci_bit_row){0});
}

/* Writes the counts of the lane groups from `first` up to `end`, each at its place in `counts`. */
ANTLOCI_INLINE void antloci_counter_read(const antloci_counter *counter, int digits, int first,
                                         int end, int32_t *counts)
{
    for (int lowest = 0; lowest < digits; lowest += 8) {
        /* Transposing 8 digits by the 8 bits of each byte gives a byte a lane. */
        antloci_bit_row bytes[8];
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++)
            bytes[i] = counter->digits[lowest + i];
#pragma GCC unroll 3
        for (int round = 0; round < 3; round++)
#pragma GCC unroll 8
            for (int i = 0; i < 8; i++) {
                static const uint32_t moved[3] = {0x55555555, 0x33333333, 0x0f0f0f0f};
                int gap = 1 << round;
                if (i & gap)
                    continue;
                antloci_bit_row swap = (bytes[i] >> gap ^ bytes[i | gap]) & moved[round];
                bytes[i] ^= swap << gap;
                bytes[i | gap] ^= swap;
            }
        for (int group = first; group < end; group++)
#pragma GCC unroll 4
            for (int byte = 0; byte < 4; byte++) {
                i32x8 *out = (i32x8 *)counts + 4 * group + byte;
                i32x8 part = (i32x8)(bytes[group] >> 8 * byte & 0xff);
                if (lowest)
                    part = *out + (part << lowest);
                *out = part;
            }
    }
}

#endif
