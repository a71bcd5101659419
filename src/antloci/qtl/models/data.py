"""A trait and its markers, as the kernels take them."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from antloci.core.errors import InputError
from antloci.core.threads import serial_blas
from antloci.core.types import AnyArray, FloatArray, IntArray
from antloci.qtl.traits import Sample

# A perfect fit is taken to leave this share, so that its LOD is finite.
LEAST_UNEXPLAINED = 1e-10


@dataclass(frozen=True, eq=False)
class ModelData:
    """The fields of antloci_model_data, and what turns its results back into the user's terms.

    Attributes
    ----------
    map
        The markers' `chromosome` and `position`, if known.
    kinds
        Markers x codes: the name of each code's effect; empty where a marker has fewer codes.
    calls
        Markers x individuals: the genotypes as typed, on any additive scale; NaN where unknown.
    scale
        The length that `trait` had before it was scaled to 1.
    """

    names: list[Hashable]
    map: pd.DataFrame | None
    kinds: AnyArray
    codes: FloatArray
    calls: AnyArray
    covariates: FloatArray
    trait: FloatArray
    scale: float
    strata: IntArray

    @classmethod
    def of(
        cls,
        names: list[Hashable],
        marker_map: pd.DataFrame | None,
        kinds: AnyArray,
        codes: FloatArray,
        calls: AnyArray,
        means: FloatArray,
        sample: Sample,
    ) -> ModelData:
        """Centre `codes` in place, and free the trait of the covariates and of the groups' means.

        `means` has a row of indicators for each group.
        """
        with serial_blas():
            fixed = np.vstack([means, sample.covariates.T])
            _, lengths, basis = np.linalg.svd(fixed, full_matrices=False)
            basis = np.ascontiguousarray(basis[lengths > 1e-8 * lengths[0]])
            centred = sample.traits[0] - sample.traits[0].mean()
            left = centred - basis @ centred @ basis
            scale, total = float(np.linalg.norm(left)), np.linalg.norm(centred)
        if len(left) - len(basis) <= codes.shape[1]:
            raise InputError(f"{len(left)} individuals are too few beside so many covariates.")
        if scale <= 1e-7 * total:
            raise InputError("The trait does not vary within each sex and cross direction.")
        codes -= codes[:, :, :1].copy()  # So that a constant code becomes exactly zero.
        codes -= codes.mean(axis=2, keepdims=True)
        trait = left / scale
        return cls(names, marker_map, kinds, codes, calls, basis, trait, scale, sample.strata)

    @property
    def n_markers(self) -> int:
        return int(self.codes.shape[0])

    @property
    def width(self) -> int:
        return int(self.codes.shape[1])

    @property
    def individuals(self) -> int:
        return len(self.trait)

    @property
    def degrees_of_freedom(self) -> int:
        """What the covariates and the intercept leave."""
        return self.individuals - len(self.covariates)

    def lod(self, unexplained: ArrayLike) -> FloatArray:
        return self.individuals / 2 * np.log10(1 / np.maximum(unexplained, LEAST_UNEXPLAINED))
