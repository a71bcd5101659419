/* Random streams: Blackman and Vigna's xoshiro256++, seeded through SplitMix64. Each ant,
 * permutation or replicate opens its own stream, so results do not depend on the threads. */
#ifndef ANTLOCI_RANDOM_H
#define ANTLOCI_RANDOM_H

#include <math.h>
#include <stdint.h>

typedef struct antloci_random {
    uint64_t state[4];
} antloci_random;

static inline uint64_t antloci_mix(uint64_t x)
{
    x += 0x9e3779b97f4a7c15;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
}

/* The seed of the `index`-th part of a job. Nest calls for parts of parts. */
static inline uint64_t antloci_child_seed(uint64_t seed, uint64_t index)
{
    return antloci_mix(antloci_mix(seed) ^ index);
}

static inline antloci_random antloci_stream(uint64_t seed, uint64_t index)
{
    antloci_random random;
    uint64_t word = antloci_child_seed(seed, index);
    for (int i = 0; i < 4; i++)
        random.state[i] = word = antloci_mix(word);
    return random;
}

/* The generator's step, for single words or for vectors of them. */
#define ANTLOCI_DEFINE_RANDOM_BITS(name, stream, word)                                             \
    static inline word name(stream *random)                                                        \
    {                                                                                              \
        word *s = random->state, sum = s[0] + s[3], shifted = s[1] << 17;                          \
        word bits = (sum << 23 | sum >> 41) + s[0];                                                \
        s[2] ^= s[0];                                                                              \
        s[3] ^= s[1];                                                                              \
        s[1] ^= s[2];                                                                              \
        s[0] ^= s[3];                                                                              \
        s[2] ^= shifted;                                                                           \
        s[3] = s[3] << 45 | s[3] >> 19;                                                            \
        return bits;                                                                               \
    }

ANTLOCI_DEFINE_RANDOM_BITS(antloci_random_bits, antloci_random, uint64_t)

/* In [0, 1). */
static inline double antloci_random_uniform(antloci_random *random)
{
    return (double)(int64_t)(antloci_random_bits(random) >> 11) * 0x1p-53;
}

/* In [0, limit), with a bias under 2^-32. */
static inline uint32_t antloci_random_below(antloci_random *random, uint32_t limit)
{
    uint64_t bits = antloci_random_bits(random);
    return (uint32_t)(((bits >> 32) * limit + (((bits & 0xffffffff) * limit) >> 32)) >> 32);
}

static inline double antloci_random_normal(antloci_random *random)
{
    double radius = sqrt(-2 * log(1 - antloci_random_uniform(random)));
    return radius * cos(6.283185307179586 * antloci_random_uniform(random));
}

static inline void antloci_random_shuffle(antloci_random *random, int32_t *items, int32_t count)
{
    for (int32_t last = count - 1; last > 0; last--) {
        uint32_t other = antloci_random_below(random, (uint32_t)last + 1);
        int32_t item = items[other];
        items[other] = items[last];
        items[last] = item;
    }
}

#endif
