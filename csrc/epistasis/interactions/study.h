/* A study, laid out twice: by SNP, to list the samples in a cell, and by sample, so that adding up
 * the rows of a list counts that cell against 256 other SNPs at once. */
#ifndef ANTLOCI_INTERACTIONS_STUDY_H
#define ANTLOCI_INTERACTIONS_STUDY_H

#include "antloci/epistasis.h"
#include "epistasis/planes.h"

enum {
    LANES = 256,
    VECTORS = LANES / 8, /* of floats, to hold a count for each lane */
    MISSING = 3          /* a level after the three genotypes */
};

/* 256 SNPs by sample. Level 0 is never stored: it is what the others leave. */
typedef struct antloci_tile {
    int levels;     /* 2, or 3 if a call is missing */
    u64x4 *rows;    /* (samples + 1) x levels; the last sample is all zero, to pad lists */
    f32x8 *margins; /* groups x levels x VECTORS: the sums of each group's rows */
} antloci_tile;

/* Group 2s holds the controls of stratum s, and group 2s + 1 its cases. Each SNP's planes are
 * reordered so that level 0 is its commonest genotype, which is then never counted. */
struct antloci_study {
    antloci_arena arena;
    antloci_planes planes;
    int32_t n_strata;
    uint8_t *incomplete; /* for each SNP, whether a call is missing */
    antloci_tile *tiles;
};

/* Sets the bit that antloci_tally counts in the given lane. */
static inline void antloci_set_lane(u64x4 *row, int lane)
{
    int bit = lane % 8 * 32 + lane / 8 % 4 * 8 + lane / 32;
    ((uint8_t *)row)[bit / 8] |= (uint8_t)(1 << bit % 8);
}

static inline uint64_t antloci_missing_word(const antloci_planes *planes, int32_t snp, int32_t word)
{
    const uint64_t *bits = antloci_plane(planes, snp, 0) + word;
    return planes->present[word] & ~(bits[0] | bits[planes->words] | bits[2 * planes->words]);
}

static inline int32_t antloci_group_size(const antloci_planes *planes, int32_t group)
{
    return planes->first_place[planes->first_word[group + 1]] -
           planes->first_place[planes->first_word[group]];
}

/* Lists are padded to a multiple of eight with the zero row. */
enum { LIST_STEP = 8 };

/* Appends to `list` the samples that two masks share between two words, with its padding, and
 * returns how many there are. */
ANTLOCI_DECLARE_KERNEL(int32_t, antloci_list_samples,
                       (const antloci_planes *planes, const uint64_t *a, const uint64_t *b,
                        int32_t first_word, int32_t end_word, int32_t *list));

/* Stores in `counts` (VECTORS), for each lane, how many of the listed rows have its bit set. Row i
 * is rows[i * stride]. */
ANTLOCI_DECLARE_KERNEL(void, antloci_tally,
                       (const u64x4 *rows, size_t stride, const int32_t *list, int32_t length,
                        f32x8 *counts));

#endif
