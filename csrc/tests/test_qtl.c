#include "antloci/qtl.h"
#include "qtl/pairs.h"
#include "tests/harness.h"

enum { N = 37, POSITIONS = 3, PERMUTATIONS = 21 };

static int8_t calls[N * 2];
static const double POSITION[POSITIONS] = {0, 10, 20};
static const int32_t MARKER_AT[POSITIONS] = {0, -1, 1};
static antloci_chromosome chromosome = {.kind = ANTLOCI_BACKCROSS,
                                        .n_individuals = N,
                                        .n_markers = 2,
                                        .n_positions = POSITIONS,
                                        .calls = calls,
                                        .positions = POSITION,
                                        .marker_at = MARKER_AT};
static double probabilities[POSITIONS * 2 * N], transitions[(POSITIONS - 1) * 4 * N], trait[N];
static double lod[POSITIONS * POSITIONS], additive[POSITIONS * POSITIONS], maxima[2 * PERMUTATIONS];
static antloci_qtl_model model = {
    .n_individuals = N, .n_positions = POSITIONS, .n_states = 2, .probabilities = probabilities};
static antloci_qtl_permutations permutations = {.seed = 5, .count = PERMUTATIONS};

static antloci_status run_probabilities(void)
{
    return antloci_genotype_probabilities(NULL, &chromosome, probabilities, transitions);
}

static antloci_status run_scan(void)
{
    return antloci_qtl_scan(NULL, &model, trait, 1, &permutations, lod, maxima);
}

static antloci_status run_pairs(void)
{
    antloci_pairs pairs = {&model, NULL, transitions, lod, additive, maxima};
    return antloci_pair_scan(NULL, &pairs, trait, &permutations);
}

static void a_midpoint_follows_both_flanking_markers(void)
{
    check_survives_failed_allocations(run_probabilities);
    double r = (1 - exp(-0.2)) / 2;
    CHECK_NEAR(probabilities[3 * N], r * r / (r * r + (1 - r) * (1 - r)), 1e-12); /* AA and AA */
    CHECK_NEAR(probabilities[3 * N + 1], 0.5, 1e-12);                             /* AB and AA */
}

static void lod_at_a_typed_marker_compares_two_groups(void)
{
    double sizes[2] = {0}, sums[2] = {0};
    for (int i = 0; i < N; i++) {
        sizes[calls[2 * i]]++;
        sums[calls[2 * i]] += trait[i];
    }
    double squares[3], likelihood[3];
    for (int g = 0; g < 3; g++) {
        double size = g < 2 ? sizes[g] : N, p = (g < 2 ? sums[g] : sums[0] + sums[1]) / size;
        squares[g] = size * p * (1 - p);
        likelihood[g] = size * (p * log10(p) + (1 - p) * log10(1 - p));
    }
    for (int way = 0; way < 4; way++) {
        model.method = way % 2;
        model.binary = way / 2;
        check_survives_failed_allocations(run_scan);
        CHECK_NEAR(lod[0],
                   model.binary ? likelihood[0] + likelihood[1] - likelihood[2]
                                : N / 2.0 * log10(squares[2] / (squares[0] + squares[1])),
                   1e-6);
    }
    model.method = model.binary = 0;
}

static void a_second_qtl_and_its_interaction_only_add(void)
{
    CHECK(!run_scan());
    double single = lod[0];
    check_survives_failed_allocations(run_pairs);
    CHECK(additive[2] > single && lod[2] > additive[2]);
    CHECK(maxima[0] >= maxima[PERMUTATIONS] && maxima[PERMUTATIONS] > 0);
}

static void bad_arguments_are_refused(void)
{
    int32_t strata[N] = {N};
    permutations.strata = strata;
    CHECK(run_scan() == ANTLOCI_BAD_ARGUMENT);
    permutations.strata = NULL;
    trait[3] = NAN;
    CHECK(run_scan() == ANTLOCI_BAD_ARGUMENT);
    trait[3] = 0;
    probabilities[5] = -0.1;
    CHECK(run_scan() == ANTLOCI_BAD_ARGUMENT);
    calls[7] = 5;
    CHECK(run_probabilities() == ANTLOCI_BAD_ARGUMENT);
    CHECK(antloci_qtl_scan(NULL, NULL, trait, 1, NULL, lod, NULL) == ANTLOCI_BAD_ARGUMENT);
}

int main(void)
{
    for (int i = 0; i < N; i++) {
        calls[2 * i] = (int8_t)(i % 2);
        calls[2 * i + 1] = (int8_t)(i % 4 > 1);
        trait[i] = (i % 2) ^ (i % 5 == 0);
    }
    a_midpoint_follows_both_flanking_markers();
    lod_at_a_typed_marker_compares_two_groups();
    a_second_qtl_and_its_interaction_only_add();
    bad_arguments_are_refused();
    return 0;
}
