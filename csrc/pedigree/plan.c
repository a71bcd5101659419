#include "pedigree/plan.h"

#include <stdlib.h>

int antloci_plan_valid(const antloci_pedigree *pedigree, const antloci_plan_request *request,
                       const antloci_plan *plan)
{
    return antloci_pedigree_valid(pedigree) && request && plan && plan->animals &&
           plan->capacity >= 0 && antloci_all_within(&request->budget, 1, 0, 1e100) &&
           (!request->costs || antloci_all_within(request->costs, pedigree->n_animals, 0, 1e100)) &&
           (!request->inbreeding ||
            antloci_all_within(request->inbreeding, pedigree->n_animals, 0, 1));
}

static int compare_ranked(const void *first, const void *second)
{
    const antloci_ranked *a = first, *b = second;
    return ranks_before(*b, *a) - ranks_before(*a, *b);
}

void antloci_rank(antloci_ranked *animals, int32_t count)
{
    qsort(animals, (size_t)count, sizeof *animals, compare_ranked);
}
