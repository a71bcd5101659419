/* The parts of the interaction search that only the Python layer composes. */
#ifndef ANTLOCI_INTERACTIONS_SCAN_H
#define ANTLOCI_INTERACTIONS_SCAN_H

#include "antloci/colony.h"
#include "epistasis/interactions/worker.h"

/* Whether each of `count` rows holds `order` different SNPs of the study. */
int antloci_are_sets(const antloci_study *study, const int32_t *sets, int32_t count, int order);

/* As antloci_scan_sets, over the sets made of a row of `prefixes` (n_prefixes x order - 1) and any
 * one more SNP. */
antloci_status antloci_extend_sets(const antloci_context *context, const antloci_study *study,
                                   const antloci_scan_options *options, const int32_t *prefixes,
                                   int32_t n_prefixes, antloci_hit *hits, int32_t *count);

/* As antloci_scan_sets, on the samples outside each of `folds`. `study` has no strata, and `dealt`
 * is the same samples with their folds as strata. Each fold has a row of `hits`, and a count. */
antloci_status antloci_scan_held_out(const antloci_context *context, const antloci_study *study,
                                     const antloci_study *dealt, const int32_t *folds,
                                     int32_t n_folds, const antloci_scan_options *options,
                                     antloci_hit *hits, int32_t *counts);

/* As antloci_scan_sets, by a colony whose best ants try every swap of one SNP, until it converges
 * or has tested `budget` sets. `evaluations` receives how many it tested. */
antloci_status antloci_send_ants(const antloci_context *context, const antloci_study *study,
                                 const antloci_scan_options *options, const int32_t *starts,
                                 int32_t n_starts, int64_t budget, uint64_t seed, antloci_hit *hits,
                                 int32_t *count, int64_t *evaluations);

/* Tests `hits` again by logistic regression of `status` with the terms of `design` (n_terms x
 * samples, which span the intercept). With `best_only`, a set that cannot be the best may get
 * evidence 0 instead. */
antloci_status antloci_refit_sets(const antloci_context *context, const antloci_study *study,
                                  int order, int test, const double *design, int32_t n_terms,
                                  const int8_t *status, int best_only, antloci_hit *hits,
                                  int32_t count);

#endif
