from libc.stdint cimport int32_t

ctypedef double (*sentence_score)(void *, const int32_t *, int32_t, int32_t) noexcept nogil


cdef class Score:
    cdef sentence_score function
    cdef void *data
