"""What the readers share: joining tables by id, and making the cross from its parts."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from antloci.core.errors import InputError, listing
from antloci.data.cross.codes import Codes, decode
from antloci.data.cross.cross import Cross
from antloci.data.cross.genetic_map import find_x
from antloci.data.samples.join import join_by_id
from antloci.data.table import Table

log = logging.getLogger(__name__)

LONGEST_IN_MORGANS = 4


def by_id(table: Table, column: int | None, *, required: bool = True) -> pd.DataFrame:
    """Return a table's other columns, indexed by its ids."""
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
    return table.take(columns=np.arange(table.shape[1]) != column).frame().set_axis(ids)


def join_phenotypes(genotyped: pd.DataFrame, others: Sequence[Table]) -> pd.DataFrame:
    """Add to the genotyped individuals' columns those of tables whose first column is the id."""
    for table in others:
        if table.shape[1] > 1:
            rows = table.take(columns=slice(1, None)).frame().set_axis(pd.Index(table.ids(0)))
            new = join_by_id(genotyped[[]], rows, str(table.path))
            genotyped = pd.concat([genotyped, new.loc[:, ~new.columns.isin(genotyped)]], axis=1)
    return genotyped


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
    try:
        cross = Cross(
            design.name, calls, genetic_map, phenotypes, alleles=alleles or parents, sources=sources
        )
    except InputError as error:
        raise InputError(f"{sources[0]}: {error}") from None
    lengths = genetic_map.groupby("chromosome")["position"].agg(np.ptp)
    if len(lengths) >= 3 and 0 < lengths.max() < LONGEST_IN_MORGANS:
        log.warning(
            "No chromosome is longer than %.2g cM. If the map is in Morgans, multiply it by 100.",
            lengths.max(),
        )
    log.info("Read %s: %s.", sources[0], cross.describe())
    return cross
