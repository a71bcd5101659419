"""The extinction search: an evolutionary search for the Pareto front of subsets."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import is_hashable, is_list_like

from antloci._kernels import pareto as kernels
from antloci.core.checks import (
    check_count,
    check_flag,
    check_memory,
    check_number,
    check_optional_count,
)
from antloci.core.errors import InputError, counted
from antloci.core.plotting import label, new_figure
from antloci.core.results import Result
from antloci.core.seeds import resolve_seed
from antloci.core.threads import kernel_context
from antloci.core.types import FloatArray, IntArray, Seed
from antloci.search.pareto import MAX_OBJECTIVES, check_objectives
from antloci.search.starts import padded_starts

if TYPE_CHECKING:
    from matplotlib.figure import Figure

HISTORY = ("stress", "replaced", "front")
SHARES = ("crossover", "mutation", "alpha", "max_stress", "background")
MAX_SIZE = 100_000
MAX_INDIVIDUALS = 1_000_000


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ExtinctionResult(Result):
    """The subsets that nothing the search evaluated dominates.

    Attributes
    ----------
    table
        A row a subset, by rising objectives: a column for each objective, and its `items`.
    history
        A row a generation: the `stress`, the individuals `replaced`, the size of the `front`, and
        the least value of each objective so far.
    converged
        Whether the search ended because `patience` generations added nothing to the front.
    """

    history: pd.DataFrame
    evaluations: int
    converged: bool
    seed: int

    def summary(self) -> str:
        ending = "converged" if self.converged else "reached its limit"
        return (
            f"The front holds {len(self.table):,} of {counted(self.evaluations, 'subset')} tried. "
            f"The search {ending} after {counted(len(self.history) - 1, 'generation')}."
        )

    def plot(self) -> Figure:
        """Draw the front in its first two objectives, and the extinctions by generation."""
        figure, (front, extinctions) = new_figure(columns=2)
        across, up = self.table.columns[0], self.table.columns[:-1][:2][-1]
        front.plot(self.table[across], self.table[up], "o")
        front.set(xlabel=label(across), ylabel=label(up))
        extinctions.vlines(self.history.index[1:], 0, self.history["replaced"].iloc[1:])
        extinctions.set(xlabel="Generation", ylabel="Individuals replaced")
        return figure


@dataclass(frozen=True, eq=False)
class ExtinctionSearch:
    """A search for the subsets of `n_items` that best trade several objectives against each other.

    An individual's fitness falls from 1 to `alpha` with the number of others that dominate it. Each
    generation draws a stress, and all with a lower fitness die. Offspring of the survivors replace
    them. An archive keeps the front of everything evaluated.

    Parameters
    ----------
    min_size, max_size
        The sizes that a subset may have. The first population is spread evenly over them.
    crossover
        The chance that an offspring mixes two parents, taking each item of either with even odds.
    mutation
        The chance that an offspring then gains, loses or exchanges one item.
    tournament
        How many survivors compete to be each parent.
    max_stress
        The stress is uniform from 0 to this.
    background
        The share of the population that is replaced by its own mutants when the stress kills none.
    distinct
        Count each repeat of an individual as the most dominated, which keeps the population varied.
    archive
        The most subsets kept. Past it, those in the most crowded parts of the front go.
    patience
        Stop after this many generations that add nothing to the front.

    Examples
    --------
    >>> value = np.append(np.arange(50.0), 0)  # The padding, -1, picks the 0 at the end.
    >>> def size_and_loss(subsets):
    ...     return np.column_stack([(subsets >= 0).sum(axis=1), -value[subsets].sum(axis=1)])
    >>> ExtinctionSearch(50, 3).run(size_and_loss, seed=1).table["items"].tolist()
    [(49,), (48, 49), (47, 48, 49)]
    """

    n_items: int
    max_size: int
    population: int = 200
    _: KW_ONLY
    min_size: int = 1
    crossover: float = 0.9
    mutation: float = 0.8
    tournament: int = 2
    alpha: float = 0.0
    max_stress: float = 0.96
    background: float = 0.05
    distinct: bool = True
    archive: int = 1000
    patience: int | None = None

    def __post_init__(self) -> None:
        self.settings(1, 0, 0)

    def run(
        self,
        objectives: Callable[[IntArray], ArrayLike],
        generations: int = 200,
        *,
        names: Sequence[str] | None = None,
        starts: Sequence[Sequence[int]] = (),
        seed: Seed = None,
        progress: bool = False,
    ) -> ExtinctionResult:
        """Search for the front.

        Parameters
        ----------
        objectives
            Takes indices, a row a subset with short rows padded by -1, and returns a row for each
            with a column for each objective. Smaller is better, and ``inf`` marks a subset as not
            allowed.
        names
            The objectives' names in the result.
        starts
            Subsets for the first population, such as an earlier front.
        """
        if not callable(objectives):
            raise InputError("objectives must be a function of an array of subsets.")
        seed = resolve_seed(seed)
        if names is None:
            trial = np.arange(int(self.max_size))[None]
            count = check_objectives(objectives(trial)).shape[1]
            names = [f"objective_{number + 1}" for number in range(count)]
        if not is_list_like(names, allow_sets=False) or not all(map(is_hashable, names)):
            raise InputError("names must be a list with a name for each objective.")
        if len({*names} - {*HISTORY, "items"}) < len(names):
            raise InputError(f"names must differ from each other and from {(*HISTORY, 'items')}.")
        columns = list(names)

        def evaluate(subsets: IntArray) -> FloatArray:
            values = check_objectives(objectives(subsets))
            if values.shape != (len(subsets), len(columns)):
                raise InputError(
                    f"objectives returned the shape {values.shape} for {len(subsets)} subsets "
                    f"and {counted(len(columns), 'objective')}."
                )
            return values

        settings = self.settings(len(columns), generations, seed, starts)
        with kernel_context(1, progress, "Evolving") as context:
            found = kernels.run_extinction(context, evaluate, settings)
        if not len(found["subsets"]):
            raise InputError("No allowed subset was found: every one had an objective of inf.")
        table = pd.DataFrame(found["objectives"], columns=columns)
        table["items"] = [tuple(row[row >= 0].tolist()) for row in found["subsets"]]
        history = pd.DataFrame(found["history"], columns=[*HISTORY, *columns])
        return ExtinctionResult(
            table=table.sort_values(columns, ignore_index=True),
            history=history.astype({"replaced": int, "front": int}).rename_axis("generation"),
            evaluations=found["evaluations"],
            converged=found["converged"],
            seed=seed,
        )

    def settings(
        self, n_objectives: int, generations: int, seed: int, starts: Sequence[Sequence[int]] = ()
    ) -> dict[str, Any]:
        """Return the checked options of a run, as a kernel with compiled objectives takes them."""
        n_items = check_count("n_items", self.n_items)
        max_size = check_count("max_size", self.max_size, high=min(n_items, MAX_SIZE))
        population = check_count("population", self.population, high=MAX_INDIVIDUALS)
        archive = check_count("archive", self.archive, high=MAX_INDIVIDUALS)
        generations = check_count("generations", generations, 0, 10**7)
        size = (population + archive) * 24 * (max_size + n_objectives)
        size += 8 * generations * n_objectives
        check_memory("The search", size, "Use a smaller population, archive or max_size.")
        min_size = check_count("min_size", self.min_size, 0, max_size)
        rows = padded_starts(starts, population, n_items, range(min_size, max_size + 1))
        rows.view(np.uint32).sort()  # Unsigned, the padding sorts after every item.
        return {name: check_number(name, getattr(self, name), 0, 1) for name in SHARES} | {
            "n_items": n_items,
            "n_objectives": check_count("objectives", n_objectives, high=MAX_OBJECTIVES),
            "min_size": min_size,
            "max_size": max_size,
            "population": population,
            "generations": generations,
            "tournament": check_count("tournament", self.tournament, high=1000),
            "archive": archive,
            "patience": check_optional_count("patience", self.patience),
            "distinct": check_flag("distinct", self.distinct),
            "seed": seed,
            "starts": rows,
        }
