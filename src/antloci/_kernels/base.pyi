from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

class InputError(ValueError): ...

class Context:
    def __init__(
        self,
        threads: int = 1,
        on_progress: Callable[[float], object] | None = None,
        blas: bool = False,
    ) -> None: ...
    @property
    def threads(self) -> int: ...
    @property
    def instruction_set(self) -> str: ...

def fill_permutations(
    orders: NDArray[np.int32],
    places: NDArray[np.int32],
    ends: NDArray[np.int32],
    seed: int,
    first: int,
) -> None: ...
def version() -> str: ...
def has_openmp() -> bool: ...
