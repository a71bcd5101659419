"""Bit planes of genotypes, and the tests and scans for interactions."""

from libc.stdint cimport int32_t, uint8_t

from antloci._kernels.base cimport Context, antloci_context, antloci_status

import numpy as np


cdef extern from "epistasis/chi_square.h" nogil:
    double antloci_chi_square_evidence(double, int)

cdef extern from "epistasis/planes.h" nogil:
    ctypedef struct antloci_arena:
        pass

    ctypedef struct antloci_planes:
        int32_t n_snps

    void antloci_arena_free(antloci_arena *)
    antloci_status antloci_planes_init(
        const antloci_context *, antloci_planes *, antloci_arena *, const uint8_t *, int32_t,
        int32_t, const int32_t *, int32_t,
    )
    antloci_status antloci_correlations(
        const antloci_context *, const antloci_planes *, const int32_t *, int32_t,
        const int32_t *, int32_t, double *,
    )


def chi_square_evidence(const double[::1] statistics, const int32_t[::1] df):
    cdef double[::1] evidence = np.empty(statistics.shape[0])
    cdef Py_ssize_t i
    with nogil:
        for i in range(statistics.shape[0]):
            evidence[i] = antloci_chi_square_evidence(statistics[i], df[i])
    return np.asarray(evidence)


cdef class Planes:
    """Genotypes by group of samples; group -1 is left out."""

    cdef antloci_arena arena
    cdef antloci_planes c

    def __init__(self, Context context, const uint8_t[:, ::1] packed, const int32_t[::1] groups):
        cdef int32_t n_groups = max(np.max(groups), 0) + 1
        cdef antloci_status status
        with nogil:
            status = antloci_planes_init(
                &context.c, &self.c, &self.arena, &packed[0, 0], packed.shape[0],
                groups.shape[0], &groups[0], n_groups,
            )
        context.check(status)

    def __dealloc__(self):
        antloci_arena_free(&self.arena)

    def correlations(self, Context context, const int32_t[::1] rows, const int32_t[::1] columns):
        cdef double[:, ::1] values = np.empty((rows.shape[0], columns.shape[0]))
        cdef antloci_status status
        with nogil:
            status = antloci_correlations(
                &context.c, &self.c, &rows[0], rows.shape[0], &columns[0], columns.shape[0],
                &values[0, 0],
            )
        context.check(status)
        return np.asarray(values)
