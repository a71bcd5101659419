#include "pedigree/dosages.h"

#include <string.h>

#include "base/parallel.h"
#include "pedigree/structure.h"

enum { LOCI_PER_TASK = 16, ANIMALS_PER_TILE = 256, THOUSANDTHS = 2001, DOSAGE_BITS = 11 };

typedef struct writer {
    antloci_dosage_text given;
    int64_t *length;
    char dosages[THOUSANDTHS][8]; /* each after its separator */
} writer;

/* A cell's code is its dosage in thousandths, and above that its likeliest genotype. */
static void encode(const float *restrict p, int count, int haploid, uint16_t *restrict codes)
{
    for (int l = 0; l < count; l++) {
        float none = p[3 * l], one = p[3 * l + 1], two = p[3 * l + 2];
        float dosage = (haploid ? 500 : 1000) * (one + 2 * two) + 0.5f;
        int likeliest = ((one > none) | (two > none)) + ((two > none) & (two > one));
        int thousandths = (int)dosage;
        codes[l] = (uint16_t)((thousandths & -((unsigned)thousandths < THOUSANDTHS)) |
                              likeliest << DOSAGE_BITS);
    }
}

/* Writes one locus of a tile, and returns where its text ends. */
static char *write_cells(const writer *w, uint16_t (*codes)[LOCI_PER_TASK], int locus, int count,
                         const uint8_t *is_haploid, char *restrict text)
{
    const int is_vcf = w->given.is_vcf;
    for (int i = 0; i < count; i++, text += ANTLOCI_TABLE_CELL) {
        int likeliest = codes[i][locus] >> DOSAGE_BITS;
        if (is_haploid && is_haploid[i])
            text = (char *)memcpy(text, likeliest == 2 ? "\t1" : "\t0", 2) + 2;
        else if (is_vcf)
            text = (char *)memcpy(text, &"\t0/0\t0/1\t1/1"[4 * likeliest], 4) + 4;
        memcpy(text, w->dosages[codes[i][locus] % (1 << DOSAGE_BITS)], ANTLOCI_TABLE_CELL);
    }
    return text;
}

/* The probabilities run by animal and the text by locus, so a tile is turned round in the cache. */
static antloci_status write_lines(void *data, int64_t task, int thread)
{
    (void)thread;
    const writer *w = data;
    const antloci_dosage_text t = w->given;
    size_t first = (size_t)task * LOCI_PER_TASK, length = 0;
    size_t stride = (size_t)t.n_animals * (t.is_vcf ? ANTLOCI_VCF_CELL : ANTLOCI_TABLE_CELL);
    int lines = at_most(t.count - task * LOCI_PER_TASK, LOCI_PER_TASK);
    uint16_t codes[ANIMALS_PER_TILE][LOCI_PER_TASK];
    for (size_t animal = 0; animal < (size_t)t.n_animals; animal += ANIMALS_PER_TILE) {
        int count = at_most(t.n_animals - (int64_t)animal, ANIMALS_PER_TILE);
        const uint8_t *is_haploid = t.is_haploid ? t.is_haploid + animal : NULL;
        for (int i = 0; i < count; i++) {
            const float *p = t.probabilities + 3 * ((animal + i) * t.n_loci + t.first + first);
            for (int ahead = 0; i + 8 < count && ahead < 3 * lines; ahead += 16)
                __builtin_prefetch(p + 24 * (size_t)t.n_loci + ahead);
            encode(p, lines, is_haploid && is_haploid[i], codes[i]);
        }
        size_t at = length;
        for (int l = 0; l < lines; l++) {
            char *line = t.lines + (first + l) * stride;
            length = (size_t)(write_cells(w, codes, l, count, is_haploid, line + at) - line);
        }
    }
    if (task == 0)
        *w->length = (int64_t)length;
    return ANTLOCI_OK;
}

antloci_status antloci_write_dosages(const antloci_context *context, antloci_dosage_text *text)
{
    if (text->first < 0 || text->count < 1 || text->count > text->n_loci - text->first ||
        (text->is_haploid && !text->is_vcf))
        return ANTLOCI_BAD_ARGUMENT;
    writer w = {.given = *text, .length = &text->length};
    for (int k = 0; k < THOUSANDTHS; k++) {
        char digits[6] = {text->is_vcf ? ':' : ',', '0' + k / 1000,    '.',
                          '0' + k / 100 % 10,       '0' + k / 10 % 10, '0' + k % 10};
        memcpy(w.dosages[k], digits, sizeof digits);
    }
    return antloci_parallel_span(context, (text->count - 1) / LOCI_PER_TASK + 1, write_lines, &w,
                                 -1, -1);
}

void antloci_sum_variances(const float *probabilities, int32_t n_animals, int32_t n_loci,
                           double *sums)
{
    enum { RUN = 64 }; /* partial sums, which the compiler keeps in vectors */
    for (size_t animal = 0; animal < (size_t)n_animals; animal++) {
        float partial[RUN] = {0};
        for (int32_t first = 0; first < n_loci; first += RUN) {
            const float *p = probabilities + 3 * (animal * n_loci + first);
            for (int l = 0, count = at_most(n_loci - first, RUN); l < count; l++) {
                float none = p[3 * l], two = p[3 * l + 2];
                partial[l] += none + two - (two - none) * (two - none);
            }
        }
        sums[animal] = 0;
        for (int l = 0; l < at_most(n_loci, RUN); l++)
            sums[animal] += partial[l];
    }
}
