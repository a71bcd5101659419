#include "pedigree/conditional.h"

#include <math.h>

/* Keeps the solver well conditioned in lines that are wholly inbred. */
static const double LEAST_VARIANCE = 1e-5;

void antloci_conditional_init(antloci_conditional *c, antloci_arena *arena,
                              const antloci_pedigree *pedigree, const double *inbreeding)
{
    int32_t n = pedigree->n_animals;
    *c = (antloci_conditional){.pedigree = pedigree};
    c->variance = ANTLOCI_TAKE(arena, double, n);
    c->is_known = ANTLOCI_TAKE(arena, uint8_t, n);
    c->place = ANTLOCI_TAKE(arena, int32_t, (size_t)n + 1);
    c->ancestors = ANTLOCI_TAKE(arena, ancestor, (size_t)n + 1);
    c->solution = take_rows(arena, n);
    c->residual = take_rows(arena, n);
    c->direction = take_rows(arena, n);
    c->image = take_rows(arena, n);
    if (arena->failed)
        return;
    c->place++, c->ancestors++;
    memset(c->place - 1, -1, ((size_t)n + 1) * sizeof *c->place);
    for (int32_t i = 0; i < n; i++)
        c->variance[i] = fmax(mendelian_variance(pedigree, inbreeding, i), LEAST_VARIANCE);
}

/* The preconditioner is elimination from the youngest up, without the links between mates. */
static void eliminate(antloci_conditional *c)
{
    for (int32_t k = c->n_ancestors - 1; k >= 0; k--) {
        ancestor *a = c->ancestors + k;
        a->spread = c->is_known[a->animal] ? 0 : 1 / (a->precision + a->below);
        a->pull = a->precision * a->spread;
        double passed_up = a->precision * (1 - a->pull) / (a->sire == a->dam ? 2 : 4);
        c->ancestors[a->sire].below += passed_up;
        c->ancestors[a->dam].below += passed_up;
    }
}

void antloci_condition(antloci_conditional *c, const int32_t *animals, int count)
{
    const int32_t n = c->pedigree->n_animals, *sire = c->pedigree->sire, *dam = c->pedigree->dam;
    int32_t *place = c->place, found = 0;
    for (int32_t k = 0; k < c->n_ancestors; k++)
        place[c->ancestors[k].animal] = -1;
    for (int k = 0; k < count; k++)
        place[animals[k]] = 0;
    /* Found youngest first, they fill the array from its end. */
    for (int32_t i = n - 1; i >= 0; i--)
        if (place[i] == 0 || c->is_known[i]) {
            place[sire[i]] = place[dam[i]] = 0;
            c->ancestors[n - ++found].animal = i;
        }
    place[-1] = -1;
    for (int32_t k = 0; k < found; k++) {
        int32_t i = c->ancestors[n - found + k].animal;
        c->ancestors[k] =
            (ancestor){i, place[sire[i]], place[dam[i]], .precision = 1 / c->variance[i]};
        place[i] = k;
    }
    c->n_ancestors = found;
    eliminate(c);
}
