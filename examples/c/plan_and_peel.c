/* Chooses animals to genotype, and infers the rest of the herd from them.
 *
 *     cc plan_and_peel.c $(pkg-config --cflags --libs antloci) -o plan_and_peel
 *     ./plan_and_peel < herd.txt
 *
 * See ../README.md for the input and the output.
 */
#include <antloci.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require(int condition, const char *message)
{
    if (!condition) {
        fprintf(stderr, "plan_and_peel: %s\n", message);
        exit(1);
    }
}

static void check(antloci_status status)
{
    require(status == ANTLOCI_OK, antloci_status_message(status));
}

static int32_t read_number(void)
{
    int number;
    require(scanf("%d", &number) == 1, "the herd ends early");
    return number;
}

int main(void)
{
    int32_t animals = read_number(), loci = read_number(), budget = read_number();
    require(animals > 0 && loci > 0 && budget > 0, "the first line needs three positive numbers");
    size_t row = (size_t)loci;
    int32_t *sire = calloc(animals, sizeof *sire), *dam = calloc(animals, sizeof *dam);
    int32_t *chosen = calloc(budget, sizeof *chosen);
    int8_t *truth = calloc(animals, row), *typed = calloc(budget, row);
    float *probabilities = calloc(animals * row, 3 * sizeof *probabilities);
    require(sire && dam && chosen && truth && typed && probabilities, "out of memory");
    for (int32_t animal = 0; animal < animals; animal++) {
        sire[animal] = read_number() - 1;
        dam[animal] = read_number() - 1;
        for (size_t locus = 0; locus < row; locus++)
            truth[animal * row + locus] = (int8_t)read_number();
    }

    antloci_context context = {.threads = 2};
    antloci_pedigree pedigree = {.n_animals = animals, .sire = sire, .dam = dam};
    antloci_plan_request request = {.budget = budget};
    antloci_plan plan = {.animals = chosen, .capacity = budget};
    check(antloci_plan_variance(&context, &pedigree, &request, &plan));

    /* The laboratory's part: only the chosen animals' genotypes become known. */
    for (int32_t i = 0; i < plan.length; i++) {
        memcpy(typed + i * row, truth + chosen[i] * row, row);
        printf("%d%c", chosen[i] + 1, i + 1 < plan.length ? ' ' : '\n');
    }

    antloci_calls calls = {
        .n_samples = plan.length, .n_loci = loci, .animals = chosen, .calls = typed};
    antloci_peel_result result = {.probabilities = probabilities};
    check(antloci_peel(&context, &pedigree, &calls, NULL, &result));
    require(result.all_converged, "peeling did not converge");
    for (size_t i = 0; i < animals * row; i++)
        printf("%.6f%c", probabilities[3 * i + 1] + 2 * probabilities[3 * i + 2],
               (i + 1) % row ? ' ' : '\n');

    free(sire), free(dam), free(chosen), free(truth), free(typed), free(probabilities);
    return 0;
}
