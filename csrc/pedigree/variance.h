/* The variance that genotyping explains.
 *
 * With C the relationships given the genotyped animals, and W the targets, genotyping animal j
 * explains (C W C)[j,j] / C[j,j]: its `reach` over what is `unexplained` of itself.
 */
#ifndef ANTLOCI_PEDIGREE_VARIANCE_H
#define ANTLOCI_PEDIGREE_VARIANCE_H

#include "pedigree/conditional.h"
#include "pedigree/plan.h"

/* Up to eight animals, examined together. */
typedef struct antloci_batch_of_animals {
    int32_t animals[WIDTH];
    int count;
    wide_row reach[WIDTH], covariance[WIDTH]; /* C W C and C among them */
} animal_batch;

typedef struct antloci_variance {
    const antloci_context *context;
    const antloci_plan_request *request;
    antloci_conditional conditional;
    wide_row *columns, *product; /* by animal */
    double *reach, *unexplained; /* by animal */
} antloci_variance;

/* From the batch's columns, fills in its reach. */
ANTLOCI_DECLARE_KERNEL(void, antloci_batch_reach, (const antloci_variance *, animal_batch *));
/* Lowers every animal's reach and unexplained variance, once some of the batch are genotyped.
 * `inverse` is that of the covariance among those, and zero for the others. */
ANTLOCI_DECLARE_KERNEL(void, antloci_explain,
                       (const antloci_variance *, const animal_batch *, const wide_row *inverse));

#endif
