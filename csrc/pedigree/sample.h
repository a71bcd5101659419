/* What the two samplers share. */
#ifndef ANTLOCI_PEDIGREE_SAMPLE_H
#define ANTLOCI_PEDIGREE_SAMPLE_H

#include "base/random.h"
#include "pedigree/deduction.h"

typedef struct antloci_sampling {
    const antloci_context *context;
    const antloci_core *core;
    const double *frequency;
    int32_t draws, burn_in;
    uint64_t seed;
    uint8_t *possible; /* animals x loci, from deduction */
    float *probabilities, *alleles;
} antloci_sampling;

ANTLOCI_DECLARE_KERNEL(antloci_status, antloci_run_gibbs,
                       (const antloci_sampling *, antloci_arena *));
ANTLOCI_DECLARE_KERNEL(antloci_status, antloci_run_forward,
                       (const antloci_sampling *, antloci_arena *));

/* Four of base/random.h's streams side by side. */
typedef struct wide_random {
    u64x4 state[4];
} wide_random;

static inline wide_random wide_stream(uint64_t seed, uint64_t index)
{
    wide_random wide;
    for (int lane = 0; lane < 4; lane++) {
        antloci_random one = antloci_stream(antloci_child_seed(seed, index), (uint64_t)lane);
        for (int word = 0; word < 4; word++)
            wide.state[word][lane] = one.state[word];
    }
    return wide;
}

ANTLOCI_DEFINE_RANDOM_BITS(wide_bits, wide_random, u64x4)

/* Strictly between 0 and 1. */
ANTLOCI_INLINE f32x8 wide_uniform(wide_random *random)
{
    return (__builtin_convertvector((i32x8)wide_bits(random) & 0x3fffff, f32x8) + 0.5f) * 0x1p-22f;
}

#endif
