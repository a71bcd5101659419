"""PLINK 2's pgen, pvar and psam files."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from antloci.core.errors import InputError, counted
from antloci.data.genotype_files.plink import (
    existing_fileset,
    fam_samples,
    known_text,
    map_snps,
    plink_samples,
    positions,
)
from antloci.data.genotypes import Genotypes, Packed, pack
from antloci.data.genotypes.letters import report_multiallelic
from antloci.data.genotypes.packed import CALLS_PER_BLOCK, pack_phase, runs
from antloci.data.table import Table, parse_table
from antloci.data.table.files import text_blocks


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
    pgen, pvar, psam = sources = existing_fileset(path, ".pgen", ".pvar", ".psam")
    snps, table = _variants(_read(pvar)), _read(psam)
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
            f"{counted(len(samples), 'sample')} of {psam.name}: {cause.strip()}"
        ) from None


def _read(path: Path) -> Table:
    text = b"".join(text_blocks(path))
    # Lines are blanked, not removed, so that the others keep their numbers.
    text = re.sub(rb"(?m)^##.*", b"", text)
    is_headed = text.lstrip().startswith(b"#")
    table = parse_table(path, text.replace(b"#", b"", is_headed), bare=True)
    return table.with_header() if is_headed else table


def _variants(table: Table) -> pd.DataFrame:
    if not table.header:
        return map_snps(table).reindex(
            columns=["chromosome", "position", "centimorgans", "counted_allele", "other_allele"],
            fill_value="",
        )
    distances = table.find("cm")
    return pd.DataFrame(
        {
            "chromosome": known_text(table, table.column("CHROM"), "0"),
            "position": positions(table, table.column("POS")),
            "centimorgans": 0.0
            if distances is None
            else np.nan_to_num(table.take(columns=[distances]).numbers()[:, 0]),
            "counted_allele": known_text(table, table.column("ALT"), ""),
            "other_allele": known_text(table, table.column("REF"), ""),
        },
        index=table.text(columns=table.column("ID")),
    )


def _phase(reader: Any, rows: np.ndarray, calls: np.ndarray) -> Packed | None:
    if not reader.hardcall_phase_present():
        return None
    alleles = np.empty((len(rows), 2 * calls.shape[1]), np.int32)
    is_phased = np.empty(calls.shape, np.uint8)
    reader.read_alleles_and_phasepresent_list(rows, alleles, is_phased)
    return pack_phase(alleles[:, 0::2] == 1) if is_phased[calls == 1].all() else None
