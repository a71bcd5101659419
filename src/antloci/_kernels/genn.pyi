import numpy as np
from numpy.typing import NDArray

from antloci._kernels.base import Context
from antloci._kernels.grammar import Score
from antloci.core.types import FloatArray, IntArray

BLOCK: int
SIGMOID_LIMIT: int

class Fitness(Score):
    def __init__(
        self,
        context: Context,
        cohort: object,
        language: object,
        status: IntArray,
        balanced: bool,
        snp_cost: float,
        input_cost: float,
    ) -> None: ...
    def of(self, terminals: IntArray, lengths: IntArray) -> FloatArray: ...

def compile_network(
    language: object, terminals: IntArray
) -> tuple[IntArray, IntArray, IntArray, FloatArray, float] | None: ...
def conditional_statistics(
    context: Context, cohort: object, groups: IntArray, n_strata: int
) -> FloatArray: ...
def totals(context: Context, program: object, columns: FloatArray) -> FloatArray: ...
def tune(
    context: Context,
    program: object,
    is_free: NDArray[np.uint8],
    columns: FloatArray,
    cases: FloatArray,
    samples: FloatArray,
    ridge: float,
) -> tuple[float, float, FloatArray]: ...
