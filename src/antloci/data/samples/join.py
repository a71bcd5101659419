"""Join rows to samples by id."""

import logging
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from antloci.core.errors import InputError, counted, listing
from antloci.core.types import IntArray
from antloci.data.genotypes.packed import ROW_NUMBERS
from antloci.data.table.names import FAMILY_NAMES, SAMPLE_ID_NAMES, header_key

log = logging.getLogger(__name__)


def find_column(frame: pd.DataFrame, *names: str) -> str | None:
    """Return the column with the first of these names, ignoring case and punctuation."""
    keys = {header_key(name): name for name in frame.columns[::-1] if isinstance(name, str)}
    return next((keys[key] for key in map(header_key, names) if key in keys), None)


def join_by_id(samples: pd.DataFrame, rows: pd.DataFrame, role: str) -> pd.DataFrame:
    """Return a row for each sample, in order, with NaN where a sample has none."""
    rows = _indexed_by_id(rows)
    if rows.index.equals(samples.index) or _goes_by_order(samples.index, rows.index, role):
        return rows.set_axis(samples.index)
    pairs = product(_spellings(samples.index, samples), _spellings(rows.index))
    ours, theirs = max(pairs, key=lambda pair: int(pair[0].isin(pair[1]).sum()))
    if not ours.isin(theirs).any():
        raise InputError(
            f"{role} has no ids in common with the genotypes. Its ids look like "
            f"{listing(theirs, 3)}, and the genotypes' like {listing(samples.index, 3)}."
        )
    found = _places(ours, theirs, rows, role)
    n_joined = int((found >= 0).sum())
    log.info(
        "Joined %s by id to %s; %s had no row there, and %s had no genotypes.",
        *(role, counted(n_joined, "sample"), f"{len(ours) - n_joined:,}"),
        counted(int((~theirs.isin(ours)).sum()), "row"),
    )
    return rows.reset_index(drop=True).reindex(found).set_axis(samples.index)


def in_order_of(table: object, values: Any, role: str) -> Any:
    """Put a Series in the order of a DataFrame's rows, if both have ids. For estimators."""
    if not (isinstance(table, pd.DataFrame) and isinstance(values, pd.Series)):
        return values
    ids, theirs = table.index, values.index
    if ids.equals(theirs) or any(map(_is_row_numbers, (ids, theirs))):
        return values
    if not (theirs.is_unique and ids.isin(theirs).all()):
        raise InputError(
            f"{role} is joined to X by id, and must have each of its ids once. To go by the order "
            f"of the rows, pass {role}.to_numpy()."
        )
    return values.reindex(ids)


def _is_row_numbers(index: pd.Index) -> bool:
    return isinstance(index, pd.RangeIndex) or (index.dtype.kind in "iu" and index.name is None)


def _indexed_by_id(rows: pd.DataFrame) -> pd.DataFrame:
    """Move a column of ids, as pandas.read_csv leaves it, into the index."""
    name = find_column(rows, *SAMPLE_ID_NAMES) if rows.shape[1] > 1 else None
    if name is None or rows.index.dtype.kind != "i" or not rows.columns.is_unique:
        return rows
    family = find_column(rows, "fid")
    return rows.set_index([name] if family is None else [family, name])


def _is_numbering(index: pd.Index) -> bool:
    return index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index)))


def _goes_by_order(ids: pd.Index, other: pd.Index, role: str) -> bool:
    """Whether one side has only row numbers, which must not be mistaken for ids."""
    is_same_length = len(ids) == len(other)
    if ids.name == ROW_NUMBERS:
        by_order = is_same_length or other.dtype.kind not in "iu"
    elif _is_numbering(ids):
        by_order = not other.isin(ids).all() and (is_same_length or other.dtype.kind not in "iu")
        by_order &= not _texts(other).isin(_texts(ids)).any() or other.dtype.kind in "iu"
    elif _is_numbering(other):
        by_order = not _texts(ids).isin(_texts(other)).all()
        by_order |= ids.dtype.kind not in "iu" and not is_same_length and "0" not in ids
    else:
        by_order = False
        is_shuffled = other.dtype.kind == "i" and _is_numbering(other.sort_values())
        if is_shuffled and is_same_length and "0" not in _texts(ids):
            raise InputError(f"{role} is indexed by shuffled row numbers. Index it by sample id.")
    if by_order and not is_same_length:
        raise InputError(
            f"{role} has {counted(len(other), 'row')} for {counted(len(ids), 'sample')}, and they "
            "cannot be joined by id, because only one of the two has ids."
        )
    return bool(by_order)


def _texts(index: pd.Index) -> pd.Index:
    if index.dtype.kind == "f":
        index = pd.Index([int(id_) if id_.is_integer() else id_ for id_ in index], dtype=object)
    return pd.Index([str(id_).strip() for id_ in index.tolist()], dtype=object)


def _spellings(index: pd.Index, columns: pd.DataFrame | None = None) -> list[pd.Index]:
    """Return the ways to write these ids, the most exact first."""
    family = None
    if isinstance(index, pd.MultiIndex):
        family, index = index.get_level_values(0), index.get_level_values(-1)
    elif columns is not None and (name := find_column(columns, *FAMILY_NAMES)) is not None:
        family = pd.Index(columns[[name]].iloc[:, 0])
    ids = _texts(index)
    # A spreadsheet, or pandas, drops the zeros of 007.
    spellings = [ids, ids.str.replace(r"^0+(?=\d+$)", "", regex=True)]
    if columns is not None and not spellings[1].is_unique:
        del spellings[1]
    # PLINK writes family_id to a VCF file, with the id again, or 0, for no family.
    if (short := ids.str.replace(r"^(?:(.+)_(?=\1$)|0_)", "", regex=True)).is_unique:
        spellings.append(short)
    spellings[1:] = [other for other in spellings[1:] if not other.equals(ids)]
    return spellings if family is None else [_texts(family) + "_" + ids, *spellings]


def _places(ours: pd.Index, theirs: pd.Index, rows: pd.DataFrame, role: str) -> IntArray:
    again = theirs.duplicated()
    if again.any():
        differs = ~rows.reset_index(drop=True).assign(**{"\0id": theirs}).duplicated().to_numpy()
        if len(clashes := theirs[again & differs & theirs.isin(ours)].unique()):
            raise InputError(
                f"{role} has rows that differ for one id: {listing(clashes)}. Keep one for each."
            )
    first = np.append(np.flatnonzero(~again), -1)
    return np.asarray(first[theirs[~again].get_indexer(ours)])
