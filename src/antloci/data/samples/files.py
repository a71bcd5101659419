"""Phenotype, covariate and eigenvec files."""

import logging
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from antloci.core.errors import InputError, counted, listing
from antloci.core.types import FilePath
from antloci.data.genotypes import Genotypes
from antloci.data.genotypes.columns import is_sample_name
from antloci.data.samples.join import find_column, join_by_id
from antloci.data.samples.status import (
    PLINK_MISSING,
    WORDS,
    binary_columns,
    plink_status,
    status_column,
)
from antloci.data.table import Table, header_key, read_table
from antloci.data.table.names import FAMILY_NAMES, SAMPLE_ID_NAMES

log = logging.getLogger(__name__)

FAM_COLUMNS = ("FID", "IID", "father", "mother", "sex", "status")
STEM_OF_SUFFIX = {".eigenvec": "PC", ".cov": "cov", ".covar": "cov", ".qcovar": "cov"}


def read_sample_file(
    path: FilePath, *, as_status: bool = False, status: str | None = None, stem: str = "pheno"
) -> pd.DataFrame:
    """Return a file's columns, indexed by id, or by family and id as PLINK has them.

    With `as_status`, return only the column that is the status. Without a header, columns are
    numbered after `stem`.
    """
    table = _with_header(read_table(path), stem)
    ids, family = table.find(*SAMPLE_ID_NAMES), table.find("fid")
    if ids is None:
        ids, family = 0, None
    others = [column for column in range(table.shape[1]) if column not in (ids, family)]
    if not others:
        raise InputError(f"{path} needs a column of sample ids, and at least one of values.")
    if (nameless := table.codes[:, ids] == 0).any():
        log.info(
            "Left out %s with no id in %s.", counted(int(nameless.sum()), "row"), table.path.name
        )
        table = table.take(~nameless)
    frame = table.take(columns=others).frame().set_axis(table.ids(ids))
    if family is None:
        family = table.find(*FAMILY_NAMES) if not frame.index.is_unique else None
    if family is not None:
        frame.index = pd.MultiIndex.from_arrays([table.ids(family), frame.index])
    name = find_column(frame, status) if status else _likely_status(frame, as_status)
    if table.find("fid", "iid") is not None:
        # Other columns keep their 0, which in a covariate is a value like any other.
        if name is not None and frame.columns.is_unique and frame[name].dtype.kind == "f":
            frame[name] = plink_status(frame[name].to_numpy())
        frame = frame.mask(frame == PLINK_MISSING)
    return frame[[name]] if as_status and name is not None else frame


def _likely_status(frame: pd.DataFrame, is_wanted: bool) -> str | None:
    name = status_column(frame)
    if name is None and frame.shape[1] == 1:
        only = str(frame.columns[0])
        return only if is_wanted or not is_sample_name(only) or only == "pheno1" else None
    return name


def _with_header(table: Table, stem: str) -> Table:
    if _has_header(table):
        return table.with_header(keep_row_numbers=not _names_ids(table))
    width, suffix = table.shape[1], table.path.suffix.lower()
    if suffix in (".fam", ".tfam") and width == len(FAM_COLUMNS):
        return replace(table, header=FAM_COLUMNS)
    # PLINK's files start with a family and an id. Any other has values from its second column.
    is_plink = width > 2 and _are_ids(table, 1)
    names = ["FID", "IID"] if is_plink else ["id"]
    stem = STEM_OF_SUFFIX.get(suffix, stem)
    names += [f"{stem}{number + 1}" for number in range(width - len(names))]
    return replace(table, header=tuple(names))


def _names_ids(table: Table) -> bool:
    return not set(SAMPLE_ID_NAMES).isdisjoint(map(header_key, table.text(0)))


def _has_header(table: Table) -> bool:
    if _names_ids(table) or not table.codes[0, 0]:
        return True
    # A heading is no number, no status and no value that its column goes on to repeat.
    last = table.codes[:, -1]
    is_value = table.texts.numeric[last[0]] or (last[1:] == last[0]).any()
    is_word = (
        header_key(table.texts.one(last[0])) in WORDS and not table.texts.numeric[last[1:]].all()
    )
    return not (is_value or is_word)


def _are_ids(table: Table, column: int) -> bool:
    numbers = table.texts.numbers[table.codes[:, column]]
    if (numbers[~np.isnan(numbers)] % 1).any():
        return False
    if len(np.unique(table.codes[:, column])) == len(numbers):
        return True
    return len(np.unique(table.codes[:, 0])) < len(numbers)


def with_sample_file(
    genotypes: Genotypes, path: FilePath, status: str | None = None, stem: str = "pheno"
) -> tuple[Genotypes, list[str]]:
    """Add a file's columns to the samples, and return their names too.

    A file of phenotypes also gives the status, if it has one, as PLINK's --pheno does.
    """
    path = Path(path)
    rows = read_sample_file(path, status=status, stem=stem)
    added = join_by_id(genotypes.samples, rows, path.name)
    names = [str(name) for name in added]
    if stem == "pheno" and status is None:
        name = _likely_status(added, is_wanted=False)
        if name is not None and (name in binary_columns(added) or status_column(added)):
            log.info("Took the status from the column %r of %s.", name, path.name)
            added = added.assign(status=added[[name]].iloc[:, 0])
        elif "status" in genotypes.samples and (choices := _other_traits(binary_columns(added))):
            log.warning(
                "Kept the status of the genotype file. To use %s instead, name it as the status.",
                listing(choices),
            )
    kept = genotypes.samples.drop(columns=added.columns, errors="ignore")
    samples = pd.concat([kept, added], axis=1)
    return replace(genotypes, samples=samples, sources=(*genotypes.sources, path)), names


def _other_traits(names: Collection[str]) -> list[str]:
    return [name for name in names if not is_sample_name(name) or name.lower().startswith("pheno")]
