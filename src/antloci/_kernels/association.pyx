"""Score tests, haplotypes, and the colonies for association."""

from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint64_t

from antloci._kernels.base cimport Context, antloci_context, antloci_status
from antloci._kernels.search cimport Problem, antloci_subset

import numpy as np


cdef extern from "antloci/association.h" nogil:
    enum:
        ANTLOCI_MAX_TERMS
        ANTLOCI_MAX_WINDOW

    ctypedef struct antloci_cohort:
        int32_t n_samples, n_strata, n_covariates
        const int8_t *status
        const int32_t *strata
        const double *covariates

    ctypedef struct antloci_association:
        pass

    ctypedef struct antloci_permutations:
        int32_t count
        const float *residuals
        double *maxima

    antloci_status antloci_fit_risk(const antloci_context *, const antloci_cohort *, double *)
    antloci_status antloci_test_markers(
        const antloci_context *, const antloci_cohort *, const uint8_t *, int32_t, int32_t,
        antloci_association *, const antloci_permutations *,
    )
    antloci_status antloci_test_windows(
        const antloci_context *, const antloci_cohort *, const uint8_t *, const uint8_t *, int32_t,
        const int32_t *, int32_t, int32_t, antloci_association *, const antloci_permutations *,
    )

cdef extern from "epistasis/association/haplotypes.h" nogil:
    ctypedef struct antloci_haplotypes:
        int32_t length, count, n_samples
        uint8_t *alleles
        double *frequency
        double log_likelihood
        int converged
        antloci_arena arena

    ctypedef struct antloci_phasing:
        int32_t most_missing, restarts
        double tolerance

    antloci_status antloci_find_haplotypes(
        const antloci_context *, const antloci_calls *, const int32_t *, int32_t,
        const antloci_phasing *, antloci_haplotypes *,
    )
    void antloci_add_case_copies(const antloci_haplotypes *, const int8_t *, int32_t, double *)

cdef extern from "epistasis/association/colony/gains.h" nogil:
    enum:
        ANTLOCI_GRADES
        ANTLOCI_MAX_SET
        ANTLOCI_TILE

    ctypedef struct antloci_bit_row:
        pass

    ctypedef struct antloci_tiles:
        antloci_calls calls
        int32_t levels, has_missing
        antloci_bit_row *rows

    ctypedef struct antloci_gain_options:
        int32_t size
        int64_t evaluations
        uint64_t seed

    ctypedef struct antloci_gains:
        double *score
        int32_t *partners
        double *pheromone
        double covered

    antloci_status antloci_tiles_fill(const antloci_context *, const antloci_tiles *)
    antloci_status antloci_find_gains(
        const antloci_context *, const antloci_tiles *, const antloci_outcome *,
        const antloci_gain_options *, antloci_gains *,
    )

cdef extern from "epistasis/association/colony/accuracy.h" nogil:
    ctypedef struct antloci_accuracy:
        antloci_arena arena

    antloci_status antloci_accuracy_init(
        const antloci_context *, antloci_accuracy *, const uint8_t *, int32_t, int32_t,
        const int32_t *, int32_t, int32_t,
    )
    double antloci_accuracy_score(void *, const antloci_subset *) noexcept
    antloci_status antloci_accuracies(
        antloci_accuracy *, const int32_t *, int64_t, int32_t, double *
    )

MAX_WINDOW, MAX_SET, GRADES = ANTLOCI_MAX_WINDOW, ANTLOCI_MAX_SET, ANTLOCI_GRADES
ASSOCIATION = np.dtype(
    [
        ("statistic", "f8"),
        ("corrected", "f8"),
        ("effect", "f8", 2),
        ("error", "f8", 2),
        ("counts", "i4", (2, 3)),
        ("df", "i4"),
        ("riskiest", "u4"),
    ]
)


cdef const void *start(array, dtype) except? NULL:
    """The address of a contiguous array that the caller keeps alive; NULL for None."""
    if array is None or not array.size:
        return NULL
    if array.dtype != dtype or not array.flags.c_contiguous:
        raise TypeError(f"Expected a contiguous array of {np.dtype(dtype)}.")
    return <const void *><size_t>array.ctypes.data


cdef antloci_calls as_calls(genotypes) except *:
    return antloci_calls(
        genotypes.n_snps,
        genotypes.n_samples,
        <const uint8_t *>start(genotypes.packed, np.uint8),
        <const uint8_t *>start(genotypes.phase, np.uint8),
    )


cdef antloci_cohort as_cohort(study, status) except *:
    return antloci_cohort(
        len(status),
        study.n_strata,
        study.covariates.shape[1],
        <const int8_t *>start(status, np.int8),
        <const int32_t *>start(study.strata, np.int32),
        <const double *>start(study.covariates, np.float64),
    )


cdef antloci_outcome as_outcome(outcome) except *:
    return antloci_outcome(
        <const int8_t *>start(outcome.status, np.int8),
        <const uint8_t *>start(outcome.grades, np.uint8),
        outcome.lowest,
        outcome.step,
    )


def fit_risk(Context context, study, status):
    cdef antloci_cohort cohort = as_cohort(study, status)
    cdef double[::1] risk = np.empty(len(status))
    cdef antloci_status code
    with nogil:
        code = antloci_fit_risk(&context.c, &cohort, &risk[0])
    context.check(code)
    return np.asarray(risk)


def scan(Context context, study, int32_t coding, starts, int32_t width, residuals):
    """Test SNPs, or with `starts`, windows. With `residuals`, return the permutations' maxima."""
    cdef antloci_cohort cohort = as_cohort(study, study.status)
    cdef antloci_calls calls = as_calls(study.genotypes)
    cdef const int32_t *first = <const int32_t *>start(starts, np.int32)
    cdef int32_t count = calls.n_snps if starts is None else len(starts)
    cdef antloci_association *tests = NULL
    cdef antloci_permutations block
    cdef antloci_permutations *permutations = NULL
    if residuals is None:
        result = np.empty(count, ASSOCIATION)
        tests = <antloci_association *>start(result, ASSOCIATION)
    else:
        result = np.empty((ANTLOCI_MAX_TERMS, residuals.shape[1]))
        block.count, block.residuals = residuals.shape[1], <float *>start(residuals, np.float32)
        block.maxima, permutations = <double *>start(result, np.float64), &block
    cdef antloci_status code
    with nogil:
        if first == NULL:
            code = antloci_test_markers(
                &context.c, &cohort, calls.packed, count, coding, tests, permutations
            )
        else:
            code = antloci_test_windows(
                &context.c, &cohort, calls.packed, calls.phase, calls.n_snps, first, count, width,
                tests, permutations,
            )
    context.check(code)
    return result


def find_haplotypes(
    Context context, genotypes, const int8_t[::1] status, int32_t most_missing, int32_t restarts
):
    """Return alleles, copies, copies in cases, the log-likelihood and whether EM converged."""
    cdef antloci_calls calls = as_calls(genotypes)
    cdef const int32_t[::1] snps = np.arange(calls.n_snps, dtype=np.int32)
    cdef antloci_phasing options = antloci_phasing(most_missing, restarts, 1e-8)
    cdef antloci_haplotypes found
    cdef antloci_status code
    cdef double[::1] in_cases
    with nogil:
        code = antloci_find_haplotypes(&context.c, &calls, &snps[0], calls.n_snps, &options, &found)
    try:
        context.check(code)
        if not found.count:
            return np.empty((0, calls.n_snps), np.uint8), np.empty(0), np.empty(0), 0.0, True
        in_cases = np.zeros(found.count)
        antloci_add_case_copies(&found, &status[0], calls.n_samples, &in_cases[0])
        return (
            np.array(<uint8_t[:found.count, :found.length]>found.alleles),
            np.array(<double[:found.count]>found.frequency) * 2 * found.n_samples,
            np.asarray(in_cases),
            found.log_likelihood,
            bool(found.converged),
        )
    finally:
        antloci_arena_free(&found.arena)


cdef antloci_tiles as_tiles(genotypes, tiles, int32_t levels, bint has_missing) except *:
    cdef antloci_bit_row *rows = <antloci_bit_row *>start(tiles, np.uint8)
    return antloci_tiles(as_calls(genotypes), levels, has_missing, rows)


def make_tiles(Context context, genotypes):
    line = 2 * sizeof(antloci_bit_row)
    size = -(-genotypes.n_snps // ANTLOCI_TILE) * (genotypes.n_samples + 1) * line
    # A sample's rows that straddled two cache lines would be read twice.
    memory = np.zeros(size + line, np.uint8)
    tiles = memory[-memory.ctypes.data % line:][:size]
    cdef antloci_tiles c = as_tiles(genotypes, tiles, 3, True)
    cdef antloci_status code
    with nogil:
        code = antloci_tiles_fill(&context.c, &c)
    context.check(code)
    return tiles


def find_gains(
    Context context, genotypes, tiles, int32_t levels, bint has_missing, outcome, int32_t size,
    int64_t evaluations, uint64_t seed,
):
    """Return each SNP's score, pheromone and partners, and the share of sets that was tried."""
    cdef antloci_tiles c_tiles = as_tiles(genotypes, tiles, levels, has_missing)
    cdef antloci_outcome c_outcome = as_outcome(outcome)
    cdef antloci_gain_options options = antloci_gain_options(size, evaluations, seed)
    cdef double[::1] score = np.empty(genotypes.n_snps), pheromone = np.empty(genotypes.n_snps)
    cdef int32_t[:, ::1] partners = np.empty((genotypes.n_snps, MAX_SET), np.int32)
    cdef antloci_gains gains = antloci_gains(&score[0], &partners[0, 0], &pheromone[0], 0)
    cdef antloci_status code
    with nogil:
        code = antloci_find_gains(&context.c, &c_tiles, &c_outcome, &options, &gains)
    context.check(code)
    return np.asarray(score), np.asarray(pheromone), np.asarray(partners), gains.covered


cdef class Accuracy(Problem):
    """The published colony's score. It serves one context, and sets of up to `size` SNPs."""

    cdef antloci_accuracy accuracy
    cdef Context context

    def __init__(self, Context context not None, genotypes, const int32_t[::1] groups, int size):
        cdef antloci_calls calls = as_calls(genotypes)
        cdef int32_t n_strata = np.max(groups) // 2 + 1
        cdef antloci_status code
        self.context = context
        with nogil:
            code = antloci_accuracy_init(
                &context.c, &self.accuracy, calls.packed, calls.n_snps, calls.n_samples,
                &groups[0], n_strata, size,
            )
        context.check(code)
        self.c.data, self.c.score = &self.accuracy, antloci_accuracy_score

    def __dealloc__(self):
        antloci_arena_free(&self.accuracy.arena)

    def score(self, const int32_t[:, ::1] sets):
        cdef double[::1] scores = np.empty(sets.shape[0])
        cdef antloci_status code
        with nogil:
            code = antloci_accuracies(
                &self.accuracy, &sets[0, 0], sets.shape[0], sets.shape[1], &scores[0]
            )
        self.context.check(code)
        return np.asarray(scores)
