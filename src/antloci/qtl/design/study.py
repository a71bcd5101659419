"""`simulate_design`: the power and precision of Haley-Knott mapping, by simulation."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from antloci._kernels.base import Context
from antloci.core.checks import check_count, check_memory, check_number
from antloci.core.errors import InputError, counted
from antloci.core.parallel import map_tasks
from antloci.core.permutation import max_t_p_values
from antloci.core.plotting import new_figure
from antloci.core.results import Result
from antloci.core.seeds import resolve_seed, stream
from antloci.core.types import FloatArray, Seed
from antloci.data.cross.kinds import cross_kind
from antloci.qtl.design.experiment import Experiment, scan_drawn, unit_variances
from antloci.qtl.effects import estimate_effects

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FACTORS = ("individuals", "spacing", "qtl_sd", "additive_share", "qtl_offset")
ESTIMATES = ("position", "additive", "dominance")
REPLICATES_PER_TASK = 25
MOST_SCENARIOS = 1_000_000


@dataclass(frozen=True)
class Settings:
    """What all of a study's scenarios share."""

    kind: str
    chromosomes: int
    markers: int
    step: float
    alpha: float
    permutations: int


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class DesignResult(Result):
    """A power study.

    Attributes
    ----------
    table
        A row for each scenario: its five factors, the ``variance_explained``, and ``power``. For
        the position and each effect it has the SD (the precision), bias and MSE over the
        significant replicates. A column that ends in ``_se`` is a Monte Carlo standard error.
    """

    settings: Settings
    replicates: int
    seed: int

    def summary(self) -> str:
        low, high = self.table["power"].min(), self.table["power"].max()
        power = f"{low:.0%}" if low == high else f"{low:.0%} to {high:.0%}"
        return (
            f"Power is {power} in {counted(len(self.table), 'scenario')} of "
            f"{counted(self.replicates, 'replicate')}, at a {100 * self.settings.alpha:g}% "
            f"threshold over {counted(self.settings.chromosomes, 'chromosome')}."
        )

    def plot(self) -> Figure:
        """Draw power and the position's precision, averaged over the QTL's dominance and place."""
        figure, panels = new_figure(1, 2)
        for (sd, spacing), rows in self.table.groupby(["qtl_sd", "spacing"]):
            means = rows.groupby("individuals")[["power", "position_sd"]].mean()
            for axes, column in zip(panels, means, strict=True):
                axes.plot(means[column], "o-", ms=3, label=f"QTL SD {sd:g}, {spacing:g} cM")
        panels[0].set(xlabel="Individuals", ylabel="Power", ylim=(0, 1.03))
        panels[1].set(xlabel="Individuals", ylabel="SD of the position (cM)", ylim=(0, None))
        if len(panels[0].lines) <= 8:
            panels[0].legend(frameon=False, fontsize=8)
        return figure


def simulate_design(
    individuals: object,
    spacing: object,
    qtl_sd: object,
    additive_share: object,
    qtl_offset: object,
    replicates: int = 100,
    *,
    kind: str = "f2",
    chromosomes: int = 1,
    markers: int = 11,
    step: float = 1.0,
    alpha: float = 0.05,
    permutations: int = 1000,
    seed: Seed = None,
    threads: int | None = None,
    progress: bool = False,
) -> DesignResult:
    """Simulate, scan, permute and estimate, for every combination of the five factors.

    The defaults scan one chromosome, which overstates the power of a genome scan. To plan one,
    give `chromosomes`, or use `plan_experiment`.

    Parameters
    ----------
    individuals, spacing
        The size of the cross, and the cM between markers. Each factor is a number or a list.
    qtl_sd, additive_share
        The QTL's additive and dominance SDs are ``additive_share * qtl_sd`` and the rest of
        `qtl_sd`, against a residual SD of 1. They add as squares, so its true SD may be smaller.
    qtl_offset
        Where the QTL lies, as a share of the way from the middle marker to the next.
    chromosomes, markers
        The chromosomes that the threshold covers, and the markers on each.

    Examples
    --------
    >>> simulate_design(300, 10, 0.8, 0.5, 0.25, replicates=20, seed=1).table["power"].tolist()
    [1.0]
    """
    alpha = check_number("alpha", alpha, 1e-5, 1, open=True)
    settings = Settings(
        cross_kind(kind).name,
        check_count("chromosomes", chromosomes, 1, 1000),
        check_count("markers", markers, 2, 100_000),
        check_number("step", step, 0),
        alpha,
        check_count("permutations", permutations, math.ceil(1 / alpha) - 1, 100_000),
    )
    replicates, seed = check_count("replicates", replicates, 1, 10**7), resolve_seed(seed)
    scenarios = scenario_grid(individuals, spacing, qtl_sd, additive_share, qtl_offset)
    if settings.kind != "f2" and (scenarios["additive_share"] < 1).any():
        raise InputError("Only an F2 shows dominance. Use additive_share=1 for this kind of cross.")
    check_memory("The study", 64.0 * len(scenarios) * replicates, "Use fewer replicates.")
    factors, blocks = scenarios.to_numpy(np.float64), math.ceil(replicates / REPLICATES_PER_TASK)
    parts = map_tasks(
        _run_replicates,
        (factors, settings, replicates, seed),
        len(factors) * blocks,
        threads=threads,
        progress=progress,
        label="Simulating",
        threaded=False,
        blas=True,
        resumable=True,
    )
    errors = np.concatenate(list(parts)).reshape(len(factors), replicates, -1)
    measures = pd.DataFrame(map(_measures, errors))
    explained = [_experiment(row, settings)[0].variance_explained for row in factors]
    table = pd.concat([scenarios, measures], axis=1).assign(variance_explained=explained)
    return DesignResult(table=table, settings=settings, replicates=replicates, seed=seed)


def scenario_grid(*factors: object) -> pd.DataFrame:
    """Return every combination of the five factors' values."""
    limits = ((10, 10**7), (1e-3, 1000), (0, 1000), (0, 1), (0, 1))
    levels = []
    for name, given, (low, high) in zip(FACTORS, factors, limits, strict=True):
        values = np.array(given, object).ravel().tolist()
        check: Any = check_count if name == "individuals" else check_number
        levels.append([check(name, value, low, high) for value in values or [None]])
    if math.prod(map(len, levels)) > MOST_SCENARIOS:
        raise InputError(f"The factors give over {MOST_SCENARIOS:,} scenarios. Use fewer values.")
    return pd.DataFrame(itertools.product(*levels), columns=list(FACTORS))


def _experiment(factors: FloatArray, settings: Settings) -> tuple[Experiment, float]:
    """Return a scenario's experiment, and the position of its QTL."""
    individuals, spacing, qtl_sd, additive_share, offset = factors.tolist()
    additive_variance, dominance_variance = unit_variances(settings.kind)
    experiment = Experiment(
        kind=settings.kind,
        individuals=int(individuals),
        chromosomes=settings.chromosomes,
        length=spacing * (settings.markers - 1),
        spacing=spacing,
        step=settings.step,
        additive=additive_share * qtl_sd / math.sqrt(additive_variance),
        dominance=(1 - additive_share) * qtl_sd / math.sqrt(dominance_variance or math.inf),
    )
    return experiment, spacing * (min((settings.markers - 1) // 2, settings.markers - 2) + offset)


def _run_replicates(
    shared: tuple[FloatArray, Settings, int, int], index: int, context: Context
) -> FloatArray:
    """Return for each replicate the errors of its three estimates; NaN if not significant."""
    factors, settings, replicates, seed = shared
    scenario, block = divmod(index, math.ceil(replicates / REPLICATES_PER_TASK))
    experiment, position = _experiment(factors[scenario], settings)
    numbers = range(replicates)[block * REPLICATES_PER_TASK :][:REPLICATES_PER_TASK]
    truth = np.array([position, experiment.additive, experiment.dominance])
    errors = np.full((len(numbers), len(truth)), np.nan)
    for row, number in zip(errors, numbers, strict=True):
        random = stream(seed, scenario, number)
        probabilities, trait = experiment.draw(random, position, context)
        lod = scan_drawn(probabilities, trait, context)[0][0]
        top = int(lod.argmax())
        if _is_significant(experiment, settings, probabilities, trait, lod[top], random, context):
            codes = np.concatenate(experiment.genome.codings(probabilities[[top]]))
            effects = estimate_effects(trait, codes, codes[:0])[0]
            row[: 1 + len(effects)] = experiment.positions[top], *effects
    return np.asarray(errors - truth)


def _is_significant(
    experiment: Experiment,
    settings: Settings,
    probabilities: FloatArray,
    trait: FloatArray,
    lod: float,
    random: np.random.Generator,
    context: Context,
) -> bool:
    from scipy.special import betainc

    # The permutations are skipped where they cannot change the answer: where even Bonferroni's
    # bound on the F test is far below the level, or the single test is far above it.
    positions, states, individuals = probabilities.shape
    alone = betainc((individuals - states) / 2, (states - 1) / 2, 10 ** (-2 * lod / individuals))
    if settings.alpha * settings.permutations >= 20:
        if alone * positions * experiment.chromosomes < settings.alpha / 4:
            return True
        if alone > 4 * settings.alpha:
            return False
    seed = int(random.integers(2**63))
    maxima = scan_drawn(probabilities, trait, context, settings.permutations, seed)[1][0]
    for _ in range(experiment.chromosomes - 1):
        unlinked = experiment.draw(random, 0, context)[0]
        others = scan_drawn(unlinked, trait, context, settings.permutations, seed)[1][0]
        maxima = np.maximum(maxima, others)
    return bool(max_t_p_values(np.array([lod]), maxima)[0] <= settings.alpha)


def _measures(errors: FloatArray) -> dict[str, float]:
    found = errors[~np.isnan(errors[:, 0])]
    power, count = len(found) / len(errors), len(found)
    if count < 2:
        found, count = np.full((2, len(ESTIMATES)), np.nan), 2
    sd = found.std(axis=0, ddof=1)
    spread_of_squares = ((found - found.mean(axis=0)) ** 2).std(axis=0, ddof=1)
    root = math.sqrt(count)
    measures = {
        "sd": sd,
        "bias": found.mean(axis=0),
        "mse": (found**2).mean(axis=0),
        # By the delta method, which does not take the errors to be normal: the position's are not.
        "sd_se": spread_of_squares / root / (2 * np.where(sd == 0, 1, sd)),
        "bias_se": sd / root,
        "mse_se": (found**2).std(axis=0, ddof=1) / root,
    }
    named = {
        f"{estimate}_{measure}": value
        for measure, values in measures.items()
        for estimate, value in zip(ESTIMATES, values, strict=True)
    }
    return {"power": power, **named, "power_se": math.sqrt(power * (1 - power) / len(errors))}
