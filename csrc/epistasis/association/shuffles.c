#include "epistasis/association/shuffles.h"

#include <math.h>

static const float ROUNDING = 1e-6f;

void antloci_shuffles_init(antloci_shuffles *shuffles, antloci_arena *arena,
                           const antloci_null_model *null, const antloci_permutations *permutations)
{
    *shuffles = (antloci_shuffles){permutations->count, NULL};
    const antloci_cohort *cohort = null->cohort;
    if (cohort->n_covariates)
        return;
    size_t n = (size_t)cohort->n_samples, count = (size_t)permutations->count;
    antloci_bit_row *rows =
        ANTLOCI_TAKE(arena, antloci_bit_row, ((count - 1) / ANTLOCI_LANES + 1) * (n + 1));
    int32_t *surplus = ANTLOCI_TAKE(arena, int32_t, count); /* cases beyond those observed */
    int is_other = arena->failed;
    for (int32_t stratum = 0; !is_other && stratum < cohort->n_strata; stratum++) {
        for (int32_t place = null->first_place[stratum]; place < null->first_place[stratum + 1];
             place++) {
            size_t sample = (size_t)null->sample_at[place];
            const float *residuals = permutations->residuals + sample * count;
            float risk = (float)null->risk[place];
            is_other |= null->status[place] < 0;
            for (size_t p = 0; p < count; p++) {
                uint32_t is_case = residuals[p] + risk > 0.5f;
                is_other |= !(fabsf(residuals[p] + risk - (float)is_case) < ROUNDING);
                surplus[p] += (int32_t)is_case - null->status[place];
                antloci_set_lane(rows + p / ANTLOCI_LANES * (n + 1) + sample, p % ANTLOCI_LANES,
                                 is_case);
            }
        }
        for (size_t p = 0; p < count; p++)
            is_other |= surplus[p] != 0;
    }
    shuffles->rows = is_other ? NULL : rows;
}
