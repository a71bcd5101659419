/* How many alleles deduction finds at simulated loci, as animals are genotyped one by one.
 * What one more animal adds spreads only as far as it changes anything, and can be taken back. */
#ifndef ANTLOCI_PEDIGREE_KNOWN_ALLELES_H
#define ANTLOCI_PEDIGREE_KNOWN_ALLELES_H

#include "pedigree/deduction.h"
#include "pedigree/plan.h"

/* Read by every thread. */
typedef struct antloci_training_loci {
    const antloci_pedigree *pedigree;
    const antloci_plan_request *request;
    antloci_lists meioses;
    int32_t n_planes;
    u64x4 (*carries)[2]; /* planes x animals: the loci with an allele 0, and with an allele 1 */
} antloci_training_loci;

/* One thread's own. */
typedef struct antloci_knowledge {
    const antloci_training_loci *loci;
    ruled_out *planes; /* planes x animals */
    /* The animals that one step has changed, with what was ruled out before it. */
    int32_t *changed, *waiting;
    ruled_out *before;
    uint8_t *flags;
} antloci_knowledge;

/* Forgets everything but the genotypes of these animals and of those genotyped already. Returns the
 * targets' known alleles, summed over the loci. */
ANTLOCI_DECLARE_KERNEL(int64_t, antloci_know_only, (antloci_knowledge *, const uint8_t *is_chosen));
/* Returns what this animal's genotype adds to that sum; unless `keep`, it is then forgotten. */
ANTLOCI_DECLARE_KERNEL(int64_t, antloci_learn, (antloci_knowledge *, int32_t animal, int keep));

#endif
