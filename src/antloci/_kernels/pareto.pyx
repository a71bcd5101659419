"""Dominance and the extinction search."""

from libc.stdint cimport int64_t

from antloci._kernels.base cimport ANTLOCI_OK, Context, antloci_context, antloci_status

import numpy as np


cdef extern from "antloci/pareto.h" nogil:
    ctypedef struct antloci_extinction_result:
        int32_t *subsets
        double *objectives
        double *history
        int64_t evaluations
        int32_t count, generations, converged

    antloci_status antloci_dominance(
        const antloci_context *, const double *, int32_t, int32_t, int32_t, int32_t *
    )
    antloci_status antloci_extinction_run(
        const antloci_context *,
        const antloci_extinction_options *,
        antloci_status (*)(void *, int32_t *, int32_t, double *) noexcept nogil,
        void *,
        antloci_extinction_result *,
    )


def dominance(Context context, const double[:, ::1] objectives, int32_t measure):
    cdef int32_t[::1] result = np.empty(objectives.shape[0], np.int32)
    cdef antloci_status status
    with nogil:
        status = antloci_dominance(
            &context.c, &objectives[0, 0], objectives.shape[0], objectives.shape[1], measure,
            &result[0],
        )
    context.check(status)
    return np.asarray(result)


cdef antloci_status call_objectives(
    void *data, int32_t *subsets, int32_t count, double *objectives
) noexcept with gil:
    cdef Context context
    cdef int32_t size, n_objectives
    context, evaluate, size, n_objectives = <tuple>data
    try:
        values = evaluate(np.array(<int32_t[:count, :size]>subsets, np.intp))
        np.asarray(<double[:count, :n_objectives]>objectives)[:] = values
    except BaseException as error:
        return context.fail(error)
    return ANTLOCI_OK


def run_extinction(Context context, evaluate, dict settings):
    """Run the search. `settings` has the fields of antloci_extinction_options."""
    cdef antloci_extinction_options o
    read_options(&o, settings)
    cdef int32_t[:, ::1] subsets = np.empty((o.archive, o.max_size), np.int32)
    cdef double[:, ::1] objectives = np.empty((o.archive, o.n_objectives))
    cdef double[:, ::1] history = np.empty((o.generations + 1, 3 + o.n_objectives))
    cdef antloci_extinction_result result
    result.subsets, result.objectives = &subsets[0, 0], &objectives[0, 0]
    result.history = &history[0, 0]
    callback = (context, evaluate, o.max_size, o.n_objectives)
    cdef antloci_status status
    with nogil:
        status = antloci_extinction_run(&context.c, &o, call_objectives, <void *>callback, &result)
    context.check(status)
    return {
        "subsets": np.asarray(subsets)[:result.count],
        "objectives": np.asarray(objectives)[:result.count],
        "history": np.asarray(history)[:result.generations + 1],
        "evaluations": result.evaluations,
        "converged": bool(result.converged),
    }
