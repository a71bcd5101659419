"""What peeling and sampling both return: genotype probabilities, and how reliable they are."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from antloci._kernels.pedigree import sum_variances
from antloci.core.checks import check_memory, check_number
from antloci.core.errors import InputError
from antloci.core.results import Result
from antloci.core.types import AnyArray, FloatArray
from antloci.pedigree import plots
from antloci.pedigree.herd import Block, Herd, as_columns

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class InferredGenotypes(Result):
    """Genotype probabilities. Arrays are in the order of `ids` and `loci`.

    Attributes
    ----------
    table
        By animal, best known first: how many `calls` it had, and its `reliability`, which is the
        share of a founder's variance in dosage that is no longer in doubt.
    loci
        By locus: its place, and the counted allele's `frequency` in founders.
    conflicts
        The calls that break Mendel's rules, beside the parents' calls.
    """

    ids: pd.Index
    loci: pd.DataFrame
    conflicts: pd.DataFrame
    stored: AnyArray | None

    @property
    def probabilities(self) -> AnyArray:
        """Animals x loci x 3: the chances of 0, 1 and 2 copies of the counted allele."""
        if self.stored is None:
            raise InputError("The genotypes went to the file `out`, and were not kept in memory.")
        return self.stored

    @cached_property
    def dosage(self) -> AnyArray:
        """Animals x loci: the expected copies of the counted allele."""
        dosage = 2 * self.probabilities[:, :, 2]
        dosage += self.probabilities[:, :, 1]
        return np.asarray(np.minimum(dosage, 2, out=dosage))

    def calls(self, threshold: float = 0.95) -> AnyArray:
        """Return the likeliest genotypes, with -1 where their chance is below `threshold`."""
        threshold = check_number("threshold", threshold, 0, 1)
        likeliest = self.probabilities.argmax(axis=2).astype(np.int8)
        return np.where(self.probabilities.max(axis=2) >= threshold, likeliest, np.int8(-1))

    def plot(self) -> Figure:
        """Draw the reliabilities of the animals that lack calls."""
        return plots.reliabilities(self.table, len(self.loci))


class Gathering:
    """Collects blocks of probabilities, and each animal's uncertainty over them."""

    def __init__(self, herd: Herd, keep: bool, cure: str) -> None:
        self.herd, self.keep = herd, keep
        self.shape = len(herd.ped), len(herd.loci), 3
        self.stored: AnyArray | None = None
        self.variance, self.prior_variance = np.zeros(self.shape[0]), np.zeros(self.shape[0])
        self.calls = np.zeros(self.shape[0], np.int64)
        if keep:
            check_memory("The genotype probabilities", 12 * self.shape[0] * self.shape[1], cure)

    def add(self, block: Block, probabilities: AnyArray, frequency: FloatArray) -> None:
        loci = block.loci[block.kept]
        self.variance += sum_variances(probabilities)
        copies = 1 + (self.herd.x_links[2] == 1) if block.on_x else 1
        self.prior_variance += copies * (2 * frequency * (1 - frequency)).sum()
        self.calls[self.herd.animals] += (self.herd.genotypes.block(loci) >= 0).sum(
            axis=0, dtype=np.int32
        )
        if not self.keep:
            return
        columns = as_columns(loci)
        if probabilities.shape == self.shape and isinstance(columns, slice):
            self.stored = probabilities
            return
        if self.stored is None:
            self.stored = np.empty(self.shape, np.float32)
        self.stored[:, columns] = probabilities

    def table(self, **columns: AnyArray) -> pd.DataFrame:
        reliability = np.clip(1 - self.variance / np.maximum(self.prior_variance, 1e-12), 0, 1)
        table = pd.DataFrame(
            {"id": self.herd.ped.ids, "calls": self.calls, "reliability": reliability, **columns}
        )
        return table.sort_values("reliability", ascending=False, kind="stable", ignore_index=True)
