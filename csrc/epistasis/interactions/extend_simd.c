/* One prefix against many last SNPs, which lie in the lanes. */
#include "epistasis/interactions/worker.h"

/* The last SNPs that lie in one tile, and the vectors that hold them. */
typedef struct span {
    int32_t base, first, end;
    int first_vector, end_vector;
} span;

ANTLOCI_INLINE span span_at(int32_t base, int32_t first, int32_t end)
{
    return (span){base, first, end, base < first ? (first - base) / 8 : 0,
                  end - base < LANES ? (end - base + 7) / 8 : VECTORS};
}

/* Where a tally lies among a worker's counts. */
ANTLOCI_INLINE size_t place_of(int prefix_cells, size_t group, int prefix_cell, int level)
{
    return ((group * (prefix_cells + 1) + prefix_cell) * 4 + level) * ROW;
}

/* Cell 0, with every SNP at its commonest genotype, gets a length but no list. */
static void list_cells(antloci_worker *worker)
{
    const antloci_planes *planes = &worker->study->planes;
    int32_t used = 0, per_group = worker->cells / 3 + 1;
    antloci_worker_mask_prefix(worker);
    for (int32_t group = 0; group < planes->n_groups; group++) {
        int32_t *lengths = worker->list_lengths + (size_t)group * per_group;
        lengths[0] = antloci_group_size(planes, group);
        for (int32_t cell = 1; cell < per_group; cell++) {
            const uint64_t *mask = worker->masks + (size_t)cell * planes->words;
            worker->list_starts[(size_t)group * per_group + cell] = used;
            lengths[cell] = ANTLOCI_KERNEL(antloci_list_samples)(
                planes, mask, mask, planes->first_word[group], planes->first_word[group + 1],
                worker->lists + used);
            lengths[0] -= lengths[cell];
            used += (lengths[cell] + LIST_STEP - 1) / LIST_STEP * LIST_STEP;
        }
    }
}

/* Tallies the rarer cells, and finds the others by subtraction from the margins. */
ANTLOCI_INLINE void count_levels(const antloci_worker *worker, int prefix_cells, span snps,
                                 int levels, size_t group, f32x8 *restrict counts)
{
    const antloci_tile *tile = worker->study->tiles + snps.base / LANES;
    const int32_t *lengths = worker->list_lengths + group * (prefix_cells + 1);
    const int32_t *starts = worker->list_starts + group * (prefix_cells + 1);
    int listed = prefix_cells + (lengths[prefix_cells] > 0);
    for (int cell = 1; cell < listed; cell++)
        for (int level = 1; level <= levels; level++)
            ANTLOCI_KERNEL(antloci_tally)(tile->rows + level - 1, (size_t)levels,
                                          worker->lists + starts[cell], lengths[cell],
                                          counts + place_of(prefix_cells, 0, cell, level));
    const f32x8 *margins = tile->margins + group * levels * VECTORS;
    for (int v = snps.first_vector; v < snps.end_vector; v++) {
        f32x8 left[4] = {f32x8_all((float)lengths[0])};
        for (int level = 1; level <= levels; level++)
            left[level] = margins[(level - 1) * VECTORS + v];
        for (int cell = 1; cell < listed; cell++) {
            f32x8 *own = counts + cell * 4 * ROW + v, commonest = f32x8_all((float)lengths[cell]);
            for (int level = 1; level <= levels; level++) {
                commonest -= own[level * ROW];
                left[level] -= own[level * ROW];
            }
            own[0] = commonest;
        }
        for (int level = 1; level <= levels; level++)
            left[0] -= counts[level * ROW + v] = left[level];
        counts[v] = left[0];
    }
}

/* Fills the worker's counts, from their start, with those of some strata. */
ANTLOCI_INLINE void count_strata(const antloci_worker *worker, int prefix_cells, span snps,
                                 size_t first, size_t strata)
{
    for (size_t group = 0; group < 2 * strata; group++) {
        f32x8 *counts = worker->counts + place_of(prefix_cells, group, 0, 0);
        if (worker->study->tiles[snps.base / LANES].levels == 2)
            count_levels(worker, prefix_cells, snps, 2, 2 * first + group, counts);
        else
            count_levels(worker, prefix_cells, snps, 3, 2 * first + group, counts);
    }
}

/* Which of eight lanes could reach the keeper's floor, judged by Pearson's joint statistic. */
ANTLOCI_INLINE i32x8 screen(const antloci_worker *worker, int prefix_cells, size_t strata,
                            const antloci_keeper *keeper, const f32x8 *counts)
{
    f32x8 excess[MAX_CELLS], variance[MAX_CELLS], share = f32x8_all(0.5f), risk, health;
    for (size_t s = 0; s == 0 || s < strata; s++) {
        const f32x8 *controls = counts + place_of(prefix_cells, 2 * s, 0, 0);
        const f32x8 *cases = counts + place_of(prefix_cells, 2 * s + 1, 0, 0);
        f32x8 n_controls = {0}, n_cases = {0};
        for (int cell = 0; cell < prefix_cells; cell++) {
            int at = cell * 4 * ROW;
            n_controls += controls[at] + controls[at + ROW] + controls[at + 2 * ROW];
            n_cases += cases[at] + cases[at + ROW] + cases[at + 2 * ROW];
        }
        f32x8 each = 1 / (n_controls + n_cases + 1e-9f);
        risk = n_cases * each, health = n_controls * each;
        f32x8 spread = risk * health + 1e-12f;
        share = f32x8_min(share, f32x8_min(risk, health));
        for (int cell = 0; cell < prefix_cells; cell++)
            for (int level = 0; level < 3; level++) {
                int at = (cell * 4 + level) * ROW, i = cell * 3 + level;
                f32x8 own_excess = cases[at] * health - controls[at] * risk;
                f32x8 own_variance = (cases[at] + controls[at]) * spread;
                if (s) {
                    own_excess += excess[i];
                    own_variance += variance[i];
                }
                excess[i] = own_excess;
                variance[i] = own_variance;
            }
    }
    i32x8 df = (i32x8){0} + keeper->full_df;
    f32x8 statistic = {0};
    int interaction = worker->test == ANTLOCI_TEST_INTERACTION;
    for (int i = 0; i < 3 * prefix_cells; i++)
        df += variance[i] == 0; /* true is -1 */
    if (interaction && strata == 1) {
        for (int i = 0; i < 3 * prefix_cells; i++)
            statistic += antloci_most_deviance(excess[i], variance[i], risk, health);
    } else {
        for (int i = 0; i < 3 * prefix_cells; i++)
            statistic += excess[i] * excess[i] / (variance[i] + 1e-20f);
        if (interaction)
            statistic *= ANTLOCI_PEARSON_FACTOR(share);
    }
    f32x8 least_df = f32x8_max(__builtin_convertvector(df, f32x8), f32x8_all(1));
    f32x8 needed = keeper->bar + least_df * keeper->bar_slope;
    i32x8 passed = ANTLOCI_WITH_SLACK(statistic) >= needed;
    if (!interaction || !i32x8_any(passed))
        return passed;

    f32x8 *cases = worker->tables, *totals = cases + strata * 3 * prefix_cells;
    for (size_t s = 0; s < strata; s++)
        for (int cell = 0; cell < prefix_cells; cell++)
            for (int level = 0; level < 3; level++, cases++) {
                *cases = counts[place_of(prefix_cells, 2 * s + 1, cell, level)];
                *totals++ = *cases + counts[place_of(prefix_cells, 2 * s, cell, level)];
            }
    f32x8 bound = ANTLOCI_KERNEL(antloci_interaction_bound)(worker);
    return passed & ~(ANTLOCI_WITH_SLACK(bound) < needed);
}

static void enqueue_lane(antloci_worker *worker, antloci_keeper *keeper, const f32x8 *counts,
                         int32_t snp)
{
    int prefix_cells = worker->cells / 3;
    for (int i = 0; i < worker->order - 1; i++)
        if (worker->snps[i] == snp)
            return;
    worker->snps[worker->order - 1] = snp;
    int32_t *count = worker->table;
    for (size_t group = 0; group < (size_t)worker->study->planes.n_groups; group++)
        for (int cell = 0; cell < prefix_cells; cell++)
            for (int level = 0; level < 3; level++) {
                const float *lanes =
                    (const float *)(counts + place_of(prefix_cells, group, cell, level));
                *count++ = (int32_t)lanes[snp % LANES];
            }
    ANTLOCI_KERNEL(antloci_enqueue)(worker, keeper, NULL);
}

ANTLOCI_INLINE void offer(antloci_worker *worker, int prefix_cells, size_t strata,
                          antloci_keeper *keeper, const f32x8 *counts, span snps)
{
    for (int v = snps.first_vector; v < snps.end_vector; v++) {
        i32x8 passed = screen(worker, prefix_cells, strata, keeper, counts + v);
        if (!i32x8_any(passed))
            continue;
        for (int32_t lane = 0, snp = snps.base + 8 * v; lane < 8; lane++, snp++)
            if (passed[lane] && snp >= snps.first && snp < snps.end)
                enqueue_lane(worker, keeper, counts, snp);
    }
}

ANTLOCI_INLINE void extend(antloci_worker *worker, int prefix_cells, size_t strata,
                           antloci_keeper *keeper, int32_t first, int32_t end)
{
    for (int32_t base = first / LANES * LANES; base < end; base += LANES) {
        span snps = span_at(base, first, end);
        count_strata(worker, prefix_cells, snps, 0, strata);
        offer(worker, prefix_cells, strata, keeper, worker->counts, snps);
    }
}

void ANTLOCI_KERNEL(antloci_extend)(antloci_worker *worker, antloci_keeper *keeper, int32_t first,
                                    int32_t end)
{
    size_t strata = (size_t)worker->study->n_strata;
    list_cells(worker);
    /* Constant shapes let the compiler unroll the commonest scans. */
    if (worker->order == 2 && strata == 1)
        extend(worker, 3, 1, keeper, first, end);
    else if (worker->order == 2)
        extend(worker, 3, strata, keeper, first, end);
    else if (worker->order == 3 && strata == 1)
        extend(worker, 9, 1, keeper, first, end);
    else
        extend(worker, worker->cells / 3, strata, keeper, first, end);
}

/* The samples outside a fold are all of them less the fold's, so each is tallied only twice. */
ANTLOCI_INLINE void extend_held_out(antloci_worker *worker, int prefix_cells,
                                    antloci_holdout holdout, antloci_keeper *keepers, span snps)
{
    count_strata(worker, prefix_cells, snps, 0, 1);
    for (int32_t i = 0; i < holdout.count; i++) {
        f32x8 *counts = worker->counts;
        if (holdout.folds[i] < holdout.dealt->study->n_strata) {
            count_strata(holdout.dealt, prefix_cells, snps, (size_t)holdout.folds[i], 1);
            counts = holdout.dealt->counts;
            for (size_t group = 0; group < 2; group++)
                for (int cell = 0; cell < 3 * prefix_cells; cell++) {
                    size_t row = place_of(prefix_cells, group, cell / 3, cell % 3);
                    for (int v = snps.first_vector; v < snps.end_vector; v++)
                        counts[row + v] = worker->counts[row + v] - counts[row + v];
                }
        }
        offer(worker, prefix_cells, 1, keepers + i, counts, snps);
    }
}

void ANTLOCI_KERNEL(antloci_extend_held_out)(antloci_worker *worker, antloci_holdout holdout,
                                             antloci_keeper *keepers, int32_t first, int32_t end)
{
    memcpy(holdout.dealt->snps, worker->snps, sizeof worker->snps);
    list_cells(worker);
    list_cells(holdout.dealt);
    for (int32_t base = first / LANES * LANES; base < end; base += LANES)
        if (worker->order == 2)
            extend_held_out(worker, 3, holdout, keepers, span_at(base, first, end));
        else if (worker->order == 3)
            extend_held_out(worker, 9, holdout, keepers, span_at(base, first, end));
        else
            extend_held_out(worker, worker->cells / 3, holdout, keepers, span_at(base, first, end));
}
