"""Which SNPs the training samples support.

A network can always gain a little accuracy from one more SNP, so accuracy cannot decide this.
Scans nominate sets of SNPs. A set joins a logistic model, with all its interactions, only if its
likelihood ratio survives Bonferroni's correction for every set that could have been nominated.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from antloci._kernels import genn as kernels
from antloci._kernels.base import Context
from antloci._kernels.epistasis import evidence
from antloci.core.types import FloatArray, IntArray
from antloci.epistasis.genn.cohort import Cells, Cohort, Training
from antloci.epistasis.genn.nodes import Program
from antloci.epistasis.genn.tuning import regress

Factors: TypeAlias = frozenset[int]
Model: TypeAlias = frozenset[Factors]

# Significance levels. A further set has a stricter one, since several kinds of set are tried.
FIRST_LEVEL, FURTHER_LEVEL, STAYING_LEVEL = 0.02, 0.003, 0.01
RIDGE = 2.0
MAX_ORDER = 4
MAX_SNPS = 30
LEADERS = 3  # of the scanned pairs, those that are extended
PARTNERS = 2
RISK_GROUPS = 8


class Fit(NamedTuple):
    loss: float
    df: float
    line: Program


def terms_of(cohort: Cohort, model: Model) -> tuple[list[int], IntArray]:
    """Return a model's variables, and its terms as rows of places among them, padded with -1.

    A term is a product of variables. The covariates' own are always there.
    """
    factors = sorted(frozenset(cohort.covariate_factors).union(*model))
    variables = cohort.variables_of(factors)
    places = {f: tuple(map(variables.index, cohort.variables_of([f]))) for f in factors}
    sets = [*model, *([factor] for factor in cohort.covariate_factors)]
    return variables, _products(frozenset(tuple(places[f] for f in sorted(s)) for s in sets))


@lru_cache(256)
def _products(sets: frozenset[tuple[tuple[int, ...], ...]]) -> IntArray:
    """Return every product of at most one place from each member of a set, the shortest first."""
    terms = {
        tuple(place for place in pick if place >= 0)
        for members in sets
        for pick in itertools.product(*((-1, *places) for places in members))
    }
    rows = sorted(terms - {()}, key=lambda term: (len(term), term))
    width = max(map(len, rows), default=1)
    return np.array([row + (-1,) * (width - len(row)) for row in rows], np.intp).reshape(-1, width)


class Support:
    """A stepwise search on one fold. `model` holds the supported sets."""

    def __init__(self, training: Training, context: Context) -> None:
        self.training, self.cohort, self.context = training, training.cohort, context
        self.model: Model = frozenset()
        self._fits: dict[Model, Fit] = {}
        self._accepted: set[Factors] = set()
        self._singles = self._leading_singles()
        self._waiting = [*self._singles]

    def has_main_effect(self) -> bool:
        """Whether any one SNP is supported on its own."""
        return self._is_supported(self._ranked(self._singles))

    def start(self, pairs: list[Factors], triples: list[Factors]) -> None:
        """Consider the scans' sets, and the best further SNPs of their leaders."""
        readable = self.cohort.covariate_factors[: len(self.cohort.covariates)]
        covariates = [frozenset([factor]) for factor in readable]
        anchors = [*self._singles, *pairs[:LEADERS], *covariates]
        self.consider([*pairs, *triples, *self._extended(anchors)])

    @property
    def factors(self) -> Factors:
        """The supported SNPs, and the covariates that interact with them."""
        return frozenset().union(*self.model)

    def consider(self, nominated: Iterable[Factors]) -> None:
        """Add the supported sets among these, and any that they bring to light."""
        self._waiting += [factors for factors in nominated if 0 < len(factors) <= MAX_ORDER]
        while len(self.factors) < MAX_SNPS and self._is_supported(
            ranked := self._ranked(self._waiting)
        ):
            best = ranked[0][1]
            if self.model:  # A set that is still no better than chance is not tried again.
                self._waiting = [factors for surprise, factors in ranked if surprise > 0]
            self._accepted.add(best)
            self.model |= {best}
            self._drop_passengers(best)
            kept = best & self.factors
            anchors = {kept, *(frozenset([factor]) for factor in kept)}
            self._waiting += self._leading_singles() + self._extended(sorted(anchors, key=sorted))
        self._drop_passengers(self.factors)

    def _partners(self, strata: IntArray, besides: Factors) -> list[int]:
        """Return the SNPs that differ most by status within strata; -1 leaves a sample out."""
        groups = np.full(self.cohort.n_samples, -1, np.int32)
        groups[self.training.members] = 2 * strata + self.training.outcome
        statistics = kernels.conditional_statistics(
            self.context, self.cohort, groups, max(1, int(strata.max()) + 1)
        )
        count = min(len(statistics), PARTNERS + len(besides))
        leaders = np.flatnonzero(statistics >= np.partition(statistics, -count)[-count])
        ranked = leaders[np.argsort(-statistics[leaders], kind="stable")[:count]]
        return [snp for snp in ranked.tolist() if snp not in besides][:PARTNERS]

    def _leading_singles(self) -> list[Factors]:
        design, cells = self._design(self.model)
        logits = kernels.totals(self.context, self._fit(self.model).line, design)[cells.of_sample]
        cuts = np.unique(np.sort(logits)[len(logits) * np.arange(RISK_GROUPS) // RISK_GROUPS])
        strata = np.searchsorted(cuts, logits, "right") - 1
        return [frozenset([snp]) for snp in self._partners(strata, self.factors)]

    def _extended(self, anchors: list[Factors]) -> list[Factors]:
        """Return each anchor with its best further SNPs."""
        sets = []
        for anchor in anchors:
            if not 0 < len(anchor) < MAX_ORDER:
                continue
            strata = np.zeros(len(self.training.members), np.intp)
            is_called = np.ones(len(strata), bool)
            for factor in sorted(anchor):
                if factor < self.cohort.n_snps:
                    is_called &= self.training.calls(factor) < 3
                    strata = 3 * strata + self.training.calls(factor)
                else:
                    values = self.cohort.covariate_values[factor - self.cohort.n_snps]
                    strata = 2 * strata + (values[self.training.members] > 0)
            sets += [
                anchor | {snp} for snp in self._partners(np.where(is_called, strata, -1), anchor)
            ]
        return sets

    def _design(self, model: Model) -> tuple[FloatArray, Cells]:
        variables, terms = terms_of(self.cohort, model)
        cells = self.training.cells(variables)
        columns = np.concatenate([cells.columns, np.ones((1, len(cells.cases)))])
        design = columns[terms[:, 0]]
        for places in terms.T[1:]:
            design *= columns[places]
        return design, cells

    def _fit(self, model: Model) -> Fit:
        if model not in self._fits:
            design, cells = self._design(model)
            line = regress(self.context, design, cells.cases, cells.samples, RIDGE)
            df = len(design) - RIDGE * float(line.variances.sum())
            self._fits[model] = Fit(line.loss, df, line.program)
        return self._fits[model]

    def _surprise(self, larger: Model, smaller: Model, n_sets: int) -> float:
        """Return minus the log of the corrected p-value for what `larger` adds."""
        new, old = self._fit(larger), self._fit(smaller)
        df = max(1, round(new.df - old.df))
        return evidence((old.loss - new.loss) / self.cohort.control, df) - math.log(n_sets)

    def _ranked(self, candidates: list[Factors]) -> list[tuple[float, Factors]]:
        """Return the surprise of adding each new set, the largest first."""
        known = self.factors | set(self.cohort.covariate_factors)
        ranked = []
        for factors in dict.fromkeys(candidates):
            if factors in self._accepted or any(factors <= held for held in self.model):
                continue
            n_sets = math.comb(self.cohort.n_snps, len(factors - known))
            n_sets *= math.comb(len(known), len(factors & known))
            ranked.append((self._surprise(self.model | {factors}, self.model, n_sets), factors))
        return sorted(ranked, key=lambda item: -item[0])

    def _is_supported(self, ranked: list[tuple[float, Factors]]) -> bool:
        level = FURTHER_LEVEL if self.model else FIRST_LEVEL
        return bool(ranked) and ranked[0][0] > -math.log(level)

    def _drop_passengers(self, suspects: Factors) -> None:
        """Remove SNPs that came in with a stronger one, or that a later one explains."""
        n_snps = self.cohort.n_snps
        while len(snps := {f for f in self.factors if f < n_snps}) > 1 and snps & suspects:
            without = [
                frozenset(held - {snp} for held in self.model) - {frozenset()}
                for snp in sorted(snps & suspects)
            ]
            rest = min(without, key=lambda model: self._surprise(self.model, model, n_snps))
            is_needed = self._surprise(self.model, rest, n_snps) > -math.log(STAYING_LEVEL)
            alone = self._surprise(rest, frozenset(), math.comb(n_snps, len(snps) - 1))
            if is_needed or alone < -math.log(FIRST_LEVEL):
                return
            self.model = rest
