/* A second, tighter screen for the interaction test without strata.
 *
 * Any model with only lower-order terms has a deviance above the fitted one's. One pass of
 * least squares over the margins gives such a model, and Pearson's statistic bounds its deviance.
 */
#include "base/vector_math.h"
#include "epistasis/interactions/worker.h"

ANTLOCI_INLINE f32x8 bound(int cells, const f32x8 *cases, const f32x8 *totals)
{
    f32x8 fitted[MAX_CELLS], n_cases = {0}, n = {0}, deviance = {0};
    for (int cell = 0; cell < cells; cell++) {
        n_cases += cases[cell];
        n += totals[cell];
    }
    f32x8 risk = (n_cases + 0.01f) / (n + 0.02f);
    for (int cell = 0; cell < cells; cell++)
        fitted[cell] = risk;
    for (int step = 1; step < cells; step *= 3)
        for (int first = 0; first < cells; first += 3 * step)
            for (int a = first; a < first + step; a++) {
                int b = a + step, c = b + step;
                f32x8 excess = cases[a] + cases[b] + cases[c] - totals[a] * fitted[a] -
                               totals[b] * fitted[b] - totals[c] * fitted[c];
                f32x8 move = excess / (totals[a] + totals[b] + totals[c] + 0.5f);
                fitted[a] += move;
                fitted[b] += move;
                fitted[c] += move;
            }
    f32x8 base_odds = risk / (1 - risk), per_risk = 1 / (risk * (1 - risk));
    for (int cell = 0; cell < cells; cell++) {
        f32x8 odds = base_odds * f32x8_exp((fitted[cell] - risk) * per_risk), against = 1 / odds;
        f32x8 excess = cases[cell] - (totals[cell] - cases[cell]) * odds;
        f32x8 share = 0.5f * f32x8_min(odds, against); /* no more than the smaller class's */
        deviance +=
            ANTLOCI_PEARSON_FACTOR(share) * (excess * against) * excess / (totals[cell] + 1e-9f);
    }
    return deviance;
}

f32x8 ANTLOCI_KERNEL(antloci_interaction_bound)(int cells, const f32x8 *cases, const f32x8 *totals)
{
    if (cells == 9)
        return bound(9, cases, totals);
    if (cells == 27)
        return bound(27, cases, totals);
    return bound(cells, cases, totals);
}
