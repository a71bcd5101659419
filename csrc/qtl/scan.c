#include "qtl/scan.h"

#include "base/permutation.h"
#include "qtl/small_jobs.h"

enum { MOST_COVARIATES = 1000, MOST_MODIFIERS = 100 };
static const double LARGEST_VALUE = 1e120; /* so that sums of squares stay finite */

static int all_between(const double *values, size_t count, double low, double high)
{
    if (count && !values)
        return 0;
    i64x4 inside = {-1, -1, -1, -1};
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        /* The signs of two differences are cheaper than comparisons where vectors are short. */
        f64x4 value = *(const f64x4 *)(values + i);
        u64x4 size = (u64x4)value & INT64_MAX;
        inside &= ~((i64x4)(value + 0.0 - low) | (i64x4)(high - value) |
                    (i64x4)(0x7ff0000000000000 - size));
    }
    for (; i < count; i++)
        inside[0] &= -(int64_t)(values[i] >= low && values[i] <= high);
    return (inside[0] & inside[1] & inside[2] & inside[3]) < 0;
}

static int is_valid(const antloci_qtl_model *m, const double *traits, int32_t n_traits)
{
    if (!m || m->method < 0 || m->method > ANTLOCI_EM || m->n_individuals < 1 ||
        m->n_positions < 1 || m->n_states < 2 || m->n_states > 3 || m->n_covariates < 0 ||
        m->n_covariates > MOST_COVARIATES || m->n_modifiers < 0 ||
        m->n_modifiers > MOST_MODIFIERS || n_traits < 1)
        return 0;
    size_t n = (size_t)m->n_individuals;
    double large = LARGEST_VALUE;
    return all_between(m->probabilities, n * m->n_positions * m->n_states, 0, 1 + 1e-9) &&
           all_between(m->covariates, n * m->n_covariates, -large, large) &&
           all_between(m->modifiers, n * m->n_modifiers, -large, large) &&
           all_between(traits, n * n_traits, m->binary ? 0 : -large, m->binary ? 1 : large);
}

/* A counting sort of the individuals by stratum. */
static antloci_status sort_strata(antloci_scan *scan)
{
    const int32_t *strata = scan->permutations.strata;
    int32_t n = (int32_t)scan->n, *ends = scan->ends;
    scan->n_strata = 1;
    for (int32_t i = 0; i < n; i++) {
        int32_t stratum = strata ? strata[i] : 0;
        if (stratum < 0 || stratum >= n)
            return ANTLOCI_BAD_ARGUMENT;
        scan->n_strata = stratum < scan->n_strata ? scan->n_strata : stratum + 1;
        ends[stratum + 1]++;
    }
    for (int32_t stratum = 1; stratum < scan->n_strata; stratum++)
        ends[stratum] += ends[stratum - 1];
    for (int32_t i = 0; i < n; i++)
        scan->places[ends[strata ? strata[i] : 0]++] = i;
    return ANTLOCI_OK;
}

antloci_status antloci_scan_init(antloci_scan *scan, antloci_arena *arena,
                                 const antloci_context *context, const antloci_qtl_model *model,
                                 const double *traits, int32_t n_traits,
                                 const antloci_qtl_permutations *permutations)
{
    if (!is_valid(model, traits, n_traits) ||
        (permutations && (permutations->count < 0 || permutations->first < 0 ||
                          permutations->first > INT64_MAX / 2)))
        return ANTLOCI_BAD_ARGUMENT;
    size_t n = (size_t)model->n_individuals, length = padded_length(model->n_individuals);
    *scan = (antloci_scan){
        .context = context,
        .model = model,
        .n = n,
        .length = length,
        .terms = (size_t)(model->n_states - 1) * (size_t)(model->n_modifiers + 1),
        .null_basis = ANTLOCI_TAKE(arena, double, (model->n_covariates + 1) * length),
        .permutations = permutations ? *permutations : (antloci_qtl_permutations){0},
    };
    scan->places = ANTLOCI_TAKE(arena, int32_t, n);
    scan->ends = ANTLOCI_TAKE(arena, int32_t, n + 1);
    if (arena->failed)
        return ANTLOCI_NO_MEMORY;
    for (size_t k = 0; k <= (size_t)model->n_covariates; k++) {
        double *column = scan->null_basis + scan->rank * length;
        for (size_t i = 0; i < n; i++)
            column[i] = k ? model->covariates[(k - 1) * n + i] : 1;
        scan->rank += orthonormalise(column, scan->null_basis, scan->rank, length, NULL) > 0;
    }
    return sort_strata(scan);
}

void antloci_scan_order(const antloci_scan *scan, int64_t index, int32_t *order)
{
    antloci_permutation_orders(scan->places, scan->ends, scan->n_strata, scan->permutations.seed,
                               scan->permutations.first + index, 1, order);
}

antloci_status antloci_qtl_scan(const antloci_context *context, const antloci_qtl_model *model,
                                const double *traits, int32_t n_traits,
                                const antloci_qtl_permutations *permutations, double *lod,
                                double *maxima)
{
    if (permutations && permutations->count > 0 && !maxima)
        return ANTLOCI_BAD_ARGUMENT;
    antloci_arena arena = {0};
    antloci_context sized;
    antloci_scan scan;
    antloci_status status =
        antloci_scan_init(&scan, &arena, &sized, model, traits, n_traits, permutations);
    if (!status) {
        int iterative = model->binary || model->method == ANTLOCI_EM;
        double scans = n_traits * (1.0 + scan.permutations.count);
        double cells = (double)scan.n * model->n_positions * (double)scan.terms;
        sized = context_for_work(context, cells * (iterative ? 30 * scans : 4 + scans / 16));
        status = (iterative ? antloci_likelihood_scan : antloci_regression_scan)(
            &scan, &arena, traits, n_traits, lod, maxima);
    }
    antloci_arena_free(&arena);
    return status;
}
