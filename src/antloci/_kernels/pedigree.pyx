"""Pedigree algebra, deduction, sampling, peeling and plans."""

from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint64_t

from antloci._kernels.base cimport Context, antloci_context, antloci_status

import numpy as np


cdef extern from "antloci/pedigree.h" nogil:
    ctypedef struct antloci_pedigree:
        int32_t n_animals
        const int32_t *sire
        const int32_t *dam
        const int8_t *sex

    ctypedef struct antloci_calls:
        int32_t n_samples, n_loci, x_linked
        const int32_t *animals
        const int8_t *calls

    ctypedef struct antloci_peel_options:
        const double *frequency
        const double *position
        double error_rate, tolerance
        int32_t max_iterations

    ctypedef struct antloci_peel_result:
        float *probabilities
        double *frequency
        int32_t *iterations
        uint8_t *converged
        int32_t linked

    ctypedef struct antloci_plan_request:
        double budget
        const double *costs
        const uint8_t *candidates
        const uint8_t *genotyped
        const uint8_t *targets
        const double *inbreeding

    ctypedef struct antloci_plan:
        int32_t *animals
        double *gains
        int32_t capacity, length
        double baseline

    ctypedef struct antloci_locus_tally:
        pass

    ctypedef const antloci_context *context_p "const antloci_context *"
    ctypedef const antloci_pedigree *pedigree_p "const antloci_pedigree *"
    ctypedef const antloci_calls *calls_p "const antloci_calls *"
    ctypedef const antloci_plan_request *request_p "const antloci_plan_request *"

    antloci_status antloci_pedigree_order(pedigree_p, int32_t *)
    antloci_status antloci_generations(pedigree_p, int32_t *)
    antloci_status antloci_inbreeding(context_p, pedigree_p, double *)
    antloci_status antloci_inverse_relationship(
        pedigree_p, const double *, int32_t *, int32_t *, double *, int64_t *
    )
    antloci_status antloci_relationship_product(pedigree_p, const double *, int32_t, double *)
    antloci_status antloci_drop_genes(
        context_p, pedigree_p, int32_t, const double *, const double *, int32_t, uint64_t, uint8_t *
    )
    antloci_status antloci_deduce_alleles(context_p, pedigree_p, calls_p, uint8_t *, uint8_t *)
    antloci_status antloci_gibbs_sample(
        context_p, pedigree_p, calls_p, const double *, int32_t, int32_t, uint64_t, float *
    )
    antloci_status antloci_forward_sample(
        context_p, pedigree_p, calls_p, const double *, int32_t, uint64_t, float *, float *
    )
    antloci_status antloci_peel(
        context_p, pedigree_p, calls_p, const antloci_peel_options *, antloci_peel_result *
    )
    antloci_status antloci_plan_variance(context_p, pedigree_p, request_p, antloci_plan *)
    antloci_status antloci_variance_gains(context_p, pedigree_p, request_p, antloci_plan *)
    antloci_status antloci_plan_alleles(
        context_p, pedigree_p, request_p, double, int32_t, uint64_t, antloci_plan *
    )
    antloci_status antloci_plan_published(
        context_p, pedigree_p, request_p, double, int32_t, uint64_t, antloci_plan *
    )
    antloci_status antloci_evaluate_plan(
        context_p, pedigree_p, const uint8_t *, const uint8_t *, double, int32_t, int32_t, uint64_t,
        antloci_locus_tally *,
    )


cdef extern from "pedigree/dosages.h" nogil:
    enum:
        ANTLOCI_TABLE_CELL
        ANTLOCI_VCF_CELL

    ctypedef struct antloci_dosage_text:
        const float *probabilities
        int32_t n_animals, n_loci, first, count, is_vcf
        const uint8_t *is_haploid
        char *lines
        int64_t length

    antloci_status antloci_write_dosages(context_p, antloci_dosage_text *)
    void antloci_sum_variances(const float *, int32_t, int32_t, double *)


cdef void *address(object array, object dtype, Py_ssize_t size) except? NULL:
    """Return the data of an array that the caller keeps alive, or null for None or no elements."""
    if array is None:
        return NULL
    if array.dtype != dtype or array.size != size or not array.flags.c_contiguous:
        raise ValueError(f"Expected {size} contiguous values of {np.dtype(dtype)}.")
    cdef const uint8_t[::1] data = array.reshape(-1).view(np.uint8)
    return <void *>&data[0] if size else NULL


cdef const double *reals(object array, Py_ssize_t size) except? NULL:
    return <const double *>address(array, np.float64, size)


cdef const uint8_t *flags(object array, Py_ssize_t size) except? NULL:
    return <const uint8_t *>address(array, np.bool_, size)


cdef void *output(object array) except? NULL:
    return NULL if array is None else address(array, array.dtype, array.size)


cdef antloci_pedigree as_pedigree(tuple links) except *:
    """Take (sire, dam, sex)."""
    cdef antloci_pedigree p
    p.n_animals = len(links[0])
    p.sire = <int32_t *>address(links[0], np.int32, p.n_animals)
    p.dam = <int32_t *>address(links[1], np.int32, p.n_animals)
    p.sex = <int8_t *>address(links[2], np.int8, p.n_animals)
    return p


cdef antloci_calls as_calls(tuple observed) except *:
    """Take (animals, calls, x_linked)."""
    cdef antloci_calls c
    c.n_samples, c.n_loci = observed[1].shape
    c.animals = <int32_t *>address(observed[0], np.int32, c.n_samples)
    c.calls = <int8_t *>address(observed[1], np.int8, observed[1].size)
    c.x_linked = observed[2]
    return c


def parents_first(links):
    cdef antloci_pedigree p = as_pedigree(links)
    order = np.empty(p.n_animals, np.int32)
    Context().check(antloci_pedigree_order(&p, <int32_t *>output(order)))
    return order


def generations(links):
    cdef antloci_pedigree p = as_pedigree(links)
    generation = np.empty(p.n_animals, np.int32)
    Context().check(antloci_generations(&p, <int32_t *>output(generation)))
    return generation


def inbreeding(Context context not None, links):
    cdef antloci_pedigree p = as_pedigree(links)
    cdef double[::1] coefficients = np.empty(p.n_animals)
    cdef antloci_status status
    with nogil:
        status = antloci_inbreeding(&context.c, &p, &coefficients[0])
    context.check(status)
    return np.asarray(coefficients)


def inverse_relationship(links, coefficients):
    cdef antloci_pedigree p = as_pedigree(links)
    cdef const double *known = reals(coefficients, p.n_animals)
    cdef int32_t[:, ::1] places = np.empty((2, 9 * len(coefficients)), np.int32)
    cdef double[::1] values = np.empty(9 * len(coefficients))
    cdef int64_t length = 0
    cdef antloci_status status
    with nogil:
        status = antloci_inverse_relationship(
            &p, known, &places[0, 0], &places[1, 0], &values[0], &length
        )
    Context().check(status)
    return np.asarray(values)[:length], tuple(np.asarray(places)[:, :length])


def relationship_product(links, coefficients, double[:, ::1] vectors not None):
    cdef antloci_pedigree p = as_pedigree(links)
    cdef const double *known = reals(coefficients, vectors.shape[0])
    cdef antloci_status status
    with nogil:
        status = antloci_relationship_product(&p, known, vectors.shape[1], &vectors[0, 0])
    Context().check(status)


def drop_genes(
    Context context not None, links, frequency, recombination, bint x_linked, uint64_t seed
):
    cdef antloci_pedigree p = as_pedigree(links)
    cdef int32_t loci = len(frequency)
    cdef const double *founders = reals(frequency, loci)
    cdef const double *fractions = reals(recombination, loci)
    cdef uint8_t[:, ::1] genotypes = np.empty((p.n_animals, loci), np.uint8)
    cdef antloci_status status
    with nogil:
        status = antloci_drop_genes(
            &context.c, &p, loci, founders, fractions, x_linked, seed, &genotypes[0, 0]
        )
    context.check(status)
    return np.asarray(genotypes)


def deduce(Context context not None, links, observed, bint only_conflicts):
    cdef antloci_pedigree p = as_pedigree(links)
    cdef antloci_calls c = as_calls(observed)
    possible = np.empty((0 if only_conflicts else p.n_animals, c.n_loci), np.uint8)
    conflicts = np.empty((c.n_samples, c.n_loci), np.bool_)
    cdef uint8_t *sets = <uint8_t *>output(possible)
    cdef uint8_t *impossible = <uint8_t *>output(conflicts)
    cdef antloci_status status
    with nogil:
        status = antloci_deduce_alleles(&context.c, &p, &c, sets, impossible)
    context.check(status)
    return possible, conflicts


def sample(
    Context context not None, links, observed, frequency, bint gibbs, int32_t draws,
    int32_t burn_in, uint64_t seed,
):
    cdef antloci_pedigree p = as_pedigree(links)
    cdef antloci_calls c = as_calls(observed)
    cdef const double *founders = reals(frequency, c.n_loci)
    probabilities = np.empty((p.n_animals, c.n_loci, 3), np.float32)
    cdef float *out = <float *>output(probabilities)
    cdef antloci_status status
    with nogil:
        if gibbs:
            status = antloci_gibbs_sample(&context.c, &p, &c, founders, draws, burn_in, seed, out)
        else:
            status = antloci_forward_sample(&context.c, &p, &c, founders, draws, seed, out, NULL)
    context.check(status)
    return probabilities


def peel(
    Context context not None, links, observed, frequency, position, error_rate, tolerance,
    max_iterations,
):
    cdef antloci_pedigree p = as_pedigree(links)
    cdef antloci_calls c = as_calls(observed)
    cdef antloci_peel_options o
    o.frequency, o.position = reals(frequency, c.n_loci), reals(position, c.n_loci)
    o.error_rate, o.tolerance, o.max_iterations = error_rate, tolerance, max_iterations
    arrays = (
        np.empty((p.n_animals, c.n_loci, 3), np.float32),
        np.empty(c.n_loci),
        np.empty(c.n_loci, np.int32),
        np.empty(c.n_loci, np.bool_),
    )
    cdef antloci_peel_result r
    r.probabilities, r.frequency = <float *>output(arrays[0]), <double *>output(arrays[1])
    r.iterations, r.converged = <int32_t *>output(arrays[2]), <uint8_t *>output(arrays[3])
    cdef antloci_status status
    with nogil:
        status = antloci_peel(&context.c, &p, &c, &o, &r)
    context.check(status)
    return (*arrays, np.full(c.n_loci, r.linked != 0))


cdef class Planner:
    """A request for a plan. Each method returns the animals, their gains and the baseline."""

    cdef Context context
    cdef object kept, animals, gains
    cdef antloci_pedigree p
    cdef antloci_plan_request r
    cdef antloci_plan plan

    def __init__(
        self, Context context not None, links, budget, costs, candidates, genotyped, targets,
        coefficients,
    ):
        self.context, self.p, self.r.budget = context, as_pedigree(links), budget
        self.kept = (links, costs, candidates, genotyped, targets, coefficients)
        cdef int32_t n = self.p.n_animals
        self.r.costs, self.r.inbreeding = reals(costs, n), reals(coefficients, n)
        self.r.candidates, self.r.genotyped = flags(candidates, n), flags(genotyped, n)
        self.r.targets = flags(targets, n)
        self.animals, self.gains = np.zeros(n, np.int32), np.zeros(n)
        self.plan.animals = <int32_t *>output(self.animals)
        self.plan.gains, self.plan.capacity = <double *>output(self.gains), n

    cdef tuple result(self, antloci_status status):
        self.context.check(status)
        chosen = slice(self.plan.length)
        return self.animals[chosen].copy(), self.gains[chosen].copy(), self.plan.baseline

    def variance(self):
        cdef antloci_status status
        with nogil:
            status = antloci_plan_variance(&self.context.c, &self.p, &self.r, &self.plan)
        return self.result(status)

    def variance_gains(self, animals):
        self.animals[: len(animals)] = animals
        self.plan.length = len(animals)
        cdef antloci_status status
        with nogil:
            status = antloci_variance_gains(&self.context.c, &self.p, &self.r, &self.plan)
        return self.result(status)

    def alleles(self, double frequency, int32_t iterations, uint64_t seed):
        cdef antloci_status status
        with nogil:
            status = antloci_plan_alleles(
                &self.context.c, &self.p, &self.r, frequency, iterations, seed, &self.plan
            )
        return self.result(status)

    def published(self, double frequency, int32_t iterations, uint64_t seed):
        cdef antloci_status status
        with nogil:
            status = antloci_plan_published(
                &self.context.c, &self.p, &self.r, frequency, iterations, seed, &self.plan
            )
        return self.result(status)


def evaluate(
    Context context not None, links, genotyped, targets, double frequency, int32_t loci,
    int32_t draws, uint64_t seed,
):
    """Return a row for each locus, with the fields of antloci_locus_tally."""
    cdef antloci_pedigree p = as_pedigree(links)
    cdef const uint8_t *known = flags(genotyped, p.n_animals)
    cdef const uint8_t *wanted = flags(targets, p.n_animals)
    tallies = np.empty((loci, sizeof(antloci_locus_tally) // sizeof(double)))
    cdef antloci_locus_tally *out = <antloci_locus_tally *>output(tallies)
    cdef antloci_status status
    with nogil:
        status = antloci_evaluate_plan(
            &context.c, &p, known, wanted, frequency, loci, draws, seed, out
        )
    context.check(status)
    return tallies


def sum_variances(const float[:, :, ::1] probabilities not None):
    cdef double[::1] sums = np.empty(probabilities.shape[0])
    with nogil:
        antloci_sum_variances(
            &probabilities[0, 0, 0], probabilities.shape[0], probabilities.shape[1], &sums[0]
        )
    return np.asarray(sums)


def dosage_lines(
    Context context not None, const float[:, :, ::1] probabilities not None, int32_t first,
    int32_t count, bint is_vcf, is_haploid,
):
    """Return a row of bytes for each of `count` loci: every animal's cell, with its separator."""
    cdef antloci_dosage_text t
    t.probabilities, t.first, t.count, t.is_vcf = &probabilities[0, 0, 0], first, count, is_vcf
    t.n_animals, t.n_loci = probabilities.shape[0], probabilities.shape[1]
    t.is_haploid = flags(is_haploid, t.n_animals)
    cdef int64_t cell = ANTLOCI_VCF_CELL if is_vcf else ANTLOCI_TABLE_CELL
    lines = np.empty((count, cell * t.n_animals), np.uint8)
    t.lines = <char *>output(lines)
    cdef antloci_status status
    with nogil:
        status = antloci_write_dosages(&context.c, &t)
    context.check(status)
    return lines[:, : t.length]
