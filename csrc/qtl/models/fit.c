/* Fitting a population of models, each by partial least squares on its Gram matrix. */
#include <math.h>

#include "base/parallel.h"
#include "linalg/linalg.h"
#include "qtl/models/columns.h"
#include "search/pareto/pareto.h"

/* Multiplications below which starting threads costs more than it saves. */
#define WORTH_THREADS 4e6

typedef struct workspace {
    double *columns, *gram, *factor, *directions, *loadings, *with_trait, *scales, *solution;
} workspace;

typedef struct fitting {
    const antloci_model_data *data;
    const antloci_context *context;
    const int32_t *models;
    int32_t max_terms, components, *ranks;
    double *unexplained, *effects;
    workspace *workspaces;
} fitting;

int antloci_valid_model_data(const antloci_model_data *data)
{
    return data && data->codes && data->covariates && data->trait && data->individuals > 0 &&
           data->n_markers > 0 && data->n_covariates > 0 && data->width > 0 &&
           data->width <= ANTLOCI_MAX_CODES;
}

static int valid_terms(const antloci_model_data *data, const int32_t *terms, size_t count,
                       int32_t least)
{
    int64_t markers = data->n_markers;
    for (size_t i = 0; i < count; i++)
        if (terms[i] < least || terms[i] >= markers * (markers + 1) / 2)
            return 0;
    return 1;
}

antloci_status antloci_term_columns(const antloci_model_data *data, const antloci_context *context,
                                    const int32_t *terms, int32_t count, int32_t orthonormal,
                                    double *columns)
{
    if (!antloci_valid_model_data(data) || count < 0 || (count && (!terms || !columns)) ||
        !valid_terms(data, terms, (size_t)count, 0))
        return ANTLOCI_BAD_ARGUMENT;
    size_t cells = (size_t)data->width * (size_t)data->individuals;
    antloci_status status = ANTLOCI_OK;
    for (int32_t i = 0; i < count && !status; i++) {
        ANTLOCI_DISPATCH(context, antloci_make_columns)(data, terms[i], orthonormal,
                                                        columns + i * cells);
        status = antloci_poll(context, -1);
    }
    return status;
}

static void standardise(workspace *w, int n)
{
    for (int i = 0; i < n; i++) {
        double square = w->gram[i * n + i];
        w->scales[i] = square > 0 ? 1 / sqrt(square) : 0;
        w->with_trait[i] *= w->scales[i];
        for (int j = 0; j <= i; j++)
            w->gram[j * n + i] = w->gram[i * n + j] *= w->scales[i] * w->scales[j];
    }
}

/* Each component follows the columns' covariance with the residual, less what earlier components
 * took. Returns the sum of squares explained. */
static double partial_least_squares(workspace *w, int n, int components)
{
    double explained = 0, *covariance = w->with_trait;
    memset(w->solution, 0, (size_t)n * sizeof *w->solution);
    for (int k = 0; k < components && antloci_dot(covariance, covariance, n) > 1e-26; k++) {
        double *direction = w->directions + k * n, *loading = w->loadings + k * n;
        memcpy(direction, covariance, (size_t)n * sizeof *direction);
        for (int earlier = 0; earlier < k; earlier++) {
            double along = antloci_dot(w->loadings + earlier * n, direction, n);
            for (int i = 0; i < n; i++)
                direction[i] -= along * w->directions[earlier * n + i];
        }
        for (int i = 0; i < n; i++)
            loading[i] = antloci_dot(w->gram + i * n, direction, n);
        double square = antloci_dot(direction, loading, n);
        if (square <= 0.1 * ANTLOCI_COLLINEAR * antloci_dot(direction, direction, n))
            break;
        double slope = antloci_dot(direction, covariance, n) / square;
        explained += slope * slope * square;
        for (int i = 0; i < n; i++) {
            w->solution[i] += slope * direction[i];
            covariance[i] -= slope * loading[i];
            loading[i] /= square;
        }
    }
    return explained;
}

static antloci_status fit_model(void *job, int64_t index, int thread)
{
    const fitting *f = job;
    workspace *w = &f->workspaces[thread];
    const int32_t *terms = f->models + index * f->max_terms;
    int size = antloci_subset_length(terms, f->max_terms), n = size * f->data->width;
    size_t cells = (size_t)f->data->width * (size_t)f->data->individuals;
    for (int i = 0; i < size; i++)
        ANTLOCI_DISPATCH(f->context, antloci_make_columns)(f->data, terms[i], 0,
                                                           w->columns + i * cells);
    ANTLOCI_DISPATCH(f->context, antloci_inner_products)(f->data, w->columns, n, w->gram,
                                                         w->with_trait);
    standardise(w, n);
    memcpy(w->factor, w->gram, (size_t)(n * n) * sizeof *w->gram);
    int rank = antloci_cholesky(w->factor, n, ANTLOCI_COLLINEAR), used = 0;
    for (int i = 0; i < n; i++)
        used += w->scales[i] > 0;

    int components = f->components && f->components < rank ? f->components : rank;
    double explained;
    if (components == used) {
        /* With every component, partial least squares is least squares. */
        memcpy(w->solution, w->with_trait, (size_t)n * sizeof *w->solution);
        antloci_cholesky_solve(w->factor, n, w->solution);
        explained = antloci_dot(w->solution, w->with_trait, n);
    } else {
        explained = partial_least_squares(w, n, components);
    }
    f->unexplained[index] = fmax(1 - explained, 0);
    if (f->ranks)
        f->ranks[index] = rank;
    for (int i = 0, room = f->max_terms * f->data->width; f->effects && i < room; i++)
        f->effects[index * room + i] = i < n ? w->solution[i] * w->scales[i] : 0;
    return ANTLOCI_OK;
}

antloci_status antloci_fit_models(const antloci_model_data *data, const antloci_context *context,
                                  const int32_t *models, int32_t count, int32_t max_terms,
                                  int32_t components, double *unexplained, int32_t *ranks,
                                  double *effects)
{
    if (!antloci_valid_model_data(data) || !models || !unexplained || count < 0 || max_terms < 1 ||
        max_terms > ANTLOCI_MAX_TERMS || components < 0 ||
        !valid_terms(data, models, (size_t)count * (size_t)max_terms, -1))
        return ANTLOCI_BAD_ARGUMENT;
    size_t n = (size_t)(max_terms * data->width), square = n * n;
    antloci_context serial = antloci_inner_context(context, 0);
    if ((double)square * data->individuals * count < WORTH_THREADS)
        context = &serial;
    int threads = antloci_threads(context) < count ? antloci_threads(context) : count;

    antloci_arena arena = {0};
    workspace *workspaces = ANTLOCI_TAKE(&arena, workspace, threads);
    for (int thread = 0; thread < threads && !arena.failed; thread++)
        workspaces[thread] = (workspace){
            .columns = ANTLOCI_TAKE(&arena, double, (size_t)data->individuals *n),
            .gram = ANTLOCI_TAKE(&arena, double, square),
            .factor = ANTLOCI_TAKE(&arena, double, square),
            .directions = ANTLOCI_TAKE(&arena, double, square),
            .loadings = ANTLOCI_TAKE(&arena, double, square),
            .with_trait = ANTLOCI_TAKE(&arena, double, n),
            .scales = ANTLOCI_TAKE(&arena, double, n),
            .solution = ANTLOCI_TAKE(&arena, double, n),
        };
    fitting job = {data,  context,     models,  max_terms, components,
                   ranks, unexplained, effects, workspaces};
    antloci_status status = arena.failed
                                ? ANTLOCI_NO_MEMORY
                                : antloci_parallel_span(context, count, fit_model, &job, -1, -1);
    antloci_arena_free(&arena);
    return status;
}
