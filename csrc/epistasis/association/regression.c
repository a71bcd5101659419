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
    double **by_row[] = {&fit->trials, &fit->cases, &fit->logit,   &fit->risk,
                         &fit->root,   &fit->shift, &fit->residual};
    for (size_t i = 0; i < sizeof by_row / sizeof *by_row; i++)
        *by_row[i] = ANTLOCI_TAKE(arena, double, stride);
    fit->values = ANTLOCI_TAKE(arena, double, stride *most_terms);
    fit->basis = ANTLOCI_TAKE(arena, double, stride *most_terms);
    fit->columns = ANTLOCI_TAKE(arena, double, stride *columns);
    fit->factor = ANTLOCI_TAKE(arena, double, columns *columns);
    fit->score = ANTLOCI_TAKE(arena, double, 3 * columns);
}

static void clear_rows(antloci_regression *fit, int32_t rows)
{
    fit->rows = (rows + 3) / 4 * 4;
    memset(fit->trials, 0, fit->rows * sizeof(double));
    memset(fit->cases, 0, fit->rows * sizeof(double));
    memset(fit->class_at, -1, fit->rows * sizeof(int32_t));
}

void antloci_regression_pool(antloci_regression *fit, int32_t n_classes)
{
    int32_t rows = n_classes * fit->null->cohort->n_strata;
    clear_rows(fit, rows);
    fit->pooled_classes = n_classes;
    for (int32_t row = 0; row < rows; row++)
        fit->class_at[row] = row % n_classes;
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
    fit->pooled_classes = 0;
    if (!cohort->n_covariates && n_classes &&
        (int64_t)n_classes * cohort->n_strata <= cohort->n_samples)
        antloci_regression_pool(fit, n_classes);
    else
        clear_rows(fit, cohort->n_samples);
    const int32_t *sample_at = fit->null->sample_at, *strata = cohort->strata;
    const int8_t *status = cohort->status;
    int32_t *class_at = fit->class_at, n = cohort->n_samples, pooled = fit->pooled_classes;
    double *trials = fit->trials, *cases = fit->cases;
    for (int32_t sample = 0; pooled && sample < n; sample++)
        if (class_of[sample] >= 0 && status[sample] >= 0) {
            trials[strata[sample] * pooled + class_of[sample]]++;
            cases[strata[sample] * pooled + class_of[sample]] += status[sample];
        }
    for (int32_t place = 0; !pooled && place < n; place++) {
        int32_t sample = sample_at[place];
        class_at[place] = status[sample] < 0 ? -1 : class_of[sample];
        trials[place] = class_at[place] >= 0;
        cases[place] = (class_at[place] >= 0) & status[sample];
    }
}

/* Gives each row its stratum's logit. A stratum of only cases or only controls says nothing. */
static void start_from_strata(antloci_regression *fit)
{
    memset(fit->logit, 0, fit->rows * sizeof(double));
    for (int32_t stratum = 0; stratum < fit->null->cohort->n_strata; stratum++) {
        int32_t first = antloci_first_row(fit, stratum), end = antloci_first_row(fit, stratum + 1);
        double trials = 0, cases = 0;
        for (int32_t row = first; row < end; row++) {
            trials += fit->trials[row];
            cases += fit->cases[row];
        }
        int is_mixed = cases > 0 && cases < trials;
        double logit = is_mixed ? log(cases / (trials - cases)) : cases > 0 ? 40 : -40;
        for (int32_t row = first; row < end; row++) {
            fit->logit[row] = logit;
            fit->trials[row] *= is_mixed;
            fit->cases[row] *= is_mixed;
        }
    }
}

void antloci_regression_start(antloci_regression *fit, const double *values, int terms,
                              int32_t n_classes)
{
    start_from_strata(fit);
    if (fit->null->cohort->n_covariates)
        memcpy(fit->logit, fit->null->logit, fit->rows * sizeof(double));
    fit->terms = terms;
    fit->is_linearised = 0;
    for (size_t term = 0; term < (size_t)terms; term++)
        for (int32_t row = 0; row < fit->rows; row++)
            fit->values[term * fit->null->stride + row] =
                fit->class_at[row] < 0 ? 0 : values[term * n_classes + fit->class_at[row]];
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
        for (size_t k = 0; k < n_covariates; k++)
            null->covariates[k * null->stride + place] =
                cohort->covariates[sample * n_covariates + k];
    }
    antloci_regression_classify(&fit, one_class, 0);
    start_from_strata(&fit);
    if (n_covariates)
        ANTLOCI_DISPATCH(context, antloci_regression_fit)(&fit, NULL, NULL);
    null->logit = fit.logit;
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
        risk[sample] = cohort->status[sample] < 0 ? 0 : 1 / (1 + exp(-null.logit[place]));
    }
    antloci_arena_free(&arena);
    return status;
}
