#include "pedigree/conditional.h"

enum { MAX_STEPS = 200 };
static const double TOLERANCE = 1e-6;
/* Added in each pass, so that what fades over many generations never turns denormal. */
static const double TRACE = 1e-100;

#define FOR_HALVES for (int h = 0; h < 2; h++)

/* image = (A's inverse) x direction; returns direction' x image. */
static wide_row apply_precision(const antloci_conditional *c)
{
    const wide_row *x = c->direction;
    wide_row *y = c->image, sum = {0};
    for (int32_t k = 0; k < c->n_ancestors; k++) {
        const ancestor a = c->ancestors[k];
        FOR_HALVES
        {
            f64x4 deviation = x[k].half[h] - 0.5 * (x[a.sire].half[h] + x[a.dam].half[h]);
            f64x4 weighed = y[k].half[h] = deviation * a.precision;
            y[a.sire].half[h] -= 0.5 * weighed;
            y[a.dam].half[h] -= 0.5 * weighed;
            sum.half[h] += deviation * weighed;
        }
    }
    return sum;
}

/* image, which holds the residual, becomes a rough C x residual; returns residual' x image. */
static wide_row precondition(const antloci_conditional *c)
{
    wide_row *z = c->image, sum = {0};
    for (int32_t k = c->n_ancestors - 1; k >= 0; k--) {
        const ancestor a = c->ancestors[k];
        FOR_HALVES
        {
            f64x4 own = z[k].half[h] + TRACE, passed = 0.5 * a.pull * own;
            z[a.sire].half[h] += passed;
            z[a.dam].half[h] += passed;
            sum.half[h] += own * (z[k].half[h] = own * a.spread);
        }
    }
    z[-1] = (wide_row){0};
    for (int32_t k = 0; k < c->n_ancestors; k++) {
        const ancestor a = c->ancestors[k];
        FOR_HALVES z[k].half[h] += 0.5 * a.pull * (z[a.sire].half[h] + z[a.dam].half[h]);
    }
    return sum;
}

/* Conjugate gradients, from `residual` to `solution`. A known animal's spread and pull are 0, which
 * keeps it out of every direction. */
static void solve(const antloci_conditional *c)
{
    size_t bytes = c->n_ancestors * sizeof(wide_row);
    memset(c->solution, 0, bytes);
    memcpy(c->image, c->residual, bytes);
    const wide_row first = precondition(c);
    wide_row size = first;
    memcpy(c->direction, c->image, bytes);
    for (int step = 0, open = 1; open && step < MAX_STEPS; step++) {
        wide_row length = apply_precision(c), turn;
        FOR_HALVES length.half[h] = size.half[h] / (length.half[h] + TRACE);
        for (int32_t k = 0; k < c->n_ancestors; k++)
            FOR_HALVES
            {
                c->solution[k].half[h] += length.half[h] * c->direction[k].half[h];
                c->image[k].half[h] = c->residual[k].half[h] -=
                    length.half[h] * c->image[k].half[h];
            }
        wide_row left = precondition(c);
        FOR_HALVES turn.half[h] = left.half[h] / (size.half[h] + TRACE);
        for (int32_t k = 0; k < c->n_ancestors; k++)
            FOR_HALVES c->direction[k].half[h] =
                c->image[k].half[h] + turn.half[h] * c->direction[k].half[h];
        size = left;
        open = 0;
        for (int lane = 0; lane < WIDTH; lane++)
            open |= size.lane[lane] > TOLERANCE * TOLERANCE * first.lane[lane] + TRACE;
    }
}

/* With `has_input`, the rows of animals outside the solver hold what came up to them. */
ANTLOCI_INLINE void pass_down(const antloci_conditional *c, wide_row *rows, int has_input)
{
    const int32_t n = c->pedigree->n_animals, *sire = c->pedigree->sire, *dam = c->pedigree->dam;
    rows[-1] = (wide_row){0};
    for (int32_t i = 0; i < n; i++) {
        if (c->place[i] >= 0) {
            FOR_HALVES rows[i].half[h] = c->solution[c->place[i]].half[h];
            continue;
        }
        FOR_HALVES
        {
            f64x4 mean = 0.5 * (rows[sire[i]].half[h] + rows[dam[i]].half[h]) + TRACE;
            if (has_input)
                mean += c->variance[i] * rows[i].half[h];
            rows[i].half[h] = mean;
        }
    }
}

void ANTLOCI_KERNEL(antloci_conditional_columns)(const antloci_conditional *c,
                                                 const int32_t *animals, int count, wide_row *rows)
{
    memset(c->residual, 0, c->n_ancestors * sizeof(wide_row));
    for (int lane = 0; lane < count; lane++)
        c->residual[c->place[animals[lane]]].lane[lane] = 1;
    solve(c);
    pass_down(c, rows, 0);
}

void ANTLOCI_KERNEL(antloci_conditional_product)(const antloci_conditional *c, wide_row *rows)
{
    const int32_t *sire = c->pedigree->sire, *dam = c->pedigree->dam;
    for (int32_t i = c->pedigree->n_animals - 1; i >= 0; i--) {
        if (c->place[i] >= 0) {
            FOR_HALVES c->residual[c->place[i]].half[h] = rows[i].half[h];
            continue;
        }
        FOR_HALVES
        {
            f64x4 passed = 0.5 * rows[i].half[h] + TRACE;
            rows[sire[i]].half[h] += passed;
            rows[dam[i]].half[h] += passed;
        }
    }
    solve(c);
    pass_down(c, rows, 1);
}
