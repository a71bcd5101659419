#include "pedigree/variance.h"

void ANTLOCI_KERNEL(antloci_batch_reach)(const antloci_variance *v, animal_batch *batch)
{
    /* The matrix is symmetric, so its lower left quarter is mirrored afterwards. */
    f64x4 upper[4][2] = {0}, lower[4] = {0};
    for (int32_t i = 0; i < v->conditional.pedigree->n_animals; i++) {
        const wide_row *row = v->columns + i;
        if (!is_target(v->request, i))
            continue;
        for (int a = 0; a < 4; a++) {
            upper[a][0] += row->lane[a] * row->half[0];
            upper[a][1] += row->lane[a] * row->half[1];
            lower[a] += row->lane[4 + a] * row->half[1];
        }
    }
    for (int a = 0; a < 4; a++) {
        batch->reach[a] = (wide_row){{upper[a][0], upper[a][1]}};
        f64x4 mirrored = {upper[0][1][a], upper[1][1][a], upper[2][1][a], upper[3][1][a]};
        batch->reach[4 + a] = (wide_row){{mirrored, lower[a]}};
    }
}

ANTLOCI_INLINE void multiply(const wide_row *row, const wide_row matrix[WIDTH], f64x4 product[2])
{
    for (int h = 0; h < 2; h++) {
        f64x4 terms[4];
        for (int a = 0; a < 4; a++)
            terms[a] = row->lane[a] * matrix[a].half[h] + row->lane[4 + a] * matrix[4 + a].half[h];
        product[h] = (terms[0] + terms[1]) + (terms[2] + terms[3]);
    }
}

/* With Z the columns and K the inverse, C loses Z K Z'. So C W C loses, on its diagonal,
 * 2 (Z K)(C W Z)' - Z (K Z'W Z K) Z'. */
void ANTLOCI_KERNEL(antloci_explain)(const antloci_variance *v, const animal_batch *batch,
                                     const wide_row *inverse)
{
    const int32_t n = v->conditional.pedigree->n_animals;
    for (int32_t i = 0; i < n; i++)
        for (int h = 0; h < 2; h++)
            v->product[i].half[h] = v->columns[i].half[h] * (double)is_target(v->request, i);
    ANTLOCI_KERNEL(antloci_conditional_product)(&v->conditional, v->product);
    wide_row returned[WIDTH], partial;
    for (int a = 0; a < WIDTH; a++) {
        multiply(inverse + a, batch->reach, partial.half);
        multiply(&partial, inverse, returned[a].half);
    }
    for (int32_t i = 0; i < n; i++) {
        const f64x4 *z = v->columns[i].half, *u = v->product[i].half;
        f64x4 weights[2], back[2];
        multiply(v->columns + i, inverse, weights);
        multiply(v->columns + i, returned, back);
        v->unexplained[i] -= f64x4_sum(weights[0] * z[0] + weights[1] * z[1]);
        v->reach[i] -= f64x4_sum(2.0 * (weights[0] * u[0] + weights[1] * u[1]) -
                                 (back[0] * z[0] + back[1] * z[1]));
    }
}
