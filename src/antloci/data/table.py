"""The one table reader: text, gzip or a spreadsheet in, a grid of text cells out."""

from __future__ import annotations

import csv
import gzip
import io
import itertools
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import charset_normalizer
import numpy as np
import pandas as pd

from antloci.core.errors import InputError, suggestion
from antloci.core.types import AnyArray, BoolArray, FilePath, FloatArray, IntArray

MISSING = frozenset({"", "NA", "N/A", "#N/A", "NAN", ".", "-", "--"})
SPREADSHEETS = frozenset({".xlsx", ".xlsm", ".xls", ".ods"})
CELLS_PER_CHUNK = 1_000_000
ALL = slice(None)
Selection = int | slice | list[int] | AnyArray


@dataclass(frozen=True, eq=False)
class Table:
    """Cells as ``values[codes]``: each different text is held, and converted, only once.

    A table starts without a header, because which row is one depends on the kind of file.
    """

    path: Path
    codes: IntArray  # rows x columns
    values: AnyArray  # the different texts, stripped; values[0] is ""
    lines: IntArray  # each row's line in the file
    header: tuple[str, ...] = ()
    transposed: bool = False

    @property
    def shape(self) -> tuple[int, int]:
        return self.codes.shape[0], self.codes.shape[1]

    def with_header(self) -> Table:
        """Take the first row as the header, and drop a column of row numbers that R added."""
        if not len(self.codes):
            raise InputError(f"{self.path} has no header row.")
        header = tuple(self.text(0))
        lines = self.lines if self.transposed else self.lines[1:]
        table = replace(self, codes=self.codes[1:], lines=lines, header=header)
        numbers = [str(row) for row in range(len(table.codes) + 1)]
        if header[0] == "" and table.text(columns=0).tolist() in (numbers[1:], numbers[:-1]):
            return table.take(columns=slice(1, None))
        return table

    def take(self, rows: Selection = ALL, columns: Selection = ALL) -> Table:
        """Keep some rows and columns."""
        header = tuple(np.array(self.header, object)[columns]) if self.header else ()
        lines = self.lines[columns if self.transposed else rows]
        return replace(self, codes=self.codes[rows][:, columns], lines=lines, header=header)

    def transpose(self) -> Table:
        """Swap rows and columns, before a header is taken."""
        return replace(self, codes=self.codes.T, transposed=not self.transposed)

    def find(self, *names: str) -> int | None:
        """Return the column with the first of these names, ignoring case and punctuation."""
        keys = [header_key(name) for name in self.header]
        return next((keys.index(key) for key in map(header_key, names) if key in keys), None)

    def column(self, name: str) -> int:
        """Return the column that the user named, or say what they may have meant."""
        found = self.header.index(name) if name in self.header else self.find(name)
        if found is None:
            raise InputError(f"{self.path} has no column {name!r}. {suggestion(name, self.header)}")
        return found

    def place(self, row: int, column: int) -> str:
        """Name a cell, for the start of an error message."""
        line = self.lines[column if self.transposed else row]
        name = repr(self.header[column]) if self.header else column + 1
        return f"{self.path}, line {line}" + ("" if self.transposed else f", column {name}")

    def text(self, rows: Selection = ALL, columns: Selection = ALL) -> AnyArray:
        """Return cells as they were typed."""
        return np.asarray(self.values[self.codes[rows][..., columns]])

    def missing(self, rows: Selection = ALL, columns: Selection = ALL) -> BoolArray:
        return np.asarray(self._is_missing[self.codes[rows][..., columns]])

    def recode(self, code: Callable[[str], Any], dtype: type = np.int8) -> AnyArray:
        """Return ``code(text)`` for every cell, calling it once for each text that occurs."""
        used = np.zeros(len(self.values), bool)
        used[self.codes] = True
        coded: AnyArray = np.zeros(len(self.values), dtype)
        coded[used] = [code(text) for text in self.values[used]]
        return np.asarray(coded[self.codes])

    def is_numeric(self) -> BoolArray:
        """For each cell, whether it is a number or missing."""
        return np.asarray((~np.isnan(self._numbers) | self._is_missing)[self.codes])

    def numbers(self) -> FloatArray:
        """Return every cell as a number, NaN where missing; other text is an error."""
        numeric = self.is_numeric()
        if not numeric.all():
            row, column = np.argwhere(~numeric)[0]
            raise InputError(
                f"{self.place(row, column)}: {self.values[self.codes[row, column]]!r} is not a "
                "number. Correct it, or write NA if it is missing."
            )
        return np.asarray(self._numbers[self.codes])

    def frame(self) -> pd.DataFrame:
        """Return the columns by name: as numbers where every cell is one, otherwise as text."""
        numeric = np.asarray(self.is_numeric().all(axis=0))
        texts = np.where(self._is_missing, None, self.values)  # type: ignore[call-overload]
        columns = {
            column: (self._numbers if numeric[column] else texts)[self.codes[:, column]]
            for column in range(self.shape[1])
        }
        frame = pd.DataFrame(columns, index=pd.RangeIndex(self.shape[0]))
        return frame.set_axis(list(self.header), axis=1) if self.header else frame

    @cached_property
    def _is_missing(self) -> BoolArray:
        return np.array([len(text) < 5 and text.upper() in MISSING for text in self.values])

    @cached_property
    def _numbers(self) -> FloatArray:
        texts = pd.Series(self.values, dtype=object).str.replace(",", ".")
        numbers = pd.to_numeric(texts, errors="coerce").to_numpy(np.float64, na_value=np.nan)
        return np.where(np.isfinite(numbers), numbers, np.nan)


def header_key(name: str) -> str:
    """Reduce a column's name to its letters and digits, so that "Sire ID" matches "sire_id"."""
    return re.sub(r"[\W_]+", "", name).casefold()


def read_text(path: FilePath) -> str:
    """Return a file's text, through gzip if it is compressed."""
    try:
        data = Path(path).read_bytes()
        data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(
            f"Cannot read {path}: {getattr(error, 'strerror', None) or error}."
        ) from None
    match = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None:
        raise InputError(f"{path} is not a text table. Save it as CSV in UTF-8.")
    return str(match)


def read_table(path: FilePath) -> Table:
    """Read any table, without its empty rows and columns, or a title or comments above it."""
    path = Path(path)
    rows = _sheet_rows(path) if path.suffix.lower() in SPREADSHEETS else _text_rows(read_text(path))
    return _encode(path, _from_header_on(rows))


def _sheet_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    sheet = pd.read_excel(path, engine="calamine", header=None, dtype=str, keep_default_na=False)
    return enumerate(sheet.to_numpy().tolist(), 1)


def _text_rows(text: str) -> Iterator[tuple[int, list[str]]]:
    lines = text.splitlines()
    body = [line for line in lines[:200] if line.strip() and not line.startswith("#")]
    try:
        separator = csv.Sniffer().sniff("\n".join(line for line in body[-5:]), ",;\t").delimiter
    except csv.Error:
        lines, separator = [line.strip().replace("\t", " ") for line in lines], " "
    reader = csv.reader(io.StringIO("\n".join(lines)), delimiter=separator, skipinitialspace=True)
    return ((reader.line_num, row) for row in reader)


def _from_header_on(rows: Iterable[tuple[int, list[str]]]) -> Iterator[tuple[int, list[str]]]:
    filled = ((line, row) for line, row in rows if any(cell.strip() for cell in row))
    top = list(itertools.islice(filled, 50))
    width = max((len(row) for _, row in top[-3:]), default=0)
    while (
        len(top) > 1
        and width > 1
        and (sum(bool(cell.strip()) for cell in top[0][1]) == 1 or len(top[0][1]) < width - 1)
    ):
        del top[0]
    if top and len(top[0][1]) == width - 1:  # R's write.table names no column for the row names.
        top[0][1].insert(0, "")
    return itertools.chain(top, filled)


def _encode(path: Path, rows: Iterator[tuple[int, list[str]]]) -> Table:
    known = {"": 0}
    lines, coded = [], []
    for line, row in rows:
        lines.append(line)
        coded.append(
            np.array([known.setdefault(cell.strip(), len(known)) for cell in row], np.int32)
        )
    if not coded:
        raise InputError(f"{path} is empty.")
    codes = np.zeros((len(coded), max(map(len, coded))), np.int32)
    for target, cells in zip(codes, coded, strict=True):
        target[: len(cells)] = cells
    return Table(path, codes[:, codes.any(axis=0)], np.array(list(known), object), np.array(lines))
