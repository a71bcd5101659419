/* One kernel source, compiled for each instruction set and chosen at run time.
 *
 *   in a header:            ANTLOCI_DECLARE_KERNEL(double, antloci_sum, (const double *, size_t));
 *   in a *_simd.c file:     double ANTLOCI_KERNEL(antloci_sum)(const double *x, size_t n) { ... }
 *   at the call:            ANTLOCI_DISPATCH(context, antloci_sum)(x, n)
 *
 * The vector types have the same lanes everywhere, so sums round alike on every machine.
 */
#ifndef ANTLOCI_SIMD_H
#define ANTLOCI_SIMD_H

#include <string.h>

#include "antloci/base.h"

int antloci_uses_avx2(const antloci_context *context);

#ifdef ANTLOCI_BASELINE
#define ANTLOCI_KERNEL(name) name##_baseline
#else
#define ANTLOCI_KERNEL(name) name##_avx2
#endif

#define ANTLOCI_DECLARE_KERNEL(result, name, parameters)                                           \
    result name##_baseline parameters;                                                             \
    result name##_avx2 parameters

#ifdef ANTLOCI_HAVE_AVX2
#define ANTLOCI_DISPATCH(context, name) (antloci_uses_avx2(context) ? name##_avx2 : name##_baseline)
#else
#define ANTLOCI_DISPATCH(context, name) ((void)(context), name##_baseline)
#endif

#define ANTLOCI_INLINE static inline __attribute__((always_inline))

/* Aligned as their elements, so a pointer into any array can be cast to one. */
#define ANTLOCI_VECTOR(element)                                                                    \
    __attribute__((vector_size(32), aligned(sizeof(element)), may_alias))
typedef float f32x8 ANTLOCI_VECTOR(float);
typedef double f64x4 ANTLOCI_VECTOR(double);
typedef int32_t i32x8 ANTLOCI_VECTOR(int32_t);
typedef int64_t i64x4 ANTLOCI_VECTOR(int64_t);
typedef uint64_t u64x4 ANTLOCI_VECTOR(uint64_t);
typedef uint8_t u8x32 ANTLOCI_VECTOR(uint8_t);

ANTLOCI_INLINE f32x8 f32x8_all(float x)
{
    return (f32x8){x, x, x, x, x, x, x, x};
}

ANTLOCI_INLINE f64x4 f64x4_all(double x)
{
    return (f64x4){x, x, x, x};
}

/* `mask` is the result of a vector comparison. */
ANTLOCI_INLINE f32x8 f32x8_select(i32x8 mask, f32x8 yes, f32x8 no)
{
    return (f32x8)((mask & (i32x8)yes) | (~mask & (i32x8)no));
}

ANTLOCI_INLINE f64x4 f64x4_select(i64x4 mask, f64x4 yes, f64x4 no)
{
    return (f64x4)((mask & (i64x4)yes) | (~mask & (i64x4)no));
}

ANTLOCI_INLINE f32x8 f32x8_max(f32x8 a, f32x8 b)
{
#ifdef __AVX2__
    return __builtin_ia32_maxps256(a, b);
#else
    return f32x8_select(a > b, a, b);
#endif
}

ANTLOCI_INLINE f32x8 f32x8_min(f32x8 a, f32x8 b)
{
#ifdef __AVX2__
    return __builtin_ia32_minps256(a, b);
#else
    return f32x8_select(a < b, a, b);
#endif
}

ANTLOCI_INLINE f64x4 f64x4_max(f64x4 a, f64x4 b)
{
#ifdef __AVX2__
    return __builtin_ia32_maxpd256(a, b);
#else
    return f64x4_select(a > b, a, b);
#endif
}

ANTLOCI_INLINE f64x4 f64x4_min(f64x4 a, f64x4 b)
{
#ifdef __AVX2__
    return __builtin_ia32_minpd256(a, b);
#else
    return f64x4_select(a < b, a, b);
#endif
}

ANTLOCI_INLINE float f32x8_sum(f32x8 x)
{
    return ((x[0] + x[4]) + (x[2] + x[6])) + ((x[1] + x[5]) + (x[3] + x[7]));
}

ANTLOCI_INLINE double f64x4_sum(f64x4 x)
{
    return (x[0] + x[2]) + (x[1] + x[3]);
}

ANTLOCI_INLINE double f64x4_dot(const f64x4 *a, const f64x4 *b, size_t vectors)
{
    f64x4 even = {0}, odd = {0};
    size_t v = 0;
    for (; v + 2 <= vectors; v += 2) {
        even += a[v] * b[v];
        odd += a[v + 1] * b[v + 1];
    }
    if (v < vectors)
        even += a[v] * b[v];
    return f64x4_sum(even + odd);
}

ANTLOCI_INLINE int u64x4_any(u64x4 words)
{
    return (words[0] | words[1] | words[2] | words[3]) != 0;
}

/* `mask` is the result of a vector comparison. */
ANTLOCI_INLINE int i32x8_any(i32x8 mask)
{
#ifdef __AVX2__
    return __builtin_ia32_movmskps256((f32x8)mask);
#else
    return u64x4_any((u64x4)mask);
#endif
}

#endif
