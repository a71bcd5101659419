"""Which SNPs the training samples support.

A network can always gain a little accuracy from one more SNP, so accuracy cannot decide this.
Scans nominate sets of SNPs. A set joins a logistic model, with all its interactions, only if its
likelihood ratio survives Bonferroni's correction for every set that could have been nominated.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np

from antloci._kernels import genn as kernels
from antloci._kernels.base import Context
from antloci.core.types import FloatArray, IntArray
from antloci.epistasis.chi_square import evidence
from antloci.epistasis.genn.cohort import Cohort, Training
from antloci.epistasis.genn.tuning import regress
from antloci.epistasis.interactions import leading_sets

Factors: TypeAlias = frozenset[int]
Model: TypeAlias = frozenset[Factors]

# Significance levels. A further set has a stricter one, since several kinds of set are tried.
FIRST_LEVEL, FURTHER_LEVEL, STAYING_LEVEL = 0.02, 0.003, 0.01
RIDGE = 2.0
MAX_ORDER = 4
MAX_SNPS = 30
SCANNED_SETS, LEADERS, SEPARATE_SETS = 500, 3, 4
PARTNERS = 2
RISK_GROUPS = 8


class Fit(NamedTuple):
    loss: float
    df: float
    logits: FloatArray


def terms_of(cohort: Cohort, model: Model) -> list[tuple[int, ...]]:
    """Return the products of variables that a model holds, the covariates' own included."""
    terms: set[tuple[int, ...]] = {(v,) for v in cohort.variables_of(cohort.covariate_factors)}
    for factors in model:
        choices = [[None, *cohort.variables_of([factor])] for factor in sorted(factors)]
        terms |= {tuple(v for v in pick if v is not None) for pick in itertools.product(*choices)}
    return sorted(terms - {()}, key=lambda term: (len(term), term))


class Support:
    """A stepwise search on one fold. `model` holds the supported sets, and `pairs` the scan's."""

    def __init__(self, training: Training, context: Context, scan_triples: bool) -> None:
        self.training, self.cohort, self.context = training, training.cohort, context
        self.model: Model = frozenset()
        self._fits: dict[Model, Fit] = {}
        self._accepted: set[Factors] = set()

        singles = self._leading_singles()
        # A SNP with an effect of its own would lift every set that holds it to the top.
        has_main_effect = self._is_supported(self._ranked(singles))
        test = "interaction" if has_main_effect else "joint"
        self.pairs = self._scan(2, test)
        self._waiting = [*singles, *self.pairs, *(self._scan(3, test) if scan_triples else [])]
        covariates = [frozenset([factor]) for factor in self.cohort.covariate_factors]
        self.consider(self._extended([*singles, *self.pairs[:LEADERS], *covariates]))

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

    def _scan(self, order: int, test: str) -> list[Factors]:
        """Return the best sets, and the next best that share no SNP with a better one."""
        sets, _ = leading_sets(
            self.cohort.genotypes, self.training.status, self.context, order, test, SCANNED_SETS
        )
        chosen: list[Factors] = []
        seen: set[int] = set()
        for snps in sets.tolist():
            if len(chosen) < LEADERS or seen.isdisjoint(snps):
                chosen.append(frozenset(snps))
            seen.update(snps)
        return chosen[: LEADERS + SEPARATE_SETS]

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
        logits = self._fit(self.model).logits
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

    def _fit(self, model: Model) -> Fit:
        if model not in self._fits:
            terms = terms_of(self.cohort, model)
            cells = self.training.cells(sorted(term[0] for term in terms if len(term) == 1))
            products: dict[tuple[int, ...], FloatArray] = {
                (v,): column for v, column in zip(cells.variables, cells.columns, strict=True)
            }
            for term in terms[len(products) :]:
                products[term] = products[term[:-1]] * products[term[-1:]]
            design = np.array(list(products.values())).reshape(len(terms), len(cells.cases))
            line = regress(self.context, design, cells.cases, cells.samples, RIDGE)
            logits = kernels.totals(self.context, line.program, design)[cells.of_sample]
            df = len(terms) - RIDGE * float(line.variances.sum())
            self._fits[model] = Fit(line.loss, df, logits)
        return self._fits[model]

    def _surprise(self, larger: Model, smaller: Model, n_sets: int) -> float:
        """Return minus the log of the corrected p-value for what `larger` adds."""
        new, old = self._fit(larger), self._fit(smaller)
        df = max(1, round(new.df - old.df))
        return float(evidence(max(0, old.loss - new.loss), df)) - math.log(n_sets)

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
