from antloci._kernels.base import Context
from antloci.core.types import FloatArray, IntArray

def cross_states(kind: int, is_x: bool) -> int: ...
def recombinant_shares(
    kind: int, is_x: bool, map_function: int, distances: FloatArray
) -> FloatArray: ...
def genotype_probabilities(
    context: Context,
    kind: int,
    is_x: bool,
    map_function: int,
    error_rate: float,
    calls: IntArray,
    x_groups: IntArray,
    positions: FloatArray,
    marker_at: IntArray,
    probabilities: FloatArray,
    transitions: FloatArray | None = None,
) -> None: ...
