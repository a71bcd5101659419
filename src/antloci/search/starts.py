"""Subsets that a user gives a search to start from."""

from collections.abc import Collection

import numpy as np

from antloci.core.checks import check_count
from antloci.core.errors import InputError
from antloci.core.types import IntArray


def padded_starts(starts: object, most: int, n_items: int, sizes: range) -> IntArray:
    """Check up to `most` subsets, and return a row for each in the order given, padded with -1."""
    subsets = _listed(starts)
    if len(subsets) > most:
        raise InputError(f"There are {len(subsets):,} starts, and room for only {most:,}.")
    padded = np.full((len(subsets), sizes[-1]), -1, np.int32)
    for row, subset in zip(padded, subsets, strict=True):
        items = [check_count("A start's item", item, 0, n_items - 1) for item in _listed(subset)]
        if len(items) not in sizes or len(set(items)) < len(items):
            raise InputError(f"A start must be {sizes[0]} to {sizes[-1]} different items.")
        row[: len(items)] = items
    return padded


def _listed(values: object) -> list[object]:
    values = values.tolist() if isinstance(values, np.ndarray) else values
    if not isinstance(values, Collection):
        raise InputError("starts must be a list of subsets, each a list of item numbers.")
    return list(values)
