/* The relationship matrix A, through its sparse factors. */
#include <float.h>
#include <math.h>

#include "pedigree/structure.h"

static int valid_with(const antloci_pedigree *pedigree, const double *inbreeding)
{
    return antloci_pedigree_valid(pedigree) &&
           antloci_all_within(inbreeding, pedigree->n_animals, 0, 1);
}

/* Henderson's rules. */
antloci_status antloci_inverse_relationship(const antloci_pedigree *pedigree,
                                            const double *inbreeding, int32_t *rows,
                                            int32_t *columns, double *values, int64_t *length)
{
    static const double weights[3] = {1, -0.5, -0.5};
    if (!valid_with(pedigree, inbreeding) || !rows || !columns || !values || !length)
        return ANTLOCI_BAD_ARGUMENT;
    int64_t entry = 0;
    for (int32_t i = 0; i < pedigree->n_animals; i++) {
        int32_t trio[3] = {i, pedigree->sire[i], pedigree->dam[i]};
        /* Long inbreeding leaves a variance that rounds to nothing. */
        double precision = 1 / fmax(mendelian_variance(pedigree, inbreeding, i), DBL_EPSILON);
        for (int a = 0; a < 3; a++)
            for (int b = 0; b < 3; b++)
                if (trio[a] >= 0 && trio[b] >= 0) {
                    rows[entry] = trio[a];
                    columns[entry] = trio[b];
                    values[entry++] = weights[a] * weights[b] * precision;
                }
    }
    *length = entry;
    return ANTLOCI_OK;
}

static void add_half(double *restrict to, const double *restrict from, size_t count)
{
    for (size_t k = 0; k < count; k++)
        to[k] += from[k] / 2;
}

/* Colleau's two passes. */
antloci_status antloci_relationship_product(const antloci_pedigree *pedigree,
                                            const double *inbreeding, int32_t n_vectors,
                                            double *vectors)
{
    if (!valid_with(pedigree, inbreeding) || n_vectors < 1 || !vectors)
        return ANTLOCI_BAD_ARGUMENT;
    size_t width = (size_t)n_vectors;
    for (int32_t meiosis = 2 * pedigree->n_animals - 1; meiosis >= 0; meiosis--)
        if (parent_in(pedigree, meiosis) >= 0)
            add_half(vectors + parent_in(pedigree, meiosis) * width,
                     vectors + (meiosis >> 1) * width, width);
    for (int32_t i = 0; i < pedigree->n_animals; i++) {
        double *row = vectors + i * width, variance = mendelian_variance(pedigree, inbreeding, i);
        for (size_t k = 0; k < width; k++)
            row[k] *= variance;
        for (int32_t meiosis = 2 * i; meiosis < 2 * i + 2; meiosis++)
            if (parent_in(pedigree, meiosis) >= 0)
                add_half(row, vectors + parent_in(pedigree, meiosis) * width, width);
    }
    return ANTLOCI_OK;
}
