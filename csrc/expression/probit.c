#include "expression/probit.h"

static const double TOLERANCE = 1e-13;

void antloci_probit_init(antloci_probit *fit, antloci_arena *arena, int samples, int genes)
{
    size_t rows = (size_t)antloci_probit_padded(samples), terms = (size_t)genes + 1;
    fit->design = ANTLOCI_TAKE(arena, double, rows *terms);
    fit->coefficients = ANTLOCI_TAKE(arena, double, terms);
    fit->work = ANTLOCI_TAKE(arena, double, 3 * rows + terms * (terms + 2));
    if (terms > ANTLOCI_PROBIT_BLOCK)
        fit->blocks = ANTLOCI_TAKE(arena, double, (2 * terms + rows) * ANTLOCI_PROBIT_BLOCK);
}

void antloci_probit_load(antloci_probit *fit, const antloci_class_data *data,
                         const int32_t *samples, int n_samples, const int32_t *genes, int n_genes)
{
    fit->rows = antloci_probit_padded(n_samples);
    fit->terms = n_genes + 1;
    fit->penalty = data->penalty;
    double *sign = fit->design;
    for (int i = 0; i < fit->rows; i++)
        sign[i] = i < n_samples ? data->sign[samples ? samples[i] : i] : 0;
    for (int j = 0; j < n_genes; j++) {
        const double *values = data->values + (size_t)(genes ? genes[j] : j) * data->samples;
        double *restrict term = fit->design + (size_t)(j + 1) * fit->rows;
        for (int i = 0; i < n_samples; i++)
            term[i] = sign[i] * values[samples ? samples[i] : i];
        for (int i = n_samples; i < fit->rows; i++)
            term[i] = 0;
    }
}

antloci_status antloci_fit_probit(const antloci_context *context, const antloci_class_data *data,
                                  double *coefficients)
{
    if (data->samples < 1 || data->genes < 0 || !(data->penalty > 0))
        return ANTLOCI_BAD_ARGUMENT;
    antloci_arena arena = {0};
    antloci_probit fit = {.tolerance = TOLERANCE};
    antloci_probit_init(&fit, &arena, data->samples, data->genes);
    antloci_status status = ANTLOCI_NO_MEMORY;
    if (!arena.failed) {
        antloci_probit_load(&fit, data, NULL, data->samples, NULL, data->genes);
        status = ANTLOCI_DISPATCH(context, antloci_probit_solve)(context, &fit);
        memcpy(coefficients, fit.coefficients, (size_t)fit.terms * sizeof(double));
    }
    antloci_arena_free(&arena);
    return status;
}
