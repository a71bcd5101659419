from typing import TypeAlias

from antloci._kernels.base import Context
from antloci.core.types import AnyArray, BoolArray, FloatArray, IntArray

_Links: TypeAlias = tuple[IntArray, IntArray, IntArray | None]
_Observed: TypeAlias = tuple[IntArray, IntArray, bool]
_Plan: TypeAlias = tuple[IntArray, FloatArray, float]

def parents_first(links: _Links) -> IntArray: ...
def generations(links: _Links) -> IntArray: ...
def inbreeding(context: Context, links: _Links) -> FloatArray: ...
def inverse_relationship(
    links: _Links, coefficients: FloatArray
) -> tuple[FloatArray, tuple[IntArray, IntArray]]: ...
def relationship_product(links: _Links, coefficients: FloatArray, vectors: FloatArray) -> None: ...
def drop_genes(
    context: Context,
    links: _Links,
    frequency: FloatArray,
    recombination: FloatArray | None,
    x_linked: bool,
    seed: int,
) -> IntArray: ...
def deduce(
    context: Context, links: _Links, observed: _Observed, only_conflicts: bool
) -> tuple[IntArray, BoolArray]: ...
def sample(
    context: Context,
    links: _Links,
    observed: _Observed,
    frequency: FloatArray,
    gibbs: bool,
    draws: int,
    burn_in: int,
    seed: int,
) -> AnyArray: ...
def peel(
    context: Context,
    links: _Links,
    observed: _Observed,
    frequency: FloatArray | None,
    position: FloatArray | None,
    error_rate: float,
    tolerance: float,
    max_iterations: int,
) -> tuple[AnyArray, FloatArray, IntArray, BoolArray, BoolArray]: ...

class Planner:
    def __init__(
        self,
        context: Context,
        links: _Links,
        budget: float,
        costs: FloatArray | None,
        candidates: BoolArray,
        genotyped: BoolArray,
        targets: BoolArray,
        coefficients: FloatArray | None,
    ) -> None: ...
    def variance(self) -> _Plan: ...
    def variance_gains(self, animals: IntArray) -> _Plan: ...
    def alleles(self, frequency: float, iterations: int, seed: int) -> _Plan: ...
    def published(self, frequency: float, iterations: int, seed: int) -> _Plan: ...

def evaluate(
    context: Context,
    links: _Links,
    genotyped: BoolArray,
    targets: BoolArray,
    frequency: float,
    loci: int,
    draws: int,
    seed: int,
) -> FloatArray: ...
def sum_variances(probabilities: AnyArray) -> FloatArray: ...
def dosage_lines(
    context: Context,
    probabilities: AnyArray,
    first: int,
    count: int,
    is_vcf: bool,
    is_haploid: BoolArray | None,
) -> AnyArray: ...
