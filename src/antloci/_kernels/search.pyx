"""Roulette and the colony."""

from cpython.pycapsule cimport PyCapsule_GetContext, PyCapsule_GetName, PyCapsule_GetPointer

from antloci._kernels.base cimport ANTLOCI_OK, Context, antloci_context

import numpy as np

from antloci._kernels.base import InputError


cdef extern from "antloci/colony.h" nogil:
    ctypedef struct antloci_colony_result:
        int32_t *best
        double *pheromone
        double *mean_score
        int64_t *visits
        double *history
        double score
        int64_t evaluations
        int32_t length, iterations, converged

    antloci_status antloci_sample_subsets(
        const antloci_context *, const double *, int32_t, int32_t, int64_t, uint64_t, int32_t *
    )
    antloci_status antloci_colony_run(
        const antloci_context *,
        const antloci_colony_options *,
        const antloci_colony_problem *,
        antloci_colony_result *,
    )
    int32_t antloci_ant_draw(antloci_ant *)
    int32_t antloci_ant_draw_between(antloci_ant *, int32_t, int32_t)
    void antloci_ant_exclude(antloci_ant *, int32_t)
    double antloci_ant_uniform(antloci_ant *)

ctypedef double (*low_level_score)(int32_t *, int32_t, void *) noexcept nogil


def sample_subsets(
    Context context, const double[::1] weights, int32_t size, int64_t count, uint64_t seed
):
    subsets = np.empty((count, size), np.int32)
    cdef int32_t[:, ::1] rows = subsets
    cdef antloci_status status
    with nogil:
        status = antloci_sample_subsets(
            &context.c, &weights[0], weights.shape[0], size, count, seed, &rows[0, 0]
        )
    context.check(status)
    return subsets


cdef class Problem:
    """A compiled score for the colony. A field's binding subclasses it and fills in `c`."""

    cdef int prepare(self, int32_t n_items, int32_t size, int threads) except -1:
        """Check the colony's shape and make scratch memory, before each run."""
        return 0


cdef class Ant:
    """One ant, while it builds its subset."""

    cdef antloci_ant *c

    cdef antloci_ant *live(self) except NULL:
        if self.c == NULL:
            raise InputError("An ant can be used only inside the call to build that received it.")
        return self.c

    def draw(self, between=None):
        """Draw a new item by roulette, from the range `between` if given; None if none is left."""
        if between is None:
            item = antloci_ant_draw(self.live())
        else:
            item = antloci_ant_draw_between(self.live(), between[0], between[1])
        return None if item < 0 else item

    def exclude(self, int32_t item):
        """Keep this ant from drawing `item`."""
        antloci_ant_exclude(self.live(), item)

    def uniform(self):
        """Return a number in [0, 1) from this ant's own stream."""
        return antloci_ant_uniform(self.live())


cdef class UserProblem(Problem):
    """A score in Python or behind a capsule, with an optional builder in Python."""

    cdef Context context
    cdef object score, build
    cdef low_level_score function
    cdef void *user_data
    cdef int32_t size

    def __init__(self, Context context not None, score, capsule, build):
        self.context, self.score, self.build = context, score, build
        self.c.data = <void *>self
        if capsule is None:
            self.c.score_all = call_python_score
        else:
            self.function = <low_level_score>PyCapsule_GetPointer(
                capsule, PyCapsule_GetName(capsule)
            )
            self.user_data = PyCapsule_GetContext(capsule)
            self.c.score = call_low_level_score
        if build is not None:
            self.c.build = call_python_build

    cdef int prepare(self, int32_t n_items, int32_t size, int threads) except -1:
        self.size = size
        return 0


cdef double call_low_level_score(void *data, const antloci_subset *subset) noexcept nogil:
    return (<UserProblem>data).function(subset.items, subset.length, (<UserProblem>data).user_data)


cdef antloci_status call_python_score(
    void *data, const int32_t *items, int32_t count, int32_t size, double *scores
) noexcept with gil:
    problem = <UserProblem>data
    try:
        subsets = np.array(<int32_t[:count, :size]><int32_t *>items, np.intp)
        values = np.asarray(problem.score(subsets), np.float64)
        if values.size != count:
            raise InputError(
                f"score returned {values.size} numbers for {count} subsets; "
                "it must return one for each row."
            )
        np.asarray(<double[:count]>scores)[:] = values.ravel()
    except BaseException as error:
        return problem.context.fail(error)
    return ANTLOCI_OK


cdef antloci_status call_python_build(
    void *data, antloci_ant *ant, antloci_subset *subset
) noexcept with gil:
    problem = <UserProblem>data
    cdef Ant handle = Ant()
    handle.c = ant
    try:
        items = list(problem.build(handle))
        if len(items) > problem.size or len(set(items)) < len(items):
            raise InputError(f"build must return at most {problem.size} different items: {items}.")
        for slot, item in enumerate(items):
            subset.items[slot] = item
        subset.length = len(items)
    except BaseException as error:
        return problem.context.fail(error)
    finally:
        handle.c = NULL
    return ANTLOCI_OK


cdef const double *reals(const double[::1] values):
    return NULL if values is None else &values[0]


cdef const int32_t *integers(const int32_t[::1] values):
    return NULL if values is None else &values[0]


def run_colony(Context context, Problem problem not None, dict settings):
    """Run the colony. `settings` has the fields of antloci_colony_options, arrays flattened."""
    cdef antloci_colony_options o
    o.n_items, o.size, o.ants = settings["n_items"], settings["size"], settings["ants"]
    o.iterations, o.seed, o.floor = settings["iterations"], settings["seed"], settings["floor"]
    o.alpha, o.beta, o.alpha2 = settings["alpha"], settings["beta"], settings["alpha2"]
    o.evaporation, o.deposit = settings["evaporation"], settings["deposit"]
    o.min_pheromone, o.max_pheromone = settings["bounds"]
    o.swaps, o.patience = settings["swaps"], settings["patience"]
    o.max_evaluations, o.max_cost = settings["max_evaluations"], settings["max_cost"]
    o.min_size, o.segments = settings["min_size"], settings["segments"]
    o.prior, o.pheromone = reals(settings["prior"]), reals(settings["pheromone"])
    o.groups, o.costs = integers(settings["groups"]), reals(settings["costs"])
    o.starts, o.n_starts = integers(settings["starts"]), len(settings["starts"]) // o.size
    problem.prepare(o.n_items, o.size, context.c.threads)

    cdef int32_t[::1] best = np.empty(o.size, np.int32)
    cdef double[::1] pheromone = np.empty(o.n_items), mean_score = np.empty(o.n_items)
    cdef int64_t[::1] visits = np.empty(o.n_items, np.int64)
    cdef double[:, ::1] history = np.empty((o.iterations, 3))
    cdef antloci_colony_result result
    result.best, result.pheromone, result.mean_score = &best[0], &pheromone[0], &mean_score[0]
    result.visits, result.history = &visits[0], &history[0, 0]
    cdef antloci_status status
    with nogil:
        status = antloci_colony_run(&context.c, &o, &problem.c, &result)
    context.check(status)
    return {
        "best": np.array(best[:result.length], np.intp),
        "score": result.score,
        "pheromone": np.asarray(pheromone),
        "mean_score": np.asarray(mean_score),
        "visits": np.asarray(visits),
        "progress": np.array(history[:result.iterations]),
        "evaluations": result.evaluations,
        "converged": bool(result.converged),
    }
