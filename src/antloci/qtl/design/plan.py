"""`plan_experiment`: how many individuals, at what marker spacing, for the power that is wanted."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from antloci._kernels.base import Context
from antloci.core.checks import check_count, check_number
from antloci.core.errors import InputError, counted
from antloci.core.parallel import map_tasks
from antloci.core.plotting import GREY, new_figure
from antloci.core.results import Result
from antloci.core.seeds import child_seed, resolve_seed, stream
from antloci.core.threads import serial_blas
from antloci.core.types import FloatArray, Seed
from antloci.data.cross.genetic_map import LONGEST_CHROMOSOME
from antloci.data.cross.kinds import cross_kind
from antloci.qtl.design.experiment import Experiment, unit_variances
from antloci.qtl.design.null_level import lod_threshold, pointwise_level
from antloci.qtl.design.study import FACTORS
from antloci.qtl.design.surrogate import DesignSurrogate
from antloci.qtl.design.tallies import tallied_lods

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FEWEST, MOST_INDIVIDUALS = 20, 50_000
REPLICATES_PER_TASK = 50
BROOD = 5  # replicates that are bred together, with their QTL in one place
NULL_CROSSES = 20  # these fix the threshold to about 0.015 LOD
LARGEST_NULL_CROSS = 400  # larger crosses have as many independent tests
MOST_CHECKS = 5


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ExperimentPlan(Result):
    """The size of cross that each marker spacing needs.

    Attributes
    ----------
    table
        A row for each ``spacing``, fewest ``individuals`` first. ``power``, ``power_se``, the LOD
        ``threshold`` and ``position_sd`` (cM) come from a fresh simulation of that size.
        ``genotypes`` is individuals times markers. ``method`` says what proposed the size.
    curves
        The power of every size that was simulated.
    """

    curves: pd.DataFrame
    goal: float
    description: str
    seed: int

    @property
    def individuals(self) -> int:
        """The fewest individuals, over the spacings."""
        return int(self.table["individuals"].iloc[0])

    @property
    def spacing(self) -> float:
        """The spacing that needs the fewest individuals."""
        return float(self.table["spacing"].iloc[0])

    def summary(self) -> str:
        best, widest = self.table.iloc[0], self.table.iloc[self.table["spacing"].argmax()]
        text = (
            f"For {100 * self.goal:g}% power to find {self.description}, use "
            f"{self.individuals:,} individuals with a marker every {self.spacing:g} cM. That gave "
            f"{best['power']:.1%} (SE {best['power_se']:.1%}) in a fresh simulation."
        )
        if widest["spacing"] != self.spacing:
            text += f" At {widest['spacing']:g} cM it takes {widest['individuals']:,}."
        return text

    def plot(self) -> Figure:
        """Draw power against the number of individuals, for each spacing."""
        figure, (axes,) = new_figure()
        for spacing, rows in self.curves.groupby("spacing"):
            x, y, errors = rows[["individuals", "power", "power_se"]].to_numpy().T
            axes.errorbar(x, y, errors, fmt="o-", ms=3, lw=1.2, label=f"{spacing:g} cM")
        axes.axhline(self.goal, color=GREY, linestyle="--", lw=1)
        axes.set(xlabel="Individuals", ylabel="Power", ylim=(0, 1.03))
        axes.legend(title="Marker spacing", frameon=False, loc="lower right")
        return figure


@dataclass(frozen=True)
class Search:
    """The search for one spacing's size. It keeps each trial that it runs."""

    experiment: Experiment
    goal: float
    level: float  # of one position's test
    replicates: int
    seed: int
    run: dict[str, Any]
    trials: list[dict[str, float]]

    def simulate(self, individuals: float, replicates: int) -> dict[str, float]:
        """Measure the power of one size, with random numbers that no other trial used."""
        if individuals > MOST_INDIVIDUALS:
            raise InputError(
                f"Planning that would take crosses of over {MOST_INDIVIDUALS:,}, at a spacing of "
                f"{self.experiment.spacing:g} cM. Plan for a larger QTL, or less power."
            )
        experiment = replace(self.experiment, individuals=max(FEWEST, math.ceil(individuals)))
        tasks = math.ceil(replicates / REPLICATES_PER_TASK)
        shared = (experiment, replicates, child_seed(self.seed, len(self.trials)))
        parts = map_tasks(
            _run_replicates,
            shared,
            tasks,
            label="Simulating",
            threaded=False,
            **self.run,
        )
        lods, errors = map(np.concatenate, zip(*parts, strict=True))
        threshold = lod_threshold(experiment, self.level)
        found = lods > threshold
        trial = {
            "spacing": experiment.spacing,
            "individuals": experiment.individuals,
            "power": found.mean(),
            "power_se": math.sqrt(found.var() / replicates),
            "threshold": threshold,
            "position_sd": errors[found].std() if found.any() else math.nan,
            "genotypes": experiment.genome.chromosomes[0].calls.size * experiment.chromosomes,
            "replicates": replicates,
        }
        self.trials.append(trial)
        return trial

    def estimate(self) -> float:
        """Return the size that the trials point to: power's probit is nearly linear in its root."""
        from scipy.special import ndtri

        trials = pd.DataFrame(self.trials)
        counts = trials["replicates"].to_numpy()
        power = (trials["power"].to_numpy() * counts + 0.5) / (counts + 1)
        probits, roots = ndtri(power), np.sqrt(trials["individuals"].to_numpy())
        weights = counts * np.exp(-(probits**2)) / (power * (1 - power))
        # The root of the test statistic has an SD near 1, so the line's intercept is about minus
        # the threshold's root. Trials near the goal count most, which makes up for the "about".
        distance = np.sqrt(2 * math.log(10) * np.average(trials["threshold"], weights=counts)) - 0.4
        weights *= np.exp(-2 * (probits - ndtri(self.goal)) ** 2) + 1e-12
        slope = np.average(np.maximum(probits + distance, 0.3) / roots, weights=weights)
        return float((max(ndtri(self.goal) + distance, 0.3) / slope) ** 2)

    def settle(self, rough: float, proposal: float | None) -> dict[str, Any]:
        """Return the first size whose own fresh simulation agrees with the goal."""
        method = "simulation" if proposal is None else "surrogate"
        if proposal is None:
            pilot = max(self.replicates // 5, 20)
            for scale in (1.4, 0.7, 0.4):  # The largest first, so that a refusal comes at once.
                self.simulate(scale * rough, pilot)
            self.simulate(self.estimate(), self.replicates)
            proposal = self.estimate()
        margin = 2 * math.sqrt(self.goal * (1 - self.goal) / self.replicates)
        for _ in range(MOST_CHECKS):
            check = self.simulate(proposal, self.replicates)
            excess = check["power"] - self.goal
            if excess >= -margin / 2 and (excess <= 1.5 * margin or proposal <= FEWEST):
                break
            method, proposal = "simulation", self.estimate()
        return {key: value for key, value in check.items() if key != "replicates"} | {
            "method": method
        }


def plan_experiment(
    variance_explained: float,
    kind: str = "f2",
    chromosomes: int = 20,
    length: float = 100.0,
    spacing: object = (5, 10, 20),
    *,
    power: float = 0.9,
    alpha: float = 0.05,
    dominance_ratio: float = 0.0,
    step: float = 1.0,
    replicates: int = 1000,
    surrogate: DesignSurrogate | None = None,
    seed: Seed = None,
    threads: int | None = None,
    progress: bool = False,
) -> ExperimentPlan:
    """Find how many individuals give a genome scan the `power` to find a QTL, for each spacing.

    The QTL lies anywhere on its chromosome, and is found if that chromosome's LOD passes the
    genome-wide threshold. Every answer is checked by a simulation of its own.

    Parameters
    ----------
    variance_explained
        The QTL's share of the trait's variance in the cross.
    chromosomes, length
        The genome: the number of chromosomes, and their mean length in cM.
    spacing
        The cM between markers: a number or a list.
    dominance_ratio
        The dominance effect over the additive effect, in an F2.
    surrogate
        A fitted `DesignSurrogate`. It proposes the size where its study had this kind of cross,
        genome and level, and covers the factors; everywhere else simulation does.

    Examples
    --------
    >>> plan = plan_experiment(0.2, "dh", chromosomes=5, spacing=10, replicates=200, seed=1)
    >>> 70 < plan.individuals < 120
    True
    """
    explained = check_number("variance_explained", variance_explained, 0, 1, open=True)
    goal = check_number("power", power, 0.2, 0.999)
    alpha = check_number("alpha", alpha, 1e-4, 0.2)
    ratio = check_number("dominance_ratio", dominance_ratio, -100, 100)
    replicates, seed = check_count("replicates", replicates, 20, 10**6), resolve_seed(seed)
    design = cross_kind(kind)
    if ratio and design.name != "f2":
        raise InputError("Only an F2 shows dominance. Leave dominance_ratio at 0 for this cross.")
    if surrogate is not None and not hasattr(surrogate, "ranges_"):
        raise InputError("surrogate must be a fitted DesignSurrogate.")
    variances = unit_variances(design.name)
    additive = math.sqrt(explained / (1 - explained) / (variances[0] + variances[1] * ratio**2))
    given = np.array(spacing, object).ravel().tolist() or [None]
    rows, trials = [], []
    for index, gap in enumerate(sorted({check_number("spacing", g, 0.01, 1000) for g in given})):
        experiment = Experiment(
            kind=design.name,
            individuals=FEWEST,
            chromosomes=check_count("chromosomes", chromosomes, 1, 1000),
            length=check_number("length", length, 0, LONGEST_CHROMOSOME),
            spacing=gap,
            step=check_number("step", step, 0),
            additive=additive,
            dominance=ratio * additive,
        )
        rough = _rough_size(experiment, goal, alpha)
        null = replace(experiment, individuals=int(np.clip(rough, FEWEST, LARGEST_NULL_CROSS)))
        crosses = math.ceil(NULL_CROSSES * max(replicates / 1000, 0.25))
        with serial_blas():
            level = pointwise_level(null, alpha, crosses, child_seed(seed, index, 0), Context())
        run = {"threads": threads, "progress": progress}
        search = Search(experiment, goal, level, replicates, child_seed(seed, index), run, [])
        rows.append(search.settle(rough, _predicted_size(surrogate, experiment, goal, alpha)))
        trials += search.trials
    return ExperimentPlan(
        table=pd.DataFrame(rows).sort_values(["individuals", "genotypes"], ignore_index=True),
        curves=pd.DataFrame(trials).sort_values(["spacing", "individuals"], ignore_index=True),
        goal=goal,
        description=(
            f"a QTL that explains {100 * explained:g}% of the variance ({design.label}, "
            f"{counted(int(chromosomes), 'chromosome')} of {length:g} cM, "
            f"genome-wide {100 * alpha:g}%)"
        ),
        seed=seed,
    )


def _run_replicates(
    shared: tuple[Experiment, int, int], index: int, context: Context
) -> tuple[FloatArray, FloatArray]:
    """Return each replicate's highest LOD, and its error of position."""
    experiment, replicates, seed = shared
    random = stream(seed, index)
    starts = np.arange(index * REPLICATES_PER_TASK, replicates, BROOD)
    starts = starts[: REPLICATES_PER_TASK // BROOD]
    sizes = np.minimum(replicates - starts, BROOD)
    # Each brood has its own stretch of the chromosome, so that the places add next to no error.
    places = (starts + sizes * random.random(len(sizes))) / replicates * experiment.length
    broods = (experiment.breed(random, *brood) for brood in zip(places, sizes, strict=True))
    lods = tallied_lods(experiment, broods, context)
    return lods.max(axis=1), experiment.positions[lods.argmax(axis=1)] - places.repeat(sizes)


def _rough_size(experiment: Experiment, goal: float, alpha: float) -> float:
    """Start the search from normal theory."""
    from scipy.special import chdtri, ndtri

    tests = experiment.chromosomes * experiment.rough_tests
    critical = chdtri(experiment.genome.chromosomes[0].states - 1, alpha / tests)
    gap = min(experiment.spacing, experiment.length)
    information = -math.log(1 - experiment.variance_explained) * math.exp(-gap / 150)
    return float((math.sqrt(critical) + ndtri(goal) - 0.2) ** 2 / information)


def _predicted_size(
    surrogate: DesignSurrogate | None, experiment: Experiment, goal: float, alpha: float
) -> float | None:
    """Return the surrogate's size, or None where it does not apply."""
    if surrogate is None:
        return None
    study = surrogate.settings_
    if (
        study is None
        or (study.kind, study.chromosomes) != (experiment.kind, experiment.chromosomes)
        or (study.alpha, study.step) != (alpha, experiment.step)
        or not math.isclose((study.markers - 1) * experiment.spacing, experiment.length)
    ):
        return None
    effects = np.abs([experiment.additive, experiment.dominance])
    sds = effects * np.sqrt(unit_variances(experiment.kind))
    fewest, most = surrogate.ranges_["individuals"]
    sizes = np.unique(np.linspace(fewest, most, 200).round())
    # A QTL that lies anywhere is on average a quarter of the way to the next marker.
    factors = (sizes, experiment.spacing, sds.sum(), sds[0] / sds.sum(), 0.25)
    scenarios = pd.DataFrame(dict(zip(FACTORS, factors, strict=True)))
    if surrogate.outside(scenarios):
        return None
    enough = (surrogate.predict(scenarios)["power"] >= goal).to_numpy()
    return float(sizes[enough.argmax()]) if enough.any() and not enough[0] else None
