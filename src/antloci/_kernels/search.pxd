from libc.stdint cimport int32_t, int64_t, uint64_t

from antloci._kernels.base cimport antloci_status


cdef extern from "antloci/colony.h" nogil:
    ctypedef struct antloci_ant:
        pass

    ctypedef struct antloci_subset:
        int32_t *items
        int32_t length, iteration, ant, thread
        uint64_t seed
        double *credit

    ctypedef struct antloci_colony_problem:
        void *data
        double (*score)(void *, const antloci_subset *) noexcept nogil
        antloci_status (*score_all)(
            void *, const int32_t *, int32_t, int32_t, double *
        ) noexcept nogil
        antloci_status (*build)(void *, antloci_ant *, antloci_subset *) noexcept nogil
        antloci_status (*improve)(void *, antloci_subset *, double *) noexcept nogil
        int32_t member_credit

    ctypedef struct antloci_colony_options:
        int32_t n_items, size, ants, iterations
        uint64_t seed
        double alpha, beta, alpha2, evaporation, floor, min_pheromone, max_pheromone
        int32_t deposit, swaps, patience
        int64_t max_evaluations
        const double *prior
        const double *pheromone
        const int32_t *starts
        int32_t n_starts, min_size, segments
        const int32_t *groups
        const double *costs
        double max_cost


cdef class Problem:
    cdef antloci_colony_problem c

    cdef int prepare(self, int32_t n_items, int32_t size, int threads) except -1
