/* What peeling at unlinked and at linked loci share. */
#ifndef ANTLOCI_PEDIGREE_PEEL_H
#define ANTLOCI_PEDIGREE_PEEL_H

#include "pedigree/lanes.h"

/* A checked job, with every default filled in and every array of the result present. */
typedef struct antloci_peeling {
    const antloci_context *context;
    const antloci_core *core;
    antloci_peel_options options;
    antloci_peel_result result; /* `frequency` starts as given, or as a rough estimate */
    float *founder_alleles;     /* by locus: at most this many inform the frequency */
    uint8_t *is_done;           /* by animal: set where a kernel writes the probabilities */
} antloci_peeling;

ANTLOCI_DECLARE_KERNEL(antloci_status, antloci_peel_unlinked, (antloci_peeling *, antloci_arena *));
/* Writes nothing, and leaves `linked` 0, if the calls contradict the map. */
antloci_status antloci_peel_linked(antloci_peeling *peeling, antloci_arena *arena);
/* A loop's body over runs of DESCENDANT_LOCI loci: fills in the animals that are not done. */
ANTLOCI_DECLARE_KERNEL(antloci_status, antloci_peel_descendants, (void *, int64_t, int));
enum { DESCENDANT_LOCI = 256 };

static inline float *probabilities_at(const antloci_peeling *job, int32_t animal, int32_t locus)
{
    return job->result.probabilities + 3 * ((size_t)animal * job->core->calls->n_loci + locus);
}

/* The chance of these calls under each genotype; a wrong call is either other genotype. */
ANTLOCI_INLINE void penetrance(i32x8 calls, float error_rate, f32x8 chances[3])
{
    for (int g = 0; g < 3; g++)
        chances[g] = f32x8_select((calls == g) | (calls < 0), f32x8_all(1 - error_rate),
                                  f32x8_all(error_rate / 2));
}

/* Damping moves a message only a step of the way to its new value, and shortens the step, down to
 * about this, while the iteration oscillates. */
#define SHORTEST_STEP 0.3f

/* The founders' frequency climbs the likelihood in the first iterations, and then stays. Plain EM
 * crawls when most founders are ungenotyped, so a step grows until the slope changes its sign. */
enum { FREQUENCY_STEPS = 8 };

typedef struct frequency_search {
    f32x8 frequency, step, slope;
} frequency_search;

static inline void start_frequency(frequency_search *search, int lane, const antloci_peeling *job,
                                   int32_t locus)
{
    int inside = locus < job->core->calls->n_loci;
    float frequency = inside ? (float)job->result.frequency[locus] : 0.5f;
    search->frequency[lane] = frequency < 1e-7f       ? 1e-7f
                              : frequency > 1 - 1e-7f ? 1 - 1e-7f
                                                      : frequency;
    search->step[lane] = 1 / (1 + (inside ? job->founder_alleles[locus] : 0));
    search->slope[lane] = 0;
}

/* What a founder allele adds to the slope, from the evidence for its being 0 and 1. */
ANTLOCI_INLINE f32x8 founder_slope(f32x8 frequency, f32x8 for_0, f32x8 for_1)
{
    return (for_1 - for_0) / (frequency * for_1 + (1.0f - frequency) * for_0);
}

ANTLOCI_INLINE void step_frequency(frequency_search *search, f32x8 slope)
{
    /* Half a copy of each allele, as a prior, keeps the estimate off 0 and 1. */
    f32x8 p = search->frequency;
    slope = slope * p * (1.0f - p) + (0.5f - p);
    f32x8 trend = slope * search->slope;
    search->step *= f32x8_select(trend > 0, f32x8_all(1.5f),
                                 f32x8_select(trend < 0, f32x8_all(0.5f), f32x8_all(1)));
    search->slope = slope;
    search->frequency = f32x8_min(f32x8_max(p + search->step * slope, 0.5f * p), 0.5f + 0.5f * p);
}

#endif
