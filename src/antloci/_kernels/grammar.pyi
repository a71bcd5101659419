from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from antloci._kernels.base import Context
from antloci.core.types import FloatArray, IntArray

MAX_CODONS: int
MAX_CHOICES: int

class Score: ...

class PythonScore(Score):
    def __init__(self, context: Context, score: Callable[[list[int]], float]) -> None: ...

def map_genome(
    tables: object, genome: NDArray[np.uint8], wraps: int
) -> tuple[IntArray | None, int]: ...
def evolve(
    context: Context,
    tables: object,
    settings: dict[str, float],
    score: Score,
    favoured: IntArray,
    count_terminals: bool,
) -> tuple[NDArray[np.uint8], float, FloatArray, IntArray, int]: ...
