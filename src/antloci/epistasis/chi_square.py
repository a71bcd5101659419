"""The chi-square tail on a scale that never underflows."""

import numpy as np
from numpy.typing import ArrayLike

from antloci._kernels import epistasis as kernels
from antloci.core.types import FloatArray


def evidence(statistics: ArrayLike, df: ArrayLike) -> FloatArray:
    """Return minus the natural logarithm of each p-value; zero without degrees of freedom."""
    values, degrees = np.broadcast_arrays(statistics, df)
    flat = kernels.chi_square_evidence(
        values.astype(np.float64).ravel(), degrees.astype(np.int32).ravel()
    )
    return flat.reshape(values.shape)
