/* One model, with every column of a pool regressed on it. From that, the gain of each possible
 * addition or swap is a few operations, and so is each column's update when a term comes or goes.
 */
#ifndef ANTLOCI_QTL_MODELS_TABLEAU_H
#define ANTLOCI_QTL_MODELS_TABLEAU_H

#include "base/arena.h"
#include "base/simd.h"
#include "qtl/models/models.h"

/* A smaller fall in the residual sum of squares is rounding error. */
#define ANTLOCI_LEAST_GAIN 1e-11

typedef struct antloci_tableau {
    const antloci_term_pool *pool;
    const antloci_context *context;
    size_t padded, trait, stride; /* terms, the trait's column, all columns */
    int32_t max_terms, max_columns;
    double collinear;

    int32_t size, *terms;
    double price;           /* the product of the terms' */
    int32_t rank, *columns; /* the model's independent columns */
    double *slopes;         /* max_columns x stride: each pool column's regression on them */
    double *inverse;        /* max_columns x max_columns: of their Gram matrix */
    /* Inner products of what the model leaves of the columns: */
    double *with_trait; /* stride: with the trait */
    double *within;     /* within each term, a row of `padded` for each code pair u >= v */
    double *empty;      /* both of these for the empty model */
    double *barred;     /* padded: INFINITY for a term that cannot be added, otherwise 0 */
    double *prices;     /* padded */
    double *scratch;    /* width x stride */

    /* For a bootstrap replicate, whose Gram rows are made when first needed: */
    int32_t n_drawn, *drawn;  /* the individuals that were drawn */
    float *weights;           /* how often each was */
    int32_t n_cached, *slots; /* slots: for each column, 1 + its row of `cache`, or 0 */
    float *cache;
} antloci_tableau;

enum { ANTLOCI_CACHED_ROWS = 256 };

typedef struct antloci_move {
    int32_t leaving, entering; /* terms, or -1 */
    double unexplained;        /* after the move, times the price */
} antloci_move;

/* Fills `empty`, from the Gram matrix or else from the individuals drawn. */
ANTLOCI_DECLARE_KERNEL(void, antloci_tableau_prepare, (antloci_tableau * tableau));
ANTLOCI_DECLARE_KERNEL(void, antloci_tableau_apply, (antloci_tableau * tableau, antloci_move move));
/* What dropping `leaving` (or none, for -1) would give; with `refill`, beside the best newcomer. */
ANTLOCI_DECLARE_KERNEL(antloci_move, antloci_tableau_try,
                       (antloci_tableau * tableau, int32_t leaving, int refill));

static inline size_t antloci_within_rows(int32_t width)
{
    return (size_t)(width * (width + 1) / 2);
}

/* The stepwise moves, in stepwise.c. */
int antloci_valid_pool(const antloci_term_pool *pool, int32_t max_terms);
antloci_tableau antloci_tableau_create(antloci_arena *arena, const antloci_context *context,
                                       const antloci_term_pool *pool, int32_t max_terms);
/* Swaps terms of `model`, best swap first, until none gains. Returns what it leaves unexplained. */
double antloci_improve_model(antloci_tableau *tableau, int32_t *model);
void antloci_clear_front(antloci_model_front *front);
/* Keeps the model if it is the best of its size, and tells whether it was. */
int antloci_offer_model(antloci_model_front *front, const int32_t *model, double unexplained);
/* From the front's model of `size`, adds (`step` 1) or drops (-1) a term and swaps, again and
 * again: to the end with `all_the_way`, and otherwise while that improves the front. */
antloci_status antloci_walk_front(antloci_tableau *tableau, antloci_model_front *front,
                                  int32_t size, int step, int all_the_way);
/* Makes the front exact for as many of the smallest sizes as is cheap. */
void antloci_enumerate_small_models(antloci_tableau *tableau, antloci_model_front *front);

#endif
