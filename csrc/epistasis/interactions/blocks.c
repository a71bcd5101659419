#include "epistasis/interactions/blocks.h"

static int64_t choose(int64_t n, int k)
{
    int64_t ways = 1;
    for (int i = 1; i <= k; i++)
        ways = ways * (n - i + 1) / i;
    return ways;
}

static int32_t panel_end(const antloci_blocks *blocks, int32_t first_snp)
{
    return blocks->n_snps - first_snp > blocks->panel ? first_snp + blocks->panel : blocks->n_snps;
}

/* A panel's prefixes are those that end before its last SNP. */
static int64_t panel_prefixes(const antloci_blocks *blocks, int32_t first_snp)
{
    return choose(panel_end(blocks, first_snp) - 1, blocks->order - 1);
}

static int64_t panel_blocks(const antloci_blocks *blocks, int32_t first_snp)
{
    return (panel_prefixes(blocks, first_snp) + blocks->run - 1) / blocks->run;
}

antloci_status antloci_blocks_init(antloci_blocks *blocks, const antloci_study *study,
                                   const antloci_scan_options *options, int32_t panel, int32_t run)
{
    *blocks = (antloci_blocks){options->order, study->planes.n_snps, panel, run, 0, 0};
    double sets = 1;
    for (int i = 0; i < blocks->order; i++)
        sets *= (double)(blocks->n_snps - i) / (i + 1);
    if (sets > 1e18)
        return ANTLOCI_BAD_ARGUMENT;
    int64_t total = 0, parts = options->parts ? options->parts : 1, part = options->part;
    for (int32_t first_snp = 0; first_snp < blocks->n_snps; first_snp += panel)
        total += panel_blocks(blocks, first_snp);
    int64_t each = total / parts, extra = total % parts;
    blocks->first = each * part + extra * part / parts;
    blocks->count = each * (part + 1) + extra * (part + 1) / parts - blocks->first;
    return ANTLOCI_OK;
}

antloci_block antloci_block_at(const antloci_blocks *blocks, int64_t index, int32_t *prefix)
{
    int32_t first_snp = 0;
    for (index += blocks->first; index >= panel_blocks(blocks, first_snp);
         first_snp += blocks->panel)
        index -= panel_blocks(blocks, first_snp);
    int64_t rank = index * blocks->run, left = panel_prefixes(blocks, first_snp) - rank;
    for (int length = blocks->order - 1; length > 0; length--) {
        int32_t low = length - 1;
        for (int32_t high = blocks->n_snps; high - low > 1;) {
            int32_t middle = low + (high - low) / 2;
            *(choose(middle, length) <= rank ? &low : &high) = middle;
        }
        prefix[length - 1] = low;
        rank -= choose(low, length);
    }
    return (antloci_block){first_snp, panel_end(blocks, first_snp),
                           left < blocks->run ? (int32_t)left : blocks->run};
}

void antloci_next_prefix(int32_t *prefix, int length)
{
    int i = 0;
    for (; i < length - 1 && prefix[i] + 1 == prefix[i + 1]; i++)
        prefix[i] = i;
    prefix[i]++;
}
