"""Tables of genotypes: numbers or letters, either way round, with or without a header."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from antloci.core.errors import InputError, listing
from antloci.core.types import AnyArray, BoolArray
from antloci.data.genotype_files.cells import (
    call_cells,
    column_contents,
    genotype_texts,
    holds_calls,
    string_calls,
)
from antloci.data.genotype_files.maps import map_columns, snp_map
from antloci.data.genotype_files.plink import plink_samples
from antloci.data.genotypes import Genotypes
from antloci.data.genotypes import columns as rules
from antloci.data.genotypes.packed import ROW_NUMBERS
from antloci.data.genotypes.snps import numbered_snps
from antloci.data.table import Table, header_key
from antloci.data.table.grid import ROW_NUMBER_HEADING
from antloci.data.table.names import SAMPLE_ID_NAMES

log = logging.getLogger(__name__)

SNP_ID_NAMES = (
    *("snpname", "snp", "snpid", "rs", "rsid", "marker", "markername", "markerid", "locus"),
    *("variant", "variantid", "probesetid", "snps", "markers", "assayname", "assayid"),
)
# What else PLINK's traw and HapMap files say of a SNP.
OTHER_SNP_NAMES = (
    *("alt", "alleles", "allele1", "allele2", "strand", "assembly", "center", "protlsid", "gene"),
    *("assaylsid", "panellsid", "qccode", "maf", "index"),
)
ROWS_TO_TELL_NOTES = 1000
RAW_NAME = re.compile(r"(.+)_([^_()]+)(?:\(/([^()]+)\))?")


def table_genotypes(
    table: Table,
    snps_in_rows: bool | None = None,
    sample_columns: Sequence[str] = (),
    snp_columns: Sequence[str] = (),
) -> Genotypes:
    """Return a table's genotypes, with its other columns as the samples'."""
    if (strings := string_calls(table)) is not None:
        return strings
    if not _has_header(table):
        return _headerless(table, bool(snps_in_rows))
    table = table.with_header(keep_row_numbers=True)
    if not len(table.codes):
        raise InputError(f"{table.path} has a header, but no genotypes below it.")
    if not table.codes[0, 0] and len(table.codes) > 1 and not holds_calls(table.take([0]), 1)[0]:
        table = table.take(slice(1, None)) if table.codes[1:, 0].all() else table  # a row of units
    table = _without_row_numbers(table)
    ids: pd.Index | None = None
    is_plink = table.find("fid", "pat") is not None and table.find("iid") is not None
    if _has_snps_in_rows(table) if snps_in_rows is None else snps_in_rows:
        table, snps, ids = _turned(table)
        is_plink = False
    else:
        table, ids = (table, None) if is_plink else _split_off_ids(table)
        snps = pd.DataFrame(index=pd.Index(table.header))
    # A format that is made for SNPs may give them any name, or none.
    is_raw = is_plink and table.find("pat") is not None
    if is_raw or "position" in snps:
        snp_columns = [
            *snp_columns,
            *(name for name in table.header if not rules.is_sample_name(name)),
        ]
    is_snp = _choose_snps(table, sample_columns, snp_columns)
    others = table.take(columns=~is_snp)
    if others.header and not is_raw:
        log.info("Took these columns for sample data, not SNPs: %s.", listing(others.header, 12))
    if is_plink:
        is_snp &= ~snps.index.str.endswith("_HET")  # --recode AD repeats each SNP
        samples, snps = plink_samples(others), _with_raw_alleles(snps[is_snp])
    else:
        samples, snps = others.frame().set_axis(_index(ids, table)), snps[is_snp]
    return call_cells(table.take(columns=_as_slice(is_snp)), snps, samples)


def _index(ids: pd.Index | None, table: Table) -> pd.Index:
    return pd.RangeIndex(len(table.codes), name=ROW_NUMBERS) if ids is None else ids


def _as_slice(mask: BoolArray) -> slice | BoolArray:
    """A slice takes columns without copying them."""
    places = np.flatnonzero(mask)
    is_run = len(places) and mask[places[0] : places[-1]].all()
    return slice(places[0], places[-1] + 1) if is_run else mask


def _has_header(table: Table) -> bool:
    first = table.codes[0]
    if header_key(table.texts.one(first[0])) in ("", *SAMPLE_ID_NAMES, *SNP_ID_NAMES):
        return True
    if table.text(0).tolist() == list(map(str, range(len(first)))):
        return len(first) > 3  # pandas numbers the columns of an array
    return bool(2 * genotype_texts(table)[first[1:]].sum() <= len(first) - 1)


def _headerless(table: Table, snps_in_rows: bool) -> Genotypes:
    """Read AlphaPeel's layout: an id, then the calls."""
    names = table.codes[:, 0]
    has_names = not genotype_texts(table)[names].all() or len(set(names)) == len(names) > 1
    ids = pd.Index(table.ids(0)) if has_names else None
    cells = table.take(columns=slice(int(has_names), None))
    if snps_in_rows or (ids is not None and _are_markers(ids)):
        cells = cells.transpose()
        snps, ids = pd.DataFrame(index=numbered_snps(cells.shape[1]) if ids is None else ids), None
    else:
        snps = pd.DataFrame(index=numbered_snps(cells.shape[1]))
    log.info(
        "%s has no header, so every column%s is taken for calls.",
        table.path.name,
        " but the first" * has_names,
    )
    return call_cells(cells, snps, pd.DataFrame(index=_index(ids, cells)))


def _without_row_numbers(table: Table) -> Table:
    """Drop R's row names, unless they are all the ids that there are."""
    while len(table.header) > 2 and ROW_NUMBER_HEADING.fullmatch(table.header[0]):
        rest = table.take(columns=slice(1, None))
        is_numbered = table.take(columns=[0]).is_numeric().all() and _holds_ids(table)
        has_ids = rest.find(*SAMPLE_ID_NAMES, *SNP_ID_NAMES) is not None
        if not (is_numbered and (has_ids or _holds_ids(rest))):
            break
        table = rest
    return table


def _holds_ids(table: Table) -> bool:
    """Whether the first column could be ids, though its name does not say so."""
    codes, name = table.codes[:, 0], table.header[0]
    if not name:
        return True
    if rules.is_sample_name(name) or genotype_texts(table)[codes].mean() > 0.9:
        return False
    numbers = table.texts.numbers[codes]
    return len(np.unique(codes)) > 0.9 * len(codes) and not (np.nan_to_num(numbers) % 1).any()


def _are_markers(names: Sequence[str] | AnyArray | pd.Index) -> bool:
    some = list(names[:1000])
    pattern = re.compile(r"(?i)rs\d|snp|marker|locus|chr\w+[:_]\d|hapmap|ARS-|BovineHD|AX-\d")
    return 2 * sum(pattern.match(name) is not None for name in some) > len(some)


def _marker_column(table: Table) -> int | None:
    """Return the column at either side that holds names such as rs7."""
    sides = (0, table.shape[1] - 1)
    return next((at for at in sides if _are_markers(table.text(slice(1000), at))), None)


def _has_snps_in_rows(table: Table) -> bool:
    if _are_markers(table.header[1:]):
        return False
    is_mapped = len(map_columns(table, "chromosome", "position")) == 2
    if is_mapped or table.find(*SNP_ID_NAMES) in (0, 1) or _marker_column(table) is not None:
        return True
    # A row named status, and no such column, shows it too.
    return header_key(table.texts.one(table.codes[0, 0])) == "status" or (
        header_key(table.texts.one(table.codes[-1, 0])) == "status"
    )


def _turned(table: Table) -> tuple[Table, pd.DataFrame, pd.Index]:
    """Return a table with samples in rows, what it said of each SNP, and the samples' ids."""
    log.info("Read %s with a row for each SNP.", table.path.name)
    columns = map_columns(table, "chromosome", "position", "centimorgans") | _allele_columns(table)
    described = {*columns.values(), *map(table.find, OTHER_SNP_NAMES)}
    if "position" in columns and _is_fractional(table.take(columns=[columns["position"]])):
        log.info("The positions in %s are not whole, so took them for cM.", table.path.name)
        columns.setdefault("centimorgans", columns.pop("position"))
    name_column = table.find(*SNP_ID_NAMES, "name", "id")
    if name_column is None:
        name_column = _marker_column(table) or 0
    snps = snp_map(table, columns, name_column)
    described.add(name_column)
    cells = table.take(columns=[n for n in range(table.shape[1]) if n not in described])
    some = cells.take(slice(ROWS_TO_TELL_NOTES))
    is_note = ~holds_calls(some, axis=0) & ~genotype_texts(some)[some.codes].all(axis=0)
    if is_note.any() and not is_note.all():
        log.info(
            "Left out columns that hold no calls: %s.", listing(cells.take(columns=is_note).header)
        )
        cells = cells.take(columns=~is_note)
    return (
        replace(cells.transpose(), header=tuple(snps.index.tolist())),
        snps,
        pd.Index(cells.header),
    )


def _allele_columns(table: Table) -> dict[str, int]:
    if table.find("counted") is not None:
        counted, other = table.find("counted"), table.find("alt")
    elif table.find("ref") is not None:
        counted, other = table.find("alt"), table.find("ref")
    elif table.find("a3") is None:  # Otherwise A1 and A2 are samples.
        counted, other = table.find("a1"), table.find("a2")
    else:
        return {}
    found = {"counted_allele": counted, "other_allele": other}
    return {part: column for part, column in found.items() if column is not None}


def _is_fractional(column: Table) -> bool:
    return bool((np.nan_to_num(column.numbers()) % 1).any())


def _split_off_ids(table: Table) -> tuple[Table, pd.Index | None]:
    column = table.find(*SAMPLE_ID_NAMES)
    if column is not None and len(np.unique(table.codes[:, column])) <= 3 < len(table.codes) // 2:
        column = None  # "patient" may be a yes or a no.
    if column is None and not _holds_ids(table):
        return table, None
    column = column or 0
    cells = table.take(columns=[column])
    cells.refuse(cells.codes == 0, "is no id. Give each sample one.")
    ids = cells.ids(0).tolist()
    rest = table.take(columns=_as_slice(np.arange(table.shape[1]) != column))
    is_from_pandas = ROW_NUMBER_HEADING.fullmatch(cells.header[0]) and ids[0] == "0"
    is_numbering = is_from_pandas and ids == list(map(str, range(len(ids))))
    return rest, None if is_numbering else pd.Index(ids)


def _choose_snps(
    table: Table, sample_columns: Sequence[str], snp_columns: Sequence[str]
) -> BoolArray:
    names = pd.Index(table.header, dtype=object)
    others = [name for name in sample_columns if name in names or table.find(name) is not None]
    is_other, is_given = (
        names.isin([name if name in names else names[table.column(name)] for name in chosen])
        for chosen in (others, snp_columns)
    )
    # The rules judge the other columns by these, so these get names that leave no doubt.
    plain = np.where(is_other, "covariate", np.where(is_given | (names == "."), "snp0", names))
    is_snp = rules.snp_columns(plain.tolist(), column_contents(table)) | (is_given & ~is_other)
    if not is_snp.any():
        raise InputError(
            f"{table.path} has no column of genotypes (0, 1 and 2, or letters such as AG) among "
            f"{listing(table.header)}. If its SNPs are in rows, say so with snps_in_rows."
        )
    return is_snp


def _with_raw_alleles(snps: pd.DataFrame) -> pd.DataFrame:
    """Split the names of plink --recode A, such as rs7_G, into an id and the counted allele."""
    matches = [RAW_NAME.fullmatch(name) for name in snps.index]
    parts = [match.groups("") for match in matches if match]
    is_allele = re.compile(r"[ACGTN]+|[BDI0-4.*-]|<.+>").fullmatch
    if len(parts) < max(1, len(matches)) or not all(is_allele(allele) for _, allele, _ in parts):
        return snps
    ids, counted, other = zip(*parts, strict=True)
    if len(set(ids)) == 1 < len(ids) and ids[0] != ".":  # snp_1, snp_2
        return snps
    alleles = pd.DataFrame({"counted_allele": counted, "other_allele": other}, index=list(ids))
    return alleles.replace({"0": "", ".": ""})
