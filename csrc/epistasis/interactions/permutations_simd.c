#include "epistasis/interactions/permutations.h"

typedef struct tally {
    float *total;
    f32x8 *cases;
} tally;

ANTLOCI_INLINE tally tally_at(const antloci_permuter *permuter, antloci_tallies tallies, size_t i)
{
    return (tally){tallies.totals + i, tallies.cases + i * permuter->stride};
}

/* Counts the samples of a stratum that two masks share. */
static void count(const antloci_permuter *permuter, const uint64_t *a, const uint64_t *b,
                  size_t stratum, tally into)
{
    const antloci_planes *planes = &permuter->worker->study->planes;
    int32_t *list = permuter->worker->lists;
    int32_t length = ANTLOCI_KERNEL(antloci_list_samples)(
        planes, a, b, planes->first_word[2 * stratum], planes->first_word[2 * stratum + 2], list);
    *into.total = (float)length;
    if (!length)
        memset(into.cases, 0, (size_t)permuter->tiles * LANES * sizeof(float));
    for (int32_t tile = 0; length && tile < permuter->tiles; tile++)
        ANTLOCI_KERNEL(antloci_tally)(permuter->rows + tile, (size_t)permuter->tiles, list, length,
                                      into.cases + tile * VECTORS);
}

/* into = whole - the `parts` tallies that lie `step` apart from `first`. */
ANTLOCI_INLINE void remainder_of(const antloci_permuter *permuter, tally into, tally whole,
                                 tally first, int parts, size_t step)
{
    size_t vectors = (size_t)permuter->tiles * VECTORS, apart = step * permuter->stride;
    float total = *whole.total;
    for (int part = 0; part < parts; part++)
        total -= first.total[part * step];
    *into.total = total;
#pragma GCC unroll 4
    for (size_t v = 0; v < vectors; v++) {
        f32x8 left = whole.cases[v];
        for (int part = 0; part < parts; part++)
            left -= first.cases[part * apart + v];
        into.cases[v] = left;
    }
}

static void subtract_shared(const antloci_permuter *permuter, tally from, const uint64_t *a,
                            const uint64_t *b, size_t stratum)
{
    tally spare = tally_at(permuter, permuter->spare, 0);
    count(permuter, a, b, stratum, spare);
    if (*spare.total > 0)
        remainder_of(permuter, from, from, spare, 1, 0);
}

/* Tallies the cells where neither the prefix nor the last SNP is at its commonest, and finds the
 * others from the margins of the two. */
ANTLOCI_INLINE void count_set(const antloci_permuter *permuter, int prefix_cells, size_t stratum,
                              int32_t snp, int prefix_incomplete)
{
    const antloci_worker *worker = permuter->worker;
    const antloci_planes *planes = &worker->study->planes;
    size_t words = (size_t)planes->words, first = stratum * 3 * prefix_cells;
    size_t own = ((size_t)(snp - permuter->panel_start) * worker->study->n_strata + stratum) * 3;
    for (int level = 1; level < 3; level++) {
        const uint64_t *plane = antloci_plane(planes, snp, level);
        tally commonest = tally_at(permuter, permuter->set, first + level);
        for (int cell = 1; cell < prefix_cells; cell++)
            count(permuter, worker->masks + cell * words, plane, stratum,
                  tally_at(permuter, permuter->set, first + 3 * cell + level));
        remainder_of(permuter, commonest, tally_at(permuter, permuter->panel, own + level),
                     tally_at(permuter, permuter->set, first + 3 + level), prefix_cells - 1, 3);
        if (prefix_incomplete)
            subtract_shared(permuter, commonest, worker->masks + prefix_cells * words, plane,
                            stratum);
    }
    for (int cell = 0; cell < prefix_cells; cell++) {
        tally commonest = tally_at(permuter, permuter->set, first + 3 * cell);
        remainder_of(permuter, commonest,
                     tally_at(permuter, permuter->prefix, stratum * prefix_cells + cell),
                     tally_at(permuter, permuter->set, first + 3 * cell + 1), 2, 1);
        if (worker->study->incomplete[snp])
            subtract_shared(permuter, commonest, worker->masks + cell * words, worker->work,
                            stratum);
    }
}

static void enqueue_lane(antloci_permuter *permuter, int32_t lane, float bound, int df)
{
    antloci_worker *worker = permuter->worker;
    antloci_keeper *keeper = permuter->keepers + lane;
    permuter->bars[lane] = keeper->bar;
    permuter->bar_slopes[lane] = keeper->bar_slope;
    if (bound < keeper->bar + (float)df * keeper->bar_slope)
        return;
    size_t cells = (size_t)worker->cells;
    for (size_t s = 0; s < (size_t)worker->study->n_strata; s++)
        for (size_t cell = 0; cell < cells; cell++) {
            tally counted = tally_at(permuter, permuter->set, s * cells + cell);
            float cases = ((float *)counted.cases)[lane];
            worker->table[2 * s * cells + cell] = (int32_t)(*counted.total - cases);
            worker->table[(2 * s + 1) * cells + cell] = (int32_t)cases;
        }
    ANTLOCI_KERNEL(antloci_enqueue)(worker, keeper, NULL);
}

/* Pearson's joint statistic in eight lanes, and the smallest share that a class has. `inverse`
 * holds 1 / the size of each cell, and then of each stratum. */
ANTLOCI_INLINE f32x8 stratified_pearson(antloci_tallies set, size_t stride, int cells,
                                        size_t strata, const float *inverse, f32x8 *share)
{
    f32x8 excess[MAX_CELLS], variance[MAX_CELLS], statistic = {0};
    for (int cell = 0; cell < cells; cell++)
        excess[cell] = variance[cell] = statistic;
    for (size_t s = 0; s < strata; s++, set.cases += cells * stride, set.totals += cells) {
        f32x8 n_cases = {0};
        for (int cell = 0; cell < cells; cell += 3)
            n_cases += set.cases[cell * stride] + set.cases[(cell + 1) * stride] +
                       set.cases[(cell + 2) * stride];
        f32x8 risk = n_cases * inverse[cells + s],
              spread = risk * (1 - risk) + 1e-6f * (risk * risk);
        *share = f32x8_min(*share, f32x8_min(risk, 1 - risk));
        for (int cell = 0; cell < cells; cell++) {
            excess[cell] += set.cases[cell * stride] - set.totals[cell] * risk;
            variance[cell] += set.totals[cell] * spread;
        }
    }
    for (int cell = 0; cell < cells; cell++)
        statistic += excess[cell] * excess[cell] / (variance[cell] + 1e-20f);
    return statistic;
}

/* The same for one stratum, in one pass: the sums are taken about a guess at the risk. */
ANTLOCI_INLINE f32x8 plain_pearson(antloci_tallies set, size_t stride, int cells,
                                   const float *inverse, const float *expected, float guess,
                                   f32x8 *share)
{
    f32x8 sums[3] = {0}, squares[3] = {0};
    for (int cell = 0; cell < cells; cell += 3)
        for (int level = 0; level < 3; level++) {
            f32x8 excess = set.cases[(cell + level) * stride] - expected[cell + level];
            f32x8 square = excess * excess * inverse[cell + level];
            if (cell)
                excess += sums[level], square += squares[level];
            sums[level] = excess, squares[level] = square;
        }
    f32x8 excess = sums[0] + sums[1] + sums[2], risk = guess + excess * inverse[cells];
    *share = f32x8_min(risk, 1 - risk);
    return (squares[0] + squares[1] + squares[2] - excess * excess * inverse[cells]) /
           (risk * (1 - risk) + 1e-12f);
}

ANTLOCI_INLINE f32x8 closer_bound(const antloci_permuter *permuter, size_t counts, int32_t v)
{
    f32x8 *cases = permuter->worker->tables, *totals = cases + counts;
    for (size_t i = 0; i < counts; i++) {
        tally counted = tally_at(permuter, permuter->set, i);
        cases[i] = counted.cases[v];
        totals[i] = f32x8_all(*counted.total);
    }
    return ANTLOCI_KERNEL(antloci_interaction_bound)(permuter->worker);
}

ANTLOCI_INLINE void screen(antloci_permuter *permuter, int cells, size_t strata)
{
    antloci_worker *worker = permuter->worker;
    float *inverse = (float *)worker->counts;
    uint8_t filled[MAX_CELLS] = {0};
    for (size_t s = 0; s < strata; s++) {
        float size = 0;
        for (int cell = 0; cell < cells; cell++) {
            float total = permuter->set.totals[s * cells + cell];
            filled[cell] |= total > 0;
            inverse[cell] = 1 / (total + 1e-9f);
            size += total;
        }
        inverse[cells + s] = 1 / (size + 1e-9f);
    }
    int df = antloci_degrees_of_freedom(worker, filled);
    if (!df)
        return;
    /* The bounds come first, in a loop without branches, where many are in flight at once. */
    f32x8 *bounds = permuter->spare.cases;
    int32_t vectors = (permuter->count + 7) / 8,
            interaction = worker->test == ANTLOCI_TEST_INTERACTION;
    antloci_tallies set = permuter->set;
    size_t stride = permuter->stride;
    float expected[MAX_CELLS], guess = 0;
    for (int cell = 0; cell < cells; cell++)
        guess += set.cases[cell * stride][0] * inverse[cells];
    for (int cell = 0; cell < cells; cell++)
        expected[cell] = guess * set.totals[cell];
    for (int32_t v = 0; v < vectors; v++, set.cases++) {
        f32x8 share = f32x8_all(0.5f), bound;
        if (strata == 1)
            bound = plain_pearson(set, stride, cells, inverse, expected, guess, &share);
        else
            bound = stratified_pearson(set, stride, cells, strata, inverse, &share);
        if (interaction)
            bound *= ANTLOCI_PEARSON_FACTOR(share);
        bounds[v] = ANTLOCI_WITH_SLACK(bound);
    }
    for (int32_t v = 0; v < vectors; v++) {
        f32x8 bound = bounds[v];
        f32x8 needed =
            ((f32x8 *)permuter->bars)[v] + (float)df * ((f32x8 *)permuter->bar_slopes)[v];
        if (interaction && i32x8_any(bound >= needed))
            bound = f32x8_min(ANTLOCI_WITH_SLACK(closer_bound(permuter, strata * cells, v)), bound);
        i32x8 passed = bound >= needed;
        if (!i32x8_any(passed))
            continue;
        for (int lane = 0; lane < 8; lane++)
            if (passed[lane] && 8 * v + lane < permuter->count)
                enqueue_lane(permuter, 8 * v + lane, bound[lane], df);
    }
}

ANTLOCI_INLINE void extend(antloci_permuter *permuter, int prefix_cells, size_t strata,
                           int32_t first, int32_t end)
{
    antloci_worker *worker = permuter->worker;
    const antloci_study *study = worker->study;
    int prefix_incomplete = 0;
    for (int i = 0; i < worker->order - 1; i++)
        prefix_incomplete |= study->incomplete[worker->snps[i]];
    antloci_worker_mask_prefix(worker);
    for (size_t i = 0; i < strata * prefix_cells; i++) {
        const uint64_t *mask = worker->masks + i % prefix_cells * study->planes.words;
        count(permuter, mask, mask, i / prefix_cells, tally_at(permuter, permuter->prefix, i));
    }
    for (int32_t snp = first; snp < end; snp++) {
        worker->snps[worker->order - 1] = snp;
        for (int32_t word = 0; study->incomplete[snp] && word < study->planes.words; word++)
            worker->work[word] = antloci_missing_word(&study->planes, snp, word);
        for (size_t s = 0; s < strata; s++)
            count_set(permuter, prefix_cells, s, snp, prefix_incomplete);
        screen(permuter, 3 * prefix_cells, strata);
    }
}

static void count_panel(antloci_permuter *permuter, antloci_block block)
{
    const antloci_study *study = permuter->worker->study;
    size_t i = 0;
    permuter->panel_start = block.first_snp;
    for (int32_t snp = block.first_snp; snp < block.end_snp; snp++)
        for (size_t s = 0; s < (size_t)study->n_strata; s++, i += 3)
            for (int level = 1; level < 3; level++) {
                const uint64_t *plane = antloci_plane(&study->planes, snp, level);
                count(permuter, plane, plane, s, tally_at(permuter, permuter->panel, i + level));
            }
}

void ANTLOCI_KERNEL(antloci_permute_block)(antloci_permuter *permuter, antloci_block block)
{
    antloci_worker *worker = permuter->worker;
    size_t strata = (size_t)worker->study->n_strata;
    if (permuter->panel_start != block.first_snp)
        count_panel(permuter, block);
    for (int32_t i = 0; i < block.prefixes; i++) {
        int32_t first = worker->snps[worker->order - 2] + 1;
        first = first > block.first_snp ? first : block.first_snp;
        if (worker->order == 2 && strata == 1)
            extend(permuter, 3, 1, first, block.end_snp);
        else if (worker->order == 2)
            extend(permuter, 3, strata, first, block.end_snp);
        else
            extend(permuter, worker->cells / 3, strata, first, block.end_snp);
        antloci_next_prefix(worker->snps, worker->order - 1);
    }
}
