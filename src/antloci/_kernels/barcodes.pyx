"""Counting barcodes, and searching for them."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from antloci._kernels.association cimport (
    antloci_arena, antloci_arena_free, antloci_calls, antloci_outcome, as_calls, as_outcome, start,
)
from antloci._kernels.base cimport Context, antloci_context, antloci_status

import numpy as np


cdef extern from "epistasis/association/barcodes/barcodes.h" nogil:
    enum:
        ANTLOCI_MAX_BARCODE

    ctypedef struct antloci_barcode:
        pass

    ctypedef struct antloci_barcode_counts:
        pass

    ctypedef struct antloci_barcode_study:
        int32_t fewest_cases, most_controls
        antloci_arena arena

    ctypedef struct antloci_barcode_ants:
        int32_t ants, iterations
        uint64_t seed
        const double *prior

    antloci_status antloci_barcode_study_init(
        const antloci_context *, antloci_barcode_study *, const uint8_t *, int32_t, int32_t,
        const antloci_outcome *, const antloci_outcome *, int32_t,
    )
    antloci_status antloci_tally_barcodes(
        const antloci_context *, const antloci_barcode_study *, const int32_t *, int64_t, int32_t,
        antloci_barcode_counts *,
    )
    antloci_status antloci_best_barcode(
        const antloci_context *, const antloci_barcode_study *, int32_t,
        const antloci_barcode_ants *, antloci_barcode *,
    )
    antloci_status antloci_mdmc_barcodes(
        const antloci_context *, const antloci_barcode_study *, const antloci_barcode_ants *,
        antloci_barcode *,
    )

MAX_BARCODE = ANTLOCI_MAX_BARCODE
BARCODE = np.dtype([("items", "i4", MAX_BARCODE), ("length", "i4"), ("score", "f8")], align=True)
COUNTS = np.dtype([("cases", "i4"), ("controls", "i4"), ("discrepancy", "f8")])


cdef class Barcodes:
    """Searches for barcodes among the samples that `uncovered` has a status for."""

    cdef antloci_barcode_study study
    cdef Context context

    def __init__(
        self, Context context not None, genotypes, uncovered, everyone, int32_t max_length,
        int32_t fewest_cases, int32_t most_controls,
    ):
        cdef antloci_calls calls = as_calls(genotypes)
        cdef antloci_outcome some = as_outcome(uncovered), all = as_outcome(everyone)
        cdef antloci_status code
        self.context = context
        with nogil:
            code = antloci_barcode_study_init(
                &context.c, &self.study, calls.packed, calls.n_snps, calls.n_samples, &some, &all,
                max_length,
            )
        context.check(code)
        self.study.fewest_cases, self.study.most_controls = fewest_cases, most_controls

    def __dealloc__(self):
        antloci_arena_free(&self.study.arena)

    def count(self, const int32_t[:, ::1] items):
        counts = np.empty(items.shape[0], COUNTS)
        cdef antloci_barcode_counts *c = <antloci_barcode_counts *>start(counts, COUNTS)
        cdef antloci_status code
        with nogil:
            code = antloci_tally_barcodes(
                &self.context.c, &self.study, &items[0, 0], items.shape[0], items.shape[1], c
            )
        self.context.check(code)
        return counts

    def best(self, int32_t depth, int32_t ants, int32_t iterations, uint64_t seed, prior):
        """Try all barcodes up to `depth` long, then send any ants. Return one row, or none."""
        cdef antloci_barcode_ants colony = antloci_barcode_ants(
            ants, iterations, seed, <const double *>start(prior, np.float64)
        )
        found = np.empty(1, BARCODE)
        cdef antloci_barcode *c = <antloci_barcode *>start(found, BARCODE)
        cdef antloci_status code
        with nogil:
            code = antloci_best_barcode(&self.context.c, &self.study, depth, &colony, c)
        self.context.check(code)
        return found[found["length"] > 0]

    def published(self, int32_t ants, int32_t iterations, uint64_t seed, prior):
        """Return the best barcode of each iteration that had one."""
        cdef antloci_barcode_ants colony = antloci_barcode_ants(
            ants, iterations, seed, <const double *>start(prior, np.float64)
        )
        found = np.empty(iterations, BARCODE)
        cdef antloci_barcode *c = <antloci_barcode *>start(found, BARCODE)
        cdef antloci_status code
        with nogil:
            code = antloci_mdmc_barcodes(&self.context.c, &self.study, &colony, c)
        self.context.check(code)
        return found[found["length"] > 0]
