"""Which separator a table uses."""

import re

import numpy as np

from antloci.data.table.cells import Rows, split_rows

SEPARATORS = ("\t", ";", ",", "|", " ")  # the earlier wins a tie
SAMPLE_LINES = 200
FEWEST_LINES = 16
SAMPLE_BYTES = 2**18
LINE = re.compile(rb"[^\r\n]+")
PHASED_CALL = re.compile(rb"[\s,;]\w\|\w[\s,;]")
ONE_COLUMN = "\0"  # a separator that no text holds


def find_separator(text: bytes) -> str:
    """Return the separator that gives most lines one width.

    `csv.Sniffer` takes decimal commas for separators, and fails on titles and short rows.
    """
    sample = _first_lines(text)
    if not sample.strip(b", \r\n"):
        return ","
    tried = {mark: split_rows(sample, mark) for mark in SEPARATORS if _occurs(mark, sample)}
    fitting = {mark: rows for mark, rows in tried.items() if _splits_most(rows)}
    if "|" in fitting and PHASED_CALL.search(sample) and len(fitting) > 1:
        del fitting["|"]
    if "," in fitting:
        others = [rows for mark, rows in fitting.items() if mark != ","]
        if any(map(_commas_are_in_numbers, others)) or _is_one_column(sample, fitting[","]):
            del fitting[","]
    spaced = fitting.pop(" ", None)
    if not fitting:
        return ONE_COLUMN if spaced is None else " "
    best = max(fitting, key=lambda mark: _agreeing(fitting[mark]))
    return " " if spaced and _spaces_fit_better(spaced, fitting[best]) else best


def without_line_end_marks(text: bytes) -> bytes:
    """Drop a comma or semicolon that ends each line of a table of spaces or tabs.

    A spreadsheet leaves these when it has read each line as one cell.
    """
    if not text[-SAMPLE_BYTES:].rstrip().endswith((b",", b";")):
        return text
    lines = _first_lines(text).splitlines()
    for mark in (b",", b";"):
        if all(line.rstrip().endswith(mark) for line in lines):
            bare = [line.rstrip(mark + b" \t") for line in lines]
            if bare and len(bare[-1].split()) > 2 and not any(mark in line for line in bare):
                return re.sub(mark + rb"++[ \t]*+(?![^\r\n])", b"", text)
    return text


def _spaces_fit_better(spaced: Rows, marked: Rows) -> bool:
    """Whether the marks are only padding, as tabs may be, or stand inside cells."""
    mark = marked.texts.separator
    if _agreeing(spaced) < len(spaced) or f"{mark}\0".encode() in spaced.texts.joined:
        return False
    return _agreeing(marked) < len(marked) or marked.extents.max() == 1


def _first_lines(text: bytes) -> bytes:
    lines: list[bytes] = []
    size = 0
    for match in LINE.finditer(text):
        if len(lines) == SAMPLE_LINES or (len(lines) >= FEWEST_LINES and size > SAMPLE_BYTES):
            break
        if match[0].strip(b"\t;, ") and not re.match(rb'"?(#(?!\d)|!|```)', match[0]):
            lines.append(match[0])
            size += len(match[0])
    return b"\n".join(lines) or text[:SAMPLE_BYTES]


def _occurs(mark: str, sample: bytes) -> bool:
    return mark.encode() in sample or (mark == " " and b"\t" in sample)


def _lower_half(rows: Rows) -> Rows:
    """Return rows that are past any title."""
    return rows.take(slice(len(rows) // 2, None))


def _splits_most(rows: Rows) -> bool:
    widths = _lower_half(rows).widths
    return 2 * int(np.count_nonzero(widths > 1)) >= len(widths) > 0


def _agreeing(rows: Rows) -> int:
    return int(np.count_nonzero(rows.widths == rows.usual_width()))


def _commas_are_in_numbers(rows: Rows) -> bool:
    body = _lower_half(rows)
    texts = rows.texts
    codes = np.unique(rows.codes[body.starts[0] :])
    return not any("," in text for text in texts.at(codes[~texts.numeric[codes]]))


def _is_one_column(sample: bytes, by_comma: Rows) -> bool:
    """Whether this is one heading over numbers with decimal commas."""
    if by_comma.widths[0] > 1 or by_comma.widths.max() > 2:
        return False
    rows = split_rows(sample, ONE_COLUMN)
    return bool(rows.texts.numeric[rows.codes[1:]].all())
