"""Dominance among points with several objectives, all of which are better when smaller."""

import numpy as np
from numpy.typing import ArrayLike

from antloci._kernels import pareto as kernels
from antloci.core.checks import check_memory
from antloci.core.errors import InputError
from antloci.core.threads import kernel_context
from antloci.core.types import FloatArray, IntArray

COUNT, RANK, ANY = range(3)  # antloci_dominance_measure
MAX_OBJECTIVES = 1000


def dominance_count(objectives: ArrayLike, *, threads: int | None = None) -> IntArray:
    """Return, for each row, how many rows dominate it.

    A row dominates another if it is no larger in every column and smaller in at least one, so equal
    rows do not dominate each other. One or two objectives take n log n time.

    Examples
    --------
    >>> dominance_count([[1, 4], [2, 2], [3, 3], [4, 4]]).tolist()
    [0, 0, 1, 3]
    """
    return _measure(objectives, COUNT, threads)


def pareto_ranks(objectives: ArrayLike, *, threads: int | None = None) -> IntArray:
    """Return each row's front: 0 if no row dominates it, 1 if only rows of front 0 do, and so on.

    Examples
    --------
    >>> pareto_ranks([[1, 4], [2, 2], [3, 3], [4, 4]]).tolist()
    [0, 0, 1, 2]
    """
    return _measure(objectives, RANK, threads)


def pareto_front(objectives: ArrayLike, *, threads: int | None = None) -> IntArray:
    """Return the numbers of the rows that no row dominates, in rising order.

    Examples
    --------
    >>> pareto_front([[1, 4], [3, 3], [2, 2], [4, 4]]).tolist()
    [0, 2]
    """
    return np.flatnonzero(_measure(objectives, ANY, threads) == 0)


def check_objectives(objectives: object) -> FloatArray:
    """Accept a row for each point and a column for each objective. Infinities are allowed."""
    try:
        if np.iscomplexobj(objectives):  # type: ignore[arg-type]
            raise TypeError("complex values")
        values = np.asarray(objectives, np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"objectives must be real numbers ({error}).") from None
    if values.ndim != 2 or not 1 <= values.shape[1] <= MAX_OBJECTIVES:
        raise InputError(
            f"objectives must have a row for each point and 1 to {MAX_OBJECTIVES:,} columns, "
            f"not the shape {values.shape}."
        )
    if np.isnan(values).any():
        row = np.isnan(values).any(axis=1).argmax()
        raise InputError(f"Row {row} of the objectives has a NaN. Use inf for a failed point.")
    return values


def _measure(objectives: ArrayLike, measure: int, threads: int | None) -> IntArray:
    values = check_objectives(objectives)
    check_memory("Ranking", 2 * values.nbytes + 70 * len(values), "Rank fewer points at a time.")
    with kernel_context(threads) as context:
        return kernels.dominance(context, values, measure).astype(np.intp)
