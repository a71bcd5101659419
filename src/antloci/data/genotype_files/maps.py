"""The columns in which a file gives each SNP's place and alleles."""

import numpy as np
import pandas as pd

from antloci.core.types import AnyArray
from antloci.data.genotypes.snps import UNKNOWN_SNP
from antloci.data.table import Table

MAP_NAMES = {
    "chromosome": ("chr", "chrom", "chromosome"),
    "position": ("pos", "position", "bp", "mapinfo"),
    "centimorgans": ("cm",),
}
LARGEST_POSITION = 2**53


def map_columns(table: Table, *parts: str) -> dict[str, int]:
    """Return the column of each of these parts of a map that the table has."""
    return {part: at for part in parts if (at := table.find(*MAP_NAMES[part])) is not None}


def snp_map(table: Table, columns: dict[str, int], ids: int | None = None) -> pd.DataFrame:
    """Read some of the columns of `Genotypes.snps`, given where each is, and where the ids are."""
    index = range(len(table.codes)) if ids is None else table.text(columns=ids)
    parts = {part: _part(part, table.take(columns=[at])) for part, at in columns.items()}
    return pd.DataFrame(parts, index=index)


def _part(part: str, cells: Table) -> AnyArray:
    if isinstance(unknown := UNKNOWN_SNP[part], str):
        texts = cells.recode(lambda text: unknown if text in ("0", ".", "", "NA") else text, object)
        return texts[:, 0]
    numbers = np.nan_to_num(cells.numbers())
    if part == "centimorgans":
        return numbers[:, 0]
    cells.refuse((numbers % 1 != 0) | (numbers > LARGEST_POSITION), "is no position in base pairs.")
    return np.asarray(np.maximum(numbers[:, 0], 0), np.int64)
