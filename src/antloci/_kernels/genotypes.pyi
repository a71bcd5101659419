from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from antloci._kernels.base import Context

class Mark(IntEnum):
    FIRST = 1
    HAPLOID = 2
    UNPHASED = 4
    LATER = 8
    POLYPLOID = 16
    INVALID = 32

def pack(calls: NDArray[np.int8]) -> NDArray[np.uint8]: ...
def unpack(packed: NDArray[np.uint8], n_samples: int) -> NDArray[np.int8]: ...
def take_samples(packed: NDArray[np.uint8], chosen: NDArray[np.int64]) -> NDArray[np.uint8]: ...
def count_calls(
    context: Context, packed: NDArray[np.uint8], mask: NDArray[np.uint8]
) -> NDArray[np.int64]: ...
def read_vcf_lines(
    text: bytes, n_samples: int
) -> tuple[bytes, NDArray[np.int8], NDArray[np.uint8], int, int]: ...
def read_bcf_site(
    alleles: NDArray[np.int16], calls: NDArray[np.int8], marks: NDArray[np.uint8]
) -> None: ...
