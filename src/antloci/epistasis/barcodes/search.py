"""The ways to search for barcodes."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from antloci._kernels import barcodes as kernels
from antloci._kernels.base import Context
from antloci.core.seeds import child_seed, stream
from antloci.core.types import AnyArray, FloatArray, IntArray
from antloci.epistasis.association.outcome import Outcome, graded_outcome
from antloci.epistasis.barcodes.genetic import evolve
from antloci.epistasis.barcodes.measures import Barcode, carrying, risk_evidence, search_charge
from antloci.epistasis.study import Study

ANTS = 50
MOST_ITERATIONS = 20
SCANS_PER_ANT = 15  # how often a climbing ant tries every item, roughly
PUBLISHED_ITERATIONS = 100


class Found(NamedTuple):
    barcode: Barcode
    score: float  # what its search maximised
    evidence: float  # minus the log of its p-value
    new_cases: int  # the carrying cases that no earlier barcode covers


@dataclass(frozen=True, eq=False)
class Search:
    """A study, with the limits and the effort of its search.

    Attributes
    ----------
    depth
        Every barcode up to this length is tried; ants look for longer ones.
    """

    study: Study
    method: str
    max_length: int
    depth: int
    fewest_cases: int
    most_controls: int
    top: int
    evaluations: int
    prior: FloatArray | None
    seed: int

    def strength(self, found: Found) -> float:
        """Return minus the log of Bonferroni's p-value, before that is capped at 1."""
        n_snps = self.study.genotypes.n_snps
        return found.evidence - search_charge(n_snps, len(found.barcode), self.max_length)

    def run(self, context: Context) -> Iterator[Found]:
        """Yield barcodes. The default searches anew for each, so take only as many as needed."""
        everyone = graded_outcome(context, self.study, self.study.status)
        if self.method not in ("published", "iga"):
            yield from self._cover(context, everyone)
            return
        counter = self._counter(context, everyone, everyone)
        if self.method == "published":
            saved = dict(
                _scored(counter.published(ANTS, PUBLISHED_ITERATIONS, self.seed, self.prior))
            )
        else:
            limits = self.fewest_cases, self.most_controls
            n_snps = self.study.genotypes.n_snps
            saved = evolve(counter, n_snps, self.max_length, limits, stream(self.seed))
        uncovered = self.study.status == 1
        for barcode in sorted(saved, key=lambda barcode: -saved[barcode])[: self.top]:
            carriers = carrying(self.study.genotypes, barcode)
            evidence = risk_evidence(context, self.study, carriers)
            yield Found(barcode, saved[barcode], evidence, int(uncovered[carriers == 1].sum()))
            uncovered &= carriers != 1

    def _counter(self, context: Context, uncovered: Outcome, everyone: Outcome) -> kernels.Barcodes:
        limits = self.max_length, self.fewest_cases, self.most_controls
        return kernels.Barcodes(context, self.study.genotypes, uncovered, everyone, *limits)

    def _iterations(self) -> int:
        if self.method != "ants" and self.depth == self.max_length:
            return 0
        cost = ANTS * SCANS_PER_ANT * 3 * self.study.genotypes.n_snps
        budget = self.evaluations if self.method == "ants" else self.evaluations // 4
        return min(max(budget // cost, 1), MOST_ITERATIONS)

    def _cover(self, context: Context, everyone: Outcome) -> Iterator[Found]:
        """Find the best barcode, set all of its carriers aside, and search the rest.

        Controls go too: with only the cases gone, its relatives would still look risky.
        """
        uncovered, study = everyone, self.study
        for number in range(self.top):
            counter = self._counter(context, uncovered, everyone)
            seed = child_seed(self.seed, number)
            best = counter.best(self.depth, ANTS, self._iterations(), seed, self.prior)
            if not len(best):
                return
            ((barcode, score),) = _scored(best)
            carriers, status = carrying(study.genotypes, barcode), uncovered.status
            evidence = risk_evidence(context, study, carriers)
            if number:
                rest = replace(study, status=status)
                evidence = min(evidence, risk_evidence(context, rest, carriers))
            yield Found(barcode, score, evidence, int((status[carriers == 1] == 1).sum()))
            status = np.where(carriers == 1, -1, status).astype(np.int8)
            if not ((status == 0).any() and (status == 1).sum() >= self.fewest_cases):
                return
            uncovered = graded_outcome(context, study, status)


def _scored(rows: AnyArray) -> list[tuple[Barcode, float]]:
    return [(tuple(row["items"][: row["length"]].tolist()), float(row["score"])) for row in rows]


def barcodes_tried(n_snps: int, depth: int, cases: int, fewest_cases: int) -> float:
    """Estimate how many barcodes a full search counts, given that rare ones do not grow."""
    common = max(1, cases // (2 * fewest_cases))
    return float(
        sum(
            math.comb(n_snps, length) * 3 * min(3 ** (length - 1), common)
            for length in range(1, depth + 1)
        )
    )


def strongest_if_permuted(search: Search, index: int, context: Context) -> FloatArray:
    """Redo the search on one permutation, and return the strength of the best that it reports."""
    status: IntArray = search.study.permuted_status(search.seed, range(index, index + 1))[0]
    is_listed_whole = search.method in ("published", "iga")
    permuted = replace(
        search,
        study=replace(search.study, status=status),
        top=search.top if is_listed_whole else 1,
        seed=child_seed(search.seed, index, 1),
    )
    return np.array([max(map(permuted.strength, permuted.run(context)), default=-math.inf)])
