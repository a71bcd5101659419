"""Calls that a user gives as an array."""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from antloci.core.errors import InputError
from antloci.core.types import AnyArray

Calls: TypeAlias = NDArray[np.int8]


def number_array(name: str, values: Any) -> AnyArray:
    """Accept numbers, also sparse, with NaN for what is masked or None."""
    try:
        if isinstance(values, np.ma.MaskedArray):
            values = np.ma.filled(values.astype(np.float64), np.nan)
        array = np.asarray(values.toarray() if hasattr(values, "toarray") else values)
        if array.dtype.kind == "O":
            array = np.where(pd.isna(array), np.nan, array).astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be a table of numbers ({error}).") from None
    if array.dtype.kind not in "iufb":
        raise InputError(f"{name} must be numbers, not {array.dtype}.")
    return array


def whole_calls(values: AnyArray, highest: int) -> Calls | None:
    """Return numbers as calls, with -1 for NaN, if all are whole and from -1 to `highest`."""
    if values.dtype.kind == "f":
        values = np.where(np.isnan(values), values.dtype.type(-1), values)
    if values.size and (values.min() < -1 or values.max() > highest):
        return None
    calls = values.astype(np.int8, copy=False)
    return calls if values.dtype.kind != "f" or (calls == values).all() else None
