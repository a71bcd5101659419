from typing import Any

import numpy as np
from numpy.typing import NDArray

from antloci._kernels.base import Context

def evidence(statistic: float, df: int) -> float: ...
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

HIT: np.dtype[np.void]

class Scanner:
    def __init__(
        self,
        packed: NDArray[np.uint8],
        status: NDArray[np.int8],
        strata: NDArray[np.int32],
        context: Context | None = None,
    ) -> None: ...
    def scan(
        self, context: Context, options: dict[str, Any], prefixes: NDArray[np.int32] | None
    ) -> NDArray[Any]: ...
    def scan_held_out(
        self, context: Context, options: dict[str, Any], dealt: Scanner, folds: NDArray[np.int32]
    ) -> tuple[NDArray[Any], ...]: ...
    def send_ants(
        self,
        context: Context,
        options: dict[str, Any],
        starts: NDArray[np.int32],
        budget: int,
        seed: int,
    ) -> tuple[NDArray[Any], int]: ...
    def scan_permutations(
        self, context: Context, options: dict[str, Any], statuses: NDArray[np.int8]
    ) -> NDArray[Any]: ...
    def test(self, context: Context, sets: NDArray[np.int32], test: int) -> NDArray[Any]: ...
    def refit(
        self,
        context: Context,
        hits: NDArray[Any],
        order: int,
        test: int,
        design: NDArray[np.float64],
        outcome: NDArray[np.int8],
        best_only: bool,
    ) -> NDArray[Any]: ...
