"""Permutation tests."""

import numpy as np

from antloci.core.seeds import stream
from antloci.core.types import AnyArray, FloatArray, IntArray


def permutation_orders(strata: IntArray, seed: int, indices: range) -> IntArray:
    """Return a row for each permutation: an order that moves samples only within their strata.

    ``values[row]`` is the permuted data. A permutation depends only on the seed and its own index.
    """
    places = np.argsort(strata, kind="stable")
    orders = np.empty((len(indices), len(strata)), np.int32)
    stratified = len(strata) > 0 and strata[places[0]] != strata[places[-1]]
    keys = strata.astype(np.min_scalar_type(strata.max(initial=0)))  # Small keys sort by radix.
    for order, index in zip(orders, indices, strict=True):
        shuffled = stream(seed, index).permutation(len(strata))
        order[places] = (
            shuffled[np.argsort(keys[shuffled], kind="stable")] if stratified else shuffled
        )
    return orders


def max_t_p_values(statistics: AnyArray, null_maxima: AnyArray) -> FloatArray:
    """Return family-wise p-values, from the largest statistic that each permutation gave.

    The observed data count as one permutation, so a p-value is never zero. A maximum within
    rounding error of a statistic counts against it.
    """
    values = np.asarray(statistics, np.float64)
    below = np.searchsorted(np.sort(null_maxima), values * (1 - 1e-6 * np.sign(values)))
    return np.where(
        np.isnan(values), np.nan, (len(null_maxima) - below + 1) / (len(null_maxima) + 1)
    )
