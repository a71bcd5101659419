"""Grammatical evolution: a genetic algorithm whose genomes spell sentences of a grammar."""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from antloci._kernels import grammar as kernels
from antloci._kernels.base import Context
from antloci.core.checks import check_choice, check_count, check_flag, check_memory, check_number
from antloci.core.errors import InputError, counted
from antloci.core.plotting import new_figure
from antloci.core.results import Result
from antloci.core.seeds import resolve_seed
from antloci.core.threads import kernel_context
from antloci.core.types import FloatArray, IntArray, Seed
from antloci.search.grammar import MAX_WRAPS, Grammar, in_fixed_order

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SELECTIONS = ("tournament", "rank", "roulette", "uniform")  # in the order of antloci_selection
HISTORY = ("best_fitness", "mean_fitness", "total_size", "effective_size", "valid")
MAX_GENOMES = 2**24
LISTED_SENTENCES = 100


class Evolved(NamedTuple):
    """A run as plain arrays. `occurrences` is generations x terminals, if it was asked for."""

    genome: NDArray[np.uint8]
    score: float
    history: FloatArray
    occurrences: IntArray
    evaluations: int


def history_frame(history: FloatArray) -> pd.DataFrame:
    """Name the rows and columns of a run's history."""
    return pd.DataFrame(history, columns=list(HISTORY)).rename_axis("generation")


def draw_history(history: pd.DataFrame, fitness: Axes, size: Axes) -> None:
    """Draw fitness and chromosome size by generation."""
    fitness.plot(history[["best_fitness", "mean_fitness"]], label=["best so far", "mean"])
    fitness.set(xlabel="Generation", ylabel="Fitness")
    size.plot(history[["total_size", "effective_size"]], label=["total", "effective"])
    size.set(xlabel="Generation", ylabel="Chromosome size (codons)", ylim=(0, None))
    for axes in (fitness, size):
        axes.legend(frameon=False)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class EvolutionResult(Result):
    """What grammatical evolution found.

    Attributes
    ----------
    best, score, genome
        The best sentence, its score, and the codons that spell it.
    table
        The hundred best distinct sentences, with their scores.
    history
        A row a generation: `best_fitness` so far, `mean_fitness`, the mean `total_size` of the
        genomes in codons, the `effective_size` that was read, and the share that is `valid`.
    evaluations
        How many distinct sentences were scored.
    """

    best: str
    score: float
    genome: NDArray[np.uint8]
    history: pd.DataFrame
    evaluations: int
    seed: int

    def summary(self) -> str:
        return (
            f"The best of {counted(self.evaluations, 'sentence')} scores {self.score:.6g}: "
            f"{self.best}"
        )

    def plot(self) -> Figure:
        """Draw fitness and chromosome size by generation."""
        figure, panels = new_figure(columns=2)
        draw_history(self.history, *panels)
        return figure


@dataclass(frozen=True, eq=False)
class GrammaticalEvolution:
    """A search for the sentence of a grammar with the highest score.

    Parameters
    ----------
    grammar
        A `Grammar`, or its text.
    population
        Genomes on each island. An island's best always survives.
    islands, migration
        Every `migration` generations, each island's best is copied to all the others.
    crossover
        The chance that a child joins the head of one parent to the tail of another.
    mutation
        The chance that each bit flips.
    selection
        "tournament" takes the fittest of `tournament` genomes. "rank" draws parents in proportion
        to their rank, "roulette" to their lead over the worst, and "uniform" alike.
    min_size, max_size
        The limits of a genome, in codons of eight bits.
    wraps
        How often a genome may be read again from its start. One that still runs out is invalid.
    depth
        The first genomes spell derivations of at most this many levels of rules.
    full_trees
        Make every first derivation recurse to that depth. Otherwise depths are ramped, and half of
        the derivations may stop early.
    random_search
        Start afresh in every generation: the control that evolution should beat.

    Examples
    --------
    >>> sums = GrammaticalEvolution("<sum> ::= <coin> | <coin>+<sum>\\n<coin> ::= 2 | 5 | 20")
    >>> def nearness(text):
    ...     return -abs(sum(map(int, text.split("+"))) - 31)
    >>> sums.run(nearness, generations=10, seed=1).score
    0.0
    """

    grammar: Grammar | str
    population: int = 200
    _: KW_ONLY
    islands: int = 1
    migration: int = 25
    crossover: float = 0.9
    mutation: float = 0.01
    selection: str = "tournament"
    tournament: int = 2
    min_size: int = 50
    max_size: int = 1000
    wraps: int = 2
    depth: int = 10
    full_trees: bool = False
    random_search: bool = False

    def __post_init__(self) -> None:
        self._settings()
        self._grammar()

    def run(
        self,
        score: Callable[[str], float],
        generations: int = 50,
        *,
        favour: Iterable[Iterable[object]] = (),
        seed: Seed = None,
        progress: bool = False,
    ) -> EvolutionResult:
        """Evolve sentences.

        Parameters
        ----------
        score
            Takes a sentence and returns a number; larger is better. It is called once for each
            distinct sentence. NaN and infinities mark a sentence as invalid.
        favour
            Sets of items from the grammar's lists. For each set, one of the first genomes takes its
            items only from that set.
        """
        if not callable(score):
            raise InputError("score must be a function that takes a sentence.")
        seed, grammar = resolve_seed(seed), self._grammar()
        texts = grammar.terminals()
        scores: dict[str, float] = {}

        def score_once(terminals: list[int]) -> float:
            sentence = "".join([texts[terminal] for terminal in terminals])
            if sentence not in scores:
                scores[sentence] = _as_score(score(sentence), sentence)
            return scores[sentence]

        favoured = _listed_terminals(favour, texts, len(grammar.words))
        with kernel_context(1, progress, "Evolving") as context:
            scorer = kernels.PythonScore(context, score_once)
            evolved = self.search(context, scorer, generations, seed, favoured)
        valid = (item for item in scores.items() if math.isfinite(item[1]))
        leaders = heapq.nlargest(LISTED_SENTENCES, valid, key=lambda item: item[1])
        return EvolutionResult(
            table=pd.DataFrame(leaders, columns=["sentence", "score"]),
            best=leaders[0][0],
            score=evolved.score,
            genome=evolved.genome,
            history=history_frame(evolved.history),
            evaluations=len(scores),
            seed=seed,
        )

    def search(
        self,
        context: Context,
        score: kernels.Score,
        generations: int,
        seed: int,
        favoured: Sequence[Sequence[int]] = (),
        count_terminals: bool = False,
    ) -> Evolved:
        """Do the work of `run` inside a task's context, with terminals given by number."""
        tables = self._grammar().tables
        generations = check_count("generations", generations, 0, 10**8)
        check_memory(
            "The history",
            (generations + 1) * (8 * len(HISTORY) + 4 * count_terminals * tables.n_terminals),
            "Ask for fewer generations.",
        )
        rows = np.full((len(favoured), max([1, *map(len, favoured)])), -1, np.int32)
        for row, terminals in zip(rows, favoured, strict=True):
            row[: len(terminals)] = terminals
        settings = self._settings() | {"generations": generations, "seed": seed}
        evolved = Evolved(*kernels.evolve(context, tables, settings, score, rows, count_terminals))
        if not len(evolved.genome):
            raise InputError(
                "No genome spelt a sentence with a finite score. Check the grammar and the score, "
                "and that max_size leaves room for a sentence."
            )
        return evolved

    def _grammar(self) -> Grammar:
        return self.grammar if isinstance(self.grammar, Grammar) else Grammar(self.grammar)

    def _settings(self) -> dict[str, float]:
        islands = check_count("islands", self.islands, 1, 1000)
        population = check_count("population", self.population, islands + 1, MAX_GENOMES // islands)
        max_size = check_count("max_size", self.max_size, 1, kernels.MAX_CODONS)
        check_memory("The genomes", 2 * islands * population * (max_size + 50), "Ask for fewer.")
        return {
            "population": population,
            "islands": islands,
            "migration": check_count("migration", self.migration),
            "crossover": check_number("crossover", self.crossover, 0, 1),
            "mutation": check_number("mutation", self.mutation, 0, 1),
            "selection": SELECTIONS.index(check_choice("selection", self.selection, SELECTIONS)),
            "tournament": check_count("tournament", self.tournament, 1, 1000),
            "min_size": check_count("min_size", self.min_size, 1, max_size),
            "max_size": max_size,
            "wraps": check_count("wraps", self.wraps, 0, MAX_WRAPS),
            "depth": check_count("depth", self.depth, 1, 10**6),
            "full_trees": check_flag("full_trees", self.full_trees),
            "random_search": check_flag("random_search", self.random_search),
        }


def _as_score(value: float, sentence: str) -> float:
    try:
        return float(value)
    except OverflowError:
        return math.nan
    except (TypeError, ValueError):
        raise InputError(
            f"score must return a number, but gave {value!r} for {sentence!r}."
        ) from None


def _listed_terminals(
    sets: Iterable[Iterable[object]], texts: list[str], first: int
) -> list[list[int]]:
    try:
        wanted = [list(map(str, in_fixed_order(items))) for items in sets]
        named = {text for items in wanted for text in items}
        numbers: dict[str, list[int]] = {}
        for number in range(first, len(texts)):
            if texts[number] in named:
                numbers.setdefault(texts[number], []).append(number)
        return [[number for text in items for number in numbers[text]] for items in wanted]
    except KeyError as unknown:
        raise InputError(f"favour holds {unknown}, which is in none of the lists.") from None
    except TypeError:
        raise InputError("favour must be a list of sets of items.") from None
