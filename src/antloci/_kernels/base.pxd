from libc.stdint cimport int32_t


cdef extern from "antloci/base.h" nogil:
    ctypedef enum antloci_status:
        ANTLOCI_OK
        ANTLOCI_BAD_ARGUMENT
        ANTLOCI_NO_MEMORY
        ANTLOCI_CANCELLED

    ctypedef struct antloci_context:
        int32_t threads
        int32_t baseline_only
        int (*poll)(void *, double) noexcept nogil
        void *poll_data
        void *dgemm
        void *sgemm


cdef class Context:
    cdef antloci_context c
    cdef object on_progress
    cdef object error
    cdef double next_poll

    cdef antloci_status fail(self, BaseException error) noexcept
    cdef int check(self, antloci_status status) except -1
