/* Gene dropping: founders draw their alleles, and each meiosis passes on a mosaic. */
#include <string.h>

#include "base/parallel.h"
#include "base/random.h"
#include "pedigree/structure.h"

typedef struct drop {
    int32_t n_loci;
    const double *frequency, *recombination;
    uint8_t *strands; /* n_loci and padding: 1 where the parent's paternal allele is passed on */
} drop;

static void choose_strands(const drop *d, antloci_random *random)
{
    if (d->recombination) {
        uint8_t strand = antloci_random_bits(random) & 1;
        for (int32_t locus = 0; locus < d->n_loci; locus++)
            d->strands[locus] = strand ^= antloci_random_uniform(random) < d->recombination[locus];
        return;
    }
    for (int32_t locus = 0; locus < d->n_loci; locus += 64) {
        uint64_t bits = antloci_random_bits(random);
        for (int shift = 0; shift < 8; shift++) {
            uint64_t bytes = bits >> shift & 0x0101010101010101;
            memcpy(d->strands + locus + 8 * shift, &bytes, sizeof bytes);
        }
    }
}

/* Shifts the genotypes up by a bit, and adds a gamete from `parent`, which may be null. */
static void add_gamete(const drop *d, antloci_random *random, const uint8_t *restrict parent,
                       uint8_t *restrict genotypes)
{
    const int32_t n_loci = d->n_loci;
    const uint8_t *strands = d->strands;
    if (!parent) {
        for (int32_t l = 0; l < n_loci; l++)
            genotypes[l] = 2 * genotypes[l] + (antloci_random_uniform(random) < d->frequency[l]);
        return;
    }
    choose_strands(d, random);
    for (int32_t l = 0; l < n_loci; l++)
        genotypes[l] = 2 * genotypes[l] + ((parent[l] & (1 + strands[l])) != 0);
}

antloci_status antloci_drop_genes(const antloci_context *context, const antloci_pedigree *pedigree,
                                  int32_t n_loci, const double *frequency,
                                  const double *recombination, int32_t x_linked, uint64_t seed,
                                  uint8_t *genotypes)
{
    if (!antloci_pedigree_valid(pedigree) || n_loci < 1 || n_loci > INT32_MAX / 4 || !genotypes ||
        !antloci_all_within(frequency, n_loci, 0, 1) ||
        (recombination && !antloci_all_within(recombination, n_loci, 0, 0.5)))
        return ANTLOCI_BAD_ARGUMENT;
    antloci_arena arena = {0};
    size_t width = (size_t)n_loci;
    drop d = {n_loci, frequency, recombination, ANTLOCI_TAKE(&arena, uint8_t, width + 64)};
    const float *maleness = x_linked ? antloci_maleness(&arena, pedigree) : NULL;
    antloci_status status = arena.failed ? ANTLOCI_NO_MEMORY : ANTLOCI_OK;
    antloci_random random = antloci_stream(seed, 0);
    for (int32_t i = 0; i < pedigree->n_animals && !status; i++) {
        uint8_t *row = memset(genotypes + i * width, 0, width);
        for (int32_t meiosis = 2 * i; meiosis < 2 * i + 2; meiosis++) {
            int32_t parent = parent_in(pedigree, meiosis);
            add_gamete(&d, &random, parent < 0 ? NULL : genotypes + parent * width, row);
        }
        if (maleness && antloci_random_uniform(&random) < maleness[i])
            for (size_t l = 0; l < width; l++)
                row[l] = row[l] & 1 ? 3 : 0;
        if (i % 256 == 0)
            status = antloci_poll(context, (double)i / pedigree->n_animals);
    }
    antloci_arena_free(&arena);
    return status;
}
