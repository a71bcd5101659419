#include "qtl/ceiling.h"

/* Times Louis's (1982) missing information. A binary trait has no variance for EM to shrink. */
static const double MISSING_IF_NORMAL = 2, MISSING_IF_BINARY = 1.2;

void ANTLOCI_KERNEL(antloci_ceiling_load)(antloci_ceiling *c, const antloci_mixture *m,
                                          const double *fitted)
{
    const antloci_scan *scan = m->scan;
    size_t length = scan->length, rank = scan->rank, modifiers = scan->model->n_modifiers + 1u;
    int binary = scan->model->binary, em = scan->model->method == ANTLOCI_EM;
    double missing = binary ? MISSING_IF_BINARY : MISSING_IF_NORMAL;
    for (size_t i = 0; i < scan->n; i++) {
        double weight = binary ? fitted[i] * (1 - fitted[i]) : 1;
        double residual = c->residuals[i] = m->trait[i] - (binary ? fitted[i] : 0);
        c->uncertain[i] = em ? missing * residual * residual : weight;
        for (size_t k = 0; k < rank + modifiers; k++) {
            double value =
                k < rank ? m->design[k * length + i] : m->modifiers[(k - rank) * length + i];
            c->weighted[k * length + i] = (k < rank ? weight : weight - c->uncertain[i]) * value;
            c->largest[k] = fabs(value) > c->largest[k] ? fabs(value) : c->largest[k];
        }
    }
    for (size_t row = 0; row < rank; row++)
        for (size_t k = 0; k <= row; k++)
            c->null_information[row * rank + k] =
                antloci_dot(c->weighted + row * length, m->design + k * length, length);
}

/* Stores the information, and the score in `m->effects`. */
static void score(const antloci_ceiling *c, antloci_mixture *m, size_t modifiers)
{
    size_t length = m->scan->length, rank = m->scan->rank, size = rank + m->scan->terms;
    for (size_t row = 0; row < rank; row++) {
        memcpy(m->information + row * size, c->null_information + row * rank,
               rank * sizeof(double));
        m->effects[row] = 0;
    }
    for (size_t row = rank; row < size; row++) {
        const double *term = m->design + row * length;
        double *entries = m->information + row * size;
        m->effects[row] = antloci_dot(term, c->residuals, length);
        for (size_t k = 0; k < rank; k++)
            entries[k] = antloci_dot(term, c->weighted + k * length, length);
        column_product(m->work, term, c->uncertain, length);
        for (size_t k = rank; k <= row; k++)
            entries[k] = antloci_dot(m->work, m->design + k * length, length);
        size_t own = (row - rank) % modifiers;
        for (size_t k = 0; m->scan->model->method == ANTLOCI_EM && k <= own; k++)
            entries[row - own + k] += antloci_dot(term, c->weighted + (rank + k) * length, length);
    }
}

/* The most that all but the first of `count` effects can add to an individual's prediction. */
static double varying(const double *effects, const double *largest, size_t count)
{
    double sum = 0;
    for (size_t k = 1; k < count; k++)
        sum += fabs(effects[k]) * largest[k];
    return sum;
}

/* The most that the step can move an individual's prediction, in log odds or SDs. */
static double step_reach(const antloci_ceiling *c, const antloci_mixture *m, size_t modifiers)
{
    size_t rank = m->scan->rank;
    double mean = m->step[0] * m->design[0], reach = fabs(mean);
    for (size_t k = rank; k < rank + m->scan->terms; k += modifiers)
        reach = fmax(reach,
                     fabs(mean + m->step[k]) + varying(m->step + k, c->largest + rank, modifiers));
    return reach + varying(m->step, c->largest, rank);
}

double ANTLOCI_KERNEL(antloci_ceiling_at)(const antloci_ceiling *c, antloci_mixture *m,
                                          const antloci_qtl_model *model, size_t position)
{
    const antloci_scan *scan = m->scan;
    size_t size = scan->rank + scan->terms, modifiers = model->n_modifiers + 1u;
    fill_terms(model, later_states(model, position), (size_t)model->n_states - 1, scan->n,
               m->design + scan->rank * scan->length, scan->length);
    score(c, m, modifiers);
    if (antloci_cholesky(m->information, (int)size, 1e-9) < (int)size)
        return INFINITY;
    memcpy(m->step, m->effects, size * sizeof(double));
    antloci_cholesky_solve(m->information, (int)size, m->step);
    double reach = step_reach(c, m, modifiers), n = (double)scan->n;
    if (!(reach < 1))
        return INFINITY;
    double statistic = antloci_dot(m->step, m->effects, size) * (1 + reach * (1 + 2 * reach) / 3);
    if (model->binary)
        return statistic / 2;
    return statistic < n ? -n / 2 * log1p(-statistic / n) : INFINITY;
}
