#include <string.h>

#include "antloci/association.h"
#include "base/random.h"
#include "epistasis/association/barcodes/barcodes.h"
#include "epistasis/association/colony/accuracy.h"
#include "epistasis/association/colony/gains.h"
#include "epistasis/association/haplotypes.h"
#include "tests/harness.h"

/* Cases are the samples with exactly one heterozygous call at FIRST and SECOND. */
enum { SAMPLES = 403, BYTES = (SAMPLES + 3) / 4, SNPS = 70, FIRST = 5, SECOND = 67, SHUFFLES = 3 };
static uint8_t packed[SNPS * BYTES], grades[SAMPLES];
static int8_t status[SAMPLES];
static int32_t strata[SAMPLES];
static double ages[SAMPLES];
static const antloci_calls CALLS = {SNPS, SAMPLES, packed, NULL};
static const antloci_outcome OUTCOME = {status, grades, 0.45, 0.015};
static const antloci_context THREADS = {.threads = 3};

static int call_of(int snp, int sample)
{
    return antloci_call(antloci_packed_row(&CALLS, snp), sample);
}

static void simulate(void)
{
    static const uint8_t codes[4] = {0, 2, 2, 3};
    antloci_random random = antloci_stream(1, 0);
    for (int sample = 0; sample < SAMPLES; sample++) {
        for (int snp = 0; snp < SNPS; snp++) {
            int is_missing = snp % 10 == 1 && !antloci_random_below(&random, 20);
            int code = is_missing ? 1 : codes[antloci_random_below(&random, 4)];
            packed[snp * BYTES + sample / 4] |= (uint8_t)(code << (sample % 4 * 2));
        }
        status[sample] = (call_of(FIRST, sample) + call_of(SECOND, sample)) % 2;
        grades[sample] = (uint8_t)antloci_random_below(&random, ANTLOCI_GRADES);
        ages[sample] = antloci_random_normal(&random);
    }
}

static antloci_status markers_give_pearsons_statistic(void)
{
    antloci_association tests[SNPS];
    antloci_cohort cohort = {SAMPLES, 1, 0, status, strata, NULL};
    antloci_status code =
        antloci_test_markers(&THREADS, &cohort, packed, SNPS, ANTLOCI_CODING_DOMINANT, tests, NULL);
    for (int snp = 0; !code && snp < SNPS; snp++) {
        double cells[4] = {0};
        for (int sample = 0; sample < SAMPLES; sample++)
            cells[2 * (call_of(snp, sample) > 0) + status[sample]] += call_of(snp, sample) >= 0;
        double a = cells[0], b = cells[1], c = cells[2], d = cells[3], cross = a * d - b * c;
        CHECK_NEAR(tests[snp].statistic,
                   (a + b + c + d) * cross * cross / ((a + b) * (c + d) * (a + c) * (b + d)), 1e-9);
        CHECK_NEAR(tests[snp].effect[0], log(a * d / (b * c)), 1e-6);
    }
    return code;
}

static antloci_status compare_unpermuted(int32_t n_covariates, int32_t width)
{
    antloci_cohort cohort = {SAMPLES, 1, n_covariates, status, strata, ages};
    double risk[SAMPLES], maxima[ANTLOCI_MAX_TERMS * SHUFFLES];
    float residuals[SAMPLES * SHUFFLES];
    antloci_status code = antloci_fit_risk(NULL, &cohort, risk);
    if (code)
        return code;
    for (int i = 0; i < SAMPLES * SHUFFLES; i++)
        residuals[i] = (float)(status[i / SHUFFLES] - risk[i / SHUFFLES]);
    antloci_association test;
    antloci_permutations permutations = {SHUFFLES, residuals, maxima};
    code = antloci_test_windows(NULL, &cohort, packed, NULL, SNPS, &(int32_t){0}, 1, width, &test,
                                &permutations);
    int df = (1 << width) - 1;
    CHECK(code || (test.df == df && fabs(maxima[(df - 1) * SHUFFLES] - test.corrected) < 1e-3));
    return code;
}

static antloci_status unpermuted_residuals_give_the_windows_own_statistic(void)
{
    antloci_status code = compare_unpermuted(1, 3);
    return code ? code : compare_unpermuted(0, 2); /* these are counted, not multiplied */
}

static antloci_status haplotypes_keep_the_allele_frequencies(void)
{
    int32_t snps[] = {0, 2, 3, 4};
    antloci_haplotypes found;
    antloci_status code =
        antloci_find_haplotypes(NULL, &CALLS, snps, 4, &(antloci_phasing){2, 1, 1e-6}, &found);
    double copies = 0;
    for (int32_t h = 0; !code && h < found.count; h++)
        copies += 2 * SAMPLES * found.frequency[h] * found.alleles[4 * h];
    for (int sample = 0; sample < SAMPLES; sample++)
        copies -= call_of(0, sample);
    CHECK(code || fabs(copies) < 1e-6);
    antloci_arena_free(&found.arena);
    return code;
}

static antloci_status find_pair(int32_t size, int64_t evaluations)
{
    static antloci_bit_row rows[(SNPS / ANTLOCI_TILE + 1) * (SAMPLES + 1) * 2];
    antloci_tiles tiles = {CALLS, 3, 1, rows};
    double score[SNPS], pheromone[SNPS];
    int32_t partners[SNPS * ANTLOCI_MAX_SET];
    antloci_gains gains = {score, partners, pheromone, 0};
    CHECK(antloci_tiles_fill(&THREADS, &tiles) == ANTLOCI_OK);
    antloci_status code = antloci_find_gains(NULL, &tiles, &OUTCOME,
                                             &(antloci_gain_options){size, evaluations, 1}, &gains);
    for (int snp = 0; !code && snp < SNPS; snp++)
        CHECK((score[snp] > 100) == (snp == FIRST || snp == SECOND));
    return code;
}

static antloci_status the_colony_credits_only_the_pair(void)
{
    return find_pair(2, 100000);
}

static antloci_status the_pair_predicts_every_status(void)
{
    int32_t groups[SAMPLES], pair[] = {FIRST, SECOND};
    for (int sample = 0; sample < SAMPLES; sample++)
        groups[sample] = 2 * (sample % 2) + status[sample];
    antloci_accuracy accuracy;
    double score = 0;
    antloci_status code =
        antloci_accuracy_init(&THREADS, &accuracy, packed, SNPS, SAMPLES, groups, 2, 2);
    CHECK(code || (!antloci_accuracies(&accuracy, pair, 1, 2, &score) && score == 1));
    antloci_arena_free(&accuracy.arena);
    return code;
}

static antloci_status barcode_searches_agree(void)
{
    antloci_barcode_study study;
    antloci_barcode exhaustive, by_ants, saved[8];
    antloci_barcode_ants none = {0}, ants = {60, 8, 1, NULL};
    antloci_status code =
        antloci_barcode_study_init(NULL, &study, packed, SNPS, SAMPLES, &OUTCOME, &OUTCOME, 3);
    if (!code && !(code = antloci_best_barcode(&THREADS, &study, 3, &none, &exhaustive)) &&
        !(code = antloci_best_barcode(NULL, &study, 1, &ants, &by_ants)) &&
        !(code = antloci_mdmc_barcodes(&THREADS, &study, &ants, saved))) {
        CHECK(exhaustive.items[0] / 3 == FIRST && exhaustive.items[1] / 3 == SECOND);
        CHECK(by_ants.score == exhaustive.score && saved[1].length >= 2);
    }
    antloci_arena_free(&study.arena);
    return code;
}

static void bad_arguments_are_refused(void)
{
    antloci_association test;
    antloci_cohort cohort = {SAMPLES, 1, 0, status, strata, NULL}, lacking = cohort;
    lacking.n_covariates = 1;
    CHECK(antloci_test_markers(NULL, NULL, packed, 1, 0, &test, NULL) == ANTLOCI_BAD_ARGUMENT);
    CHECK(antloci_test_markers(NULL, &lacking, packed, 1, 0, &test, NULL) == ANTLOCI_BAD_ARGUMENT);
    CHECK(antloci_test_markers(NULL, &cohort, packed, 1, 4, &test, NULL) == ANTLOCI_BAD_ARGUMENT);
    CHECK(antloci_test_windows(NULL, &cohort, packed, NULL, SNPS, &(int32_t){SNPS - 2}, 1, 3, &test,
                               NULL) == ANTLOCI_BAD_ARGUMENT);
}

int main(void)
{
    simulate();
    check_survives_failed_allocations(markers_give_pearsons_statistic);
    check_survives_failed_allocations(unpermuted_residuals_give_the_windows_own_statistic);
    check_survives_failed_allocations(haplotypes_keep_the_allele_frequencies);
    check_survives_failed_allocations(the_colony_credits_only_the_pair);
    check_survives_failed_allocations(the_pair_predicts_every_status);
    check_survives_failed_allocations(barcode_searches_agree);
    CHECK(find_pair(ANTLOCI_MAX_SET, 18000) == ANTLOCI_OK);
    bad_arguments_are_refused();
    return 0;
}
