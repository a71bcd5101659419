"""Multi-QTL models. Terms, models and pools are laid out as csrc/qtl/models/models.h says."""

from libc.stdint cimport int32_t, int64_t, uint64_t

from antloci._kernels.base cimport Context, antloci_context, antloci_status
from antloci._kernels.pareto cimport antloci_extinction_options, read_options

import numpy as np


cdef extern from "qtl/models/models.h" nogil:
    ctypedef struct antloci_model_data:
        int32_t individuals, n_markers, n_covariates, width
        const double *codes
        const double *covariates
        const double *trait

    ctypedef struct antloci_term_pool:
        int32_t n_terms, width, individuals
        const double *gram
        const float *columns
        const double *prices

    ctypedef struct antloci_model_front:
        int32_t *models
        double *unexplained
        double *history
        int64_t evaluations
        int32_t max_terms, generations, converged

    antloci_status antloci_term_columns(
        const antloci_model_data *, const antloci_context *, const int32_t *, int32_t, int32_t,
        double *,
    )
    antloci_status antloci_fit_models(
        const antloci_model_data *, const antloci_context *, const int32_t *, int32_t, int32_t,
        int32_t, double *, int32_t *, double *,
    )
    antloci_status antloci_best_pairs(
        const antloci_model_data *, const antloci_context *, const int32_t *, int32_t,
        const float *, int32_t, int32_t, int32_t *, float *,
    )
    antloci_status antloci_search_models(
        const antloci_model_data *, const antloci_context *, const antloci_term_pool *,
        const antloci_extinction_options *, antloci_model_front *,
    )
    antloci_status antloci_bootstrap_models(
        const antloci_term_pool *, const antloci_context *, uint64_t, int32_t, int32_t, int32_t,
        int32_t *,
    )


cdef int read_data(antloci_model_data *c, data) except -1:
    """Point into the arrays of a ModelData, which must outlive the call that uses them."""
    cdef const double[:, :, ::1] codes = data.codes
    cdef const double[:, ::1] covariates = data.covariates
    cdef const double[::1] trait = data.trait
    c.n_markers, c.width, c.individuals = codes.shape[0], codes.shape[1], codes.shape[2]
    c.n_covariates = covariates.shape[0]
    c.codes, c.covariates, c.trait = &codes[0, 0, 0], &covariates[0, 0], &trait[0]
    return 0


def term_columns(Context context, data, const int32_t[::1] terms, bint orthonormal):
    cdef antloci_model_data c
    read_data(&c, data)
    cdef double[:, :, ::1] columns = np.empty((terms.shape[0], c.width, c.individuals))
    cdef antloci_status status
    with nogil:
        status = antloci_term_columns(
            &c, &context.c, &terms[0], terms.shape[0], orthonormal, &columns[0, 0, 0]
        )
    context.check(status)
    return np.asarray(columns)


def fit_models(Context context, data, const int32_t[:, ::1] models, int32_t components=0):
    cdef antloci_model_data c
    read_data(&c, data)
    cdef int32_t count = models.shape[0], max_terms = models.shape[1]
    cdef double[::1] unexplained = np.empty(count)
    cdef int32_t[::1] ranks = np.empty(count, np.int32)
    cdef double[:, :, ::1] effects = np.empty((count, max_terms, c.width))
    cdef antloci_status status
    with nogil:
        status = antloci_fit_models(
            &c, &context.c, &models[0, 0], count, max_terms, components, &unexplained[0],
            &ranks[0], &effects[0, 0, 0],
        )
    context.check(status)
    return np.asarray(unexplained), np.asarray(ranks), np.asarray(effects)


def best_pairs(
    Context context, data, const int32_t[::1] markers, const float[:, ::1] traits, int32_t keep
):
    cdef antloci_model_data c
    read_data(&c, data)
    cdef int32_t[:, ::1] terms = np.empty((traits.shape[1], keep), np.int32)
    cdef float[:, ::1] explained = np.empty((traits.shape[1], keep), np.float32)
    cdef antloci_status status
    with nogil:
        status = antloci_best_pairs(
            &c, &context.c, &markers[0], markers.shape[0], &traits[0, 0], traits.shape[1], keep,
            &terms[0, 0], &explained[0, 0],
        )
    context.check(status)
    return np.asarray(terms), np.asarray(explained)


def search_models(
    Context context, data, dict settings, const double[:, ::1] gram=None,
    const double[::1] prices=None,
):
    """Search the pool whose Gram matrix is given, or else every term, without local search."""
    cdef antloci_model_data c
    cdef antloci_extinction_options o
    read_data(&c, data)
    read_options(&o, settings)
    cdef antloci_term_pool pool = antloci_term_pool(
        o.n_items, c.width, c.individuals, NULL, NULL, NULL
    )
    if prices is not None:
        pool.prices = &prices[0]
    if gram is not None:
        pool.gram = &gram[0, 0]
    cdef int32_t[:, ::1] models = np.empty((o.max_size + 1, o.max_size), np.int32)
    cdef double[::1] unexplained = np.empty(o.max_size + 1)
    cdef double[:, ::1] history = np.empty((o.generations + 1, o.max_size + 1))
    cdef antloci_model_front front = antloci_model_front(
        &models[0, 0], &unexplained[0], &history[0, 0], 0, o.max_size, 0, 0
    )
    cdef antloci_status status
    with nogil:
        status = antloci_search_models(&c, &context.c, &pool if pool.gram else NULL, &o, &front)
    context.check(status)
    return (
        np.asarray(models),
        np.asarray(history)[:front.generations + 1],
        front.evaluations,
        bool(front.converged),
    )


def bootstrap_models(
    Context context, const float[:, ::1] columns, const double[::1] prices, int32_t width,
    uint64_t seed, int32_t first, int32_t count, int32_t max_terms,
):
    cdef antloci_term_pool pool = antloci_term_pool(
        prices.shape[0], width, columns.shape[0], NULL, &columns[0, 0], &prices[0]
    )
    cdef int32_t[:, :, ::1] models = np.empty((count, max_terms + 1, max_terms), np.int32)
    cdef antloci_status status
    with nogil:
        status = antloci_bootstrap_models(
            &pool, &context.c, seed, first, count, max_terms, &models[0, 0, 0]
        )
    context.check(status)
    return np.asarray(models)
