"""What is known about samples: columns joined by id, case status, and covariates."""

import logging

import numpy as np
import pandas as pd

from antloci.core.errors import InputError, listing, suggestion
from antloci.core.types import FloatArray, IntArray
from antloci.data.genotypes import Genotypes

log = logging.getLogger(__name__)


def sample_columns(genotypes: Genotypes, values: object, role: str) -> pd.DataFrame:
    """Return `values` with a row for each sample, in order, and NaN where a sample has none.

    `values` names columns of the samples, or is a Series or DataFrame, which is joined by id, or
    an array in the samples' order.
    """
    samples = genotypes.samples
    values = [values] if isinstance(values, str) else values
    if isinstance(values, list | tuple) and len(values) != len(samples):
        for name in values:
            if name not in samples:
                raise InputError(f"{role}: no column {name!r}. {suggestion(name, samples.columns)}")
        return samples[list(values)]
    if isinstance(values, pd.Series | pd.DataFrame) and not isinstance(
        samples.index, pd.RangeIndex
    ):
        return pd.DataFrame(values).reindex(samples.index)
    if len(array := np.asarray(values)) != len(samples):
        raise InputError(f"{role} has {len(array)} rows for {len(samples)} samples.")
    return pd.DataFrame(array, index=samples.index)


def as_status(column: pd.DataFrame) -> IntArray:
    """Return 1 for a case, 0 for a control and -1 where the status is missing."""
    values = column.iloc[:, 0].astype(float)
    seen = set(values.dropna())
    if not (seen <= {0, 1} or seen <= {1, 2}):
        raise InputError(f"status must be 0/1 or 1/2, not {listing(seen)}.")
    return np.asarray((values - (2 in seen)).fillna(-1), np.int8)


def covariate_matrix(columns: pd.DataFrame, groups: IntArray) -> FloatArray:
    """Return independent columns of unit variance, centred within `groups`.

    Text becomes indicators. A column that the groups or earlier columns explain is left out.
    """
    if columns.empty:
        return np.empty((len(columns), 0))
    numbers = pd.get_dummies(columns, drop_first=True).astype(float)
    centred = (numbers - numbers.groupby(groups).transform("mean")).to_numpy()
    basis, triangle = np.linalg.qr(centred)
    independent = np.abs(np.diag(triangle)) > 1e-8 * np.linalg.norm(numbers, axis=0)
    return np.ascontiguousarray(np.linalg.qr(centred[:, independent])[0] * np.sqrt(len(basis)))
