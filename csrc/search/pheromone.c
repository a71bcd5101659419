/* From scores to pheromone, and from pheromone to the next iteration's chances. */
#include <float.h>
#include <stdlib.h>

#include "search/colony.h"

/* Keeps an item within reach, and its weight clear of the slow denormal range. */
static const double TRACE = 1e-100;

static double raised(double base, double exponent)
{
    base = base > TRACE ? base : TRACE;
    return exponent == 1 ? base : pow(base, exponent);
}

static void apply_second_layer(antloci_colony *colony)
{
    int32_t n = colony->options->n_items;
    double sum = 0, visits = 0, largest = 0;
    for (int32_t i = 0; i < n; i++) {
        sum += colony->score_sums[i];
        visits += (double)colony->visits[i];
        if (colony->visits[i])
            largest = fmax(largest, colony->score_sums[i] / (double)colony->visits[i]);
    }
    /* An item that no ant has tried counts as average. */
    for (int32_t i = 0; largest > 0 && i < n; i++) {
        double mean =
            colony->visits[i] ? colony->score_sums[i] / (double)colony->visits[i] : sum / visits;
        colony->weights[i] *= raised(mean / largest, colony->options->alpha2);
    }
}

antloci_status antloci_colony_load_wheel(antloci_colony *colony)
{
    const antloci_colony_options *o = colony->options;
    double *weights = colony->weights, strongest = DBL_MIN, total = 0;
    int32_t eligible = 0;
    for (int32_t i = 0; i < o->n_items; i++)
        strongest = colony->pheromone[i] > strongest ? colony->pheromone[i] : strongest;
    double scale = 1 / strongest;
    for (int32_t i = 0; i < o->n_items; i++)
        weights[i] = raised(colony->pheromone[i] * scale, o->alpha) * colony->attraction[i];
    if (o->alpha2 > 0)
        apply_second_layer(colony);
    for (int32_t i = 0; i < o->n_items; i++) {
        total += weights[i];
        eligible += colony->attraction[i] > 0;
    }
    double uniform = fmax(o->floor * total / eligible, TRACE * TRACE);
    for (int32_t i = 0; i < o->n_items; i++)
        weights[i] = colony->attraction[i] > 0 ? (1 - o->floor) * weights[i] + uniform : 0;
    return antloci_wheel_load(&colony->wheel, weights);
}

static int compare_falling(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x < y) - (x > y);
}

static void reward_advantage(double *values, int32_t count)
{
    double mean = 0;
    int32_t allowed = 0;
    for (int32_t i = 0; i < count; i++)
        if (values[i] > -INFINITY)
            mean += (values[i] - mean) / ++allowed;
    for (int32_t i = 0; i < count; i++)
        values[i] = values[i] > mean ? values[i] - mean : 0;
}

/* Equal values share the better rank. */
static void reward_rank(double *values, int32_t count, double *sorted)
{
    int32_t allowed = 0;
    for (int32_t i = 0; i < count; i++)
        if (values[i] > -INFINITY)
            sorted[allowed++] = values[i];
    qsort(sorted, allowed, sizeof *sorted, compare_falling);
    int32_t rewarded = (allowed + 3) / 4;
    for (int32_t i = 0; i < count; i++) {
        int32_t better = 0;
        for (int32_t end = rewarded; better < end;) {
            int32_t middle = better + (end - better) / 2;
            if (sorted[middle] > values[i])
                better = middle + 1;
            else
                end = middle;
        }
        values[i] = rewarded - better;
    }
}

/* Turns scores into relative rewards that average 1, as an accuracy's deposit nearly does. */
static void reward_relatively(antloci_colony *colony, int32_t count)
{
    double *rewards = colony->rewards, total = 0;
    if (colony->options->deposit == ANTLOCI_DEPOSIT_RANK)
        reward_rank(rewards, count, colony->sorted);
    else
        reward_advantage(rewards, count);
    for (int32_t i = 0; i < count; i++)
        total += rewards[i];
    for (int32_t i = 0; total > 0 && i < count; i++)
        rewards[i] = rewards[i] / total * count;
}

/* Lists what is rewarded: each ant's score, or with member credit, each member's. */
static antloci_status gather_values(antloci_colony *colony, int32_t *count)
{
    const antloci_batch *ants = &colony->ants;
    int deposit = colony->options->deposit;
    int32_t per_ant = ants->credit ? colony->options->size : 1;
    double lowest = deposit >= ANTLOCI_DEPOSIT_SCORE ? 0 : -DBL_MAX;
    double highest = deposit == ANTLOCI_DEPOSIT_PUBLISHED ? 1 : DBL_MAX;
    *count = ants->count * per_ant;
    for (int32_t i = 0; i < *count; i++) {
        int32_t ant = i / per_ant;
        colony->rewards[i] = -INFINITY;
        if (ants->scores[ant] == -INFINITY || i % per_ant >= ants->lengths[ant])
            continue;
        double value = ants->credit ? ants->credit[i] : ants->scores[ant];
        if (!(value >= lowest && value <= highest))
            return ANTLOCI_BAD_SCORE;
        colony->rewards[i] = deposit == ANTLOCI_DEPOSIT_PUBLISHED ? pow(value, 1 - value) : value;
    }
    return ANTLOCI_OK;
}

static void add_rewards(antloci_colony *colony, double *layer, int64_t *visits)
{
    const antloci_batch *ants = &colony->ants;
    int32_t size = colony->options->size;
    for (int32_t ant = 0; ant < ants->count; ant++)
        for (int32_t i = 0; ants->scores[ant] > -INFINITY && i < ants->lengths[ant]; i++) {
            int32_t item = ants->items[ant * size + i];
            layer[item] += colony->rewards[ants->credit ? ant * size + i : ant];
            if (visits)
                visits[item]++;
        }
}

antloci_status antloci_colony_deposit(antloci_colony *colony)
{
    const antloci_colony_options *o = colony->options;
    double *pheromone = colony->pheromone;
    int32_t count;
    antloci_status status = gather_values(colony, &count);
    if (status)
        return status;
    add_rewards(colony, colony->score_sums, colony->visits);
    if (o->deposit < ANTLOCI_DEPOSIT_SCORE)
        reward_relatively(colony, count);
    for (int32_t i = 0; i < o->n_items; i++)
        pheromone[i] *= 1 - o->evaporation;
    add_rewards(colony, pheromone, NULL);
    double low = fmax(o->min_pheromone, TRACE), high = fmin(o->max_pheromone, DBL_MAX);
    for (int32_t i = 0; i < o->n_items; i++) {
        double level = pheromone[i] > low ? pheromone[i] : low;
        pheromone[i] = level < high ? level : high;
    }
    return ANTLOCI_OK;
}
