/* Tests of the haplotypes in a window of neighbouring SNPs, by each sample's expected copies. */
#include <math.h>
#include <stdlib.h>

#include "epistasis/association/haplotypes.h"
#include "epistasis/association/scan.h"

static const double FEWEST_COPIES = 5 - 1e-6; /* rarer haplotypes are tested as one */
static const antloci_phasing PHASING = {.tolerance = 1e-6};

typedef struct window_job {
    antloci_calls calls;
    const int32_t *starts;
    int32_t width;
} window_job;

typedef struct ranked {
    double copies;
    int32_t haplotype;
} ranked;

static int compare_commonest(const void *a, const void *b)
{
    const ranked *x = a, *y = b;
    return x->copies != y->copies ? (x->copies < y->copies) - (x->copies > y->copies)
                                  : x->haplotype - y->haplotype;
}

/* Gives each haplotype its term, the rarest first, or -1 for the baseline. Returns how many terms
 * there are, and how many haplotypes are common enough to stand alone. */
static int choose_terms(const antloci_haplotypes *found, int most_terms, ranked *order,
                        int32_t *term_of, int *n_common)
{
    for (int32_t h = 0; h < found->count; h++)
        order[h] = (ranked){2.0 * found->n_samples * found->frequency[h], h};
    qsort(order, found->count, sizeof *order, compare_commonest);
    int common = 1;
    while (common < found->count && common < most_terms && order[common].copies >= FEWEST_COPIES)
        common++;
    double rest = 0;
    for (int32_t rank = common; rank < found->count; rank++)
        rest += order[rank].copies;
    int pooled = rest >= FEWEST_COPIES, terms = common - 1 + pooled;
    for (int32_t rank = 0; rank < found->count; rank++)
        term_of[order[rank].haplotype] = !rank ? -1 : rank < common ? terms - rank : pooled - 1;
    *n_common = common;
    return terms;
}

/* The common haplotype whose copies in cases most exceed those expected, for its frequency. */
static uint32_t riskiest(const antloci_haplotypes *found, const antloci_regression *fit,
                         const ranked *order, int n_common, double *excess)
{
    for (int32_t row = 0; row < fit->rows; row++) {
        int32_t pattern = fit->class_at[row];
        if (pattern < 0)
            continue;
        double residual = fit->cases[row] - fit->trials[row] * fit->risk[row];
        for (int32_t i = found->first_pair[pattern]; i < found->first_pair[pattern + 1]; i++) {
            excess[found->pairs[i].first] += residual * found->pairs[i].chance;
            excess[found->pairs[i].second] += residual * found->pairs[i].chance;
        }
    }
    int32_t best = order[0].haplotype;
    double highest = -INFINITY;
    for (int rank = 0; rank < n_common; rank++) {
        int32_t h = order[rank].haplotype;
        double score = excess[h] / sqrt(found->frequency[h] * (1 - found->frequency[h]) + 1e-9);
        if (score > highest)
            highest = score, best = h;
    }
    uint32_t bits = 0;
    for (int32_t i = 0; i < found->length; i++)
        bits |= (uint32_t)found->alleles[(size_t)best * found->length + i] << i;
    return bits;
}

static antloci_status test_haplotypes(const antloci_scan *scan, antloci_haplotypes *found,
                                      antloci_scanner *scanner, antloci_association *result)
{
    size_t patterns = (size_t)found->n_patterns;
    ranked *order = ANTLOCI_TAKE(&found->arena, ranked, found->count);
    int32_t *term_of = ANTLOCI_TAKE(&found->arena, int32_t, found->count);
    double *excess = ANTLOCI_TAKE(&found->arena, double, found->count);
    /* The baseline's copies go to a spare row before the terms'. */
    double *copies = ANTLOCI_TAKE(&found->arena, double, patterns *(scan->most_terms + 1));
    if (found->arena.failed)
        return ANTLOCI_NO_MEMORY;
    int n_common, terms = choose_terms(found, scan->most_terms, order, term_of, &n_common);
    for (size_t pattern = 0; pattern < patterns; pattern++)
        for (int32_t i = found->first_pair[pattern]; i < found->first_pair[pattern + 1]; i++) {
            const antloci_haplotype_pair *pair = found->pairs + i;
            copies[(term_of[pair->first] + 1) * patterns + pattern] += pair->chance;
            copies[(term_of[pair->second] + 1) * patterns + pattern] += pair->chance;
        }
    antloci_regression *fit = &scanner->fit;
    memcpy(scanner->class_of, found->pattern_of, fit->null->cohort->n_samples * sizeof(int32_t));
    antloci_regression_classify(fit, found->pattern_of, found->n_patterns);
    ANTLOCI_DISPATCH(&scanner->context, antloci_regression_start)(fit, copies + patterns, terms,
                                                                  found->n_patterns);
    ANTLOCI_DISPATCH(&scanner->context, antloci_regression_test)(fit, result);
    result->riskiest = riskiest(found, fit, order, n_common, excess);
    return ANTLOCI_OK;
}

static antloci_status test_window(const antloci_scan *scan, int32_t window,
                                  antloci_scanner *scanner, antloci_association *result)
{
    const window_job *job = scan->data;
    int32_t snps[ANTLOCI_MAX_WINDOW];
    if (job->starts[window] < 0 || job->starts[window] > job->calls.n_snps - job->width)
        return ANTLOCI_BAD_ARGUMENT;
    for (int32_t i = 0; i < job->width; i++)
        snps[i] = job->starts[window] + i;
    antloci_haplotypes found;
    antloci_status status =
        antloci_find_haplotypes(&scanner->context, &job->calls, snps, job->width, &PHASING, &found);
    if (!status && found.n_samples)
        status = test_haplotypes(scan, &found, scanner, result);
    antloci_arena_free(&found.arena);
    return status;
}

antloci_status antloci_test_windows(const antloci_context *context, const antloci_cohort *cohort,
                                    const uint8_t *packed, const uint8_t *phase, int32_t n_snps,
                                    const int32_t *starts, int32_t n_windows, int32_t width,
                                    antloci_association *tests,
                                    const antloci_permutations *permutations)
{
    if (!packed || !starts || width < 1 || width > ANTLOCI_MAX_WINDOW || width > n_snps)
        return ANTLOCI_BAD_ARGUMENT;
    antloci_arena arena = {0};
    antloci_null_model null;
    antloci_status status = antloci_null_model_init(context, &null, &arena, cohort);
    if (!status) {
        window_job job = {{n_snps, cohort->n_samples, packed, phase}, starts, width};
        int possible = 1 << width;
        antloci_scan scan = {.data = &job,
                             .test = test_window,
                             .count = n_windows,
                             .most_terms =
                                 possible < ANTLOCI_MAX_TERMS ? possible : ANTLOCI_MAX_TERMS,
                             .tests = tests,
                             .permutations = permutations};
        status = antloci_run_scan(context, &null, &scan, &arena);
    }
    antloci_arena_free(&arena);
    return status;
}
