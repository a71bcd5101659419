"""The grammar of networks, and what its words mean."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from antloci._kernels import genn as kernels
from antloci._kernels.grammar import map_genome
from antloci.core.errors import InputError, listing
from antloci.core.seeds import stream
from antloci.core.types import FloatArray, IntArray
from antloci.epistasis.genn.nodes import OPERATIONS, Program
from antloci.search.grammar import Grammar, fault

GRAMMAR = """\
<node>      ::= <operation>(<inputs>)
<operation> ::= add | subtract | multiply | divide
<inputs>    ::= <input>, <input>
              | <input>, <input>, <input>
              | <input>, <input>, <input>, <input>
              | <input>, <input>, <input>, <input>, <input>
<input>     ::= <weight> <source>
# With nodes this rare, most genomes end before their codons do.
<source>    ::= <variable> | <variable> | <variable> | <variable> | <node>
<weight>    ::= <number> | -<number> | (<number> <sign> <number>)
<sign>      ::= + | - | * | /
<number>    ::= 0.1 | 0.2 | 0.3 | 0.5 | 0.7 | 0.9 | 1 | 1.3 | 1.6 | 2 | 2.5 | 3 | 4 | 5 | 7 | 9
"""
WORDS = (*OPERATIONS, "+", "-", "*", "/", "(", ")")  # in the order of network.h; numbers are next
TRIAL_GENOMES = 20


@dataclass(frozen=True, eq=False)
class Language:
    """A grammar, with each word's place in WORDS and, if it is a number, its value."""

    grammar: Grammar
    meanings: IntArray
    numbers: FloatArray

    def terminals(self, variables: list[int]) -> list[int]:
        """Return the grammar's numbers for some variables."""
        return [len(self.meanings) + variable for variable in variables]

    def compile(self, genome: NDArray[np.uint8], wraps: int) -> Program | None:
        """Return the network that a genome spells, if it spells one."""
        terminals, _ = map_genome(self.grammar.tables, genome, wraps)
        arrays = None if terminals is None else kernels.compile_network(self, terminals)
        return None if arrays is None else Program(*arrays)


def read_language(text: str | None, n_variables: int) -> Language:
    """Read a grammar of networks, or the usual one for None. It may use the rule <variable>."""
    grammar = Grammar(
        GRAMMAR if text is None else text, {"variable": range(n_variables)}, ignore=(" ", ",")
    )
    numbers = [0 if word in WORDS else _number(word, line) for word, line in grammar.words.items()]
    meanings = [WORDS.index(word) if word in WORDS else len(WORDS) for word in grammar.words]
    language = Language(grammar, np.array(meanings, np.int32), np.array(numbers, np.float64))
    if text is not None:
        _check_spells_networks(language)
    return language


def _number(word: str, line: int) -> float:
    try:
        if math.isfinite(number := float(word)):
            return number
    except ValueError:
        pass
    raise fault(
        line, f"a network has no word {word!r}. It knows numbers, and {listing(WORDS, 10)}."
    )


def _check_spells_networks(language: Language) -> None:
    genomes = stream(0).integers(256, size=(TRIAL_GENOMES, 200), dtype=np.uint8)
    ended = [genome for genome in genomes if language.grammar.map(genome, 0) is not None]
    if ended and not any(language.compile(genome, 0) for genome in ended):
        spelt = [map_genome(language.grammar.tables, genome, 0)[0] for genome in ended]
        words = [*language.grammar.words, "<variable>"]
        shortest = min((terminals for terminals in spelt if terminals is not None), key=len)
        example = " ".join(words[min(terminal, len(words) - 1)] for terminal in shortest)
        raise InputError(
            f"The grammar spells {example!r}, which is not a network. A network is an operation "
            "on weighted variables or networks, as in 'add(2 <variable>, -0.5 <variable>)'."
        )
