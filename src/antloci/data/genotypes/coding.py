"""What the numbers in a table of calls stand for."""

import numpy as np
import pandas as pd

from antloci.core.errors import InputError
from antloci.core.types import BoolArray, IntArray

ALLELES = ["counted_allele", "other_allele"]
UNKNOWN_ALLELES = ["", "0", "."]


def swapped_alleles(fitted: pd.DataFrame, new: pd.DataFrame) -> BoolArray:
    """Tell, row by row of two tables of SNPs, whether they count opposite alleles."""
    then, now = fitted[ALLELES].to_numpy(), new[ALLELES].to_numpy()
    for snp, before, after in zip(fitted.index, then, now, strict=True):
        if len({*before, *after}.difference(UNKNOWN_ALLELES)) > 2:
            raise InputError(
                f"{snp} had the alleles {'/'.join(before)} when fitted, but has {'/'.join(after)} "
                "here. Put both data sets on the same strand."
            )
    return np.asarray(((then == now[:, ::-1]) & ~np.isin(then, UNKNOWN_ALLELES)).any(axis=1))


def minus_one_is_homozygote(low: IntArray, middle: IntArray, high: IntArray) -> bool:
    """Judge, by each SNP's counts of -1, 0 and 1, whether -1 is a genotype or a missing call."""
    total = low + middle + high
    if low.sum() > min(0.1 * total.sum(), middle.sum()):
        return True
    # Calls fail at much the same rate everywhere; homozygotes follow Hardy and Weinberg.
    if_missing = total * low.sum() / max(1, total.sum())
    if_homozygous = (2 * low + middle) ** 2 / np.maximum(1, 4 * total)
    misfit, other = (((low - mean) ** 2 / (mean + 1)).sum() for mean in (if_homozygous, if_missing))
    return bool(2 * misfit + 10 < other)
