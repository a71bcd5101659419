#include "epistasis/association/shuffles.h"

/* The samples of one stratum, by class. The first class is that of the samples without one. */
typedef struct classes {
    uint32_t *sizes, *first, *ranks, *members; /* each class's members fill whole blocks */
    int32_t count, largest;
} classes;

static void sort_stratum(classes *by, const antloci_null_model *null, int32_t stratum,
                         const int32_t *class_of)
{
    const int32_t *samples = null->sample_at + null->first_place[stratum];
    int32_t count = null->first_place[stratum + 1] - null->first_place[stratum];
    uint32_t *restrict sizes = by->sizes, *restrict ranks = by->ranks;
    uint32_t *restrict first = by->first, *restrict members = by->members;
    memset(sizes, 0, by->count * sizeof *sizes);
    for (int32_t i = 0; i < count; i++)
        ranks[i] = sizes[class_of[samples[i]] + 1]++;
    by->largest = 0;
    for (int32_t class = 0, place = 0; class < by->count; class++) {
        int32_t spare = place + (int32_t)sizes[class];
        by->largest = sizes[class] > sizes[by->largest] ? class : by->largest;
        first[class] = (uint32_t)place;
        for (place += antloci_whole_blocks((int32_t)sizes[class]); spare < place; spare++)
            members[spare] = antloci_row_place((uint32_t)null->cohort->n_samples);
    }
    for (int32_t i = 0; i < count; i++)
        members[first[class_of[samples[i]] + 1] + ranks[i]] =
            antloci_row_place((uint32_t)samples[i]);
}

/* Adds each of `df` weights, times the class's cases beyond those expected, to the scores. */
static void add_class(const antloci_shuffles *shuffles, size_t n_samples, const uint32_t *members,
                      int32_t size, double risk, const float *weights, int df, float *scores)
{
    int digits = antloci_digits(size);
    int32_t whole = (int32_t)(risk * size), cases[ANTLOCI_LANES];
    float fraction = (float)(risk * size - whole);
    const antloci_bit_row *rows = shuffles->rows;
    for (int32_t first = 0; first < shuffles->count;
         first += ANTLOCI_LANES, rows += n_samples + 1) {
        int32_t left = shuffles->count - first, lanes = left < ANTLOCI_LANES ? left : ANTLOCI_LANES;
        antloci_counter counter;
        antloci_counter_clear(&counter, digits);
        for (int32_t i = 0; i < size; i += ANTLOCI_ROW_BLOCK)
            antloci_counter_add_block(&counter, digits, rows, rows, members + i);
        antloci_counter_read(&counter, digits, 0, (lanes - 1) / ANTLOCI_LANE_GROUP + 1, cases);
        for (size_t k = 0; k < (size_t)df; k++) {
            float *restrict score = scores + k * shuffles->count + first, weight = weights[k];
            for (int32_t lane = 0; lane < lanes; lane++)
                score[lane] += weight * ((float)(cases[lane] - whole) - fraction);
        }
    }
}

void ANTLOCI_KERNEL(antloci_shuffled_scores)(const antloci_shuffles *shuffles,
                                             const antloci_regression *fit, const int32_t *class_of,
                                             int df, uint32_t *work, float *scores)
{
    const antloci_null_model *null = fit->null;
    int32_t count = fit->pooled_classes + 1;
    classes by = {
        work, work + count, work + 2 * count, work + 2 * count + null->cohort->n_samples, count, 0};
    memset(scores, 0, (size_t)df * shuffles->count * sizeof *scores);
    for (int32_t stratum = 0; df && stratum < null->cohort->n_strata; stratum++) {
        sort_stratum(&by, null, stratum, class_of);
        /* A stratum's residuals add up to zero, so its largest class can serve as the baseline. */
        for (int32_t class = 0; class < count; class++) {
            if (class == by.largest || !by.sizes[class])
                continue;
            float weights[ANTLOCI_MAX_TERMS];
            for (size_t k = 0; k < (size_t)df; k++) {
                const double *basis =
                    fit->basis + k * null->stride + antloci_first_row(fit, stratum);
                weights[k] = (float)((class ? basis[class - 1] : 0) -
                                     (by.largest ? basis[by.largest - 1] : 0));
            }
            add_class(shuffles, (size_t)null->cohort->n_samples, by.members + by.first[class],
                      (int32_t)by.sizes[class], null->risk[null->first_place[stratum]], weights, df,
                      scores);
        }
    }
}
