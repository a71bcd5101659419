"""Genotypes that are written as their two alleles, and the calls that they give."""

import logging
import re
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from antloci.core.errors import counted, listing
from antloci.core.types import IntArray
from antloci.data.genotypes.packed import CALLS_PER_BLOCK, Genotypes, pack, runs
from antloci.data.genotypes.snps import complete_snps
from antloci.data.table import MISSING

log = logging.getLogger(__name__)

Alleles: TypeAlias = tuple[str, str]
NO_CALL: Alleles = ("", "")
NO_ALLELE = frozenset({"", "0", "N", "-", ".", "?"})
NO_CALL_WORDS = MISSING | {
    "0",
    "N",
    "-1",
    "-9",
    "NC",
    "NOCALL",
    "NO CALL",
    "---",
    "XX",
    "UNDETERMINED",
}
ALLELE = r"[ACGT]+|[BID0-4N.?-]|DEL|INS"
PAIR = re.compile(rf"({ALLELE})\s*[/|:_ ]\s*({ALLELE})|([ACGTBIDN0?-])([ACGTBIDN0?-])")
# One letter for a genotype: IUPAC's codes for two bases, and H for a heterozygote of A and B.
SINGLE_LETTERS = {letter: (letter, letter) for letter in "ACGTB"} | {
    letter: (pair[0], pair[1])
    for letter, pair in zip("RYSWKMH", ("AG", "CT", "CG", "AT", "GT", "AC", "AB"), strict=True)
}
DIGIT_PAIRS = {f"{first}{second}": (first, second) for first in "12" for second in "12"}


def spelled_alleles(texts: Iterable[str], shorthand: dict[str, Alleles]) -> list[Alleles | None]:
    """Return each text's alleles: NO_CALL if either is missing, and None if it is no genotype."""
    upper = [text.strip().upper() for text in texts]
    # 0/1 is written as in a VCF file; beside letters, or 1 and 2, a 0 is PLINK's missing allele.
    is_vcf = any(text in ("0/1", "0|1", "1/0", "1|0") for text in upper)
    absent = NO_ALLELE - {"0"} if is_vcf else NO_ALLELE

    def alleles(text: str) -> Alleles | None:
        if text in NO_CALL_WORDS:
            return NO_CALL
        if not (match := PAIR.fullmatch(text)):
            return shorthand.get(text)
        first, second = match[1] or match[3], match[2] or match[4]
        if match[1] and (first == "-") != (second == "-") and not absent >= {first, second}:
            return first, second  # -/A: a deletion
        return NO_CALL if first in absent or second in absent else (first, second)

    return list(map(alleles, upper))


def allele_numbers(spelled: Sequence[Alleles | None]) -> tuple[IntArray, list[str]]:
    """Return texts x 2 numbers, and the alleles that they stand for. Allele 0 is missing."""
    pairs = [pair or NO_CALL for pair in spelled]
    names = sorted({"", *(allele for pair in pairs for allele in pair)})
    numbers = {name: number for number, name in enumerate(names)}
    flat = [numbers[allele] for pair in pairs for allele in pair]
    return np.array(flat, np.min_scalar_type(len(names))).reshape(-1, 2), names


def from_alleles(
    first: IntArray, second: IntArray, names: list[str], snps: pd.DataFrame, samples: pd.DataFrame
) -> Genotypes:
    """Pack samples x SNPs of alleles, numbered in the order of `names`, whose first is missing.

    The rarer allele is counted, or of two as common the later in the alphabet. Alleles named only
    A and B, or 0 and 1, already say which to count. A SNP with more than two is left out.
    """
    n_snps = len(snps)
    packed = np.empty((n_snps, -(-len(samples) // 4)), np.uint8)
    low, high, minor = (np.zeros(n_snps, first.dtype) for _ in range(3))
    biallelic = np.ones(n_snps, bool)
    for run in runs(n_snps, len(samples), CALLS_PER_BLOCK // 8):
        called = (first[:, run] != 0) & (second[:, run] != 0)
        one, two = first[:, run] * called, second[:, run] * called
        high[run] = np.maximum(one, two).max(axis=0, initial=0)
        low[run] = np.where(called, np.minimum(one, two), high[run]).min(
            axis=0, initial=len(names) - 1
        )
        highs = np.add(one == high[run], two == high[run], dtype=np.int8)
        is_known = ((one == low[run]) | (one == high[run])) & (
            (two == low[run]) | (two == high[run])
        )
        biallelic[run] = (is_known | ~called).all(axis=0)
        minor[run] = np.where(
            (highs * called).sum(axis=0) <= called.sum(axis=0), high[run], low[run]
        )
    other = np.where(minor == high, low, high)
    minor[low == high] = 0
    seen = np.setdiff1d(np.union1d(low, high), [0])
    if [names[number] for number in seen] in (["A", "B"], ["0", "1"]):
        other[:], minor[:] = seen
    for run in runs(n_snps, len(samples), CALLS_PER_BLOCK // 8):
        calls = np.add(first[:, run] == minor[run], second[:, run] == minor[run], dtype=np.int8)
        calls[(first[:, run] == 0) | (second[:, run] == 0)] = -1
        packed[run] = pack(calls.T)
    letters = np.array(names, object)
    snps = complete_snps(snps.assign(counted_allele=letters[minor], other_allele=letters[other]))
    report_multiallelic(snps.index[~biallelic].tolist())
    return Genotypes(packed[biallelic], snps[biallelic], samples)


def report_multiallelic(ids: list[str]) -> None:
    if ids:
        sites = counted(len(ids), "multiallelic SNP")
        log.info("Left out %s, with more than two alleles: %s.", sites, listing(ids, 3))
