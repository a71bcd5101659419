"""Where a table starts and ends, and how wide it is."""

import logging
import re
from pathlib import Path

import numpy as np

from antloci.core.checks import check_memory
from antloci.core.errors import InputError, counted
from antloci.core.types import FilePath, IntArray
from antloci.data.table.cells import Rows, split_rows, with_round_numbers_in_full
from antloci.data.table.files import as_path, joined_text, text_blocks
from antloci.data.table.grid import Table
from antloci.data.table.names import FAMILIAR_NAMES, SAMPLE_ID_NAMES, header_key
from antloci.data.table.separators import find_separator, without_line_end_marks

log = logging.getLogger(__name__)

MAX_TITLE_ROWS = 50
# Up to this width a table may be typed by hand, so a row with little in it may still be data.
NARROW = 8
CELLS_SEARCHED = 1_000_000
# An apostrophe that starts a cell, before a formula's sign, and is not a pair of quotes.
FORMULA_GUARD = re.compile(rb"""'(?<![^,;\t\r\n"]')(?=[=+@-][^',;\t\r\n]*+(?!'))""")
WEB_PAGE = re.compile(rb"\s*<(!doctype|html|\?xml)\b", re.IGNORECASE)
SUMMARIES = frozenset({"total", "totals", "grandtotal", "sum", "mean", "average"})


def read_table(path: FilePath, separator: str | None = None, *, bare: bool = False) -> Table:
    """Read any table, without empty rows, comments, a title above it or notes below it.

    Parameters
    ----------
    separator
        For a format that fixes it; " " is any run of spaces and tabs.
    bare
        For a format that has no title or header, so that every row must be as wide as the rest.
    """
    path = as_path(path)
    return parse_table(path, joined_text(path, text_blocks(path)), separator, bare=bare)


def parse_table(
    path: Path,
    text: bytes,
    separator: str | None = None,
    *,
    bare: bool = False,
    first_line: int = 1,
) -> Table:
    """As `read_table`, for UTF-8 text that came from `path`."""
    if WEB_PAGE.match(text):
        raise InputError(
            f"{path} is a web page, not a table. Download it again, or open it and save it as CSV."
        )
    text = _without_formula_guards(without_line_end_marks(text))
    rows = with_round_numbers_in_full(split_rows(text, separator or find_separator(text)))
    rows.lines[:] += first_line - 1
    ends_mid_line = not text.endswith((b"\n", b"\r"))
    del text
    if rows.open_quote:
        raise InputError(
            f'{path}, line {rows.open_quote}: a quote (") is never closed. Close or remove it.'
        )
    if len(rows):
        rows = _without_comments(rows)
    if not len(rows):
        raise InputError(f"{path} is empty.")
    if bare:
        width = rows.usual_width()
        _refuse_rows(path, rows, (rows.widths < width) | (rows.extents > width), width)
        return _trimmed(Table(path, rows.grid(width), rows.texts, rows.lines), rows)
    if start := _title_rows(rows):
        log.info("Took what is above line %d of %s for a title.", rows.lines[start], path.name)
    rows = _without_notes(path, rows.take(slice(start, None)))
    return _trimmed(
        Table(path, _rectangle(path, rows, ends_mid_line), rows.texts, rows.lines), rows
    )


def _without_formula_guards(text: bytes) -> bytes:
    """Undo `never_a_formula`, so that names in our own results match those they came from."""
    return FORMULA_GUARD.sub(b"", text) if b"'" in text else text


def _words(rows: Rows, row: int) -> list[str]:
    return [header_key(word) for word in rows.texts.at(rows.cells(row)[: 4 * NARROW])]


def _familiar(rows: Rows, row: int) -> int:
    return len(FAMILIAR_NAMES.intersection(_words(rows, row)))


def _recurs(rows: Rows, row: int) -> bool:
    """Whether any of a row's texts is met again below it, as ids and genotypes are."""
    cells, below = rows.cells(row), rows.starts[row] + rows.widths[row]
    return bool(np.isin(cells[cells > 0], rows.codes[below : below + CELLS_SEARCHED]).any())


def _is_worded(rows: Rows, row: int) -> bool:
    cells = rows.cells(row)
    return not rows.texts.numeric[cells[cells > 0]].any()


def _is_heading(rows: Rows, row: int) -> bool:
    if _familiar(rows, row) > 1:
        return True
    # A table on its side has rows such as sex, male, male, female.
    cells = rows.cells(row)[: 4 * NARROW]
    is_varied = 3 * len(np.unique(cells)) > int(np.count_nonzero(cells))
    return is_varied and _is_worded(rows, row) and not _recurs(rows, row)


def _without_comments(rows: Rows) -> Rows:
    """Drop rows that start with # or !, unless they are a header (#FID IID) or data (#12)."""
    marked = np.isin(rows.initials(), list(b"#!`"))
    if not marked.any() or marked.all():
        return rows
    width, first = rows.take(~marked).usual_width(), int(np.argmin(marked))
    is_spaced = rows.texts.separator == " "
    for row in np.flatnonzero(marked).tolist():
        text = rows.first_text(row)
        if text.startswith("`"):  # the fence round a table that was copied from Markdown
            marked[row] = text.startswith("```")
        elif text.startswith("!"):
            marked[row] = row < first or rows.filled[row] == 1
        elif row == first - 1 and not re.match(r"#\d", text):
            if is_spaced and text == "#" and rows.filled[row] > 1:  # "# id sire dam"
                rows.starts[row] += 1
                for counts in (rows.widths, rows.extents, rows.filled):
                    counts[row] -= 1
            marked[row] = not _is_marked_header(rows, row, width)
        elif rows.widths[row] == width:
            is_data = row > first and rows.filled[row] > 1 and not re.match(r"#+(\s|$)", text)
            marked[row] = not (is_data or re.fullmatch(r"#\d\S*|#N/A", text))
    return rows.take(~marked)


def _is_marked_header(rows: Rows, row: int, width: int) -> bool:
    if rows.widths[row] != width or rows.filled[row] < rows.extents[row + 1]:
        return False
    if _words(rows, row)[0] in FAMILIAR_NAMES or rows.first_text(row) == "#":
        return _familiar(rows, row) > _familiar(rows, row + 1) or not _is_heading(rows, row + 1)
    is_prose = rows.texts.separator == " " or " " in rows.first_text(row)
    return not is_prose and width > 1 and _is_worded(rows, row) and not _is_heading(rows, row + 1)


def _title_rows(rows: Rows) -> int:
    """Count the rows above the header, or above the data if there is no header."""
    usual = rows.usual_width()
    width = int(rows.extents[rows.widths == usual].max())
    top = range(min(MAX_TITLE_ROWS, len(rows) - 1))
    if width == 1:
        return 0
    if rows.texts.separator == " ":
        return _spaced_title_rows(rows, width, top)
    for row in top:
        if rows.filled[row] == width and _is_heading(rows, row):
            # Only a header can be whole and still follow a row that is nearly whole.
            if all(_is_title(rows, above, width, row) for above in range(row)):
                return row
            break
    return next((row for row in top if not _is_title(rows, row, width, None)), len(top))


def _is_title(rows: Rows, row: int, width: int, header: int | None) -> bool:
    filled, text = rows.filled[row], rows.first_text(row)
    if header is not None and _familiar(rows, header) > _familiar(rows, row):
        return True
    if width > NARROW:
        return bool(2 * filled <= width and rows.extents[row] < width - 1)
    if text.endswith(":"):
        return True
    if filled == 1 and " " in text and not _recurs(rows, row):
        return header is not None or not _has_spaced_ids(rows)
    if filled > 1:
        return bool(header is not None and filled < width - 1 and not _recurs(rows, row))
    if width == 2 and header is None and (rows.widths[row] == 1 or not rows.cells(row)[0]):
        return False  # the header that R writes over row names and one column
    # One word is a title, or an animal whose parents are unknown.
    if header is None and any(map(str.isdigit, text)):
        return bool(rows.widths[row] == 1 and not text.isalnum() and not _recurs(rows, row))
    return not any(_recurs(rows, lone) for lone in range(row, row + 2) if rows.filled[lone] == 1)


def _has_spaced_ids(rows: Rows) -> bool:
    """Whether rows that are plainly data start with a name such as "Big Bull"."""
    starts = rows.starts[rows.filled > 1][-MAX_TITLE_ROWS:]
    return 2 * sum(" " in text for text in rows.texts.at(rows.codes[starts])) > len(starts)


def _spaced_title_rows(rows: Rows, width: int, top: range) -> int:
    """A title's words look like cells here, so go by how many there are and what they say."""
    fitting = [row for row in range(len(top) + 1) if 0 <= width - rows.widths[row] <= 1]
    if not fitting:
        return 0
    best = max(fitting[:NARROW], key=lambda row: _familiar(rows, row))
    first = fitting[0]
    if _familiar(rows, best) > _familiar(rows, first) and _is_worded(rows, best):
        first = best
    lone = [row for row in range(first) if rows.widths[row] == 1]
    if not _is_heading(rows, first) and any(_recurs(rows, row) for row in lone):
        return lone[0]
    return first


def _without_notes(path: Path, rows: Rows) -> Rows:
    """Drop totals, and a few lines of prose, that stand below the table."""
    width, is_spaced = rows.usual_width(), rows.texts.separator == " "
    end = len(rows)
    for row in range(len(rows) - 1, max(1, len(rows) - MAX_TITLE_ROWS), -1):
        if _is_summary(rows, row):
            end = row
            continue
        if width == 1 or (rows.widths[row] == width if is_spaced else rows.filled[row] > 1):
            break
        is_prose = not _is_numbered(rows, row) if is_spaced else " " in rows.first_text(row)
        if not is_prose or _is_among_data(rows, row) or _has_spaced_ids(rows):
            break
        if rows.lines[row] - rows.lines[row - 1] > 1 or (width > NARROW and not is_spaced):
            end = row
    if end < len(rows):
        log.info(
            "Took line %d of %s and any below it for notes or totals.", rows.lines[end], path.name
        )
    return rows.take(slice(end))


def _is_numbered(rows: Rows, row: int) -> bool:
    return 2 * int(rows.texts.numeric[rows.cells(row)].sum()) >= int(rows.widths[row])


def _is_summary(rows: Rows, row: int) -> bool:
    """Whether this is a word such as "Total" and numbers, in a table with no other such row."""
    cells = rows.cells(row)
    if header_key(rows.first_text(row)) not in SUMMARIES or (~rows.texts.numeric[cells]).sum() > 1:
        return False
    return not (cells[0] and (rows.codes[rows.starts[:row]] == cells[0]).any())


def _is_among_data(rows: Rows, row: int) -> bool:
    cells, above = rows.cells(row), rows.codes[: rows.starts[row]][-CELLS_SEARCHED:]
    return bool(2 * np.isin(cells[cells > 0], above).sum() > rows.filled[row])


def _refuse_rows(path: Path, rows: Rows, wrong: np.ndarray, width: int) -> None:
    if not wrong.any():
        return
    row = int(np.argmax(wrong))
    if rows.extents[row] > width:
        count, cure = rows.extents[row], "Put quotes round any cell that holds the separator"
    elif row == len(rows) - 1:
        count, cure = rows.widths[row], "The file may be cut short; if not, complete the row"
    else:
        count, cure = rows.widths[row], "Write NA for each value that is missing"
    raise InputError(
        f"{path}, line {rows.lines[row]} has {counted(int(count), 'cell')}, but the table has "
        f"{counted(width, 'column')}. {cure}."
    )


def _rectangle(path: Path, rows: Rows, ends_mid_line: bool) -> IntArray:
    has_row_names = _has_row_names(rows)
    width = int(rows.widths[0]) + has_row_names
    if width != rows.usual_width() and (width == 1 or not _is_heading(rows, 0)):
        width = max(width, rows.usual_width())
    _refuse_rows(path, rows, rows.extents > width, width)
    width = int(max(rows.extents.max(), rows.extents[0] + has_row_names))
    check_memory(f"Reading {path}", 4 * len(rows) * width, "Check that it is one table.")

    short = rows.widths < width
    short[0] &= not has_row_names
    if rows.texts.separator == " ":
        # Nothing shows which cell a row lacks, unless it has only its name.
        _refuse_rows(path, rows, short & ((rows.widths > 1) | (width > NARROW)), width)
    elif short.any():
        # Spreadsheets leave off empty cells at the end, but then other cells are empty too.
        has_gaps = (rows.filled < rows.extents)[3:].any() or short.sum() > 2
        is_cut = ends_mid_line and short[-1] and short.sum() == 1
        _refuse_rows(path, rows, short & (is_cut or (width > NARROW and not has_gaps)), width)
    if short.any():
        log.info(
            "Took the last cells as missing in %s of %s, from line %d.",
            *(counted(int(short.sum()), "short row"), path.name, rows.lines[np.argmax(short)]),
        )
    grid = rows.grid(width)
    if has_row_names:
        grid[0] = np.roll(grid[0], 1)
    return grid


def _has_row_names(rows: Rows) -> bool:
    """Whether the header is one cell short, as when R's write.table adds row names."""
    body = rows.take(slice(1, None))
    width = rows.widths[0] + 1
    if not len(body) or (body.widths != width).any() or body.extents.max() < width:
        return False
    if width <= NARROW and not _is_heading(rows, 0):
        return False
    # Under a heading such as "id" there must then be ids; otherwise it is the last that lacks one.
    column = int(_words(rows, 0)[0] in SAMPLE_ID_NAMES)
    return 10 * len(np.unique(rows.codes[body.starts + column])) >= 9 * len(body)


def _trimmed(table: Table, rows: Rows) -> Table:
    """Drop empty columns, except inner ones of a table that only their places explain."""
    if table.codes[0].all():
        return table
    used = np.asarray(table.codes.any(axis=0))
    if not _is_heading(rows, 0):
        used = np.maximum.accumulate(used) & np.maximum.accumulate(used[::-1])[::-1]
    return table if used.all() else table.take(columns=used)
