/* The relationship matrix, conditional on the animals that are genotyped, times eight vectors.
 *
 * That matrix C is the inverse of A's sparse inverse without those animals' rows and columns. Over
 * their ancestors it is solved by conjugate gradients; every other animal needs only a pass up and
 * a pass down. Nothing grows with the square of the genotyped animals.
 */
#ifndef ANTLOCI_PEDIGREE_CONDITIONAL_H
#define ANTLOCI_PEDIGREE_CONDITIONAL_H

#include "base/simd.h"
#include "pedigree/structure.h"

enum { WIDTH = 8 };

/* One animal's elements of the vectors. An array of rows has one more at -1, for unknown parents.
 */
typedef union wide_row {
    f64x4 half[2];
    double lane[WIDTH];
} wide_row;

typedef struct ancestor {
    int32_t animal, sire, dam; /* the parents as ancestors, or -1 */
    double precision;          /* of the animal about its parents' mean */
    double below;              /* the precision that its descendants add */
    double spread, pull; /* its variance given parents and descendants, and their mean's weight */
} ancestor;

typedef struct antloci_conditional {
    const antloci_pedigree *pedigree;
    double *variance;  /* by animal: about its parents' mean */
    uint8_t *is_known; /* by animal */
    int32_t *place;    /* by animal: among the ancestors, or -1 */
    ancestor *ancestors;
    int32_t n_ancestors;
    wide_row *solution, *residual, *direction, *image; /* by ancestor */
} antloci_conditional;

static inline wide_row *take_rows(antloci_arena *arena, int32_t count)
{
    wide_row *rows = ANTLOCI_TAKE(arena, wide_row, (size_t)count + 1);
    return rows ? rows + 1 : NULL;
}

void antloci_conditional_init(antloci_conditional *c, antloci_arena *arena,
                              const antloci_pedigree *pedigree, const double *inbreeding);

/* Readies the solver for the animals that are now known, and for the columns of these others. */
void antloci_condition(antloci_conditional *c, const int32_t *animals, int count);

/* Fills `rows` with C's columns for those animals. */
ANTLOCI_DECLARE_KERNEL(void, antloci_conditional_columns,
                       (const antloci_conditional *, const int32_t *, int, wide_row *rows));
/* Overwrites `rows` with C times them. */
ANTLOCI_DECLARE_KERNEL(void, antloci_conditional_product,
                       (const antloci_conditional *, wide_row *rows));

#endif
