"""Illumina's Final Report, and other tables with a row for each sample and SNP."""

import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from antloci.core.checks import check_memory
from antloci.core.errors import InputError, counted, listing
from antloci.core.types import AnyArray, BoolArray, IntArray
from antloci.data.genotype_files.maps import map_columns, snp_map
from antloci.data.genotype_files.tables import SNP_ID_NAMES, table_genotypes
from antloci.data.genotypes import Genotypes
from antloci.data.genotypes.letters import (
    NO_CALL,
    Alleles,
    allele_numbers,
    from_alleles,
    spelled_alleles,
)
from antloci.data.table import MISSING, Table, header_key, parse_table
from antloci.data.table.files import joined_text
from antloci.data.table.names import SAMPLE_ID_NAMES

log = logging.getLogger(__name__)

DATA_MARK = re.compile(rb'(?im)(?:^|\r)"?\[Data\][^\r\n]*')
SCORE = re.compile(rb"\|(?:[\d.]+|NaN)")  # as in AG|0.87
HEAD_BYTES = 2**14
STRANDS = ("top", "forward", "plus", "ab", "design", "")
GENOTYPE_NAMES = ("genotype", "gtype", "call", "gt")
NUMBERED = {"0": "AA", "1": "AB", "2": "BB", "5": "", "9": ""}
UNSEEN, NO_GENOTYPE, MAX_GENOTYPES = 0, 1, 255


def is_final_report(text: bytes) -> bool:
    """Whether this is the start of a report, with or without its [Header]."""
    for line in text[:HEAD_BYTES].decode(errors="replace").splitlines()[:20]:
        keys = set(
            map(header_key, re.split(r"[\t,;]" if re.search(r"[\t,;]", line) else " ", line))
        )
        has_calls = keys & {*GENOTYPE_NAMES, *(f"allele1{strand}" for strand in STRANDS)}
        if has_calls and keys & set(SNP_ID_NAMES) and keys & set(SAMPLE_ID_NAMES):
            return True
    return DATA_MARK.search(text[:HEAD_BYTES]) is not None


def read_final_report(path: Path, text: bytes, more: Iterator[bytes]) -> Genotypes:
    """Read a report in blocks, since one for a few thousand animals is many gigabytes."""
    mark = DATA_MARK.search(text[:HEAD_BYTES])
    head = text[: mark.end()] if mark else b""
    # The head is blanked, not removed, so that lines keep their numbers.
    text = re.sub(rb"[^\r\n]+", b"", head) + text[len(head) :]
    n_snps, n_samples = (_stated(head, f"Num {noun}") for noun in ("SNPs", "Samples"))
    if _stated(head, r"File\W+\d+ of") > 1:  # The header counts the samples of all the files.
        n_samples = 1
    if mark and not is_final_report(text):
        text = SCORE.sub(b"", joined_text(path, chain([text], more)))
        table = parse_table(path, text)
        genotypes = table_genotypes(table, snps_in_rows=True)
        n_calls = (table.shape[0] - 1) * (table.shape[1] - 1)
    else:
        genotypes, n_calls = _gather(_tables(path, text, more), is_whole=mark is not None)
    if n_calls < n_snps * n_samples:
        raise InputError(
            f"{path} is cut short: it has {counted(n_calls, 'call')}, and its header says "
            f"{counted(n_snps, 'SNP')} for {counted(n_samples, 'sample')}. If some were taken out "
            "on purpose, delete the header's lines Num SNPs and Num Samples."
        )
    return genotypes


def _stated(head: bytes, name: str) -> int:
    """Return a count from the header, or 1 if it has none."""
    found = re.search(rf"(?i){name}\W+(\d{{1,9}})".encode(), head)
    return int(found[1]) if found else 1


def _tables(path: Path, text: bytes, more: Iterator[bytes]) -> Iterator[Table]:
    first = parse_table(path, text)
    yield first.with_header()
    heading = text.splitlines()[first.lines[0] - 1] + b"\n"
    n_lines = _count_lines(text)
    for block in more:
        table = parse_table(path, heading + block, first.texts.separator, first_line=n_lines)
        yield table.with_header()
        n_lines += _count_lines(block)


def _count_lines(text: bytes) -> int:
    return text.count(b"\n") or text.count(b"\r")


def _needed(table: Table, names: Iterable[str], what: str) -> int:
    if (column := table.find(*names)) is None:
        raise InputError(f"{table.path} has no column of {what}, only {listing(table.header, 12)}.")
    return column


def _id_numbers(table: Table, column: int, known: dict[str, int]) -> tuple[IntArray, IntArray]:
    """Return each row's number in `known`, which grows, and the rows that brought new ids."""
    codes = pd.factorize(table.codes[:, column])[0]
    firsts = np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))
    before = len(known)
    ids = table.take(firsts).ids(column)
    numbers = np.array([known.setdefault(id_, len(known)) for id_ in ids], np.intp)
    return numbers[codes], firsts[numbers >= before]


def _call_columns(table: Table) -> list[int]:
    """Return the columns of the two alleles, or the one of the genotype."""
    for strand in STRANDS:
        first, second = table.find(f"allele1{strand}"), table.find(f"allele2{strand}")
        if first is not None and second is not None:
            return [first, second]
    return [_needed(table, GENOTYPE_NAMES, "alleles")]


def _genotype_numbers(table: Table, known: dict[Alleles, int]) -> AnyArray:
    """Return each row's number in `known`, which grows."""
    cells = table.take(columns=_call_columns(table))
    keys = cells.codes[:, 0].astype(np.int64) * len(cells.texts) + cells.codes[:, -1]
    codes, different = pd.factorize(keys)
    first, second = (cells.texts.at(part) for part in divmod(different, len(cells.texts)))
    if cells.shape[1] == 1:
        texts = [NUMBERED.get(text, text) for text in first]
    else:
        pairs = zip(first, second, strict=True)
        texts = ["/".join(pair) if MISSING.isdisjoint(pair) else "" for pair in pairs]
    spelled = spelled_alleles(texts, {})
    wrong = np.array([pair is None for pair in spelled], bool)[codes]
    cells.take(columns=[0]).refuse(wrong[:, None], "does not start a genotype, such as A and G.")
    ordered = [(min(pair), max(pair)) for pair in spelled if pair]
    numbers = [known.setdefault(pair, len(known) + 1) for pair in ordered]
    if len(known) > MAX_GENOTYPES:
        raise InputError(f"{table.path} has more than {MAX_GENOTYPES} different genotypes.")
    return np.array(numbers, np.uint8)[codes]


def _gather(tables: Iterator[Table], is_whole: bool) -> tuple[Genotypes, int]:
    """Return the genotypes and the count of rows. With `is_whole`, every call should have one."""
    sample_ids: dict[str, int] = {}
    snp_ids: dict[str, int] = {}
    known = {NO_CALL: NO_GENOTYPE}
    maps, grid = [], np.zeros((0, 0), np.uint8)
    clashes, n_rows = [], 0
    for table in tables:
        sample_column = _needed(table, ("sampleid", "samplename", *SAMPLE_ID_NAMES), "sample ids")
        snp_column = _needed(table, SNP_ID_NAMES, "SNP names")
        if not table.codes[:, snp_column].all():
            table = table.take(np.flatnonzero(~table.missing().all(axis=1)))
        ids = table.take(columns=[sample_column, snp_column])
        ids.refuse(ids.codes == 0, "is no id. Each row needs a sample and a SNP.")
        rows, _ = _id_numbers(table, sample_column, sample_ids)
        columns, new = _id_numbers(table, snp_column, snp_ids)
        n_rows += len(rows)
        maps.append(snp_map(table.take(new), map_columns(table, "chromosome", "position")))
        grid = _grown(grid, len(sample_ids), len(snp_ids), table.path)
        clashes.append(_enter(grid, rows, columns, _genotype_numbers(table, known)))
    grid = grid[: len(sample_ids), : len(snp_ids)]
    if not grid.size:
        raise InputError(f"{table.path} has no genotypes below its header.")
    rows, columns = map(np.concatenate, zip(*clashes, strict=True))
    grid[rows, columns] = NO_GENOTYPE
    if len(rows):
        log.warning("Took as missing %s given twice with two answers.", counted(len(rows), "call"))
    _check_unseen(grid == UNSEEN, table.path, is_whole)
    numbers, names = allele_numbers([NO_CALL, *known])
    snps, samples = pd.concat(maps).set_axis(list(snp_ids)), pd.DataFrame(index=list(sample_ids))
    return from_alleles(numbers[:, 0][grid], numbers[:, 1][grid], names, snps, samples), n_rows


def _enter(
    grid: AnyArray, rows: IntArray, columns: IntArray, genotypes: AnyArray
) -> tuple[IntArray, IntArray]:
    """Write genotypes in the grid, and return the places that now have had two different ones."""
    earlier = grid[rows, columns]
    grid[rows, columns] = np.maximum(earlier, NO_GENOTYPE)
    called = genotypes > NO_GENOTYPE
    rows, columns, genotypes, earlier = (
        part[called] for part in (rows, columns, genotypes, earlier)
    )
    grid[rows, columns] = genotypes
    differs = (grid[rows, columns] != genotypes) | (
        (earlier > NO_GENOTYPE) & (earlier != genotypes)
    )
    return rows[differs], columns[differs]


def _check_unseen(unseen: BoolArray, path: Path, is_whole: bool) -> None:
    if not (count := int(unseen.sum())):
        return
    # A report runs sample by sample, or SNP by SNP.
    if is_whole and count in (unseen[-1, -count:].sum(), unseen[-count:, -1].sum()):
        raise InputError(f"{path} is cut short, by {counted(count, 'row')} or more.")
    log.warning("Took as missing %s with no row in %s.", counted(count, "call"), path.name)


def _grown(grid: AnyArray, n_rows: int, n_columns: int, path: Path) -> AnyArray:
    more = [
        max(need - has, has // 2) * (need > has)
        for need, has in zip((n_rows, n_columns), grid.shape, strict=True)
    ]
    if not any(more):
        return grid
    check_memory(f"Reading {path}", 6 * n_rows * n_columns, "Split it by sample.")
    return np.pad(grid, [(0, extra) for extra in more])
