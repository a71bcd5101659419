from libc.stdint cimport int32_t, uint64_t


cdef extern from "antloci/pareto.h" nogil:
    ctypedef struct antloci_extinction_options:
        int32_t n_items, n_objectives, min_size, max_size, population, generations
        int32_t tournament, archive, patience, distinct
        double crossover, mutation, alpha, max_stress, background
        uint64_t seed
        const int32_t *starts
        int32_t n_starts


cdef inline int read_options(antloci_extinction_options *o, dict settings) except -1:
    """Fill the options from their namesakes in `settings`, which must outlive them."""
    o.n_items, o.n_objectives = settings["n_items"], settings["n_objectives"]
    o.min_size, o.max_size, o.seed = settings["min_size"], settings["max_size"], settings["seed"]
    o.population, o.generations = settings["population"], settings["generations"]
    o.tournament, o.archive = settings["tournament"], settings["archive"]
    o.crossover, o.mutation = settings["crossover"], settings["mutation"]
    o.alpha, o.max_stress = settings["alpha"], settings["max_stress"]
    o.background, o.patience = settings["background"], settings["patience"]
    o.distinct = settings["distinct"]
    cdef const int32_t[:, ::1] starts = settings["starts"]
    o.starts, o.n_starts = &starts[0, 0], starts.shape[0]
    return 0
