#include "pedigree/dosages.h"

#include <string.h>

#include "base/parallel.h"
#include "pedigree/structure.h"

enum { LOCI_PER_TASK = 16, THOUSANDTHS = 2001 };

typedef struct writer {
    antloci_dosage_text given;
    int64_t *length;
    char dosages[THOUSANDTHS][8];
} writer;

static antloci_status write_lines(void *data, int64_t task, int thread)
{
    (void)thread;
    const writer *w = data;
    const antloci_dosage_text t = w->given;
    size_t first = (size_t)task * LOCI_PER_TASK,
           end = (size_t)at_most((task + 1) * LOCI_PER_TASK, t.count);
    size_t stride = (size_t)t.n_animals * (t.is_vcf ? ANTLOCI_VCF_CELL : ANTLOCI_TABLE_CELL),
           at = 0;
    for (size_t animal = 0; animal < (size_t)t.n_animals; animal++) {
        int haploid = t.is_haploid && t.is_haploid[animal];
        size_t before = !t.is_vcf ? 1 : haploid ? 3 : 5;
        for (size_t line = first; line < end; line++) {
            const float *p = t.probabilities + 3 * (animal * t.n_loci + t.first + line);
            float dosage = (haploid ? 500 : 1000) * (p[1] + 2 * p[2]) + 0.5f;
            char *cell = t.lines + line * stride + at;
            if (!t.is_vcf) {
                *cell = ',';
            } else if (haploid) {
                memcpy(cell, p[2] > p[0] ? "\t1:" : "\t0:", 3);
            } else {
                int likeliest = (p[1] > p[0] || p[2] > p[0]) + (p[2] > p[0] && p[2] > p[1]);
                memcpy(cell, &"\t0/0:\t0/1:\t1/1:"[5 * likeliest], 5);
            }
            memcpy(cell + before, w->dosages[dosage >= 0 && dosage < THOUSANDTHS ? (int)dosage : 0],
                   5);
        }
        at += before + 5;
    }
    if (task == 0)
        *w->length = (int64_t)at;
    return ANTLOCI_OK;
}

antloci_status antloci_write_dosages(const antloci_context *context, antloci_dosage_text *text)
{
    if (text->first < 0 || text->count < 1 || text->count > text->n_loci - text->first ||
        (text->is_haploid && !text->is_vcf))
        return ANTLOCI_BAD_ARGUMENT;
    writer w = {.given = *text, .length = &text->length};
    for (int k = 0; k < THOUSANDTHS; k++) {
        char digits[5] = {'0' + k / 1000, '.', '0' + k / 100 % 10, '0' + k / 10 % 10, '0' + k % 10};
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
