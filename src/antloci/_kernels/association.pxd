from libc.stdint cimport int8_t, int32_t, uint8_t


cdef extern from "base/arena.h" nogil:
    ctypedef struct antloci_arena:
        pass

    void antloci_arena_free(antloci_arena *)

cdef extern from "epistasis/association/calls.h" nogil:
    ctypedef struct antloci_calls:
        int32_t n_snps, n_samples
        const uint8_t *packed
        const uint8_t *phase

cdef extern from "epistasis/association/outcome.h" nogil:
    ctypedef struct antloci_outcome:
        const int8_t *status
        const uint8_t *grades
        double lowest, step


cdef const void *start(array, dtype) except? NULL
cdef antloci_calls as_calls(genotypes) except *
cdef antloci_outcome as_outcome(outcome) except *
