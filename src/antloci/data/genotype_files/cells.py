"""What the cells of a genotype table say, and the calls that they give."""

import logging
import re

import numpy as np
import pandas as pd

from antloci._kernels.tables import look_up
from antloci.core.errors import InputError, counted, listing
from antloci.core.types import BoolArray
from antloci.data.genotypes import Genotypes, pack
from antloci.data.genotypes.coding import minus_one_is_homozygote
from antloci.data.genotypes.columns import Contents
from antloci.data.genotypes.letters import (
    DIGIT_PAIRS,
    NO_CALL,
    SINGLE_LETTERS,
    Alleles,
    allele_numbers,
    from_alleles,
    spelled_alleles,
)
from antloci.data.genotypes.packed import CALLS_PER_BLOCK, DOSAGE_CURE, runs
from antloci.data.genotypes.snps import complete_snps, numbered_snps
from antloci.data.table import Table
from antloci.data.table.cells import Texts

log = logging.getLogger(__name__)

# BLUPF90 writes 5 and AlphaPeel 9.
MISSING_NUMBERS = (-1, 5, 9, -9, 99, -99, -999)
CODE, LETTERS, FRACTION, OTHER, EMPTY = range(3, 8)  # after the numbers 0, 1 and 2
NO_GENOTYPE = "is not a genotype. Correct it, write NA, or name its column in sample_columns."


def _spelled(texts: Texts, shorthand: dict[str, Alleles]) -> list[Alleles | None]:
    """As `spelled_alleles`, without looking at each of a million measurements."""
    spelled: list[Alleles | None] = [None] * len(texts)
    may_be = np.isnan(texts.numbers) | np.isin(texts.numbers, (0, -1, -9, 11, 12, 21, 22))
    codes = np.flatnonzero(may_be & ~_are_numbered_names(texts))
    for code, pair in zip(codes, spelled_alleles(texts.at(codes), shorthand), strict=True):
        spelled[code] = pair
    return spelled


def _are_numbered_names(texts: Texts) -> BoolArray:
    """Mark texts of three or more bytes with two digits in a row, as ids have and calls do not."""
    is_digit = np.frombuffer(texts.joined + b"\0", np.uint8) - np.uint8(ord("0")) < 10
    has_pair = np.logical_or.reduceat(is_digit[:-1] & is_digit[1:], texts.starts[:-1])
    return np.asarray(has_pair & (np.diff(texts.starts) > 3))


def _kinds(texts: Texts, shorthand: dict[str, Alleles]) -> np.ndarray:
    numbers, spelled = texts.numbers, _spelled(texts, shorthand)
    kinds = np.full(len(texts), OTHER, np.int8)
    kinds[(numbers > 0) & (numbers < 2)] = FRACTION
    kinds[[pair is not None for pair in spelled]] = LETTERS
    kinds[[pair == NO_CALL for pair in spelled]] = EMPTY
    kinds[np.isin(numbers, MISSING_NUMBERS)] = CODE
    for copies in range(3):
        kinds[numbers == copies] = copies
    return kinds


def _shorthand(table: Table) -> dict[str, Alleles]:
    """Accept A for AA, or 12 for 1/2, only where much of the table is written so."""
    some = table.take(slice(None, None, 1 + table.codes.size // 1_000_000))
    shares = np.bincount(some.codes.ravel(), minlength=len(table.texts)) / max(1, some.codes.size)
    common = np.flatnonzero(shares > 0.001)
    texts = np.array([text.upper() for text in table.texts.at(common)], object)
    for shorthand in (SINGLE_LETTERS, DIGIT_PAIRS):
        if shares[common][np.isin(texts, list(shorthand))].sum() > 0.3:
            return shorthand
    return {}


def genotype_texts(table: Table) -> BoolArray:
    """For each of a table's texts, whether it could be a call."""
    return np.asarray(_kinds(table.texts, _shorthand(table)) != OTHER)


def holds_calls(table: Table, axis: int) -> BoolArray:
    """For each column (axis 0) or row (axis 1), whether any cell is a call that is not missing."""
    kinds = _kinds(table.texts, _shorthand(table))
    return np.asarray(table.look_up((kinds < CODE) | (kinds == LETTERS)).any(axis=axis))


def column_contents(table: Table) -> Contents:
    kinds = _kinds(table.texts, _shorthand(table))
    counts = np.zeros((EMPTY, table.shape[1]), np.int64)
    for run in runs(len(table.codes), table.shape[1], CALLS_PER_BLOCK // 16):
        cells = look_up(table.codes[run], kinds.view(np.uint8))
        for kind in range(EMPTY):
            if (found := cells == kind).any():
                counts[kind] += found.view(np.uint8).sum(axis=0, dtype=np.uint32)
    return Contents(counts[:3].T, *counts[3:])


def call_cells(cells: Table, snps: pd.DataFrame, samples: pd.DataFrame) -> Genotypes:
    """Turn samples x SNPs of cells into genotypes, or name the first cell that is none."""
    shorthand = _shorthand(cells)
    kinds = _kinds(cells.texts, shorthand)
    used = cells.used()
    for kind, complaint in (
        (OTHER, NO_GENOTYPE),
        (FRACTION, f"is a fractional dosage. {DOSAGE_CURE}"),
    ):
        if (used & (kinds == kind)).any():
            cells.refuse(cells.look_up(kinds == kind), complaint)
    if not (used & (kinds == LETTERS)).any():
        return _from_numbers(cells, kinds, used, snps, samples)

    if (is_number := used & np.isin(kinds, (1, 2))).any():
        has_letters = np.asarray(cells.look_up(kinds == LETTERS).any(axis=0))
        cells.refuse(
            cells.look_up(is_number) & has_letters, "is a number among letters. Correct it."
        )
        return _from_both(cells, has_letters, snps, samples)
    spelled = zip(_spelled(cells.texts, shorthand), used, strict=True)
    numbers, names = allele_numbers([pair if is_used else None for pair, is_used in spelled])
    first = cells.look_up(numbers[:, 0])
    are_single = all(
        len(text) == 1 for text in cells.texts.at(np.flatnonzero(used & (kinds == LETTERS)))
    )
    if are_single and (stems := _paired_names(snps.index)):
        return from_alleles(
            first[:, 0::2], first[:, 1::2], names, snps[::2].set_axis(stems), samples
        )
    return from_alleles(first, cells.look_up(numbers[:, 1]), names, snps, samples)


def _from_both(
    cells: Table, has_letters: BoolArray, snps: pd.DataFrame, samples: pd.DataFrame
) -> Genotypes:
    """Read the columns of letters and those of numbers apart, and put them back in order."""
    snps = snps.assign(order=range(len(snps)))
    parts = [
        call_cells(cells.take(columns=part), snps[part], samples)
        for part in (has_letters, ~has_letters)
    ]
    snps = pd.concat([part.snps for part in parts])
    order = np.argsort(snps.pop("order").to_numpy())
    return Genotypes(np.concatenate([part.packed for part in parts]), snps, samples).take(
        snps=order
    )


def _paired_names(names: pd.Index) -> list[str] | None:
    """Return the SNPs' names if each allele has a column: rs7_1 and rs7_2, or rs7 and rs7.1."""
    ending = re.compile(r"(?i)(?:[._ -](?:a|allele)?[12]|[._ -]?[ab])$")
    stems = []
    for first, second in zip(names[0::2], names[1::2], strict=False):
        short = ending.sub("", second)
        if second not in ("", first) and short not in (first, ending.sub("", first)):
            return None
        stems.append(first if second in ("", first) else short)
    return stems if len(names) == 2 * len(stems) else None


def _from_numbers(
    cells: Table, kinds: np.ndarray, used: BoolArray, snps: pd.DataFrame, samples: pd.DataFrame
) -> Genotypes:
    numbers = cells.texts.numbers
    call_of = np.where(kinds <= 2, kinds, -1).astype(np.int8)
    codes = sorted({int(number) for number in numbers[used & (kinds == CODE)]})
    if codes == [-1] and 2 not in numbers[used] and _is_centred(cells):
        log.warning(
            "Read the -1, 0 and 1 of %s as 0, 1 and 2, as their counts suggest.", cells.path.name
        )
        call_of = np.where(kinds <= CODE, np.nan_to_num(numbers) + 1, -1).astype(np.int8)
    elif codes:
        log.info("Took %s for a missing call.", listing(codes))
    return Genotypes(pack(cells.look_up(call_of).T), complete_snps(snps), samples)


def _is_centred(cells: Table) -> bool:
    """Whether -1, beside only 0 and 1, is a homozygote, and not a missing call."""
    counts = (cells.look_up(cells.texts.numbers == n).sum(axis=0) for n in (-1, 0, 1))
    return minus_one_is_homozygote(*counts)


def string_calls(table: Table) -> Genotypes | None:
    """Read BLUPF90's layout, an id and a digit a SNP with nothing between, if this is that."""
    if table.shape[1] != 2:
        return None
    table = table if table.texts.one(table.codes[0, 1])[:1].isdigit() else table.with_header()
    strings = table.text(columns=-1)
    lengths = np.array([len(text) for text in strings], np.intp)
    if not len(strings) or table.shape[1] != 2 or not re.fullmatch(r"[\d.]{3,}", strings[0]):
        return None
    if re.fullmatch(r"\d\.\d+", strings[0]):
        return None
    if "." in strings[0]:
        raise InputError(f"{table.path} has fractional dosages. {DOSAGE_CURE}")
    n_snps = int(np.bincount(lengths).argmax())
    if (lengths != n_snps).any():
        row = int(np.argmax(lengths != n_snps))
        raise InputError(
            f"{table.path}, line {table.lines[row]} has {counted(lengths[row], 'call')}, but most "
            f"have {n_snps:,}. It is cut short, or a spreadsheet has dropped its leading zeros."
        )
    call_of = np.full(256, -2, np.int8)
    call_of[list(b"01259")] = 0, 1, 2, -1, -1
    digits = np.frombuffer("".join(strings).encode("ascii", "replace"), np.uint8)
    calls = call_of[digits].reshape(len(strings), n_snps)
    if calls.min() < -1:
        row, snp = divmod(int(calls.argmin()), n_snps)
        raise InputError(
            f"{table.path}, line {table.lines[row]}: call {snp + 1:,} is {strings[row][snp]!r}. "
            "Calls must be 0, 1 or 2, or 5 where missing."
        )
    snps = complete_snps(pd.DataFrame(index=numbered_snps(n_snps)))
    return Genotypes(pack(calls.T), snps, pd.DataFrame(index=table.ids(0)))
