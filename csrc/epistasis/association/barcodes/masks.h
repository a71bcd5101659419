/* Counting and scoring carriers, for the *_simd.c files. A mask has a bit a sample. */
#ifndef ANTLOCI_BARCODE_MASKS_H
#define ANTLOCI_BARCODE_MASKS_H

#include "base/popcount.h"
#include "epistasis/association/barcodes/barcodes.h"

ANTLOCI_INLINE void intersect(uint64_t *both, const uint64_t *a, const uint64_t *b, int32_t words)
{
    int32_t word = 0;
    for (; word + 4 <= words; word += 4)
        *(u64x4 *)(both + word) = *(const u64x4 *)(a + word) & *(const u64x4 *)(b + word);
    for (; word < words; word++)
        both[word] = a[word] & b[word];
}

/* The samples of `within` that carry the items, but for the one in slot `skipped`. */
ANTLOCI_INLINE void mask_carriers(const antloci_barcode_study *study, const uint64_t *within,
                                  const int32_t *items, int length, int skipped, uint64_t *mask,
                                  int32_t words)
{
    memcpy(mask, within, words * sizeof *mask);
    for (int i = 0; i < length; i++)
        if (i != skipped)
            intersect(mask, mask, antloci_item_plane(study, items[i]), words);
}

ANTLOCI_INLINE int32_t count_group(const antloci_barcode_study *study, const uint64_t *a,
                                   const uint64_t *b, int group)
{
    const int32_t *first = study->planes.first_word + group;
    return antloci_popcount_both(a + first[0], b + first[0], first[1] - first[0]);
}

/* The sum of the grades of the samples in both masks. */
static inline int64_t sum_grades(const antloci_barcode_view *view, const uint64_t *a,
                                 const uint64_t *b)
{
    u64x4 sums = {0};
    int32_t word = 0;
    for (; word + 4 <= view->words; word += 4) {
        u64x4 both = *(const u64x4 *)(a + word) & *(const u64x4 *)(b + word);
#pragma GCC unroll 3
        for (size_t bit = 0; bit < ANTLOCI_GRADE_BITS; bit++)
            sums +=
                u64x4_popcount(both & *(const u64x4 *)(view->grade_bits + bit * view->words + word))
                << bit;
    }
    int64_t sum = (int64_t)(sums[0] + sums[1] + sums[2] + sums[3]);
    for (; word < view->words; word++)
        for (size_t bit = 0; bit < ANTLOCI_GRADE_BITS; bit++)
            sum += antloci_popcount(a[word] & b[word] & view->grade_bits[bit * view->words + word])
                   << bit;
    return sum;
}

/* Tallies the samples in both masks, whose open cases are counted already. */
ANTLOCI_INLINE antloci_tally finish_tally(const antloci_barcode_study *study,
                                          const antloci_barcode_view *view, const uint64_t *a,
                                          const uint64_t *b, int32_t cases)
{
    int32_t controls = count_group(study, a, b, 1);
    if (view->n_groups > 2) {
        cases += count_group(study, a, b, 2);
        controls += count_group(study, a, b, 3);
    }
    double expected = view->lowest * (cases + controls);
    if (view->step > 0)
        expected += view->step * (double)sum_grades(view, a, b);
    return (antloci_tally){cases + controls, cases, expected};
}

static inline antloci_tally tally_mask(const antloci_barcode_study *study,
                                       const antloci_barcode_view *view, const uint64_t *mask)
{
    return finish_tally(study, view, mask, mask, count_group(study, mask, mask, 0));
}

/* The log-likelihood gained by giving a group within a total a higher risk; 0 if it has none. */
static inline double split_gain(antloci_tally group, antloci_tally total)
{
    if (!(total.samples > 0 && antloci_excess(group, total) > 1e-9))
        return 0;
    f64x4 gains = antloci_group_gain(
        (f64x4){group.samples, total.samples - group.samples, total.samples, 0},
        (f64x4){group.cases, total.cases - group.cases, total.cases, 0},
        (f64x4){group.expected, total.expected - group.expected, total.expected, 0});
    return gains[0] + gains[1] - gains[2];
}

/* Half of Pearson's chi-square for the same split, or 0. */
ANTLOCI_INLINE double pearson_gain(antloci_tally group, antloci_tally total)
{
    double surplus = total.cases - total.expected;
    double expected = group.expected * total.samples + group.samples * surplus;
    double excess = group.cases * total.samples - expected, size = group.samples * total.samples;
    double variance = fabs(expected * (size - expected)) * (total.samples - group.samples);
    excess = excess > 0 ? excess : 0;
    return excess * excess * size / (2 * variance + 1e-9);
}

/* The lesser of the two. The likelihood alone overrates a small group of only cases, such as those
 * with two subtypes at once; Pearson's alone overrates a small group where cases are rare. */
static inline double barcode_gain(antloci_tally group, antloci_tally total)
{
    double pearson = pearson_gain(group, total), likelihood = split_gain(group, total);
    return pearson < likelihood ? pearson : likelihood;
}

/* The gain that a barcode of this length needs to be allowed, and to match `best`. */
ANTLOCI_INLINE double needed_gain(const antloci_barcode_study *study, const antloci_barcode *best,
                                  int length)
{
    double to_match = best->score + study->penalty[length] - 1e-6;
    double to_be_allowed = length > 1 ? study->least_gain : 0;
    return to_match > to_be_allowed ? to_match : to_be_allowed;
}

#endif
