#include "search/roulette.h"

#include <float.h>
#include <string.h>

#include "base/parallel.h"

enum { MAX_REDRAWS = 6, DRAWS_PER_TASK = 16384 };

void antloci_wheel_init(antloci_wheel *wheel, antloci_arena *arena, int32_t n_items)
{
    *wheel = (antloci_wheel){.n_items = n_items};
    wheel->weights = ANTLOCI_TAKE(arena, double, n_items);
    wheel->cumulative = ANTLOCI_TAKE(arena, double, n_items);
    wheel->guide = ANTLOCI_TAKE(arena, int32_t, (size_t)n_items + 2);
}

antloci_status antloci_wheel_load(antloci_wheel *wheel, const double *weights)
{
    int32_t n = wheel->n_items, positive = 0, valid = 1;
    double largest = 0, total = 0;
    for (int32_t i = 0; i < n; i++) {
        valid &= (weights[i] >= 0) & (weights[i] <= DBL_MAX);
        positive += weights[i] > 0;
        largest = weights[i] > largest ? weights[i] : largest;
    }
    if (!valid || !positive)
        return ANTLOCI_BAD_ARGUMENT;
    /* Scaled by a power of two, to where sums cannot overflow and tiny weights keep their bits. */
    int shift = 960 - ilogb(largest);
    double scale = ldexp(1, shift < 1000 ? shift : 1000);
    for (int32_t i = 0; i < n; i++) {
        double weight = weights[i] * scale;
        wheel->weights[i] = weight = weight < DBL_MIN && weights[i] > 0 ? DBL_MIN : weight;
        wheel->cumulative[i] = total += weight;
    }
    double slices = n / total;
    memset(wheel->guide, 0, ((size_t)n + 2) * sizeof *wheel->guide);
    for (int32_t i = 0; i < n - 1; i++)
        wheel->guide[(int64_t)(wheel->cumulative[i] * slices) + 1] = i + 1;
    for (int32_t slice = 1, first = 0; slice < n; slice++)
        wheel->guide[slice] = first = wheel->guide[slice] > first ? wheel->guide[slice] : first;
    wheel->n_positive = positive;
    wheel->version++;
    return ANTLOCI_OK;
}

antloci_ant *antloci_ants_init(const antloci_wheel *wheel, antloci_arena *arena, int count)
{
    antloci_ant *ants = ANTLOCI_TAKE(arena, antloci_ant, count);
    for (int i = 0; ants && i < count; i++) {
        ants[i].wheel = wheel;
        ants[i].is_gone = ANTLOCI_TAKE(arena, uint8_t, wheel->n_items);
        ants[i].gone = ANTLOCI_TAKE(arena, int32_t, wheel->n_items);
        ants[i].tree = ANTLOCI_TAKE(arena, double, 2 * (size_t)wheel->n_items);
    }
    return ants;
}

/* Parents are summed afresh, never adjusted, so a huge weight leaves no rounding error behind. */
static void set_leaf(antloci_ant *ant, int32_t item, double weight)
{
    size_t node = (size_t)ant->wheel->n_items + item;
    for (ant->tree[node] = weight; node > 1; node /= 2)
        ant->tree[node / 2] = weight += ant->tree[node ^ 1];
}

void antloci_ant_start(antloci_ant *ant, uint64_t seed, uint64_t index)
{
    if (ant->tree_version == ant->wheel->version)
        for (int32_t i = 0; i < ant->n_pruned; i++)
            set_leaf(ant, ant->gone[i], ant->wheel->weights[ant->gone[i]]);
    for (int32_t i = 0; i < ant->n_gone; i++)
        ant->is_gone[ant->gone[i]] = 0;
    ant->n_gone = ant->n_pruned = ant->uses_tree = 0;
    ant->random = antloci_stream(seed, index);
}

static int32_t take(antloci_ant *ant, int32_t item)
{
    ant->is_gone[item] = 1;
    return ant->gone[ant->n_gone++] = item;
}

void antloci_ant_exclude(antloci_ant *ant, int32_t item)
{
    if (item >= 0 && item < ant->wheel->n_items && !ant->is_gone[item])
        take(ant, item);
}

double antloci_ant_uniform(antloci_ant *ant)
{
    return antloci_random_uniform(&ant->random);
}

static int32_t draw_from_tree(antloci_ant *ant)
{
    size_t n = (size_t)ant->wheel->n_items, node = 1;
    double *tree = ant->tree;
    if (ant->tree_version != ant->wheel->version) {
        memcpy(tree + n, ant->wheel->weights, n * sizeof *tree);
        for (size_t parent = n - 1; parent > 0; parent--)
            tree[parent] = tree[2 * parent] + tree[2 * parent + 1];
        ant->tree_version = ant->wheel->version;
    }
    ant->uses_tree = 1;
    while (ant->n_pruned < ant->n_gone)
        set_leaf(ant, ant->gone[ant->n_pruned++], 0);
    if (tree[1] == 0)
        return -1;
    for (double point = antloci_random_uniform(&ant->random) * tree[1]; node < n;) {
        double left = tree[2 * node];
        int right = (point >= left) & (tree[2 * node + 1] > 0);
        point -= left * right;
        node = 2 * node + right;
    }
    return take(ant, (int32_t)(node - n));
}

int32_t antloci_ant_draw(antloci_ant *ant)
{
    const antloci_wheel *wheel = ant->wheel;
    int32_t last = wheel->n_items - 1;
    for (int tries = 0; tries < MAX_REDRAWS && !ant->uses_tree; tries++) {
        double share = antloci_random_uniform(&ant->random);
        double point = share * wheel->cumulative[last];
        int32_t item = wheel->guide[(int32_t)(share * wheel->n_items)];
        while (item < last && wheel->cumulative[item] <= point)
            item++;
        if (!ant->is_gone[item] && wheel->weights[item] > 0)
            return take(ant, item);
    }
    return draw_from_tree(ant);
}

int32_t antloci_ant_draw_between(antloci_ant *ant, int32_t first, int32_t end)
{
    const double *weights = ant->wheel->weights;
    first = first > 0 ? first : 0;
    end = end < ant->wheel->n_items ? end : ant->wheel->n_items;
    double total = 0;
    for (int32_t i = first; i < end; i++)
        total += ant->is_gone[i] ? 0 : weights[i];
    double point = antloci_random_uniform(&ant->random) * total;
    int32_t item = -1;
    for (int32_t i = first; i < end && point >= 0; i++)
        if (!ant->is_gone[i] && weights[i] > 0)
            point -= weights[item = i];
    return item < 0 ? -1 : take(ant, item);
}

typedef struct sampling {
    antloci_ant *ants;
    int32_t *subsets, size;
    int64_t count, rows_per_task;
    uint64_t seed;
} sampling;

static antloci_status sample_rows(void *data, int64_t task, int thread)
{
    const sampling *job = data;
    int64_t first = task * job->rows_per_task;
    for (int64_t row = first; row < first + job->rows_per_task && row < job->count; row++) {
        antloci_ant_start(job->ants + thread, job->seed, (uint64_t)row);
        for (int32_t i = 0; i < job->size; i++)
            job->subsets[row * job->size + i] = antloci_ant_draw(job->ants + thread);
    }
    return ANTLOCI_OK;
}

antloci_status antloci_sample_subsets(const antloci_context *context, const double *weights,
                                      int32_t n_items, int32_t size, int64_t count, uint64_t seed,
                                      int32_t *subsets)
{
    if (!weights || !subsets || n_items < 1 || size < 1 || count < 0)
        return ANTLOCI_BAD_ARGUMENT;
    antloci_arena arena = {0};
    antloci_wheel wheel;
    antloci_wheel_init(&wheel, &arena, n_items);
    sampling job = {antloci_ants_init(&wheel, &arena, antloci_threads(context)),
                    subsets,
                    size,
                    count,
                    DRAWS_PER_TASK / size + 1,
                    seed};
    antloci_status status = arena.failed ? ANTLOCI_NO_MEMORY : antloci_wheel_load(&wheel, weights);
    if (!status && wheel.n_positive < size)
        status = ANTLOCI_BAD_ARGUMENT;
    if (!status)
        status = antloci_parallel_for(context, (count + job.rows_per_task - 1) / job.rows_per_task,
                                      sample_rows, &job);
    antloci_arena_free(&arena);
    return status;
}
