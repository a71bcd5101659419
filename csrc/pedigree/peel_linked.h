/* Peeling along a chromosome: belief propagation between animals' phased genotypes and the
 * meioses that join them. segregation.h has the layout of the loci.
 *
 * A visit to an animal gathers what its parents, its calls and its offspring say, follows each of
 * its gametes along the chromosome, and answers its offspring and its parents. Animals of one
 * generation do not touch each other's messages, so they are visited side by side.
 */
#ifndef ANTLOCI_PEDIGREE_PEEL_LINKED_H
#define ANTLOCI_PEDIGREE_PEEL_LINKED_H

#include "pedigree/peel.h"
#include "pedigree/segregation.h"

#define ALLELE_FLOOR 1e-6f

/* One meiosis at one step. */
typedef struct gamete {
    f32x8 down;  /* the chance of allele 1, from the parent's side */
    f32x8 up;    /* the evidence for allele 1, from the offspring's side; with that for 0 it is 1 */
    f32x8 first; /* the chance that the parent's paternal haplotype was passed on */
} gamete;

/* The visited animal at one step, by ordered genotype. */
typedef struct animal_step {
    scaled product[4];
    f32x8 below[4], posterior[4];
} animal_step;

/* Many full sibs whose parents both lack calls. They speak to those parents with one voice. */
typedef struct sibship {
    const int32_t *offspring;
    int32_t size;
    struct sibship_step {
        f32x8 from[2][4], to[2][4]; /* by parent and ordered genotype */
    } *steps;
} sibship;

/* The visited sibship's parents at one step. */
typedef struct pair_step {
    scaled product[16];
    f32x8 joint[16];
    f32x8 fits[2][2], carries[2][2]; /* by sire's and dam's haplotype; by parent and haplotype */
} pair_step;

typedef struct workspace {
    pair_step *pair;
    animal_step *animal;
    chain_step *chain;
    f32x8 (
        *carries)[2]; /* the chance of allele 1 on each haplotype, without one offspring's word */
} workspace;

typedef int8_t i8x8 __attribute__((vector_size(8), aligned(1)));

typedef struct linked_job {
    const antloci_peeling *peeling;
    const antloci_core *core;
    int32_t length; /* steps */
    f32x8 *recombination;
    frequency_search *searches;
    i8x8 *calls;         /* members x steps */
    gamete *gametes;     /* meioses x steps */
    int32_t *anchor;     /* by member: the meiosis that names its haplotypes */
    float *change, *fit; /* by meiosis */
    sibship *sibships;
    f32x8 (**evidence)[4]; /* by member of a sibship, else null: at each step, by pair of gametes */
    antloci_lists meioses, sides; /* by parent: outside sibships; 2 x sibship + its side */
    workspace *workspaces;
    antloci_lists generations; /* with the sibships in between */
    int32_t n_generations;
    const int32_t *visiting; /* members, and after the last of those, sibships */
    int32_t n_visiting;
    float step; /* the share of the way that a message moves to its new value */
    float lean; /* of an anchor outside the founders */
    int judging, writing;
} linked_job;

ANTLOCI_INLINE gamete *gametes_of(const linked_job *job, int32_t meiosis)
{
    return job->gametes + (size_t)meiosis * job->length;
}

/* A loop's body over runs of VISITS_PER_TASK among the animals that a linked_job is visiting. */
ANTLOCI_DECLARE_KERNEL(antloci_status, antloci_visit_animals, (void *, int64_t, int));
enum { VISITS_PER_TASK = 8 };
ANTLOCI_DECLARE_KERNEL(void, antloci_visit_sibship,
                       (const linked_job *, const workspace *, const sibship *));
/* From the workspace's `chain` evidence and `carries`, renews a meiosis's `first` and `down`. */
ANTLOCI_DECLARE_KERNEL(void, antloci_follow_gamete,
                       (const linked_job *, const workspace *, int32_t meiosis));

#endif
