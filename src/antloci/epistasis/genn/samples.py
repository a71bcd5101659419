"""From a user's data to a cohort, and from new samples to the columns that a network reads."""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np
import pandas as pd

from antloci.core.errors import InputError, counted, listing
from antloci.data.genotypes import GenotypeData, Genotypes, as_genotypes
from antloci.data.genotypes.coding import swapped_alleles
from antloci.data.samples import named_columns, sample_columns
from antloci.data.samples import sex as sexes
from antloci.data.samples.covariates import tidy_columns

MALE = "male"


def genotypes_beside(data: GenotypeData, *roles: object) -> Genotypes:
    """Accept genotypes, setting aside the columns that a status, strata or covariates name."""
    return as_genotypes(data, tuple(name for role in roles for name in named_columns(role) or ()))


def extra_columns(data: Genotypes, values: object, role: str) -> pd.DataFrame:
    """Return the covariates or strata of each sample. Those without names are numbered."""
    columns = sample_columns(data, [] if values is None else values, role)
    names = [name if isinstance(name, str) else f"{role}{name}" for name in columns]
    if len(set(names)) < len(names):
        raise InputError(f"{role} has columns of the same name: {listing(names)}.")
    if any(dtype.kind in "mM" for dtype in columns.dtypes):
        raise InputError(f"{role} holds dates or times. Give them as numbers, such as years.")
    return tidy_columns(columns.set_axis(names, axis=1), role)


def has_sex_linked_snps(data: Genotypes) -> bool:
    """Males are never heterozygous on X, so such SNPs go with the status wherever sex does."""
    on_x, on_y = sexes.named_chromosomes(data.snps)
    return bool((on_x | on_y | sexes.hemizygous_snps(data, sexes.recorded_sex(data.samples))).any())


def male_column(data: Genotypes) -> pd.DataFrame:
    """Return 1 for a male and 0 for a female, as recorded or else as X tells; NaN if unknown."""
    sex = sexes.recorded_sex(data.samples)
    if (unknown := sex == sexes.UNKNOWN).any():
        x_calls = data.take(snps=sexes.named_chromosomes(data.snps)[0])
        if not unknown.all() or sexes.could_mix_sexes(x_calls):
            sex = np.where(unknown, sexes.sex_from_calls(x_calls), sex)
    return pd.DataFrame({MALE: np.where(sex == sexes.UNKNOWN, np.nan, sex == sexes.MALE)})


def side_by_side(*frames: pd.DataFrame) -> pd.DataFrame:
    """Join columns by position; of two with one name, the first is kept."""
    joined = pd.concat([frame.reset_index(drop=True) for frame in frames], axis=1)
    return joined.loc[:, ~joined.columns.duplicated()]


def calls_like(data: Genotypes, fitted: pd.DataFrame, snps: list[Hashable]) -> pd.DataFrame:
    """Return some of the `fitted` SNPs in new samples, counting the allele that was counted then.

    SNPs are matched by name, or by position if either set of genotypes has no names.
    """
    wanted = fitted.index.get_indexer(pd.Index(snps, tupleize_cols=False))
    if any(frame.index.equals(pd.RangeIndex(len(frame))) for frame in (fitted, data.snps)):
        if data.n_snps != len(fitted):
            raise InputError(
                f"The network was fitted to {counted(len(fitted), 'SNP')}, but these genotypes "
                f"have {data.n_snps:,}. Give the same columns, or name the SNPs."
            )
        places = wanted
    elif ((places := data.snps.index.get_indexer(fitted.index[wanted])) < 0).any():
        raise InputError(f"The genotypes lack {listing(fitted.index[wanted[places < 0]])}.")
    calls = data.block(places)
    swapped = swapped_alleles(fitted.iloc[wanted], data.snps.iloc[places])
    np.subtract(2, calls, out=calls, where=swapped[:, None] & (calls >= 0))
    return pd.DataFrame(calls.T, columns=fitted.index[wanted])
