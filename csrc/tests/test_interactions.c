#include <string.h>

#include "base/random.h"
#include "epistasis/interactions/scan.h"
#include "tests/harness.h"

enum { SNPS = 270, SAMPLES = 301, BYTES = (SAMPLES + 3) / 4, TOP = 5, FIRST = 7, SECOND = 263 };

static uint8_t packed[SNPS][BYTES];
static int8_t status[SAMPLES];
static int32_t strata[SAMPLES];
static const antloci_context threads = {.threads = 3};

/* A case is heterozygous at exactly one of two SNPs. A few other calls are missing. */
static void simulate(void)
{
    antloci_random random = antloci_stream(1, 0);
    for (int sample = 0; sample < SAMPLES; sample++) {
        for (int snp = 0; snp < SNPS; snp++) {
            int code = "\0\2\2\3"[antloci_random_below(&random, 4)];
            if (snp == FIRST || snp == SECOND)
                status[sample] ^= code == 2;
            else if (antloci_random_below(&random, 50) == 0)
                code = 1;
            packed[snp][sample / 4] |= (uint8_t)(code << sample % 4 * 2);
        }
        strata[sample] = sample % 2;
    }
}

static int is_planted(const antloci_hit *hit)
{
    return hit->snps[0] == FIRST && hit->snps[1] == SECOND && hit->snps[2] == -1 && hit->df == 4;
}

static antloci_status every_route_finds_the_pair(void)
{
    antloci_study *study;
    antloci_scan_options options = {.order = 2, .top = TOP, .floor = 5};
    antloci_hit scanned[TOP], permuted[TOP], found[TOP], direct;
    int32_t count = 0, starts[50][2];
    for (int ant = 0; ant < 50; ant++)
        starts[ant][0] = FIRST, starts[ant][1] = 10 + ant;
    int64_t evaluations;
    double intercepts[2][SAMPLES];
    for (int sample = 0; sample < SAMPLES; sample++)
        intercepts[0][sample] = 1 - (intercepts[1][sample] = strata[sample]);

    antloci_status failure =
        antloci_study_create(&threads, *packed, SNPS, SAMPLES, status, strata, &study);
    if (failure)
        return failure;
    if (!(failure = antloci_send_ants(NULL, study, &options, *starts, 50, 2000, 1, found, &count,
                                      &evaluations)) &&
        !(failure = antloci_test_sets(NULL, study, 2, 0, (int32_t[]){SECOND, FIRST}, 1, &direct)) &&
        !(failure = antloci_refit_sets(NULL, study, 2, 0, *intercepts, 2, status, 0, found, 1)) &&
        !(failure = antloci_scan_sets(&threads, study, &options, scanned, &count)) &&
        !(failure = antloci_scan_permutations(NULL, study, &options, status, 1, permuted))) {
        CHECK(count == TOP && is_planted(scanned) && is_planted(found) && evaluations <= 2000);
        CHECK(!memcmp(scanned, permuted, sizeof scanned) &&
              !memcmp(scanned, &direct, sizeof direct));
        CHECK_NEAR(found->statistic, scanned->statistic, 1e-3);
    }
    antloci_study_free(study);
    return failure;
}

/* Stratum 0 holds the even samples, so outside stratum 1 the pair has half its evidence. */
static antloci_status held_out_scans_find_the_pair(void)
{
    antloci_study *study = NULL, *dealt = NULL;
    antloci_scan_options options = {.order = 2, .top = TOP, .floor = 5};
    antloci_hit hits[2][TOP], whole[TOP];
    int32_t counts[2], count;
    antloci_status failure;
    if (!(failure = antloci_study_create(NULL, *packed, SNPS, SAMPLES, status, NULL, &study)) &&
        !(failure = antloci_study_create(NULL, *packed, SNPS, SAMPLES, status, strata, &dealt)) &&
        !(failure = antloci_scan_held_out(&threads, study, dealt, (int32_t[]){1, 2}, 2, &options,
                                          *hits, counts)) &&
        !(failure = antloci_scan_sets(NULL, study, &options, whole, &count))) {
        CHECK(counts[1] == count && !memcmp(hits[1], whole, sizeof whole) && is_planted(hits[0]));
        CHECK_NEAR(hits[0]->statistic / whole->statistic, 0.5, 0.1);
    }
    antloci_study_free(study);
    antloci_study_free(dealt);
    return failure;
}

static void parts_cover_every_set_once(int order, int sets)
{
    antloci_study *study;
    antloci_hit hits[300];
    int32_t count, total = 0;
    CHECK(!antloci_study_create(NULL, *packed, 10, SAMPLES, status, NULL, &study));
    for (int part = 0; part < 7; part++, total += count) {
        antloci_scan_options options = {order, ANTLOCI_TEST_JOINT, 300, .part = part, .parts = 7};
        CHECK(!antloci_scan_sets(&threads, study, &options, hits, &count));
    }
    CHECK(total == sets);
    CHECK(antloci_test_sets(NULL, study, 2, 0, (int32_t[]){3, 10}, 1, hits) ==
          ANTLOCI_BAD_ARGUMENT);
    antloci_study_free(study);
}

int main(void)
{
    simulate();
    check_survives_failed_allocations(every_route_finds_the_pair);
    check_survives_failed_allocations(held_out_scans_find_the_pair);
    parts_cover_every_set_once(2, 45);
    parts_cover_every_set_once(3, 120);
    parts_cover_every_set_once(5, 252);
    return 0;
}
