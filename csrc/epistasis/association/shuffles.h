/* Permutations of status, held as bits.
 *
 * Without covariates, a permuted score depends only on how many cases fall in each class within
 * each stratum. Counting those for 256 permutations at once is far cheaper than a product. */
#ifndef ANTLOCI_SHUFFLES_H
#define ANTLOCI_SHUFFLES_H

#include "epistasis/association/counter.h"
#include "epistasis/association/regression.h"

typedef struct antloci_shuffles {
    int32_t count;         /* permutations */
    antloci_bit_row *rows; /* sets of 256 permutations x (n_samples + 1); the last is empty */
} antloci_shuffles;

/* Leaves `rows` null unless every column of residuals is status, permuted within strata, less the
 * stratum's risk. */
void antloci_shuffles_init(antloci_shuffles *shuffles, antloci_arena *arena,
                           const antloci_null_model *null,
                           const antloci_permutations *permutations);

/* Whether a tested regression has rows that are few enough to count. */
static inline int antloci_is_worth_counting(const antloci_regression *fit)
{
    return fit->pooled_classes &&
           (int64_t)fit->pooled_classes * fit->null->cohort->n_strata * ANTLOCI_ROW_BLOCK <=
               fit->null->cohort->n_samples;
}

/* Fills `scores` (df x count) for such a regression. `work` holds 5 x n_samples. */
ANTLOCI_DECLARE_KERNEL(void, antloci_shuffled_scores,
                       (const antloci_shuffles *shuffles, const antloci_regression *fit,
                        const int32_t *class_of, int df, uint32_t *work, float *scores));

#endif
