"""Every term on its own against many traits: permuted ones, or the residuals of models."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from antloci._kernels import qtl_models as kernels
from antloci._kernels.base import Context
from antloci.core.types import AnyArray, FloatArray, IntArray
from antloci.qtl.models.data import ModelData
from antloci.qtl.models.terms import split_terms

# On a map of more markers than this, near copies are paired through one representative.
DENSE_MAP = 300
RUN_CORRELATION = 0.9
LONGEST_RUN = 16
RUNS_OPENED = 3
BLOCK_CELLS = 2**22


@dataclass(frozen=True, eq=False)
class TermScan:
    """What a scan needs.

    Attributes
    ----------
    columns
        Markers x codes x individuals, orthonormal within each marker.
    runs
        With epistasis, the first marker of each run of near copies, and then the number of markers.
    """

    data: ModelData
    columns: AnyArray
    runs: IntArray | None

    @classmethod
    def of(cls, context: Context, data: ModelData, epistasis: bool) -> TermScan:
        columns = np.empty(data.codes.shape, np.float32)
        for block in _blocks(data.n_markers, data.width * data.individuals):
            markers = np.arange(data.n_markers, dtype=np.int32)[block]
            columns[block] = kernels.term_columns(context, data, markers, True)
        return cls(data, columns, _runs(columns[:, 0]) if epistasis else None)

    @property
    def pairs(self) -> int:
        """How many pairs a scan visits."""
        return 0 if self.runs is None else (len(self.runs) - 1) * (len(self.runs) - 2) // 2

    def prepare(self, traits: FloatArray) -> AnyArray:
        """Free rows of traits of the covariates, and return them as columns of length 1."""
        left = traits - (traits @ self.data.covariates.T) @ self.data.covariates
        lengths = np.sqrt(np.einsum("ij,ij->i", left, left)).clip(1e-8)
        return np.ascontiguousarray((left / lengths[:, None]).T, np.float32)

    def markers(self, traits: AnyArray) -> AnyArray:
        """Return the share of each prepared trait that each marker explains: markers x traits."""
        explained = np.empty((self.data.n_markers, traits.shape[1]), np.float32)
        for block in _blocks(self.data.n_markers, self.data.width * traits.shape[1]):
            products = self.columns[block].reshape(-1, self.data.individuals) @ traits
            products = products.reshape(-1, self.data.width, traits.shape[1])
            np.einsum("mct,mct->mt", products, products, out=explained[block])
        return explained

    def best_pairs(
        self, context: Context, traits: AnyArray, keep: int
    ) -> tuple[IntArray, AnyArray]:
        """Return the leading pairs for all prepared traits, and the most that each is explained."""
        assert self.runs is not None
        middles = ((self.runs[:-1] + self.runs[1:]) // 2).astype(np.int32)
        dense = len(middles) < self.data.n_markers
        terms, explained = kernels.best_pairs(
            context, self.data, middles, traits, max(keep, RUNS_OPENED * dense)
        )
        found, most = [terms.ravel()], explained[:, 0].copy()
        if dense:
            markers = np.stack(split_terms(terms[:, :RUNS_OPENED], self.data.n_markers), axis=-1)
            for trait, pairs in enumerate(np.searchsorted(self.runs, markers, "right") - 1):
                one = np.ascontiguousarray(traits[:, trait : trait + 1])
                for runs in pairs[pairs[:, 0] >= 0]:
                    members = np.concatenate(
                        [np.arange(*self.runs[run : run + 2], dtype=np.int32) for run in runs]
                    )
                    near, shares = kernels.best_pairs(context, self.data, members, one, keep)
                    found.append(near.ravel())
                    most[trait] = max(most[trait], shares[0, 0])
        leading = np.concatenate(found)
        return leading[leading >= 0], most


def _blocks(count: int, cells_each: int) -> list[slice]:
    step = max(1, BLOCK_CELLS // cells_each)
    return [slice(first, first + step) for first in range(0, count, step)]


def _runs(additive: AnyArray) -> IntArray:
    if len(additive) <= DENSE_MAP:
        return np.arange(len(additive) + 1)
    firsts = [0]
    while (first := firsts[-1]) < len(additive):
        near = additive[first + 1 : first + LONGEST_RUN] @ additive[first] > RUN_CORRELATION
        firsts.append(first + 1 + int(np.append(near, False).argmin()))
    return np.array(firsts)
