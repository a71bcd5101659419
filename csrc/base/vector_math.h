/* exp and log across vector lanes, from plain arithmetic, so every machine gives the same bits. */
#ifndef ANTLOCI_VECTOR_MATH_H
#define ANTLOCI_VECTOR_MATH_H

#include "base/simd.h"

/* Relative error under 3e-7. The argument is clamped to +-87. */
ANTLOCI_INLINE f32x8 f32x8_exp(f32x8 x)
{
    x = f32x8_min(f32x8_max(x, f32x8_all(-87.0f)), f32x8_all(87.0f));
    /* Adding 1.5 x 2^23 rounds to an integer and leaves it in the low bits. */
    f32x8 shifted = x * 1.44269504f + 12582912.0f, twos = shifted - 12582912.0f;
    f32x8 r = x - twos * 0.693359375f + twos * 2.12194440e-4f;
    f32x8 tail = 1.0f / 24 + r * (1.0f / 120 + r * (1.0f / 720));
    f32x8 series = 1.0f + r * (1.0f + r * (0.5f + r * (1.0f / 6 + r * tail)));
    return series * (f32x8)((((i32x8)shifted + 127) & 0xff) << 23);
}

/* For positive, normal arguments; zero gives a finite value, so that 0 log 0 is 0. */
ANTLOCI_INLINE f32x8 f32x8_log(f32x8 x)
{
    /* Split x as 2^twos times m, with m between sqrt(1/2) and sqrt(2). */
    i32x8 offset = (i32x8)x - 0x3f3504f3;
    f32x8 twos = __builtin_convertvector(offset >> 23, f32x8);
    f32x8 m = (f32x8)((offset & 0x007fffff) + 0x3f3504f3);
    f32x8 s = (m - 1.0f) / (m + 1.0f), z = s * s;
    return twos * 0.693147181f + s * (2.0f + z * (2.0f / 3 + z * (0.4f + z * (2.0f / 7))));
}

/* Relative error under 1e-15. The argument is clamped to +-708. */
ANTLOCI_INLINE f64x4 f64x4_exp(f64x4 x)
{
    x = f64x4_min(f64x4_max(x, f64x4_all(-708.0)), f64x4_all(708.0));
    f64x4 shifted = x * 1.4426950408889634 + 0x1.8p52, twos = shifted - 0x1.8p52;
    f64x4 r = x - twos * 0.693145751953125 - twos * 1.42860682030941723e-6, z = r * r;
    f64x4 even = 1.0 / 720 + z * (1.0 / 40320 + z * (1.0 / 3628800 + z * (1.0 / 479001600)));
    f64x4 odd = 1.0 / 5040 + z * (1.0 / 362880 + z * (1.0 / 39916800));
    even = 1.0 + z * (0.5 + z * (1.0 / 24 + z * even));
    odd = 1.0 + z * (1.0 / 6 + z * (1.0 / 120 + z * odd));
    return (even + r * odd) * (f64x4)(((u64x4)shifted + 1023) << 52);
}

/* As f32x8_log, to double precision. */
ANTLOCI_INLINE f64x4 f64x4_log(f64x4 x)
{
    const uint64_t root_half = 0x3fe6a09e667f3bcd;
    u64x4 offset = (u64x4)x + (0x3ff0000000000000 - root_half);
    f64x4 twos = (f64x4)((offset >> 52) | 0x4330000000000000) - (0x1p52 + 1023);
    f64x4 m = (f64x4)((offset & 0x000fffffffffffff) + root_half);
    f64x4 s = (m - 1.0) / (m + 1.0), z = s * s, w = z * z;
    f64x4 even = 2.0 + w * (2.0 / 5 + w * (2.0 / 9 + w * (2.0 / 13 + w * (2.0 / 17))));
    f64x4 odd = 2.0 / 3 + w * (2.0 / 7 + w * (2.0 / 11 + w * (2.0 / 15 + w * (2.0 / 19))));
    return twos * 0.6931471805599453 + s * (even + z * odd);
}

#endif
