"""What VCF, BCF and pvar files share: sites with REF and ALT, and the rules for their calls."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from antloci._kernels.genotypes import Mark
from antloci.core.errors import InputError, counted
from antloci.core.types import AnyArray, BoolArray
from antloci.data.genotype_files.maps import map_columns, snp_map
from antloci.data.genotypes import Calls, Genotypes, pack
from antloci.data.genotypes.letters import report_multiallelic
from antloci.data.genotypes.packed import DOSAGE_CURE, pack_phase
from antloci.data.genotypes.snps import chromosome_keys
from antloci.data.samples.sex import FEMALE, MALE
from antloci.data.table import Table
from antloci.data.table.cells import split_rows

log = logging.getLogger(__name__)

FIELDS = ("CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT")
SITE_COLUMNS = {
    "chromosome": "CHROM",
    "position": "POS",
    "counted_allele": "ALT",
    "other_allele": "REF",
}
DISTANCE = re.compile(r"(?:^|;)CM=(-?\d*\.?\d+(?:[eE][-+]?\d\d?)?)(?:;|$)")
FAULTS = {
    Mark.INVALID: "a GT that is no genotype, such as 0/1. The file is damaged or cut short",
    Mark.POLYPLOID: "a polyploid call; only diploids are read",
    Mark.LATER: "an allele that ALT does not list",
}


@dataclass(frozen=True)
class Sites:
    """A run of a file's sites."""

    fields: bytes  # a line for each, with `FIELDS` between tabs
    calls: Calls  # sites x samples
    marks: AnyArray  # the `Mark` bits of each call
    first_line: int = 1


def site_snps(table: Table) -> pd.DataFrame:
    """Return the SNPs of a table with VCF's columns, counting ALT."""
    columns = {part: table.column(name) for part, name in SITE_COLUMNS.items()}
    snps = snp_map(table, columns | map_columns(table, "centimorgans"), table.column("ID"))
    if (column := table.find("INFO")) is not None and b"CM=" in table.texts.joined:
        info = table.take(columns=[column])
        distances = info.recode(lambda text: float((DISTANCE.findall(text) or [0])[0]), float)
        snps["centimorgans"] = snps.get("centimorgans", distances[:, 0])
    return snps


def site_genotypes(path: Path, ids: list[str], runs: Iterable[Sites]) -> Iterator[Genotypes]:
    """Yield the biallelic sites of each run. The last has the samples' sex, if X shows it."""
    if not ids:
        raise InputError(f"{path} lists sites, but has no samples.")
    samples = pd.DataFrame(index=pd.Index(ids))
    haploid_on_x, called_on_x = np.zeros((2, len(ids)), bool)
    n_haploid, multiallelic = 0, []
    for sites in runs:
        if not len(sites.calls):
            continue
        rows = split_rows(sites.fields, "\t")
        lines = rows.lines + sites.first_line - 1
        table = Table(path, rows.grid(len(FIELDS)), rows.texts, lines, FIELDS)
        calls, marks = sites.calls, sites.marks
        if (has_more := _holds(table, "ALT", ",")).any():
            multiallelic += [_name(table, site) for site in np.flatnonzero(has_more).tolist()]
            table, calls, marks = table.take(~has_more), calls[~has_more], marks[~has_more]
        seen = int(np.bitwise_or.reduce(marks, axis=None))
        _check_calls(table, marks, seen, ids)
        snps = site_snps(table)
        on_x = np.isin(chromosome_keys(snps["chromosome"]), ["X", "23"])
        called_on_x |= (calls[on_x] >= 0).any(axis=0)
        if seen & Mark.HAPLOID:
            is_haploid = _marked(marks, Mark.HAPLOID)
            n_haploid += int(np.count_nonzero(is_haploid))
            haploid_on_x |= is_haploid[on_x].any(axis=0)
        # Phase within sets, from sequencing reads, says nothing about SNPs in different sets.
        has_phase = not (seen & Mark.UNPHASED or _holds(table, "FORMAT", r"\bPS\b").any())
        phase = pack_phase(_marked(marks, Mark.FIRST)) if has_phase else None
        yield Genotypes(pack(calls), snps, samples, phase, (path,))
    report_multiallelic(multiallelic)
    if n_haploid:
        log.info("Read %s as homozygous.", counted(n_haploid, "haploid call"))
    if haploid_on_x.any():
        # Males are diploid where X pairs with Y, so one haploid call settles it.
        sex = np.select([haploid_on_x, called_on_x], [MALE, FEMALE], np.nan)
        males = counted(int(haploid_on_x.sum()), "sample")
        log.info("Took %s with haploid calls on X for males.", males)
        empty = Genotypes.from_calls(np.empty((len(ids), 0)), samples=samples.assign(sex=sex))
        yield replace(empty, sources=(path,))


def _marked(marks: AnyArray, mark: Mark) -> BoolArray:
    return np.asarray(marks & np.uint8(mark) != 0)


def _holds(table: Table, field: str, pattern: str) -> BoolArray:
    cells, search = table.take(columns=[FIELDS.index(field)]), re.compile(pattern).search
    return cells.recode(lambda text: search(text) is not None, bool)[:, 0]


def _name(table: Table, site: int) -> str:
    chromosome, position, id_ = map(table.texts.one, table.codes[site, :3])
    return f"{chromosome}:{position}" if id_ in ("", ".") else id_


def _check_calls(table: Table, marks: AnyArray, seen: int, ids: list[str]) -> None:
    if (lacks := ~_holds(table, "FORMAT", r"(^|:)GT(:|$)")).any():
        has_dosages = _holds(table, "FORMAT", r"\b(DS|GP)\b")[site := int(lacks.argmax())]
        cure = DOSAGE_CURE if has_dosages else "Call them first."
        raise InputError(f"{table.path} has no genotypes (GT) at {_name(table, site)}. {cure}")
    for mark, fault in FAULTS.items():
        if seen & mark:
            site, sample = divmod(int(_marked(marks, mark).argmax()), len(ids))
            raise InputError(
                f"{table.path}: at {_name(table, site)}, sample {ids[sample]} has {fault}."
            )
