"""The default method: inner cross-validation, a greedy panel, and a colony that improves it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from antloci._kernels import expression as kernels
from antloci._kernels.base import Context
from antloci.core.parallel import map_tasks
from antloci.core.seeds import child_seed, stream
from antloci.core.threads import kernel_context, serial_blas
from antloci.core.types import FloatArray, IntArray
from antloci.expression.estimator import TrainingSet
from antloci.expression.filters import colony_prior
from antloci.expression.folds import held_out_sets
from antloci.expression.multinomial import held_out_brier
from antloci.expression.search import Effort, Found, candidate_sizes
from antloci.expression.separation import Floats, Genes, SeparationModel, gene_doubts
from antloci.search.colony import AntColony

ANTS, ITERATIONS = 20, 20
CANDIDATES = 128  # genes that an ant draws to fill its gaps
FOLDS = 5
# Full shrinkage suits most real data. Less lets a gene count that only cancels another's noise.
SHRINKAGES = (1.0, 0.2, 0.02)
CLEARLY_BETTER = 1.5  # standard errors by which less shrinkage must win
TRIAL_GENES_PER_CLASS = 3  # the size at which shrinkage is chosen, if none was given
NEGLIGIBLE_LOSS = 0.005  # in the Brier score


@dataclass(frozen=True, eq=False)
class _Folds:
    """Greedy panels without each set of held-out samples, and how well they predict those."""

    values: Floats  # genes x samples
    doubts: Floats
    classes: IntArray
    held_out: list[IntArray]
    shrinkages: Sequence[float]
    sizes: Sequence[int]  # at which the panels are tested
    largest: int

    def run(self, threads: int) -> tuple[Genes, FloatArray]:
        """Return shrinkages x folds x genes of panels, and shrinkages x sizes x samples of loss."""
        parts = map_tasks(_run_fold, self, len(self.held_out), threads=threads, threaded=False)
        panels, losses = zip(*parts, strict=True)
        return np.stack(panels, axis=1), np.concatenate(losses, axis=2)


def _run_fold(folds: _Folds, index: int, context: Context) -> tuple[Genes, FloatArray]:
    held_out, classes = folds.held_out[index], folds.classes
    model = SeparationModel.estimate(
        np.delete(folds.values, held_out, axis=1), np.delete(classes, held_out)
    )
    shrunk = (model.shrunk(folds.doubts, share) for share in folds.shrinkages)
    panels = np.array([each.greedy_panel(context, folds.largest) for each in shrunk])
    losses = np.empty((len(panels), len(folds.sizes), len(held_out)))
    for panel, by_size in zip(panels, losses, strict=True):
        for row, size in enumerate(folds.sizes):
            by_size[row] = held_out_brier(context, folds.values[panel[:size]], classes, held_out)
    return panels, losses


def _choose_shrinkage(losses: FloatArray) -> float:
    chosen = 0
    for lighter in range(1, len(SHRINKAGES)):
        gains = losses[chosen] - losses[lighter]
        standard_error = gains.std() / np.sqrt(max(len(gains) - 1, 1))
        if gains.mean() > max(CLEARLY_BETTER * standard_error, NEGLIGIBLE_LOSS):
            chosen = lighter
    return SHRINKAGES[chosen]


def _choose_size(sizes: list[int], losses: FloatArray) -> int:
    """Return the smallest size that is as good as the best, or negligibly worse."""
    means = losses.mean(axis=1)
    return sizes[int(np.argmax(means <= means.min() + NEGLIGIBLE_LOSS))]


def _tune(
    training: TrainingSet, values: Floats, doubts: Floats, size: int | None, effort: Effort
) -> tuple[float, int, FloatArray, pd.DataFrame]:
    """Return the shrinkage, the size, how often each gene is chosen, and the losses compared."""
    first, second = (
        held_out_sets(training.classes, training.groups, FOLDS, stream(effort.seed, repeat))
        for repeat in range(2)
    )
    trial = size or min(TRIAL_GENES_PER_CLASS * training.n_classes, len(values))
    if not (first and second):  # No sample can be spared.
        return SHRINKAGES[0], trial, np.zeros(len(values)), pd.DataFrame()
    data = values, doubts, training.classes
    panels, losses = _Folds(*data, first, SHRINKAGES, [trial], trial).run(effort.threads)
    shrinkage = _choose_shrinkage(losses[:, 0])
    tried = {(share, trial): loss.mean() for share, loss in zip(SHRINKAGES, losses, strict=True)}
    if size is None:
        sizes = candidate_sizes(training.n_classes, len(values))
        folds = _Folds(*data, first + second, [shrinkage], sizes, sizes[-1])
        (resampled,), (losses,) = folds.run(effort.threads)
        size = _choose_size(sizes, losses)
        tried |= {(shrinkage, at): loss.mean() for at, loss in zip(sizes, losses, strict=True)}
    else:
        (more,), _ = _Folds(*data, second, [shrinkage], [], size).run(effort.threads)
        resampled = np.vstack([panels[SHRINKAGES.index(shrinkage)], more])
    frequency = np.bincount(resampled[:, :size].ravel(), minlength=len(values)) / len(resampled)
    rows = [(*setting, loss) for setting, loss in sorted(tried.items())]
    return shrinkage, size, frequency, pd.DataFrame(rows, columns=["shrinkage", "n_genes", "brier"])


def search_jointly(training: TrainingSet, size: int | None, effort: Effort) -> Found:
    """Find the panel of `size` genes that sets the classes furthest apart."""
    values = training.values.astype(np.float32)
    with serial_blas():
        doubts = gene_doubts(values, training.spreads[training.genes])
        shrinkage, size, frequency, tuning = _tune(training, values, doubts, size, effort)
    with kernel_context(effort.threads, blas=True) as context:
        model = SeparationModel.estimate(values, training.classes).shrunk(doubts, shrinkage)
        start = model.greedy_panel(context, size)
        colony = AntColony(len(values), size, effort.ants, colony_prior(training).max(axis=0))
        trail = colony.search(
            context,
            kernels.PanelProblem(context, model, start, CANDIDATES),
            effort.iterations,
            child_seed(effort.seed, 2),
            starts=start[None],
            pheromone=1 + effort.ants * frequency,
        )
        panel = model.rank(context, trail["best"].astype(np.int32))
        longest = candidate_sizes(training.n_classes, len(values))[-1]
        return Found(
            ranking=model.grow(context, longest, panel) if longest > size else panel,
            serves=model.classes_served(panel),
            pheromone=trail["pheromone"],
            frequency=frequency,
            tuning=tuning,
        )
