"""The Genotypes class."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from antloci._kernels import genotypes as kernels
from antloci._kernels.base import Context
from antloci.core.checks import check_memory
from antloci.core.errors import InputError, counted
from antloci.core.types import AnyArray, FilePath, IntArray
from antloci.data.genotypes.calls import Calls, number_array, whole_calls
from antloci.data.genotypes.filters import Region, SnpFilter
from antloci.data.genotypes.snps import complete_snps, with_distinct_ids

Packed: TypeAlias = NDArray[np.uint8]

CALLS_PER_BLOCK = 2**24
ROW_NUMBERS = "row"  # the name of a samples' index that holds no ids
DOSAGE_CURE = "Dosages cannot be used: turn them into calls first, as plink2 --make-bed does."


def pack(calls: Calls) -> Packed:
    """Pack calls that are laid out SNPs x samples."""
    return kernels.pack(np.asarray(calls, np.int8))


def pack_phase(first_haplotype: AnyArray) -> Packed:
    """Pack SNPs x samples of whether the first haplotype carries the counted allele."""
    return np.ascontiguousarray(np.packbits(first_haplotype, axis=1, bitorder="little"))


def runs(n_snps: int, n_samples: int, calls: int = CALLS_PER_BLOCK) -> list[slice]:
    """Cut SNPs into at least one run, each of about so many calls."""
    step = max(1, calls // max(1, n_samples))
    return [slice(start, start + step) for start in range(0, max(1, n_snps), step)]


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
        Indexed by id, with any phenotypes and covariates. From PLINK and VCF files, `sex` is 1 for
        male and 2 for female, and `status` is 0 for a control and 1 for a case.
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
        _check_frames(self.snps, self.samples)
        for name, bits, per_byte in (("packed", self.packed, 4), ("phase", self.phase, 8)):
            shape = (self.n_snps, -(-self.n_samples // per_byte))
            if (bits is not None or name == "packed") and not (
                isinstance(bits, np.ndarray)
                and bits.shape == shape
                and bits.dtype == np.uint8
                and bits.flags.c_contiguous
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
        values = number_array("Genotypes", calls)
        if values.ndim != 2:
            raise InputError(
                f"Genotypes must have samples in rows and SNPs in columns, not the shape "
                f"{values.shape}."
            )
        if snps is None:
            snps = pd.DataFrame(index=range(values.shape[1]))
        if samples is None:
            samples = pd.DataFrame(index=pd.RangeIndex(len(values), name=ROW_NUMBERS))
        _check_frames(snps, samples)
        if values.shape != (len(samples), len(snps)):
            raise InputError(
                f"The calls are {values.shape[0]:,} x {values.shape[1]:,}, but there are "
                f"{counted(len(samples), 'sample')} and {counted(len(snps), 'SNP')}."
            )
        packed = np.empty((len(snps), -(-len(samples) // 4)), np.uint8)
        for run in runs(len(snps), len(samples), CALLS_PER_BLOCK // 8):
            packed[run] = pack(_checked_calls(values[:, run], snps.index[run], samples.index).T)
        return cls(packed, with_distinct_ids(complete_snps(snps)), samples)

    @classmethod
    def from_haplotypes(
        cls,
        haplotypes: ArrayLike,
        snps: pd.DataFrame | None = None,
        samples: pd.DataFrame | None = None,
    ) -> Genotypes:
        """Pack phased data: samples x SNPs x 2 alleles of 0 and 1, with -1 where missing."""
        alleles = number_array("Haplotypes", haplotypes)
        missing = (alleles == -1) | np.isnan(alleles)
        carried = alleles == 1
        if alleles.shape[2:] != (2,) or not (missing | carried | (alleles == 0)).all():
            raise InputError("Haplotypes must be samples x SNPs x 2, of 0 and 1, or -1 if missing.")
        calls = np.add(carried[..., 0], carried[..., 1], dtype=np.int8)
        calls[missing[..., 0] | missing[..., 1]] = -1
        return replace(cls.from_calls(calls, snps, samples), phase=pack_phase(carried[..., 0].T))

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
        rows = snps if isinstance(snps, slice) else _chosen(snps, self.snps.index, "SNP")
        return kernels.unpack(np.ascontiguousarray(self.packed[rows]), self.n_samples)

    def blocks(self) -> list[slice]:
        """Cut the SNPs into runs that are small enough to unpack."""
        return runs(self.n_snps, self.n_samples)

    def counts(self, samples: ArrayLike | None = None) -> IntArray:
        """For each SNP, how many samples have 0, 1 and 2 copies, and how many are missing.

        `samples` chooses those to count, as in `take`.
        """
        # A missing call packs as the lower bit alone, and two copies as no bit.
        marks = np.full((1, self.n_samples), 2, np.int8)
        marks[0, slice(None) if samples is None else _chosen(samples, self.samples.index)] = -1
        return kernels.count_calls(Context(), self.packed, pack(marks)[0])

    def take(self, samples: ArrayLike | None = None, snps: ArrayLike | None = None) -> Genotypes:
        """Keep some samples and SNPs: by number, by mask, or by id if the ids are text.

        Examples
        --------
        >>> Genotypes.from_calls([[0, 1], [2, -1]]).take(samples=[1]).calls.tolist()
        [[2, -1]]
        """
        kept = self
        if snps is not None:
            rows = _chosen(snps, self.snps.index, "SNP")
            phase = None if self.phase is None else self.phase[rows]
            kept = replace(self, packed=self.packed[rows], snps=self.snps.iloc[rows], phase=phase)
        if samples is None:
            return kept
        chosen = _chosen(samples, self.samples.index)
        if (phase := kept.phase) is not None:
            bits = (np.unpackbits(phase[run], axis=1, bitorder="little") for run in kept.blocks())
            phase = np.concatenate([pack_phase(block.take(chosen, axis=1)) for block in bits])
        packed = kernels.take_samples(kept.packed, chosen)
        return replace(kept, packed=packed, samples=self.samples.iloc[chosen], phase=phase)

    def filter(
        self, *, min_maf: float = 0.0, max_missing: float = 1.0, region: Region = None
    ) -> Genotypes:
        """Keep the SNPs that pass, and log how many did not.

        Parameters
        ----------
        min_maf
            The least frequency of the rarer allele.
        max_missing
            The largest share of missing calls.
        region
            A chromosome, a span such as "20:1000000-1500000" with both ends, or a list of these.

        Examples
        --------
        >>> Genotypes.from_calls([[0, 1], [0, 2]]).filter(min_maf=0.05).calls.tolist()
        [[1], [2]]
        """
        snp_filter = SnpFilter(min_maf, max_missing, region)
        kept = self.take(snps=snp_filter.choose(self.snps, self.counts))
        snp_filter.report(kept.n_snps)
        return kept

    def write_bed(self, path: FilePath) -> Path:
        """Write PLINK's bed, bim and fam files, with any sex and status. Returns the bed's path."""
        from antloci.data.genotype_files.write import write_bed

        return write_bed(self, path)

    def __getitem__(self, samples: Any) -> Genotypes:
        """Keep some samples, as scikit-learn's splitters do."""
        if isinstance(samples, tuple) and len(samples) == 2 and samples[1] is Ellipsis:
            samples = samples[0]
        if isinstance(samples, tuple):
            raise InputError("Choose both samples and SNPs with take(samples, snps).")
        return self.take(np.arange(len(self))[samples] if isinstance(samples, slice) else samples)

    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn:
        # Otherwise numpy would index without end, or the ids would be lost unseen.
        raise InputError("Genotypes are not an array. Pass their .calls, or a column of .samples.")

    __iter__ = None

    def __len__(self) -> int:
        return self.n_samples

    def __repr__(self) -> str:
        return f"Genotypes({counted(self.n_samples, 'sample')}, {counted(self.n_snps, 'SNP')})"


def _check_frames(snps: object, samples: object) -> None:
    if not (isinstance(snps, pd.DataFrame) and isinstance(samples, pd.DataFrame)):
        raise InputError("snps and samples must be DataFrames, indexed by id.")


def _checked_calls(values: AnyArray, snps: pd.Index, samples: pd.Index) -> Calls:
    if (calls := whole_calls(values, 2)) is not None:
        return calls
    row, column = np.argwhere(~(np.isin(values, (-1, 0, 1, 2)) | np.isnan(values)))[0]
    value = values[row, column]
    cure = DOSAGE_CURE if 0 < value < 2 else "Write -1 or NaN where a call is missing."
    raise InputError(
        f"Genotypes must be 0, 1 or 2, but sample {samples[row]} has {value:g} at SNP "
        f"{snps[column]}. {cure}"
    )


def _chosen(choice: ArrayLike, ids: pd.Index, noun: str = "sample") -> NDArray[np.int64]:
    """Return the numbers of the rows that a mask, numbers or ids choose."""
    try:
        wanted = np.atleast_1d(choice)
        if wanted.dtype.kind in "OUT" and wanted.ndim == 1:
            numbers = ids.get_indexer_for(pd.Index(wanted))
            if (unknown := ~pd.Index(wanted).isin(ids)).any():
                raise IndexError(f"there is no {wanted[unknown][0]}")
        elif wanted.dtype.kind in "iub" and wanted.ndim == 1:
            numbers = np.arange(len(ids))[wanted]
        elif wanted.size:
            raise IndexError("give one list of whole numbers, ids, or True and False")
        else:
            numbers = np.empty(0, np.int64)
    except (IndexError, TypeError, ValueError) as error:
        raise InputError(f"Cannot choose among {counted(len(ids), noun)}: {error}.") from None
    return np.ascontiguousarray(numbers, np.int64)
