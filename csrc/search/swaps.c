/* Local search: the iteration's best ant swaps one item at a time while that gains. */
#include <stdlib.h>
#include <string.h>

#include "search/colony.h"

enum { MAX_ROUNDS = 100 }; /* ends a climb on a noisy score */

static int tries_every_swap(const antloci_colony *colony)
{
    const antloci_colony_options *o = colony->options;
    return o->swaps >= (int64_t)colony->ants.lengths[colony->leader] * o->n_items;
}

/* A swap that breaks a rule becomes an empty subset, which is not scored. */
static antloci_status make_swap(antloci_colony *colony, antloci_ant *ant, antloci_subset *trial,
                                int32_t row)
{
    antloci_subset leader = antloci_batch_subset(colony, &colony->ants, colony->leader);
    int64_t swap = colony->first_swap + row;
    int32_t slot = (int32_t)(swap % leader.length), item = (int32_t)(swap / leader.length);
    if (!tries_every_swap(colony)) {
        for (int32_t i = 0; i < leader.length; i++)
            antloci_ant_exclude(ant, leader.items[i]);
        slot = (int32_t)antloci_random_below(&ant->random, (uint32_t)leader.length);
        item = antloci_ant_draw(ant);
    }
    memcpy(trial->items, leader.items, colony->options->size * sizeof *trial->items);
    trial->items[slot] = item;
    trial->length = antloci_colony_allows_swap(colony, &leader, slot, item) ? leader.length : 0;
    return ANTLOCI_OK;
}

static int adopt_best_trial(antloci_colony *colony)
{
    antloci_batch *ants = &colony->ants, *trials = &colony->trials;
    size_t size = (size_t)colony->options->size;
    int32_t best = 0;
    for (int32_t row = 1; row < trials->count; row++)
        best = trials->scores[row] > trials->scores[best] ? row : best;
    if (trials->scores[best] <= ants->scores[colony->leader])
        return 0;
    ants->scores[colony->leader] = trials->scores[best];
    memcpy(ants->items + colony->leader * size, trials->items + best * size,
           size * sizeof(int32_t));
    if (ants->credit)
        memcpy(ants->credit + colony->leader * size, trials->credit + best * size,
               size * sizeof(double));
    return 1;
}

/* Whether the leader is the subset that the last full round could not improve. */
static int is_polished(antloci_colony *colony, const antloci_subset *leader)
{
    size_t size = (size_t)colony->options->size;
    int32_t *sorted = colony->polished + size;
    memcpy(sorted, leader->items, size * sizeof *sorted);
    qsort(sorted, size, sizeof *sorted, antloci_compare_items);
    return !memcmp(sorted, colony->polished, size * sizeof *sorted);
}

antloci_status antloci_colony_climb(antloci_colony *colony)
{
    const antloci_colony_options *o = colony->options;
    antloci_subset leader = antloci_batch_subset(colony, &colony->ants, colony->leader);
    int complete = tries_every_swap(colony), gained = 1;
    int64_t swaps = complete ? (int64_t)leader.length * o->n_items : o->swaps;
    for (int round = 0; gained && round < MAX_ROUNDS; round++) {
        if (complete && is_polished(colony, &leader))
            return ANTLOCI_OK;
        gained = 0;
        for (colony->first_swap = 0; colony->first_swap < swaps;) {
            int64_t count = swaps - colony->first_swap;
            count = count < colony->trials.capacity ? count : colony->trials.capacity;
            if (o->max_evaluations && count > o->max_evaluations - colony->evaluations)
                count = o->max_evaluations - colony->evaluations;
            if (count <= 0)
                return ANTLOCI_OK;
            antloci_status status =
                antloci_colony_evaluate(colony, &colony->trials, (int32_t)count, make_swap);
            if (status)
                return status;
            gained |= adopt_best_trial(colony);
            colony->first_swap += count;
        }
    }
    if (complete && !gained)
        memcpy(colony->polished, colony->polished + o->size, o->size * sizeof(int32_t));
    return ANTLOCI_OK;
}
