/* What the planners share: the request's defaults, the budget, and a ranking. */
#ifndef ANTLOCI_PEDIGREE_PLAN_H
#define ANTLOCI_PEDIGREE_PLAN_H

#include "pedigree/structure.h"

/* Also checks the pedigree. */
int antloci_plan_valid(const antloci_pedigree *pedigree, const antloci_plan_request *request,
                       const antloci_plan *plan);

static inline int was_genotyped(const antloci_plan_request *request, int32_t animal)
{
    return request->genotyped && request->genotyped[animal];
}

static inline int is_target(const antloci_plan_request *request, int32_t animal)
{
    return !request->targets || request->targets[animal];
}

static inline double cost_of(const antloci_plan_request *request, int32_t animal)
{
    return request->costs ? request->costs[animal] : 1;
}

/* Allows for rounding in a sum of costs. */
static inline int is_affordable(const antloci_plan_request *request, int32_t animal, double spent)
{
    return spent + cost_of(request, animal) <= request->budget * (1 + 1e-12);
}

static inline int may_choose(const antloci_plan_request *request, int32_t animal, double spent)
{
    return (!request->candidates || request->candidates[animal]) &&
           !was_genotyped(request, animal) && is_affordable(request, animal, spent);
}

/* An animal that costs nothing ranks before all that cost something. */
static inline double per_cost(const antloci_plan_request *request, int32_t animal, double gain)
{
    return request->costs ? gain / (request->costs[animal] + 1e-9 * request->budget + 1e-100)
                          : gain;
}

typedef struct antloci_ranked {
    double value;
    int32_t animal;
} antloci_ranked;

/* The larger value comes first, and then the elder animal. */
static inline int ranks_before(antloci_ranked a, antloci_ranked b)
{
    return a.value > b.value || (a.value == b.value && a.animal < b.animal);
}

void antloci_rank(antloci_ranked *animals, int32_t count);

#endif
