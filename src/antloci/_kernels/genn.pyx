"""Neural networks of SNPs. The package antloci.epistasis.genn checks what it passes in."""

from libc.stdint cimport int32_t, int64_t, uint8_t

from antloci._kernels.base cimport Context, antloci_context, antloci_status
from antloci._kernels.grammar cimport Score

import numpy as np


cdef extern from "epistasis/genn/cohort.h" nogil:
    """
    #define network_totals(context, ...) \\
        ANTLOCI_DISPATCH(context, antloci_network_totals)(__VA_ARGS__)
    #define tune_network(context, ...) \\
        ANTLOCI_DISPATCH(context, antloci_tune_network)(context, __VA_ARGS__)
    """
    enum:
        ANTLOCI_BLOCK
        ANTLOCI_SIGMOID_LIMIT

    ctypedef struct antloci_arena:
        pass

    ctypedef struct antloci_network:
        int32_t n_nodes
        int32_t *operations
        int32_t *first_input
        int32_t *sources
        double *weights
        double bias

    ctypedef struct antloci_vocabulary:
        int32_t n_words
        const int32_t *meanings
        const double *numbers

    ctypedef struct antloci_compiled:
        antloci_network network

    ctypedef struct antloci_network_rows:
        int64_t count
        const double *columns
        const double *cases
        const double *samples

    ctypedef struct antloci_tuning:
        double ridge
        const uint8_t *is_free
        double *variances
        double loss

    ctypedef struct antloci_cohort:
        int32_t n_snps, n_covariates, n_samples, blocks
        const uint8_t *packed
        const float *values
        const uint8_t *incomplete
        const float *covariates

    ctypedef struct antloci_fitness:
        antloci_cohort cohort
        antloci_vocabulary vocabulary
        int balanced
        double snp_cost, input_cost

    void antloci_arena_free(antloci_arena *)
    int antloci_compile_network(
        const antloci_vocabulary *, const int32_t *, int32_t, antloci_compiled *
    )
    antloci_status antloci_conditional_statistics(
        const antloci_context *, const antloci_cohort *, const int32_t *, int32_t, double *
    )
    antloci_status antloci_fitness_init(
        const antloci_context *, antloci_fitness *, antloci_arena *, const int32_t *
    )
    double antloci_network_fitness(void *, const int32_t *, int32_t, int32_t)
    antloci_status network_totals(
        const antloci_context *, const antloci_network *, const antloci_network_rows *, double *
    )
    antloci_status tune_network(
        const antloci_context *, antloci_network *, const antloci_network_rows *, antloci_tuning *
    )

BLOCK = ANTLOCI_BLOCK
SIGMOID_LIMIT = ANTLOCI_SIGMOID_LIMIT


# The three views point into arrays that their callers keep alive.
cdef antloci_cohort cohort_view(cohort) except *:
    cdef const uint8_t[:, ::1] packed = cohort.packed
    cdef const float[:, ::1] values = cohort.values
    cdef const uint8_t[::1] incomplete = cohort.incomplete
    cdef const float[:, ::1] covariates = cohort.covariates
    return antloci_cohort(
        packed.shape[0],
        covariates.shape[0],
        cohort.n_samples,
        4 * packed.shape[1] // ANTLOCI_BLOCK,
        &packed[0, 0],
        &values[0, 0],
        &incomplete[0],
        &covariates[0, 0],
    )


cdef antloci_vocabulary vocabulary_view(language) except *:
    cdef const int32_t[::1] meanings = language.meanings
    cdef const double[::1] numbers = language.numbers
    return antloci_vocabulary(meanings.shape[0], &meanings[0], &numbers[0])


cdef antloci_network network_view(program) except *:
    cdef int32_t[::1] operations = program.operations
    cdef int32_t[::1] first_input = program.first_input
    cdef int32_t[::1] sources = program.sources
    cdef double[::1] weights = program.weights
    return antloci_network(
        operations.shape[0], &operations[0], &first_input[0], &sources[0], &weights[0], program.bias
    )


cdef class Fitness(Score):
    """Accuracy on the samples whose `status` is not -1, less a cost for each SNP and input."""

    cdef antloci_fitness c
    cdef antloci_arena arena
    cdef object cohort, language

    def __init__(
        self,
        Context context not None,
        cohort,
        language,
        const int32_t[::1] status,
        bint balanced,
        double snp_cost,
        double input_cost,
    ):
        self.cohort, self.language = cohort, language
        self.c.cohort, self.c.vocabulary = cohort_view(cohort), vocabulary_view(language)
        self.c.balanced, self.c.snp_cost, self.c.input_cost = balanced, snp_cost, input_cost
        self.function, self.data = antloci_network_fitness, &self.c
        context.check(antloci_fitness_init(&context.c, &self.c, &self.arena, &status[0]))

    def __dealloc__(self):
        antloci_arena_free(&self.arena)

    def of(self, const int32_t[::1] terminals, const int64_t[::1] lengths):
        """Score sentences that lie end to end, outside evolution."""
        scores = np.empty(lengths.shape[0])
        cdef double[::1] out = scores
        cdef const int32_t *sentence = &terminals[0]
        for place in range(lengths.shape[0]):
            out[place] = antloci_network_fitness(&self.c, sentence, lengths[place], 0)
            sentence += lengths[place]
        return scores


def compile_network(language, const int32_t[::1] terminals):
    """Return a sentence's operations, first inputs, sources, weights and bias; or None."""
    cdef antloci_vocabulary vocabulary = vocabulary_view(language)
    cdef antloci_compiled compiled
    if not antloci_compile_network(&vocabulary, &terminals[0], terminals.shape[0], &compiled):
        return None
    cdef antloci_network *network = &compiled.network
    cdef int32_t inputs = network.first_input[network.n_nodes]
    return (
        np.array([operation for operation in network.operations[: network.n_nodes]], np.int32),
        np.array([first for first in network.first_input[: network.n_nodes + 1]], np.int32),
        np.array([source for source in network.sources[:inputs]], np.int32),
        np.array([weight for weight in network.weights[:inputs]]),
        network.bias,
    )


def conditional_statistics(
    Context context not None, cohort, const int32_t[::1] groups, int32_t n_strata
):
    cdef antloci_cohort samples = cohort_view(cohort)
    statistics = np.empty(samples.n_snps)
    cdef double[::1] out = statistics
    cdef antloci_status status
    with nogil:
        status = antloci_conditional_statistics(
            &context.c, &samples, &groups[0], n_strata, &out[0]
        )
    context.check(status)
    return statistics


def totals(Context context not None, program, const double[:, ::1] columns):
    """Return the output node's total for each row of `columns`, which is variables x rows."""
    cdef antloci_network network = network_view(program)
    cdef antloci_network_rows rows = antloci_network_rows(
        columns.shape[1], &columns[0, 0], NULL, NULL
    )
    results = np.empty(columns.shape[1])
    cdef double[::1] out = results
    cdef antloci_status status
    with nogil:
        status = network_totals(&context.c, &network, &rows, &out[0])
    context.check(status)
    return results


def tune(
    Context context not None,
    program,
    const uint8_t[::1] is_free,
    const double[:, ::1] columns,
    const double[::1] cases,
    const double[::1] samples,
    double ridge,
):
    """Tune the program's weights in place. Return the bias, the loss and the weights' variances."""
    cdef antloci_network network = network_view(program)
    cdef antloci_network_rows rows = antloci_network_rows(
        columns.shape[1], &columns[0, 0], &cases[0], &samples[0]
    )
    variances = np.empty(is_free.shape[0])
    cdef double[::1] out = variances
    cdef antloci_tuning tuning = antloci_tuning(ridge, &is_free[0], &out[0], 0)
    cdef antloci_status status
    with nogil:
        status = tune_network(&context.c, &network, &rows, &tuning)
    context.check(status)
    return network.bias, tuning.loss, variances
