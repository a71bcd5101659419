#include "epistasis/association/scan.h"

#include <math.h>

#include "base/parallel.h"
#include "linalg/linalg.h"

enum { TERMS_PER_TASK = 128, VALUES_PER_TASK = 1 << 20 };

/* Raises each permutation's maximum by one test's scores, which are df x count. */
static void note_scores(antloci_scanner *scanner, size_t count, const float *scores,
                        const double *skewness, int df)
{
    for (size_t p = 0; df && p < count; p++) {
        double *largest = scanner->maxima + (df - 1) * count + p, sum = 0;
        for (int k = 0; k < df; k++)
            sum += scores[k * count + p] * scores[k * count + p];
        if (sum * 1.0001 <= *largest)
            continue; /* the correction only lowers it */
        sum = 0;
        for (int k = 0; k < df; k++)
            sum += antloci_deskewed_square(scores[k * count + p], skewness[k]);
        *largest = fmax(*largest, sum);
    }
}

/* A permutation's scores are the basis times its residuals, so a block of tests is one product. */
static void permute(const antloci_scan *scan, antloci_scanner *scanner, const int *dfs, int n_tests,
                    int rows)
{
    int n = scanner->fit.null->cohort->n_samples;
    size_t count = (size_t)scan->permutations->count;
    antloci_sgemm(&scanner->context, rows, (int)count, n, scanner->basis, n,
                  scan->permutations->residuals, (int)count, scanner->scores, (int)count);
    for (int test = 0, row = 0; test < n_tests; row += dfs[test++])
        note_scores(scanner, count, scanner->scores + row * count, scanner->skewness + row,
                    dfs[test]);
}

static antloci_status run_tests(void *data, int64_t task, int thread)
{
    const antloci_scan *scan = data;
    antloci_scanner *scanner = scan->scanners + thread;
    size_t n = (size_t)scanner->fit.null->cohort->n_samples;
    int dfs[TERMS_PER_TASK], n_tests = 0, rows = 0;
    for (int64_t number = task * scan->tests_per_task;
         number < (task + 1) * scan->tests_per_task && number < scan->count; number++) {
        antloci_association result = {.effect = {NAN, NAN}, .error = {NAN, NAN}};
        antloci_status status = scan->test(scan, (int32_t)number, scanner, &result);
        if (status)
            return status;
        if (scan->tests)
            scan->tests[number] = result;
        if (scan->shuffles.rows && antloci_is_worth_counting(&scanner->fit)) {
            ANTLOCI_DISPATCH(&scanner->context, antloci_shuffled_scores)(
                &scan->shuffles, &scanner->fit, scanner->class_of, result.df, scanner->work,
                scanner->scores);
            note_scores(scanner, (size_t)scan->shuffles.count, scanner->scores,
                        scanner->fit.skewness, result.df);
        } else if (scan->permutations) {
            antloci_regression_spread(&scanner->fit, scanner->class_of, result.df,
                                      scanner->basis + rows * n);
            memcpy(scanner->skewness + rows, scanner->fit.skewness, result.df * sizeof(double));
            rows += dfs[n_tests++] = result.df;
        }
    }
    if (rows)
        permute(scan, scanner, dfs, n_tests, rows);
    return ANTLOCI_OK;
}

/* One wide window's EM can take seconds, and only the first thread hears of a cancellation. */
static int poll_all_threads(void *data, double done)
{
    antloci_scanner *scanner = data;
    if (antloci_poll(&scanner->caller, done))
        atomic_store(scanner->cancelled, 1);
    return atomic_load(scanner->cancelled);
}

antloci_status antloci_run_scan(const antloci_context *context, const antloci_null_model *null,
                                antloci_scan *scan, antloci_arena *arena)
{
    const antloci_permutations *permutations = scan->permutations;
    if (scan->count < 1 || (permutations && (permutations->count < 1 || !permutations->residuals ||
                                             !permutations->maxima)))
        return ANTLOCI_BAD_ARGUMENT;
    size_t n = (size_t)null->cohort->n_samples, count = permutations ? permutations->count : 0;
    size_t fitting = VALUES_PER_TASK / n / (1 + null->cohort->n_covariates / 4);
    size_t terms = fitting < TERMS_PER_TASK ? fitting : TERMS_PER_TASK;
    scan->tests_per_task = terms > (size_t)scan->most_terms ? (int32_t)terms / scan->most_terms : 1;
    size_t rows = permutations ? (size_t)scan->tests_per_task * scan->most_terms : 0;
    if (permutations)
        antloci_shuffles_init(&scan->shuffles, arena, null, permutations);
    int threads = antloci_threads(context);
    atomic_int cancelled = 0;
    scan->scanners = ANTLOCI_TAKE(arena, antloci_scanner, threads);
    for (int thread = 0; scan->scanners && thread < threads; thread++) {
        antloci_scanner *scanner = scan->scanners + thread;
        scanner->context = scanner->caller = antloci_inner_context(context, thread);
        scanner->context.poll = poll_all_threads;
        scanner->context.poll_data = scanner;
        scanner->cancelled = &cancelled;
        antloci_regression_init(&scanner->fit, arena, null, scan->most_terms);
        scanner->class_of = ANTLOCI_TAKE(arena, int32_t, null->stride);
        scanner->work = ANTLOCI_TAKE(arena, uint32_t, permutations ? 5 * n : 0);
        scanner->basis = ANTLOCI_TAKE(arena, float, rows *n);
        scanner->scores = ANTLOCI_TAKE(arena, float, rows *count);
        scanner->skewness = ANTLOCI_TAKE(arena, double, rows);
        scanner->maxima = ANTLOCI_TAKE(arena, double, ANTLOCI_MAX_TERMS *count);
    }
    if (arena->failed)
        return ANTLOCI_NO_MEMORY;
    antloci_status status = antloci_parallel_for(
        context, (scan->count - 1) / scan->tests_per_task + 1, run_tests, scan);
    for (size_t i = 0; i < ANTLOCI_MAX_TERMS * count; i++) {
        permutations->maxima[i] = 0;
        for (int thread = 0; thread < threads; thread++)
            permutations->maxima[i] =
                fmax(permutations->maxima[i], scan->scanners[thread].maxima[i]);
    }
    return status;
}
