/* One prefix against many last SNPs, which lie in the lanes. */
#include "epistasis/interactions/worker.h"

ANTLOCI_INLINE f32x8 *counts_of(const antloci_worker *worker, int prefix_cells, size_t group,
                                int prefix_cell, int level)
{
    return worker->counts + ((group * (prefix_cells + 1) + prefix_cell) * 4 + level) * VECTORS;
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
ANTLOCI_INLINE void count_group(antloci_worker *worker, int prefix_cells, const antloci_tile *tile,
                                int levels, size_t group)
{
    const int32_t *lengths = worker->list_lengths + group * (prefix_cells + 1);
    const int32_t *starts = worker->list_starts + group * (prefix_cells + 1);
    int listed = prefix_cells + (lengths[prefix_cells] > 0);
    for (int cell = 1; cell < listed; cell++)
        for (int level = 1; level <= levels; level++)
            ANTLOCI_KERNEL(antloci_tally)(tile->rows + level - 1, (size_t)levels,
                                          worker->lists + starts[cell], lengths[cell],
                                          counts_of(worker, prefix_cells, group, cell, level));
    f32x8 *counts = counts_of(worker, prefix_cells, group, 0, 0);
    const f32x8 *margins = tile->margins + group * levels * VECTORS;
    for (int v = 0; v < VECTORS; v++) {
        f32x8 left[4] = {f32x8_all((float)lengths[0])};
        for (int level = 1; level <= levels; level++)
            left[level] = margins[(level - 1) * VECTORS + v];
        for (int cell = 1; cell < listed; cell++) {
            f32x8 *own = counts + cell * 4 * VECTORS + v,
                  commonest = f32x8_all((float)lengths[cell]);
            for (int level = 1; level <= levels; level++) {
                commonest -= own[level * VECTORS];
                left[level] -= own[level * VECTORS];
            }
            own[0] = commonest;
        }
        for (int level = 1; level <= levels; level++)
            left[0] -= counts[level * VECTORS + v] = left[level];
        counts[v] = left[0];
    }
}

/* Which of eight lanes could reach the keeper's floor, judged by Pearson's joint statistic. */
ANTLOCI_INLINE i32x8 screen(const antloci_worker *worker, int prefix_cells, size_t strata,
                            const antloci_keeper *keeper, int v)
{
    f32x8 excess[MAX_CELLS], variance[MAX_CELLS], share = f32x8_all(0.5f), statistic = {0};
    for (size_t s = 0; s == 0 || s < strata; s++) {
        const f32x8 *controls = counts_of(worker, prefix_cells, 2 * s, 0, 0) + v;
        const f32x8 *cases = counts_of(worker, prefix_cells, 2 * s + 1, 0, 0) + v;
        f32x8 n_controls = {0}, n_cases = {0};
        for (int cell = 0; cell < prefix_cells; cell++) {
            int at = cell * 4 * VECTORS;
            n_controls += controls[at] + controls[at + VECTORS] + controls[at + 2 * VECTORS];
            n_cases += cases[at] + cases[at + VECTORS] + cases[at + 2 * VECTORS];
        }
        f32x8 each = 1 / (n_controls + n_cases + 1e-9f), risk = n_cases * each,
              health = n_controls * each;
        f32x8 spread = risk * health + 1e-12f;
        share = f32x8_min(share, f32x8_min(risk, health));
        for (int cell = 0; cell < prefix_cells; cell++)
            for (int level = 0; level < 3; level++) {
                int at = (cell * 4 + level) * VECTORS, i = cell * 3 + level;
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
    for (int i = 0; i < 3 * prefix_cells; i++) {
        statistic += excess[i] * excess[i] / (variance[i] + 1e-20f);
        df += variance[i] == 0; /* true is -1 */
    }
    if (worker->test == ANTLOCI_TEST_INTERACTION)
        statistic *= ANTLOCI_PEARSON_FACTOR(share);
    f32x8 least_df = f32x8_max(__builtin_convertvector(df, f32x8), f32x8_all(1));
    f32x8 needed = keeper->bar + least_df * keeper->bar_slope;
    i32x8 passed = ANTLOCI_WITH_SLACK(statistic) >= needed;
    if (strata > 1 || worker->test == ANTLOCI_TEST_JOINT || !i32x8_any(passed))
        return passed;

    f32x8 cases[MAX_CELLS], totals[MAX_CELLS];
    for (int i = 0; i < 3 * prefix_cells; i++) {
        cases[i] = counts_of(worker, prefix_cells, 1, i / 3, i % 3)[v];
        totals[i] = cases[i] + counts_of(worker, prefix_cells, 0, i / 3, i % 3)[v];
    }
    f32x8 bound = ANTLOCI_KERNEL(antloci_interaction_bound)(3 * prefix_cells, cases, totals);
    return passed & ~(ANTLOCI_WITH_SLACK(bound) < needed);
}

static void enqueue_lane(antloci_worker *worker, antloci_keeper *keeper, int32_t snp)
{
    int prefix_cells = worker->cells / 3;
    for (int i = 0; i < worker->order - 1; i++)
        if (worker->snps[i] == snp)
            return;
    worker->snps[worker->order - 1] = snp;
    int32_t *count = worker->table;
    for (size_t group = 0; group < (size_t)worker->study->planes.n_groups; group++)
        for (int cell = 0; cell < prefix_cells; cell++)
            for (int level = 0; level < 3; level++)
                *count++ = (int32_t)((float *)counts_of(worker, prefix_cells, group, cell,
                                                        level))[snp % LANES];
    ANTLOCI_KERNEL(antloci_enqueue)(worker, keeper, NULL);
}

ANTLOCI_INLINE void extend(antloci_worker *worker, int prefix_cells, size_t strata,
                           antloci_keeper *keeper, int32_t first, int32_t end)
{
    for (int32_t base = first / LANES * LANES; base < end; base += LANES) {
        const antloci_tile *tile = worker->study->tiles + base / LANES;
        for (size_t group = 0; group < 2 * strata; group++)
            if (tile->levels == 2)
                count_group(worker, prefix_cells, tile, 2, group);
            else
                count_group(worker, prefix_cells, tile, 3, group);
        for (int v = base < first ? (first - base) / 8 : 0; v < VECTORS && base + 8 * v < end;
             v++) {
            i32x8 passed = screen(worker, prefix_cells, strata, keeper, v);
            if (!i32x8_any(passed))
                continue;
            for (int32_t lane = 0, snp = base + 8 * v; lane < 8; lane++, snp++)
                if (passed[lane] && snp >= first && snp < end)
                    enqueue_lane(worker, keeper, snp);
        }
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
