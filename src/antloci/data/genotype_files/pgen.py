"""PLINK 2's pgen, pvar and psam files."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from antloci.core.errors import InputError, counted
from antloci.data.genotype_files.plink import (
    existing_fileset,
    fam_samples,
    fileset,
    map_snps,
    plink_samples,
)
from antloci.data.genotype_files.sites import site_snps
from antloci.data.genotypes import Genotypes, Packed, pack
from antloci.data.genotypes.letters import report_multiallelic
from antloci.data.genotypes.packed import CALLS_PER_BLOCK, pack_phase, runs
from antloci.data.table import Table, parse_table
from antloci.data.table.files import joined_text, text_blocks


def read_pgen(path: Path) -> Iterator[Genotypes]:
    """Yield the hard calls in runs of SNPs, counting the ALT allele."""
    try:
        import pgenlib
    except ImportError:
        raise InputError(
            f"Reading {path} needs pgenlib. Install it with: pip install pgenlib"
        ) from None
    if path.with_suffix(".pvar.zst").exists() and not path.with_suffix(".pvar").exists():
        raise InputError(f"Unpack {path.stem}.pvar.zst first, with plink2 --zst-decompress.")
    # plink2 --make-bpgen writes PLINK 1's companions.
    is_old = (
        path.with_suffix(".bim").exists()
        and not fileset(path, ".pgen", ".pvar", ".psam")[1].exists()
    )
    companions = (".bim", ".fam") if is_old and path.suffix == ".pgen" else (".pvar", ".psam")
    pgen, pvar, psam = sources = existing_fileset(path, ".pgen", *companions)
    variants, table = _read(pvar), _read(psam)
    snps = site_snps(variants) if variants.header else map_snps(variants)
    samples = plink_samples(table) if table.header else fam_samples(table)
    n_alleles = np.array([text.count(",") + 2 for text in snps["counted_allele"]], np.uintp)
    biallelic = n_alleles == 2
    report_multiallelic(snps.index[~biallelic].tolist())
    offsets = None if biallelic.all() else np.cumsum(np.insert(n_alleles, 0, 0), dtype=np.uintp)
    try:
        with pgenlib.PgenReader(
            bytes(pgen), len(samples), len(snps), allele_idx_offsets=offsets
        ) as reader:
            for run in runs(len(snps), len(samples), CALLS_PER_BLOCK // 8):
                rows = np.arange(*run.indices(len(snps)), dtype=np.uint32)[biallelic[run]]
                calls = np.empty((len(rows), len(samples)), np.int8)
                if len(rows):
                    reader.read_list(rows, calls)
                    phase = _phase(reader, rows, calls)
                    yield Genotypes(pack(calls.clip(-1)), snps.iloc[rows], samples, phase, sources)
    except RuntimeError as error:
        cause = error.args[0].decode() if isinstance(error.args[0], bytes) else error.args[0]
        raise InputError(
            f"Cannot read {pgen} as the {counted(len(snps), 'SNP')} of {pvar.name} and "
            f"{counted(len(samples), 'sample')} of {psam.name}. It is cut short, or they do not "
            f"belong together ({cause.strip()})."
        ) from None


def _read(path: Path) -> Table:
    text = joined_text(path, text_blocks(path))
    # Lines are blanked, not removed, so that the others keep their numbers.
    text = re.sub(rb"(?m)^##.*", b"", text)
    is_headed = text.lstrip().startswith(b"#")
    table = parse_table(path, text.replace(b"#", b"", is_headed), bare=True)
    return table.with_header() if is_headed else table


def _phase(reader: Any, rows: np.ndarray, calls: np.ndarray) -> Packed | None:
    if not reader.hardcall_phase_present():
        return None
    alleles = np.empty((len(rows), 2 * calls.shape[1]), np.int32)
    is_phased = np.empty(calls.shape, np.uint8)
    reader.read_alleles_and_phasepresent_list(rows, alleles, is_phased)
    return pack_phase(alleles[:, 0::2] == 1) if is_phased[calls == 1].all() else None
