"""The whole search, on the observed status and on permutations of it."""

import logging
import math
from dataclasses import dataclass, replace
from functools import reduce
from itertools import groupby
from typing import Self

import numpy as np
from numpy.typing import NDArray

from antloci._kernels.base import Context
from antloci.core.checks import check_memory
from antloci.core.parallel import map_tasks
from antloci.core.seeds import child_seed
from antloci.core.threads import kernel_context
from antloci.core.types import FloatArray, IntArray
from antloci.epistasis.interactions.ants import send_ants
from antloci.epistasis.interactions.scan import (
    TESTS,
    Hits,
    Scan,
    best_first,
    near_significance,
    ranking,
    scan_part,
)
from antloci.epistasis.study import Study

log = logging.getLogger(__name__)

WORK_PER_PART = 2e11  # a second or two, in the units of Scan.work_per_set
BATCH = 1024  # permutations scanned at once
LANE_COST = 0.15  # of one permutation in a batch, against a plain scan
SCREENING_GROUPS = 5  # for each stratum, when covariates are given
# With covariates, a part keeps megabytes of sets to refit. So parts are this much longer, and few.
SCREENING_PART, MAX_SCREENING_PARTS = 30, 64
MOST_KEPT = 200_000
MOST_REFITTED = 5_000
SPARE_SETS = 5  # kept for each row, since linked sets and proxies will be taken out


@dataclass(frozen=True)
class Search:
    """How a study is searched.

    With covariates, the scan only screens, within a few groups of like risk, and its leading sets
    are refitted on `design`.
    """

    study: Study
    scan: Scan
    design: FloatArray | None
    evaluations: int | None  # None: every set is tested
    seed: int
    permutations: int

    @classmethod
    def plan(
        cls,
        context: Context,
        study: Study,
        order: int,
        test: str,
        top: int,
        evaluations: int | None,
        seed: int,
        permutations: int,
    ) -> Self:
        adjusted = study.covariates.shape[1] > 0
        groups = _screening_groups(study) if adjusted else study.strata
        samples, snps = study.genotypes.shape
        n_groups = int(groups.max()) + 1
        tables = n_groups * 3**order * (3_000 + 6 * BATCH * bool(permutations))
        terms = (study.n_strata + study.covariates.shape[1] + 3**order) * adjusted
        check_memory(
            "This search",
            snps * (samples + 100 * n_groups)
            + context.threads * (tables + 8 * terms * (samples + terms)),
            "Use fewer SNPs, strata or threads.",
        )
        scan = Scan.of(
            context,
            study.genotypes,
            study.status,
            groups,
            order=order,
            test=test,
            top=max(top, 50) if adjusted else SPARE_SETS * top,
            most=MOST_REFITTED if adjusted else MOST_KEPT,
            always=near_significance(math.comb(snps, order)),
            work_per_part=WORK_PER_PART,
        )
        design = np.ascontiguousarray(study.null_design().T) if adjusted else None
        return cls(study, scan, design, evaluations, seed, permutations)

    def refit(self, context: Context, hits: Hits, test: str | None = None) -> Hits:
        """Adjust hits of any one size for the covariates, if there are any."""
        if self.design is None or not len(hits):
            return hits
        order, outcome = int((hits["snps"][0] >= 0).sum()), self.study.status.astype(np.int8)
        code = TESTS.index(test or self.scan.test)
        return self.scan.scanner.refit(context, hits, order, code, self.design, outcome, False)

    def run(self, threads: int | None, progress: bool) -> tuple[Hits, int]:
        """Return the best sets, and how many were tested."""
        scan, tested = self.scan, self.scan.space
        if self.evaluations is None:
            hits = scan.merge(
                map_tasks(
                    scan_part,
                    scan,
                    scan.parts(),
                    threads=threads,
                    progress=progress,
                    label="Scanning",
                    resumable=True,
                )
            )
        else:
            with kernel_context(threads, progress, "Sending ants") as context:
                seed = child_seed(self.seed, 0)
                hits, tested = send_ants(scan, context, self.evaluations, seed, side_by_side=True)
        if len(hits) == scan.most > scan.top:
            log.info("Only the best %s of the strong sets were kept and counted.", f"{scan.most:,}")
        with kernel_context(threads) as context:
            return best_first(self.refit(context, hits)), tested

    def null_maxima(self, floor: float, threads: int | None, progress: bool) -> FloatArray:
        """Return the most evidence that each permutation gave; exact where it reaches `floor`."""
        if self.design is None:
            search = replace(self, scan=replace(self.scan, top=1, most=0, floor=floor))
        else:
            search = replace(self, scan=replace(self.scan, most=0))
        if self.evaluations is not None:
            task, count, threaded = _send_ants_again, self.permutations, False
        else:
            task, count, threaded = _scan_batch, search.batches * search.batch_parts, True
        parts = map_tasks(
            task,
            search,
            count,
            threads=threads,
            progress=progress,
            label="Permuting",
            threaded=threaded,
            resumable=True,
        )
        if self.evaluations is not None or search.batch_parts == 1:
            return np.concatenate(list(parts))
        maxima = []
        for batch, numbered in groupby(enumerate(parts), lambda n: n[0] // search.batch_parts):
            own = (part for _, part in numbered)
            if self.design is None:
                maxima.append(reduce(np.maximum, own))
                continue
            hits = reduce(_best_of_both, own)
            with kernel_context(threads) as context:
                maxima.append(search.most_evidence(context, hits, search.batch_statuses(batch)))
        return np.concatenate(maxima)

    @property
    def batch(self) -> int:
        """Permutations scanned at once: fewer when each keeps many sets, or has many samples."""
        return max(1, min(BATCH, 2**18 // self.scan.top, 2**26 // self.study.genotypes.n_samples))

    @property
    def batches(self) -> int:
        return -(-self.permutations // self.batch)

    @property
    def batch_parts(self) -> int:
        lanes = LANE_COST * min(self.batch, self.permutations)
        if self.design is None:
            return self.scan.parts(lanes)
        return min(self.scan.parts(lanes / SCREENING_PART), MAX_SCREENING_PARTS)

    def statuses(self, first: int, count: int) -> IntArray:
        indices = range(first, min(first + count, self.permutations))
        return self.study.permuted_status(child_seed(self.seed, 1), indices)

    def batch_statuses(self, batch: int) -> NDArray[np.int8]:
        return np.ascontiguousarray(self.statuses(batch * self.batch, self.batch), np.int8)

    def most_evidence(self, context: Context, hits: Hits, statuses: NDArray[np.int8]) -> FloatArray:
        """From a row of hits for each permutation, return the best after any refit."""
        if self.design is not None:
            scan, test = self.scan, TESTS.index(self.scan.test)
            hits = np.array(
                [
                    scan.scanner.refit(context, row, scan.order, test, self.design, status, True)
                    for row, status in zip(hits, statuses, strict=True)
                ]
            )
        return np.asarray(hits["evidence"].max(axis=1, initial=0))


def _screening_groups(study: Study) -> IntArray:
    """Merge each stratum's neighbouring groups of like risk into a few."""
    groups = np.zeros(len(study.strata), np.intp)
    for stratum in range(study.n_strata):
        members = study.strata == stratum
        rank = np.unique(study.exchangeable[members], return_inverse=True)[1]
        groups[members] = stratum * SCREENING_GROUPS + rank * SCREENING_GROUPS // (rank.max() + 1)
    return np.unique(groups, return_inverse=True)[1]


def _scan_batch(search: Search, index: int, context: Context) -> FloatArray | Hits:
    """Return each permutation's most evidence, or its hits if other parts share in its refit."""
    batch, part = divmod(index, search.batch_parts)
    statuses, options = search.batch_statuses(batch), search.scan.options(part, search.batch_parts)
    hits = search.scan.scanner.scan_permutations(context, options, statuses)
    if search.design is not None and search.batch_parts > 1:
        return hits
    return search.most_evidence(context, hits, statuses)


def _best_of_both(first: Hits, second: Hits) -> Hits:
    """Merge two parts' hits, which have a row for each permutation."""
    both = np.concatenate([first, second], axis=1)
    return np.take_along_axis(both, ranking(both)[:, : first.shape[1]], axis=1)


def _send_ants_again(search: Search, index: int, context: Context) -> FloatArray:
    assert search.evaluations is not None
    status = search.statuses(index, 1)[0]
    scan = search.scan.with_status(context, status)
    hits, _ = send_ants(scan, context, search.evaluations, child_seed(search.seed, 2, index))
    return search.most_evidence(context, hits[None], status[None].astype(np.int8))
