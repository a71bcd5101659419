"""Genotype probabilities and genome scans."""

from libc.stdint cimport int8_t, int32_t, int64_t, uint64_t

from antloci._kernels.base cimport Context, antloci_context, antloci_status

import numpy as np


cdef extern from "antloci/qtl.h" nogil:
    ctypedef struct antloci_chromosome:
        int32_t kind, is_x, map_function, n_individuals, n_markers, n_positions
        double error_rate
        const int8_t *calls
        const double *positions
        const int32_t *marker_at
        const int8_t *x_groups

    int32_t antloci_cross_states(int32_t kind, int32_t is_x)
    double antloci_recombinant_share(int32_t kind, int32_t is_x, int32_t function, double distance)
    antloci_status antloci_genotype_probabilities(
        const antloci_context *, const antloci_chromosome *, double *, double *
    )

    ctypedef struct antloci_qtl_model:
        int32_t method, binary, n_individuals, n_positions, n_states, n_covariates, n_modifiers
        const double *probabilities
        const double *covariates
        const double *modifiers

    ctypedef struct antloci_qtl_permutations:
        uint64_t seed
        int64_t first
        int32_t count
        const int32_t *strata

    antloci_status antloci_qtl_scan(
        const antloci_context *, const antloci_qtl_model *, const double *, int32_t,
        const antloci_qtl_permutations *, double *, double *,
    )

cdef extern from "qtl/pairs.h" nogil:
    ctypedef struct antloci_pairs:
        const antloci_qtl_model *first
        const antloci_qtl_model *second
        const double *transitions
        double *full
        double *additive
        double *maxima

    antloci_status antloci_pair_scan(
        const antloci_context *, const antloci_pairs *, const double *,
        const antloci_qtl_permutations *,
    )


def cross_states(int kind, bint is_x):
    return antloci_cross_states(kind, is_x)


def recombinant_shares(int kind, bint is_x, int map_function, const double[::1] distances):
    shares = np.empty(distances.shape[0])
    cdef double[::1] out = shares
    cdef Py_ssize_t i
    for i in range(distances.shape[0]):
        out[i] = antloci_recombinant_share(kind, is_x, map_function, distances[i])
    return shares


def genotype_probabilities(
    Context context not None,
    int kind,
    bint is_x,
    int map_function,
    double error_rate,
    const int8_t[:, ::1] calls not None,
    const int8_t[::1] x_groups not None,
    const double[::1] positions not None,
    const int32_t[::1] marker_at not None,
    double[:, :, ::1] probabilities not None,
    double[:, :, :, ::1] transitions=None,
):
    cdef Py_ssize_t individuals = calls.shape[0], count = positions.shape[0]
    cdef int states = antloci_cross_states(kind, is_x)
    assert x_groups.shape[0] == individuals and marker_at.shape[0] == count
    assert tuple(probabilities.shape)[:3] == (count, states, individuals)
    cdef double *steps = NULL
    if transitions is not None:
        assert tuple(transitions.shape)[:4] == (count - 1, states, states, individuals)
        steps = &transitions[0, 0, 0, 0]
    cdef antloci_chromosome chromosome = antloci_chromosome(
        kind, is_x, map_function, individuals, calls.shape[1], count, error_rate,
        &calls[0, 0], &positions[0], &marker_at[0], &x_groups[0],
    )
    cdef antloci_status status
    with nogil:
        status = antloci_genotype_probabilities(
            &context.c, &chromosome, &probabilities[0, 0, 0], steps
        )
    context.check(status)


def tally_intervals(const int8_t[:, ::1] states not None, const double[:, ::1] traits not None):
    cdef Py_ssize_t size = traits.shape[1], cross, interval, i
    assert states.shape[1] == traits.shape[0] * size
    tallies = np.zeros((traits.shape[0], states.shape[0] - 1, 16, 2))  # Any state stays in bounds.
    cdef double[:, :, :, ::1] out = tallies
    cdef const int8_t *even
    cdef const int8_t *odd
    cdef double *cell
    with nogil:
        for cross in range(out.shape[0]):
            for interval in range(out.shape[1]):
                even = &states[interval + interval % 2, cross * size]
                odd = &states[interval + 1 - interval % 2, cross * size]
                for i in range(size):
                    cell = &out[cross, interval, (3 * even[i] + odd[i]) & 15, 0]
                    cell[0] += 1
                    cell[1] += traits[cross, i]
    return tallies[:, :, :9]


cdef class Model:
    """Genotype probabilities, with the covariates and modifiers that they are fitted with."""

    cdef antloci_qtl_model c
    cdef object arrays

    def __init__(
        self,
        const double[:, :, ::1] probabilities not None,
        const double[:, ::1] covariates not None,
        const double[:, ::1] modifiers not None,
        bint em=False,
        bint binary=False,
    ):
        assert probabilities.shape[2] == covariates.shape[1] == modifiers.shape[1]
        self.arrays = (probabilities, covariates, modifiers)
        self.c = antloci_qtl_model(
            em, binary, probabilities.shape[2], probabilities.shape[0], probabilities.shape[1],
            covariates.shape[0], modifiers.shape[0],
            &probabilities[0, 0, 0], &covariates[0, 0], &modifiers[0, 0],
        )


cdef antloci_qtl_permutations as_permutations(
    Model model, uint64_t seed, indices, const int32_t[::1] strata
) except *:
    cdef const int32_t *groups = NULL
    if strata is not None:
        assert strata.shape[0] == model.c.n_individuals
        groups = &strata[0]
    return antloci_qtl_permutations(seed, indices.start, len(indices), groups)


def scan(
    Context context not None,
    Model model not None,
    const double[:, ::1] traits not None,
    indices=range(0),
    uint64_t seed=0,
    const int32_t[::1] strata=None,
    bint observed=True,
):
    assert traits.shape[1] == model.c.n_individuals
    cdef antloci_qtl_permutations permutations = as_permutations(model, seed, indices, strata)
    lods = np.empty((traits.shape[0], model.c.n_positions if observed else 0))
    maxima = np.empty((traits.shape[0], permutations.count))
    cdef double[:, ::1] lod_view = lods, maxima_view = maxima
    cdef antloci_status status
    with nogil:
        status = antloci_qtl_scan(
            &context.c, &model.c, &traits[0, 0], traits.shape[0], &permutations,
            &lod_view[0, 0] if observed else NULL, &maxima_view[0, 0],
        )
    context.check(status)
    return lods, maxima


def scan_pairs(
    Context context not None,
    Model first not None,
    partner,
    const double[::1] trait not None,
    indices,
    uint64_t seed,
    const int32_t[::1] strata,
):
    cdef antloci_qtl_permutations permutations = as_permutations(first, seed, indices, strata)
    cdef antloci_pairs pairs = antloci_pairs(&first.c, NULL, NULL, NULL, NULL, NULL)
    cdef const double[:, :, :, ::1] transitions
    cdef Model second = first
    if isinstance(partner, Model):
        second = partner
        pairs.second = &second.c
    else:
        transitions = partner
        assert partner.shape == (
            first.c.n_positions - 1, first.c.n_states, first.c.n_states, first.c.n_individuals
        )
        pairs.transitions = &transitions[0, 0, 0, 0]
    assert trait.shape[0] == first.c.n_individuals == second.c.n_individuals
    lods = np.zeros((2, first.c.n_positions, second.c.n_positions))
    maxima = np.empty((2, permutations.count))
    cdef double[:, :, ::1] lod_view = lods
    cdef double[:, ::1] maxima_view = maxima
    pairs.full, pairs.additive = &lod_view[0, 0, 0], &lod_view[1, 0, 0]
    pairs.maxima = &maxima_view[0, 0]
    cdef antloci_status status
    with nogil:
        status = antloci_pair_scan(&context.c, &pairs, &trait[0], &permutations)
    context.check(status)
    return lods, maxima
