"""The alleles that follow for certain from Mendel's rules."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from antloci._kernels import pedigree as kernels
from antloci._kernels.base import Context
from antloci.core.checks import check_memory
from antloci.core.errors import counted
from antloci.core.parallel import map_tasks
from antloci.core.results import Result
from antloci.core.types import IntArray
from antloci.data.genotypes import GenotypeData
from antloci.data.pedigree import PedigreeData
from antloci.pedigree import plots
from antloci.pedigree.conflicts import ConflictList, conflict_rows
from antloci.pedigree.herd import Block, Herd, as_columns, join_herd

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _certain_alleles(possible: int) -> tuple[int, int]:
    """Return the alleles that all the possible genotypes share, the known one first."""
    copies = {genotype.bit_count() for genotype in range(4) if possible >> genotype & 1}
    if len(copies) == 1:
        return int(copies == {2}), int(copies != {0})
    return (0 if 2 not in copies else 1 if 0 not in copies else -1), -1


ALLELES = np.array([_certain_alleles(possible) for possible in range(16)], np.int8)
KNOWN = (ALLELES >= 0).sum(axis=1).astype(np.uint8)
CALLS = np.where(KNOWN == 2, ALLELES.sum(axis=1), -1).astype(np.int8)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class DeductionResult(Result):
    """What is certain. Arrays are animals x loci, in the order of `ids` and `loci`.

    Attributes
    ----------
    possible
        The genotypes that remain: bit ``2 * paternal allele + maternal allele`` is set for each.
    table
        By animal, best known first: the share of its alleles that are `known`, and its `conflicts`.
    conflicts
        The calls that break Mendel's rules. Nothing is deduced from either side of one.
    akp
        The percentage of all alleles that are known.
    """

    ids: pd.Index
    loci: pd.DataFrame
    possible: IntArray
    conflicts: pd.DataFrame
    akp: float

    @property
    def calls(self) -> IntArray:
        """Copies of the counted allele, or -1 unless both alleles are known."""
        return np.asarray(CALLS[self.possible])

    @property
    def known(self) -> IntArray:
        """How many alleles are known: 0, 1 or 2."""
        return np.asarray(KNOWN[self.possible])

    @property
    def alleles(self) -> IntArray:
        """Animals x loci x 2, in no order of parents: 1 is the counted allele, and -1 unknown."""
        return np.asarray(ALLELES[self.possible])

    def summary(self) -> str:
        return (
            f"{self.akp:.1f}% of the alleles of {counted(len(self.ids), 'animal')} are known for "
            f"certain, with {counted(int(self.table['conflicts'].sum()), 'Mendelian conflict')}."
        )

    def plot(self) -> Figure:
        """Draw how much of each animal is known."""
        return plots.histogram(self.table["known"], "Share of an animal's alleles that are known")


def _deduce_block(
    shared: tuple[Herd, list[Block], bool], index: int, context: Context
) -> tuple[IntArray, IntArray]:
    herd, blocks, only_conflicts = shared
    links, observed = herd.inputs(blocks[index])
    possible, is_conflict = kernels.deduce(context, links, observed, only_conflicts)
    return possible, conflict_rows(herd, blocks[index], observed[1], is_conflict)


def deduce_alleles(
    ped: PedigreeData,
    genotypes: GenotypeData,
    *,
    x_chromosome: str | None = None,
    threads: int | None = None,
    progress: bool = False,
) -> DeductionResult:
    """Find the alleles that relatives' genotypes make certain: the paper's "peeling".

    If the calls and the pedigree are right, so is every deduction.

    Examples
    --------
    >>> ped = pd.DataFrame({"id": ["calf"], "sire": ["bull"], "dam": ["cow"]})
    >>> deduce_alleles(ped, pd.DataFrame([2, 1], index=["bull", "calf"])).alleles[:, 0].tolist()
    [[1, 1], [0, -1], [0, 1]]
    """
    herd = join_herd(ped, genotypes, x_chromosome=x_chromosome)
    shape = len(herd.ped), len(herd.loci)
    check_memory("Deduction", shape[0] * shape[1], "Take fewer loci at a time.")
    possible, known = np.empty(shape, np.uint8), np.zeros(shape[0], np.int64)
    blocks, conflicts = herd.blocks(), ConflictList(herd)
    shared = herd, blocks, False
    parts = map_tasks(_deduce_block, shared, len(blocks), threads=threads, progress=progress)
    for block, (part, rows) in zip(blocks, parts, strict=True):
        possible[:, as_columns(block.loci)] = part
        known += KNOWN.take(part).sum(axis=1, dtype=np.int32)
        conflicts.add(rows)
    table = pd.DataFrame(
        {"id": herd.ped.ids, "known": known / (2 * shape[1]), "conflicts": conflicts.by_animal}
    )
    return DeductionResult(
        table=table.sort_values("known", ascending=False, kind="stable", ignore_index=True),
        ids=herd.ped.ids,
        loci=herd.locus_table(),
        possible=possible,
        conflicts=conflicts.table(),
        akp=100 * float(table["known"].mean()),
    )


def mendelian_conflicts(
    ped: PedigreeData,
    genotypes: GenotypeData,
    *,
    x_chromosome: str | None = None,
    threads: int | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """List the calls that are impossible, given the calls of an animal's ancestors.

    Examples
    --------
    >>> ped = pd.DataFrame({"id": ["calf"], "sire": ["bull"], "dam": ["cow"]})
    >>> mendelian_conflicts(ped, pd.DataFrame([2, 0], index=["bull", "calf"]))["id"].tolist()
    ['calf']
    """
    herd = join_herd(ped, genotypes, x_chromosome=x_chromosome)
    blocks, conflicts = herd.blocks(), ConflictList(herd)
    shared = herd, blocks, True
    for _, rows in map_tasks(
        _deduce_block, shared, len(blocks), threads=threads, progress=progress
    ):
        conflicts.add(rows)
    return conflicts.table()
