"""Write PLINK's bed, bim and fam files."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd

from antloci.core.errors import InputError, listing
from antloci.core.types import FilePath
from antloci.data.genotype_files.plink import BED_MAGIC, fileset
from antloci.data.genotypes import Genotypes
from antloci.data.genotypes.snps import complete_snps
from antloci.data.samples import as_status
from antloci.data.samples.sex import recorded_sex
from antloci.data.samples.status import PLINK_MISSING
from antloci.data.table.drafts import drafts
from antloci.data.table.files import as_path


def write_bed(genotypes: Genotypes, path: FilePath) -> Path:
    """Write the three files whole, or none of them."""
    bed, bim, fam = fileset(as_path(path), ".bed", ".bim", ".fam")
    if bed.resolve() in (source.resolve() for source in genotypes.sources):
        raise InputError(f"{bed} is the file that these genotypes came from. Choose another name.")
    tables = _bim(genotypes.snps), _fam(genotypes.samples)
    for table in tables:
        texts = table.select_dtypes(exclude="number").to_numpy().ravel()
        if wrong := [repr(text) for text in set(texts) if len(text.split()) != 1]:
            raise InputError(f"A PLINK file cannot hold an empty id or a space: {listing(wrong)}.")
    with drafts(bim, fam, bed) as (*table_drafts, bed_draft):
        for table, draft in zip(tables, table_drafts, strict=True):
            table.to_csv(draft, sep="\t", header=False, index=False, quoting=csv.QUOTE_NONE)
        with bed_draft.open("wb") as file:
            file.write(BED_MAGIC)
            file.write(genotypes.packed.data)
    return bed


def _texts(values: pd.Series | pd.Index, unknown: str = "") -> list[str]:
    return [unknown if pd.isna(value) or value == "" else str(value) for value in values.tolist()]


def _bim(snps: pd.DataFrame) -> pd.DataFrame:
    snps = complete_snps(snps)
    counted, other = _texts(snps["counted_allele"], "0"), _texts(snps["other_allele"], "0")
    unnamed = (np.array(counted) == "0") & (np.array(other) == "0")
    columns = (
        _texts(snps["chromosome"], "0"),
        _texts(snps.index),
        snps["centimorgans"].fillna(0).to_numpy(),
        snps["position"].fillna(0).to_numpy(np.int64),
        np.where(unnamed, "B", counted),
        np.where(unnamed, "A", other),
    )
    return pd.DataFrame(dict(enumerate(columns)))


def _fam(samples: pd.DataFrame) -> pd.DataFrame:
    ids = _texts(samples.index)
    relatives = [
        _texts(samples[name], "0") if name in samples else default
        for name, default in (("family", ids), ("father", "0"), ("mother", "0"))
    ]
    columns = (relatives[0], ids, *relatives[1:], recorded_sex(samples), _phenotype(samples))
    return pd.DataFrame(dict(enumerate(columns)))


def _phenotype(samples: pd.DataFrame) -> np.ndarray:
    if "status" not in samples:
        return np.full(len(samples), PLINK_MISSING)
    if samples["status"].dtype.kind in "if" and samples["status"].nunique() > 4:
        return samples["status"].fillna(PLINK_MISSING).to_numpy()
    status = as_status(samples[["status"]])
    return np.where(status < 0, PLINK_MISSING, status + 1)
