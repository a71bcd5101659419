"""The default method: inner cross-validation, a greedy panel, and a colony that improves it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from antloci._kernels import expression as kernels
from antloci._kernels.base import Context
from antloci.core.parallel import map_tasks
from antloci.core.seeds import child_seed, stream
from antloci.core.threads import kernel_context, serial_blas
from antloci.core.types import FloatArray, IntArray
from antloci.expression.folds import held_out_sets
from antloci.expression.multinomial import held_out_brier
from antloci.expression.search import Effort, Found, candidate_sizes
from antloci.expression.separation import NO_GENES, Floats, Genes, SeparationModel, gene_doubts
from antloci.expression.shortlist import shortlisted_model
from antloci.expression.statistics import colony_prior
from antloci.expression.training import TrainingSet
from antloci.search.colony import AntColony

ANTS, ITERATIONS = 20, 20
CANDIDATES = 128  # genes that an ant draws to fill its gaps
FOLDS = 5
CLEARLY_BETTER = 1.5  # standard errors by which a bolder setting must win
TRIAL_GENES_PER_CLASS = 3  # the size at which the setting is chosen, if none was given
NEGLIGIBLE_LOSS = 0.005  # in the Brier score


class Setting(NamedTuple):
    """How far the data are trusted."""

    shrinkage: float
    partners: bool  # whether genes that cancel each other's noise are spared it


# The first suits most real data. The last suits many samples, and noise shared by several genes.
SETTINGS = (Setting(1.0, False), Setting(1.0, True), Setting(0.1, True))


def _greedy_panels(
    context: Context, model: SeparationModel, doubts: Floats, settings: Sequence[Setting], size: int
) -> Iterator[tuple[SeparationModel, Genes, Genes]]:
    """Yield each setting's model, the partners that lead its panel, and the panel."""
    is_needed = any(setting.partners for setting in settings)
    partners = model.partners(context, doubts, size) if is_needed else NO_GENES
    for setting in settings:
        trusted = partners if setting.partners else NO_GENES
        shrunk = model.shrunk(doubts, setting.shrinkage, trusted)
        yield shrunk, trusted, shrunk.grow(context, size, trusted)


@dataclass(frozen=True, eq=False)
class _Folds:
    """Greedy panels without each set of held-out samples, and how well they predict those."""

    values: Floats  # genes x samples
    doubts: Floats
    classes: IntArray
    held_out: list[IntArray]
    settings: Sequence[Setting]
    sizes: Sequence[int]  # at which the panels are tested
    largest: int

    def run(self, threads: int) -> tuple[Genes, FloatArray]:
        """Return settings x folds x genes of panels, and settings x sizes x samples of loss."""
        parts = map_tasks(
            _run_fold, self, len(self.held_out), threads=threads, threaded=False, blas=True
        )
        panels, losses = zip(*parts, strict=True)
        return np.stack(panels, axis=1), np.concatenate(losses, axis=2)


def _run_fold(folds: _Folds, index: int, context: Context) -> tuple[Genes, FloatArray]:
    held_out, classes = folds.held_out[index], folds.classes
    trains = ~np.isin(np.arange(len(classes)), held_out)
    partners = any(setting.partners for setting in folds.settings)
    genes, model = shortlisted_model(
        folds.values, folds.doubts, classes, trains, folds.largest, partners
    )
    grown = _greedy_panels(context, model, folds.doubts[genes], folds.settings, folds.largest)
    panels = np.array([genes[panel] for _, _, panel in grown], np.int32)
    losses = np.empty((len(panels), len(folds.sizes), len(held_out)))
    for panel, by_size in zip(panels, losses, strict=True):
        for row, size in enumerate(folds.sizes):
            by_size[row] = held_out_brier(context, folds.values[panel[:size]], classes, trains)
    return panels, losses


def _choose_setting(losses: FloatArray) -> Setting:
    chosen = 0
    for bolder in range(1, len(SETTINGS)):
        gains = losses[chosen] - losses[bolder]
        standard_error = gains.std() / np.sqrt(max(len(gains) - 1, 1))
        if gains.mean() > max(CLEARLY_BETTER * standard_error, NEGLIGIBLE_LOSS):
            chosen = bolder
    return SETTINGS[chosen]


def _choose_size(sizes: list[int], losses: FloatArray) -> int:
    """Return the smallest size that is as good as the best, or negligibly worse."""
    means = losses.mean(axis=1)
    return sizes[int(np.argmax(means <= means.min() + NEGLIGIBLE_LOSS))]


def _tune(
    training: TrainingSet, values: Floats, doubts: Floats, size: int | None, effort: Effort
) -> tuple[Setting, int, FloatArray, pd.DataFrame]:
    """Return the setting, the size, how often each gene is chosen, and the losses compared."""
    first, second = (
        held_out_sets(training.classes, training.groups, FOLDS, stream(effort.seed, repeat))
        for repeat in range(2)
    )
    trial = size or min(TRIAL_GENES_PER_CLASS * training.n_classes, len(values))
    if not (first and second):  # No sample can be spared.
        return SETTINGS[0], trial, np.zeros(len(values)), pd.DataFrame()
    data = values, doubts, training.classes
    panels, losses = _Folds(*data, first, SETTINGS, [trial], trial).run(effort.threads)
    setting = _choose_setting(losses[:, 0])
    tried = {(*each, trial): loss.mean() for each, loss in zip(SETTINGS, losses, strict=True)}
    if size is None:
        sizes = candidate_sizes(training.n_classes, len(values))
        folds = _Folds(*data, first + second, [setting], sizes, sizes[-1])
        (resampled,), (losses,) = folds.run(effort.threads)
        size = _choose_size(sizes, losses)
        tried |= {(*setting, at): loss.mean() for at, loss in zip(sizes, losses, strict=True)}
    else:
        (more,), _ = _Folds(*data, second, [setting], [], size).run(effort.threads)
        resampled = np.vstack([panels[SETTINGS.index(setting)], more])
    frequency = np.bincount(resampled[:, :size].ravel(), minlength=len(values)) / len(resampled)
    rows = [(*key, loss) for key, loss in tried.items()]
    tuning = pd.DataFrame(rows, columns=[*Setting._fields, "n_genes", "brier"])
    return setting, size, frequency, tuning


def search_jointly(training: TrainingSet, size: int | None, effort: Effort) -> Found:
    """Find the panel of `size` genes that sets the classes furthest apart."""
    values = training.values.astype(np.float32)
    with serial_blas():
        doubts = gene_doubts(values, training.spreads[training.genes])
    setting, size, frequency, tuning = _tune(training, values, doubts, size, effort)
    with kernel_context(effort.threads, blas=True) as context:
        estimated = SeparationModel.estimate(values, training.classes)
        ((model, partners, start),) = _greedy_panels(context, estimated, doubts, [setting], size)
        colony = AntColony(len(values), size, effort.ants, colony_prior(training).max(axis=0))
        trail = colony.search(
            context,
            kernels.PanelProblem(context, model, start, CANDIDATES),
            effort.iterations,
            child_seed(effort.seed, 2),
            starts=start[None],
            pheromone=1 + effort.ants * frequency,
        )
        panel = model.grow(context, size, partners, among=trail["best"].astype(np.int32))
        longest = candidate_sizes(training.n_classes, len(values))[-1]
        return Found(
            ranking=model.grow(context, longest, panel) if longest > size else panel,
            serves=model.classes_served(panel),
            pheromone=trail["pheromone"],
            frequency=frequency,
            tuning=tuning,
        )
