"""Text cut into rows of cells, and what each different cell says: a word, a number or nothing."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from antloci._kernels.base import Context
from antloci._kernels.tables import Spelling, parse_numbers, split_cells
from antloci.core.types import AnyArray, BoolArray, FloatArray, IntArray

MISSING = frozenset({"", "NA", "N/A", "#N/A", "#NV", "<NA>", "NAN", "NULL", ".", "-", "--", "?"})
GROUPED_NUMBER = re.compile(
    r"(?P<whole>[-+]?[1-9]\d{0,2}(?P<group>[., '])\d{3}(?:(?P=group)\d{3})*)"
    r"(?:(?!(?P=group))(?P<decimal>[.,])(?P<fraction>\d+))?"
)
# The decimal mark that goes without saying in a file with this separator.
USUAL_MARK = {";": ","}


@dataclass(frozen=True, eq=False)
class Texts:
    """A table's different texts. Text 0 is empty."""

    joined: bytes  # each text, then a zero byte
    starts: NDArray[np.int32]
    separator: str

    def __len__(self) -> int:
        return len(self.starts) - 1

    def one(self, code: int) -> str:
        return self.joined[self.starts[code] : self.starts[code + 1] - 1].decode()

    def at(self, codes: IntArray) -> AnyArray:
        """Return some texts, without making millions of strings for the sake of a few."""
        if "values" in vars(self) or codes.size * 8 > len(self):
            return np.asarray(self.values[codes])
        texts: AnyArray = np.array(list(map(self.one, codes.ravel().tolist())), object)
        return texts.reshape(codes.shape)

    @cached_property
    def values(self) -> AnyArray:
        return np.array(self.joined.decode().split("\0")[:-1], object)

    @cached_property
    def missing(self) -> BoolArray:
        lengths = np.diff(self.starts) - 1
        initials = np.frombuffer(self.joined, np.uint8)[self.starts[:-1]]
        likely = np.isin(initials, [ord(case[0]) for m in MISSING if m for case in (m, m.lower())])
        likely &= lengths <= max(map(len, MISSING))
        likely[likely] = [text.upper() in MISSING for text in self.at(np.flatnonzero(likely))]
        return np.asarray(likely | (lengths == 0))

    @cached_property
    def numeric(self) -> BoolArray:
        """Whether each text is a number or missing."""
        return np.asarray(~np.isnan(self.numbers) | self.missing)

    @property
    def numbers(self) -> FloatArray:
        return self._parsed[0]

    @property
    def doubtful(self) -> BoolArray:
        """Whether each text is a number such as 1.234 whose mark the table does not explain."""
        return self._parsed[1]

    @cached_property
    def _parsed(self) -> tuple[FloatArray, BoolArray]:
        numbers, spellings = parse_numbers(self.joined, self.starts)
        seen = np.bincount(spellings, minlength=len(Spelling))
        decimal = {".": int(seen[Spelling.POINT]), ",": int(seen[Spelling.COMMA])}
        other = {".": ",", ",": "."}
        for code in np.flatnonzero(spellings == Spelling.GROUPED).tolist():
            if match := GROUPED_NUMBER.fullmatch(self.one(code)):
                whole = match["whole"].replace(match["group"], "")
                numbers[code] = float(f"{whole}.{match['fraction'] or 0}")
                if mark := match["decimal"] or other.get(match["group"]):
                    decimal[mark] += 1
        doubtful = np.zeros(len(self), bool)
        for mark, spelling in (
            (".", Spelling.POINT_OR_THOUSANDS),
            (",", Spelling.COMMA_OR_THOUSANDS),
        ):
            shown, against = decimal[mark], decimal[other[mark]]
            is_usual = mark == USUAL_MARK.get(self.separator, ".")
            if shown > against or (is_usual and (shown or not against)):
                continue
            either = spellings == spelling
            if against and not shown and not is_usual:
                numbers[either] = np.round(numbers[either] * 1000)
            else:
                doubtful |= either
        return numbers, doubtful


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows that are not empty, each as long as it was typed."""

    codes: IntArray  # every row's cells, end to end
    starts: IntArray  # where each row starts among them
    lines: IntArray
    widths: IntArray
    extents: IntArray  # the width without empty cells at the end
    filled: IntArray  # how many cells are not empty
    texts: Texts
    open_quote: int  # the line of a quote that never closes, or 0

    def __len__(self) -> int:
        return len(self.starts)

    def cells(self, row: int) -> IntArray:
        """Return a row's codes, without the empty cells at its end."""
        return self.codes[self.starts[row] : self.starts[row] + self.extents[row]]

    def first_text(self, row: int) -> str:
        """Return a row's first cell that is not empty."""
        cells = self.cells(row)
        return self.texts.one(cells[np.argmax(cells > 0)])

    def take(self, rows: slice | AnyArray) -> Rows:
        by_row = (self.starts, self.lines, self.widths, self.extents, self.filled)
        starts, lines, widths, extents, filled = (values[rows] for values in by_row)
        return Rows(self.codes, starts, lines, widths, extents, filled, self.texts, self.open_quote)

    def initials(self) -> AnyArray:
        """Return the first byte of each row, or 0 where its first cell is empty."""
        first = self.texts.starts[self.codes[self.starts]]
        return np.asarray(np.frombuffer(self.texts.joined, np.uint8)[first])

    def usual_width(self) -> int:
        """Return the commonest width, or the widest of those; one only if no row is wider."""
        counts = np.bincount(self.widths, minlength=2)
        counts[1] = 0
        return len(counts) - 1 - int(np.argmax(counts[::-1]))

    def grid(self, width: int) -> IntArray:
        """Return rows x `width` codes, with short rows filled up."""
        first = int(self.starts[0])
        if (self.widths == width).all() and self.starts[-1] - first == (len(self) - 1) * width:
            return self.codes[first : first + len(self) * width].reshape(-1, width)
        grid = np.zeros((len(self), width), np.int32)
        if len(self) < width * 100:
            for row, target in enumerate(grid):
                target[: self.extents[row]] = self.cells(row)
        else:
            for column in range(width):
                has = self.extents > column
                grid[has, column] = self.codes[self.starts[has] + column]
        return grid


def with_round_numbers_in_full(rows: Rows) -> Rows:
    """Spell out the 1e+05 that R writes for 100000, so that as an id it matches its other uses.

    R does this only where it is shorter and exact. Spreadsheets round, but from twelve digits.
    """
    texts = rows.texts
    if b"+" not in texts.joined:
        return rows
    is_round = (texts.numbers > 0) & (texts.numbers < 1e11)
    is_round[is_round] = texts.numbers[is_round] % 1e5 == 0
    codes = {texts.one(code): code for code in np.flatnonzero(is_round).tolist()}
    renamed = np.arange(len(texts), dtype=np.int32)
    added: list[bytes] = []
    for text, code in list(codes.items()):
        full = f"{texts.numbers[code]:.0f}"
        if "e+" in text and len(text) < len(full):
            if full not in codes:
                codes[full] = len(texts) + len(added)
                added.append(f"{full}\0".encode())
            renamed[code] = codes[full]
    if not (renamed != np.arange(len(texts))).any():
        return rows
    ends = np.cumsum(list(map(len, added)), dtype=np.int32) + texts.starts[-1]
    texts = Texts(b"".join([texts.joined, *added]), np.append(texts.starts, ends), texts.separator)
    return replace(rows, codes=renamed[rows.codes], texts=texts)


def split_rows(text: bytes, separator: str) -> Rows:
    """Cut UTF-8 text into cells. The separator " " stands for any run of spaces and tabs."""
    codes, rows, joined, starts, open_quote = split_cells(Context(), text, separator)
    lines, widths, extents, filled = rows.T
    texts = Texts(joined, starts, separator)
    return Rows(
        codes, np.cumsum(widths) - widths, lines, widths, extents, filled, texts, open_quote
    )
