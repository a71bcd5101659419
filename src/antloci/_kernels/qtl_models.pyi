from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from antloci._kernels.base import Context

class _Data(Protocol):
    @property
    def codes(self) -> NDArray[np.float64]: ...
    @property
    def covariates(self) -> NDArray[np.float64]: ...
    @property
    def trait(self) -> NDArray[np.float64]: ...

def term_columns(
    context: Context, data: _Data, terms: NDArray[Any], orthonormal: bool
) -> NDArray[np.float64]: ...
def fit_models(
    context: Context, data: _Data, models: NDArray[Any], components: int = 0
) -> tuple[NDArray[np.float64], NDArray[np.int32], NDArray[np.float64]]: ...
def best_pairs(
    context: Context, data: _Data, markers: NDArray[Any], traits: NDArray[np.float32], keep: int
) -> tuple[NDArray[np.int32], NDArray[np.float32]]: ...
def search_models(
    context: Context,
    data: _Data,
    settings: dict[str, Any],
    gram: NDArray[np.float64] | None = None,
    prices: NDArray[np.float64] | None = None,
) -> tuple[NDArray[np.int32], NDArray[np.float64], int, bool]: ...
def bootstrap_models(
    context: Context,
    columns: NDArray[np.float32],
    prices: NDArray[np.float64],
    width: int,
    seed: int,
    first: int,
    count: int,
    max_terms: int,
) -> NDArray[np.int32]: ...
