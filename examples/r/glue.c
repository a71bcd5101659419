/* R's .C passes only plain arrays, so these two functions build libantloci's structures. */
#include <antloci.h>

void plan(int *animals, int *sire, int *dam, int *budget, int *chosen, int *status)
{
    antloci_pedigree pedigree = {.n_animals = *animals, .sire = sire, .dam = dam};
    antloci_plan_request request = {.budget = *budget};
    antloci_plan result = {.animals = chosen, .capacity = *budget};
    *status = antloci_plan_variance(NULL, &pedigree, &request, &result);
    *budget = result.length;
}

void peel(int *animals, int *sire, int *dam, int *samples, int *loci, int *chosen, int8_t *typed,
          float *probabilities, int *converged, int *status)
{
    antloci_pedigree pedigree = {.n_animals = *animals, .sire = sire, .dam = dam};
    antloci_calls calls = {
        .n_samples = *samples, .n_loci = *loci, .animals = chosen, .calls = typed};
    antloci_peel_result result = {.probabilities = probabilities};
    *status = antloci_peel(NULL, &pedigree, &calls, NULL, &result);
    *converged = result.all_converged;
}
