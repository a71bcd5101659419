"""The pool: the terms that the local search chooses among.

A small problem's pool holds every term. A large one's holds a spread of markers, and the terms
that a scan of all of them finds promising beside the present models.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from antloci._kernels import qtl_models as kernels
from antloci._kernels.base import Context
from antloci.core.types import FloatArray, IntArray
from antloci.qtl.models.data import ModelData
from antloci.qtl.models.penalty import Penalties

LANES = 8


@dataclass(frozen=True, eq=False)
class Pool:
    """Terms in rising order, with their columns and prices, laid out as antloci_term_pool says."""

    terms: IntArray
    width: int
    columns: FloatArray
    prices: FloatArray

    @classmethod
    def of(cls, context: Context, data: ModelData, terms: IntArray, penalties: Penalties) -> Pool:
        terms = np.unique(terms).astype(np.int32)
        padded = -(-len(terms) // LANES) * LANES
        columns = np.zeros((data.width * padded + LANES, data.individuals))
        by_code = columns[:-LANES].reshape(data.width, padded, -1)
        by_code[:, : len(terms)] = kernels.term_columns(context, data, terms, True).swapaxes(0, 1)
        columns[-LANES] = data.trait
        return cls(terms, data.width, columns, penalties.prices(terms, data.individuals))

    def gram(self) -> FloatArray:
        return self.columns @ self.columns.T

    def to_terms(self, models: IntArray) -> IntArray:
        """Turn places in the pool into terms, keeping the padding."""
        return np.where(models < 0, -1, self.terms[models]).astype(np.int32)
