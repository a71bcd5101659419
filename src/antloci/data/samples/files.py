"""Phenotype, covariate and eigenvec files."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from antloci.core.errors import InputError, counted, listing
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
STEM_OF_ROLE = {"phenotypes": "pheno", "covariates": "cov", "strata": "stratum"}


def read_sample_file(
    path: Path, role: str = "phenotypes", status: str | None = None
) -> pd.DataFrame:
    """Return a file's columns, indexed by id, or by family and id as PLINK has them.

    A file of phenotypes also gets a column "status": a copy of the one named, or of the one that
    plainly is the status. Without a header, the columns are numbered after their role.
    """
    table = _with_header(read_table(path), role)
    ids, family = table.find(*SAMPLE_ID_NAMES), table.find("fid")
    if ids is None:
        ids, family = 0, None
    others = [column for column in range(table.shape[1]) if column not in (ids, family)]
    if not others or not len(table.codes):
        raise InputError(f"{path} needs a column of sample ids, and at least one of values.")
    if len(set(table.header)) < len(table.header):
        twice = {repr(name) for name in table.header if table.header.count(name) > 1}
        raise InputError(f"{path} has more than one column named {listing(twice)}. Rename them.")
    if (nameless := table.codes[:, ids] == 0).any():
        log.info("Left out %s with no id in %s.", counted(int(nameless.sum()), "row"), path.name)
        table = table.take(~nameless)
    frame = table.take(columns=others).frame().set_axis(table.ids(ids))
    if family is None and not frame.index.is_unique:
        family = table.find(*FAMILY_NAMES)
    if family is not None:
        frame.index = pd.MultiIndex.from_arrays([table.ids(family), frame.index])
    is_plink = table.find("fid", "iid") is not None
    if is_plink:
        frame = frame.mask(frame == PLINK_MISSING)
    if role != "phenotypes":
        return frame
    if (name := find_column(frame, status) if status else _likely_status(frame)) is None:
        return frame
    log.info("Took the status from the column %r of %s.", name, path.name)
    # Only the copy loses its 0, which in a covariate is a value like any other.
    is_coded = is_plink and frame[name].dtype.kind == "f"
    return frame.assign(status=plink_status(frame[name].to_numpy()) if is_coded else frame[name])


def _likely_status(frame: pd.DataFrame) -> str | None:
    only = str(frame.columns[0])
    is_trait = frame.shape[1] == 1 and not is_sample_name(only) and frame[only].nunique() <= 3
    return status_column(frame) or (only if is_trait else None)


def _with_header(table: Table, role: str) -> Table:
    given = table.text(0).tolist() if table.has_numbered_header() else []
    if given:
        table = table.take(slice(1, None))
    elif _has_header(table):
        return table.with_header(keep_row_numbers=not _names_ids(table))
    width, suffix = table.shape[1], table.path.suffix.lower()
    if suffix in (".fam", ".tfam") and width == len(FAM_COLUMNS):
        return replace(table, header=FAM_COLUMNS)
    # PLINK's files start with a family and an id. Any other has values from its second column.
    is_plink = width > 2 and _are_ids(table, 1)
    names = ["FID", "IID"] if is_plink else ["id"]
    stem = "PC" if suffix == ".eigenvec" else STEM_OF_ROLE[role]
    names += given[len(names) :] or [f"{stem}{n + 1}" for n in range(width - len(names))]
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
    genotypes: Genotypes, path: Path, role: str = "phenotypes", status: str | None = None
) -> tuple[Genotypes, list[str]]:
    """Add a file's columns to the samples, and return their names too.

    The status in a file of phenotypes replaces the genotypes' own, as with PLINK's --pheno.
    """
    samples = genotypes.samples
    added = join_by_id(samples, read_sample_file(path, role, status), path.name)
    if role != "phenotypes":
        added = added.rename(
            columns=lambda name: f"{path.name}:{name}" if name in samples else name
        )
    elif status is None and "status" in samples and "status" not in added:
        traits = [name for name in binary_columns(added) if not is_sample_name(name)]
        if traits:
            log.warning(
                "Kept the status of the genotype file. To use %s instead, name it as the status.",
                listing(traits),
            )
    samples = pd.concat([samples.drop(columns=added.columns, errors="ignore"), added], axis=1)
    return replace(genotypes, samples=samples, sources=(*genotypes.sources, path)), list(
        added.columns
    )
