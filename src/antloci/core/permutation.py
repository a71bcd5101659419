"""Permutation tests."""

import numpy as np

from antloci._kernels.base import fill_permutations
from antloci.core.types import AnyArray, FloatArray, IntArray


def permutation_orders(strata: IntArray, seed: int, indices: range) -> IntArray:
    """Return a row for each permutation: an order that moves samples only within their strata.

    ``values[row]`` is the permuted data. A permutation depends only on the seed and its own index.
    """
    places = np.argsort(strata, kind="stable").astype(np.int32)
    ends = np.append(np.flatnonzero(np.diff(strata[places])) + 1, len(strata)).astype(np.int32)
    orders = np.zeros((len(indices), len(strata)), np.int32)
    fill_permutations(orders, places, ends, seed, indices.start)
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
