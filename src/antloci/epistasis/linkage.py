"""Correlation between SNPs."""

import numpy as np
from numpy.typing import ArrayLike

from antloci._kernels import epistasis as kernels
from antloci._kernels.base import Context
from antloci.core.types import FloatArray
from antloci.data.genotypes import Genotypes


class Correlations:
    """Correlations of allele counts, over the samples that have both calls.

    With `groups`, a number from 0 for each sample or -1 to leave it out, they are taken within
    groups, so that differences between populations do not count.
    """

    def __init__(self, context: Context, genotypes: Genotypes, groups: ArrayLike = 0) -> None:
        numbers = np.broadcast_to(groups, genotypes.n_samples).astype(np.int32)
        self._context = context
        self._planes = kernels.Planes(context, genotypes.packed, numbers)

    def between(self, rows: ArrayLike, columns: ArrayLike) -> FloatArray:
        """Return r for SNPs given by number, as rows x columns; NaN where one does not vary."""
        return self._planes.correlations(
            self._context,
            np.ascontiguousarray(rows, np.int32),
            np.ascontiguousarray(columns, np.int32),
        )
