"""From a list of sets to signals: linked sets apart, and one row for a set and its proxies."""

import itertools
import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from antloci._kernels.base import Context
from antloci.core.types import BoolArray, IntArray
from antloci.epistasis.chi_square import evidence
from antloci.epistasis.interactions.scan import Hits, Scan
from antloci.epistasis.linkage import Correlations
from antloci.epistasis.study import Study

NEARBY_BASES = 1_000_000
CORRELATED = 0.2  # the least |r| that counts
STANDARD_ERRORS = 3.5  # and how far from zero it must be
SHARED_NEIGHBOUR_ERRORS = 4.5  # stricter, since every SNP is tried as the neighbour
CORRELATIONS_AHEAD = 30_000  # sets x pool


@dataclass(frozen=True)
class Signals:
    """Rows of the hits: those that lead a signal, with their proxy counts, and the linked ones."""

    leaders: list[int]
    proxies: list[int]
    linked: list[int]
    reasons: list[str]


class _Linkage:
    """Which SNPs go together, whatever the status.

    A true interaction correlates its SNPs among the cases, and for a common disease the other way
    among the controls. So a correlation counts if the controls show it and the cases do not
    reverse it.
    """

    def __init__(self, context: Context, study: Study, pool: IntArray) -> None:
        snps = study.genotypes.snps
        named = snps["chromosome"].astype(str).to_numpy()
        self.position = snps["position"].to_numpy(np.int64)
        self.chromosome = np.where(named == "0", -1, pd.factorize(named)[0])
        self.pool = pool
        self._controls, self._cases = (
            Correlations(
                context, study.genotypes, np.where(study.status == status, study.strata, -1)
            )
            for status in (0, 1)
        )
        self._error = 1 / math.sqrt(max(1, int((study.status == 0).sum()) - study.n_strata))
        # For each SNP of the pool: whether it is the key, lies near it, or correlates with it.
        self.ties: dict[int, BoolArray] = {}
        self._neighbours: dict[int, BoolArray] = {}

    def nearby(self, first: IntArray, second: IntArray) -> BoolArray:
        placed = (
            (self.chromosome[first] >= 0) & (self.position[first] > 0) & (self.position[second] > 0)
        )
        close = np.abs(self.position[first] - self.position[second]) <= NEARBY_BASES
        return np.asarray(placed & close & (self.chromosome[first] == self.chromosome[second]))

    def _correlated(self, snps: IntArray, others: IntArray, errors: float) -> BoolArray:
        in_controls = self._controls.between(snps, others)
        strong = np.abs(in_controls) >= min(max(CORRELATED, errors * self._error), 0.9)
        if (some := strong.any(axis=0)).any():
            strong[:, some] &= ~(self._cases.between(snps, others[some]) * in_controls[:, some] < 0)
        return strong

    def find_ties(self, sets: IntArray, rows: IntArray) -> None:
        """Fill `ties` for the SNPs of the first row, and of the next few, so that threads help."""
        if self.ties.keys() >= set(sets[rows[0]].tolist()):
            return
        ahead = sets[rows[: 1 + CORRELATIONS_AHEAD // len(self.pool)]]
        snps = np.array(sorted(set(ahead.ravel().tolist()) - self.ties.keys()))
        tied = self._correlated(snps, self.pool, STANDARD_ERRORS)
        tied |= self.nearby(snps[:, None], self.pool) | (snps[:, None] == self.pool)
        self.ties.update(zip(snps.tolist(), tied, strict=True))

    def share_a_neighbour(self, first: int, second: int) -> bool:
        """Two SNPs that both correlate with a third can tag it together, though independent."""
        chromosomes = self.chromosome[[first, second]]
        if chromosomes.min() >= 0 and chromosomes[0] != chromosomes[1]:
            return False
        for snp in {first, second} - self._neighbours.keys():
            own, everything = np.array([snp]), np.arange(len(self.position))
            self._neighbours[snp] = self._correlated(own, everything, SHARED_NEIGHBOUR_ERRORS)[0]
        return bool((self._neighbours[first] & self._neighbours[second]).any())

    def reason(self, snps: IntArray, thorough: bool) -> str:
        pairs = list(itertools.combinations(snps.tolist(), 2))
        if any(self.ties[first][np.searchsorted(self.pool, second)] for first, second in pairs):
            return "correlated"
        if thorough and any(self.share_a_neighbour(*pair) for pair in pairs):
            return "share a correlated SNP"
        return ""


def carriers(context: Context, scan: Scan, hits: Hits) -> IntArray:
    """Return the SNPs that carry each set's joint effect, with -1 in place of the passengers.

    Any set that holds a strong SNP passes the joint test. A SNP is a passenger if it adds no more
    than the luckiest of all SNPs would.
    """
    cores = scan.sets(hits).copy()
    rows = np.flatnonzero((hits["evidence"] >= scan.always) & (scan.test == "joint"))
    for size in range(scan.order, 1, -1):
        if not len(rows):
            break
        whole = scan.score(context, cores[rows, :size])
        without = np.stack([np.delete(cores[rows, :size], slot, axis=1) for slot in range(size)], 1)
        rest = scan.score(context, without.reshape(-1, size - 1)).reshape(-1, size)
        gains = evidence(
            whole["statistic"][:, None] - rest["statistic"], whole["df"][:, None] - rest["df"]
        )
        passenger = gains.min(axis=1) < math.log(scan.genotypes.n_snps / 0.01)
        rows = rows[passenger]
        cores[rows, : size - 1] = without[passenger, gains.argmin(axis=1)[passenger]]
        cores[rows, size - 1] = -1
    return cores


def find_signals(
    context: Context, study: Study, scan: Scan, hits: Hits, cores: IntArray, top: int
) -> Signals:
    """Go down the hits, best first, until `top` of them lead a signal."""
    sets = scan.sets(hits)
    linkage = _Linkage(context, study, np.unique(sets))
    reasons = np.full(len(sets), "", object)
    for first, second in itertools.combinations(sets.T, 2):
        reasons[linkage.nearby(first, second)] = "nearby"
    # A passenger's place matches only another passenger's: both get a number past the pool.
    places = np.where(cores < 0, len(linkage.pool), np.searchsorted(linkage.pool, cores))
    no_snp = np.arange(len(linkage.pool) + 1) == len(linkage.pool)
    unclaimed = reasons == ""
    leaders: list[int] = []
    proxies: list[int] = []
    candidates = np.flatnonzero(unclaimed)
    for place, row in enumerate(candidates.tolist()):
        if len(leaders) == top:
            break
        if not unclaimed[row]:
            continue
        unclaimed[row] = False
        linkage.find_ties(sets, candidates[place : place + top - len(leaders)])
        reasons[row] = linkage.reason(sets[row], hits["evidence"][row] >= scan.always)
        if reasons[row]:
            continue
        ties = [no_snp if snp < 0 else np.append(linkage.ties[snp], False) for snp in cores[row]]
        rows = np.flatnonzero(unclaimed & ties[0][places].any(axis=1))
        rows = rows[_can_be_paired(np.array([tie[places[rows]] for tie in ties]))]
        unclaimed[rows] = False
        leaders.append(row)
        proxies.append(len(rows))
    linked = np.flatnonzero(reasons != "")[:top]
    return Signals(leaders, proxies, linked.tolist(), reasons[linked].tolist())


def _can_be_paired(tied: BoolArray) -> BoolArray:
    """From leader's SNP x set x set's SNP, tell the sets that match the leader one for one."""
    slots = np.arange(len(tied))
    orders = itertools.permutations(slots) if tied.size else [slots]
    return np.asarray(np.any([tied[slots, :, order].all(axis=0) for order in orders], axis=0))
