/* The tally and the verdict for one barcode. */
#include <stdlib.h>

#include "epistasis/association/barcodes/masks.h"
#include "search/colony.h"

ANTLOCI_INLINE int32_t count_all(const uint64_t *const *rows, int length, int32_t word, int32_t end)
{
    u64x4 sums = {0};
    for (; word + 4 <= end; word += 4) {
        u64x4 all = *(const u64x4 *)(rows[0] + word);
#pragma GCC unroll 6
        for (int i = 1; i < length; i++)
            all &= *(const u64x4 *)(rows[i] + word);
        sums += u64x4_popcount(all);
    }
    int32_t count = (int32_t)(sums[0] + sums[1] + sums[2] + sums[3]);
    for (; word < end; word++) {
        uint64_t all = rows[0][word];
#pragma GCC unroll 6
        for (int i = 1; i < length; i++)
            all &= rows[i][word];
        count += antloci_popcount(all);
    }
    return count;
}

ANTLOCI_INLINE antloci_tally tally_items(const antloci_barcode_study *study, const int32_t *items,
                                         int length)
{
    const antloci_barcode_view *view = &study->open;
    const uint64_t *rows[ANTLOCI_MAX_BARCODE + 1] = {antloci_item_plane(study, items[0])};
    for (int i = 1; i < length; i++)
        rows[i] = antloci_item_plane(study, items[i]);
    int32_t middle = study->planes.first_word[1], cases = count_all(rows, length, 0, middle);
    int32_t samples = cases + count_all(rows, length, middle, view->words);
    int64_t grades = 0;
    for (size_t bit = 0; view->step > 0 && bit < ANTLOCI_GRADE_BITS; bit++) {
        rows[length] = view->grade_bits + bit * view->words;
        grades += (int64_t)count_all(rows, length + 1, 0, view->words) << bit;
    }
    return (antloci_tally){samples, cases, view->lowest * samples + view->step * (double)grades};
}

antloci_tally ANTLOCI_KERNEL(antloci_tally_barcode)(const antloci_barcode_study *study,
                                                    const int32_t *items, int length)
{
    /* A constant length keeps the rows in registers. */
    return length == 1   ? tally_items(study, items, 1)
           : length == 2 ? tally_items(study, items, 2)
           : length == 3 ? tally_items(study, items, 3)
           : length == 4 ? tally_items(study, items, 4)
           : length == 5 ? tally_items(study, items, 5)
           : length == 6 ? tally_items(study, items, 6)
                         : tally_items(study, items, length);
}

static void mask_typed(const antloci_planes *planes, const int32_t *items, int length,
                       uint64_t *typed)
{
    size_t words = (size_t)planes->words;
    memcpy(typed, planes->present, words * sizeof *typed);
    for (int i = 0; i < length; i++) {
        const uint64_t *bits = antloci_plane(planes, items[i] / 3, 0);
        for (size_t word = 0; word < words; word++)
            typed[word] &= bits[word] | bits[words + word] | bits[2 * words + word];
    }
}

void ANTLOCI_KERNEL(antloci_offer_barcode)(const antloci_barcode_study *study, const int32_t *items,
                                           int length, antloci_barcode *best, uint64_t *work)
{
    int32_t words = study->planes.words;
    uint64_t *typed = work, *carriers = work + words, *others = carriers + words;
    mask_carriers(study, study->planes.present, items, length, -1, carriers, words);
    antloci_tally open = tally_mask(study, &study->open, carriers);
    antloci_tally all = tally_mask(study, &study->all, carriers);
    if (open.cases < study->fewest_cases || all.samples - all.cases > study->most_controls)
        return;
    /* Carriers are compared with the samples that have all of the calls, so that calls which fail
     * more often in controls make no barcode. The searches prune by the first of the three. */
    mask_typed(&study->planes, items, length, typed);
    double gain = fmin(barcode_gain(open, study->open.total),
                       fmin(barcode_gain(open, tally_mask(study, &study->open, typed)),
                            barcode_gain(all, tally_mask(study, &study->all, typed))));
    if (gain <= 0 || gain < needed_gain(study, best, length))
        return;
    for (int skipped = 0; length > 1 && skipped < length; skipped++) {
        mask_carriers(study, typed, items, length, skipped, others, words);
        if (split_gain(open, tally_mask(study, &study->open, others)) < study->least_gain ||
            split_gain(all, tally_mask(study, &study->all, others)) <= 0)
            return;
    }
    antloci_barcode offered = {.length = length, .score = gain - study->penalty[length]};
    memcpy(offered.items, items, length * sizeof *items);
    qsort(offered.items, length, sizeof *items, antloci_compare_items);
    antloci_keep_better(best, &offered);
}
