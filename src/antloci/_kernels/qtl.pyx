"""Genotype probabilities and genome scans."""

from libc.stdint cimport int8_t, int32_t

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
