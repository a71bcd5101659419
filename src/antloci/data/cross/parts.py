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
from antloci.data.cross.kinds import AA, BB
from antloci.data.samples.join import join_by_id
from antloci.data.table import Table

log = logging.getLogger(__name__)

LONGEST_IN_MORGANS = 5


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


def decoded_cross(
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
    _refuse_morgans(cross)
    log.info("Read %s: %s.", sources[0], cross.describe())
    return cross


def _refuse_morgans(cross: Cross) -> None:
    """Refuse a short map whose chromosomes' end markers differ far more often than it allows."""
    ends = np.array([(span.start, span.stop - 1) for span in cross.chromosomes.values()])
    ends = ends[ends[:, 0] < ends[:, 1]]
    longest = np.diff(cross.map["position"].to_numpy()[ends]).max(initial=0)
    calls = cross.calls[:, ends]
    typed = calls[((calls >= AA) & (calls <= BB)).all(axis=2)]
    if longest >= LONGEST_IN_MORGANS or not len(typed):
        return
    # Sib mating expands the map fourfold; the rest is room for typing errors and for chance.
    allowed = 4 * longest / 100 + 0.06 + 1.5 / np.sqrt(len(typed))
    if (differing := np.mean(typed[:, 0] != typed[:, 1])) > allowed:
        raise InputError(
            f"{cross.sources[0]}: no chromosome is longer than {longest:.2g} cM, yet their end "
            f"markers differ in {differing:.0%} of individuals. Positions must be in centimorgans; "
            "if they are in Morgans, multiply them by 100."
        )
