"""Scans of every set. A hit is a record of `snps`, `df`, `statistic`, `tested` and `evidence`."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from antloci._kernels.base import Context
from antloci._kernels.epistasis import HIT, Scanner
from antloci.core.types import AnyArray, IntArray
from antloci.data.genotypes import Genotypes

Hits: TypeAlias = AnyArray
TESTS = ("interaction", "joint")  # in the order of antloci_test
MAX_PARTS = 100_000


@dataclass(frozen=True)
class Scan:
    """Genotypes and status laid out for the kernels, with the test and the sets to keep.

    The `top` best sets are kept, and up to `most` with evidence of `always` or more.
    """

    genotypes: Genotypes
    strata: NDArray[np.int32]
    scanner: Scanner
    order: int
    test: str
    top: int
    most: int = 0
    always: float = math.inf
    floor: float = 0.0
    work_per_part: float = math.inf

    @classmethod
    def of(
        cls,
        context: Context,
        genotypes: Genotypes,
        status: ArrayLike,
        strata: ArrayLike,
        **options: Any,
    ) -> Self:
        groups = np.broadcast_to(strata, genotypes.n_samples).astype(np.int32)
        outcome = np.broadcast_to(status, genotypes.n_samples).astype(np.int8)
        return cls(
            genotypes, groups, Scanner(genotypes.packed, outcome, groups, context), **options
        )

    def with_status(self, context: Context, status: IntArray) -> Self:
        scanner = Scanner(self.genotypes.packed, status.astype(np.int8), self.strata, context)
        return replace(self, scanner=scanner)

    @property
    def space(self) -> int:
        """How many sets there are."""
        return math.comb(self.genotypes.n_snps, self.order)

    @property
    def work_per_set(self) -> int:
        """A rough cost, in which a sample counts one and a cell of a stratum's table fifty."""
        return self.genotypes.n_samples + 50 * (int(self.strata.max()) + 1) * int(3**self.order)

    def parts(self, lanes: float = 1) -> int:
        """Into how many tasks the scan is cut, if each set costs `lanes` times the usual."""
        return min(
            math.ceil(self.space * self.work_per_set * lanes / self.work_per_part) or 1, MAX_PARTS
        )

    def options(self, part: int = 0, parts: int = 1) -> dict[str, Any]:
        return {
            "order": self.order,
            "test": TESTS.index(self.test),
            "top": min(self.top, self.space),
            "most": min(self.most, self.space),
            "always": self.always,
            "floor": self.floor,
            "part": part,
            "parts": parts,
        }

    def sets(self, hits: Hits) -> NDArray[np.int32]:
        return np.ascontiguousarray(hits["snps"][..., : self.order])

    def score(self, context: Context, sets: IntArray) -> Hits:
        """Test the given sets, of any one size."""
        return self.scanner.test(
            context, np.ascontiguousarray(sets, np.int32), TESTS.index(self.test)
        )

    def merge(self, parts: Iterable[Hits]) -> Hits:
        """Keep, from several parts of a search, what one search of them all would have kept."""
        kept = np.empty(0, HIT)
        for hits in parts:
            kept = best_first(np.concatenate([kept, hits]))
            kept = kept[
                : max(self.top, min(self.most, int((kept["evidence"] >= self.always).sum())))
            ]
        return kept


def near_significance(space: int) -> float:
    """Return the evidence below which none of so many sets can prove significant.

    With linked SNPs, permutation can pass a set whose Bonferroni p-value is well above 1.
    """
    return max(math.log(space) - math.log(10), 3.0)


def ranking(hits: Hits) -> IntArray:
    """Return the order along the last axis: by evidence, and then by SNPs."""
    return np.lexsort([*np.moveaxis(hits["snps"], -1, 0)[::-1], -hits["evidence"]])


def best_first(hits: Hits) -> Hits:
    """Sort by `ranking`, and list each set once."""
    hits = hits[ranking(hits)]
    return hits[np.diff(hits["snps"], axis=0, prepend=-2).any(axis=1)]


def scan_part(scan: Scan, part: int, context: Context) -> Hits:
    return scan.scanner.scan(context, scan.options(part, scan.parts()), None)
