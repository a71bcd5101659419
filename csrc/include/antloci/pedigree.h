/* Pedigrees: relationships, which animals to genotype, and the genotypes of the others.
 *
 *     antloci_pedigree pedigree = {n, sire, dam, NULL};
 *     antloci_plan_request request = {.budget = 50};
 *     antloci_plan plan = {.animals = chosen, .capacity = 50};
 *     antloci_plan_variance(NULL, &pedigree, &request, &plan);
 *
 *     antloci_calls calls = {plan.length, n_loci, chosen, genotypes, 0};
 *     antloci_peel_result result = {.probabilities = probabilities};
 *     antloci_peel(NULL, &pedigree, &calls, NULL, &result);
 *
 * Every function can fail with ANTLOCI_BAD_ARGUMENT or ANTLOCI_NO_MEMORY, and one that takes a
 * context with ANTLOCI_CANCELLED. An "animals x loci" array is (loci, animals) in Fortran and R.
 */
#ifndef ANTLOCI_PEDIGREE_H
#define ANTLOCI_PEDIGREE_H

#include "antloci/base.h"

#ifdef __cplusplus
extern "C" {
#endif

#define ANTLOCI_MAX_ANIMALS 500000000

/* Animals are numbered from 0, and parents come before their offspring. */
typedef struct antloci_pedigree {
    int32_t n_animals;
    const int32_t *sire, *dam; /* n_animals each; -1 is unknown */
    /* n_animals, or null: 1 male, 2 female, 0 unknown. Only X loci use it, and there an animal that
     * is only a sire, or only a dam, has the sex of that role. */
    const int8_t *sex;
} antloci_pedigree;

/* The genotypes that were observed. */
typedef struct antloci_calls {
    int32_t n_samples, n_loci;
    const int32_t *animals; /* n_samples, all different; null: sample i is animal i */
    const int8_t *calls;    /* n_samples x n_loci: 0, 1 or 2 copies; any other value is missing */
    int32_t x_linked;       /* nonzero: all loci are on X, where a male's genotype is 0 or 2 */
} antloci_calls;

/* ---- Relationships ---- */

/* For a pedigree in any order: fills `order` (n_animals) with the animals, parents first, keeping
 * an order that is already so. ANTLOCI_BAD_ARGUMENT also if an animal is its own ancestor. */
ANTLOCI_API antloci_status antloci_pedigree_order(const antloci_pedigree *pedigree, int32_t *order);

/* Fills `generation` (n_animals): 0 for a founder, otherwise one more than the later parent. */
ANTLOCI_API antloci_status antloci_generations(const antloci_pedigree *pedigree,
                                               int32_t *generation);

/* Fills `inbreeding` (n_animals) with Wright's coefficients. */
ANTLOCI_API antloci_status antloci_inbreeding(const antloci_context *context,
                                              const antloci_pedigree *pedigree, double *inbreeding);

/* The inverse of the relationship matrix A, as `*length` entries to be summed where they share a
 * place. Both triangles are listed. Each array needs room for 9 x n_animals. */
ANTLOCI_API antloci_status antloci_inverse_relationship(const antloci_pedigree *pedigree,
                                                        const double *inbreeding, int32_t *rows,
                                                        int32_t *columns, double *values,
                                                        int64_t *length);

/* Overwrites `vectors` (n_animals x n_vectors) with A times them, without forming A. */
ANTLOCI_API antloci_status antloci_relationship_product(const antloci_pedigree *pedigree,
                                                        const double *inbreeding, int32_t n_vectors,
                                                        double *vectors);

/* Simulates `genotypes` (n_animals x n_loci), each 2 x the paternal allele + the maternal one.
 * `frequency` (n_loci) is that of allele 1 in founders. `recombination` (n_loci, 0 to 0.5) is each
 * locus's fraction with the one before; null leaves the loci unlinked. */
ANTLOCI_API antloci_status antloci_drop_genes(const antloci_context *context,
                                              const antloci_pedigree *pedigree, int32_t n_loci,
                                              const double *frequency, const double *recombination,
                                              int32_t x_linked, uint64_t seed, uint8_t *genotypes);

/* ---- Deduction and sampling ---- */

/* Fills `possible` (n_animals x n_loci) with the genotypes that Mendel's rules leave open: bit
 * (2 x paternal allele + maternal allele) is set for each. Fills `conflicts` (n_samples x n_loci)
 * with 1 where a call is impossible, given the calls of the animal's ancestors. Nothing is deduced
 * from such a call, or from those that it contradicts. Either output may be null. */
ANTLOCI_API antloci_status antloci_deduce_alleles(const antloci_context *context,
                                                  const antloci_pedigree *pedigree,
                                                  const antloci_calls *calls, uint8_t *possible,
                                                  uint8_t *conflicts);

/* Both samplers serve unlinked autosomal loci, and fill `probabilities` (n_animals x n_loci x 3)
 * for 0, 1 and 2 copies. `frequency` (n_loci) is that of the counted allele in founders. */

/* A Gibbs sampler of the posterior: `burn_in` sweeps are discarded, and `draws` are kept. */
ANTLOCI_API antloci_status antloci_gibbs_sample(const antloci_context *context,
                                                const antloci_pedigree *pedigree,
                                                const antloci_calls *calls, const double *frequency,
                                                int32_t draws, int32_t burn_in, uint64_t seed,
                                                float *probabilities);

/* The published sampler, which drops genes around the deduced alleles. `draws` is rounded up to a
 * multiple of 256. `alleles` (n_animals x n_loci x 2, or null) gets the share of draws in which the
 * paternal and the maternal allele were the counted one. */
ANTLOCI_API antloci_status antloci_forward_sample(
    const antloci_context *context, const antloci_pedigree *pedigree, const antloci_calls *calls,
    const double *frequency, int32_t draws, uint64_t seed, float *probabilities, float *alleles);

/* ---- Iterative peeling ---- */

typedef struct antloci_peel_options {
    const double *frequency; /* n_loci, of the counted allele in founders; null: estimated */
    /* n_loci centimorgans along one chromosome, never falling; null: the loci are unlinked. Linked
     * loci need 25 to 60 bytes a locus for each genotyped animal and each of their ancestors. */
    const double *position;
    double error_rate; /* the chance that a call is wrong: 0 to 0.5 */
    /* Stop when an iteration moves no probability by more than this; with linked loci, when the
     * mean move is less. 0 selects 1e-5, or 5e-4 with linked loci. */
    double tolerance;
    int32_t max_iterations; /* 0 selects 300, or 60 with linked loci */
} antloci_peel_options;

/* The caller supplies the arrays. Only `probabilities` is required. */
typedef struct antloci_peel_result {
    float *probabilities; /* n_animals x n_loci x 3: of 0, 1 and 2 copies */
    double *frequency;    /* n_loci: as given or estimated */
    int32_t *iterations;  /* n_loci */
    uint8_t *converged;   /* n_loci */
    int32_t all_converged;
    int32_t linked; /* 0 also if the calls fit the positions worse than no linkage, which is then
                       used */
} antloci_peel_result;

/* Unlinked loci, estimated frequencies and an error rate of 1e-4. */
ANTLOCI_API void antloci_peel_defaults(antloci_peel_options *options);

/* Null `options` selects the defaults. */
ANTLOCI_API antloci_status antloci_peel(const antloci_context *context,
                                        const antloci_pedigree *pedigree,
                                        const antloci_calls *calls,
                                        const antloci_peel_options *options,
                                        antloci_peel_result *result);

/* ---- Plans ---- */

/* Every array has n_animals elements, and may be null. */
typedef struct antloci_plan_request {
    double budget;             /* in the unit of `costs` */
    const double *costs;       /* not negative; null: 1 each, so that the budget is a count */
    const uint8_t *candidates; /* nonzero: may be chosen; null: all */
    const uint8_t *genotyped;  /* nonzero: known already; null: none */
    const uint8_t *targets;    /* nonzero: its genotype matters; null: all */
    const double *inbreeding;  /* null: computed */
} antloci_plan_request;

/* The caller supplies the arrays and their capacity, at which a plan ends too. */
typedef struct antloci_plan {
    int32_t *animals; /* in the order of choice */
    double *gains;    /* or null: what each adds to those before it, as a share from 0 to 1 */
    int32_t capacity;
    int32_t length;  /* out */
    double baseline; /* out: the share that the animals genotyped already give */
} antloci_plan;

/* Chooses greedily by the share of the targets' genetic variance that is explained under A, for
 * each unit of cost. Once animals x picks passes 1e7, the gains are estimated from near relatives
 * alone, from where that has come within 10% of the exact ones; time is then linear in the animals.
 */
ANTLOCI_API antloci_status antloci_plan_variance(const antloci_context *context,
                                                 const antloci_pedigree *pedigree,
                                                 const antloci_plan_request *request,
                                                 antloci_plan *plan);

/* Fills in those gains and the baseline for a plan whose animals and length the caller has set. */
ANTLOCI_API antloci_status antloci_variance_gains(const antloci_context *context,
                                                  const antloci_pedigree *pedigree,
                                                  const antloci_plan_request *request,
                                                  antloci_plan *plan);

/* Chooses by the share of the targets' alleles that deduction finds at simulated loci of this
 * `frequency`: greedily, and then by `iterations` of the colony. */
ANTLOCI_API antloci_status antloci_plan_alleles(const antloci_context *context,
                                                const antloci_pedigree *pedigree,
                                                const antloci_plan_request *request,
                                                double frequency, int32_t iterations, uint64_t seed,
                                                antloci_plan *plan);

/* The published colony, which values an animal by its offspring and mates. It sets no gains. */
ANTLOCI_API antloci_status antloci_plan_published(const antloci_context *context,
                                                  const antloci_pedigree *pedigree,
                                                  const antloci_plan_request *request,
                                                  double frequency, int32_t iterations,
                                                  uint64_t seed, antloci_plan *plan);

/* Sums over the targets at one simulated locus. */
typedef struct antloci_locus_tally {
    double both_known, one_known; /* animals, after deduction */
    double benefit;               /* alleles known, plus the chances of sampling the others right */
    double true_genotype;         /* the chances of sampling the true genotype */
    /* Over ungenotyped targets, of the true and the peeled dosage. */
    double truth, peeled, truth_squared, peeled_squared, product;
} antloci_locus_tally;

/* Simulates `n_loci` unlinked loci, reveals them in the `genotyped` animals, infers the others, and
 * fills `tallies` (n_loci). `genotyped` and `targets` are as in a request. `draws` is for the
 * published sampler; 0 leaves it out. */
ANTLOCI_API antloci_status antloci_evaluate_plan(const antloci_context *context,
                                                 const antloci_pedigree *pedigree,
                                                 const uint8_t *genotyped, const uint8_t *targets,
                                                 double frequency, int32_t n_loci, int32_t draws,
                                                 uint64_t seed, antloci_locus_tally *tallies);

#ifdef __cplusplus
}
#endif
#endif
