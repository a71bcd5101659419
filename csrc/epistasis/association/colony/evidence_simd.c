#include <math.h>

#include "epistasis/association/colony/evidence.h"
#include "epistasis/chi_square.h"

enum { FEWEST_SAMPLES = 2 }; /* a smaller group is dropped */
static const double LOG_TWO = 0.6931471805599453;

static void copy_cells(antloci_grouping *grouping, const antloci_crossing *crossing, int lane)
{
    for (int32_t cell = 0; cell < crossing->n_cells; cell++) {
        int32_t by_call[3][ANTLOCI_TALLIES];
        for (int tally = 0; tally < ANTLOCI_TALLIES; tally++) {
            const antloci_tile_tallies *tallies = crossing->cells + cell;
            by_call[1][tally] = tallies->of[tally][0][lane];
            by_call[2][tally] = tallies->of[tally][1][lane];
            by_call[0][tally] = crossing->totals[cell][tally] - by_call[1][tally] -
                                by_call[2][tally] - tallies->of[tally][2][lane];
        }
        for (int call = 0; call < crossing->tiles->levels; call++) {
            int32_t group = grouping->cell_at[call * crossing->n_cells + cell];
            const int32_t *sums = by_call[call];
            grouping->cases[group] = sums[ANTLOCI_CASES];
            grouping->samples[group] = sums[ANTLOCI_CASES] + sums[ANTLOCI_CONTROLS];
            grouping->expected[group] = crossing->outcome->lowest * grouping->samples[group] +
                                        crossing->outcome->step * sums[ANTLOCI_GRADE_SUM];
        }
    }
}

/* Fills in every group from the cells, one SNP at a time. */
static void merge_cells(const antloci_grouping *grouping, double *sums)
{
    for (int32_t step = 1; step < grouping->n_groups; step *= grouping->choices)
        for (int32_t block = 0; block < grouping->n_groups; block += step * grouping->choices)
            for (double *x = sums + block; x < sums + block + step; x++) {
                double not_two = x[0] + x[step];
                if (grouping->choices == 3) {
                    x[2 * step] = not_two;
                    continue;
                }
                x[3 * step] = x[step] + x[2 * step];
                x[4 * step] = not_two;
                x[5 * step] = not_two + x[2 * step];
            }
}

void ANTLOCI_KERNEL(antloci_weigh_set)(antloci_grouping *grouping, const antloci_crossing *crossing,
                                       int lane, double *evidence)
{
    double *samples = grouping->samples, *cases = grouping->cases, *expected = grouping->expected;
    copy_cells(grouping, crossing, lane);
    merge_cells(grouping, samples);
    merge_cells(grouping, cases);
    merge_cells(grouping, expected);
    int32_t all = grouping->n_groups - 1;
    for (int32_t g = 0; g <= all; g += 4) {
        f64x4 n = *(f64x4 *)(samples + g), ill = *(f64x4 *)(cases + g),
              e = *(f64x4 *)(expected + g);
        f64x4 own = *(f64x4 *)(grouping->own_gain + g) = antloci_group_gain(n, ill, e);
        *(f64x4 *)(grouping->split_gain + g) =
            own + antloci_group_gain(samples[all] - n, cases[all] - ill, expected[all] - e);
    }

    double full[1 << ANTLOCI_MAX_SET] = {0}, corner[1 << ANTLOCI_MAX_SET] = {0};
    int cells[1 << ANTLOCI_MAX_SET] = {0};
    for (int32_t g = 0; g < all; g++) {
        int part = grouping->snps_of[g], is_kept = samples[g] >= FEWEST_SAMPLES;
        int is_cell = is_kept & grouping->is_cell[g];
        int is_risky =
            (cases[g] - expected[g]) * samples[all] > (cases[all] - expected[all]) * samples[g];
        double gain = grouping->split_gain[g] * (is_kept & is_risky & grouping->is_corner[g]);
        full[part] += grouping->own_gain[g] * is_cell;
        cells[part] += is_cell;
        corner[part] = gain > corner[part] ? gain : corner[part];
    }
    double baseline = grouping->own_gain[all], corner_cost = grouping->choices == 6 ? 2 : 1;
    evidence[0] = 0;
    for (int part = 1; part < 1 << grouping->size; part++) {
        /* Each model has half the weight; a corner's test is one-sided, which gives that back. */
        double of_cells = antloci_chi_square_evidence(2 * (full[part] - baseline), cells[part] - 1);
        double of_corner = antloci_chi_square_evidence(2 * (corner[part] - baseline), 1);
        evidence[part] =
            fmax(of_cells - LOG_TWO, of_corner - __builtin_popcount(part) * corner_cost * LOG_TWO);
    }
}
