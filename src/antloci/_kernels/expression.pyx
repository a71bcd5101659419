"""The probit and multinomial fits, the joint score of a gene panel, and the colonies' problems."""

from libc.stdint cimport int32_t

from antloci._kernels.base cimport Context, antloci_context, antloci_status
from antloci._kernels.search cimport Problem, antloci_colony_problem

import numpy as np


cdef extern from "base/arena.h" nogil:
    ctypedef struct antloci_arena:
        pass

    void antloci_arena_free(antloci_arena *)


cdef extern from "expression/probit.h" nogil:
    ctypedef struct antloci_class_data:
        int32_t samples, genes
        const double *values
        const double *sign
        double penalty

    ctypedef struct antloci_class_colony:
        antloci_class_data data
        int32_t splits
        const int32_t *orders
        const int32_t *training
        const antloci_context *context

    antloci_status antloci_fit_probit(
        const antloci_context *, const antloci_class_data *, double *
    )
    antloci_status antloci_class_colony_init(
        antloci_class_colony *, antloci_arena *, int32_t, antloci_colony_problem *
    )


cdef extern from "expression/multinomial.h" nogil:
    antloci_status antloci_fit_multinomial(
        const antloci_context *,
        const double *,
        int32_t,
        int32_t,
        const int32_t *,
        int32_t,
        double,
        double *,
    )


cdef extern from "expression/panel.h" nogil:
    ctypedef struct antloci_panel_model:
        int32_t genes, samples, classes
        const float *residuals
        const float *means
        const float *variances
        const float *weights
        float offset

    ctypedef struct antloci_panel_colony:
        antloci_panel_model model
        int32_t size, candidates
        const antloci_context *context

    antloci_status antloci_grow_panel(
        const antloci_context *,
        const antloci_panel_model *,
        const int32_t *,
        int32_t,
        int32_t,
        int32_t,
        int32_t *,
        double *,
    )
    antloci_status antloci_panel_colony_init(
        antloci_panel_colony *, antloci_arena *, const int32_t *, antloci_colony_problem *
    )


cdef antloci_class_data class_data(
    const double[:, ::1] values, const double[::1] sign, double penalty
) except *:
    return antloci_class_data(values.shape[1], values.shape[0], &values[0, 0], &sign[0], penalty)


cdef antloci_panel_model panel_model(model) except *:
    """Point into a `SeparationModel`, which the caller keeps alive."""
    cdef const float[:, ::1] residuals = model.residuals, means = model.means
    cdef const float[::1] variances = model.variances, weights = model.weights
    return antloci_panel_model(
        residuals.shape[0],
        residuals.shape[1],
        means.shape[1],
        &residuals[0, 0],
        &means[0, 0],
        &variances[0],
        &weights[0],
        model.offset,
    )


def fit_probit(Context context, values, sign, double penalty):
    """Return the intercept and the slopes. `values` is genes x samples."""
    cdef antloci_class_data data = class_data(values, sign, penalty)
    cdef double[::1] coefficients = np.empty(data.genes + 1)
    cdef antloci_status status
    with nogil:
        status = antloci_fit_probit(&context.c, &data, &coefficients[0])
    context.check(status)
    return np.asarray(coefficients)


def fit_multinomial(
    Context context, const double[:, ::1] values, const int32_t[::1] labels, double penalty
):
    """Return each class's intercept and slopes. `values` is genes x samples."""
    cdef int32_t genes = values.shape[0], samples = values.shape[1], classes = np.max(labels) + 1
    cdef double[:, ::1] fitted = np.empty((classes, genes + 1))
    cdef antloci_status status
    with nogil:
        status = antloci_fit_multinomial(
            &context.c, &values[0, 0], genes, samples, &labels[0], classes, penalty, &fitted[0, 0]
        )
    context.check(status)
    return np.asarray(fitted)


def grow_panel(Context context, model, const int32_t[::1] pool, int32_t kept, int32_t size):
    """Return the pool's first `kept` genes and then its best, `size` in all, and their loss."""
    cdef antloci_panel_model c = panel_model(model)
    cdef int32_t[::1] chosen = np.empty(size, np.int32)
    cdef double loss = 0
    cdef antloci_status status
    with nogil:
        status = antloci_grow_panel(
            &context.c, &c, &pool[0], pool.shape[0], kept, size, &chosen[0], &loss
        )
    context.check(status)
    return np.asarray(chosen), loss


cdef class ScratchProblem(Problem):
    """A problem that owns its threads' memory, and keeps alive the arrays that it points into."""

    cdef antloci_arena arena
    cdef Context context
    cdef object arrays

    def __dealloc__(self):
        antloci_arena_free(&self.arena)


cdef class ClassProblem(ScratchProblem):
    """The published score for one class."""

    cdef antloci_class_colony colony

    def __init__(
        self,
        Context context not None,
        values,
        sign,
        double penalty,
        const int32_t[:, ::1] orders,
        const int32_t[::1] training,
    ):
        self.context, self.arrays = context, (values, sign, orders, training)
        self.colony.data, self.colony.context = class_data(values, sign, penalty), &context.c
        self.colony.splits = orders.shape[0]
        self.colony.orders, self.colony.training = &orders[0, 0], &training[0]

    cdef int prepare(self, int32_t n_items, int32_t size, int threads) except -1:
        antloci_arena_free(&self.arena)
        return self.context.check(
            antloci_class_colony_init(&self.colony, &self.arena, size, &self.c)
        )


cdef class PanelProblem(ScratchProblem):
    """The joint score, with ants that rebuild the best panel so far, beginning with `start`."""

    cdef antloci_panel_colony colony
    cdef const int32_t[::1] start

    def __init__(self, Context context not None, model, start, int32_t candidates):
        self.context, self.arrays, self.start = context, model, start
        self.colony.model, self.colony.context = panel_model(model), &context.c
        self.colony.size, self.colony.candidates = len(start), candidates

    cdef int prepare(self, int32_t n_items, int32_t size, int threads) except -1:
        antloci_arena_free(&self.arena)
        return self.context.check(
            antloci_panel_colony_init(&self.colony, &self.arena, &self.start[0], &self.c)
        )
