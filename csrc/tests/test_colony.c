#include <string.h>

#include "antloci.h"
#include "tests/harness.h"

enum { ITEMS = 60, SIZE = 4 };

static double sum_of_items(void *data, const antloci_subset *subset)
{
    (void)data;
    double sum = 0;
    for (int i = 0; i < subset->length; i++) {
        sum += subset->items[i];
        if (subset->credit)
            subset->credit[i] = subset->items[i];
    }
    return sum;
}

static antloci_status search(const antloci_context *context, int member_credit,
                             antloci_colony_result *result)
{
    antloci_colony_options options;
    antloci_colony_defaults(&options, ITEMS, SIZE);
    options.swaps = 20;
    antloci_colony_problem problem = {.score = sum_of_items, .member_credit = member_credit};
    return antloci_colony_run(context, &options, &problem, result);
}

static antloci_status finds_the_largest_items(void)
{
    int32_t best[SIZE], expected[SIZE] = {56, 57, 58, 59};
    antloci_colony_result result = {.best = best};
    antloci_status status = search(&(antloci_context){.threads = 3}, 0, &result);
    CHECK(status || (!memcmp(best, expected, sizeof best) && result.score == 230));
    return status;
}

static void second_layer_is_each_members_own_credit(void)
{
    int32_t best[SIZE];
    double mean[ITEMS];
    antloci_colony_result result = {.best = best, .mean_score = mean};
    CHECK(search(NULL, 1, &result) == ANTLOCI_OK);
    for (int item = 0; item < ITEMS; item++)
        CHECK_NEAR(mean[item], item, 1e-9);
}

static int stop_at_once(void *data, double done)
{
    (void)data, (void)done;
    return 1;
}

static antloci_status samples_every_positive_item(void)
{
    double weights[4] = {1e300, 0, 1e-300, 1};
    int32_t drawn[3];
    antloci_status status = antloci_sample_subsets(NULL, weights, 4, 3, 1, 7, drawn);
    CHECK(status || (drawn[0] == 0 && drawn[1] == 3 && drawn[2] == 2));
    return status;
}

int main(void)
{
    check_survives_failed_allocations(finds_the_largest_items);
    check_survives_failed_allocations(samples_every_positive_item);
    second_layer_is_each_members_own_credit();

    int32_t best[SIZE];
    antloci_colony_result result = {.best = best};
    CHECK(search(&(antloci_context){.poll = stop_at_once}, 0, &result) == ANTLOCI_CANCELLED);
    CHECK(antloci_colony_run(NULL, NULL, NULL, &result) == ANTLOCI_BAD_ARGUMENT);
    return 0;
}
