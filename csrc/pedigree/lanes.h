/* Genotype arithmetic with a locus in each of eight lanes, for peeling and Gibbs sampling. */
#ifndef ANTLOCI_PEDIGREE_LANES_H
#define ANTLOCI_PEDIGREE_LANES_H

#include "base/simd.h"
#include "pedigree/structure.h"

enum { LANES = 8 };

/* digits x 2^twos: a product over any number of offspring, which cannot underflow. */
typedef struct scaled {
    f32x8 digits;
    i32x8 twos;
} scaled;

ANTLOCI_INLINE i32x8 i32x8_max(i32x8 a, i32x8 b)
{
    i32x8 larger;
    for (int lane = 0; lane < LANES; lane++)
        larger[lane] = a[lane] > b[lane] ? a[lane] : b[lane];
    return larger;
}

/* For a factor above zero. */
ANTLOCI_INLINE scaled scaled_times(scaled x, f32x8 factor)
{
    i32x8 bits = (i32x8)(x.digits * factor);
    return (scaled){(f32x8)((bits & 0x007fffff) | 0x3f800000), x.twos + (bits >> 23) - 127};
}

ANTLOCI_INLINE scaled scaled_one(void)
{
    return (scaled){f32x8_all(1), {0}};
}

/* Plain numbers in the same proportions: the largest is from 1 to 2, and none is 2^depth less. */
ANTLOCI_INLINE void unscale(const scaled *x, int count, int depth, f32x8 *values)
{
    i32x8 top = x[0].twos;
    for (int k = 1; k < count; k++)
        top = i32x8_max(top, x[k].twos);
    for (int k = 0; k < count; k++) {
        i32x8 twos = i32x8_max(x[k].twos - top, (i32x8){0} - depth);
        values[k] = x[k].digits * (f32x8)((twos + 127) << 23);
    }
}

/* Makes the values sum to 1, and adds `floor` to each. */
ANTLOCI_INLINE void normalise(f32x8 *values, int count, float floor)
{
    f32x8 sum = values[0];
    for (int k = 1; k < count; k++)
        sum += values[k];
    f32x8 scale = 1.0f / sum;
    for (int k = 0; k < count; k++)
        values[k] = values[k] * scale + floor;
}

ANTLOCI_INLINE f32x8 f32x8_abs(f32x8 x)
{
    return (f32x8)((i32x8)x & 0x7fffffff);
}

/* How likely an offspring's evidence is for each genotype of its sire and dam, 3 x sire + dam. The
 * evidence is by gametes, 2 x paternal allele + maternal allele. */
ANTLOCI_INLINE void likelihood_by_parents(const f32x8 gametes[4], f32x8 likelihood[9])
{
    for (int allele = 0; allele < 2; allele++) {
        f32x8 *by_dam = likelihood + 6 * allele;
        by_dam[0] = gametes[2 * allele];
        by_dam[2] = gametes[2 * allele + 1];
        by_dam[1] = 0.5f * (by_dam[0] + by_dam[2]);
    }
    for (int dam = 0; dam < 3; dam++)
        likelihood[3 + dam] = 0.5f * (likelihood[dam] + likelihood[6 + dam]);
}

/* Writes the first `count` lanes as rows of three probabilities. */
ANTLOCI_INLINE void store_probabilities(const f32x8 genotypes[3], int count, float *rows)
{
    for (int lane = 0; lane < count; lane++)
        for (int g = 0; g < 3; g++)
            rows[3 * lane + g] = genotypes[g][lane];
}

#endif
