"""Tell which kind of genotype file a path is, and read it."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from antloci.core.errors import InputError
from antloci.core.types import FilePath
from antloci.data.genotypes import Genotypes
from antloci.data.table import read_table

log = logging.getLogger(__name__)


def read_genotypes(path: FilePath) -> Genotypes:
    """Read a PLINK bed file, or a table of 0, 1 and 2."""
    path = Path(path)
    genotypes = _read_bed(path) if path.suffix == ".bed" else _read_numbers(path)
    log.info("Read %s from %s.", genotypes, path.name)
    return genotypes


def _read_bed(path: Path) -> Genotypes:
    sources = (path, path.with_suffix(".bim"), path.with_suffix(".fam"))
    bim, fam = read_table(sources[1]), read_table(sources[2])
    snps = pd.DataFrame(
        {
            "chromosome": bim.text(columns=0),
            "position": bim.text(columns=3).astype(int),
            "centimorgans": bim.text(columns=2).astype(float),
            "counted_allele": bim.text(columns=4),
            "other_allele": bim.text(columns=5),
        },
        index=bim.text(columns=1),
    )
    sex, status = fam.take(columns=[4, 5]).numbers().T
    status = np.where(status > 0, status - 1, np.nan)
    samples = pd.DataFrame({"sex": sex, "status": status}, index=fam.text(columns=1))
    data = np.fromfile(path, np.uint8)
    if len(data) != 3 + len(snps) * -(-len(samples) // 4):
        raise InputError(f"{path} does not have the size that its bim and fam files call for.")
    return Genotypes(data[3:].reshape(len(snps), -1), snps, samples, sources=sources)


def _read_numbers(path: Path) -> Genotypes:
    table = read_table(path).with_header()
    frame = table.frame()
    ids = table.find("id")
    if ids is not None:
        frame = frame.drop(columns=table.header[ids]).set_axis(table.text(columns=ids))
    others = [name for name in frame if str(name).lower() in ("status", "target", "class")]
    calls = frame.drop(columns=others)
    genotypes = Genotypes.from_calls(calls, pd.DataFrame(index=calls.columns), frame[others])
    return replace(genotypes, sources=(path,))
