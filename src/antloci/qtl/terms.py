"""The model that a scan fits on a chromosome, for one group of traits."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from antloci._kernels import qtl as kernels
from antloci._kernels.base import Context
from antloci.core.errors import InputError, counted
from antloci.core.types import FloatArray, IntArray
from antloci.qtl.genome import Genome
from antloci.qtl.traits import Sample

MOST_MODIFIERS = 100
FEWEST_PER_LEVEL = 10


@dataclass(frozen=True, eq=False)
class Terms:
    """What is fitted beside the QTL. Each matrix is terms x individuals.

    Attributes
    ----------
    modifiers
        The columns that the QTL's effects may vary with.
    extra
        The last covariates, if any, that count as part of the QTL: the products of sex or cross
        direction with an interacting covariate. R/qtl's model for the X has them so.
    """

    covariates: FloatArray
    modifiers: FloatArray
    strata: IntArray
    extra: int = 0
    em: bool = False
    binary: bool = False

    def model(self, probabilities: FloatArray) -> kernels.Model:
        return kernels.Model(probabilities, self.covariates, self.modifiers, self.em, self.binary)

    def take(self, rows: IntArray) -> Terms:
        """Return the terms of some individuals, who may be repeated."""
        covariates, modifiers = (
            np.take(m, rows, axis=1) for m in (self.covariates, self.modifiers)
        )
        return replace(self, covariates=covariates, modifiers=modifiers, strata=self.strata[rows])

    def extra_lod(self, traits: FloatArray, context: Context) -> FloatArray:
        """Return what the extra covariates add to each trait's LOD, as a column."""
        if not self.extra:
            return np.zeros((len(traits), 1))
        # A QTL whose state is certain has only its modifiers' effects.
        certain = np.zeros((1, 2, traits.shape[1]))
        certain[0, 1] = 1
        null, extra = self.covariates[: -self.extra], self.covariates[-self.extra :]
        return kernels.scan(
            context, kernels.Model(certain, null, extra, False, self.binary), traits
        )[0]

    def check_size(self, qtl_terms: int) -> None:
        """Refuse a model that leaves too few degrees of freedom to test anything."""
        size = 1 + len(self.covariates) + qtl_terms
        if len(self.modifiers) > MOST_MODIFIERS or len(self.strata) < size + 2:
            raise InputError(
                f"The model has {size:,} terms, which is too many for "
                f"{counted(len(self.strata), 'individual')}. Use fewer covariates."
            )


def chromosome_terms(
    genome: Genome, sample: Sample, sex_linked: bool, em: bool = False, binary: bool = False
) -> Terms:
    """Return the terms for autosomes, or for an X whose genotypes depend on sex and direction.

    On such an X each group has its own mean and QTL effect, and is permuted apart.
    """
    covariates, modifiers, strata = sample.covariates.T, sample.interacting.T, sample.strata
    extra = 0
    if len(modifiers):
        # Groups that interact may also differ in variance, which permuting across them would hide.
        levels = np.unique(modifiers.round(8), axis=1, return_inverse=True)[1].ravel()
        if (levels.max() + 1) * FEWEST_PER_LEVEL <= len(levels):
            strata = _crossed(strata, levels)
    if sex_linked:
        groups = genome.x_groups[sample.rows]
        indicators = np.equal.outer(np.unique(groups)[1:], groups).astype(np.float64)
        products = (indicators[:, None] * modifiers).reshape(-1, len(groups))
        covariates = np.vstack([covariates, indicators, products])
        modifiers = _independent(np.vstack([modifiers, indicators, products]))
        strata, extra = _crossed(strata, groups), len(products)
    covariates, modifiers = map(np.ascontiguousarray, (covariates, modifiers))
    return Terms(covariates, modifiers, strata.astype(np.int32), extra, em, binary)


def _crossed(first: IntArray, second: IntArray) -> IntArray:
    return np.unique(first * (int(second.max()) + 1) + second, return_inverse=True)[1]


def _independent(columns: FloatArray) -> FloatArray:
    """Return centred, orthogonal columns that span the same space."""
    if not len(columns):
        return columns
    _, sizes, basis = np.linalg.svd(columns - columns.mean(1, keepdims=True), full_matrices=False)
    return np.asarray(basis[sizes > 1e-8 * sizes[0]] * np.sqrt(columns.shape[1]))
