#include <math.h>

#include "base/popcount.h"
#include "epistasis/planes.h"

/* Splits the samples of `within` by the first SNP, and each part by the rest. */
static void count_within(const antloci_planes *planes, const uint64_t *within, const int32_t *snps,
                         int order, int32_t *counts, int32_t cells, uint64_t *work)
{
    for (int copies = 0; copies < 3; copies++) {
        const uint64_t *plane = antloci_plane(planes, snps[0], copies);
        if (order > 1) {
            for (int32_t word = 0; word < planes->words; word++)
                work[word] = within[word] & plane[word];
            count_within(planes, work, snps + 1, order - 1,
                         counts + copies * antloci_cells(order - 1), cells, work + planes->words);
            continue;
        }
        for (int32_t group = 0; group < planes->n_groups; group++) {
            int32_t first = planes->first_word[group], end = planes->first_word[group + 1];
            counts[(size_t)group * cells + copies] =
                antloci_popcount_both(within + first, plane + first, end - first);
        }
    }
}

void ANTLOCI_KERNEL(antloci_count_cells)(const antloci_planes *planes, const int32_t *snps,
                                         int order, int32_t *counts, uint64_t *work)
{
    count_within(planes, planes->present, snps, order, counts, antloci_cells(order), work);
}

double ANTLOCI_KERNEL(antloci_correlation)(const antloci_planes *planes, int32_t first_snp,
                                           int32_t second_snp)
{
    const uint64_t *a = antloci_plane(planes, first_snp, 0),
                   *b = antloci_plane(planes, second_snp, 0);
    double covariance = 0, a_variance = 0, b_variance = 0;
    for (int32_t group = 0; group < planes->n_groups; group++) {
        int64_t n = 0, a_ones = 0, a_twos = 0, b_ones = 0, b_twos = 0, product = 0;
        for (int32_t w = planes->first_word[group]; w < planes->first_word[group + 1]; w++) {
            uint64_t a1 = a[planes->words + w], a2 = a[2 * planes->words + w];
            uint64_t b1 = b[planes->words + w], b2 = b[2 * planes->words + w];
            uint64_t typed = (a[w] | a1 | a2) & (b[w] | b1 | b2);
            n += antloci_popcount(typed);
            a_ones += antloci_popcount(a1 & typed);
            a_twos += antloci_popcount(a2 & typed);
            b_ones += antloci_popcount(b1 & typed);
            b_twos += antloci_popcount(b2 & typed);
            product += antloci_popcount(a1 & b1) + 2 * antloci_popcount((a1 & b2) | (a2 & b1)) +
                       4 * antloci_popcount(a2 & b2);
        }
        if (!n)
            continue;
        int64_t a_sum = a_ones + 2 * a_twos, b_sum = b_ones + 2 * b_twos;
        double share = 1 / (double)n;
        covariance += (double)(n * product - a_sum * b_sum) * share;
        a_variance += (double)(n * (a_ones + 4 * a_twos) - a_sum * a_sum) * share;
        b_variance += (double)(n * (b_ones + 4 * b_twos) - b_sum * b_sum) * share;
    }
    return a_variance > 0 && b_variance > 0 ? covariance / sqrt(a_variance * b_variance) : NAN;
}
