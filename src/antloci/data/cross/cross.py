"""A cross in memory."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from antloci.core.errors import InputError, counted
from antloci.core.types import FilePath, IntArray
from antloci.data.cross.genetic_map import chromosome_spans, find_x, sorted_map
from antloci.data.cross.kinds import MISSING, NOT_AA, CrossKind, cross_kind
from antloci.data.cross.x_chromosome import settle_x
from antloci.data.genotypes.calls import number_array, whole_calls
from antloci.data.table.files import as_path

if TYPE_CHECKING:
    from antloci.data.cross.summary import CrossSummary

log = logging.getLogger(__name__)


class Cross:
    """The progeny of two inbred parents, A and B: their genotypes, map and phenotypes.

    Parameters
    ----------
    kind
        "backcross" (to parent A), "f2", "ril-self", "ril-sib" or "dh".
    calls
        Individuals x markers: 0 AA, 1 AB, 2 BB, 3 not BB, 4 not AA, and -1 or NaN for missing.
        A male's X is written as a homozygote. Calls that the cross cannot have become missing.
    map
        A row for each marker, indexed by its name, with ``chromosome`` and ``position`` (cM).
        Markers are sorted within chromosomes, and `calls` with them.
    phenotypes
        A row for each individual, indexed by id if there are ids. The columns ``sex`` and ``pgm``
        (the cross's direction) are used for the X chromosome.
    alleles
        The names of parents A and B.

    Attributes
    ----------
    chromosomes
        Each chromosome's markers, as a slice of the map's rows and the calls' columns.
    x_chromosome
        The X's name, or None.
    x_groups
        For each individual: 0 female, 1 female of the reverse cross, 2 male, 3 unknown.

    Examples
    --------
    >>> markers = pd.DataFrame({"chromosome": "1", "position": [0, 12.5]}, index=["m1", "m2"])
    >>> Cross("backcross", [[0, 0], [1, -1], [1, 0]], markers, pd.DataFrame({"weight": [3, 5, 4]}))
    Cross: backcross of 3 individuals, with 2 markers on 1 chromosome and 1 phenotype
    """

    def __init__(
        self,
        kind: str,
        calls: object,
        map: pd.DataFrame,
        phenotypes: pd.DataFrame | None = None,
        *,
        alleles: tuple[str, str] = ("A", "B"),
        sources: Sequence[Path] = (),
    ) -> None:
        self.kind = cross_kind(kind).name
        self.map, order = sorted_map(map)
        self.calls: IntArray = np.take(_checked_calls(calls, len(order)), order, axis=1)
        if phenotypes is None:
            phenotypes = pd.DataFrame(index=pd.RangeIndex(len(self.calls)))
        if not isinstance(phenotypes, pd.DataFrame) or len(phenotypes) != len(self.calls):
            raise InputError(f"phenotypes must be a DataFrame of {len(self.calls):,} rows.")
        self.phenotypes = phenotypes
        if not isinstance(alleles, tuple | list | str) or len(alleles) != 2:
            raise InputError(f"alleles must name the two parents, and cannot be {alleles!r:.60}.")
        self.alleles = str(alleles[0]), str(alleles[1])
        if not isinstance(sources, tuple | list):
            raise InputError("sources must be a list of files.")
        self.sources = tuple(as_path(source) for source in sources)
        self.chromosomes = chromosome_spans(self.map)
        self.x_chromosome = find_x(list(self.chromosomes)) if self.design.has_x else None
        self.x_groups: IntArray = np.zeros(len(self.calls), np.int8)
        self._drop_impossible_calls()

    @property
    def design(self) -> CrossKind:
        """What this kind of cross implies: its genotypes and their frequencies."""
        return cross_kind(self.kind)

    def __len__(self) -> int:
        return len(self.calls)

    def __repr__(self) -> str:
        return f"Cross: {self.describe()}"

    def describe(self) -> str:
        """Give the cross's kind and size in a phrase."""
        individuals = counted(len(self), "line" if self.design.inbred else "individual")
        return (
            f"{self.design.label}{',' if self.design.inbred else ' of'} {individuals}, with "
            f"{counted(len(self.map), 'marker')} on {counted(len(self.chromosomes), 'chromosome')} "
            f"and {counted(self.phenotypes.shape[1], 'phenotype')}"
        )

    def is_sex_linked(self, chromosome: str) -> bool:
        """Say whether a chromosome's genotypes depend on sex and cross direction."""
        return chromosome == self.x_chromosome and not self.design.inbred

    def summary(self) -> CrossSummary:
        """Measure missing calls, segregation distortion and selective genotyping."""
        from antloci.data.cross.summary import summarise

        return summarise(self)

    def to_csv(self, path: FilePath) -> None:
        """Write the cross in R/qtl's csv format, with the codes A, H, B, D and C."""
        from antloci.data.cross.rqtl import write_rqtl

        write_rqtl(self, as_path(path))

    def _drop_impossible_calls(self) -> None:
        impossible = 0
        for name, span in self.chromosomes.items():
            calls = self.calls[:, span]
            if self.is_sex_linked(name):
                self.x_groups = settle_x(self.design, calls, self.phenotypes)
            elif self.kind != "f2":
                first, second = self.design.genotypes
                wrong = (calls != first) & (calls != second) & (calls != MISSING)
                impossible += int(wrong.sum())
                calls[wrong] = MISSING
        if impossible:
            what = "heterozygous call" if self.design.inbred else "impossible call"
            log.info("Set %s to missing (%s).", counted(impossible, what), self.design.label)


def _checked_calls(calls: object, markers: int) -> IntArray:
    array = number_array("calls", calls)
    if array.ndim != 2 or array.shape[1] != markers or not len(array):
        raise InputError(
            f"calls must have a row for each individual and {counted(markers, 'column')}, as the "
            f"map has markers, not the shape {array.shape}."
        )
    if (whole := whole_calls(array, NOT_AA)) is None:
        raise InputError("calls must be 0 (AA), 1 (AB), 2 (BB), 3 (not BB), 4 (not AA) or -1.")
    return whole
