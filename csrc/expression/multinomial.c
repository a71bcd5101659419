#include "expression/multinomial.h"

#include "base/arena.h"

static int padded(int count)
{
    return (count + 7) / 8 * 8;
}

antloci_status antloci_fit_multinomial(const antloci_context *context, const double *values,
                                       int32_t genes, int32_t samples, const int32_t *labels,
                                       int32_t classes, double penalty, double *coefficients)
{
    int valid = samples > 0 && genes >= 0 && penalty > 0;
    for (int32_t i = 0; valid && i < samples; i++)
        valid = labels[i] >= 0 && labels[i] < classes;
    if (!valid)
        return ANTLOCI_BAD_ARGUMENT;

    size_t rows = (size_t)padded(samples), terms = (size_t)padded(genes + 1);
    antloci_arena arena = {0};
    antloci_multinomial fit = {
        .rows = (int)rows, .terms = (int)terms, .classes = classes, .penalty = penalty};
    fit.by_term = ANTLOCI_TAKE(&arena, double, terms *rows);
    fit.by_row = ANTLOCI_TAKE(&arena, double, terms *rows);
    fit.outcomes = ANTLOCI_TAKE(&arena, double, classes *rows);
    fit.errors = ANTLOCI_TAKE(&arena, double, classes *rows);
    fit.vectors = ANTLOCI_TAKE(&arena, double, ANTLOCI_MULTINOMIAL_VECTORS * terms * classes);
    antloci_status status = ANTLOCI_NO_MEMORY;
    if (!arena.failed) {
        for (size_t i = 0; i < (size_t)samples; i++) {
            fit.outcomes[labels[i] * rows + i] = 1;
            for (size_t term = 0; term <= (size_t)genes; term++)
                fit.by_row[i * terms + term] = fit.by_term[term * rows + i] =
                    term ? values[(term - 1) * samples + i] : 1;
        }
        status = ANTLOCI_DISPATCH(context, antloci_multinomial_solve)(context, &fit);
        for (size_t k = 0; k < (size_t)classes; k++)
            memcpy(coefficients + k * (genes + 1), fit.vectors + k * terms,
                   (genes + 1) * sizeof(double));
    }
    antloci_arena_free(&arena);
    return status;
}
