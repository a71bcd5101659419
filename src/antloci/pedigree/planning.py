"""Which animals to genotype."""

from __future__ import annotations

import logging
import math
import numbers
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from antloci._kernels.pedigree import Planner
from antloci.core.checks import check_choice, check_count, check_floats, check_memory, check_number
from antloci.core.errors import InputError, counted, listing
from antloci.core.results import Result
from antloci.core.seeds import resolve_seed, stream
from antloci.core.threads import kernel_context
from antloci.core.types import BoolArray, FloatArray, IntArray, Seed
from antloci.data.pedigree import Pedigree, PedigreeData, as_pedigree
from antloci.data.pedigree.pedigree import SEX_LETTERS
from antloci.data.samples.sex import FEMALE, MALE
from antloci.pedigree import plots

if TYPE_CHECKING:
    from matplotlib.figure import Figure

log = logging.getLogger(__name__)

RULES = ("a-inverse", "a-inverse-males", "random")
METHODS = ("variance", "alleles", "published", *RULES)
PUBLISHED_ITERATIONS = 5000
ALLELE_ITERATIONS = 40
BYTES_PER_ANIMAL = 800


@dataclass(frozen=True, eq=False)
class Request:
    """What a plan must honour, by animal. Without `costs`, the budget is a count."""

    ped: Pedigree
    budget: float
    costs: FloatArray | None
    candidates: BoolArray
    genotyped: BoolArray
    targets: BoolArray

    def cost_of(self, animals: IntArray) -> FloatArray:
        return np.ones(len(animals)) if self.costs is None else self.costs[animals]

    def within_budget(self, animals: IntArray) -> IntArray:
        """Take animals in this order, passing over those that no longer fit."""
        if self.costs is None:
            return animals[: int(self.budget)]
        left, taken = self.budget * (1 + 1e-12), []
        for animal, cost in zip(animals.tolist(), self.costs[animals].tolist(), strict=True):
            if cost <= left:
                left -= cost
                taken.append(animal)
        return np.array(taken, np.intp)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class GenotypingPlan(Result):
    """The animals to genotype, in order of choice.

    Attributes
    ----------
    table
        `gain` is what an animal adds to those above it, and `cumulative` the total so far: shares
        of the targets' genetic variance, or with the method "alleles", of their alleles. Once
        animals x picks passes ten million, the later gains in variance are close estimates.
    baseline
        The share that the animals genotyped already give.
    """

    ids: pd.Index
    method: str
    baseline: float
    seed: int
    request: Request

    @property
    def measure(self) -> str:
        return "alleles known" if self.method == "alleles" else "genetic variance explained"

    def summary(self) -> str:
        cumulative, spent = self.table["cumulative"].to_numpy(), self.table["spent"].to_numpy()
        start = f" from {self.baseline:.1%}" if self.request.genotyped.any() else ""
        price = "" if self.request.costs is None else f" for {spent[-1]:,.6g}"
        most = int(np.argmax(cumulative - self.baseline >= 0.8 * (cumulative[-1] - self.baseline)))
        return (
            f"Genotyping {len(self.ids):,} of {counted(len(self.request.ped), 'animal')}{price} "
            f"takes the {self.measure}{start} to {cumulative[-1]:.1%}."
            + (
                f" The first {most + 1:,} give 80% of that gain."
                if most + 1 < len(self.ids)
                else ""
            )
        )

    def plot(self) -> Figure:
        """Draw the total gain against the budget, and each animal's own."""
        return plots.gains(self.table, self.measure, self.request.costs is not None)


def plan_genotyping(
    ped: PedigreeData,
    budget: float,
    method: str = "variance",
    candidates: object = None,
    genotyped: object = None,
    targets: object = None,
    *,
    costs: object = None,
    frequency: float = 0.3,
    iterations: int | None = None,
    seed: Seed = None,
    threads: int | None = None,
    progress: bool = False,
) -> GenotypingPlan:
    """Choose the animals whose genotypes tell most about the others'.

    Parameters
    ----------
    budget
        A count of animals, or a float up to 1 for a share of the pedigree. With `costs`, a sum of
        money, or a share of what all the candidates would cost.
    method
        "variance" picks greedily by the genetic variance explained, and does not depend on the
        seed. "alleles" picks by the alleles that become certain, and lets the colony improve on
        that. "published" is the paper's colony. "a-inverse" takes the largest diagonal elements of
        A's inverse, half males and half females; "a-inverse-males" takes males first.
    candidates, genotyped, targets
        The animals that can be sampled, that are genotyped already, and whose genotypes matter.
        Each is ids, or True and False by animal. The simple rules take no notice of `targets`.
    costs
        A Series or dict by id, which must cover the candidates, or an array by animal.
    frequency, iterations
        For the two colonies: the allele frequency that they plan for, and how long they search.

    Examples
    --------
    >>> ped = pd.DataFrame({"id": list("abc"), "sire": "bull", "dam": None})
    >>> plan_genotyping(ped, 1).ids.tolist()
    ['bull']
    """
    check_choice("method", method, METHODS)
    frequency, seed = check_number("frequency", frequency, 0, 1, open=True), resolve_seed(seed)
    if iterations is not None:
        iterations = check_count("iterations", iterations, high=10**7)
    request = _request(as_pedigree(ped), budget, costs, candidates, genotyped, targets)
    pedigree = request.ped
    check_memory("The plan", BYTES_PER_ANIMAL * len(pedigree), "Trim the pedigree.")
    if method == "alleles":
        inbreeding = None
    else:
        inbreeding = pedigree.inbreeding(threads=threads, progress=progress).to_numpy()
    with kernel_context(threads, progress, "Planning") as context:
        planner = Planner(
            *(context, pedigree.links, request.budget, request.costs),
            *(request.candidates, request.genotyped, request.targets, inbreeding),
        )
        if method == "variance":
            animals, gains, baseline = planner.variance()
        elif method == "alleles":
            animals, gains, baseline = planner.alleles(
                frequency, iterations or _effort(pedigree), seed
            )
        else:
            if method == "published":
                animals = planner.published(frequency, iterations or PUBLISHED_ITERATIONS, seed)[0]
            else:
                animals = by_rule(request, method, seed)
            animals, gains, baseline = planner.variance_gains(animals)
    table = pd.DataFrame(
        {
            "rank": np.arange(1, len(animals) + 1),
            "id": pedigree.ids[animals],
            "gain": gains,
            "cumulative": np.minimum(baseline + gains.cumsum(), 1),
            "spent": request.cost_of(animals).cumsum(),
            "sex": SEX_LETTERS[pedigree.sex[animals]],
            "offspring": pedigree.offspring[animals],
        }
    )
    return GenotypingPlan(
        table=table if request.costs is not None else table.astype({"spent": int}),
        ids=pedigree.ids[animals],
        method=method,
        baseline=baseline,
        seed=seed,
        request=request,
    )


def _effort(ped: Pedigree) -> int:
    """An iteration of the alleles colony visits every animal, so large pedigrees get fewer."""
    return max(4, min(ALLELE_ITERATIONS, 10**6 // len(ped)))


def by_rule(request: Request, rule: str, seed: int) -> IntArray:
    """Return the animals that a simple rule buys, in its order."""
    ped, animals = request.ped, np.flatnonzero(request.candidates)
    if rule == "random":
        return request.within_budget(stream(seed).permutation(animals))
    diagonal = ped.inverse_relationship().diagonal()
    animals = animals[np.argsort(-diagonal[animals].round(9), kind="stable")]
    # A plant that is both sire and dam counts as a male.
    sex = np.where((ped.sex == 0) & (ped.offspring > 0), MALE, ped.sex)[animals]
    turn = np.full(len(animals), np.inf)
    for group in (MALE, FEMALE) if rule == "a-inverse" else (MALE,):
        turn[sex == group] = np.arange((sex == group).sum())
    return request.within_budget(animals[np.argsort(turn, kind="stable")])


def _request(
    ped: Pedigree,
    budget: object,
    costs: object,
    candidates: object,
    genotyped: object,
    targets: object,
) -> Request:
    known, wanted = ped.mask(genotyped, "genotyped", False), ped.mask(targets, "targets", True)
    allowed = ped.mask(candidates, "candidates", True) & ~known
    if not allowed.any():
        raise InputError("There is no candidate that is not genotyped already.")
    if not wanted.any():
        raise InputError("targets names no animal.")
    amount = check_number(
        "budget", None if isinstance(budget, bool) else budget, 0, 1e100, open=True
    )
    is_share = amount <= 1 and not isinstance(budget, numbers.Integral)
    prices = None if costs is None else _prices(ped, costs, allowed)
    if prices is None:
        amount = (
            max(1, math.floor(amount * len(ped) + 0.5))
            if is_share
            else check_count("budget", budget)
        )
    elif is_share:
        amount *= prices[allowed].sum()
    request = Request(ped, amount, prices, allowed, known, wanted)
    each = request.cost_of(np.flatnonzero(allowed))
    if each.min() > amount * (1 + 1e-12):
        raise InputError(
            f"A budget of {amount:g} buys no animal; the cheapest costs {each.min():g}."
        )
    if each.sum() < amount:
        log.warning("The budget covers all %s.", counted(len(each), "candidate"))
    return request


def _prices(ped: Pedigree, costs: object, allowed: BoolArray) -> FloatArray:
    costs = pd.Series(costs) if isinstance(costs, dict) else costs
    if isinstance(costs, pd.Series):
        prices = np.full(len(ped), np.nan)
        given = check_floats("costs", costs, (None,), low=0, allow_nan=True)
        places = ped.places(costs.index, "costs")
        prices[places] = given
        if (differs := (prices[places] != given) & ~np.isnan(given)).any():
            raise InputError(f"costs has two prices for {listing(costs.index[differs])}.")
    else:
        each = costs if np.iterable(costs) else [costs] * len(ped)
        prices = check_floats("costs", each, (len(ped),), low=0, allow_nan=True)
    if (unpriced := allowed & np.isnan(prices)).any():
        raise InputError(
            f"costs has no price for {listing(ped.ids[unpriced])}. Give one for every candidate, "
            "or name fewer candidates."
        )
    return np.where(np.isnan(prices), 0.0, prices)
