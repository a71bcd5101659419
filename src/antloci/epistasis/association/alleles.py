"""Which allele is counted, and how genotypes are coded."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from antloci.core.checks import check_choice
from antloci.core.errors import InputError, listing, suggestion
from antloci.core.types import BoolArray, IntArray
from antloci.data.genotypes import Genotypes, pack

Allele: TypeAlias = str | Mapping[Hashable, str] | pd.Series
SnpNames: TypeAlias = Hashable | Iterable[Hashable]

RULES = ("counted", "other", "minor", "major")
# What a call of 0, 1, 2 or -1 becomes.
SWAPPED = np.array([2, 1, 0, -1], np.int8)
BINARY = {
    "dominant": np.array([0, 1, 1, -1], np.int8),
    "recessive": np.array([0, 0, 1, -1], np.int8),
}


def snp_numbers(genotypes: Genotypes, snps: SnpNames, role: str = "snps") -> IntArray:
    """Return the places of one SNP or several, named as the genotypes name them."""
    names = list(snps) if np.iterable(snps) and not isinstance(snps, str) else [snps]
    if not names or not all(isinstance(name, Hashable) for name in names):
        raise InputError(f"{role} must be a list of one or more SNPs' names.")
    index = genotypes.snps.index
    numbers = index.get_indexer(pd.Index(names, dtype=object, tupleize_cols=False))
    if unknown := [name for name, number in zip(names, numbers, strict=True) if number < 0]:
        hint = suggestion(unknown[0], index[:20_000])
        raise InputError(f"{role}: the genotypes have no SNP {listing(unknown)}. {hint}")
    return numbers


def counting(genotypes: Genotypes, allele: Allele) -> Genotypes:
    """Return the genotypes as copies of the allele that the user chose."""
    snps = genotypes.snps
    if isinstance(allele, Mapping | pd.Series):
        wanted = pd.Series(allele, dtype=object).astype(str)
        wanted = wanted[~wanted.index.duplicated()].reindex(snps.index)
        if wanted.isna().all():
            raise InputError("allele names none of the SNPs that are tested.")
        swap = (wanted == snps["other_allele"]).to_numpy()
        if len(wrong := snps[wanted.notna() & ~swap & (wanted != snps["counted_allele"])]):
            raise InputError(
                f"allele: {wrong.index[0]} has no allele {wanted[wrong.index[0]]!r}; it has "
                f"{wrong['counted_allele'].iloc[0]!r} and {wrong['other_allele'].iloc[0]!r}."
            )
    elif check_choice("allele", allele, RULES) in ("minor", "major"):
        none, _, two, _ = genotypes.counts().T
        swap = two > none if allele == "minor" else two < none
    else:
        swap = np.full(len(snps), allele == "other")
    return swap_alleles(genotypes, swap)


def swap_alleles(genotypes: Genotypes, swap: BoolArray) -> Genotypes:
    if not swap.any():
        return genotypes
    snps, rows = genotypes.snps, swap[:, None]
    counted, other = snps["counted_allele"], snps["other_allele"]
    return replace(
        genotypes,
        packed=np.where(rows, recoded(genotypes, SWAPPED).packed, genotypes.packed),
        phase=None if genotypes.phase is None else genotypes.phase ^ (rows * np.uint8(255)),
        snps=snps.assign(
            counted_allele=counted.mask(swap, other), other_allele=other.mask(swap, counted)
        ),
    )


def recoded(genotypes: Genotypes, new_calls: IntArray) -> Genotypes:
    """Replace each call by its entry in `new_calls`, a byte at a time."""
    every_byte = Genotypes(
        np.arange(256, dtype=np.uint8)[None],
        genotypes.snps.iloc[:1],
        pd.DataFrame(index=range(1024)),
    )
    table = pack(new_calls[every_byte.block(slice(None))].astype(np.int8))[0]
    packed = table[genotypes.packed]
    if spare := -genotypes.n_samples % 4:
        packed[:, -1] &= 255 >> 2 * spare
    return replace(genotypes, packed=packed, phase=None)


def chromosome_copies(genotypes: Genotypes) -> Genotypes:
    """Return phased data with each haplotype as a sample of 0 and 1: first ones, then second."""
    if genotypes.phase is None:
        raise InputError(
            "Haplotypes need phased genotypes, such as a VCF whose calls are all written 0|1, or "
            "Genotypes.from_haplotypes. For unphased calls, use sliding_window or "
            "haplotype_frequencies, which estimate haplotypes."
        )
    parts = []
    for run in genotypes.blocks():
        calls = genotypes.block(run)
        first = np.unpackbits(genotypes.phase[run], axis=1, count=len(genotypes), bitorder="little")
        sides = [
            np.where(calls == 1, side.view(np.int8), calls >> 1) for side in (first, 1 - first)
        ]
        parts.append(pack(np.hstack(sides)))
    return Genotypes(
        np.concatenate(parts), genotypes.snps, pd.DataFrame(index=range(2 * len(genotypes)))
    )


def spellings(snps: pd.DataFrame) -> list[tuple[str, str]]:
    """Return how each SNP's other and counted alleles are written: 0 and 1 if they are unknown."""
    pairs = zip(snps["other_allele"], snps["counted_allele"], strict=True)
    return [(other, counted) if other and counted else ("0", "1") for other, counted in pairs]


def spell(alleles: Sequence[str]) -> str:
    """Write a run of alleles, with a mark between them if any is longer than one letter."""
    return ("" if max(map(len, alleles)) == 1 else "/").join(alleles)
