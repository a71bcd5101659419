/* Cell counts straight from packed genotypes, with a missing call as a cell of its own. */
#include "base/popcount.h"
#include "epistasis/genn/cohort.h"

/* A block's samples with 0, 1 and 2 copies, and with no call. */
ANTLOCI_INLINE void split_block(const uint8_t *codes, u64x4 genotypes[4])
{
    const uint64_t even = 0x5555555555555555;
    u64x4 first, second;
    memcpy(&first, codes, sizeof first);
    memcpy(&second, codes + sizeof first, sizeof second);
    u64x4 low = (first & even) | (second & even) << 1;
    u64x4 high = (first >> 1 & even) | (second & ~even);
    genotypes[0] = high & low;
    genotypes[1] = high & ~low;
    genotypes[2] = ~(high | low);
    genotypes[3] = low & ~high;
}

ANTLOCI_INLINE void count_cells(const antloci_cohort *cohort, const int32_t *snps, int n_snps,
                                int radix, const u64x4 *masks, int32_t *counts)
{
    /* A lane sums controls in its low half and cases in its high half. */
    u64x4 members[ANTLOCI_BLOCK / 3], sums[ANTLOCI_BLOCK], genotypes[4];
    int cells = 1;
    for (int i = 0; i < n_snps; i++)
        cells *= radix;
    for (int cell = 0; cell < cells; cell++)
        sums[cell] = (u64x4){0};
    for (size_t block = 0; block < (size_t)cohort->blocks; block++) {
        size_t offset = block * ANTLOCI_BLOCK_BYTES;
        int parents = 1;
        members[0] = ~(u64x4){0};
        for (int i = 0; i < n_snps - 1; i++, parents *= radix) {
            split_block(antloci_cohort_row(cohort, snps[i]) + offset, genotypes);
            for (int parent = parents - 1; parent >= 0; parent--)
                for (int code = radix - 1; code >= 0; code--)
                    members[parent * radix + code] = members[parent] & genotypes[code];
        }
        split_block(antloci_cohort_row(cohort, snps[n_snps - 1]) + offset, genotypes);
        for (int parent = 0; parent < parents; parent++) {
            u64x4 controls = members[parent] & masks[block];
            u64x4 cases = members[parent] & masks[cohort->blocks + block];
            for (int code = 0; code < radix; code++)
                sums[parent * radix + code] += u64x4_popcount(controls & genotypes[code]) |
                                               u64x4_popcount(cases & genotypes[code]) << 32;
        }
    }
    for (int cell = 0; cell < cells; cell++) {
        uint64_t both = sums[cell][0] + sums[cell][1] + sums[cell][2] + sums[cell][3];
        counts[2 * cell] = (int32_t)(both & UINT32_MAX);
        counts[2 * cell + 1] = (int32_t)(both >> 32);
    }
}

void ANTLOCI_KERNEL(antloci_count_cohort_cells)(const antloci_cohort *cohort, const int32_t *snps,
                                                int n_snps, int radix, const u64x4 *masks,
                                                int32_t *counts)
{
    /* Constant arguments let the compiler unroll the loops. */
    if (radix == 4)
        count_cells(cohort, snps, n_snps, 4, masks, counts);
    else if (n_snps == 1)
        count_cells(cohort, snps, 1, 3, masks, counts);
    else
        count_cells(cohort, snps, n_snps, 3, masks, counts);
}
