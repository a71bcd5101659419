"""Large matrix products in short steps, because Ctrl-C cannot interrupt BLAS."""

import numpy as np

from antloci.core.threads import serial_blas
from antloci.core.types import AnyArray, FloatArray

STEP = 10**10  # multiplications


def row_blocks(matrix: AnyArray) -> list[AnyArray]:
    """Cut a matrix into blocks of rows, each quick to multiply by a square of its width."""
    rows, columns = matrix.shape
    return np.array_split(matrix, 1 + rows * columns**2 // STEP)


def gram(matrix: AnyArray) -> FloatArray:
    """Return ``matrix.T @ matrix``."""
    products = np.zeros((matrix.shape[1], matrix.shape[1]))
    with serial_blas():
        for block in row_blocks(matrix):
            products += block.T @ block
    return products
