/* A scan: many score tests, run in parallel, and rerun on permuted residuals. */
#ifndef ANTLOCI_ASSOCIATION_SCAN_H
#define ANTLOCI_ASSOCIATION_SCAN_H

#include <stdatomic.h>

#include "epistasis/association/shuffles.h"

/* One thread's memory. */
typedef struct antloci_scanner {
    antloci_context context, caller; /* the first also stops when another thread is cancelled */
    atomic_int *cancelled;
    antloci_regression fit;
    int32_t *class_of; /* n_samples, padded to fours */
    uint32_t *work;
    float *basis, *scores;
    double *skewness, *maxima;
} antloci_scanner;

typedef struct antloci_scan antloci_scan;
struct antloci_scan {
    const void *data;
    /* Runs one test on the scanner's `fit`. With permutations, it must also fill `class_of`. */
    antloci_status (*test)(const antloci_scan *scan, int32_t number, antloci_scanner *scanner,
                           antloci_association *result);
    int32_t count, most_terms;
    antloci_association *tests;
    const antloci_permutations *permutations;
    /* Set by antloci_run_scan. */
    antloci_scanner *scanners;
    antloci_shuffles shuffles;
    int32_t tests_per_task;
};

antloci_status antloci_run_scan(const antloci_context *context, const antloci_null_model *null,
                                antloci_scan *scan, antloci_arena *arena);

/* Fills `counts` with the samples of `mask` that have 0, 1 and 2 copies. The mask has the layout
 * of a packed row, with the low bit of each member's pair set, and is padded to whole words. */
ANTLOCI_DECLARE_KERNEL(void, antloci_count_masked,
                       (const uint8_t *row, const uint8_t *mask, size_t bytes, int32_t *counts));

#endif
