"""What a plan buys, measured on simulated loci."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from antloci._kernels import pedigree as kernels
from antloci._kernels.base import Context
from antloci.core.checks import check_count, check_number
from antloci.core.errors import InputError, counted
from antloci.core.parallel import map_tasks
from antloci.core.results import Result
from antloci.core.seeds import child_seed, resolve_seed
from antloci.core.types import BoolArray, FloatArray, IntArray, Seed
from antloci.data.pedigree import Pedigree, PedigreeData, as_pedigree
from antloci.pedigree import plots
from antloci.pedigree.planning import RULES, GenotypingPlan, by_rule

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LOCI_PER_TASK = 256
DRAWS = 256
MOST_LOCI = 10**6
SHARES_OF_BUDGET = (0.1, 0.25, 0.5, 0.75, 1.0)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PlanEvaluation(Result):
    """Means over simulated loci. `table` has each with its standard error.

    Attributes
    ----------
    dosage_r2
        The squared correlation of peeled and true dosage, in the targets that are not genotyped.
    akp
        The percentage of alleles that deduction makes certain.
    benefit, akg
        Those alleles, plus the chances that the published sampler gets the others right: as a
        count, and as a percentage.
    aptg
        The mean chance that this sampler draws an animal's true genotype.
    both_known, one_known
        How many animals have two alleles known, and how many one.
    """

    dosage_r2: float
    akp: float
    akg: float
    aptg: float
    benefit: float
    both_known: float
    one_known: float
    n_genotyped: int
    loci: int
    seed: int

    @property
    def standard_errors(self) -> pd.Series:
        return self.table.set_index("measure")["standard_error"]

    def summary(self) -> str:
        errors = self.standard_errors
        text = (
            f"With {counted(self.n_genotyped, 'animal')} genotyped, {self.akp:.1f}% "
            f"(± {errors['akp']:.1f}) of alleles are known for certain."
        )
        if np.isnan(self.dosage_r2):
            return text
        return (
            f"{text} In the other animals, peeled and true dosages have an r² of "
            f"{self.dosage_r2:.3f} (± {errors['dosage_r2']:.3f})."
        )

    def plot(self) -> Figure:
        """Draw the four shares, each with two standard errors."""
        return plots.measures(self.table.set_index("measure"))


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PlanComparison(Result):
    """A plan beside the simple rules: a row for each method and budget, largest first."""

    has_costs: bool
    loci: int

    def summary(self) -> str:
        full = self.table[self.table["budget"] == self.table["budget"].max()]
        ours, rules = full.iloc[0], full.iloc[1:]
        text = f"On fresh simulated loci, the plan makes {ours['akp']:.1f}% of alleles certain"
        if np.isnan(ours["dosage_r2"]) or rules["dosage_r2"].isna().all():
            return text + "."
        rival = rules.loc[rules["dosage_r2"].idxmax()]
        return (
            f"{text}, and gives the ungenotyped a dosage r² of {ours['dosage_r2']:.3f}. The best "
            f"simple rule, {rival['method']}, gives {rival['akp']:.1f}% and "
            f"{rival['dosage_r2']:.3f}."
        )

    def plot(self) -> Figure:
        """Draw dosage accuracy and known alleles against the budget."""
        return plots.comparison(self.table, self.has_costs)


@dataclass(frozen=True)
class _Trials:
    """Several sets of genotyped animals, all tried on the same loci."""

    links: tuple[IntArray, IntArray, IntArray]
    genotyped: list[BoolArray]
    targets: BoolArray
    frequency: float
    loci: int
    draws: int
    seed: int

    @property
    def blocks(self) -> int:
        return -(-self.loci // LOCI_PER_TASK)

    def run(self, label: str, threads: int | None, progress: bool) -> list[pd.DataFrame]:
        count = self.blocks * len(self.genotyped)
        parts = map_tasks(
            _tally,
            self,
            count,
            threads=threads,
            progress=progress,
            label=label,
            resumable=True,
        )
        tallies = np.concatenate(list(parts)).reshape(len(self.genotyped), self.loci, -1)
        return [
            _measures(tally, int(self.targets.sum()), int((self.targets & ~genotyped).sum()))
            for tally, genotyped in zip(tallies, self.genotyped, strict=True)
        ]


def _tally(trials: _Trials, index: int, context: Context) -> FloatArray:
    trial, block = divmod(index, trials.blocks)
    loci = min(LOCI_PER_TASK, trials.loci - block * LOCI_PER_TASK)
    return kernels.evaluate(
        *(context, trials.links, trials.genotyped[trial], trials.targets),
        *(trials.frequency, loci, trials.draws, child_seed(trials.seed, block)),
    )


def _squared_correlation(sums: FloatArray, count: int) -> FloatArray:
    truth, peeled, truth_squared, peeled_squared, product = sums.T / count
    spread = (truth_squared - truth**2) * (peeled_squared - peeled**2)
    return np.where(spread > 1e-10, (product - truth * peeled) ** 2 / np.maximum(spread, 1e-10), 0)


def _measures(tallies: FloatArray, n_targets: int, n_hidden: int) -> pd.DataFrame:
    """Return each measure and its standard error; that of r2 is a jackknife over loci."""
    both, one, benefit, true_genotype = tallies[:, :4].T
    by_locus = {
        "akp": 100 * (2 * both + one) / (2 * n_targets),
        "akg": 100 * benefit / (2 * n_targets),
        "aptg": true_genotype / n_targets,
        "benefit": benefit,
        "both_known": both,
        "one_known": one,
    }
    loci, sums = len(tallies), tallies[:, 4:]
    r2 = error = np.nan
    if n_hidden:
        r2 = float(_squared_correlation(sums.sum(axis=0), loci * n_hidden))
        without_one = _squared_correlation(sums.sum(axis=0) - sums, (loci - 1) * n_hidden)
        error = float(without_one.std() * np.sqrt(loci - 1))
    rows = [("dosage_r2", r2, error)]
    rows += [(name, x.mean(), x.std(ddof=1) / np.sqrt(loci)) for name, x in by_locus.items()]
    return pd.DataFrame(rows, columns=["measure", "value", "standard_error"])


def _loci(loci: object, ped: Pedigree, cells: int, most: int) -> int:
    """A large pedigree is its own replicate, and needs fewer loci."""
    if loci is None:
        return max(most // 16, min(most, cells // len(ped)))
    return check_count("loci", loci, 2, MOST_LOCI)


def evaluate_plan(
    ped: PedigreeData,
    ids: object,
    frequency: float = 0.3,
    *,
    targets: object = None,
    loci: int | None = None,
    seed: Seed = None,
    threads: int | None = None,
    progress: bool = False,
) -> PlanEvaluation:
    """Measure what genotyping these animals would reveal, on freshly simulated unlinked loci.

    Parameters
    ----------
    ids
        Every animal that would be genotyped. A plan serves too, with the animals that it took as
        genotyped already and with its targets.
    targets
        The animals that the measures cover; by default all.
    loci
        How many to simulate: by default 1,024, and fewer beyond 16,000 animals. Plans that are
        evaluated with one seed meet the same loci, which sharpens their comparison.

    Examples
    --------
    >>> ped = pd.DataFrame({"id": ["calf"], "sire": ["bull"], "dam": ["cow"]})
    >>> evaluate_plan(ped, ["bull", "cow", "calf"], seed=1).akp
    100.0
    """
    pedigree, seed = as_pedigree(ped), resolve_seed(seed)
    if isinstance(ids, GenotypingPlan):
        planned = ids.request
        targets = planned.ped.ids[planned.targets] if targets is None else targets
        ids = ids.ids.append(planned.ped.ids[planned.genotyped])
    genotyped, wanted = pedigree.mask(ids, "ids", False), pedigree.mask(targets, "targets", True)
    if not wanted.any():
        raise InputError("targets names no animal.")
    frequency = check_number("frequency", frequency, 0, 1, open=True)
    count = _loci(loci, pedigree, 2**24, 1024)
    trials = _Trials(pedigree.links, [genotyped], wanted, frequency, count, DRAWS, seed)
    (table,) = trials.run("Simulating", threads, progress)
    values = dict(zip(table["measure"], table["value"], strict=True))
    return PlanEvaluation(
        table=table, n_genotyped=int(genotyped.sum()), loci=count, seed=seed, **values
    )


def compare_plans(
    plan: GenotypingPlan,
    frequency: float = 0.3,
    *,
    loci: int | None = None,
    seed: Seed = None,
    threads: int | None = None,
    progress: bool = False,
) -> PlanComparison:
    """Measure a plan and the simple rules at growing shares of its budget, on the same loci.

    Examples
    --------
    >>> from antloci.pedigree import plan_genotyping, simulate
    >>> plan = plan_genotyping(simulate.pedigree(500, seed=1), 0.05)
    >>> compare_plans(plan, seed=1).table["method"].unique().tolist()
    ['variance', 'a-inverse', 'a-inverse-males', 'random']
    """
    if not isinstance(plan, GenotypingPlan):
        raise InputError("compare_plans takes what plan_genotyping returns.")
    request, seed = plan.request, resolve_seed(seed)
    frequency = check_number("frequency", frequency, 0, 1, open=True)
    orders = {plan.method: request.ped.places(plan.ids)}
    orders |= {rule: by_rule(request, rule, seed) for rule in RULES if rule != plan.method}
    budgets = min(request.budget, request.cost_of(np.flatnonzero(request.candidates)).sum())
    budgets = budgets * np.array(SHARES_OF_BUDGET)
    rows, sets = [], []
    for budget in np.unique(np.ceil(budgets) if request.costs is None else budgets)[::-1]:
        for method, animals in orders.items():
            bought = animals[request.cost_of(animals).cumsum() <= budget * (1 + 1e-9)]
            sets.append(request.genotyped.copy())
            sets[-1][bought] = True
            rows.append({"method": method, "budget": budget, "animals": len(bought)})
    count = _loci(loci, request.ped, 2**20, 256)
    trials = _Trials(request.ped.links, sets, request.targets, frequency, count, 0, seed)
    for row, measures in zip(rows, trials.run("Comparing", threads, progress), strict=True):
        for name, value, error in measures.head(2).itertuples(index=False):
            row |= {name: value, f"{name}_error": error}
    return PlanComparison(table=pd.DataFrame(rows), has_costs=request.costs is not None, loci=count)
