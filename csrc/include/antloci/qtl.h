/* QTL mapping in crosses of two inbred parents, A and B: genotype probabilities and scans. */
#ifndef ANTLOCI_QTL_H
#define ANTLOCI_QTL_H

#include "antloci/base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum antloci_cross_kind {
    ANTLOCI_BACKCROSS = 0, /* states AA, AB */
    ANTLOCI_F2 = 1,        /* states AA, AB, BB */
    ANTLOCI_RIL_SELF = 2,  /* states AA, BB, as for the next two */
    ANTLOCI_RIL_SIB = 3,
    ANTLOCI_DOUBLED_HAPLOID = 4
} antloci_cross_kind;

typedef enum antloci_map_function { ANTLOCI_HALDANE = 0, ANTLOCI_KOSAMBI = 1 } antloci_map_function;

/* A male's X is written as a homozygote. */
typedef enum antloci_cross_call {
    ANTLOCI_CALL_MISSING = -1,
    ANTLOCI_CALL_AA = 0,
    ANTLOCI_CALL_AB = 1,
    ANTLOCI_CALL_BB = 2,
    ANTLOCI_CALL_NOT_BB = 3,
    ANTLOCI_CALL_NOT_AA = 4
} antloci_cross_call;

/* In a backcross or an F2 the X has two states: the F1 mother's A allele, and her B allele. */
typedef enum antloci_x_group {
    ANTLOCI_X_FEMALE = 0,         /* AA, AB */
    ANTLOCI_X_REVERSE_FEMALE = 1, /* AB, BB: her paternal grandmother was of parent B */
    ANTLOCI_X_MALE = 2,           /* AY, BY */
    ANTLOCI_X_UNKNOWN = 3         /* the calls are ignored */
} antloci_x_group;

/* One chromosome of a cross. A call that its state cannot explain, such as AB in an inbred line,
 * counts as missing. */
typedef struct antloci_chromosome {
    int32_t kind;         /* an antloci_cross_kind */
    int32_t is_x;         /* nonzero for the X chromosome */
    int32_t map_function; /* an antloci_map_function */
    int32_t n_individuals, n_markers, n_positions;
    double error_rate;        /* the chance that a call is wrong: 0 up to, but not including, 1 */
    const int8_t *calls;      /* individuals x markers: each an antloci_cross_call */
    const double *positions;  /* n_positions, in cM, in ascending order */
    const int32_t *marker_at; /* n_positions: the column of `calls` there, or -1 between markers */
    const int8_t *x_groups;   /* individuals: each an antloci_x_group. Null means all female */
} antloci_chromosome;

/* The number of genotype states: 3 on an F2's autosomes, otherwise 2. */
ANTLOCI_API int32_t antloci_cross_states(int32_t kind, int32_t is_x);

/* The chance that one of an individual's chromosomes comes from different parents at two loci
 * `distance` cM apart. For inbred lines it includes the map expansion of their many meioses. */
ANTLOCI_API double antloci_recombinant_share(int32_t kind, int32_t is_x, int32_t map_function,
                                             double distance);

/* Fills `probabilities` (positions x states x individuals) with the chance of each state, given
 * all of the chromosome's calls. `transitions` may be null; otherwise it gets (positions - 1) x
 * states x states x individuals: the chance of each state at the next position, given the state at
 * this one and the calls. ANTLOCI_BAD_ARGUMENT: a size is below 1, a code is out of range, or the
 * positions do not ascend. */
ANTLOCI_API antloci_status antloci_genotype_probabilities(const antloci_context *context,
                                                          const antloci_chromosome *chromosome,
                                                          double *probabilities,
                                                          double *transitions);

typedef enum antloci_scan_method {
    ANTLOCI_HALEY_KNOTT = 0, /* regression on the genotype probabilities */
    ANTLOCI_EM = 1           /* maximum likelihood of the mixture over genotypes */
} antloci_scan_method;

/* The model that is fitted at each position. The null model has a mean and the covariates. The
 * QTL adds an effect for each state but the first, and that effect times each modifier. Terms that
 * are collinear with earlier ones are left out. No value may be missing. */
typedef struct antloci_qtl_model {
    int32_t method; /* an antloci_scan_method */
    int32_t binary; /* nonzero: the traits are 0 or 1, and the model is logistic */
    int32_t n_individuals, n_positions, n_states, n_covariates, n_modifiers;
    const double *probabilities; /* positions x states x individuals, of any chromosomes */
    const double *covariates;    /* covariates x individuals; null if there are none */
    const double *modifiers;     /* modifiers x individuals; the covariates must span them */
} antloci_qtl_model;

/* Permutations `first` to `first + count - 1` of a seed, the same for every trait. Haley-Knott
 * regression of a normal trait permutes its residuals from the null model; the other models permute
 * the genotypes. Without covariates, both permute the trait. */
typedef struct antloci_qtl_permutations {
    uint64_t seed;
    int64_t first;
    int32_t count;
    const int32_t *strata; /* individuals: each below their number. Null means one stratum */
} antloci_qtl_permutations;

/* Scans `traits` (traits x individuals). `lod` gets traits x positions, and `maxima` traits x
 * count: the largest LOD of each permutation, to single precision. `lod` may be null, and so may
 * `permutations` with `maxima`. A trait that the null model explains wholly has a LOD of 0.
 * ANTLOCI_BAD_ARGUMENT: a size or stratum is out of range, a value is not finite, a probability or
 * a binary trait is outside 0 to 1, or there are over 1,000 covariates or 100 modifiers. */
ANTLOCI_API antloci_status antloci_qtl_scan(const antloci_context *context,
                                            const antloci_qtl_model *model, const double *traits,
                                            int32_t n_traits,
                                            const antloci_qtl_permutations *permutations,
                                            double *lod, double *maxima);

#ifdef __cplusplus
}
#endif
#endif
