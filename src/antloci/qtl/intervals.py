"""Where a QTL lies, given one chromosome's LOD curve. Each function returns two indices."""

import numpy as np

from antloci.core.types import FloatArray


def lod_interval(lod: FloatArray, drop: float) -> tuple[int, int]:
    """Return the positions just outside all of those within `drop` of the peak."""
    near = np.flatnonzero(lod >= lod.max() - drop)
    return max(int(near[0]) - 1, 0), min(int(near[-1]) + 1, len(lod) - 1)


def bayes_interval(lod: FloatArray, positions: FloatArray, coverage: float) -> tuple[int, int]:
    """Return the ends of the likeliest positions that together hold `coverage` of 10^LOD."""
    if positions[0] == positions[-1]:
        return 0, len(lod) - 1
    widths = np.gradient(positions)
    order = np.argsort(-lod, kind="stable")
    held = np.cumsum((10 ** (lod - lod.max()) * widths)[order])
    inside = order[: np.searchsorted(held, coverage * held[-1]) + 1]
    return int(inside.min()), int(inside.max())
