"""What the readers share: joining tables by id, and making the cross from its parts."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from antloci.core.errors import InputError, counted, listing
from antloci.data.cross.codes import Codes, decode
from antloci.data.cross.cross import Cross
from antloci.data.cross.genetic_map import find_x
from antloci.data.table import Table

log = logging.getLogger(__name__)


def by_id(table: Table, column: int | None, *, required: bool = True) -> pd.DataFrame:
    """Return a table's other columns, indexed by its ids. The frame's `attrs` name its file."""
    if column is None:
        return table.frame()
    ids = pd.Index(table.ids(column), name="id")
    if ids.has_duplicates:
        if not required:
            return table.frame()
        raise InputError(
            f"{table.path} repeats the ids {listing(ids[ids.duplicated()].unique())}. "
            "Give each individual one row."
        )
    frame = table.take(columns=np.arange(table.shape[1]) != column).frame().set_axis(ids)
    frame.attrs["path"] = table.path
    return frame


def join_phenotypes(genotyped: pd.DataFrame, others: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Add other files' columns to the genotyped individuals' own, by id."""
    joined = genotyped
    for other in others:
        shared = int(genotyped.index.isin(other.index).sum())
        if not shared:
            raise InputError(
                f"{other.attrs['path']} shares no id with the genotypes. It has "
                f"{listing(other.index, 3)}; they have {listing(genotyped.index, 3)}."
            )
        if shared < max(len(other), len(genotyped)):
            log.info(
                "%s: joined %s by id; %s genotyped have no row there, and %s of its rows have "
                "no genotypes.",
                other.attrs["path"],
                counted(shared, "individual"),
                f"{len(genotyped) - shared:,}",
                f"{len(other) - shared:,}",
            )
        new = other.loc[:, ~other.columns.isin(joined.columns)].reindex(genotyped.index)
        joined = pd.concat([joined, new], axis=1)
    return joined


def assemble(
    cells: Table,
    genetic_map: pd.DataFrame,
    phenotypes: pd.DataFrame,
    kind: str | None,
    genotypes: Codes | None,
    sources: Sequence[Path],
    alleles: tuple[str, str] | None = None,
) -> Cross:
    """Decode the genotype cells, which are individuals x markers, and make the cross."""
    chromosomes = genetic_map["chromosome"]
    autosomal = (chromosomes != find_x(list(chromosomes.unique()))).to_numpy()
    design, calls, parents = decode(cells, autosomal, kind, genotypes)
    phenotypes.attrs.clear()
    try:
        cross = Cross(
            design.name, calls, genetic_map, phenotypes, alleles=alleles or parents, sources=sources
        )
    except InputError as error:
        raise InputError(f"{sources[0]}: {error}") from None
    log.info("Read %s: %s.", sources[0], cross.describe())
    return cross
