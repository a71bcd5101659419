"""The variables that a network reads: two for each SNP, and one for each covariate."""

from __future__ import annotations

import logging
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from antloci.core.errors import InputError, listing
from antloci.core.types import FloatArray

log = logging.getLogger(__name__)

CODINGS = {"additive": (-1, 0, 1), "dominance": (-1, 2, -1)}  # at 0, 1 and 2 copies
MAX_COVARIATES = 100
MAX_DEVIATIONS = 1e6


@dataclass(frozen=True)
class SnpVariable:
    """One coding of a SNP. A missing call takes the mean of the calls that were fitted."""

    name: Hashable
    coding: str
    missing: float

    @property
    def suffix(self) -> str:
        return self.coding[0]

    def values(self, calls: pd.Series) -> FloatArray:
        """Return the variable for 0, 1 or 2 copies, or -1 where the call is missing."""
        return np.array([*CODINGS[self.coding], self.missing])[calls.to_numpy()]

    def source(self, value: str) -> str:
        """Return Python that does the same for one value."""
        return f"{dict(enumerate(CODINGS[self.coding]))}.get({value}, {self.missing!r})"


@dataclass(frozen=True)
class Measure:
    """A numeric covariate, in standard deviations from its mean. A missing value is 0."""

    name: Hashable
    mean: float
    deviation: float
    suffix = "z"

    def values(self, column: pd.Series) -> FloatArray:
        try:
            numbers = pd.to_numeric(column).to_numpy(np.float64, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise InputError(f"The covariate {self.name!r} must hold numbers ({error}).") from None
        if (np.abs(numbers - self.mean) > MAX_DEVIATIONS * self.deviation).any():
            raise InputError(
                f"The covariate {self.name!r} has a value that is infinite, or over a million "
                "standard deviations from the mean that was fitted."
            )
        return np.nan_to_num((numbers - self.mean) / self.deviation)

    def source(self, value: str) -> str:
        return f"standard({value}, {self.mean!r}, {self.deviation!r})"


@dataclass(frozen=True)
class Indicator:
    """1 at one level of a categorical covariate, and otherwise 0. Text is in capitals."""

    name: Hashable
    level: str | float

    @property
    def suffix(self) -> str:
        return f"is_{self.level}"

    def values(self, column: pd.Series) -> FloatArray:
        # A level of digits is text in a column with words, and a number in one without.
        spellings = [self.level, *pd.to_numeric(pd.Series([self.level]), errors="coerce").dropna()]
        is_level = column.isin(spellings) | pd.to_numeric(column, errors="coerce").isin(spellings)
        return np.asarray(is_level, np.float64)

    def source(self, value: str) -> str:
        shown = f"str({value}).strip().upper()" if isinstance(self.level, str) else value
        return f"float({shown} == {self.level!r})"


Covariate = Measure | Indicator
Variable = SnpVariable | Covariate


def code_covariates(columns: pd.DataFrame, categorical: pd.Index) -> list[Covariate]:
    """Return the variables for some columns. Text, and what `categorical` names, is levels."""
    variables: list[Covariate] = []
    for name, column in columns.items():
        known = column.dropna()
        if known.nunique() < 2:
            log.info("Left out the covariate %s, which does not vary.", name)
        elif name in categorical or not pd.api.types.is_numeric_dtype(known):
            commonest_first = (
                known.value_counts().sort_index().sort_values(ascending=False, kind="stable")
            )
            variables += [Indicator(name, level) for level in commonest_first.index[1:].tolist()]
        else:
            variables.append(_measure(name, known.to_numpy(np.float64)))
        if len(variables) > MAX_COVARIATES:
            raise InputError(
                f"A network can read {MAX_COVARIATES} covariates or levels of them, "
                f"and {name!r} goes past that. Its values begin {listing(known.unique(), 4)}."
            )
        if len(known) < len(column):
            log.info(
                "%s is missing in %s samples, which take its mean or its commonest level.",
                name,
                f"{len(column) - len(known):,}",
            )
    return variables


def _measure(name: Hashable, values: FloatArray) -> Measure:
    with np.errstate(all="ignore"):
        mean, deviation = float(values.mean()), float(values.std())
    if not 0 < deviation < np.inf:
        raise InputError(f"The covariate {name!r} has values that are infinite or extreme.")
    digits = 3 - int(np.floor(np.log10(deviation)))
    return Measure(name, round(mean, digits), round(deviation, digits))
