"""Tell which kind of genotype file a path is, and read it."""

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from antloci.core.checks import check_flag, check_memory
from antloci.core.errors import InputError, counted, listing
from antloci.core.types import FilePath
from antloci.data.genotype_files import plink
from antloci.data.genotype_files.bcf import is_bcf, read_bcf
from antloci.data.genotype_files.final_report import is_final_report, read_final_report
from antloci.data.genotype_files.pgen import read_pgen
from antloci.data.genotype_files.tables import table_genotypes
from antloci.data.genotype_files.vcf import is_vcf, read_vcf
from antloci.data.genotypes import Genotypes
from antloci.data.genotypes.filters import Region, SnpFilter
from antloci.data.genotypes.snps import complete_snps, with_distinct_ids
from antloci.data.samples import columns
from antloci.data.samples.files import with_sample_file
from antloci.data.samples.join import find_column
from antloci.data.samples.status import status_column
from antloci.data.table import header_key, parse_table
from antloci.data.table.files import as_path, joined_text, text_blocks
from antloci.data.table.names import FAMILY_NAMES

log = logging.getLogger(__name__)

# What a prefix may stand for, best first.
SUFFIXES = (".bed", ".pgen", ".bcf", ".vcf.gz", ".vcf", ".ped", ".tped", ".raw")
CONVERTERS = {".lgen": "plink --lfile PREFIX", ".bgen": "plink2 --bgen FILE ref-first"}


def read_genotypes(
    path: FilePath,
    *,
    phenotypes: FilePath | Sequence[FilePath] | None = None,
    status: str | None = None,
    min_maf: float = 0.0,
    max_missing: float = 1.0,
    region: Region = None,
    snps_in_rows: bool | None = None,
    sample_columns: Sequence[str] = (),
    snp_columns: Sequence[str] = (),
) -> Genotypes:
    """Read genotypes from any of the usual files.

    Parameters
    ----------
    path
        PLINK's bed, pgen, ped, tped, raw or traw file, or their prefix; VCF or BCF; an Illumina
        Final Report; a BLUPF90 or AlphaPeel file; or a table of 0, 1 and 2 or of letters.
    phenotypes
        Files whose columns are joined to the samples by id: phenotypes, covariates, eigenvec.
    status
        The column that becomes ``samples["status"]``, if its name does not make that plain.
    min_maf, max_missing, region
        As in `Genotypes.filter`. A bed, pgen or VCF file is filtered as it is read.
    snps_in_rows
        For a table whose names do not show which way round it is.
    sample_columns, snp_columns
        Columns of a table that are not SNPs, and that are, where their names mislead.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> path = pathlib.Path(tempfile.mkdtemp(), "study.csv")
    >>> _ = path.write_text("id,age,rs1\\nann,41,AG\\nbob,37,GG\\n")
    >>> genotypes = read_genotypes(path)
    >>> genotypes.calls.tolist(), genotypes.snps["counted_allele"].tolist()
    ([[1], [0]], ['A'])
    """
    snp_filter = SnpFilter(min_maf, max_missing, region)
    path = _existing(path)
    if not isinstance(status, str | None):
        raise InputError(f"status must name a column, and cannot be {status!r:.60}.")
    if snps_in_rows is not None:
        snps_in_rows = check_flag("snps_in_rows", snps_in_rows)
    phenotype_files = [] if phenotypes is None else list(map(as_path, _listed(phenotypes)))
    not_snps = [*_names("sample_columns", sample_columns), *filter(None, [status])]
    blocks = _blocks(path, snp_filter, snps_in_rows, not_snps, _names("snp_columns", snp_columns))
    genotypes = _with_distinct_samples(_gather(path, blocks, snp_filter), path)
    log.info(
        "Read %s and %s%s from %s.",
        *(counted(genotypes.n_samples, "sample"), counted(genotypes.n_snps, "SNP")),
        *(", phased," if genotypes.phase is not None else "", path.name),
    )
    none, one, two, _ = genotypes.counts().T
    if n_fixed := int(((one == 0) & (np.minimum(none, two) == 0)).sum()):
        log.info("Kept %s, which no test uses.", counted(n_fixed, "monomorphic SNP"))
    status = None if status == "status" else status
    genotypes = _with_status(
        genotypes, status_column(genotypes.samples) if status is None else None
    )
    is_in_file = False
    for file in phenotype_files:
        genotypes, added = with_sample_file(genotypes, file, status=status)
        is_in_file |= header_key(status or "") in map(header_key, added)
    return genotypes if is_in_file else _with_status(genotypes, status)


def _listed(given: object) -> list[object]:
    return list(given) if isinstance(given, list | tuple | pd.Index) else [given]


def _names(argument: str, names: object) -> list[str]:
    listed = _listed(names)
    if not all(isinstance(name, str) for name in listed):
        raise InputError(f"{argument} must name columns, and cannot be {names!r:.60}.")
    return list(map(str, listed))


def _existing(given: FilePath) -> Path:
    path = as_path(given)
    for candidate in (path, *(Path(f"{path}{suffix}") for suffix in SUFFIXES)):
        if os.path.isfile(candidate):  # noqa: PTH113 (Path.is_file raises for a name too long)
            return candidate
    raise InputError(
        f"There is no file {path}, nor one with that prefix and {listing(SUFFIXES, 8)}."
    )


def _blocks(
    path: Path,
    snp_filter: SnpFilter,
    snps_in_rows: bool | None,
    sample_columns: list[str],
    snp_columns: list[str],
) -> Iterable[Genotypes]:
    suffix = Path(path.name.lower().removesuffix(".gz").removesuffix(".bgz")).suffix
    if suffix in CONVERTERS:
        raise InputError(
            f"{path} is in the {suffix[1:]} format, which antloci does not read. "
            f"Convert it with `{CONVERTERS[suffix]} --make-bed`."
        )
    if suffix in (".bed", ".bim", ".fam"):
        return plink.read_bed(path, in_blocks=snp_filter.is_active)
    if suffix in (".pgen", ".pvar", ".psam"):
        return read_pgen(path)
    if suffix in (".ped", ".map"):
        return [plink.read_ped(path)]
    if suffix in (".tped", ".tfam"):
        return [plink.read_tped(path)]
    if is_bcf(path):
        return read_bcf(path)
    more = text_blocks(path)
    start = next(more)
    if suffix in (".vcf", ".bcf") or is_vcf(start):
        return read_vcf(path)
    if is_final_report(start):
        genotypes = read_final_report(path, start, more)
    else:
        table = parse_table(path, joined_text(path, chain([start], more)))
        genotypes = table_genotypes(table, snps_in_rows, sample_columns, snp_columns)
    return [replace(genotypes, sources=(path,))]


def _gather(path: Path, blocks: Iterable[Genotypes], snp_filter: SnpFilter) -> Genotypes:
    kept, size = [], 0
    for block in blocks:
        if snp_filter.is_active:
            block = block.take(snps=snp_filter.choose(block.snps, block.counts))
        kept.append(block)
        size += block.packed.nbytes
        if len(kept) > 1:
            check_memory(f"Reading {path}", 3 * size, "Choose a region, or filter the SNPs.")
    full = [block for block in kept if block.n_snps]
    snp_filter.report(len(full))
    if kept and not kept[-1].n_samples:
        raise InputError(f"{path} has no samples.")
    if not full:
        raise InputError(f"{path} has no SNP with two alleles.")
    phases = [block.phase for block in full if block.phase is not None]
    snps = complete_snps(pd.concat([block.snps for block in full])).rename_axis("snp")
    return Genotypes(
        full[0].packed if len(full) == 1 else np.concatenate([block.packed for block in full]),
        with_distinct_ids(snps),
        kept[-1].samples,
        np.concatenate(phases) if len(phases) == len(full) else None,
        kept[-1].sources,
    )


def _with_distinct_samples(genotypes: Genotypes, path: Path) -> Genotypes:
    samples = genotypes.samples
    if isinstance(samples.index, pd.RangeIndex):
        return genotypes
    ids, family = samples.index, find_column(samples, *FAMILY_NAMES)
    if not ids.is_unique and family is not None and samples.columns.is_unique:
        families = (str(name).removesuffix(".0") for name in samples[family])
        joined = pd.Index([f"{name}_{id_}" for name, id_ in zip(families, ids, strict=True)])
        if joined.nunique() > ids.nunique():
            log.info("Ids repeat across families, so samples are named as %s is.", joined[0])
            ids = joined
    genotypes = replace(genotypes, samples=samples.set_axis(ids.rename("id")))
    if ids.is_unique:
        return genotypes
    again = np.flatnonzero(ids.duplicated())
    first = np.flatnonzero(~ids.duplicated())[ids.unique().get_indexer(ids[again])]
    copies, originals = genotypes.take(again), genotypes.take(first)
    if not (
        np.array_equal(copies.packed, originals.packed) and copies.samples.equals(originals.samples)
    ):
        raise InputError(
            f"{path} has samples that differ but share an id: {listing(ids[again].unique())}. "
            "Rename or remove the repeats."
        )
    log.info(
        "Left out %s.", counted(len(again), "exact repeat of a sample", "exact repeats of samples")
    )
    return genotypes.take(~ids.duplicated())


def _with_status(genotypes: Genotypes, name: str | None) -> Genotypes:
    if name is None or name == "status":
        return genotypes
    column = columns.sample_columns(genotypes, name, "status")
    log.info("Took the status from the column %r.", column.columns[0])
    return replace(genotypes, samples=genotypes.samples.assign(status=column.iloc[:, 0]))
