"""The levels at which results are judged."""

import math

import numpy as np

from antloci.core.results import SIGNIFICANCE
from antloci.core.types import FloatArray

NORMAL_QUANTILE = 1.959963984540054  # for 95% intervals
MAX_PERMUTATIONS = 10**7


def permutation_threshold(maxima: FloatArray) -> float:
    """Return what a score must exceed to be significant; NaN if the permutations are too few."""
    allowed = math.ceil(SIGNIFICANCE * (len(maxima) + 1) - 1e-9) - 2
    return float(np.sort(maxima)[-1 - allowed]) if allowed >= 0 else math.nan
