#include <string.h>

#include "antloci/pedigree.h"
#include "pedigree/local_gains.h"
#include "tests/harness.h"

/* A sire, two dams, their three offspring, and the offspring of two half sibs. */
enum { ANIMALS = 7, LOCI = 11 };
static const int32_t SIRE[ANIMALS] = {-1, -1, -1, 0, 0, 0, 3},
                     DAM[ANIMALS] = {-1, -1, -1, 1, 2, 2, 4};
static const antloci_pedigree PEDIGREE = {ANIMALS, SIRE, DAM, NULL};
static const antloci_context THREADS = {.threads = 3};

static const int32_t GENOTYPED[3] = {0, 1, 4};
static int8_t observed[3][LOCI];
static const antloci_calls CALLS = {3, LOCI, GENOTYPED, *observed, 0};
static double frequency[LOCI], position[LOCI];
static float probabilities[ANIMALS][LOCI][3];

static antloci_status sorts_parents_first(void)
{
    int32_t sire[3] = {2, -1, 1}, dam[3] = {-1, -1, -1}, order[3];
    antloci_pedigree unsorted = {3, sire, dam, NULL};
    antloci_status status = antloci_pedigree_order(&unsorted, order);
    CHECK(status || (order[0] == 1 && order[1] == 2 && order[2] == 0));
    return status;
}

static antloci_status relates_half_sibs(void)
{
    double inbreeding[ANIMALS], column[ANIMALS] = {[3] = 1};
    antloci_status status = antloci_inbreeding(&THREADS, &PEDIGREE, inbreeding);
    if (status)
        return status;
    CHECK(antloci_relationship_product(&PEDIGREE, inbreeding, 1, column) == ANTLOCI_OK);
    CHECK(inbreeding[6] == 0.125 && column[4] == 0.25);
    return status;
}

/* Animal 3 is the offspring of opposite homozygotes. */
static antloci_status found_the_heterozygote(antloci_status status)
{
    for (int locus = 0; !status && locus < LOCI; locus++)
        CHECK_NEAR(probabilities[3][locus][1], 1, 1e-3);
    memset(probabilities, 0, sizeof probabilities);
    return status;
}

static antloci_status peels_unlinked_loci(void)
{
    antloci_peel_result result = {.probabilities = **probabilities};
    antloci_status status = antloci_peel(&THREADS, &PEDIGREE, &CALLS, NULL, &result);
    CHECK(status || result.all_converged);
    return found_the_heterozygote(status);
}

static antloci_status peels_linked_loci(void)
{
    antloci_peel_options options = {.position = position, .error_rate = 1e-4};
    antloci_peel_result result = {.probabilities = **probabilities};
    return found_the_heterozygote(antloci_peel(&THREADS, &PEDIGREE, &CALLS, &options, &result));
}

/* Four full sibs with no copy show that their ungenotyped sire is no homozygote for it. */
static antloci_status peels_a_sibship(void)
{
    antloci_pedigree family = {6, (int32_t[]){-1, -1, 0, 0, 0, 0}, (int32_t[]){-1, -1, 1, 1, 1, 1},
                               NULL};
    antloci_calls sibs = {4, LOCI, (int32_t[]){2, 3, 4, 5}, (int8_t[4 * LOCI]){0}, 0};
    antloci_peel_options options = {.frequency = frequency, .position = position};
    antloci_peel_result result = {.probabilities = **probabilities};
    antloci_status status = antloci_peel(&THREADS, &family, &sibs, &options, &result);
    CHECK(status || (result.linked && probabilities[0][LOCI - 1][2] < 1e-4));
    return status;
}

static antloci_status samples_by_gibbs(void)
{
    return found_the_heterozygote(
        antloci_gibbs_sample(&THREADS, &PEDIGREE, &CALLS, frequency, 50, 5, 1, **probabilities));
}

static antloci_status evaluates_a_full_plan(void)
{
    uint8_t all[ANIMALS] = {1, 1, 1, 1, 1, 1, 1};
    antloci_locus_tally tallies[20];
    /* One thread, since the harness counts allocations without a lock. */
    antloci_status status =
        antloci_evaluate_plan(NULL, &PEDIGREE, all, NULL, 0.3, 20, 1, 1, tallies);
    CHECK(status || (tallies[19].both_known == ANIMALS && tallies[19].benefit == 2 * ANIMALS));
    return status;
}

static int method;

static antloci_status chooses_the_sire(void)
{
    int32_t animals[2];
    double gains[2];
    uint8_t genotyped[ANIMALS] = {[1] = 1}, candidates[ANIMALS] = {1, 0, 1};
    antloci_plan_request request = {.budget = 1, .genotyped = genotyped, .candidates = candidates};
    antloci_plan plan = {animals, gains, .capacity = 2};
    antloci_status status =
        method == 0   ? antloci_plan_variance(&THREADS, &PEDIGREE, &request, &plan)
        : method == 1 ? antloci_plan_alleles(&THREADS, &PEDIGREE, &request, 0.3, 3, 1, &plan)
                      : antloci_plan_published(&THREADS, &PEDIGREE, &request, 0.3, 200, 1, &plan);
    CHECK(status || (plan.length == 1 && animals[0] == 0));
    return status;
}

/* No loops: full sibs 2 and 3, their half sib 4, and a selfed line 5, 6 and 7 from animal 2. */
static antloci_status finds_local_gains_exactly_without_loops(void)
{
    antloci_pedigree tree = {8, (int32_t[]){-1, -1, 0, 0, 0, 2, 5, 5},
                             (int32_t[]){-1, -1, 1, 1, -1, 2, 5, 5}, NULL};
    int32_t animals[4] = {6, 3, 0, 2};
    double inbreeding[8] = {[5] = 0.5, 0.75, 0.75}, variance[8], gains[4], total = 9;
    uint8_t targets[8] = {1, 0, 1, 1, 1, 1, 1, 1}, nobody[8] = {0};
    antloci_plan_request request = {.budget = 4, .targets = targets, .inbreeding = inbreeding};
    antloci_plan plan = {animals, gains, .capacity = 4, .length = 4};
    antloci_status status = antloci_variance_gains(NULL, &tree, &request, &plan);
    if (status)
        return status;
    for (int32_t i = 0; i < 8; i++)
        variance[i] = mendelian_variance(&tree, inbreeding, i);
    antloci_arena arena = {0};
    antloci_local_gains *local = antloci_local_start(&arena, &tree, &request, variance, nobody);
    for (int slot = 0; local && slot < 4; slot++) {
        double best = antloci_local_gain(local, antloci_local_best(local, 0));
        for (int32_t i = 0; i < 8; i++)
            CHECK(antloci_local_gain(local, i) <= 1.03 * best);
        CHECK_NEAR(antloci_local_gain(local, animals[slot]) / total / gains[slot], 1, 0.01);
        antloci_local_learn(local, animals[slot]);
    }
    antloci_arena_free(&arena);
    return local ? ANTLOCI_OK : ANTLOCI_NO_MEMORY;
}

static int stop_at_once(void *data, double done)
{
    (void)data, (void)done;
    return 1;
}

static void refuses_bad_arguments(void)
{
    antloci_peel_result result = {.probabilities = **probabilities};
    antloci_pedigree own_parent = {1, (int32_t[]){0}, (int32_t[]){-1}, NULL};
    antloci_calls twice = {2, 1, (int32_t[]){1, 1}, *observed, 0};
    antloci_peel_options falling = {.position = (double[LOCI]){1}};
    CHECK(antloci_peel(NULL, &own_parent, &CALLS, NULL, &result) == ANTLOCI_BAD_ARGUMENT);
    CHECK(antloci_peel(NULL, &PEDIGREE, &twice, NULL, &result) == ANTLOCI_BAD_ARGUMENT);
    CHECK(antloci_peel(NULL, &PEDIGREE, &CALLS, &falling, &result) == ANTLOCI_BAD_ARGUMENT);
    CHECK(antloci_plan_variance(NULL, &PEDIGREE, NULL, NULL) == ANTLOCI_BAD_ARGUMENT);
    CHECK(antloci_pedigree_order(&own_parent, (int32_t[1]){0}) == ANTLOCI_BAD_ARGUMENT);
    antloci_context stopping = {.poll = stop_at_once};
    CHECK(antloci_peel(&stopping, &PEDIGREE, &CALLS, NULL, &result) == ANTLOCI_CANCELLED);
}

int main(void)
{
    for (int locus = 0; locus < LOCI; locus++) {
        observed[0][locus] = 2;
        observed[2][locus] = locus % 2 ? 1 : 9;
        frequency[locus] = 0.5;
        position[locus] = locus / 2;
    }
    check_survives_failed_allocations(sorts_parents_first);
    check_survives_failed_allocations(relates_half_sibs);
    check_survives_failed_allocations(peels_unlinked_loci);
    check_survives_failed_allocations(peels_linked_loci);
    check_survives_failed_allocations(peels_a_sibship);
    check_survives_failed_allocations(samples_by_gibbs);
    check_survives_failed_allocations(evaluates_a_full_plan);
    for (method = 0; method < 3; method++)
        check_survives_failed_allocations(chooses_the_sire);
    check_survives_failed_allocations(finds_local_gains_exactly_without_loops);
    refuses_bad_arguments();
    return 0;
}
