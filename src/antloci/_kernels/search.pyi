from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from antloci._kernels.base import Context

class Problem: ...

class Ant:
    def draw(self, between: tuple[int, int] | None = None) -> int | None: ...
    def exclude(self, item: int) -> None: ...
    def uniform(self) -> float: ...

class UserProblem(Problem):
    def __init__(
        self,
        context: Context,
        score: object,
        capsule: object,
        build: Callable[[Ant], Iterable[int]] | None,
    ) -> None: ...

def sample_subsets(
    context: Context, weights: NDArray[np.float64], size: int, count: int, seed: int
) -> NDArray[np.int32]: ...
def run_colony(context: Context, problem: Problem, settings: dict[str, Any]) -> dict[str, Any]: ...
