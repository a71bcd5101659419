"""Dosages as a table or a VCF file, written block by block."""

import gzip
import os
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

import numpy as np

from antloci._kernels.base import Context, version
from antloci._kernels.pedigree import dosage_lines
from antloci.core.errors import InputError, listing
from antloci.core.text import never_a_formula
from antloci.core.threads import kernel_context
from antloci.core.types import AnyArray, FloatArray
from antloci.data.genotypes.snps import complete_snps
from antloci.pedigree.herd import Block, Herd

Sink: TypeAlias = BinaryIO | gzip.GzipFile

CELLS_PER_WRITE = 2**20
VCF_HEADER = """\
##fileformat=VCFv4.2
##source=antloci {version}
##INFO=<ID=AF,Number=A,Type=Float,Description="Frequency of ALT in the founders">
##FORMAT=<ID=GT,Number=1,Type=String,Description="Likeliest genotype">
##FORMAT=<ID=DS,Number=A,Type=Float,Description="Expected copies of ALT">
{contigs}#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t{ids}
"""


def _cell(name: object) -> str:
    """Quote a name for CSV, and keep a spreadsheet from running it as a formula."""
    text = never_a_formula(str(name))
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",\r\n]', text) else text


class _Writer:
    def __init__(self, file: Sink, herd: Herd, is_vcf: bool, context: Context) -> None:
        self.file, self.herd, self.is_vcf, self.context = file, herd, is_vcf, context
        self.snps = complete_snps(herd.genotypes.snps)
        file.write((self._vcf_header() if is_vcf else self._table_header()).encode())

    def _table_header(self) -> str:
        return ",".join(["locus", "counted_allele", *map(_cell, self.herd.ped.ids)]) + "\n"

    def _vcf_header(self) -> str:
        ids = self.herd.ped.ids
        if len(wrong := ids[ids.str.contains(r"[\t\r\n]")]):
            raise InputError(f"VCF cannot hold an id with a tab or line break: {listing(wrong)}.")
        names = map(_word, self.herd.loci["chromosome"].unique())
        contigs = "".join(f"##contig=<ID={name}>\n" for name in names)
        return VCF_HEADER.format(version=version(), contigs=contigs, ids="\t".join(ids))

    def _starts(self, loci: AnyArray, frequency: FloatArray) -> list[str]:
        """Return what comes before the dosages on each locus's line."""
        snps = self.snps.iloc[loci]
        counted, other = (snps[name].fillna("") for name in ("counted_allele", "other_allele"))
        if not self.is_vcf:
            return [f"{_cell(a)},{_cell(b)}" for a, b in zip(snps.index, counted, strict=True)]
        places = self.herd.loci.iloc[loci]
        # VCF needs a position: failing base pairs, a million for each cM, or the locus's number.
        stand_in = (1e6 * places["position"]).round().clip(lower=0).to_numpy() + 1
        stand_in = np.where(np.isnan(stand_in), loci + 1, stand_in)
        position = np.where(snps["position"] > 0, snps["position"], stand_in).astype(np.int64)
        rows = zip(
            places["chromosome"], position, snps.index, other, counted, frequency, strict=True
        )
        return [
            f"{_word(chromosome)}\t{at}\t{_word(name)}\t{_word(ref or 'N')}\t"
            f"{_word(alt or '<ALT>')}\t.\tPASS\tAF={founders:.4g}\tGT:DS"
            for chromosome, at, name, ref, alt, founders in rows
        ]

    def __call__(self, block: Block, probabilities: AnyArray, frequency: FloatArray) -> None:
        starts = self._starts(block.loci[block.kept], frequency)
        is_haploid = self.herd.x_links[2] == 1 if block.on_x and self.is_vcf else None
        step = 16 * max(1, CELLS_PER_WRITE // (16 * len(probabilities)))
        for first in range(0, len(starts), step):
            count = min(step, len(starts) - first)
            lines = dosage_lines(self.context, probabilities, first, count, self.is_vcf, is_haploid)
            for start, line in zip(starts[first : first + count], lines, strict=True):
                self.file.writelines((start.encode(), line.data, b"\n"))


def _word(name: object) -> str:
    return re.sub(r"[\s,;]", "_", str(name))


@contextmanager
def dosage_writer(
    out: object, herd: Herd, threads: int | None
) -> Iterator[Callable[[Block, AnyArray, FloatArray], None]]:
    """Yield a function that writes a block. The file appears only when all of them are written."""
    if out is None:
        yield lambda block, probabilities, frequency: None
        return
    name = str(out).lower()
    if not isinstance(out, str | os.PathLike) or not re.search(r"\.(csv|vcf)(\.gz)?$", name):
        raise InputError(f"out must be a path that ends in .csv, .vcf or either with .gz: {out!r}.")
    path = Path(out)
    if path.resolve() in [source.resolve() for source in herd.ped.sources + herd.genotypes.sources]:
        raise InputError(f"{path} is one of the inputs. Choose another name for out.")
    if not path.parent.is_dir() or path.is_dir():
        raise InputError(f"Cannot write {path}: it must be a file in a folder that exists.")
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=path.parent) as folder:
        with ExitStack() as stack:
            file: Sink = stack.enter_context(Path(folder, path.name).open("wb", 2**20))
            if name.endswith(".gz"):
                file = stack.enter_context(gzip.GzipFile("", "wb", 1, file, mtime=0))
            context = stack.enter_context(kernel_context(threads))
            yield _Writer(file, herd, ".vcf" in name[-7:], context)
        Path(folder, path.name).replace(path)
