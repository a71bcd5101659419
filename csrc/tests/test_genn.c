#include "base/random.h"
#include "epistasis/genn/cohort.h"
#include "tests/harness.h"

enum { SNPS = 6, SAMPLES = 700, BLOCKS = 3, ONE = ANTLOCI_WORD_NUMBER, WORDS };

static const int32_t meanings[WORDS] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
static const double numbers[WORDS] = {[ONE] = 1};
static uint8_t packed[SNPS][BLOCKS * ANTLOCI_BLOCK_BYTES], incomplete[SNPS] = {[5] = 1};
static float values[2 * SNPS][4], covariate[BLOCKS * ANTLOCI_BLOCK];
static int32_t status[SAMPLES];
static const antloci_cohort cohort = {
    SNPS, 1, SAMPLES, BLOCKS, (uint8_t *)packed, (float *)values, incomplete, covariate};

/* A case is heterozygous at exactly one of the first two SNPs. */
static void simulate(void)
{
    antloci_random random = antloci_stream(1, 0);
    for (int snp = 0; snp < SNPS; snp++) {
        memcpy(values[2 * snp], (float[]){1, 0, 0, -1}, sizeof values[0]);
        memcpy(values[2 * snp + 1], (float[]){-1, 0, 2, -1}, sizeof values[0]);
        for (int sample = 0; sample < SAMPLES; sample++) {
            uint32_t code = antloci_random_below(&random, 4);
            code = code == 1 && !incomplete[snp] ? 2 : code;
            packed[snp][sample / 4] |= (uint8_t)(code << 2 * (sample % 4));
            status[sample] ^= snp < 2 && code == 2;
            covariate[sample] = 1e30f;
        }
    }
}

static void append_node(antloci_random *random, int depth, int32_t **end)
{
    *(*end)++ = (int32_t)antloci_random_below(random, 4);
    *(*end)++ = ANTLOCI_WORD_OPEN;
    for (uint32_t inputs = 1 + antloci_random_below(random, 6); inputs; inputs--) {
        *(*end)++ = ONE;
        if (depth && antloci_random_below(random, 2))
            append_node(random, depth - 1, end);
        else
            *(*end)++ = WORDS + (int32_t)antloci_random_below(random, 2 * SNPS);
    }
    *(*end)++ = ANTLOCI_WORD_CLOSE;
}

/* Networks of every size, some past the limits and some with a word out of place. */
static void scores_any_sentence(antloci_fitness *fitness)
{
    static int32_t sentence[1 << 16];
    antloci_random random = antloci_stream(2, 0);
    for (int trial = 0; trial < 600; trial++) {
        int32_t *end = sentence;
        append_node(&random, trial % 6, &end);
        if (trial % 5 == 0)
            sentence[antloci_random_below(&random, (uint32_t)(end - sentence))] = trial % WORDS;
        double score = antloci_network_fitness(fitness, sentence, (int32_t)(end - sentence), 0);
        CHECK(isnan(score) ? trial % 5 == 0 || trial % 6 > 1 : score >= 0 && score <= 1);
    }
}

static antloci_status scores_networks(void)
{
    antloci_arena arena = {0};
    antloci_fitness fitness = {
        .cohort = cohort, .vocabulary = {WORDS, meanings, numbers}, .balanced = 1};
    antloci_status failure = antloci_fitness_init(NULL, &fitness, &arena, status);
    int32_t product[] = {ANTLOCI_MULTIPLY,
                         ANTLOCI_WORD_OPEN,
                         ONE,
                         WORDS + 1,
                         ANTLOCI_WORD_SIGNS + ANTLOCI_SUBTRACT,
                         ONE,
                         WORDS + 3,
                         ANTLOCI_WORD_CLOSE};
    if (!failure) {
        CHECK(antloci_network_fitness(&fitness, product, 8, 0) == 1);
        CHECK(isnan(antloci_network_fitness(&fitness, product, 7, 0)));
        product[3] = product[6] = WORDS + 2 * SNPS; /* The covariate's square overflows. */
        CHECK(isnan(antloci_network_fitness(&fitness, product, 8, 0)));
        scores_any_sentence(&fitness);
    }
    antloci_arena_free(&arena);
    return failure;
}

static antloci_status finds_the_partner_of_a_snp(void)
{
    int32_t groups[SAMPLES];
    double statistics[SNPS];
    for (int sample = 0; sample < SAMPLES; sample++)
        groups[sample] =
            2 * ((packed[0][sample / 4] >> 2 * (sample % 4) & 3) == 2) + status[sample];
    antloci_status failure = antloci_conditional_statistics(NULL, &cohort, groups, 2, statistics);
    CHECK(failure || (statistics[1] > SAMPLES && statistics[2] < 30));
    return failure;
}

static antloci_status tunes_to_the_log_odds(void)
{
    double weight = 5, variance, totals[4];
    antloci_network network = {
        1, (int32_t[]){ANTLOCI_ADD}, (int32_t[]){0, 1}, (int32_t[]){0}, &weight, 0};
    antloci_network_rows rows = {4, (double[4]){0, 1}, (double[4]){20, 60}, (double[4]){100, 100}};
    antloci_tuning tuning = {.is_free = (uint8_t[]){1}, .variances = &variance};
    antloci_status failure =
        ANTLOCI_DISPATCH(NULL, antloci_tune_network)(NULL, &network, &rows, &tuning);
    if (failure ||
        (failure = ANTLOCI_DISPATCH(NULL, antloci_network_totals)(&network, &rows, totals)))
        return failure;
    CHECK_NEAR(totals[0], log(20.0 / 80), 0.01);
    CHECK_NEAR(totals[1], log(60.0 / 40), 0.01);
    CHECK_NEAR(variance, 1.0 / 20 + 1.0 / 80 + 1.0 / 60 + 1.0 / 40, 0.001);
    return failure;
}

int main(void)
{
    simulate();
    check_survives_failed_allocations(scores_networks);
    check_survives_failed_allocations(finds_the_partner_of_a_snp);
    check_survives_failed_allocations(tunes_to_the_log_odds);
    return 0;
}
