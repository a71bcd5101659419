/* The rows of a regression, and the model without SNPs. */
#include "epistasis/association/regression.h"

#include <math.h>

static int is_valid(const antloci_cohort *cohort)
{
    if (!cohort || !cohort->status || !cohort->strata || cohort->n_samples < 1 ||
        cohort->n_samples > INT32_MAX / 4 || cohort->n_strata < 1 ||
        cohort->n_strata > cohort->n_samples || cohort->n_covariates < 0 ||
        (cohort->n_covariates && !cohort->covariates))
        return 0;
    for (int32_t i = 0; i < cohort->n_samples; i++)
        if (cohort->status[i] < -1 || cohort->status[i] > 1 || cohort->strata[i] < 0 ||
            cohort->strata[i] >= cohort->n_strata)
            return 0;
    for (size_t i = 0; i < (size_t)cohort->n_samples * cohort->n_covariates; i++)
        if (!isfinite(cohort->covariates[i]))
            return 0;
    return 1;
}

void antloci_regression_init(antloci_regression *fit, antloci_arena *arena,
                             const antloci_null_model *null, int most_terms)
{
    size_t stride = (size_t)null->stride, columns = (size_t)null->cohort->n_covariates + most_terms;
    *fit = (antloci_regression){.null = null};
    fit->class_at = ANTLOCI_TAKE(arena, int32_t, stride);
    double **by_row[] = {&fit->trials, &fit->cases, &fit->logit, &fit->own_risk, &fit->weight};
    for (size_t i = 0; i < sizeof by_row / sizeof *by_row; i++)
        *by_row[i] = ANTLOCI_TAKE(arena, double, stride);
    fit->values = ANTLOCI_TAKE(arena, double, stride *most_terms);
    fit->basis = ANTLOCI_TAKE(arena, double, stride *most_terms);
    fit->columns = ANTLOCI_TAKE(arena, const double *, columns);
    for (size_t j = 0, first = columns - most_terms; !arena->failed && j < columns; j++)
        fit->columns[j] =
            j < first ? null->covariates + j * stride : fit->values + (j - first) * stride;
    fit->stratum_trials = ANTLOCI_TAKE(arena, double, null->cohort->n_strata);
    fit->sums = ANTLOCI_TAKE(arena, double, (columns + 2) * null->cohort->n_strata);
    fit->residual = ANTLOCI_TAKE(arena, double, ANTLOCI_CACHED_ROWS);
    fit->scaled = ANTLOCI_TAKE(arena, double, columns *ANTLOCI_CACHED_ROWS);
    fit->factor = ANTLOCI_TAKE(arena, double, columns *columns);
    fit->score = ANTLOCI_TAKE(arena, double, 4 * columns);
}

void antloci_regression_pool(antloci_regression *fit, int32_t n_classes)
{
    int32_t rows = n_classes * fit->null->cohort->n_strata;
    fit->rows = (rows + 3) / 4 * 4;
    fit->pooled_classes = n_classes;
    for (int32_t row = 0; row < fit->rows; row++) {
        fit->class_at[row] = row < rows ? row % n_classes : -1;
        fit->trials[row] = fit->cases[row] = 0;
    }
}

static int32_t row_of(const antloci_regression *fit, int32_t place, int32_t sample, int32_t class)
{
    const int32_t *strata = fit->null->cohort->strata;
    return fit->pooled_classes ? strata[sample] * fit->pooled_classes + class : place;
}

void antloci_regression_classify(antloci_regression *fit, const int32_t *class_of,
                                 int32_t n_classes)
{
    const antloci_cohort *cohort = fit->null->cohort;
    int32_t n = cohort->n_samples;
    if (!cohort->n_covariates && n_classes && (int64_t)n_classes * cohort->n_strata <= n) {
        antloci_regression_pool(fit, n_classes);
        for (int32_t sample = 0; sample < n; sample++)
            if (class_of[sample] >= 0 && cohort->status[sample] >= 0) {
                int32_t row = cohort->strata[sample] * n_classes + class_of[sample];
                fit->trials[row]++;
                fit->cases[row] += cohort->status[sample];
            }
        return;
    }
    fit->rows = fit->null->stride;
    fit->pooled_classes = 0;
    const int32_t *sample_at = fit->null->sample_at;
    int32_t *class_at = fit->class_at;
    if (cohort->n_strata == 1)
        memcpy(class_at, class_of, n * sizeof *class_at);
    for (int32_t place = cohort->n_strata == 1 ? n : 0; place < fit->rows; place++)
        class_at[place] = place < n ? class_of[sample_at[place]] : -1;
}

void antloci_regression_spread(const antloci_regression *fit, const int32_t *class_of, int df,
                               float *basis)
{
    size_t n = (size_t)fit->null->cohort->n_samples;
    for (size_t k = 0; k < (size_t)df; k++) {
        const double *by_row = fit->basis + k * fit->null->stride;
        for (int32_t place = 0; place < (int32_t)n; place++) {
            int32_t sample = fit->null->sample_at[place], class = class_of[sample];
            basis[k * n + sample] =
                class < 0 ? 0 : (float)by_row[row_of(fit, place, sample, class)];
        }
    }
}

double antloci_deskewed_square(double score, double skewness)
{
    double excess = score * skewness;
    if (excess < 1e-4)
        return score * score;
    return 2 * ((1 + excess) * log1p(excess) - excess) / (skewness * skewness);
}

/* The intercepts absorb this, and it keeps sums of products from cancelling. */
static void centre_within_strata(const antloci_null_model *null, double *values)
{
    for (int32_t stratum = 0; stratum < null->cohort->n_strata; stratum++) {
        int32_t first = null->first_place[stratum], end = null->first_place[stratum + 1];
        double sum = 0, samples = 0;
        for (int32_t place = first; place < end; place++) {
            sum += (null->status[place] >= 0) * values[place];
            samples += (null->status[place] >= 0);
        }
        for (int32_t place = first; samples && place < end; place++)
            values[place] -= sum / samples;
    }
}

antloci_status antloci_null_model_init(const antloci_context *context, antloci_null_model *null,
                                       antloci_arena *arena, const antloci_cohort *cohort)
{
    if (!is_valid(cohort))
        return ANTLOCI_BAD_ARGUMENT;
    int32_t n = cohort->n_samples;
    size_t n_covariates = (size_t)cohort->n_covariates;
    *null = (antloci_null_model){.cohort = cohort, .stride = (n + 3) / 4 * 4};
    int32_t *first = null->first_place = ANTLOCI_TAKE(arena, int32_t, (size_t)cohort->n_strata + 2);
    int32_t *one_class = ANTLOCI_TAKE(arena, int32_t, n);
    null->sample_at = ANTLOCI_TAKE(arena, int32_t, n);
    null->covariates = ANTLOCI_TAKE(arena, double, n_covariates * null->stride);
    null->status = ANTLOCI_TAKE(arena, int32_t, null->stride);
    antloci_regression fit;
    antloci_regression_init(&fit, arena, null, 0);
    if (arena->failed)
        return ANTLOCI_NO_MEMORY;

    for (int32_t sample = 0; sample < n; sample++)
        first[cohort->strata[sample] + 2]++;
    for (int32_t stratum = 2; stratum < cohort->n_strata + 2; stratum++)
        first[stratum] += first[stratum - 1];
    for (int32_t sample = 0; sample < n; sample++) {
        int32_t place = first[cohort->strata[sample] + 1]++;
        null->sample_at[place] = sample;
        null->status[place] = cohort->status[sample];
        for (size_t k = 0; k < n_covariates; k++)
            null->covariates[k * null->stride + place] =
                cohort->covariates[sample * n_covariates + k];
    }
    for (size_t k = 0; k < n_covariates; k++)
        centre_within_strata(null, null->covariates + k * null->stride);
    antloci_regression_classify(&fit, one_class, 0);
    ANTLOCI_DISPATCH(context, antloci_regression_start)(&fit, NULL, 0, 0);
    if (n_covariates)
        ANTLOCI_DISPATCH(context, antloci_regression_fit)(&fit, NULL, NULL);
    null->logit = fit.logit;
    null->risk = fit.own_risk;
    for (int32_t place = 0; place < null->stride; place++)
        null->risk[place] = 1 / (1 + exp(-fmin(fmax(null->logit[place], -36), 36)));
    return ANTLOCI_OK;
}

antloci_status antloci_fit_risk(const antloci_context *context, const antloci_cohort *cohort,
                                double *risk)
{
    antloci_arena arena = {0};
    antloci_null_model null;
    antloci_status status =
        risk ? antloci_null_model_init(context, &null, &arena, cohort) : ANTLOCI_BAD_ARGUMENT;
    for (int32_t place = 0; !status && place < cohort->n_samples; place++) {
        int32_t sample = null.sample_at[place];
        risk[sample] = null.status[place] < 0 ? 0 : null.risk[place];
    }
    antloci_arena_free(&arena);
    return status;
}
