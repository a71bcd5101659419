/* The published colony's score: how often logistic regression on a set's genotype combinations
 * predicts status. With an indicator for each combination, it predicts the commoner status. */
#ifndef ANTLOCI_ACCURACY_H
#define ANTLOCI_ACCURACY_H

#include "antloci/colony.h"
#include "epistasis/planes.h"

typedef struct antloci_accuracy {
    const antloci_context *context;
    antloci_planes planes; /* for each stratum, its controls and then its cases */
    int32_t size;          /* the largest set */
    double *risk;          /* by stratum */
    int32_t **counts;      /* by thread */
    double **weights;      /* by thread */
    uint64_t **work;       /* by thread */
    antloci_arena arena;
} antloci_accuracy;

/* `groups` is twice each sample's stratum, plus its status. Free `arena` whatever the status. */
antloci_status antloci_accuracy_init(const antloci_context *context, antloci_accuracy *accuracy,
                                     const uint8_t *packed, int32_t n_snps, int32_t n_samples,
                                     const int32_t *groups, int32_t n_strata, int32_t size);

/* The colony's score; `data` is an antloci_accuracy. */
double antloci_accuracy_score(void *data, const antloci_subset *subset);

/* Scores `count` rows of `size` SNPs. */
antloci_status antloci_accuracies(antloci_accuracy *accuracy, const int32_t *sets, int64_t count,
                                  int32_t size, double *scores);

#endif
