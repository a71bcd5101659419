/* All sets in blocks: a run of prefixes, in colexicographic order, by a panel of last SNPs. */
#ifndef ANTLOCI_INTERACTIONS_BLOCKS_H
#define ANTLOCI_INTERACTIONS_BLOCKS_H

#include "epistasis/interactions/study.h"

typedef struct antloci_blocks {
    int order;
    int32_t n_snps, panel, run;
    int64_t first, count; /* the blocks in the wanted part */
} antloci_blocks;

typedef struct antloci_block {
    int32_t first_snp, end_snp, prefixes;
} antloci_block;

antloci_status antloci_blocks_init(antloci_blocks *blocks, const antloci_study *study,
                                   const antloci_scan_options *options, int32_t panel, int32_t run);
/* Also stores the block's first prefix. */
antloci_block antloci_block_at(const antloci_blocks *blocks, int64_t index, int32_t *prefix);
void antloci_next_prefix(int32_t *prefix, int length);

#endif
