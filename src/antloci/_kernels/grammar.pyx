"""Grammatical evolution."""

from libc.math cimport NAN
from libc.stdint cimport int64_t, uint8_t, uint64_t

from antloci._kernels.base cimport Context, antloci_context, antloci_status

import numpy as np


cdef extern from "antloci/evolution.h" nogil:
    enum:
        ANTLOCI_MAX_CODONS
        ANTLOCI_MAX_SYMBOLS
        ANTLOCI_MAX_CHOICES
        ANTLOCI_HISTORY_COLUMNS

    ctypedef struct antloci_grammar:
        int32_t n_rules, n_terminals
        const int32_t *first_production
        const int32_t *first_symbol
        const int32_t *symbols
        const int32_t *lists

    ctypedef struct antloci_sentence:
        int32_t *terminals
        int32_t length, codons

    ctypedef struct antloci_evolution_options:
        uint64_t seed
        int32_t population, generations, islands, migration
        double crossover, mutation
        int32_t selection, tournament, min_size, max_size, wraps, depth, full_trees, random_search
        const int32_t *favoured
        int32_t n_favoured, favoured_width

    ctypedef struct antloci_evolution_result:
        uint8_t *genome
        double *history
        int32_t *occurrences
        double score
        int64_t evaluations
        int32_t size

    antloci_status antloci_grammar_map(
        const antloci_grammar *, const uint8_t *, int32_t, int32_t, antloci_sentence *
    )
    antloci_status antloci_evolve(
        const antloci_context *,
        const antloci_grammar *,
        const antloci_evolution_options *,
        sentence_score,
        void *,
        antloci_evolution_result *,
    )

MAX_CODONS = ANTLOCI_MAX_CODONS
MAX_CHOICES = ANTLOCI_MAX_CHOICES


cdef antloci_grammar view(tables) except *:
    """Point into a grammar's arrays, which the caller keeps alive."""
    cdef const int32_t[::1] first_production = tables.first_production
    cdef const int32_t[::1] first_symbol = tables.first_symbol
    cdef const int32_t[::1] symbols = tables.symbols
    cdef const int32_t[:, ::1] lists = tables.lists
    return antloci_grammar(
        lists.shape[0],
        tables.n_terminals,
        &first_production[0],
        &first_symbol[0],
        &symbols[0],
        &lists[0, 0],
    )


def map_genome(tables, const uint8_t[::1] genome, int32_t wraps):
    """Return the terminals that a genome spells, or None, and the number of codons read."""
    cdef antloci_grammar grammar = view(tables)
    terminals = np.empty(ANTLOCI_MAX_SYMBOLS, np.int32)
    cdef int32_t[::1] room = terminals
    cdef antloci_sentence sentence = antloci_sentence(&room[0], 0, 0)
    cdef Context context = Context()
    context.check(antloci_grammar_map(&grammar, &genome[0], genome.shape[0], wraps, &sentence))
    return None if sentence.length < 0 else terminals[: sentence.length].copy(), sentence.codons


cdef class Score:
    """A compiled score of sentences. A field's binding subclasses it and sets both members."""


cdef class PythonScore(Score):
    """Calls a function with each list of terminals. Use it on one thread."""

    cdef Context context
    cdef object score

    def __init__(self, Context context not None, score):
        self.context, self.score = context, score
        self.function = call_python_score
        self.data = <void *>self


cdef double call_python_score(
    void *data, const int32_t *terminals, int32_t length, int32_t thread
) noexcept with gil:
    cdef PythonScore self = <PythonScore>data
    if self.context.error is None:
        try:
            return self.score([terminals[i] for i in range(length)])
        except BaseException as error:
            self.context.fail(error)
    return NAN


def evolve(
    Context context not None,
    tables,
    dict settings,
    Score score not None,
    const int32_t[:, ::1] favoured,
    bint count_terminals,
):
    """Return the best genome, its score, the history, the terminals' uses and the evaluations."""
    cdef antloci_grammar grammar = view(tables)
    cdef antloci_evolution_options options = antloci_evolution_options(
        seed=settings["seed"],
        population=settings["population"],
        generations=settings["generations"],
        islands=settings["islands"],
        migration=settings["migration"],
        crossover=settings["crossover"],
        mutation=settings["mutation"],
        selection=settings["selection"],
        tournament=settings["tournament"],
        min_size=settings["min_size"],
        max_size=settings["max_size"],
        wraps=settings["wraps"],
        depth=settings["depth"],
        full_trees=settings["full_trees"],
        random_search=settings["random_search"],
        favoured=&favoured[0, 0],
        n_favoured=favoured.shape[0],
        favoured_width=favoured.shape[1],
    )
    rows = options.generations + 1
    genome = np.empty(options.max_size, np.uint8)
    history = np.empty((rows, ANTLOCI_HISTORY_COLUMNS))
    occurrences = np.empty((rows, grammar.n_terminals if count_terminals else 0), np.int32)
    cdef uint8_t[::1] codons = genome
    cdef double[:, ::1] history_rows = history
    cdef int32_t[:, ::1] uses = occurrences
    cdef antloci_evolution_result result
    result.genome, result.history, result.occurrences = &codons[0], &history_rows[0, 0], NULL
    if count_terminals:
        result.occurrences = &uses[0, 0]
    cdef antloci_status status
    with nogil:
        status = antloci_evolve(
            &context.c, &grammar, &options, score.function, score.data, &result
        )
    context.check(status)
    return genome[: result.size], result.score, history, occurrences, result.evaluations
