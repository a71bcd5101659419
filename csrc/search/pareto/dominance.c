/* Dominance counts and ranks.
 *
 * In lexicographic order, only earlier points can dominate a point, and one does if it is different
 * and no worse in objectives 1 and up. Repeats of a point take the result of the first. */
#include <math.h>

#include "base/parallel.h"
#include "search/pareto/pareto.h"

enum { WORDS = ANTLOCI_BLOCK_WORDS, POINTS = ANTLOCI_BLOCK_POINTS, POINTS_PER_TASK = 8192 };

typedef struct ranking {
    const antloci_context *context;
    antloci_arena arena;
    int32_t n, m, measure;
    antloci_keyed *sorted, *spare;
    double *points;  /* n x m, in lexicographic order */
    int32_t *result; /* in the same order */
    uint8_t *repeat; /* the point equals the one before */
    /* With three objectives or more: the present block, and the points that wait after it. */
    antloci_point_block block;
    int32_t *waiting, n_waiting;
} ranking;

static void sort_by(ranking *r, const double *objectives, int32_t objective, int32_t first,
                    int32_t end)
{
    for (int32_t i = first; i < end; i++)
        r->sorted[i].key = objectives[(size_t)r->sorted[i].index * r->m + objective];
    antloci_sort_keyed(r->sorted + first, r->spare, (size_t)(end - first));
    for (int32_t i = first + 1; i < end; i++)
        r->repeat[i] = r->sorted[i].key == r->sorted[i - 1].key;
}

/* Each objective in turn orders the runs that all earlier ones left tied. */
static void sort_points(ranking *r, const double *objectives)
{
    for (int32_t i = 0; i < r->n; i++)
        r->sorted[i].index = i, r->repeat[i] = i > 0;
    for (int32_t objective = 0; objective < r->m; objective++)
        for (int32_t first = 0, end; first < r->n; first = end) {
            for (end = first + 1; end < r->n && r->repeat[end];)
                end++;
            if (end - first > 1)
                sort_by(r, objectives, objective, first, end);
        }
    for (size_t i = 0, m = (size_t)r->m; i < (size_t)r->n; i++)
        for (size_t objective = 0; objective < m; objective++)
            r->points[i * m + objective] = objectives[r->sorted[i].index * m + objective];
}

/* The second of two objectives. With one, all points tie in it. */
static double second(const ranking *r, int32_t point)
{
    return r->m == 2 ? r->points[2 * (size_t)point + 1] : 0;
}

/* Counts the earlier points with no larger a second objective, in a Fenwick tree. */
static void count_in_plane(ranking *r)
{
    size_t n = (size_t)r->n;
    antloci_keyed *by_second = ANTLOCI_TAKE(&r->arena, antloci_keyed, n);
    int32_t *tree = ANTLOCI_TAKE(&r->arena, int32_t, n + 1);
    if (r->arena.failed)
        return;
    for (int32_t i = 0; i < r->n; i++)
        by_second[i] = (antloci_keyed){second(r, i), i};
    antloci_sort_keyed(by_second, r->spare, n);
    for (size_t i = 0; i < n; i++) {
        size_t point = (size_t)by_second[i].index;
        int32_t count = 0;
        for (size_t node = point; node; node &= node - 1)
            count += tree[node];
        r->result[point] = count;
        for (size_t node = point + 1; node <= n; node += node & -node)
            tree[node]++;
    }
}

/* A point joins the first front whose least second objective is above its own. */
static void rank_in_plane(ranking *r)
{
    antloci_keyed *least = r->spare;
    int32_t fronts = 0, most = r->measure == ANTLOCI_DOMINANCE_ANY ? 1 : r->n;
    for (int32_t i = 0; i < r->n; i++) {
        if (r->repeat[i])
            continue;
        double value = second(r, i);
        int32_t rank = 0, span = fronts;
        for (; span > 1; span -= span / 2)
            rank += span / 2 & -(least[rank + span / 2 - 1].key <= value);
        rank += span && least[rank].key <= value;
        r->result[i] = rank;
        if (rank < most) {
            least[rank].key = value;
            fronts += rank == fronts;
        }
    }
}

static void compare_within_block(ranking *r, const int32_t *members, int32_t count)
{
    size_t m = (size_t)r->m;
    for (int32_t i = 1; i < count; i++) {
        const double *point = r->points + members[i] * m;
        int32_t result = r->result[members[i]];
        for (int32_t j = 0; j < i; j++) {
            const double *other = r->points + members[j] * m;
            int32_t dominates = 1;
            for (size_t objective = 1; objective < m; objective++)
                dominates &= other[objective] <= point[objective];
            int32_t rank = (r->result[members[j]] + 1) & -dominates;
            if (r->measure == ANTLOCI_DOMINANCE_COUNT)
                result += dominates;
            else
                result = rank > result ? rank : result;
        }
        r->result[members[i]] = result;
    }
}

static void index_block(ranking *r, const int32_t *members)
{
    antloci_keyed by_rank[POINTS], by_value[POINTS];
    for (int32_t i = 0; i < POINTS; i++)
        by_rank[i] = (antloci_keyed){-r->result[members[i]], members[i]};
    antloci_sort_keyed(by_rank, r->spare, POINTS);
    for (int32_t bit = 0; bit < POINTS; bit++)
        r->block.ranks[bit] = r->result[by_rank[bit].index];
    for (size_t objective = 1, m = (size_t)r->m; objective < m; objective++) {
        for (int32_t bit = 0; bit < POINTS; bit++)
            by_value[bit] = (antloci_keyed){r->points[by_rank[bit].index * m + objective], bit};
        antloci_sort_keyed(by_value, r->spare, POINTS);
        uint64_t *mask = r->block.masks + objective * (POINTS + 1) * WORDS;
        for (int32_t i = 0; i < POINTS; i++, mask += WORDS) {
            r->block.values[objective * POINTS + i] = by_value[i].key;
            memcpy(mask + WORDS, mask, WORDS * sizeof *mask);
            mask[WORDS + by_value[i].index / 64] |= (uint64_t)1 << by_value[i].index % 64;
        }
    }
}

static antloci_status apply_block(void *data, int64_t task, int thread)
{
    (void)thread;
    ranking *r = data;
    int32_t first = (int32_t)task * POINTS_PER_TASK, left = r->n_waiting - first;
    ANTLOCI_DISPATCH(r->context, antloci_apply_block)(
        &r->block, r->points, r->waiting + first, left < POINTS_PER_TASK ? left : POINTS_PER_TASK,
        r->result);
    return ANTLOCI_OK;
}

static antloci_status compare_by_blocks(ranking *r)
{
    size_t indexed = r->n > POINTS ? (size_t)r->m : 0;
    r->block.n_objectives = r->m, r->block.measure = r->measure;
    r->block.values = ANTLOCI_TAKE(&r->arena, double, POINTS *indexed);
    r->block.masks = ANTLOCI_TAKE(&r->arena, uint64_t, indexed *(POINTS + 1) * WORDS);
    r->waiting = ANTLOCI_TAKE(&r->arena, int32_t, r->n);
    if (r->arena.failed)
        return ANTLOCI_NO_MEMORY;
    for (int32_t i = 0; i < r->n; i++)
        if (r->measure == ANTLOCI_DOMINANCE_COUNT || !r->repeat[i])
            r->waiting[r->n_waiting++] = i;

    while (r->n_waiting > POINTS) {
        compare_within_block(r, r->waiting, POINTS);
        index_block(r, r->waiting);
        r->waiting += POINTS, r->n_waiting -= POINTS;
        double left = (double)r->n_waiting / r->n, done = 1 - left * left;
        antloci_status status = antloci_parallel_span(
            r->context, (r->n_waiting - 1) / POINTS_PER_TASK + 1, apply_block, r, done, done);
        if (status)
            return status;
        if (r->measure == ANTLOCI_DOMINANCE_ANY) {
            /* Whatever a dominated point dominates, its own dominator does too. */
            int32_t kept = 0;
            for (int32_t i = 0; i < r->n_waiting; i++)
                if (!r->result[r->waiting[i]])
                    r->waiting[kept++] = r->waiting[i];
            r->n_waiting = kept;
        }
    }
    compare_within_block(r, r->waiting, r->n_waiting);
    return ANTLOCI_OK;
}

static antloci_status rank_points(ranking *r, const double *objectives, int32_t *result)
{
    antloci_status status = ANTLOCI_OK;
    sort_points(r, objectives);
    if (r->m > 2)
        status = compare_by_blocks(r);
    else if (r->measure == ANTLOCI_DOMINANCE_COUNT)
        count_in_plane(r);
    else
        rank_in_plane(r);
    for (int32_t i = 0, value = 0; i < r->n; i++) {
        value = r->repeat[i] ? value : r->result[i];
        result[r->sorted[i].index] = r->measure == ANTLOCI_DOMINANCE_ANY ? value > 0 : value;
    }
    return r->arena.failed ? ANTLOCI_NO_MEMORY : status;
}

antloci_status antloci_dominance(const antloci_context *context, const double *objectives,
                                 int32_t n_points, int32_t n_objectives, int32_t measure,
                                 int32_t *result)
{
    if (n_points < 0 || n_objectives < 1 || (n_points && (!objectives || !result)) ||
        measure < ANTLOCI_DOMINANCE_COUNT || measure > ANTLOCI_DOMINANCE_ANY)
        return ANTLOCI_BAD_ARGUMENT;
    size_t n = (size_t)n_points, cells = n * (size_t)n_objectives;
    for (size_t i = 0; i < cells; i++)
        if (isnan(objectives[i]))
            return ANTLOCI_BAD_SCORE;

    ranking r = {.context = context, .n = n_points, .m = n_objectives, .measure = measure};
    r.sorted = ANTLOCI_TAKE(&r.arena, antloci_keyed, n);
    r.spare = ANTLOCI_TAKE(&r.arena, antloci_keyed, n);
    r.points = ANTLOCI_TAKE(&r.arena, double, cells);
    r.result = ANTLOCI_TAKE(&r.arena, int32_t, n);
    r.repeat = ANTLOCI_TAKE(&r.arena, uint8_t, n);
    antloci_status status =
        r.arena.failed ? ANTLOCI_NO_MEMORY : rank_points(&r, objectives, result);
    antloci_arena_free(&r.arena);
    return status;
}
