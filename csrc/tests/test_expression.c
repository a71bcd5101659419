#include "expression/multinomial.h"
#include "expression/panel.h"
#include "expression/probit.h"
#include "tests/harness.h"

enum { SAMPLES = 6, GENES = 11, MARKER = 9, PARTNER = 3 };

static const double SIGN[SAMPLES] = {1, -1, -1, -1, 1, -1};
static const antloci_context THREE_THREADS = {.threads = 3};

static antloci_status intercept_alone_gives_the_share_of_the_class(void)
{
    double intercept;
    antloci_class_data data = {.samples = SAMPLES, .sign = SIGN, .penalty = 1};
    antloci_status status = antloci_fit_probit(NULL, &data, &intercept);
    CHECK(status || fabs(0.5 * erfc(-intercept / sqrt(2)) - 2.0 / 6) < 1e-8);
    return status;
}

/* Copies of a gene share its slope, so their sum is as if its prior were that many times wider. */
static antloci_status many_copies_of_a_gene_fit_as_one(void)
{
    enum { COPIES = ANTLOCI_PROBIT_BLOCK + 6 };
    double values[COPIES][SAMPLES], one[2], many[1 + COPIES];
    for (int copy = 0; copy < COPIES; copy++)
        memcpy(values[copy], (double[SAMPLES]){2, 1, -1, 0, 0.5, -2}, sizeof values[copy]);
    antloci_class_data alone = {SAMPLES, 1, values[0], SIGN, 1};
    antloci_class_data copies = {SAMPLES, COPIES, values[0], SIGN, COPIES};
    antloci_status status = antloci_fit_probit(NULL, &alone, one);
    status = status ? status : antloci_fit_probit(NULL, &copies, many);
    CHECK(status || fabs(many[0] - one[0]) + fabs(COPIES * many[COPIES] - one[1]) < 1e-6);
    return status;
}

static antloci_status intercepts_alone_give_the_odds_of_the_classes(void)
{
    int32_t labels[SAMPLES] = {0, 1, 1, 2, 2, 2};
    double intercepts[3];
    antloci_status status =
        antloci_fit_multinomial(NULL, NULL, 0, SAMPLES, labels, 3, 1, intercepts);
    for (int k = 1; !status && k < 3; k++)
        CHECK_NEAR(exp(intercepts[k] - intercepts[0]), k + 1, 0.01);
    return status;
}

static antloci_status search(const antloci_colony_problem *problem, int32_t size,
                             const int32_t *start, int32_t *best)
{
    antloci_colony_options options;
    antloci_colony_defaults(&options, GENES, size);
    options.ants = options.iterations = 12;
    options.starts = start;
    options.n_starts = start != NULL;
    return antloci_colony_run(&THREE_THREADS, &options, problem,
                              &(antloci_colony_result){.best = best});
}

static antloci_status class_colony_finds_the_marker(void)
{
    double values[GENES][SAMPLES] = {[MARKER] = {2, -1, -1, -1, 2, -1}};
    int32_t orders[2][SAMPLES] = {{0, 1, 2, 3, 4, 5}, {0, 4, 1, 2, 3, 5}}, training[2] = {3, 5};
    antloci_class_colony colony = {.data = {SAMPLES, GENES, values[0], SIGN, 1},
                                   .splits = 2,
                                   .orders = orders[0],
                                   .training = training,
                                   .context = &THREE_THREADS};
    antloci_arena arena = {0};
    antloci_colony_problem problem;
    int32_t best;
    antloci_status status = antloci_class_colony_init(&colony, &arena, 1, &problem);
    status = status ? status : search(&problem, 1, NULL, &best);
    CHECK(status || best == MARKER);
    antloci_arena_free(&arena);
    return status;
}

/* The marker's means are 1 apart. The partner's are equal, but the two correlate by 0.8. */
static const float RESIDUALS[GENES] = {[MARKER] = 1, [PARTNER] = 0.8f}, WEIGHTS[2] = {1, 1};
static const float MEANS[GENES][2] = {[0] = {0, 0.5f}, [MARKER] = {0, 1}};
static const float VARIANCES[GENES] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
static const antloci_panel_model MODEL = {GENES, 1, 2, RESIDUALS, MEANS[0], VARIANCES, WEIGHTS, 2};

static antloci_status growth_takes_the_marker_and_then_its_partner(void)
{
    int32_t chosen[2];
    double loss;
    antloci_status status = antloci_grow_panel(NULL, &MODEL, NULL, GENES, 0, 2, chosen, &loss);
    CHECK(status || (chosen[0] == MARKER && chosen[1] == PARTNER));
    CHECK(status || fabs(loss - 1 / (2 + 1 / (1 - 0.8 * 0.8))) < 1e-6);
    return status;
}

static antloci_status panel_colony_leaves_a_poor_start(void)
{
    antloci_panel_colony colony = {
        .model = MODEL, .size = 2, .candidates = 3, .context = &THREE_THREADS};
    antloci_arena arena = {0};
    antloci_colony_problem problem;
    int32_t start[2] = {1, 2}, best[2];
    antloci_status status = antloci_panel_colony_init(&colony, &arena, start, &problem);
    status = status ? status : search(&problem, 2, start, best);
    CHECK(status || (best[0] == PARTNER && best[1] == MARKER));
    CHECK(status || fabs(colony.best_score - log(2 + 1 / (1 - 0.8 * 0.8))) < 1e-6);
    antloci_arena_free(&arena);
    return status;
}

int main(void)
{
    check_survives_failed_allocations(intercept_alone_gives_the_share_of_the_class);
    check_survives_failed_allocations(many_copies_of_a_gene_fit_as_one);
    check_survives_failed_allocations(intercepts_alone_give_the_odds_of_the_classes);
    check_survives_failed_allocations(class_colony_finds_the_marker);
    check_survives_failed_allocations(growth_takes_the_marker_and_then_its_partner);
    check_survives_failed_allocations(panel_colony_leaves_a_poor_start);

    int32_t beyond = GENES, chosen;
    CHECK(antloci_grow_panel(NULL, &MODEL, &beyond, 1, 0, 1, &chosen, &(double){0}) ==
          ANTLOCI_BAD_ARGUMENT);
    return 0;
}
