#include <string.h>

#include "antloci/evolution.h"
#include "search/grammar/grammar.h"
#include "tests/harness.h"

/* <sum> ::= <number> | <number> <sum>, where <number> is one of the terminals 0 to 299. */
static const int32_t first_production[] = {0, 2, 2}, first_symbol[] = {0, 1, 3};
static const int32_t symbols[] = {~1, ~1, ~0}, lists[] = {0, 0, 0, 300};
static const antloci_grammar sums = {2, 300, first_production, first_symbol, symbols, lists};
static int32_t selection;

static double nearness_to_1000(void *data, const int32_t *terminals, int32_t length, int32_t thread)
{
    (void)data, (void)thread;
    double sum = 0;
    for (int32_t i = 0; i < length; i++)
        sum += terminals[i];
    return length == 7 ? NAN : -fabs(sum - 1000);
}

static antloci_status maps_with_wrapping(void)
{
    static int32_t terminals[ANTLOCI_MAX_SYMBOLS];
    antloci_sentence sentence = {.terminals = terminals};
    antloci_status status =
        antloci_grammar_map(&sums, (uint8_t[]){1, 0, 1, 45, 0, 0}, 6, 1, &sentence);
    CHECK(status || (sentence.length == 2 && sentence.codons == 8));
    CHECK(status || (terminals[0] == 301 % 300 && terminals[1] == 256));
    return status;
}

static antloci_status reaches_the_sum(void)
{
    antloci_evolution_options options;
    antloci_evolution_defaults(&options);
    options.islands = 2;
    options.population = 100;
    options.selection = selection;
    uint8_t genome[1000];
    static double history[51][ANTLOCI_HISTORY_COLUMNS];
    static int32_t occurrences[51 * 300];
    antloci_evolution_result result = {
        .genome = genome, .history = (double *)history, .occurrences = occurrences};
    antloci_status status = antloci_evolve(&(antloci_context){.threads = 3}, &sums, &options,
                                           nearness_to_1000, NULL, &result);
    CHECK(status || (result.score >= -1 && history[50][ANTLOCI_HISTORY_BEST] == result.score));
    return status;
}

static void every_bit_flips_at_the_rate(double rate)
{
    enum { TRIALS = 20000, SIZE = 6 };
    int flips[8 * SIZE] = {0};
    antloci_random random = antloci_stream(1, 0);
    for (int trial = 0; trial < TRIALS; trial++) {
        uint8_t codons[SIZE] = {0};
        antloci_mutate((antloci_genome){codons, SIZE}, rate, &random);
        for (int bit = 0; bit < 8 * SIZE; bit++)
            flips[bit] += codons[bit / 8] >> bit % 8 & 1;
    }
    for (int bit = 0; bit < 8 * SIZE; bit++)
        CHECK_NEAR(flips[bit], TRIALS * rate, 4.5 * sqrt(TRIALS * rate * (1 - rate)));
}

static void a_child_is_a_head_and_a_tail_within_the_limits(void)
{
    antloci_evolution_options options = {.min_size = 4, .max_size = 9};
    uint8_t mother[] = {0, 1, 2, 3, 4, 5, 6, 7}, father[] = {15, 16, 17, 18, 19}, codons[9];
    antloci_random random = antloci_stream(2, 0);
    int sizes_seen = 0;
    for (int trial = 0; trial < 500; trial++) {
        antloci_genome child = {codons, 0};
        antloci_cross(&options, (antloci_genome){mother, 8}, (antloci_genome){father, 5}, &random,
                      &child);
        int place = 0;
        while (place < child.size && codons[place] == place)
            place++;
        for (; place < child.size; place++)
            CHECK(codons[place] == 20 - (child.size - place));
        sizes_seen |= 1 << child.size;
    }
    CHECK(sizes_seen == 0x3f0);
}

static void weights_are(int32_t kind, const double expected[5])
{
    double scores[] = {4, -INFINITY, -2, 4, 0}, weights[5], work[5];
    antloci_selection_weights(kind, scores, 5, weights, work);
    for (int i = 0; i < 5; i++)
        CHECK_NEAR(weights[i] / weights[0], expected[i] / expected[0], 1e-12);
}

static void refuses_a_rule_that_cannot_end(void)
{
    antloci_grammar endless = sums;
    endless.symbols = (int32_t[]){~0, ~1, ~0};
    antloci_sentence sentence = {.terminals = (int32_t[1]){0}};
    CHECK(antloci_grammar_map(&endless, NULL, 0, 0, &sentence) == ANTLOCI_BAD_ARGUMENT);
}

int main(void)
{
    check_survives_failed_allocations(maps_with_wrapping);
    for (selection = 0; selection <= ANTLOCI_SELECT_UNIFORM; selection++)
        check_survives_failed_allocations(reaches_the_sum);
    every_bit_flips_at_the_rate(0);
    every_bit_flips_at_the_rate(0.01);
    every_bit_flips_at_the_rate(0.4);
    every_bit_flips_at_the_rate(1);
    a_child_is_a_head_and_a_tail_within_the_limits();
    weights_are(ANTLOCI_SELECT_RANK, (double[]){3.5, 0, 1, 3.5, 2});
    weights_are(ANTLOCI_SELECT_ROULETTE, (double[]){6, 0, 0, 6, 2});
    weights_are(ANTLOCI_SELECT_UNIFORM, (double[]){1, 0, 1, 1, 1});
    refuses_a_rule_that_cannot_end();
    CHECK(antloci_evolve(NULL, &sums, NULL, nearness_to_1000, NULL, NULL) == ANTLOCI_BAD_ARGUMENT);
    return 0;
}
