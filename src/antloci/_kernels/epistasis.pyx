"""Bit planes of genotypes, and the tests and scans for interactions."""

from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint64_t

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

cdef extern from "epistasis/interactions/scan.h" nogil:
    ctypedef struct antloci_study:
        pass

    ctypedef struct antloci_hit:
        pass

    ctypedef struct antloci_scan_options:
        int32_t order, test, top, most
        double always, floor
        int64_t part, parts

    antloci_status antloci_study_create(
        const antloci_context *, const uint8_t *, int32_t, int32_t, const int8_t *,
        const int32_t *, antloci_study **,
    )
    void antloci_study_free(antloci_study *)
    antloci_status antloci_scan_sets(
        const antloci_context *, const antloci_study *, const antloci_scan_options *,
        antloci_hit *, int32_t *,
    )
    antloci_status antloci_extend_sets(
        const antloci_context *, const antloci_study *, const antloci_scan_options *,
        const int32_t *, int32_t, antloci_hit *, int32_t *,
    )
    antloci_status antloci_scan_held_out(
        const antloci_context *, const antloci_study *, const antloci_study *, const int32_t *,
        int32_t, const antloci_scan_options *, antloci_hit *, int32_t *,
    )
    antloci_status antloci_send_ants(
        const antloci_context *, const antloci_study *, const antloci_scan_options *,
        const int32_t *, int32_t, int64_t, uint64_t, antloci_hit *, int32_t *, int64_t *,
    )
    antloci_status antloci_scan_permutations(
        const antloci_context *, const antloci_study *, const antloci_scan_options *,
        const int8_t *, int32_t, antloci_hit *,
    )
    antloci_status antloci_test_sets(
        const antloci_context *, const antloci_study *, int32_t, int32_t, const int32_t *, int32_t,
        antloci_hit *,
    )
    antloci_status antloci_refit_sets(
        const antloci_context *, const antloci_study *, int, int, const double *, int32_t,
        const int8_t *, int, antloci_hit *, int32_t,
    )

HIT = np.dtype(
    [("snps", "i4", 5), ("df", "i4"), ("statistic", "f8"), ("tested", "f8"), ("evidence", "f8")]
)


def evidence(double statistic, int df):
    """Return minus the natural logarithm of one p-value."""
    return antloci_chi_square_evidence(statistic, df)


def chi_square_evidence(const double[::1] statistics, const int32_t[::1] df):
    cdef double[::1] values = np.empty(statistics.shape[0])
    cdef Py_ssize_t i
    with nogil:
        for i in range(statistics.shape[0]):
            values[i] = antloci_chi_square_evidence(statistics[i], df[i])
    return np.asarray(values)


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


cdef antloci_hit *address(hits):
    cdef uint8_t[::1] memory = hits.reshape(-1).view(np.uint8)
    return <antloci_hit *>&memory[0]


cdef class Scanner:
    """An antloci_study. `options` are the fields of antloci_scan_options, as a dict."""

    cdef antloci_study *c
    cdef tuple arrays

    def __init__(
        self, const uint8_t[:, ::1] packed, const int8_t[::1] status, const int32_t[::1] strata,
        Context context=None,
    ):
        context = context or Context()
        self.arrays = (packed.base, status.base, strata.base)
        cdef antloci_status failure
        with nogil:
            failure = antloci_study_create(
                &context.c, &packed[0, 0], packed.shape[0], status.shape[0], &status[0],
                &strata[0], &self.c,
            )
        context.check(failure)

    def __dealloc__(self):
        antloci_study_free(self.c)

    def __reduce__(self):
        return Scanner, self.arrays

    def scan(self, Context context, antloci_scan_options options, const int32_t[:, ::1] prefixes):
        """Scan all sets, or only those that extend `prefixes` if these are given."""
        hits = np.empty(max(options.top, options.most), HIT)
        cdef antloci_hit *out = address(hits)
        cdef bint everything = prefixes is None
        cdef int32_t count
        cdef antloci_status status
        with nogil:
            if everything:
                status = antloci_scan_sets(&context.c, self.c, &options, out, &count)
            else:
                status = antloci_extend_sets(
                    &context.c, self.c, &options, &prefixes[0, 0], prefixes.shape[0], out, &count
                )
        context.check(status)
        return hits[:count].copy()

    def scan_held_out(
        self, Context context, antloci_scan_options options, Scanner dealt not None,
        const int32_t[::1] folds,
    ):
        """Return the hits on the samples outside each of `folds`, which are strata of `dealt`."""
        hits = np.empty((folds.shape[0], max(options.top, options.most)), HIT)
        cdef antloci_hit *out = address(hits)
        cdef int32_t[::1] counts = np.empty(folds.shape[0], np.int32)
        cdef antloci_status status
        with nogil:
            status = antloci_scan_held_out(
                &context.c, self.c, dealt.c, &folds[0], folds.shape[0], &options, out, &counts[0]
            )
        context.check(status)
        return tuple([hits[fold, : counts[fold]].copy() for fold in range(folds.shape[0])])

    def send_ants(
        self, Context context, antloci_scan_options options, const int32_t[:, ::1] starts,
        int64_t budget, uint64_t seed,
    ):
        hits = np.empty(max(options.top, options.most), HIT)
        cdef antloci_hit *out = address(hits)
        cdef int32_t count
        cdef int64_t evaluations
        cdef antloci_status status
        with nogil:
            status = antloci_send_ants(
                &context.c, self.c, &options, &starts[0, 0], starts.shape[0], budget, seed, out,
                &count, &evaluations,
            )
        context.check(status)
        return hits[:count].copy(), evaluations

    def scan_permutations(
        self, Context context, antloci_scan_options options, const int8_t[:, ::1] statuses
    ):
        hits = np.empty((statuses.shape[0], options.top), HIT)
        cdef antloci_hit *out = address(hits)
        cdef antloci_status status
        with nogil:
            status = antloci_scan_permutations(
                &context.c, self.c, &options, &statuses[0, 0], statuses.shape[0], out
            )
        context.check(status)
        return hits

    def test(self, Context context, const int32_t[:, ::1] sets, int32_t test):
        hits = np.empty(sets.shape[0], HIT)
        cdef antloci_hit *out = address(hits)
        cdef antloci_status status
        with nogil:
            status = antloci_test_sets(
                &context.c, self.c, sets.shape[1], test, &sets[0, 0], sets.shape[0], out
            )
        context.check(status)
        return hits

    def refit(
        self, Context context, hits, int order, int test, const double[:, ::1] design,
        const int8_t[::1] outcome, bint best_only,
    ):
        hits = hits.copy()
        cdef antloci_hit *out = address(hits)
        cdef int32_t count = len(hits)
        cdef antloci_status status
        with nogil:
            status = antloci_refit_sets(
                &context.c, self.c, order, test, &design[0, 0], design.shape[0], &outcome[0],
                best_only, out, count,
            )
        context.check(status)
        return hits
