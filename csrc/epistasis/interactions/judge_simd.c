/* The exact tests, four sets at a time, by iterative proportional fitting.
 *
 * Every sweep lowers the null model's deviance, so a set is dropped as soon as that falls below
 * what its keeper needs. A set's result never depends on which others share the queue.
 */
#include <math.h>

#include "base/vector_math.h"
#include "epistasis/chi_square.h"
#include "epistasis/interactions/worker.h"

enum { MAX_SWEEPS = 1024 };
static const double CONVERGED = 1e-5; /* the fall in deviance over the later half of the sweeps */

/* a / b, where b is zero only if a is. */
ANTLOCI_INLINE f64x4 ratio(f64x4 a, f64x4 b)
{
    return a / (b + 1e-150);
}

static f64x4 sum(const f64x4 *values, int count)
{
    f64x4 total = {0};
    for (int i = 0; i < count; i++)
        total += values[i];
    return total;
}

/* Starts from the model in which risk depends only on the stratum, and returns the smallest share
 * that a class has in any stratum. */
static f64x4 fit_strata_only(antloci_worker *worker)
{
    size_t cells = (size_t)worker->cells;
    f64x4 smallest = f64x4_all(0.5);
    for (size_t s = 0; s < (size_t)worker->study->n_strata; s++) {
        const f64x4 *controls = worker->observed + 2 * s * cells, *cases = controls + cells;
        f64x4 n_controls = sum(controls, worker->cells), n_cases = sum(cases, worker->cells);
        f64x4 healthy = ratio(n_controls, n_controls + n_cases),
              risk = ratio(n_cases, n_controls + n_cases);
        smallest = f64x4_min(smallest, f64x4_min(risk, healthy));
        for (size_t cell = 0; cell < cells; cell++) {
            worker->fitted[2 * s * cells + cell] = (controls[cell] + cases[cell]) * healthy;
            worker->fitted[(2 * s + 1) * cells + cell] = (controls[cell] + cases[cell]) * risk;
        }
    }
    return smallest;
}

/* Makes the fit match the data in one margin, for each class over all strata. A null `margin_of`
 * is the margin of whole cells. */
static void match_margin(antloci_worker *worker, const int32_t *margin_of)
{
    size_t cells = (size_t)worker->cells, size = margin_of ? cells / 3 : cells;
    size_t groups = (size_t)worker->study->planes.n_groups;
    f64x4 *wanted = worker->sums, *scale = worker->sums + cells;
    for (size_t status = 0; status < 2; status++) {
        for (size_t i = 0; i < size; i++)
            wanted[i] = scale[i] = f64x4_all(0);
        for (size_t group = status; group < groups; group += 2)
            for (size_t cell = 0; cell < cells; cell++) {
                size_t i = margin_of ? (size_t)margin_of[cell] : cell;
                wanted[i] += worker->observed[group * cells + cell];
                scale[i] += worker->fitted[group * cells + cell];
            }
        for (size_t i = 0; i < size; i++)
            scale[i] = ratio(wanted[i], scale[i]);
        for (size_t group = status; group < groups; group += 2)
            for (size_t cell = 0; cell < cells; cell++)
                worker->fitted[group * cells + cell] *=
                    scale[margin_of ? (size_t)margin_of[cell] : cell];
    }
}

/* One round of matching margins: those of the lower-order terms, or else those of whole cells. */
static void sweep(antloci_worker *worker, int lower_order)
{
    size_t cells = (size_t)worker->cells, groups = (size_t)worker->study->planes.n_groups;
    f64x4 *observed = worker->observed, *fitted = worker->fitted;
    for (int axis = 0; axis < (lower_order ? worker->order : 1); axis++)
        match_margin(worker, lower_order ? worker->margin_of + axis * cells : NULL);
    for (size_t first = 0; groups > 2 && first < groups * cells; first += cells) {
        f64x4 scale =
            ratio(sum(observed + first, worker->cells), sum(fitted + first, worker->cells));
        for (size_t cell = first; cell < first + cells; cell++)
            fitted[cell] *= scale;
    }
    for (size_t first = 0; first < groups * cells; first += 2 * cells)
        for (size_t i = first; i < first + cells; i++) {
            f64x4 scale = ratio(observed[i] + observed[i + cells], fitted[i] + fitted[i + cells]);
            fitted[i] *= scale;
            fitted[i + cells] *= scale;
        }
}

static f64x4 deviance(const antloci_worker *worker)
{
    f64x4 total = {0};
    for (size_t i = 0; i < (size_t)worker->study->planes.n_groups * worker->cells; i++)
        total += worker->observed[i] * f64x4_log(ratio(worker->observed[i], worker->fitted[i]));
    return 2 * total;
}

/* Pearson's statistic, with each cell's excess of cases and its variance summed over strata. */
static f64x4 pearson(const antloci_worker *worker)
{
    size_t cells = (size_t)worker->cells, end = (size_t)worker->study->planes.n_groups * cells;
    f64x4 total = {0};
    for (size_t cell = 0; cell < cells; cell++) {
        f64x4 excess = {0}, variance = {0};
        for (size_t i = cell; i < end; i += 2 * cells) {
            f64x4 controls = worker->fitted[i], cases = worker->fitted[i + cells];
            excess += worker->observed[i + cells] - cases;
            variance += ratio(controls * cases, controls + cases);
        }
        total += excess * excess / (variance + 1e-9);
    }
    return total;
}

/* The deviance of the alternative: a mean a stratum, and a common effect of each cell. */
static f64x4 fit_cells(antloci_worker *worker)
{
    f64x4 result = {0}, before = f64x4_all(INFINITY);
    i64x4 open = result == 0;
    if (worker->study->n_strata == 1)
        return result;
    for (int done = 0, goal = 2; goal <= MAX_SWEEPS && i32x8_any((i32x8)open); goal *= 2) {
        for (; done < goal; done++)
            sweep(worker, 0);
        f64x4 now = deviance(worker);
        result = f64x4_select(open, now, result);
        open &= before - now > CONVERGED;
        before = now;
    }
    fit_strata_only(worker);
    return result;
}

static int count_df(antloci_worker *worker, int lane)
{
    uint8_t filled[MAX_CELLS] = {0};
    const f64x4 *count = worker->observed;
    for (int32_t group = 0; group < worker->study->planes.n_groups; group++)
        for (int cell = 0; cell < worker->cells; cell++)
            filled[cell] |= (*count++)[lane] > 0;
    return antloci_degrees_of_freedom(worker, filled);
}

static int falls_short(const antloci_worker *worker, int lane, double bound)
{
    const antloci_keeper *keeper = worker->keepers[lane];
    int df = worker->queue[lane].df;
    return keeper && (bound < keeper->bar + df * keeper->bar_slope ||
                      antloci_chi_square_evidence(bound, df) < keeper->floor - 1e-6);
}

static void deliver(antloci_worker *worker, int lane, double statistic, double ceiling)
{
    antloci_hit *hit = worker->queue + lane;
    hit->statistic = hit->df ? fmax(statistic, 0) : 0;
    hit->tested = fmin(hit->statistic, ceiling);
    hit->evidence = antloci_chi_square_evidence(hit->tested, hit->df);
    if (worker->keepers[lane])
        antloci_keeper_offer(worker->keepers[lane], hit);
    else
        *worker->outputs[lane] = *hit;
}

/* Where a fitted risk tends to 0 or 1, the deviance nears its limit only as 1 / sweeps. Each
 * doubling of the sweeps then gains a fixed share of the last one's gain, which gives the limit. */
static void fit_lower_order(antloci_worker *worker, int open, f64x4 best, f64x4 ceiling)
{
    f64x4 before = f64x4_all(1e100), last_gain = before, last_limit = before;
    for (int done = 0, goal = 1; open; goal *= 2) {
        for (; done < goal; done++)
            sweep(worker, 1);
        f64x4 statistic = deviance(worker) - best,
              gain = f64x4_max(before - statistic, f64x4_all(0));
        f64x4 rate = f64x4_min(ratio(gain, last_gain), f64x4_all(0.6));
        f64x4 limit = statistic - (double)(goal > 2) * gain * rate / (1 - rate);
        for (int lane = 0; lane < QUEUE; lane++) {
            if (!(open >> lane & 1))
                continue;
            double change = fabs(limit[lane] - last_limit[lane]);
            int converged =
                gain[lane] < CONVERGED || (goal >= 64 && change < 1e-3) || goal == MAX_SWEEPS;
            if (converged)
                deliver(worker, lane, limit[lane], fmin(ceiling[lane], pearson(worker)[lane]));
            if (converged || falls_short(worker, lane, statistic[lane]))
                open &= ~(1 << lane);
        }
        before = statistic;
        last_gain = gain;
        last_limit = limit;
    }
}

void ANTLOCI_KERNEL(antloci_judge)(antloci_worker *worker)
{
    int open = 0, lanes = worker->queued;
    worker->queued = 0;
    for (int lane = 0; lane < lanes; lane++)
        if ((worker->queue[lane].df = count_df(worker, lane)))
            open |= 1 << lane;
        else
            deliver(worker, lane, 0, 0);
    if (!open)
        return;
    f64x4 share = fit_strata_only(worker), joint = pearson(worker), best = fit_cells(worker);
    if (worker->test == ANTLOCI_TEST_JOINT) {
        f64x4 statistic = deviance(worker) - best;
        for (int lane = 0; lane < lanes; lane++)
            if (open >> lane & 1)
                deliver(worker, lane, statistic[lane], joint[lane]);
        return;
    }
    /* Without strata this ceiling never binds. With them, it is what makes the screen exact. */
    fit_lower_order(worker, open, best, ANTLOCI_PEARSON_FACTOR(share) * joint);
}

void ANTLOCI_KERNEL(antloci_enqueue)(antloci_worker *worker, antloci_keeper *keeper,
                                     antloci_hit *output)
{
    /* The SNPs are put in rising order, so that a set rounds alike however it was reached. */
    int lane = worker->queued++, order = worker->order;
    antloci_hit *hit = worker->queue + lane;
    uint8_t sorted_cell[256];
    sorted_cell[0] = 0;
    memset(hit->snps, -1, sizeof hit->snps);
    for (int axis = order - 1, width = 1; axis >= 0; axis--, width *= 3) {
        int later = 0, step = 1;
        for (int other = 0; other < order; other++)
            if (worker->snps[other] > worker->snps[axis])
                later++, step *= 3;
        hit->snps[order - 1 - later] = worker->snps[axis];
        for (int cell = width; cell < 3 * width; cell++)
            sorted_cell[cell] = (uint8_t)(sorted_cell[cell - width] + step);
    }
    size_t cells = (size_t)worker->cells;
    for (size_t group = 0; group < (size_t)worker->study->planes.n_groups; group++)
        for (size_t cell = 0; cell < cells; cell++)
            ((double *)(worker->observed + group * cells + sorted_cell[cell]))[lane] =
                worker->table[group * cells + cell];
    worker->keepers[lane] = keeper;
    worker->outputs[lane] = output;
    if (worker->queued == QUEUE)
        ANTLOCI_KERNEL(antloci_judge)(worker);
}
