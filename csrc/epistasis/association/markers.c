/* Tests of one SNP at a time. */
#include "epistasis/association/calls.h"
#include "epistasis/association/scan.h"

enum { MAX_MASKED_STRATA = 12 }; /* with more, reading each call once beats counting bits */

/* Each term's value for 0, 1 and 2 copies, in the order of antloci_coding. */
static const double TERMS[4][6] = {{0, 0, 1, 0, 1, 0}, {0, 1, 2}, {0, 1, 1}, {0, 0, 1}};

typedef struct marker_job {
    antloci_calls calls;
    int32_t coding;
    int32_t calls_of[256][4]; /* by packed byte */
    size_t row_bytes, mask_bytes;
    uint8_t *masks; /* n_strata x (controls, cases) x mask_bytes, or null */
} marker_job;

static void count_by_masks(const marker_job *job, const uint8_t *row, antloci_scanner *scanner)
{
    antloci_regression *fit = &scanner->fit;
    antloci_regression_pool(fit, 3);
    for (int32_t group = 0; group < 2 * fit->null->cohort->n_strata; group++) {
        int32_t counts[3];
        ANTLOCI_DISPATCH(&scanner->context, antloci_count_masked)(
            row, job->masks + group * job->mask_bytes, job->row_bytes, counts);
        for (int copies = 0; copies < 3; copies++) {
            fit->trials[group / 2 * 3 + copies] += counts[copies];
            fit->cases[group / 2 * 3 + copies] += group % 2 * counts[copies];
        }
    }
}

static antloci_status test_marker(const antloci_scan *scan, int32_t snp, antloci_scanner *scanner,
                                  antloci_association *result)
{
    const marker_job *job = scan->data;
    const uint8_t *row = antloci_packed_row(&job->calls, snp);
    antloci_regression *fit = &scanner->fit;
    if (scan->permutations || !job->masks)
        for (size_t byte = 0, bytes = job->row_bytes; byte < bytes; byte++)
            memcpy(scanner->class_of + 4 * byte, job->calls_of[row[byte]], sizeof *job->calls_of);
    if (job->masks)
        count_by_masks(job, row, scanner);
    else
        antloci_regression_classify(fit, scanner->class_of, 3);
    ANTLOCI_DISPATCH(&scanner->context, antloci_regression_start)(fit, TERMS[job->coding],
                                                                  scan->most_terms, 3);
    ANTLOCI_DISPATCH(&scanner->context, antloci_regression_test)(fit, result);
    if (!scan->tests)
        return ANTLOCI_OK;

    ANTLOCI_DISPATCH(&scanner->context, antloci_regression_count)(fit, result);
    double effect[2], error[2];
    ANTLOCI_DISPATCH(&scanner->context, antloci_regression_fit)(fit, effect, error);
    int has_baseline = fit->terms == 1 || result->counts[0][0] + result->counts[1][0];
    for (int term = 0; has_baseline && term < fit->terms; term++) {
        result->effect[fit->terms - 1 - term] = effect[term];
        result->error[fit->terms - 1 - term] = error[term];
    }
    return ANTLOCI_OK;
}

static void make_masks(marker_job *job, const antloci_cohort *cohort, antloci_arena *arena)
{
    job->mask_bytes = (job->row_bytes + 7) / 8 * 8;
    job->masks = ANTLOCI_TAKE(arena, uint8_t, 2 * job->mask_bytes * cohort->n_strata);
    for (int32_t i = 0; job->masks && i < cohort->n_samples; i++)
        if (cohort->status[i] >= 0)
            job->masks[(2 * cohort->strata[i] + cohort->status[i]) * job->mask_bytes + i / 4] |=
                (uint8_t)(1 << (i % 4 * 2));
}

antloci_status antloci_test_markers(const antloci_context *context, const antloci_cohort *cohort,
                                    const uint8_t *packed, int32_t n_snps, int32_t coding,
                                    antloci_association *tests,
                                    const antloci_permutations *permutations)
{
    if (!packed || coding < 0 || coding > ANTLOCI_CODING_RECESSIVE)
        return ANTLOCI_BAD_ARGUMENT;
    antloci_arena arena = {0};
    antloci_null_model null;
    antloci_status status = antloci_null_model_init(context, &null, &arena, cohort);
    if (!status) {
        marker_job job = {.calls = {n_snps, cohort->n_samples, packed, NULL}, .coding = coding};
        job.row_bytes = ((size_t)cohort->n_samples + 3) / 4;
        for (uint32_t i = 0; i < 4 * 256; i++)
            job.calls_of[i / 4][i % 4] = antloci_call(&(uint8_t){(uint8_t)(i / 4)}, i % 4);
        if (!cohort->n_covariates && cohort->n_strata <= MAX_MASKED_STRATA &&
            3 * cohort->n_strata <= cohort->n_samples)
            make_masks(&job, cohort, &arena);
        antloci_scan scan = {.data = &job,
                             .test = test_marker,
                             .count = n_snps,
                             .most_terms = coding == ANTLOCI_CODING_GENOTYPE ? 2 : 1,
                             .tests = tests,
                             .permutations = permutations};
        status = antloci_run_scan(context, &null, &scan, &arena);
    }
    antloci_arena_free(&arena);
    return status;
}
