"""VCF files."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from antloci._kernels.genotypes import Mark, read_vcf_lines
from antloci.core.errors import InputError, counted
from antloci.data.genotype_files.sites import FIELDS, Sites, site_genotypes
from antloci.data.genotypes import Genotypes
from antloci.data.table.files import text_blocks

# A spreadsheet puts quotes round cells that hold commas.
META_LINES = re.compile(rb'(?:[\s"]*+##[^\r\n]*+)*+\s*+')
LINE = re.compile(rb"([^\r\n]*+)\r?\n?")


def is_vcf(text: bytes) -> bool:
    """Whether this is the start of a VCF file."""
    return re.match(rb'(?i)[\s"]*+##fileformat=VCF', text) is not None


def read_vcf(path: Path) -> Iterator[Genotypes]:
    """Yield runs of SNPs, counting the ALT allele."""
    blocks = text_blocks(path, limit_expansion=False)  # Rare variants can shrink 900-fold.
    n_lines = 0
    for text in blocks:
        start = META_LINES.match(text).end()  # type: ignore[union-attr]
        line = LINE.match(text, start)
        assert line
        n_lines += len(text[: line.end()].splitlines())
        if line[1]:
            ids = _sample_ids(path, line[1].decode())
            body = chain([text[line.end() :]], blocks)
            return site_genotypes(path, ids, _sites(path, body, len(ids), n_lines + 1))
    raise InputError(f"{path} has no #CHROM line, which names a VCF file's samples.")


def _sample_ids(path: Path, line: str) -> list[str]:
    names = [name.strip(' "') for name in line.rstrip(' \t"').split("\t")]
    fields = tuple(name.lstrip("#").upper() for name in names[: len(FIELDS)])
    if fields not in (FIELDS, FIELDS[:-1]) or not all(names):
        raise InputError(
            f"{path} does not have a valid VCF header. Below any ## lines it needs "
            f"#{', '.join(FIELDS)} and the samples' ids, with one tab between each."
        )
    return names[len(FIELDS) :]


def _sites(path: Path, blocks: Iterator[bytes], n_samples: int, line: int) -> Iterator[Sites]:
    for text in blocks:
        fields, calls, marks, n_lines, wrong_width = read_vcf_lines(text, n_samples)
        if wrong_width:
            raise InputError(
                f"{path}, line {line + n_lines} has {counted(wrong_width, 'cell')} between tabs, "
                f"but the header has {len(FIELDS) + n_samples:,}. It is damaged or cut short."
            )
        if len(marks) and not text[-1:].isspace():
            # Cut after its first allele, the last call would pass for the site's one haploid.
            *others, last = (mark & Mark.HAPLOID for mark in marks[-1].tolist())
            if last and not any(others):
                raise InputError(f"{path} is cut short in its last call, or lacks a line end.")
        yield Sites(fields, calls, marks, line)
        line += n_lines
