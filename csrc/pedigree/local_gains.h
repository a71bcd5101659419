/* Every animal's gain in explained variance, as if the pedigree had no loops.
 *
 * Gaussian belief propagation between full-sib families gives each animal's precision and, by the
 * same messages, how much of the targets follows from it. A new genotype spreads only as far as it
 * changes anything, so its cost does not grow with the pedigree. The loops that matter run through
 * a few much-used ancestors; once those are known, the gains are close to the exact ones.
 */
#ifndef ANTLOCI_PEDIGREE_LOCAL_GAINS_H
#define ANTLOCI_PEDIGREE_LOCAL_GAINS_H

#include "pedigree/plan.h"

typedef struct antloci_local_gains antloci_local_gains;

/* `variance` is each animal's about its parents' mean. Returns null if the arena fails. */
antloci_local_gains *antloci_local_start(antloci_arena *arena, const antloci_pedigree *pedigree,
                                         const antloci_plan_request *request,
                                         const double *variance, const uint8_t *is_known);

/* The variance of the targets that this animal's genotype would explain. */
double antloci_local_gain(const antloci_local_gains *local, int32_t animal);

/* Takes the animal as genotyped. */
void antloci_local_learn(antloci_local_gains *local, int32_t animal);

/* The animal that gains most for its cost, of those that may still be chosen; or -1. `spent` must
 * never fall. */
int32_t antloci_local_best(antloci_local_gains *local, double spent);

#endif
