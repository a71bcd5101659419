#include "antloci/pareto.h"
#include "base/random.h"
#include "tests/harness.h"

enum { POINTS = 700, MOST_OBJECTIVES = 3, ITEMS = 30, SIZE = 4 };

static int dominates(const double *a, const double *b, int m)
{
    int better = 0;
    for (int i = 0; i < m; i++) {
        if (a[i] > b[i])
            return 0;
        better |= a[i] < b[i];
    }
    return better;
}

static antloci_status measures_match_their_definitions(void)
{
    static double points[POINTS * MOST_OBJECTIVES];
    antloci_random random = antloci_stream(1, 0);
    for (int i = 0; i < POINTS * MOST_OBJECTIVES; i++)
        points[i] = antloci_random_below(&random, 14);
    int32_t found[MOST_OBJECTIVES][3][POINTS];
    for (int m = 1; m <= MOST_OBJECTIVES; m++)
        for (int measure = 0; measure < 3; measure++) {
            antloci_status status = antloci_dominance(&(antloci_context){.threads = 2}, points,
                                                      POINTS, m, measure, found[m - 1][measure]);
            if (status)
                return status;
        }
    for (int m = 1; m <= MOST_OBJECTIVES; m++)
        for (int i = 0; i < POINTS; i++) {
            int32_t count = 0, rank = 0, *ranks = found[m - 1][ANTLOCI_DOMINANCE_RANK];
            for (int j = 0; j < POINTS; j++)
                if (dominates(points + j * m, points + i * m, m))
                    count++, rank = ranks[j] >= rank ? ranks[j] + 1 : rank;
            CHECK(found[m - 1][ANTLOCI_DOMINANCE_COUNT][i] == count && ranks[i] == rank);
            CHECK(found[m - 1][ANTLOCI_DOMINANCE_ANY][i] == (count > 0));
        }
    return ANTLOCI_OK;
}

static antloci_status size_and_loss(void *data, int32_t *subsets, int32_t count, double *objectives)
{
    (void)data;
    for (int i = 0; i < count; i++, objectives += 2) {
        objectives[0] = objectives[1] = 0;
        for (int j = 0; j < SIZE && subsets[i * SIZE + j] >= 0; j++)
            objectives[0]++, objectives[1] -= subsets[i * SIZE + j];
    }
    return ANTLOCI_OK;
}

static int32_t subsets[SIZE * SIZE];
static double objectives[SIZE * 2];
static antloci_extinction_result result = {.subsets = subsets, .objectives = objectives};

static antloci_status search(int32_t generations, int32_t archive)
{
    antloci_extinction_options options;
    antloci_extinction_defaults(&options, ITEMS, SIZE, 2);
    options.generations = generations, options.archive = archive;
    return antloci_extinction_run(NULL, &options, size_and_loss, NULL, &result);
}

static antloci_status short_search_with_a_full_archive(void)
{
    antloci_status status = search(3, 2);
    CHECK(status || result.count == 2);
    return status;
}

int main(void)
{
    check_survives_failed_allocations(measures_match_their_definitions);
    check_survives_failed_allocations(short_search_with_a_full_archive);

    CHECK(search(100, SIZE) == ANTLOCI_OK && result.count == SIZE);
    for (int i = 0; i < SIZE; i++) {
        double size = objectives[2 * i];
        CHECK(-objectives[2 * i + 1] == size * ITEMS - size * (size + 1) / 2);
    }
    CHECK(search(-1, SIZE) == ANTLOCI_BAD_ARGUMENT);
    CHECK(antloci_dominance(NULL, (double[]){NAN}, 1, 1, 0, subsets) == ANTLOCI_BAD_SCORE);
    return 0;
}
