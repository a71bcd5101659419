/* Which subsets are allowed, and the built-in way for an ant to build one. */
#include <float.h>
#include <string.h>

#include "search/colony.h"

static int within(double value, double low, double high)
{
    return value >= low && value <= high;
}

int antloci_colony_options_valid(const antloci_colony_options *o)
{
    int valid = within(o->size, 1, o->n_items) && o->ants >= 1 && o->iterations >= 1 &&
                (int64_t)o->ants * o->size <= INT32_MAX && within(o->alpha, 0, DBL_MAX) &&
                within(o->alpha2, 0, DBL_MAX) && within(o->beta, 0, DBL_MAX) &&
                within(o->evaporation, 0, 1) && within(o->floor, 0, 1) &&
                within(o->min_pheromone, 0, fmin(o->max_pheromone, DBL_MAX)) &&
                o->max_pheromone > 0 && within(o->deposit, 0, ANTLOCI_DEPOSIT_PUBLISHED) &&
                o->swaps >= 0 && o->patience >= 0 && o->max_evaluations >= 0 &&
                within(o->n_starts, 0, o->starts ? o->ants : 0) &&
                within(o->min_size, 0, o->size) && within(o->segments, 0, o->n_items) &&
                (!o->costs || o->max_cost >= 0);
    int eligible = 0;
    for (int32_t i = 0; valid && i < o->n_items; i++) {
        valid = (!o->prior || within(o->prior[i], 0, DBL_MAX)) &&
                (!o->pheromone || within(o->pheromone[i], 0, DBL_MAX)) &&
                (!o->groups || within(o->groups[i], 0, o->n_items - 1)) &&
                (!o->costs || within(o->costs[i], 0, DBL_MAX));
        eligible |= !o->prior || o->prior[i] > 0;
    }
    return valid && eligible;
}

static uint8_t *marks_of(const antloci_colony *colony, const antloci_subset *subset)
{
    return colony->marks + (size_t)subset->thread * colony->options->n_items;
}

static void pad(const antloci_colony *colony, antloci_subset *subset)
{
    for (int32_t i = subset->length; i < colony->options->size; i++)
        subset->items[i] = -1;
}

antloci_status antloci_colony_accept(antloci_colony *colony, antloci_subset *subset)
{
    if (!within(subset->length, 0, colony->options->size))
        return ANTLOCI_BAD_ARGUMENT;
    uint8_t *held = marks_of(colony, subset);
    const int32_t *items = subset->items;
    int32_t good = 0;
    while (good < subset->length && within(items[good], 0, colony->options->n_items - 1) &&
           !held[items[good]])
        held[items[good++]] = 1;
    for (int32_t i = 0; i < good; i++)
        held[items[i]] = 0;
    pad(colony, subset);
    return good == subset->length ? ANTLOCI_OK : ANTLOCI_BAD_ARGUMENT;
}

static void build_by_rules(antloci_colony *colony, antloci_ant *ant, antloci_subset *subset)
{
    const antloci_colony_options *o = colony->options;
    uint8_t *group_used = marks_of(colony, subset);
    int32_t wanted = o->size;
    if (o->min_size)
        wanted -= (int32_t)antloci_random_below(&ant->random, o->size - o->min_size + 1);
    double spent = 0;
    int in_segment = o->segments > 0;
    while (subset->length < wanted && !(o->costs && spent + colony->cheapest > o->max_cost)) {
        int32_t item = -1;
        if (in_segment) {
            int64_t part = subset->ant % o->segments;
            item = antloci_ant_draw_between(ant, (int32_t)(part * o->n_items / o->segments),
                                            (int32_t)((part + 1) * o->n_items / o->segments));
        }
        if (item < 0 && (item = antloci_ant_draw(ant)) < 0)
            break;
        if ((o->groups && group_used[o->groups[item]]) ||
            (o->costs && spent + o->costs[item] > o->max_cost))
            continue;
        if (o->groups)
            group_used[o->groups[item]] = 1;
        spent += o->costs ? o->costs[item] : 0;
        subset->items[subset->length++] = item;
        in_segment = 0;
    }
    for (int32_t i = 0; o->groups && i < subset->length; i++)
        group_used[o->groups[subset->items[i]]] = 0;
    pad(colony, subset);
}

antloci_status antloci_colony_build(antloci_colony *colony, antloci_ant *ant,
                                    antloci_subset *subset, int32_t row)
{
    const antloci_colony_options *o = colony->options;
    subset->length = 0;
    if (colony->iteration == 0 && row < o->n_starts) {
        memcpy(subset->items, o->starts + (size_t)row * o->size, o->size * sizeof(int32_t));
        while (subset->length < o->size && subset->items[subset->length] != -1)
            subset->length++;
        return antloci_colony_accept(colony, subset);
    }
    if (colony->problem->build) {
        antloci_status status = colony->problem->build(colony->problem->data, ant, subset);
        return status ? status : antloci_colony_accept(colony, subset);
    }
    build_by_rules(colony, ant, subset);
    return ANTLOCI_OK;
}

int antloci_colony_allows_swap(const antloci_colony *colony, const antloci_subset *subset,
                               int32_t slot, int32_t item)
{
    const antloci_colony_options *o = colony->options;
    if (item < 0 || colony->attraction[item] == 0)
        return 0;
    double spent = o->costs ? o->costs[item] : 0;
    for (int32_t i = 0; i < subset->length; i++) {
        int32_t other = subset->items[i];
        if (other == item || (i != slot && o->groups && o->groups[other] == o->groups[item]))
            return 0;
        spent += o->costs && i != slot ? o->costs[other] : 0;
    }
    return !o->costs || spent <= o->max_cost;
}
