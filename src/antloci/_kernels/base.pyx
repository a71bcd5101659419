"""The context that every kernel takes, and the one place where a status becomes an exception."""

from cpython.exc cimport PyErr_CheckSignals
from cpython.pycapsule cimport PyCapsule_GetName, PyCapsule_GetPointer
from libc.stdint cimport int64_t, uint64_t

import os


cdef extern from "base/parallel.h" nogil:
    const char *antloci_version()
    const char *antloci_status_message(antloci_status status)
    const char *antloci_instruction_set(const antloci_context *context)
    int antloci_has_openmp()
    void antloci_release_threads()
    double antloci_seconds()

cdef extern from "base/permutation.h" nogil:
    antloci_status antloci_permutation_orders(
        const int32_t *, const int32_t *, int32_t, uint64_t, int64_t, int64_t, int32_t *
    )

cdef double POLL_SECONDS = 0.05


class InputError(ValueError):
    """Data or options that cannot be used. The message names the cause and the cure."""

    __module__ = "antloci.core.errors"


cdef int poll(void *data, double done) noexcept nogil:
    cdef double now = antloci_seconds()
    if now < (<Context>data).next_poll:
        return 0
    with gil:
        context = <Context>data
        context.next_poll = now + POLL_SECONDS
        try:
            PyErr_CheckSignals()
            if context.on_progress is not None:
                context.on_progress(done)
        except BaseException as error:
            context.fail(error)
        return context.error is not None


cdef void *blas_routine(str name) except NULL:
    from scipy.linalg import cython_blas

    capsule = cython_blas.__pyx_capi__[name]
    return PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule))


cdef class Context:
    """Threads, kernels and polling for calls made from one Python thread."""

    def __init__(self, int threads=1, on_progress=None, bint blas=False):
        self.c.threads = threads
        self.c.baseline_only = os.environ.get("ANTLOCI_KERNELS") == "baseline"
        self.c.poll = poll
        self.c.poll_data = <void *>self
        self.on_progress = on_progress
        self.next_poll = antloci_seconds() + POLL_SECONDS
        if blas:
            self.c.dgemm = blas_routine("dgemm")
            self.c.sgemm = blas_routine("sgemm")

    @property
    def threads(self):
        return self.c.threads

    @property
    def instruction_set(self):
        return antloci_instruction_set(&self.c).decode()

    cdef antloci_status fail(self, BaseException error) noexcept:
        """Keep a callback's exception for `check` to raise, and stop the kernel."""
        if self.error is None:
            self.error = error
        self.next_poll = 0
        return ANTLOCI_CANCELLED

    cdef int check(self, antloci_status status) except -1:
        error, self.error = self.error, None
        if error is not None:
            raise error
        if status == ANTLOCI_OK:
            return 0
        message = antloci_status_message(status).decode()
        raise MemoryError(message) if status == ANTLOCI_NO_MEMORY else InputError(message)


def fill_permutations(
    int32_t[:, ::1] orders, const int32_t[::1] places, const int32_t[::1] ends, uint64_t seed,
    int64_t first,
):
    cdef antloci_status status
    with nogil:
        status = antloci_permutation_orders(
            &places[0], &ends[0], ends.shape[0], seed, first, orders.shape[0], &orders[0, 0]
        )
    Context().check(status)


def version():
    return antloci_version().decode()


def has_openmp():
    return bool(antloci_has_openmp())


def _release_threads():
    antloci_release_threads()


# A child that is forked while OpenMP's workers exist hangs in its first parallel region.
os.register_at_fork(before=_release_threads)
