/* Mendel's rules on bit planes, 256 loci at a time.
 *
 * A heterozygous parent fits any offspring, so offspring can rule out a parent's homozygotes but
 * never make it one. A pass down the pedigree and a pass up therefore leave nothing to deduce.
 */
#ifndef ANTLOCI_PEDIGREE_DEDUCTION_H
#define ANTLOCI_PEDIGREE_DEDUCTION_H

#include "base/simd.h"
#include "pedigree/structure.h"

enum { PLANE_LOCI = 256 };
/* Sets of the ordered genotypes, 2 x paternal allele + maternal allele. */
enum { NO_COPY = 1, ONE_COPY = 2 | 4, TWO_COPIES = 8, ANY_GENOTYPE = 15 };

/* For each ordered genotype, the loci at which it has been ruled out. */
typedef struct ruled_out {
    u64x4 genotype[4];
} ruled_out;

/* A parent that cannot pass on an allele rules out the genotypes that need it. */
ANTLOCI_INLINE void rule_down(ruled_out *offspring, const ruled_out *parent, int side)
{
    u64x4 homozygous = parent->genotype[1] & parent->genotype[2];
    u64x4 lacks_0 = homozygous & parent->genotype[0], lacks_1 = homozygous & parent->genotype[3];
    offspring->genotype[0] |= lacks_0;
    offspring->genotype[1 + side] |= lacks_0;
    offspring->genotype[2 - side] |= lacks_1;
    offspring->genotype[3] |= lacks_1;
}

/* A parent carries an allele that it must have passed on. */
ANTLOCI_INLINE void rule_up(ruled_out *parent, const ruled_out *offspring, int side, int selfed)
{
    u64x4 either = (u64x4){0} - (uint64_t)selfed;
    parent->genotype[0] |= offspring->genotype[0] & (offspring->genotype[1 + side] | either);
    parent->genotype[3] |= offspring->genotype[3] & (offspring->genotype[2 - side] | either);
}

static inline int alleles_known(int possible)
{
    if (possible == NO_COPY || possible == TWO_COPIES || !(possible & ~ONE_COPY))
        return 2;
    return !(possible & NO_COPY) || !(possible & TWO_COPIES);
}

/* As antloci_deduce_alleles, into an array from the arena. */
antloci_status antloci_deduce_for_core(const antloci_context *context, antloci_arena *arena,
                                       const antloci_core *core, uint8_t **possible);

typedef struct antloci_deduction {
    const antloci_core *core;
    uint8_t *possible, *conflicts;
    ruled_out *by_animal, *called; /* for each thread: by animal, and by member */
    u64x4 *suspect;                /* for each thread, by member */
} antloci_deduction;

ANTLOCI_DECLARE_KERNEL(antloci_status, antloci_deduce_plane, (void *, int64_t, int));

#endif
