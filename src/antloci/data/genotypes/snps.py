"""The table of SNPs: its columns, its ids and its chromosomes' names."""

import logging

import numpy as np
import pandas as pd

from antloci.core.errors import counted
from antloci.core.types import AnyArray

log = logging.getLogger(__name__)

UNKNOWN_SNP: dict[str, str | float] = {
    "chromosome": "0",
    "position": 0,
    "centimorgans": 0.0,
    "counted_allele": "",
    "other_allele": "",
}


def complete_snps(snps: pd.DataFrame) -> pd.DataFrame:
    """Add the columns that every table of SNPs has, and put them first."""
    snps = snps.assign(**{name: value for name, value in UNKNOWN_SNP.items() if name not in snps})
    return snps[[*UNKNOWN_SNP, *(name for name in snps if name not in UNKNOWN_SNP)]]


def numbered_snps(count: int) -> list[str]:
    return [f"snp{number}" for number in range(1, count + 1)]


def chromosome_keys(chromosomes: pd.Series) -> AnyArray:
    """Return names that match however they were spelled: "chrX", "x" and "X" all give "X"."""
    codes, names = pd.factorize(chromosomes, use_na_sentinel=False)
    keys = pd.Index(list(map(str, names)), dtype=object).str.upper()
    return np.asarray(keys.str.replace(r"^(CHR(OM(OSOME)?)?_?)?0*(?=.)", "", regex=True))[codes]


def with_distinct_ids(snps: pd.DataFrame) -> pd.DataFrame:
    """Rename "." as 2:1500 and a repeated id as rs7@2:1500; number what still repeats, as rs7#2."""
    nameless = snps.index.isin([".", ""])
    renamed = nameless | snps.index.duplicated(keep=False)
    if not renamed.any():
        return snps
    ids, taken = snps.index.tolist(), set(snps.index[~renamed])
    copies: dict[str, int] = {}
    places = zip(snps["chromosome"][renamed], snps["position"][renamed], strict=True)
    for row, (chromosome, position) in zip(np.flatnonzero(renamed), places, strict=True):
        place = f"{chromosome}:{position}"
        if nameless[row]:
            name = place if position else f"snp{row + 1}"
        else:
            name = f"{ids[row]}@{place}" if position else str(ids[row])
        ids[row] = name
        while ids[row] in taken:
            copies[name] = copies.get(name, 1) + 1
            ids[row] = f"{name}#{copies[name]}"
        taken.add(ids[row])
    log.info(
        "Told apart by position %s whose id is repeated or missing, such as %s.",
        counted(int(renamed.sum()), "SNP"),
        ids[np.flatnonzero(renamed)[-1]],
    )
    return snps.set_axis(pd.Index(ids, name=snps.index.name))
