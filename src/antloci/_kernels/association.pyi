from typing import Any

from antloci._kernels.base import Context
from antloci._kernels.search import Problem
from antloci.core.types import AnyArray, FloatArray, IntArray

MAX_WINDOW: int
MAX_SET: int
GRADES: int

# `study`, `genotypes` and `outcome` are a Study, Genotypes and an Outcome, from the layers above.
def fit_risk(context: Context, study: Any, status: IntArray) -> FloatArray: ...
def scan(
    context: Context,
    study: Any,
    coding: int,
    starts: IntArray | None,
    width: int,
    residuals: AnyArray | None,
) -> AnyArray: ...
def find_haplotypes(
    context: Context, genotypes: Any, status: IntArray, most_missing: int, restarts: int
) -> tuple[IntArray, FloatArray, FloatArray, float, bool]: ...
def make_tiles(context: Context, genotypes: Any) -> AnyArray: ...
def find_gains(
    context: Context,
    genotypes: Any,
    tiles: AnyArray,
    levels: int,
    has_missing: bool,
    outcome: Any,
    size: int,
    evaluations: int,
    seed: int,
) -> tuple[FloatArray, FloatArray, IntArray, float]: ...

class Accuracy(Problem):
    def __init__(self, context: Context, genotypes: Any, groups: IntArray, size: int) -> None: ...
    def score(self, sets: IntArray) -> FloatArray: ...
