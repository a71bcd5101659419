/* Choosing several animals from one examined batch, without another pass over the pedigree. */
#ifndef ANTLOCI_PEDIGREE_BATCH_CHOICES_H
#define ANTLOCI_PEDIGREE_BATCH_CHOICES_H

#include <math.h>

#include "pedigree/variance.h"

static const double NOTHING_LEFT = 1e-7; /* of an animal's own variance */

/* Row a of `mix` combines the batch's columns into animal a's column, given
 * the animals that were chosen from it so far. */
typedef struct choices {
    wide_row mix[WIDTH], inverse[WIDTH];
} choices;

static inline choices no_choices(void)
{
    choices made = {0};
    for (int a = 0; a < WIDTH; a++)
        made.mix[a].lane[a] = 1;
    return made;
}

static inline double quadratic(const wide_row *left, const wide_row matrix[WIDTH],
                               const wide_row *right)
{
    double sum = 0;
    for (int a = 0; a < WIDTH; a++)
        for (int b = 0; b < WIDTH; b++)
            sum += left->lane[a] * matrix[a].lane[b] * right->lane[b];
    return sum;
}

static inline double gain_within(const animal_batch *batch, const choices *made, int a)
{
    const wide_row *mix = made->mix + a;
    double own = quadratic(mix, batch->covariance, mix);
    return own > NOTHING_LEFT ? fmax(quadratic(mix, batch->reach, mix), 0) / own : 0;
}

static inline void choose_within(const animal_batch *batch, choices *made, int chosen)
{
    wide_row mix = made->mix[chosen];
    double own = quadratic(&mix, batch->covariance, &mix);
    for (int a = 0; own > NOTHING_LEFT && a < WIDTH; a++) {
        double slope = quadratic(made->mix + a, batch->covariance, &mix) / own;
        for (int b = 0; b < WIDTH; b++) {
            made->mix[a].lane[b] -= slope * mix.lane[b];
            made->inverse[a].lane[b] += mix.lane[a] * mix.lane[b] / own;
        }
    }
}

#endif
