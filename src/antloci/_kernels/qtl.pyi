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
def tally_intervals(states: IntArray, traits: FloatArray) -> FloatArray:
    """Count individuals, and sum their trait, by the states at the two ends of each interval.

    `states` is markers x the individuals of all crosses, and `traits` crosses x individuals. The
    result is crosses x intervals x 9 classes x (count, sum). A class is three times the state of
    the interval's even marker, plus that of its odd one."""

class Model:
    def __init__(
        self,
        probabilities: FloatArray,
        covariates: FloatArray,
        modifiers: FloatArray,
        em: bool = False,
        binary: bool = False,
    ) -> None: ...

def scan(
    context: Context,
    model: Model,
    traits: FloatArray,
    indices: range = ...,
    seed: int = 0,
    strata: IntArray | None = None,
    observed: bool = True,
) -> tuple[FloatArray, FloatArray]:
    """Return the LODs (traits x positions) and the maxima (traits x permutations)."""

def scan_pairs(
    context: Context,
    first: Model,
    partner: Model | FloatArray,
    trait: FloatArray,
    indices: range,
    seed: int,
    strata: IntArray | None,
) -> tuple[FloatArray, FloatArray]:
    """Return the full and additive LODs, and their maxima. `partner` is a second chromosome, or
    the first one's transitions."""
