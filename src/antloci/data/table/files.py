"""A file's bytes as text: plain, compressed with gzip, or a spreadsheet."""

import codecs
import csv
import datetime
import gzip
import io
import itertools
import logging
import math
import os
import re
import string
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import charset_normalizer

from antloci.core.checks import check_memory
from antloci.core.errors import InputError, listing
from antloci.core.types import FilePath

log = logging.getLogger(__name__)

MAX_BYTES = 2_000_000_000
MAX_LINE_BYTES = 250_000_000
# Real tables shrink at most some 50-fold, so a large one that shrank by this much is not real.
MAX_EXPANSION = 300
SMALL_BYTES = 2**26
BYTES_PER_READ = 2**22
MEMORY_PER_BYTE = 4
MEMORY_PER_CELL = 50
STRAY_CELL = "Delete any stray cell far from the table, or save it as CSV."
GZIP, ZIP, OLD_EXCEL = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
BGZF = GZIP + b"\x08\x04"
BGZF_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")
BED_START = b"\x6c\x1b"
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
FULL_WIDTH = 0xFEE0  # from ASCII to the forms that East Asian keyboards type
PLAIN = {
    **dict.fromkeys("\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{IDEOGRAPHIC SPACE}", " "),
    **dict.fromkeys("\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}", ""),
    "\N{MINUS SIGN}": "-",
    **{
        chr(ord(plain) + FULL_WIDTH): plain for plain in string.ascii_letters + string.digits + ".-"
    },
}
LOOK_ALIKE = re.compile(f"[{''.join(PLAIN)}]")


def as_path(path: object) -> Path:
    """Accept a file's name, in which ~ is the user's folder."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"A file is named by text or a Path, not by {type(path).__name__}.")
    if "\0" in (name := os.fsdecode(path)):
        raise InputError(f"No file can be named {name!r:.60}.")
    return Path(name).expanduser() if name.startswith("~/") else Path(name)


@contextmanager
def reading(path: FilePath) -> Iterator[None]:
    """Turn a failure to read `path` into an InputError."""
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile):
        raise InputError(f"{path} is cut short or damaged. Copy or download it again.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None


@contextmanager
def opened(path: FilePath) -> Iterator[io.BufferedIOBase]:
    """Open a file for its bytes, through gzip if it is compressed."""
    with reading(path), Path(path).open("rb") as file:
        start = file.peek(16)
        if start.startswith(BGZF) and start[12:14] == b"BC":
            # Cut between two of its blocks, what bgzip wrote is still valid gzip.
            file.seek(max(0, Path(path).stat().st_size - len(BGZF_END)))
            if file.read() != BGZF_END:
                raise EOFError
            file.seek(0)
        yield gzip.GzipFile(fileobj=file) if start.startswith(GZIP) else file


def _check_expansion(path: FilePath, size: int, packed_size: int) -> None:
    """Refuse a compressed file that has grown to more than any real one would."""
    if size > SMALL_BYTES and size > MAX_EXPANSION * packed_size:
        raise InputError(
            f"{path} unpacks to more than {MAX_EXPANSION} times its size, which no real table "
            "does. If it is one, unpack it first."
        )


def check_archive(path: FilePath, archive: zipfile.ZipFile) -> None:
    """Refuse a zip archive that holds more than a table may."""
    members = archive.infolist()
    size = sum(member.file_size for member in members)
    _check_expansion(path, size, sum(member.compress_size for member in members))
    _check_size(path, size)


def _check_size(path: FilePath, size: int) -> None:
    cure = "Split it, or use PLINK's bed format for genotypes."
    if size > MAX_BYTES:
        raise InputError(f"{path} is past the limit of {MAX_BYTES / 1e9:g} GB for a table. {cure}")
    check_memory(f"Reading {path}", size * MEMORY_PER_BYTE, cure)


def decode(data: bytes, path: FilePath) -> str:
    """Return bytes as text, in which what looks the same is the same."""
    # A table is not prose, so go by which encodings are valid, not by how natural the text looks.
    valid = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, threshold=math.inf)
    match = min(valid, key=lambda match: match.encoding == "cp1252", default=None)
    if match is None or "\0" in (text := str(match)) or data.startswith(BED_START):
        raise InputError(f"{path} is not a text table. Save it as CSV in UTF-8.")
    if text.isascii():
        return text
    text = LOOK_ALIKE.sub(lambda found: PLAIN[found[0]], text)
    return unicodedata.normalize("NFC", text)


def text_blocks(path: FilePath, *, limit_expansion: bool = True) -> Iterator[bytes]:
    """Yield a file as UTF-8, in one or more blocks of whole lines. A spreadsheet gets tabs."""
    with opened(path) as file:
        data = file.read(BYTES_PER_READ)
        if data.startswith((ZIP, OLD_EXCEL, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            rest = iter(lambda: file.read(BYTES_PER_READ), b"")
            data = joined_text(path, itertools.chain([data], rest))
            if data.startswith((ZIP, OLD_EXCEL)):
                data = _sheet_text(data, path)
        # A long line makes the reads grow, so that it is not copied over and over.
        while more := file.read(max(BYTES_PER_READ, len(data) // 2)):
            if end := data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1:
                yield decode(data[:end], path).encode()
            data = data[end:] + more
            if limit_expansion:
                _check_expansion(path, file.tell(), getattr(file, "fileobj", file).tell())
            if len(data) > MAX_LINE_BYTES:
                raise InputError(
                    f"{path} has a line past the limit of {MAX_LINE_BYTES // 10**6} MB."
                )
        yield decode(data, path).encode()


def joined_text(path: FilePath, blocks: Iterable[bytes]) -> bytes:
    """Join a file's blocks, or refuse as soon as they are too much."""
    with reading(path):
        _check_size(path, Path(path).stat().st_size)
    text = io.BytesIO()
    for block in blocks:
        text.write(block)
        _check_size(path, text.tell())
    return text.getvalue()


def read_text(path: FilePath) -> str:
    """Return a file's text, through gzip if it is compressed."""
    return joined_text(path, text_blocks(path)).decode()


def _sheet_text(data: bytes, path: FilePath) -> bytes:
    from python_calamine import CalamineError, CalamineWorkbook

    if data.startswith(ZIP):
        with reading(path), zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_archive(path, archive)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [
            book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
        ]
    except CalamineError:
        raise InputError(
            f"{path} is not a spreadsheet that can be read. If it is a zip archive, unpack it. "
            f"{STRAY_CELL}"
        ) from None
    if not (sheets := [sheet for sheet in sheets if sheet.height]):
        return b""
    # A first sheet of notes has one column.
    sheet = next((sheet for sheet in sheets if sheet.width > 1 and sheet.height > 1), sheets[0])
    if len(sheets) > 1:
        others = listing(repr(other.name) for other in sheets if other is not sheet)
        log.warning("Read the sheet %r of %s, and not %s.", sheet.name, Path(path).name, others)
    check_memory(f"Reading {path}", MEMORY_PER_CELL * sheet.height * sheet.width, STRAY_CELL)
    text = io.StringIO()
    text.write("\n" * (sheet.start or (0, 0))[0])  # so that lines are numbered as the rows are
    rows = (row if row.count("") < len(row) else [] for row in sheet.to_python())
    csv.writer(text, "excel-tab").writerows(map(_cell_text, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _cell_text(cell: object) -> object:
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() and abs(cell) < 1e15 else cell
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return cell.date()
    return cell
