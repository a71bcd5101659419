"""`scan_pairs`: two QTL at a time, with and without their interaction."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations_with_replacement, pairwise
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from antloci._kernels import qtl as kernels
from antloci._kernels.base import Context
from antloci.core.checks import check_choice, check_count, check_memory, check_number
from antloci.core.errors import InputError, counted
from antloci.core.parallel import map_tasks
from antloci.core.results import Result
from antloci.core.seeds import resolve_seed
from antloci.core.threads import serial_blas
from antloci.core.types import FloatArray, Seed
from antloci.data.cross import Cross
from antloci.qtl.genome import Chromosome, Genome, lay_out
from antloci.qtl.pair_gains import chained, gains_beyond_one
from antloci.qtl.terms import Terms, chromosome_terms
from antloci.qtl.thresholds import NullMaxima
from antloci.qtl.traits import Sample, align_trait

if TYPE_CHECKING:
    from matplotlib.figure import Figure

STATISTICS = ("full", "additive", "interaction", "full_vs_one", "additive_vs_one")
COLUMNS = [
    *(f"{name}_{end}" for name in ("chromosome", "position", "additive_position") for end in "12"),
    *(f"lod_{name}" for name in STATISTICS),
]
P_COLUMNS = ["p_adjusted", *(f"p_{name}" for name in STATISTICS[1:])]
PERMUTATIONS_PER_TASK = 1024
MOST_PERMUTATIONS = 100_000


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PairScanResult(Result):
    """The best two-QTL models of each pair of chromosomes.

    Attributes
    ----------
    table
        A row for each pair of chromosomes, best first. ``position_1`` and ``position_2`` give the
        best full model, and ``additive_position_1`` and ``_2`` the best additive one.
        ``lod_interaction`` is the difference of their LODs. ``lod_full_vs_one`` and
        ``lod_additive_vs_one`` are their gains over the best single QTL on either chromosome. With
        permutations each LOD has a genome-wide p-value, such as ``p_interaction``; ``p_adjusted``
        is the full model's. Those of the interaction and of the two gains
        leave out what one strong QTL would add to those LODs.
    positions
        The marker, chromosome and position of the matrices' rows and columns.
    full, additive
        The LOD of every pair of positions: symmetric, with single QTL on the diagonal.
    """

    trait: str
    positions: pd.DataFrame
    full: FloatArray
    additive: FloatArray
    nulls: dict[str, NullMaxima]
    seed: int

    @property
    def interaction(self) -> FloatArray:
        """What the interaction adds to the LOD of every pair of positions."""
        return self.full - self.additive

    @property
    def permutations(self) -> int:
        return len(self.nulls["full"].maxima)

    def threshold(self, alpha: float = 0.05, statistic: str = "full") -> float:
        """Return the genome-wide threshold of one of the five LODs, such as "interaction"."""
        return self.nulls[check_choice("statistic", statistic, STATISTICS)].threshold(alpha)

    def peaks(self, alpha: float = 0.05) -> pd.DataFrame:
        """Return the rows where two QTL are significant, and significantly better than one."""
        alpha = check_number("alpha", alpha, 0, 1)
        self.threshold(alpha)
        full, additive, interaction, full_gain, additive_gain = (
            self.table[P_COLUMNS] <= alpha
        ).T.to_numpy()
        chosen = (full & (interaction | full_gain)) | (additive & additive_gain)
        return self.table.iloc[np.flatnonzero(chosen)].reset_index(drop=True)

    def summary(self, alpha: float = 0.05) -> str:
        best = self.table.iloc[0]
        text = (
            f"The best pair for {self.trait} is chromosome {best['chromosome_1']} at "
            f"{best['position_1']:.1f} cM with {best['chromosome_2']} at {best['position_2']:.1f} "
            f"cM: LOD {best['lod_full']:.2f}, of which the interaction gives "
            f"{best['lod_interaction']:.2f}."
        )
        if not self.permutations or np.isinf(self.threshold(alpha)):
            return f"{text} There were too few permutations to say whether it is significant."
        peaks, interacting = self.peaks(alpha), (self.table["p_interaction"] <= alpha).sum()
        return (
            f"{text} At a genome-wide {100 * alpha:g}%, two QTL fit better than one for "
            f"{counted(len(peaks), 'pair') if len(peaks) else 'no pair'} of chromosomes, and "
            f"the interaction is significant for {interacting or 'none'}."
        )

    def plot(self) -> Figure:
        """Draw the full LOD below the diagonal, and the interaction's above it."""
        from antloci.qtl.plots import plot_pairs

        return plot_pairs(self)


@dataclass(frozen=True, eq=False)
class PairJob:
    """What the tasks share. Each is a pair of chromosomes and some permutations."""

    genome: Genome
    sample: Sample
    terms: dict[bool, Terms]  # by whether a chromosome is sex-linked
    probabilities: dict[str, FloatArray]  # on the grid
    tasks: list[tuple[Chromosome, Chromosome, range]]
    seed: int


@dataclass(frozen=True, eq=False)
class BestPair:
    """Two chromosomes, the grid positions of their best full and additive models, and the LODs."""

    chromosomes: tuple[Chromosome, Chromosome]
    cells: list[tuple[int, int]]
    lods: FloatArray

    def row(self) -> list[object]:
        first, second = (c.positions[c.on_grid] for c in self.chromosomes)
        places = [place for one, two in self.cells for place in (first[one], second[two])]
        return [*(c.name for c in self.chromosomes), *places, *self.lods]


def scan_pairs(
    cross: Cross,
    trait: object,
    step: float = 2.0,
    *,
    error_rate: float = 1e-4,
    covariates: object = None,
    permutations: int = 0,
    strata: object = "auto",
    map_function: str = "haldane",
    chromosomes: object = None,
    seed: Seed = None,
    threads: int | None = None,
    progress: bool = False,
) -> PairScanResult:
    """Fit two QTL at every pair of positions by Haley-Knott regression, on one normal trait.

    The positions are a grid of `step` cM, or the markers if `step` is 0. The other arguments are
    those of `scan`. Significance needs `permutations`; 1,000 is usual.

    Examples
    --------
    >>> from antloci import qtl
    >>> loci, effect = [qtl.QTL(1, 20), qtl.QTL(3, 60)], [qtl.Epistasis(0, 1, 1.0)]
    >>> cross = qtl.simulate_cross(qtl.even_map(4), 300, "f2", loci, effect, seed=1)
    >>> qtl.scan_pairs(cross, "trait").table.loc[0, ["chromosome_1", "chromosome_2"]].tolist()
    ['1', '3']
    """
    count = check_count("permutations", permutations, 0, MOST_PERMUTATIONS)
    genome = lay_out(cross, step, error_rate, map_function, chromosomes)
    sample = align_trait(cross, trait, covariates, strata)
    positions = genome.table()[np.concatenate([c.on_grid for c in genome.chromosomes])]
    size = len(positions)
    if size < 2:
        raise InputError("A scan of pairs needs at least two positions. Use a smaller step.")
    needed = 32.0 * size * (size + len(cross))
    check_memory("The scan of pairs", needed, "Use a larger step, or fewer chromosomes.")
    job = _plan(genome, sample, count, resolve_seed(seed))

    ends = np.cumsum([0, *(c.on_grid.sum() for c in genome.chromosomes)])
    spans = {
        c.name: slice(*span) for c, span in zip(genome.chromosomes, pairwise(ends), strict=True)
    }
    lods, maxima = np.zeros((2, size, size)), np.zeros((len(STATISTICS), count))
    best = []
    parts = map_tasks(
        _scan_chromosome_pair,
        job,
        len(job.tasks),
        threads=threads,
        progress=progress,
        label="Scanning pairs",
        threaded=False,
        blas=count > 0,
        resumable=count > 0,
    )
    for (first, second, indices), (block, statistics) in zip(job.tasks, parts, strict=True):
        one, two = spans[first.name], spans[second.name]
        has_pairs = one != two or block[0].size > 1
        if has_pairs:
            kept = maxima[:, indices.start : indices.stop]
            np.maximum(kept, statistics[:, 1:], out=kept)
        if indices.start == 0:
            lods[:, one, two], lods[:, two, one] = block, block.transpose(0, 2, 1)
        if indices.start == 0 and has_pairs:
            best.append(BestPair((first, second), _best_cells(block, one == two), statistics[:, 0]))

    table = pd.DataFrame([found.row() for found in best], columns=COLUMNS)
    nulls = dict(zip(STATISTICS, map(NullMaxima, maxima), strict=True))
    if count:
        table = table.assign(**_p_values(job, best, nulls))
    return PairScanResult(
        table=table.sort_values("lod_full", ascending=False, kind="stable", ignore_index=True),
        trait=sample.names[0],
        positions=positions.reset_index(drop=True),
        full=lods[0],
        additive=lods[1],
        nulls=nulls,
        seed=job.seed,
    )


def _plan(genome: Genome, sample: Sample, permutations: int, seed: int) -> PairJob:
    terms = {linked: chromosome_terms(genome, sample, linked) for linked in (False, True)}
    states = max(c.states for c in genome.chromosomes)
    for chromosome in genome.chromosomes:
        own = terms[chromosome.sex_linked]
        own.check_size(
            states * chromosome.states * (1 + len(own.modifiers)) - 1 - len(own.modifiers)
        )
    probabilities = {
        c.name: genome.probabilities([c], Context(), sample.rows)[c.on_grid]
        for c in genome.chromosomes
    }
    tasks = [
        (first, second, range(start, min(start + PERMUTATIONS_PER_TASK, permutations)))
        for first, second in combinations_with_replacement(genome.chromosomes, 2)
        for start in range(0, max(1, permutations), PERMUTATIONS_PER_TASK)
    ]
    return PairJob(genome, sample, terms, probabilities, tasks, seed)


def _scan_chromosome_pair(
    job: PairJob, index: int, context: Context
) -> tuple[FloatArray, FloatArray]:
    """Return the pair's LOD matrices, and its five statistics: as observed, then permuted."""
    first, second, indices = job.tasks[index]
    swapped = first.sex_linked and first is not second  # The kernel wants the X second.
    first, second = (second, first) if swapped else (first, second)
    null, trait = job.terms[second.sex_linked], job.sample.traits
    # All pairs see the same permutations, so they all keep to the X's strata.
    strata = job.terms[any(c.sex_linked for c in job.genome.chromosomes)].strata
    models = [
        kernels.Model(job.probabilities[c.name], null.covariates, job.terms[c.sex_linked].modifiers)
        for c in dict.fromkeys([first, second])
    ]
    partner = _grid_transitions(job, first, context) if first is second else models[1]
    lods, maxima = kernels.scan_pairs(
        context, models[0], partner, trait[0], indices, job.seed, strata
    )
    full, additive = np.hstack([lods.max(axis=(1, 2))[:, None], maxima])
    singles = [kernels.scan(context, model, trait, indices, job.seed, strata) for model in models]
    single = np.max([np.append(lod.max(), highest) for lod, highest in singles], axis=0)
    if first is second:
        lods = lods + lods.transpose(0, 2, 1) + np.diag(singles[0][0][0])
    statistics = np.array([full, additive, full - additive, full - single, additive - single])
    return lods.transpose(0, 2, 1) if swapped else lods, np.maximum(statistics, 0)


def _grid_transitions(job: PairJob, chromosome: Chromosome, context: Context) -> FloatArray:
    """Return the chance of each state at the next grid position, given the state at this one."""
    steps = job.genome.transitions(chromosome, context, job.sample.rows)[1]
    grid = np.flatnonzero(chromosome.on_grid)
    joined = [chained(steps[start:end]) for start, end in pairwise(grid)]
    return np.reshape(joined, (-1, *steps.shape[1:]))


def _best_cells(lods: FloatArray, linked: bool) -> list[tuple[int, int]]:
    """Return the cells of the best full and the best additive model; the first of equals."""
    if linked:
        lods = np.where(np.tri(lods.shape[1], dtype=bool), -1, lods)
    return [divmod(int(matrix.round(9).argmax()), lods.shape[2]) for matrix in lods]


def _p_values(
    job: PairJob, best: list[BestPair], nulls: dict[str, NullMaxima]
) -> dict[str, FloatArray]:
    """Return the table's p-values. The gains are tested less what one strong QTL gives them."""
    lods = np.array([found.lods for found in best])
    usual = [np.median(nulls[name].maxima) for name in STATISTICS[2:]]
    with serial_blas():
        for found, gains in zip(best, lods[:, 2:], strict=True):
            if (gains > usual).any():
                full, additive = gains_beyond_one(
                    job.genome, job.sample, job.terms, found.chromosomes, found.cells
                )
                np.minimum(gains, [full, full, additive], out=gains)
    tested = zip(P_COLUMNS, nulls.values(), lods.T, strict=True)
    return {column: null.p_values(values) for column, null, values in tested}
