"""One scan that stands for a scan of each fold's training samples."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from antloci._kernels.base import Context
from antloci._kernels.epistasis import Scanner
from antloci.core.parallel import map_tasks
from antloci.core.types import IntArray
from antloci.data.genotypes import Genotypes
from antloci.epistasis.interactions.scan import Hits, Scan, near_significance
from antloci.epistasis.interactions.search import WORK_PER_PART

FOLD_COST = 0.3  # of one more fold, against a plain scan


@dataclass(frozen=True)
class HeldOutScan:
    """The samples laid out twice: together in `scan`, and with their folds as strata in `dealt`.

    A fold's counts are subtracted from everyone's, so its samples have no say in its sets.
    """

    scan: Scan
    dealt: Scanner
    folds: tuple[int, ...] = ()

    @classmethod
    def of(
        cls,
        context: Context,
        genotypes: Genotypes,
        status: IntArray,
        fold_of: IntArray,
        **kept: Any,
    ) -> Self:
        """A status of -1 leaves a sample out. `kept` are the `top` and `most` of a `Scan`."""
        if not (known := status >= 0).all():
            genotypes, status, fold_of = genotypes.take(known), status[known], fold_of[known]
        whole, dealt = (
            Scan.of(context, genotypes, status, strata, order=2, test="joint", **kept)
            for strata in (0, fold_of)
        )
        return cls(replace(whole, work_per_part=WORK_PER_PART), dealt.scanner)

    def leading_sets(
        self, order: int, tests: list[str], threads: int | None, progress: bool
    ) -> list[IntArray]:
        """Return the best sets outside each fold, by its own test. One more test is of all."""
        sets = [np.empty((0, order), np.int32)] * len(tests)
        space = math.comb(self.scan.genotypes.n_snps, order)
        for test in sorted(set(tests)) if space else []:
            scan = replace(self.scan, order=order, test=test, always=near_significance(space))
            folds = tuple(fold for fold, own in enumerate(tests) if own == test)
            job = replace(self, scan=scan, folds=folds)
            kept = [scan.merge([])] * len(folds)
            for part in map_tasks(
                _scan_part,
                job,
                job.parts,
                threads=threads,
                progress=progress,
                label="Scanning folds",
                resumable=True,
            ):
                kept = [scan.merge(both) for both in zip(kept, part, strict=True)]
            for fold, hits in zip(folds, kept, strict=True):
                sets[fold] = scan.sets(hits)
        return list(sets)

    @property
    def parts(self) -> int:
        return self.scan.parts(1 + FOLD_COST * len(self.folds))


def _scan_part(job: HeldOutScan, part: int, context: Context) -> tuple[Hits, ...]:
    options, folds = job.scan.options(part, job.parts), np.array(job.folds, np.int32)
    return job.scan.scanner.scan_held_out(context, options, job.dealt, folds)
