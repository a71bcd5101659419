"""A table's cells, as text or as numbers."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from antloci._kernels.tables import look_up, used_texts
from antloci.core.errors import InputError, suggestion
from antloci.core.types import AnyArray, BoolArray, FloatArray, IntArray
from antloci.data.table.cells import Texts
from antloci.data.table.names import SAMPLE_ID_NAMES, header_key

ALL = slice(None)
Selection = int | slice | list[int] | AnyArray
# What R, readr and pandas call a column of row names after they have read it back.
ROW_NUMBER_HEADING = re.compile(r"|X|\.\.\.1|Unnamed: 0")
NUMBERED_HEADINGS = ("V", "X", "Var", "Column", "Column ", "col")
ROUNDED_ID = re.compile(rb"\0(\d(?:[.,]\d+)?[Ee]\+\d\d)(?=\0)")


@dataclass(frozen=True, eq=False)
class Table:
    """Cells as ``values[codes]``: each different text is held, and converted, only once.

    A table starts without a header, because which row is one depends on the kind of file.
    """

    path: Path
    codes: IntArray  # rows x columns
    texts: Texts
    lines: IntArray  # each row's line in the file
    header: tuple[str, ...] = ()
    transposed: bool = False

    @property
    def shape(self) -> tuple[int, int]:
        return self.codes.shape[0], self.codes.shape[1]

    @property
    def values(self) -> AnyArray:
        """The different texts, without padding; ``values[0]`` is ""."""
        return self.texts.values

    def with_header(self, *, keep_row_numbers: bool = False) -> Table:
        """Take the first row as the header, and drop a column of row numbers that R added."""
        if not self.codes.size:
            raise InputError(f"{self.path} has no header row.")
        header = list(self.text(0))
        header[0] = header[0].lstrip("# ")
        table = replace(self.take(slice(1, None)), header=tuple(header))
        # Files that were joined end to end repeat their header.
        again = np.flatnonzero(table.codes[:, 0] == self.codes[0, 0])
        again = again[(table.codes[again] == self.codes[0]).all(axis=1)]
        if len(again) and not self.texts.numeric[self.codes[0]].all():
            table = table.take(np.delete(np.arange(len(table.codes)), again))
        unnamed = np.flatnonzero(self.codes[0] == 0)
        if len(empty := unnamed[~table.codes[:, unnamed].any(axis=0)]):
            table = table.take(columns=np.delete(np.arange(len(header)), empty))
        while not keep_row_numbers and table._starts_with_row_numbers():
            table = table.take(columns=slice(1, None))
        return table

    def has_numbered_header(self) -> bool:
        """Whether the first row is V1, V2, ..., as R and spreadsheets name columns unasked."""
        first = self.text(0).tolist()
        return (
            len(self.codes) > 1
            and any(
                all(text == f"{stem}{number}" for number, text in enumerate(first, 1))
                # Animals may be called X1, X2 and X3, but then they turn up again.
                and not np.isin(self.codes[1:], self.codes[0]).any()
                for stem in NUMBERED_HEADINGS
            )
        )

    def without_numbered_header(self) -> Table:
        return self.take(slice(1, None)) if self.has_numbered_header() else self

    def _starts_with_row_numbers(self) -> bool:
        if len(self.header) < 2 or not ROW_NUMBER_HEADING.fullmatch(self.header[0]):
            return False
        numbers = self.texts.numbers[self.codes[:, 0]]
        if not len(numbers) or (numbers != np.round(numbers)).any():
            return False
        if numbers[0] in (0, 1) and (np.diff(numbers) == 1).all():
            return len(self.texts.one(self.codes[0, 0])) == 1
        # Rows that were filtered or sorted keep their old numbers.
        return not self.header[0] and self.find(*SAMPLE_ID_NAMES) is not None

    def take(self, rows: Selection = ALL, columns: Selection = ALL) -> Table:
        """Keep some rows and columns."""
        rows, columns = ([at] if isinstance(at, int | np.integer) else at for at in (rows, columns))
        header = tuple(np.array(self.header, object)[columns]) if self.header else ()
        lines = self.lines[columns if self.transposed else rows]
        return replace(self, codes=self.codes[rows][:, columns], lines=lines, header=header)

    def transpose(self) -> Table:
        """Swap rows and columns, before a header is taken."""
        return replace(self, codes=self.codes.T, transposed=not self.transposed)

    def find(self, *names: str) -> int | None:
        """Return the column with the first of these names, ignoring case and punctuation."""
        keys = map(header_key, names)
        return next((self._columns[key] for key in keys if key in self._columns), None)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {header_key(name): column for column, name in reversed(list(enumerate(self.header)))}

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

    def refuse(self, wrong: BoolArray, complaint: str) -> None:
        """Raise an error about the first cell that is `wrong`, if any is."""
        if wrong.any():
            row, column = map(int, np.unravel_index(np.argmax(wrong), self.shape))
            text = self.texts.one(self.codes[row, column])
            raise InputError(f"{self.place(row, column)}: {text[:40]!r} {complaint}")

    def text(self, rows: Selection = ALL, columns: Selection = ALL) -> AnyArray:
        """Return cells as they were typed."""
        return self.texts.at(np.asarray(self.codes[rows][..., columns]))

    def ids(self, column: int) -> AnyArray:
        """Return a column of ids as text, unless a spreadsheet has rounded them."""
        if b"+" in self.texts.joined and (rounded := ROUNDED_ID.findall(self.texts.joined)):
            wrong = np.zeros(self.shape, bool)
            wrong[:, column] = pd.Index(self.text(columns=column)).isin(map(bytes.decode, rounded))
            self.refuse(
                wrong,
                "is an id that was saved as a rounded number. Export the file again with the ids "
                "as text.",
            )
        return self.text(columns=column)

    def missing(self, rows: Selection = ALL, columns: Selection = ALL) -> BoolArray:
        return np.asarray(self.texts.missing[self.codes[rows][..., columns]])

    def used(self) -> BoolArray:
        """For each text, whether any cell holds it."""
        return used_texts(self.codes.T if self.transposed else self.codes, len(self.texts))

    def look_up(self, values: AnyArray) -> AnyArray:
        """Return for every cell the value of its text, given one for each text."""
        if values.itemsize > 1 or len(values) != len(self.texts):
            return np.asarray(values[self.codes])
        small = np.ascontiguousarray(values).view(np.uint8)
        if self.transposed:
            return look_up(self.codes.T, small).view(values.dtype).T
        return look_up(self.codes, small).view(values.dtype)

    def recode(self, code: Callable[[str], Any], dtype: type = np.int8) -> AnyArray:
        """Return ``code(text)`` for every cell, calling it once for each text that occurs."""
        used = self.used()
        coded: AnyArray = np.zeros(len(self.texts), dtype)
        coded[used] = [code(text) for text in self.texts.at(np.flatnonzero(used))]
        return self.look_up(coded)

    def is_numeric(self) -> BoolArray:
        """For each cell, whether it is a number or missing."""
        return self.look_up(self.texts.numeric)

    def numbers(self) -> FloatArray:
        """Return every cell as a number, NaN where missing; other text is an error."""
        self.refuse(
            ~self.is_numeric(), "is not a number. Correct it, or write NA if it is missing."
        )
        if self.texts.doubtful.any():
            self.refuse(
                self.look_up(self.texts.doubtful),
                "may have a decimal mark or a thousands mark, and the file does not show which. "
                "Save it with commas between cells, decimal points and no thousands marks.",
            )
        return np.asarray(self.texts.numbers[self.codes])

    def frame(self) -> pd.DataFrame:
        """Return the columns by name: as numbers where every cell is one, otherwise as text."""
        numeric = np.asarray(self.is_numeric().all(axis=0))
        words = self.take(columns=~numeric)
        parts = [
            pd.DataFrame(self.take(columns=numeric).numbers(), columns=np.flatnonzero(numeric)),
            pd.DataFrame(
                np.where(words.missing(), None, words.text()),  # type: ignore[call-overload]
                columns=np.flatnonzero(~numeric),
            ),
        ]
        frame = pd.concat(parts, axis=1).sort_index(axis=1)
        return frame.set_axis(list(self.header), axis=1) if self.header else frame
