"""Pedigree files: which column is which."""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from antloci.core.checks import check_flag
from antloci.core.errors import InputError, counted, listing, suggestion
from antloci.core.types import FilePath
from antloci.data.genotypes.columns import is_sample_name
from antloci.data.pedigree.pedigree import Pedigree, id_text
from antloci.data.pedigree.records import BIRTH_NAMES, Records, assemble, is_unknown
from antloci.data.samples.sex import SEX_WORDS, UNKNOWN_WORDS
from antloci.data.table import Table, header_key, read_table
from antloci.data.table.names import SAMPLE_ID_NAMES

log = logging.getLogger(__name__)

PedigreeData: TypeAlias = Pedigree | pd.DataFrame

ANIMAL_NAMES = (*SAMPLE_ID_NAMES, "progeny", "offspring", "calf", "tag", "label", "tier", "name")
SIRE_NAMES = (
    "sire",
    "father",
    "pat",
    "dad",
    "paternal",
    "sid",
    "vater",
    "padre",
    "pere",
    "parent1",
)
DAM_NAMES = ("dam", "mother", "mat", "mom", "maternal", "did", "mutter", "madre", "mere", "parent2")
PLANT_NAMES = (("maleparent", "pollenparent", "male"), ("femaleparent", "seedparent", "female"))
ID_ENDINGS = ("", "id", "no", "nr", "number", "tag", "code", "reg", "name")
CALLS = {"0", "1", "2", "5", "9"}
NO_PEDIGREES = (".bed", ".bim", ".map", ".pgen", ".pvar", ".tped", ".vcf", ".bcf", ".json")
FAM_HEADER = ("FID", "IID", "father", "mother", "sex", "phenotype")


def read_pedigree(
    path: FilePath | pd.DataFrame, repair: bool = False, *, columns: Sequence[str] | None = None
) -> Pedigree:
    """Read a pedigree from a table, a PLINK fam file or a DataFrame, with its rows in any order.

    Parameters
    ----------
    repair
        Cut the links of loops and of repeated ids with other parents, which are otherwise errors,
        and list the cuts in `problems`.
    columns
        The headings of animal, sire and dam, where they are not the usual ones.

    Examples
    --------
    >>> ped = read_pedigree(pd.DataFrame({"id": ["calf"], "sire": ["bull"], "dam": ["cow"]}))
    >>> ped.ids.tolist(), ped.sire.tolist()
    (['bull', 'cow', 'calf'], [-1, -1, 0])
    """
    repair = check_flag("repair", repair)
    if columns is not None and np.array(columns, object).shape != (3,):
        raise InputError("columns must be three headings: those of the animal, its sire and dam.")
    if isinstance(path, pd.DataFrame):
        return assemble(_frame_records(path, columns), repair)
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"A pedigree is read from a path or a DataFrame, not {path!r:.60}.")
    if (suffix := Path(str(path).lower().removesuffix(".gz")).suffix) in NO_PEDIGREES:
        raise InputError(
            f"{path} is a {suffix} file, which holds no pedigree. Give a table of animal, sire "
            "and dam, or PLINK's fam file."
        )
    ped = assemble(_table_records(read_table(path), columns), repair)
    log.info("Read %s from %s.", counted(len(ped), "animal"), Path(path).name)
    if ped.problems:
        log.warning("Found %s. %s", counted(len(ped.problems), "problem"), ped.problems[0])
    return replace(ped, sources=(Path(path),))


def as_pedigree(ped: object) -> Pedigree:
    """Accept a Pedigree, or a DataFrame that `read_pedigree` would."""
    if isinstance(ped, Pedigree):
        return ped
    if isinstance(ped, pd.DataFrame):
        return read_pedigree(ped)
    raise InputError(f"ped must come from antloci.read_pedigree, and cannot be {ped!r:.60}.")


def _heading(header: Sequence[object], names: Sequence[str]) -> int | None:
    keys = [header_key(str(name)) for name in header]
    spellings = (key for name in names for end in ID_ENDINGS for key in (name + end, end + name))
    return next((keys.index(key) for key in spellings if key in keys), None)


def _parent_columns(header: Sequence[object]) -> tuple[int | None, int | None]:
    sire, dam = _heading(header, SIRE_NAMES), _heading(header, DAM_NAMES)
    plant = _heading(header, PLANT_NAMES[0]), _heading(header, PLANT_NAMES[1])
    return plant if sire is None and dam is None and None not in plant else (sire, dam)


def _are_facts(header: Sequence[object]) -> bool:
    """Whether a heading after the first, such as sex or weight, shows that it holds no parents."""
    keys = [header_key(str(name)) for name in header[1:]]
    return any(key in BIRTH_NAMES or is_sample_name(key) for key in keys)


def _choose_columns(
    source: str, header: Sequence[object], columns: Sequence[str] | None
) -> list[int | None]:
    """Return the columns of animal, sire and dam. A table of two columns has only one parent."""
    if columns is not None:
        keys = [header_key(str(name)) for name in header]
        for name in columns:
            if header_key(str(name)) not in keys:
                raise InputError(f"{source} has no column {name!r}. {suggestion(name, header)}")
        return [keys.index(header_key(str(name))) for name in columns]
    sire, dam = _parent_columns(header)
    animal = _heading(header, ANIMAL_NAMES)
    others = [column for column in range(len(header)) if column not in (sire, dam)]
    if (sire, dam) == (None, None) and len(header) == 3 and not animal and not _are_facts(header):
        log.info("Took the columns %s for animal, sire and dam.", listing(header))
        return [0, 1, 2]
    if animal is None and 0 in others:
        animal = 0
    if animal is not None and (None not in (sire, dam) or (len(header), len(others)) == (2, 1)):
        return [animal, sire, dam]
    raise InputError(
        f"{source} has the columns {listing(header, 12)}, which do not show the animal, its sire "
        "and its dam. Name those three with columns (--columns)."
    )


def _frame_records(frame: pd.DataFrame, columns: Sequence[str] | None) -> Records:
    header = list(frame.columns)
    is_indexed = frame.index.name is not None or frame.index.dtype.kind not in "iu"
    if is_indexed and frame.index.nlevels == 1 and _heading(header, ANIMAL_NAMES) is None:
        frame = frame.rename_axis(str(frame.index.name or "id")).reset_index(allow_duplicates=True)
    chosen = _choose_columns("The pedigree", list(frame.columns), columns)
    cells = np.full((len(frame), 3), None, object)
    for slot, column in enumerate(chosen):
        if column is not None:
            cells[:, slot] = frame.iloc[:, column].to_numpy(object)
    try:
        codes, values = pd.factorize(cells.ravel())
    except TypeError:
        raise InputError("A pedigree's ids must be text or numbers.") from None
    merged, names = pd.factorize(np.array([*map(id_text, values), ""], object))
    others = [column for column in range(frame.shape[1]) if column not in chosen]
    details = frame.iloc[:, others].reset_index(drop=True)
    return Records("The pedigree", names.copy(), merged[codes].reshape(-1, 3), details)


def _table_records(table: Table, columns: Sequence[str] | None) -> Records:
    source = str(table.path)
    if table.shape[1] < 2:
        raise InputError(f"{source} has one column. A pedigree needs an animal, a sire and a dam.")
    if columns is None:
        table = table.without_numbered_header()
    if columns is not None or _has_header(table):
        named = _heading(table.text(0).tolist(), ANIMAL_NAMES) is not None
        table = table.with_header(keep_row_numbers=not named and not _has_spare_column(table))
    else:
        table = _with_usual_header(table)
    chosen = _choose_columns(source, table.header, columns)
    if columns is None and _parent_columns(table.header) == (None, None):
        parents = table.take(columns=[1, 2])
        parents.refuse(
            parents.texts.numbers[parents.codes] % 1 > 0,
            "is a measurement, not a parent. Name the animal, sire and dam with columns "
            "(--columns).",
        )
    codes = np.zeros((table.shape[0], 3), np.int32)
    for slot, column in enumerate(chosen):
        if column is not None:
            table.ids(column)  # refuses ids that a spreadsheet has rounded
            codes[:, slot] = table.codes[:, column]
    others = [column for column in range(table.shape[1]) if column not in chosen]
    records = Records(source, table.values.copy(), codes, _details(table.take(columns=others)))
    family = table.find("fid", "famid", "familyid")
    return records if family is None else _named_by_family(records, table, family)


def _details(table: Table) -> pd.DataFrame:
    """Dates such as 1.2.2003 and other doubtful numbers stay text."""
    try:
        return table.frame() if table.shape[1] else pd.DataFrame(index=range(table.shape[0]))
    except InputError:
        return pd.DataFrame(table.text(), columns=list(table.header))


def _has_spare_column(table: Table) -> bool:
    """Whether the animal's column can be another than the first."""
    parents = [column for column in _parent_columns(table.text(0).tolist()) if column is not None]
    return min(parents, default=table.shape[1] - 2) > 1


def _has_header(table: Table) -> bool:
    first = table.text(0).tolist()
    is_used_below = np.isin(table.codes[0], table.codes[1:, :4]) & (table.codes[0] > 0)
    is_repeated = (table.codes[1:] == table.codes[0]).all(axis=1).any()
    parents = [column for column in _parent_columns(first) if column is not None]
    if parents:
        return bool(is_repeated or not is_used_below[parents].any())
    if is_used_below[:3].any() or any(map(is_unknown, first[1:3])):
        return False
    # Headings that we do not know are words, above ids that have digits.
    has_digits = [any(map(str.isdigit, text)) for text in table.text(slice(200), 0)]
    return table.shape[0] > 1 and all(has_digits[1:]) and not has_digits[0]


def _with_usual_header(table: Table) -> Table:
    if _starts_with_row_numbers(table):
        table = table.take(columns=slice(1, None))
    width = table.shape[1]
    if _is_fam(table):
        table = table.take(columns=slice(len(FAM_HEADER)))
        return replace(table, header=FAM_HEADER[: table.shape[1]])
    if _holds_calls(table):
        raise InputError(
            f"{table.path} holds genotypes, not a pedigree. Give the pedigree's file first."
        )
    header = ["id", "sire", "dam"][:width]
    for column in range(3, width):
        codes = np.unique(table.codes[:, column])
        words = {text.lower() for text in table.texts.at(codes[:8])} - set(UNKNOWN_WORDS)
        numbers = table.texts.numbers[codes]
        years = numbers[numbers > 0]
        if words and words <= set(SEX_WORDS) and "sex" not in header and _fits_use(table, column):
            header.append("sex")
        elif len(years) and ((years > 1800) & (years < 2200)).all() and "born" not in header:
            header.append("born")
        else:
            header.append(f"column{column + 1}")
    return replace(table, header=tuple(header))


def _starts_with_row_numbers(table: Table) -> bool:
    """Whether R's row numbers come before the ids, which unlike sires are all different."""
    codes = table.codes
    if table.shape[1] < 4 or _is_fam(table):
        return False
    is_counted = np.array_equal(table.texts.numbers[codes[:, 0]], np.arange(len(codes)) + 1)
    are_parents = np.isin(codes[:, 2:4], codes[:, 1]).any()
    is_distinct = len(np.unique(codes[:, 1])) == len(codes)
    return bool(
        is_counted
        and are_parents
        and is_distinct
        and not any(map(is_unknown, table.text(columns=1)))
    )


def _holds_calls(table: Table) -> bool:
    cells = np.unique(table.codes[:, 1:])
    return table.shape[1] > len(FAM_HEADER) and set(table.texts.at(cells)) <= CALLS


def _fits_use(table: Table, column: int) -> bool:
    """Whether a column of 1 and 2 is sex, and not a herd or a generation."""
    codes = table.codes[:, column]
    if not table.texts.numeric[codes].all():
        return True
    sires, dams = (codes[np.isin(table.codes[:, 0], table.codes[:, side])] for side in (1, 2))
    if not len(sires) or not len(dams):
        return False
    male = np.bincount(sires).argmax()
    return bool(min((sires == male).mean(), (dams != male).mean()) > 0.8)


def _is_fam(table: Table) -> bool:
    """Whether the ids are in the second column, after a family."""
    if table.shape[1] < 4:
        return False
    if table.path.name.lower().removesuffix(".gz").endswith((".fam", ".tfam")):
        return table.shape[1] > 4
    codes = table.codes

    def links(column: int) -> int:
        parents = codes[:, column + 1 : column + 3]
        return int((np.isin(parents, codes[:, column]) & (parents != codes[:, [column]])).sum())

    distinct = [len(np.unique(codes[:, column])) for column in (0, 1)]
    is_family = distinct[0] < distinct[1] or (codes[:, 0] == codes[:, 1]).all()
    return bool(is_family or (2 * distinct[0] < len(codes) and links(1) > links(0)))


def _named_by_family(records: Records, table: Table, family: int) -> Records:
    """Where ids repeat across families, call each animal FID_IID, as `read_genotypes` does."""
    animals = pd.DataFrame({"id": records.codes[:, 0], "family": table.codes[:, family]})
    if not animals.drop_duplicates()["id"].duplicated().any():
        return records
    names = records.names[records.codes]
    unknown = np.vectorize(is_unknown, otypes=[bool])(names)
    full = np.where(unknown, names, table.text(columns=family)[:, None] + "_" + names)
    log.info("Ids repeat across families, so animals are named as %s is.", full[0, 0])
    codes, distinct = pd.factorize(full.ravel())
    return replace(records, names=distinct, codes=codes.reshape(-1, 3))


def read_animals(path: FilePath, ped: Pedigree) -> pd.DataFrame:
    """Read a list of animals, with any further columns, and index it by id.

    The ids are under a heading such as id, or else in the first column that has the pedigree's.
    """
    table = read_table(path).without_numbered_header()
    first = table.text(0).tolist()
    has_header = not any(name in ped.ids for name in first[:2]) and (
        not any(map(str.isdigit, first[0])) or _heading(first, ANIMAL_NAMES) is not None
    )
    table = table.with_header(keep_row_numbers=True) if has_header else table
    column = _heading(table.header, ANIMAL_NAMES)
    if column is None:
        choices = range(min(2, table.shape[1]))
        known = [pd.Index(table.ids(at), dtype=object).isin(ped.ids).all() for at in choices]
        column = int(np.argmax(known))
    others = table.take(columns=[at for at in range(table.shape[1]) if at != column])
    return _details(others).set_axis(pd.Index(table.ids(column), dtype=object, name="id"))
