/* The published sampler: genes drop through the pedigree around the alleles that were deduced.
 * Its draws are independent, so each bit of a vector is one draw. */
#include "base/parallel.h"
#include "base/stop.h"
#include "pedigree/sample.h"

enum { DRAWS = 256, LOCI_PER_TASK = 16, FREQUENCY_BITS = 20 };

typedef struct draws {
    u64x4 allele[2]; /* paternal and maternal */
} draws;

typedef struct counts {
    int32_t paternal, maternal, both;
} counts;

typedef struct forward_job {
    const antloci_sampling *sampling;
    draws *animals; /* for each thread */
    counts *tallies;
    uint8_t *possible;
    shared_stop stop;
} forward_job;

ANTLOCI_INLINE int32_t ones(u64x4 bits)
{
    return __builtin_popcountll(bits[0]) + __builtin_popcountll(bits[1]) +
           __builtin_popcountll(bits[2]) + __builtin_popcountll(bits[3]);
}

ANTLOCI_INLINE u64x4 either(wide_random *random, u64x4 a, u64x4 b)
{
    return a ^ ((a ^ b) & wide_bits(random));
}

/* Each bit is set with the chance `frequency` / 2^FREQUENCY_BITS. */
ANTLOCI_INLINE u64x4 founder_alleles(wide_random *random, uint32_t frequency)
{
    if (frequency == 0 || frequency >> FREQUENCY_BITS)
        return (u64x4){0} - (uint64_t)(frequency != 0);
    u64x4 bits = {0};
    for (int place = __builtin_ctz(frequency); place < FREQUENCY_BITS; place++)
        bits = frequency >> place & 1 ? bits | wide_bits(random) : bits & wide_bits(random);
    return bits;
}

static void drop_once(const antloci_pedigree *pedigree, const uint8_t *possible, uint32_t frequency,
                      wide_random *stream, draws *animals, counts *tallies)
{
    const u64x4 none = {0}, all = ~none;
    wide_random random = *stream;
    for (int32_t i = 0; i < pedigree->n_animals; i++) {
        u64x4 allele[2];
        int open = possible[i], known = alleles_known(open);
        if (known == 2) {
            /* A heterozygote of unknown phase is given the counted allele first. */
            allele[PATERNAL] = open & (4 | 8) ? all : none;
            allele[MATERNAL] = open == 2 || open == 8 ? all : none;
        } else {
            for (int side = PATERNAL; side <= MATERNAL; side++) {
                int32_t parent = side ? pedigree->dam[i] : pedigree->sire[i];
                const u64x4 *own = animals[parent < 0 ? 0 : parent].allele;
                allele[side] = parent < 0 ? founder_alleles(&random, frequency)
                                          : either(&random, own[0], own[1]);
            }
        }
        if (known == 1) {
            /* As published, the other allele comes from either parent, half of the time each. */
            int side = open == (1 | 4) || open == (2 | 8) ? MATERNAL : PATERNAL;
            allele[!side] = either(&random, allele[0], allele[1]);
            allele[side] = open & TWO_COPIES ? all : none;
        }
        animals[i] = (draws){{allele[0], allele[1]}};
        tallies[i].paternal += ones(allele[PATERNAL]);
        tallies[i].maternal += ones(allele[MATERNAL]);
        tallies[i].both += ones(allele[PATERNAL] & allele[MATERNAL]);
    }
    *stream = random;
}

static antloci_status sample_loci(void *data, int64_t task, int thread)
{
    forward_job *job = data;
    const antloci_sampling *s = job->sampling;
    const size_t n = (size_t)s->core->pedigree->n_animals, width = (size_t)s->core->calls->n_loci;
    antloci_context inner = stoppable_context(&job->stop, thread);
    counts *tallies = job->tallies + thread * n;
    uint8_t *possible = job->possible + thread * n;
    int32_t total = (s->draws + DRAWS - 1) / DRAWS * DRAWS;
    float share = 1 / (float)total;
    size_t end = (size_t)at_most((task + 1) * LOCI_PER_TASK, (int32_t)width);
    for (size_t locus = (size_t)task * LOCI_PER_TASK; locus < end; locus++) {
        wide_random random = wide_stream(s->seed, locus);
        uint32_t frequency = (uint32_t)(s->frequency[locus] * (1 << FREQUENCY_BITS) + 0.5);
        for (size_t i = 0; i < n; i++) {
            possible[i] = s->possible[i * width + locus];
            tallies[i] = (counts){0};
        }
        for (int32_t done = 0; done < total; done += DRAWS) {
            if (antloci_poll(&inner, -1))
                return ANTLOCI_CANCELLED;
            drop_once(s->core->pedigree, possible, frequency, &random, job->animals + thread * n,
                      tallies);
        }
        for (size_t i = 0; i < n; i++) {
            counts c = tallies[i];
            float *out = s->probabilities + 3 * (i * width + locus);
            out[0] = (float)(total - c.paternal - c.maternal + c.both) * share;
            out[1] = (float)(c.paternal + c.maternal - 2 * c.both) * share;
            out[2] = (float)c.both * share;
            if (s->alleles) {
                s->alleles[2 * (i * width + locus)] = (float)c.paternal * share;
                s->alleles[2 * (i * width + locus) + 1] = (float)c.maternal * share;
            }
        }
    }
    return ANTLOCI_OK;
}

antloci_status ANTLOCI_KERNEL(antloci_run_forward)(const antloci_sampling *s, antloci_arena *arena)
{
    int32_t tasks = (s->core->calls->n_loci + LOCI_PER_TASK - 1) / LOCI_PER_TASK;
    size_t rows =
        (size_t)at_most(tasks, antloci_threads(s->context)) * s->core->pedigree->n_animals;
    forward_job job = {.sampling = s};
    job.stop.outer = s->context;
    job.animals = ANTLOCI_TAKE(arena, draws, rows);
    job.tallies = ANTLOCI_TAKE(arena, counts, rows);
    job.possible = ANTLOCI_TAKE(arena, uint8_t, rows);
    return arena->failed ? ANTLOCI_NO_MEMORY
                         : antloci_parallel_for(s->context, tasks, sample_loci, &job);
}
