from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from antloci._kernels.base import Context

def dominance(
    context: Context, objectives: NDArray[np.float64], measure: int
) -> NDArray[np.int32]: ...
def run_extinction(
    context: Context,
    evaluate: Callable[[NDArray[np.intp]], NDArray[np.float64]],
    settings: dict[str, Any],
) -> dict[str, Any]: ...
