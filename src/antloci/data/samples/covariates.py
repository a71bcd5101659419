"""Strata and covariates, as the tests need them."""

import logging

import numpy as np
import pandas as pd

from antloci.core.errors import InputError, counted, listing
from antloci.core.types import FloatArray, IntArray
from antloci.data.table import MISSING

log = logging.getLogger(__name__)

MAX_FRACTIONAL_STRATA = 20
MAX_COVARIATE_TERMS = 200


def tidy_columns(columns: pd.DataFrame, role: str) -> pd.DataFrame:
    """Return each column as floats if it can be, or else as text in one case, with NaN for NA."""
    try:
        tidy = {place: _tidy(column, role) for place, (_, column) in enumerate(columns.items())}
    except TypeError:
        raise InputError(f"{role} must hold numbers or words.") from None
    return pd.DataFrame(tidy, index=range(len(columns))).set_axis(columns.columns, axis=1)


def _tidy(column: pd.Series, role: str) -> np.ndarray:
    if column.dtype.kind in "mM":
        column = (column - column.min()) / pd.Timedelta(days=1)
    if column.dtype.kind in "iufb":
        numbers = column.to_numpy(np.float64, na_value=np.nan)
    else:
        codes, values = pd.factorize(column)
        words = [str(value).strip().upper() for value in values]
        texts = pd.Series(
            [None if word in MISSING else word for word in [*words, ""]], dtype=object
        )
        numbers = pd.to_numeric(texts, errors="coerce").to_numpy(np.float64)
        strays = texts.notna().to_numpy() & np.isnan(numbers)
        if strays.any() and len(values) > 10 * strays.sum() and role == "covariates":
            raise InputError(
                f"{role}: {column.name!r} holds numbers, but also {listing(values[strays[:-1]])}. "
                "Correct that, or write NA."
            )
        if strays.any() or isinstance(column.dtype, pd.CategoricalDtype):
            return np.asarray(texts.to_numpy()[codes])
        numbers = numbers[codes]
    if (np.abs(numbers) > 1e100).any():
        raise InputError(f"{role}: {column.name!r} has an infinite value. Write NA for it.")
    return np.asarray(numbers)


def stratum_numbers(columns: pd.DataFrame) -> IntArray:
    """Number each combination of the columns' values from 0; -1 where any is missing."""
    numbers = np.zeros(len(columns), np.intp)
    known = np.ones(len(columns), bool)
    for name, column in tidy_columns(columns, "strata").items():
        codes, levels = pd.factorize(column, sort=True)
        is_fractional = column.dtype.kind == "f" and (levels.to_numpy() % 1).any()
        # Matched pairs are the smallest strata that make sense.
        if len(levels) > MAX_FRACTIONAL_STRATA and (
            is_fractional or len(levels) > 0.6 * len(codes)
        ):
            raise InputError(
                f"strata: {name!r} has {len(levels):,} values in {counted(len(codes), 'sample')}, "
                "so it is not a grouping. A measurement belongs among the covariates."
            )
        known &= codes >= 0
        numbers = pd.factorize(numbers * (len(levels) + 1) + codes, sort=True)[0]
    return np.where(known, numbers, -1)


def covariate_matrix(columns: pd.DataFrame, groups: IntArray) -> FloatArray:
    """Return independent columns of unit variance, centred within `groups`.

    Text becomes indicators. A column that the groups or earlier columns explain is left out.
    """
    n_samples = len(columns)
    basis = np.empty((0, n_samples))
    sizes = np.maximum(1, np.bincount(groups))
    redundant = []
    for name, column in tidy_columns(columns, "covariates").items():
        before = len(basis)
        for term in _terms(column):
            term = term - term[0]
            rest = term - (np.bincount(groups, term) / sizes)[groups]
            for _ in range(2):  # The second pass removes the rounding of the first.
                rest = rest - basis @ rest @ basis
            if np.linalg.norm(rest) > 1e-8 * np.linalg.norm(term):
                basis = np.vstack([basis, rest / np.linalg.norm(rest)])
        if len(basis) == before:
            redundant.append(name)
        if len(basis) > min(MAX_COVARIATE_TERMS, n_samples / 2):
            raise InputError(
                f"The covariates make too many terms for {counted(n_samples, 'sample')}: the limit "
                f"is one for two samples, and {MAX_COVARIATE_TERMS} in all."
            )
    if redundant:
        log.info(
            "Left out covariates that are constant, or that strata or others explain: %s.",
            listing(redundant),
        )
    return np.ascontiguousarray(basis.T * np.sqrt(n_samples))


def _terms(column: pd.Series) -> FloatArray:
    if column.dtype.kind == "f":
        return column.to_numpy()[None, :]
    codes, levels = pd.factorize(column, sort=True)
    if len(levels) > min(MAX_COVARIATE_TERMS, max(2, len(codes) / 4)):
        raise InputError(
            f"covariates: {column.name!r} has {len(levels):,} different texts, such as "
            f"{listing(levels[:3])}. Leave out ids, and give many small groups as strata."
        )
    return np.equal.outer(np.arange(1, len(levels)), codes).astype(np.float64)
