"""VCF and BCF files."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from antloci.core.errors import InputError, counted
from antloci.core.types import AnyArray, BoolArray
from antloci.data.genotypes import Genotypes, pack
from antloci.data.genotypes.letters import report_multiallelic
from antloci.data.genotypes.packed import CALLS_PER_BLOCK, DOSAGE_CURE, pack_phase
from antloci.data.genotypes.snps import UNKNOWN_SNP, chromosome_keys
from antloci.data.samples.sex import FEMALE, MALE
from antloci.data.table.files import opened

log = logging.getLogger(__name__)

ABSENT = -2  # cyvcf2's second allele of a haploid call; a missing allele is -1
MOST_SITES_PER_BLOCK = 50_000
BGZF_START = b"\x1f\x8b\x08\x04"
BGZF_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")


@dataclass
class _Tally:
    """What is learnt across the blocks."""

    haploid_on_x: BoolArray
    diploid_on_x: BoolArray
    n_haploid: int = 0
    multiallelic: list[str] = field(default_factory=list)


def is_vcf(path: Path) -> bool:
    with opened(path) as file:
        return file.read(32).startswith((b"##fileformat=VCF", b"BCF\x02"))


def read_vcf(path: Path) -> Iterator[Genotypes]:
    """Yield runs of SNPs, counting the ALT allele. The last run has the samples' sex, if known."""
    vcf, ids = _open(path)
    try:
        samples = pd.DataFrame(index=pd.Index(ids))
        if samples.index.empty:
            raise InputError(f"{path} lists sites, but has no samples.")
        tally = _Tally(np.zeros(len(samples), bool), np.zeros(len(samples), bool))
        size = min(MOST_SITES_PER_BLOCK, 1 + CALLS_PER_BLOCK // 8 // len(samples))
        alleles = np.empty((size, len(samples), 3), np.int16)
        sites: list[tuple[Any, ...]] = []
        has_phase_sets = False
        for site, calls, is_in_set in _biallelic_sites(vcf, path, tally):
            if calls.shape[1] == 2:  # No sample has a second allele.
                calls = np.insert(calls, 1, ABSENT, axis=1)
            alleles[len(sites)] = calls
            sites.append(site)
            has_phase_sets |= is_in_set
            if len(sites) == size:
                yield _block(path, sites, alleles, samples, tally, has_phase_sets)
                sites = []
    finally:
        vcf.close()
    last = _block(path, sites, alleles[: len(sites)], samples, tally, has_phase_sets)
    report_multiallelic(tally.multiallelic)
    if tally.n_haploid:
        log.info("Read %s as homozygous.", counted(tally.n_haploid, "haploid call"))
    if tally.haploid_on_x.any():
        # Males are diploid where X pairs with Y, so one haploid call settles it.
        samples["sex"] = np.select([tally.haploid_on_x, tally.diploid_on_x], [MALE, FEMALE], np.nan)
        males = counted(int(tally.haploid_on_x.sum()), "sample")
        log.info("Took %s with haploid calls on X for males.", males)
    yield last


def _open(path: Path) -> tuple[Any, list[str]]:
    """Return the open file and its samples."""
    try:
        import cyvcf2
    except ImportError:
        raise InputError(
            f"Reading {path} needs cyvcf2. Convert it with plink2 --make-bed."
        ) from None
    with path.open("rb") as file:
        start = file.read(16)
        file.seek(max(0, path.stat().st_size - len(BGZF_END)))
        if start.startswith(BGZF_START) and b"BC" in start and file.read() != BGZF_END:
            raise InputError(f"{path} is cut short or damaged. Copy or download it again.")
    cyvcf2.cyvcf2.set_htslib_log_level(0)
    try:
        # An absolute path cannot be taken for a URL.
        vcf = cyvcf2.VCF(str(path.absolute()))
        return vcf, vcf.samples
    except Exception:  # cyvcf2 raises nothing more exact.
        raise InputError(
            f"{path} does not have a valid VCF header. It must be UTF-8 text that starts with "
            "##fileformat, and has a #CHROM line with tabs between its fields and no sample twice."
        ) from None


def _biallelic_sites(
    vcf: Any, path: Path, tally: _Tally
) -> Iterator[tuple[tuple[Any, ...], AnyArray, bool]]:
    """Yield each site's fields, its samples x (alleles, phased), and whether it has phase sets."""
    place = "its header"
    try:
        for variant in vcf:
            if not variant.CHROM:  # an empty line
                continue
            place = f"{variant.CHROM}:{variant.POS}"
            alternatives, keys = variant.ALT, variant.FORMAT
            if len(alternatives) > 1:
                tally.multiallelic.append(variant.ID or place)
                continue
            if "GT" not in keys:
                cure = DOSAGE_CURE if {"DS", "GP"} & set(keys) else "The file may be cut short."
                raise InputError(f"{path} has no genotypes (GT) at {place}. {cure}")
            calls = variant.genotype.array()
            if calls.shape[1] > 3:
                raise InputError(f"{path} has polyploid calls at {place}; only diploids are read.")
            site = (
                *(variant.ID or ".", variant.CHROM, variant.POS, _distance(variant.INFO.get("CM"))),
                *("".join(alternatives), variant.REF),
            )
            yield site, calls, "PS" in keys
    except (InputError, MemoryError):
        raise
    except Exception:
        raise InputError(
            f"{path} is cut short, or has an empty or invalid line, after {place}."
        ) from None


def _distance(centimorgans: object) -> float:
    try:
        return float(f"{float(centimorgans):.7g}")  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return 0.0


def _block(
    path: Path,
    sites: list[tuple[Any, ...]],
    alleles: AnyArray,
    samples: pd.DataFrame,
    tally: _Tally,
    has_phase_sets: bool,
) -> Genotypes:
    snps = pd.DataFrame(sites, columns=["id", *UNKNOWN_SNP]).set_index("id")
    first, second, is_phased = (np.ascontiguousarray(alleles[..., part]) for part in range(3))
    if (wrong := (np.maximum(first, second) > 1).any(axis=1)).any():
        _, chromosome, position, *_ = sites[np.argmax(wrong)]
        raise InputError(
            f"{path} calls an allele at {chromosome}:{position} that ALT does not list."
        )
    haploid = (second == ABSENT) & (first >= 0)
    np.copyto(second, first, where=haploid)
    calls = np.where((first | second) < 0, np.int8(-1), (first + second).astype(np.int8))
    tally.n_haploid += int(np.count_nonzero(haploid))
    on_x = np.isin(chromosome_keys(snps["chromosome"]), ["X", "23"])
    tally.haploid_on_x |= haploid[on_x].any(axis=0)
    tally.diploid_on_x |= (calls[on_x] >= 0).any(axis=0)
    # Phase within sets, from sequencing reads, says nothing about SNPs in different sets.
    has_phase = not has_phase_sets and not ((calls == 1) & (is_phased == 0)).any()
    return Genotypes(
        pack(calls), snps, samples, pack_phase(first == 1) if has_phase else None, (path,)
    )
