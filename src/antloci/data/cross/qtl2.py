"""R/qtl2's format: a control file in YAML or JSON that names a file for each part of the data."""

import csv
import io
import json
import logging
import re
import tempfile
import zipfile
import zlib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from antloci.core.errors import InputError, counted, listing
from antloci.data.cross.codes import Codes
from antloci.data.cross.cross import Cross
from antloci.data.cross.kinds import KINDS, MISSING, RQTL_NAMES
from antloci.data.cross.parts import by_id, decoded_cross, join_phenotypes
from antloci.data.table import MISSING as MISSING_TEXTS
from antloci.data.table import Table, parse_table, read_table, read_text
from antloci.data.table.files import check_archive

log = logging.getLogger(__name__)

CONTROL_SUFFIXES = (".yaml", ".yml", ".json")


@dataclass
class Control:
    """A control file's fields, all as text, and the files that were opened for it."""

    path: Path
    fields: dict[str, Any]
    opened: list[Path] = field(default_factory=list)

    def texts(self, key: str) -> list[str]:
        value = self.fields.get(key, [])
        return [
            self._text(key, item)
            for item in (value if isinstance(value, list) else [value])
            if item
        ]

    def mapping(self, key: str) -> dict[str, str]:
        value = self.fields.get(key)
        pairs = value.items() if isinstance(value, dict) else ()
        return {name: self._text(key, item) for name, item in pairs}

    def _text(self, key: str, item: object) -> str:
        # YAML's aliases let a few lines nest more lists than could ever be spelled out.
        if isinstance(item, list) and len(item) == 1:
            item = item[0]
        if isinstance(item, list | dict) or "\0" in str(item):
            raise InputError(f"{self.path}: {key} must hold plain names or codes.")
        return str(item)

    def table(self, name: str, transposed: bool = False) -> Table:
        self.opened.append(self.path.parent / name)
        table = read_table(self.opened[-1])
        table = (table.transpose() if transposed else table).with_header(keep_row_numbers=True)
        if unusual := set(self.texts("na.strings")) - MISSING_TEXTS:
            blank = table.recode(unusual.__contains__, bool)
            blank[:, 0] = False
            table = replace(table, codes=np.where(blank, 0, table.codes))
        return table

    def tables(self, key: str, *, required: bool = False) -> list[Table]:
        if required and not self.texts(key):
            raise InputError(f"{self.path} names no {key} file, which interval mapping needs.")
        transposed = "".join(self.texts(f"{key}_transposed")).lower() in ("true", "yes")
        return [self.table(name, transposed) for name in self.texts(key)]


def read_qtl2(path: Path, kind: str | None, genotypes: Codes | None) -> Cross:
    """Read a cross of two parents from its control file."""
    control = _read_control(path)
    named = "".join(control.texts("crosstype")).lower()
    if named and RQTL_NAMES.get(named, named) not in KINDS:
        raise InputError(
            f"{path}: the cross type {named!r} is not supported. These are: f2, "
            f"{listing(RQTL_NAMES)} and dh."
        )
    cells, ids = _side_by_side(control.tables("geno", required=True))
    genetic_map = _read_map(control)
    mapped = pd.Index(cells.header).isin(genetic_map.index)
    if not mapped.any():
        raise InputError(
            f"{path}: no marker of the genotypes ({listing(cells.header, 3)}) is on the map. If "
            "markers are in rows, set geno_transposed: true."
        )
    if not mapped.all():
        log.warning("Left out %s not on the map.", counted(int((~mapped).sum()), "marker"))
    cells = cells.take(columns=mapped)

    others = [table for key in ("pheno", "covar") for table in control.tables(key)]
    phenotypes = join_phenotypes(pd.DataFrame(index=ids), others)
    for key, column in (("sex", "sex"), ("cross_info", "pgm")):
        if (values := _coded_column(control, key, phenotypes)) is not None:
            # The X chromosome goes by the first column of this name, in any case.
            first = next((name for name in phenotypes if str(name).lower() == column), column)
            phenotypes[first] = phenotypes[column] = values
    alleles = control.texts("alleles")
    return decoded_cross(
        cells,
        genetic_map.loc[list(cells.header)],
        phenotypes,
        (named or None) if kind is None else kind,
        _genotype_codes(control) if genotypes is None else genotypes,
        [path, *control.opened],
        (alleles[0], alleles[1]) if len(alleles) == 2 else None,
    )


def read_qtl2_zip(path: Path, kind: str | None, genotypes: Codes | None) -> Cross:
    """Read a cross from an archive of its control file and data."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            with zipfile.ZipFile(path) as archive:
                check_archive(path, archive)
                archive.extractall(folder)
        except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(f"Cannot read {path}: {error}.") from None
        found = [f for f in Path(folder).rglob("[!.]*") if f.suffix.lower() in CONTROL_SUFFIXES]
        if len(found) != 1:
            raise InputError(f"{path} must hold one control file, and holds {len(found)}.")
        cross = read_qtl2(found[0], kind, genotypes)
    cross.sources = (path,)
    return cross


def _read_control(path: Path) -> Control:
    import yaml

    text = read_text(path)
    try:
        if path.suffix.lower() == ".json":
            # R/qtl2 writes comments above its JSON.
            fields = json.loads(re.sub(r"(?m)^\s*(#|//).*$", "", text))
        else:
            # BaseLoader keeps all values as text: N and Y are genotypes here, not truth values.
            fields = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a valid control file: {error}") from None
    if not isinstance(fields, dict):
        raise InputError(f"{path} is not an R/qtl2 control file: it has no fields such as geno.")
    return Control(path, fields)


def _genotype_codes(control: Control) -> Codes | None:
    codes = control.mapping("genotypes")
    numbers = {str(number): number - 1 for number in range(6)}
    return {code: numbers.get(number, MISSING) for code, number in codes.items()} or None


def _side_by_side(tables: list[Table]) -> tuple[Table, pd.Index]:
    """Join files of different markers by id, and return their cells and the ids."""
    each_ids = [by_id(table.take(columns=[0]), 0).index for table in tables]
    if len(tables) == 1:
        return tables[0].take(columns=slice(1, None)), each_ids[0]
    ids = each_ids[0].append(each_ids[1:]).unique()
    cells = np.full((len(ids), sum(table.shape[1] - 1 for table in tables)), "-", object)
    start = 0
    for table, own in zip(tables, each_ids, strict=True):
        end = start + table.shape[1] - 1
        texts = table.take(columns=slice(1, None)).recode(lambda text: text or "-", object)
        cells[ids.get_indexer(own), start:end], start = texts, end
    header = [name for table in tables for name in table.header[1:]]
    joined = io.StringIO()
    csv.writer(joined).writerows([header, *cells.tolist()])
    table = parse_table(tables[0].path, joined.getvalue().encode(), ",", bare=True)
    return table.with_header(keep_row_numbers=True), ids


def _read_map(control: Control) -> pd.DataFrame:
    frames = []
    for table in control.tables("gmap", required=True):
        if table.shape[1] < 3:
            raise InputError(f"{table.path} needs the columns marker, chr and pos.")
        chromosome, position = table.find("chr") or 1, table.find("pos", "cM") or 2
        columns = {
            "chromosome": table.text(columns=chromosome),
            "position": table.take(columns=[position]).numbers()[:, 0],
        }
        frames.append(pd.DataFrame(columns, index=table.text(columns=0)))
    markers = pd.concat(frames).dropna()
    markers = markers[~markers.index.duplicated() & (markers["chromosome"] != "")]
    return markers.replace({"chromosome": dict.fromkeys(control.texts("x_chr"), "X")})


def _coded_column(control: Control, key: str, phenotypes: pd.DataFrame) -> pd.Series | None:
    """Return the sex or the cross direction, from a covariate or a file, with its codes undone."""
    codes = control.mapping(key)
    is_mapping = isinstance(control.fields.get(key), dict)
    file = codes.pop("file", None) if is_mapping else next(iter(control.texts(key)), None)
    if file:
        frame = by_id(control.table(file), 0).reindex(phenotypes.index)
        if not frame.shape[1]:
            raise InputError(f"{file} needs a column of ids and one of {key}.")
        values = frame.iloc[:, 0]
    elif name := codes.pop("covar", None):
        if list(phenotypes).count(name) != 1:
            raise InputError(f"{control.path}: {key} names {name!r}, which is not one covariate.")
        values = phenotypes[name]
    else:
        return None
    texts = values.map(lambda value: str(value).removesuffix(".0"), na_action="ignore")
    return texts.map(lambda text: codes.get(text, text), na_action="ignore")
