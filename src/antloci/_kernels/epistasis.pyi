import numpy as np
from numpy.typing import NDArray

from antloci._kernels.base import Context

def chi_square_evidence(
    statistics: NDArray[np.float64], df: NDArray[np.int32]
) -> NDArray[np.float64]: ...

class Planes:
    def __init__(
        self, context: Context, packed: NDArray[np.uint8], groups: NDArray[np.int32]
    ) -> None: ...
    def correlations(
        self, context: Context, rows: NDArray[np.int32], columns: NDArray[np.int32]
    ) -> NDArray[np.float64]: ...
