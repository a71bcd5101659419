"""Genotypes at two bits a call."""

from __future__ import annotations

import logging
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from antloci.core.checks import check_memory
from antloci.core.errors import InputError, counted
from antloci.core.types import AnyArray, IntArray

log = logging.getLogger(__name__)

Calls: TypeAlias = NDArray[np.int8]
Packed: TypeAlias = NDArray[np.uint8]

# PLINK's two-bit codes 0 to 3, as copies of the counted allele.
CALL_OF_CODE = np.array([2, -1, 1, 0], np.int8)
CODE_OF_CALL = np.array([3, 2, 0, 1], np.uint8)
CALLS_OF_BYTE = CALL_OF_CODE[np.arange(256)[:, None] >> np.arange(0, 8, 2) & 3]
CALLS_PER_BLOCK = 2**24
UNKNOWN_SNP: dict[str, str | float] = {
    "chromosome": "0",
    "position": 0,
    "centimorgans": 0.0,
    "counted_allele": "",
    "other_allele": "",
}


def pack(calls: Calls) -> Packed:
    """Pack calls that are laid out SNPs x samples."""
    codes = np.zeros((calls.shape[0], -(-calls.shape[1] // 4) * 4), np.uint8)
    codes[:, : calls.shape[1]] = CODE_OF_CALL[calls]
    return np.asarray(
        codes[:, 0::4] | codes[:, 1::4] << 2 | codes[:, 2::4] << 4 | codes[:, 3::4] << 6
    )


@dataclass(frozen=True, repr=False, eq=False)
class Genotypes:
    """Biallelic genotypes, with what is known of their SNPs and samples.

    Attributes
    ----------
    packed
        A row a SNP, four samples a byte, as in a PLINK bed file.
    snps
        Indexed by id: `chromosome` (text; "0" is unknown), `position` (0 is unknown),
        `centimorgans`, `counted_allele` and `other_allele`.
    samples
        Indexed by id, with any phenotypes and covariates. `sex` is 1 for male and 2 for female.
    phase
        Only if every call is phased: a row a SNP and a bit a sample, lowest bit first, set where
        the first haplotype carries the counted allele.
    sources
        The files that were read.
    """

    packed: Packed
    snps: pd.DataFrame
    samples: pd.DataFrame
    phase: Packed | None = None
    sources: tuple[Path, ...] = field(default=())

    def __post_init__(self) -> None:
        for name, bits, per_byte in (("packed", self.packed, 4), ("phase", self.phase, 8)):
            shape = (self.n_snps, -(-self.n_samples // per_byte))
            if bits is not None and not (
                bits.shape == shape and bits.dtype == np.uint8 and bits.flags.c_contiguous
            ):
                raise InputError(f"{name} must be contiguous bytes of shape {shape}.")

    @classmethod
    def from_calls(
        cls,
        calls: ArrayLike,
        snps: pd.DataFrame | None = None,
        samples: pd.DataFrame | None = None,
    ) -> Genotypes:
        """Pack samples x SNPs of 0, 1 and 2, with -1 or NaN where missing.

        Examples
        --------
        >>> Genotypes.from_calls([[0, 1], [2, -1]]).calls.tolist()
        [[0, 1], [2, -1]]
        """
        values = np.asarray(calls)
        if values.ndim != 2 or values.dtype.kind not in "iufb":
            raise InputError("Genotypes must be numbers, with samples in rows and SNPs in columns.")
        known = np.where(np.isnan(values), -1, values) if values.dtype.kind == "f" else values
        if not np.isin(known, (-1, 0, 1, 2)).all():
            raise InputError("Genotypes must be 0, 1 or 2, or -1 where missing.")
        snps = pd.DataFrame(index=range(values.shape[1])) if snps is None else snps
        return cls(
            np.ascontiguousarray(pack(known.astype(np.int8).T)),
            snps.assign(**{name: value for name, value in UNKNOWN_SNP.items() if name not in snps}),
            pd.DataFrame(index=range(values.shape[0])) if samples is None else samples,
        )

    @classmethod
    def from_haplotypes(
        cls,
        haplotypes: ArrayLike,
        snps: pd.DataFrame | None = None,
        samples: pd.DataFrame | None = None,
    ) -> Genotypes:
        """Pack phased data: samples x SNPs x 2 alleles of 0 and 1, with -1 where missing."""
        alleles = np.asarray(haplotypes)
        if alleles.ndim != 3 or alleles.shape[2] != 2 or not np.isin(alleles, (-1, 0, 1)).all():
            raise InputError("Haplotypes must be samples x SNPs x 2, of 0 and 1, or -1 if missing.")
        calls = np.where((alleles < 0).any(axis=2), -1, alleles.sum(axis=2))
        phase = np.packbits(alleles[:, :, 0].T == 1, axis=1, bitorder="little")
        return replace(cls.from_calls(calls, snps, samples), phase=np.ascontiguousarray(phase))

    @property
    def n_samples(self) -> int:
        return len(self.samples)

    @property
    def n_snps(self) -> int:
        return len(self.snps)

    @property
    def shape(self) -> tuple[int, int]:
        return self.n_samples, self.n_snps

    @property
    def calls(self) -> Calls:
        """Samples x SNPs: copies of the counted allele, or -1. Unpacked anew on each use."""
        check_memory("Unpacking", self.n_samples * self.n_snps, "Use block() on fewer SNPs.")
        return self.block(slice(None)).T

    def block(self, snps: slice | AnyArray | list[int]) -> Calls:
        """Unpack some SNPs, by number, as SNPs x samples."""
        rows = self.packed[snps]
        words = CALLS_OF_BYTE.view(np.int32)[:, 0][rows]
        return np.ascontiguousarray(words.view(np.int8)[:, : self.n_samples])

    def counts(self) -> IntArray:
        """For each SNP, how many samples have 0, 1 and 2 copies, and how many are missing."""
        return np.concatenate(
            [
                np.stack([(calls == call).sum(axis=1) for call in (0, 1, 2, -1)], axis=1)
                for calls in map(self.block, self.blocks())
            ]
        )

    def blocks(self) -> list[slice]:
        """Cut the SNPs into runs that are small enough to unpack."""
        step = max(1, CALLS_PER_BLOCK // max(1, self.n_samples))
        return [slice(start, start + step) for start in range(0, max(1, self.n_snps), step)]

    def take(self, samples: AnyArray | None = None, snps: AnyArray | None = None) -> Genotypes:
        """Keep some samples and SNPs, by number or by mask."""
        kept = self
        if snps is not None:
            phase = None if self.phase is None else self.phase[snps]
            kept = replace(self, packed=self.packed[snps], snps=self.snps.iloc[snps], phase=phase)
        if samples is None:
            return kept
        packed = np.concatenate([pack(kept.block(run)[:, samples]) for run in kept.blocks()])
        phase = kept.phase
        if phase is not None:
            bits = np.unpackbits(phase, axis=1, count=self.n_samples, bitorder="little")
            phase = np.ascontiguousarray(np.packbits(bits[:, samples], axis=1, bitorder="little"))
        return replace(kept, packed=packed, samples=self.samples.iloc[samples], phase=phase)

    def __len__(self) -> int:
        return self.n_samples

    def __repr__(self) -> str:
        return f"Genotypes({counted(self.n_samples, 'sample')}, {counted(self.n_snps, 'SNP')})"


GenotypeData: TypeAlias = Genotypes | pd.DataFrame | ArrayLike


def as_genotypes(data: GenotypeData) -> Genotypes:
    """Accept a Genotypes, a DataFrame (SNPs named by column) or an array (named by number)."""
    if isinstance(data, Genotypes):
        return data
    if isinstance(data, pd.DataFrame):
        return Genotypes.from_calls(
            data.to_numpy(np.float32, na_value=np.nan),
            pd.DataFrame(index=data.columns),
            pd.DataFrame(index=data.index),
        )
    return Genotypes.from_calls(data)
