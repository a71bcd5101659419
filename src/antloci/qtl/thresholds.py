"""Genome-wide thresholds and p-values, from the largest LOD of each permutation."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from antloci.core.checks import check_number
from antloci.core.errors import InputError
from antloci.core.permutation import max_t_p_values
from antloci.core.types import FloatArray
from antloci.qtl.genome import Genome

SHORTEST_CHROMOSOME = 10.0  # cM; even one marker is a test
LEAST_SHARE = 0.02


@dataclass(frozen=True, eq=False)
class NullMaxima:
    """The permutations of one part of the genome, which gets `share` of the error rate.

    The autosomes and the X share it by length, as in Broman et al. (2006, Genetics 174:2151).
    """

    maxima: FloatArray
    share: float = 1.0

    def p_values(self, lods: FloatArray) -> FloatArray:
        """Return the chance of so high a peak anywhere in the genome, if there is no QTL."""
        return np.asarray(1 - (1 - max_t_p_values(lods, self.maxima)) ** (1 / self.share))

    def threshold(self, alpha: float) -> float:
        """Return the LOD above which p is at most `alpha`; infinite with too few permutations."""
        level = 1 - (1 - check_number("alpha", alpha, 0, 1)) ** self.share
        if not len(self.maxima):
            raise InputError("A threshold needs permutations. Scan with permutations=1000.")
        rank = min(int(level * (len(self.maxima) + 1) + 1e-9), len(self.maxima))
        return float(np.sort(self.maxima)[-rank]) if rank else math.inf


def x_share(genome: Genome) -> float:
    """Return the X's share of the genome's length."""
    lengths = np.maximum([np.ptp(c.positions) for c in genome.chromosomes], SHORTEST_CHROMOSOME)
    share = float(lengths[[c.is_x for c in genome.chromosomes]].sum() / lengths.sum())
    return share if share in (0, 1) else min(max(share, LEAST_SHARE), 1 - LEAST_SHARE)


def part_permutations(permutations: int, share: float) -> int:
    """Return the permutations of a part. A short one's threshold lies farther out in the tail."""
    return math.ceil(permutations * max(1, (1 - share) / share))
