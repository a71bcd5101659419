import numpy as np
from numpy.typing import NDArray

from antloci._kernels.base import Context
from antloci._kernels.search import Problem

class ClassProblem(Problem):
    def __init__(
        self,
        context: Context,
        values: NDArray[np.float64],
        sign: NDArray[np.float64],
        penalty: float,
        orders: NDArray[np.int32],
        training: NDArray[np.int32],
    ) -> None: ...

class PanelProblem(Problem):
    def __init__(
        self, context: Context, model: object, start: NDArray[np.int32], candidates: int
    ) -> None: ...

def fit_probit(
    context: Context, values: NDArray[np.float64], sign: NDArray[np.float64], penalty: float
) -> NDArray[np.float64]: ...
def fit_multinomial(
    context: Context, values: NDArray[np.float64], labels: NDArray[np.int32], penalty: float
) -> NDArray[np.float64]: ...
def grow_panel(
    context: Context, model: object, pool: NDArray[np.int32], kept: int, size: int
) -> tuple[NDArray[np.int32], float]: ...
