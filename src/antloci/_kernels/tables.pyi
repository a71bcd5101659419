from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from antloci._kernels.base import Context
from antloci.core.types import IntArray

class Spelling(IntEnum):
    OTHER = 0
    POINT = 1
    COMMA = 2
    POINT_OR_THOUSANDS = 3
    COMMA_OR_THOUSANDS = 4
    GROUPED = 5

def split_cells(
    context: Context, text: bytes, separator: str
) -> tuple[NDArray[np.int32], NDArray[np.int32], bytes, NDArray[np.int32], int]: ...
def parse_numbers(
    texts: bytes, starts: NDArray[np.int32]
) -> tuple[NDArray[np.float64], NDArray[np.uint8]]: ...
def used_texts(codes: IntArray, n_texts: int) -> NDArray[np.bool_]: ...
def look_up(codes: IntArray, values: NDArray[np.uint8]) -> NDArray[np.uint8]: ...
