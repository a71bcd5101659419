/* The archive of an extinction search: the front of everything that it has evaluated. */
#include <math.h>

#include "search/pareto/pareto.h"

antloci_archive antloci_archive_create(antloci_arena *arena,
                                       const antloci_extinction_options *options)
{
    size_t rows = (size_t)options->archive + (size_t)options->population;
    antloci_archive archive = {.options = options};
    archive.subsets = ANTLOCI_TAKE(arena, int32_t, options->max_size *rows);
    archive.objectives = ANTLOCI_TAKE(arena, double, options->n_objectives *rows);
    archive.dropped = ANTLOCI_TAKE(arena, int32_t, rows);
    archive.room = ANTLOCI_TAKE(arena, double, rows);
    archive.sorted = ANTLOCI_TAKE(arena, antloci_keyed, rows);
    archive.spare = ANTLOCI_TAKE(arena, antloci_keyed, rows);
    return archive;
}

static void store(antloci_archive *archive, size_t row, const int32_t *subset,
                  const double *objectives)
{
    size_t size = (size_t)archive->options->max_size, m = (size_t)archive->options->n_objectives;
    memmove(archive->subsets + row * size, subset, size * sizeof *subset);
    memmove(archive->objectives + row * m, objectives, m * sizeof *objectives);
}

/* Whether a member is at least as good in every objective. */
static int covered(const antloci_archive *archive, const double *objectives)
{
    size_t m = (size_t)archive->options->n_objectives;
    for (size_t row = 0; row < (size_t)archive->count; row++) {
        size_t objective = 0;
        while (objective < m && archive->objectives[row * m + objective] <= objectives[objective])
            objective++;
        if (objective == m)
            return 1;
    }
    return 0;
}

static void remove_dropped(antloci_archive *archive)
{
    size_t size = (size_t)archive->options->max_size, m = (size_t)archive->options->n_objectives;
    size_t kept = 0;
    for (size_t row = 0; row < (size_t)archive->count; row++)
        if (!archive->dropped[row])
            store(archive, kept++, archive->subsets + row * size, archive->objectives + row * m);
    archive->count = (int32_t)kept;
}

/* Drops the members with the least room between their neighbours. The extremes have most. */
static void drop_most_crowded(antloci_archive *archive)
{
    size_t count = (size_t)archive->count, m = (size_t)archive->options->n_objectives;
    antloci_keyed *sorted = archive->sorted;
    memset(archive->room, 0, count * sizeof *archive->room);
    for (size_t objective = 0; objective < m; objective++) {
        for (size_t row = 0; row < count; row++)
            sorted[row] = (antloci_keyed){archive->objectives[row * m + objective], (int32_t)row};
        antloci_sort_keyed(sorted, archive->spare, count);
        double range = sorted[count - 1].key - sorted[0].key;
        for (size_t i = 1; i + 1 < count && range > 0 && isfinite(range); i++)
            archive->room[sorted[i].index] += (sorted[i + 1].key - sorted[i - 1].key) / range;
        archive->room[sorted[0].index] = archive->room[sorted[count - 1].index] = INFINITY;
    }
    for (size_t row = 0; row < count; row++)
        sorted[row] = (antloci_keyed){-archive->room[row], (int32_t)row};
    antloci_sort_keyed(sorted, archive->spare, count);
    for (size_t i = 0; i < count; i++)
        archive->dropped[sorted[i].index] = i >= (size_t)archive->options->archive;
    remove_dropped(archive);
}

antloci_status antloci_archive_offer(const antloci_context *context, antloci_archive *archive,
                                     const int32_t *subsets, const double *objectives,
                                     int32_t count, int *gained)
{
    size_t size = (size_t)archive->options->max_size, m = (size_t)archive->options->n_objectives;
    int32_t before = archive->count;
    for (size_t i = 0; i < (size_t)count; i++)
        if (objectives[i * m] < INFINITY && !covered(archive, objectives + i * m))
            store(archive, (size_t)archive->count++, subsets + i * size, objectives + i * m);
    *gained = archive->count > before;
    if (!*gained)
        return ANTLOCI_OK;
    antloci_status status = antloci_dominance(context, archive->objectives, archive->count,
                                              (int32_t)m, ANTLOCI_DOMINANCE_ANY, archive->dropped);
    if (status)
        return status;
    remove_dropped(archive);
    if (archive->count > archive->options->archive)
        drop_most_crowded(archive);
    return ANTLOCI_OK;
}
