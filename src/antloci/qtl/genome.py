"""The positions at which a cross is tested, and the hidden Markov model that runs along them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from antloci._kernels import qtl as kernels
from antloci._kernels.base import Context
from antloci.core.checks import check_choice, check_memory, check_number
from antloci.core.errors import InputError, suggestion
from antloci.core.types import AnyArray, BoolArray, FloatArray, IntArray
from antloci.data.cross import Cross
from antloci.data.cross.kinds import CrossKind

MAP_FUNCTIONS = ("haldane", "kosambi")
MOST_POSITIONS = 2_000_000
EVERYONE = slice(None)
Rows = IntArray | slice


@dataclass(frozen=True, eq=False)
class Chromosome:
    """A chromosome's markers, and the grid of positions that starts at the first of them.

    Attributes
    ----------
    marker_at
        For each position, its column of `calls`, or -1 between markers.
    on_grid
        For each position, whether it is a whole number of steps from the first.
    sex_linked
        Whether its genotypes depend on sex and cross direction.
    """

    name: str
    is_x: bool
    sex_linked: bool
    states: int
    calls: IntArray
    labels: AnyArray
    positions: FloatArray
    marker_at: IntArray
    on_grid: BoolArray

    def __len__(self) -> int:
        return len(self.positions)


@dataclass(frozen=True, eq=False)
class Genome:
    """All that genotype probabilities depend on. They are computed when and where needed."""

    kind: CrossKind
    chromosomes: tuple[Chromosome, ...]
    x_groups: IntArray
    error_rate: float
    map_function: int
    alleles: tuple[str, str]

    def table(self) -> pd.DataFrame:
        """Return the marker, chromosome and position of each position, in map order."""
        names = np.array([chromosome.name for chromosome in self.chromosomes], object)
        return pd.DataFrame(
            {
                "marker": np.concatenate([c.labels for c in self.chromosomes]),
                "chromosome": np.repeat(names, [len(c) for c in self.chromosomes]),
                "position": np.concatenate([c.positions for c in self.chromosomes]),
            }
        )

    def spans(self) -> dict[str, slice]:
        """Return each chromosome's rows of the table."""
        ends = np.cumsum([len(chromosome) for chromosome in self.chromosomes]).tolist()
        pairs = zip(self.chromosomes, ends, strict=True)
        return {chromosome.name: slice(end - len(chromosome), end) for chromosome, end in pairs}

    def find(self, name: object) -> Chromosome:
        """Return the chromosome of that name."""
        by_name = {chromosome.name: chromosome for chromosome in self.chromosomes}
        return by_name[chromosome_names(name, by_name)[0]]

    def probabilities(
        self,
        chromosomes: Sequence[Chromosome],
        context: Context,
        rows: Rows = EVERYONE,
        transitions: FloatArray | None = None,
    ) -> FloatArray:
        """Return positions x states x individuals, for chromosomes that have the same states."""
        groups = self.x_groups[rows]
        shape = (sum(map(len, chromosomes)), chromosomes[0].states, len(groups))
        check_memory("Genotype probabilities", 8.0 * np.prod(shape), "Use a larger step.")
        result, start = np.empty(shape), 0
        for chromosome in chromosomes:
            kernels.genotype_probabilities(
                context,
                self.kind.code,
                chromosome.is_x,
                self.map_function,
                self.error_rate,
                np.ascontiguousarray(chromosome.calls[rows]),
                groups,
                chromosome.positions,
                chromosome.marker_at,
                result[start : start + len(chromosome)],
                transitions,
            )
            start += len(chromosome)
        return result

    def transitions(
        self, chromosome: Chromosome, context: Context, rows: IntArray
    ) -> tuple[FloatArray, FloatArray]:
        """Return the probabilities, and each state's chance given that at the position before."""
        steps = np.empty((len(chromosome) - 1, chromosome.states, chromosome.states, len(rows)))
        return self.probabilities([chromosome], context, rows, steps), steps

    def codings(self, probabilities: FloatArray) -> list[FloatArray]:
        """Return the expected additive code of each position, and in an F2 the dominance code.

        The additive code is -1, 0, 1 for AA, AB, BB, and the dominance code 0, 1, 0. A backcross,
        and the X of an F2, have -1/2 and 1/2 for the F1 parent's two alleles.
        """
        difference = probabilities[:, -1] - probabilities[:, 0]
        if probabilities.shape[1] == 3:
            return [difference, probabilities[:, 1]]
        return [difference if self.kind.inbred else difference / 2]


def lay_out(
    cross: Cross,
    step: float,
    error_rate: float = 1e-4,
    map_function: str = "haldane",
    chromosomes: object = None,
) -> Genome:
    """Add a position every `step` cM to a cross's markers; none if `step` is 0."""
    if not isinstance(cross, Cross):
        raise InputError(f"cross must be a Cross, as from read_cross, not {type(cross).__name__}.")
    step = check_number("step", step, 0)
    error_rate = check_number("error_rate", error_rate, 0, 0.5)
    function = MAP_FUNCTIONS.index(check_choice("map_function", map_function, MAP_FUNCTIONS))
    wanted = (
        cross.chromosomes
        if chromosomes is None
        else chromosome_names(chromosomes, cross.chromosomes)
    )
    spans = {name: span for name, span in cross.chromosomes.items() if name in wanted}
    labels, positions = cross.map.index.to_numpy(object), cross.map["position"].to_numpy()
    length = float(sum(np.ptp(positions[span]) for span in spans.values()))
    if step and length > step * MOST_POSITIONS:
        raise InputError(f"A step of {step:g} cM gives over {MOST_POSITIONS:,} positions.")
    laid_out = tuple(
        _chromosome(cross, name, labels[span], positions[span], step)
        for name, span in spans.items()
    )
    return Genome(cross.design, laid_out, cross.x_groups, error_rate, function, cross.alleles)


def chromosome_names(wanted: object, known: Iterable[str]) -> list[str]:
    """Check one chromosome's name, or several. Numbers serve as names."""
    several = np.iterable(wanted) and not isinstance(wanted, str)
    names = [str(name) for name in (wanted if several else [wanted])]  # type: ignore[attr-defined]
    for name in names or [""]:
        if name not in known:
            raise InputError(f"There is no chromosome {name!r}. {suggestion(name, known)}")
    return names


def _chromosome(
    cross: Cross, name: str, labels: AnyArray, markers: FloatArray, step: float
) -> Chromosome:
    offsets = markers - markers[0]
    grid = offsets
    if step:
        grid = np.minimum(np.arange(int(offsets[-1] / step + 1e-10) + 1) * step, offsets[-1])
    nearest = np.searchsorted(offsets, grid)
    taken = offsets[nearest] == grid
    added = grid[~taken]
    marker_on_grid = np.zeros(len(markers), bool)
    marker_on_grid[nearest[taken]] = True
    positions = np.concatenate([markers, added + markers[0]])
    order = np.argsort(positions, kind="stable")
    is_x = name == cross.x_chromosome
    return Chromosome(
        name=name,
        is_x=is_x,
        sex_linked=cross.is_sex_linked(name),
        states=kernels.cross_states(cross.design.code, is_x),
        calls=cross.calls[:, cross.chromosomes[name]],
        labels=np.array([*labels, *(f"c{name}.loc{at:.10g}" for at in added.tolist())], object)[
            order
        ],
        positions=positions[order],
        marker_at=np.where(order < len(markers), order, -1).astype(np.int32),
        on_grid=np.concatenate([marker_on_grid, np.ones(len(added), bool)])[order],
    )
