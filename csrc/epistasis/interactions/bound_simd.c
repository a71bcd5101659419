/* A second, tighter screen for the interaction test.
 *
 * Take any model with only lower-order terms, and any table with the observed cases in each cell
 * and in each stratum. The table's deviance from the model is no less than the statistic. One pass
 * of least squares over the margins gives a good model, and sharing out each cell's excess of cases
 * among the strata gives a good table.
 */
#include <math.h>

#include "base/vector_math.h"
#include "epistasis/interactions/worker.h"

/* Stores each stratum's odds, and the factor by which each cell multiplies them. */
ANTLOCI_INLINE void fit_model(int cells, size_t strata, const f32x8 *cases, const f32x8 *totals,
                              f32x8 *odds, f32x8 *factors)
{
    f32x8 excess[MAX_CELLS], variance[MAX_CELLS];
    for (int cell = 0; cell < cells; cell++)
        excess[cell] = variance[cell] = factors[cell] = f32x8_all(0);
    for (size_t s = 0; s < strata; s++, cases += cells, totals += cells) {
        f32x8 n_cases = f32x8_all(0.01f), n = f32x8_all(0.02f);
        for (int cell = 0; cell < cells; cell++) {
            n_cases += cases[cell];
            n += totals[cell];
        }
        f32x8 risk = n_cases / n, spread = risk * (1 - risk);
        odds[s] = n_cases / (n - n_cases);
        for (int cell = 0; cell < cells; cell++) {
            excess[cell] += cases[cell] - totals[cell] * risk;
            variance[cell] += totals[cell] * spread;
        }
    }
    for (int step = 1; step < cells; step *= 3)
        for (int first = 0; first < cells; first += 3 * step)
            for (int a = first; a < first + step; a++) {
                int b = a + step, c = b + step;
                f32x8 move = (excess[a] + excess[b] + excess[c]) /
                             (variance[a] + variance[b] + variance[c] + 0.2f);
                for (int cell = a; cell <= c; cell += step) {
                    factors[cell] += move;
                    excess[cell] -= variance[cell] * move;
                }
            }
    for (int cell = 0; cell < cells; cell++)
        factors[cell] = f32x8_exp(factors[cell]);
}

ANTLOCI_INLINE f32x8 bound(int cells, size_t strata, const f32x8 *cases, const f32x8 *totals,
                           f32x8 *work)
{
    f32x8 factors[MAX_CELLS], deviance = {0}, *odds = work, *healths = work + strata;
    fit_model(cells, strata, cases, totals, odds, factors);
    if (strata == 1) {
        for (int cell = 0; cell < cells; cell++) {
            f32x8 own = odds[0] * factors[cell], health = 1 / (1 + own), risk = own * health;
            f32x8 expected = totals[cell] * risk;
            deviance +=
                antloci_most_deviance(cases[cell] - expected, expected * health, risk, health);
        }
        return deviance;
    }

    f32x8 shifts[MAX_CELLS];
    for (int cell = 0; cell < cells; cell++) {
        f32x8 excess = {0}, variance = f32x8_all(1e-20f);
        for (size_t s = 0, i = (size_t)cell; s < strata; s++, i += cells) {
            f32x8 own = odds[s] * factors[cell], health = healths[i] = 1 / (1 + own);
            f32x8 expected = totals[i] * own * health;
            excess += cases[i] - expected;
            variance += expected * health;
        }
        shifts[cell] = excess / variance;
    }
    /* A cell too small to be shared out by variance keeps its counts. Cell 0, the largest, takes
     * what each stratum then lacks. */
    for (size_t s = 0; s < strata; s++, cases += cells, totals += cells, healths += cells) {
        f32x8 lacking = {0};
        for (int cell = cells - 1; cell >= 0; cell--) {
            f32x8 health = healths[cell], risk = odds[s] * factors[cell] * health;
            f32x8 expected = totals[cell] * risk, observed = cases[cell] - expected;
            f32x8 excess = f32x8_select(shifts[cell] * shifts[cell] <= 1,
                                        expected * health * shifts[cell], observed);
            lacking += observed - excess;
            if (!cell) {
                excess += lacking;
                i32x8 fits = (excess >= -expected) & (excess <= totals[0] - expected);
                deviance = f32x8_select(fits, deviance, f32x8_all(INFINITY));
            }
            deviance += antloci_most_deviance(excess, expected * health, risk, health);
        }
    }
    return deviance;
}

f32x8 ANTLOCI_KERNEL(antloci_interaction_bound)(const antloci_worker *worker)
{
    int cells = worker->cells;
    size_t strata = (size_t)worker->study->n_strata;
    f32x8 *cases = worker->tables, *totals = cases + strata * cells,
          *work = totals + strata * cells;
    if (cells == 9 && strata == 1)
        return bound(9, 1, cases, totals, work);
    if (cells == 9)
        return bound(9, strata, cases, totals, work);
    if (cells == 27 && strata == 1)
        return bound(27, 1, cases, totals, work);
    return bound(cells, strata, cases, totals, work);
}
