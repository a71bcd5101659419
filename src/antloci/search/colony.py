"""The ant colony."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from antloci._kernels import search as kernels
from antloci._kernels.base import Context
from antloci.core.checks import (
    MAX_COUNT,
    check_choice,
    check_count,
    check_floats,
    check_memory,
    check_number,
    check_optional_count,
)
from antloci.core.errors import InputError, counted
from antloci.core.plotting import new_figure
from antloci.core.results import Result
from antloci.core.seeds import resolve_seed
from antloci.core.threads import kernel_context
from antloci.core.types import FloatArray, IntArray, Seed
from antloci.search.starts import padded_starts

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from scipy import LowLevelCallable

DEPOSITS = ("advantage", "rank", "score", "published")  # in the order of antloci_deposit
DRAWN_ITEMS = 1000
LOW_LEVEL_SIGNATURES = {
    f"double ({integer} *, {integer}, void *)" for integer in ("int", "int32_t")
}


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ColonyResult(Result):
    """What a colony found.

    Attributes
    ----------
    best, score
        The best subset, in rising order, and its score.
    pheromone, mean_score, visits
        For each item: the first layer; the second, which is the mean score of the subsets that
        held it (NaN if none did); and how many ants chose it.
    table
        The same by item, with the most pheromone first.
    history
        A row an iteration: `best` so far, `iteration_best` and `mean`.
    converged
        Whether the search ended because `patience` iterations brought no gain.
    """

    best: IntArray
    score: float
    pheromone: FloatArray
    mean_score: FloatArray
    visits: IntArray
    history: pd.DataFrame
    evaluations: int
    converged: bool
    seed: int

    def summary(self) -> str:
        ending = "converged" if self.converged else "reached its limit"
        return (
            f"The best of {counted(self.evaluations, 'subset')} scores {self.score:.6g}. "
            f"The search {ending} after {counted(len(self.history), 'iteration')}."
        )

    def plot(self) -> Figure:
        """Draw the scores by iteration, and the pheromone by item."""
        figure, (scores, trail) = new_figure(columns=2)
        scores.plot(self.history, label=["best so far", "best ant", "mean ant"])
        scores.set(xlabel="Iteration", ylabel="Score")
        scores.legend(frameon=False)
        # Items closer together than can be seen share the line of the highest.
        firsts = np.arange(0, len(self.pheromone), -(-len(self.pheromone) // DRAWN_ITEMS))
        trail.vlines(firsts, 0, np.maximum.reduceat(self.pheromone, firsts))
        trail.set(xlabel="Item", ylabel="Pheromone")
        return figure


@dataclass(frozen=True, eq=False)
class AntColony:
    """A search for the subset of `size` among `n_items` with the highest score.

    An ant draws each item in proportion to ``pheromone**alpha * mean_score**alpha2 * prior**beta``.

    Parameters
    ----------
    ants
        Subsets built in each iteration.
    prior
        How promising each item is beforehand. An item with prior 0 is never chosen.
    alpha, beta, alpha2
        The weights of pheromone, prior and second layer. The second layer is an item's mean score,
        so it suits scores that are not negative; 0 leaves it out.
    evaporation
        The share of pheromone that is lost in each iteration.
    deposit
        "advantage" rewards an ant by how far it beat its iteration's mean, and "rank" rewards the
        best quarter by rank; both suit any score. "score" deposits the score itself, and
        "published" ``s ** (1 - s)`` for an accuracy ``s`` from 0 to 1.
    bounds
        The least and the most pheromone that an item can hold. Each starts with 1.
    floor
        The share of draws that are uniform, so that no item is ever out of reach.
    swaps
        One-item swaps that each iteration's best ant tries, again and again while they gain. At
        ``size * n_items`` it tries every swap.
    patience
        Stop after this many iterations without a better subset.
    min_size
        Let each ant choose a length from this up to `size`.
    groups
        A label for each item; a subset holds at most one item of a group.
    segments
        Cut the items into this many runs, and start the ants in each in turn.
    costs, max_cost
        A cost for each item; an ant stops when no further item fits the limit.
    build
        Replaces the four rules above: takes an ant, with ``draw(between=None)``, ``exclude(item)``
        and ``uniform()``, and returns its items.

    Examples
    --------
    >>> value = np.arange(100.0)
    >>> AntColony(100, 3).run(lambda subsets: value[subsets].sum(axis=1), seed=1).best.tolist()
    [97, 98, 99]
    """

    n_items: int
    size: int
    ants: int = 50
    prior: ArrayLike | None = None
    _: KW_ONLY
    alpha: float = 1.0
    beta: float = 0.3
    alpha2: float = 0.0
    evaporation: float = 0.1
    deposit: str = "advantage"
    bounds: tuple[float, float] = (0.0, math.inf)
    floor: float = 0.05
    swaps: int = 0
    patience: int | None = None
    min_size: int | None = None
    groups: ArrayLike | None = None
    segments: int | None = None
    costs: ArrayLike | None = None
    max_cost: float | None = None
    build: Callable[[kernels.Ant], Iterable[int]] | None = None

    def __post_init__(self) -> None:
        self._settings()

    def run(
        self,
        score: Callable[[IntArray], ArrayLike] | LowLevelCallable[Any, Any] | kernels.Problem,
        iterations: int = 100,
        *,
        starts: Sequence[Sequence[int]] | IntArray = (),
        pheromone: ArrayLike | None = None,
        max_evaluations: int | None = None,
        seed: Seed = None,
        threads: int | None = None,
        progress: bool = False,
    ) -> ColonyResult:
        """Search for the best subset.

        Parameters
        ----------
        score
            Takes indices, a row a subset with short rows padded by -1, and returns a number for
            each row. Larger is better, and ``-inf`` marks a subset as not allowed. A
            `scipy.LowLevelCallable` of ``double (int *items, int length, void *user_data)`` scores
            one subset, and is called from several threads without the GIL.
        starts
            Subsets for the first ants, such as a greedy solution.
        pheromone
            Levels to start from, such as an earlier result's.
        max_evaluations
            Stop when this many subsets have been tried, swaps included.
        """
        seed = resolve_seed(seed)
        with kernel_context(threads, progress, "Searching") as context:
            found = self.search(
                context, score, iterations, seed, starts, pheromone, max_evaluations
            )
        if found["score"] == -math.inf:
            raise InputError("No ant found an allowed subset: every one was empty or scored -inf.")
        by_item = {name: found[name] for name in ("pheromone", "mean_score", "visits")}
        table = pd.DataFrame({"item": np.arange(self.n_items), **by_item})
        history = pd.DataFrame(found.pop("progress"), columns=["best", "iteration_best", "mean"])
        return ColonyResult(
            table=table.sort_values("pheromone", ascending=False, kind="stable", ignore_index=True),
            history=history.rename_axis("iteration"),
            seed=seed,
            **found,
        )

    def search(
        self,
        context: Context,
        score: object,
        iterations: int,
        seed: int,
        starts: Sequence[Sequence[int]] | IntArray = (),
        pheromone: ArrayLike | None = None,
        max_evaluations: int | None = None,
    ) -> dict[str, Any]:
        """Do the work of `run` inside a task's context, and return plain arrays."""
        settings = self._settings()
        sizes = range(1, settings["size"] + 1)
        settings |= {
            "iterations": check_count("iterations", iterations, high=10**8),
            "seed": seed,
            "starts": padded_starts(starts, settings["ants"], settings["n_items"], sizes).ravel(),
            "pheromone": self._by_item("pheromone", pheromone),
            "max_evaluations": check_optional_count("max_evaluations", max_evaluations, 2**62),
        }
        return kernels.run_colony(context, self._problem(context, score), settings)

    def _problem(self, context: Context, score: object) -> kernels.Problem:
        if isinstance(score, kernels.Problem):
            return score
        if callable(score):
            return kernels.UserProblem(context, score, None, self.build)
        from scipy import LowLevelCallable

        if isinstance(score, LowLevelCallable) and score.signature in LOW_LEVEL_SIGNATURES:
            return kernels.UserProblem(context, score, tuple.__getitem__(score, 0), self.build)
        raise InputError(
            "score must be a function, or a LowLevelCallable of 'double (int *, int, void *)'."
        )

    def _by_item(self, name: str, values: ArrayLike | None) -> FloatArray | None:
        return None if values is None else check_floats(name, values, (self.n_items,), low=0)

    def _settings(self) -> dict[str, Any]:
        n_items = check_count("n_items", self.n_items)
        size = check_count("size", self.size, high=n_items)
        ants = check_count("ants", self.ants, high=MAX_COUNT // size)
        check_memory("The colony", 150 * n_items + 30 * ants * size, "Use fewer items or ants.")
        prior = self._by_item("prior", self.prior)
        min_size = check_optional_count("min_size", self.min_size, size)
        least = min_size or (size if self.costs is None and self.build is None else 1)
        if prior is not None and np.count_nonzero(prior) < least:
            raise InputError(f"prior must be positive for at least {counted(least, 'item')}.")
        if (self.costs is None) != (self.max_cost is None):
            raise InputError("Give costs and max_cost together.")
        swaps = check_count("swaps", self.swaps, 0)
        if self.build is not None and not callable(self.build):
            raise InputError("build must be a function that takes an ant and returns its items.")
        if self.build is not None and swaps:
            raise InputError("swaps would ignore the rules of your build function; leave one out.")
        max_cost = 0 if self.max_cost is None else check_number("max_cost", self.max_cost, 0)
        return {
            "n_items": n_items,
            "size": size,
            "ants": ants,
            "prior": prior,
            "alpha": check_number("alpha", self.alpha, 0),
            "beta": check_number("beta", self.beta, 0),
            "alpha2": check_number("alpha2", self.alpha2, 0),
            "evaporation": check_number("evaporation", self.evaporation, 0, 1),
            "deposit": DEPOSITS.index(check_choice("deposit", self.deposit, DEPOSITS)),
            "bounds": self._bounds(),
            "floor": check_number("floor", self.floor, 0, 1),
            "swaps": swaps,
            "patience": check_optional_count("patience", self.patience),
            "min_size": min_size,
            "groups": self._group_numbers(least, prior),
            "segments": check_optional_count("segments", self.segments, n_items),
            "costs": self._by_item("costs", self.costs),
            "max_cost": max_cost,
        }

    def _bounds(self) -> tuple[float, float]:
        with suppress(TypeError, ValueError):
            least, most = map(float, self.bounds)
            if 0 <= least < most:
                return least, most
        raise InputError(f"bounds must be (least, most), from 0 up, not {self.bounds!r}.")

    def _group_numbers(self, least: int, prior: FloatArray | None) -> IntArray | None:
        if self.groups is None:
            return None
        problem = f"groups must give a label for each of the {self.n_items} items."
        try:
            numbers = pd.factorize(np.asarray(self.groups), use_na_sentinel=False)[0]
        except (TypeError, ValueError):
            raise InputError(problem) from None
        if np.shape(self.groups) != (self.n_items,):
            raise InputError(problem)
        if len(np.unique(numbers if prior is None else numbers[prior > 0])) < least:
            raise InputError(f"A subset of {least} needs at least as many groups.")
        return numbers.astype(np.int32)
