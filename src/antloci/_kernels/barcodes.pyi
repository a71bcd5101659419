from typing import Any

from antloci._kernels.base import Context
from antloci.core.types import AnyArray, FloatArray, IntArray

MAX_BARCODE: int

class Barcodes:
    def __init__(
        self,
        context: Context,
        genotypes: Any,
        uncovered: Any,
        everyone: Any,
        max_length: int,
        fewest_cases: int,
        most_controls: int,
    ) -> None: ...
    def count(self, items: IntArray) -> AnyArray: ...
    def best(
        self, depth: int, ants: int, iterations: int, seed: int, prior: FloatArray | None
    ) -> AnyArray: ...
    def published(
        self, ants: int, iterations: int, seed: int, prior: FloatArray | None
    ) -> AnyArray: ...
