/* Selection, crossover and mutation. */
#include <stdlib.h>

#include "base/vector_math.h"
#include "search/grammar/grammar.h"

static int rising(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static int32_t count_up_to(const double *sorted, int32_t count, double score, int with_equals)
{
    int32_t low = 0;
    for (int32_t high = count; low < high;) {
        int32_t middle = low + (high - low) / 2;
        if (sorted[middle] < score || (with_equals && sorted[middle] == score))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void antloci_selection_weights(int32_t selection, const double *scores, int32_t count,
                               double *weights, double *work)
{
    int32_t valid = 0;
    double worst = INFINITY, best = -INFINITY;
    for (int32_t i = 0; i < count; i++) {
        if (scores[i] == -INFINITY)
            continue;
        work[valid++] = scores[i];
        worst = fmin(worst, scores[i]);
        best = fmax(best, scores[i]);
    }
    if (selection == ANTLOCI_SELECT_RANK)
        qsort(work, (size_t)valid, sizeof *work, rising);
    for (int32_t i = 0; i < count; i++) {
        if (scores[i] == -INFINITY)
            weights[i] = !valid;
        else if (selection == ANTLOCI_SELECT_RANK)
            weights[i] = 1.0 + count_up_to(work, valid, scores[i], 0) +
                         count_up_to(work, valid, scores[i], 1);
        else if (selection == ANTLOCI_SELECT_ROULETTE && best / 2 > worst / 2)
            weights[i] = scores[i] / 2 - worst / 2; /* Halved, so that it cannot overflow. */
        else
            weights[i] = 1;
    }
}

/* Each parent is cut at a place of its own; the father's is one that keeps the child's size
 * within its limits. */
void antloci_cross(const antloci_evolution_options *options, antloci_genome mother,
                   antloci_genome father, antloci_random *random, antloci_genome *child)
{
    int32_t head = (int32_t)antloci_random_below(random, (uint32_t)mother.size + 1);
    int32_t shortest = head < options->min_size ? options->min_size - head : 0;
    int32_t longest =
        father.size < options->max_size - head ? father.size : options->max_size - head;
    int32_t tail =
        shortest + (int32_t)antloci_random_below(random, (uint32_t)(longest - shortest) + 1);
    memcpy(child->codons, mother.codons, (size_t)head);
    memcpy(child->codons + head, father.codons + father.size - tail, (size_t)tail);
    child->size = head + tail;
}

/* The gaps between flipped bits are geometric, and are drawn eight at a time. */
void antloci_mutate(antloci_genome genome, double rate, antloci_random *random)
{
    if (rate <= 0)
        return;
    const int32_t bits = 8 * genome.size;
    const float scale = (float)fmax(1 / log1p(-rate), -1e30);
    for (int32_t bit = -1;;) {
        u64x4 draws;
        for (int lane = 0; lane < 4; lane++)
            draws[lane] = antloci_random_bits(random);
        f32x8 uniform = __builtin_convertvector(((i32x8)draws & INT32_MAX) | 1, f32x8) * 0x1p-31f;
        f32x8 spans = f32x8_min(f32x8_log(uniform) * scale, f32x8_all((float)bits));
        i32x8 gaps = __builtin_convertvector(spans, i32x8);
        for (int lane = 0; lane < 8; lane++) {
            if ((bit += 1 + gaps[lane]) >= bits)
                return;
            genome.codons[bit / 8] ^= (uint8_t)(1 << bit % 8);
        }
    }
}
