"""Weighted sampling without replacement."""

import numpy as np
from numpy.typing import ArrayLike

from antloci._kernels import search as kernels
from antloci.core.checks import check_count, check_floats, check_memory
from antloci.core.errors import InputError
from antloci.core.seeds import resolve_seed
from antloci.core.threads import kernel_context
from antloci.core.types import IntArray, Seed


def sample_subsets(
    weights: ArrayLike, size: int, count: int, *, seed: Seed = None, threads: int | None = None
) -> IntArray:
    """Draw subsets by roulette: item by item, in proportion to the weights that are left.

    Parameters
    ----------
    weights
        One finite, non-negative number for each item, on any scale.
    size
        Items in a subset.
    count
        Subsets to draw.

    Returns
    -------
    ndarray
        Indices, `count` by `size`, each row in the order drawn.

    Examples
    --------
    >>> sample_subsets([1e9, 0, 1], size=2, count=1, seed=1).tolist()
    [[0, 2]]
    """
    weights = check_floats("weights", weights, (None,), low=0)
    size, count = check_count("size", size), check_count("count", count, 0)
    if (positive := np.count_nonzero(weights)) < size:
        raise InputError(f"Cannot draw {size} items when only {positive} have a positive weight.")
    check_memory("The subsets", 4 * size * count, "Draw fewer at a time.")
    with kernel_context(threads) as context:
        return kernels.sample_subsets(context, weights, size, count, resolve_seed(seed))
