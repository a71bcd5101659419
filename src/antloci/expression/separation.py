"""The default method's score: how far apart a whole panel sets the classes.

Classes are Gaussian with a shared covariance, and a panel's loss is the sum over pairs of classes
of 1 / (2 + squared Mahalanobis distance). With few samples the covariance must be shrunk: the
correlations toward zero, and each gene's variance upward by a doubt of its own.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from antloci._kernels import expression as kernels
from antloci._kernels.base import Context
from antloci.core.types import FloatArray, IntArray

Floats = NDArray[np.float32]
Genes = NDArray[np.int32]

# A gene's doubt, as a share of its variance, where it is typical in both respects.
DOUBT_FOR_SMALL_SPREAD = 0.5
DOUBT_FOR_STANDING_ALONE = 0.7
MOST_DOUBT = 3  # times the typical gene's, in either respect
PATTERN_RIDGE = 0.3  # times the mean eigenvalue
CORRELATION_LOST = 0.5  # at full shrinkage
ANCHORS = 200  # genes whose partners are sought
MOST_PAIRS = 3  # that start a panel


def gene_doubts(values: Floats, spreads: FloatArray) -> Floats:
    """Return how much to add to each standardised gene's variance. No label is used.

    A difference between classes is more often noise in a gene that varies little on the log scale,
    and in one that shares no pattern with other genes.
    """
    genes, samples = values.shape
    is_wide = genes >= samples
    strengths, patterns = np.linalg.eigh(values.T @ values if is_wide else values @ values.T)
    strengths = np.maximum(strengths, 0)
    ridge = PATTERN_RIDGE * strengths.sum() / samples
    loadings = (values @ patterns) ** 2 if is_wide else patterns**2 * strengths
    unshared = loadings @ (ridge / (strengths + ridge))
    alone = np.minimum((unshared / np.median(unshared)) ** 2, MOST_DOUBT)
    small = np.minimum(np.median(spreads) / spreads, MOST_DOUBT**0.5) ** 2
    return np.asarray(DOUBT_FOR_SMALL_SPREAD * small + DOUBT_FOR_STANDING_ALONE * alone, np.float32)


@dataclass(frozen=True, eq=False)
class SeparationModel:
    """The classes' means and covariance, laid out as the kernel's `antloci_panel_model`."""

    residuals: Floats  # genes x samples; a product of two rows is a covariance within classes
    means: Floats  # genes x classes
    variances: Floats
    weights: Floats  # by class
    coupling: float = 1.0  # the share of a covariance that is believed
    offset: float = 2.0

    @classmethod
    def estimate(cls, values: Floats, classes: IntArray) -> SeparationModel:
        """Estimate the model, with no shrinkage, from genes x samples."""
        _, classes, sizes = np.unique(classes, return_inverse=True, return_counts=True)
        members = np.eye(len(sizes), dtype=np.float32)[classes]
        means = values @ (members / sizes.astype(np.float32))
        residuals = np.ascontiguousarray(values - means @ members.T)
        residuals *= max(len(classes) - len(sizes), 1) ** -0.5
        variances = np.einsum("gi,gi->g", residuals, residuals)
        return cls(residuals, means, variances, np.sqrt(sizes).astype(np.float32))

    def shrunk(self, doubts: Floats, shrinkage: float) -> SeparationModel:
        """Return the model with a share of the full shrinkage."""
        variances = self.variances + np.float32(shrinkage) * doubts
        return replace(self, variances=variances, coupling=1 - CORRELATION_LOST * shrinkage)

    def grow(self, context: Context, size: int, kept: Genes | None = None) -> Genes:
        """Add to `kept` the gene that lowers the loss most, again and again, up to `size`."""
        pool = np.arange(len(self.means), dtype=np.int32)
        if kept is not None:
            pool = np.concatenate([kept, np.delete(pool, kept)])
        return kernels.grow_panel(context, self, pool, 0 if kept is None else len(kept), size)[0]

    def loss(self, context: Context, genes: Genes) -> float:
        return kernels.grow_panel(context, self, genes, len(genes), len(genes))[1]

    def rank(self, context: Context, genes: Genes) -> Genes:
        """Put a panel in order, each gene the best addition to those before it."""
        within = replace(
            self,
            residuals=self.residuals[genes],
            means=self.means[genes],
            variances=self.variances[genes],
        )
        return genes[within.greedy_panel(context, len(genes))]

    def _likely_partners(self) -> Genes:
        """Pair each of the best single genes with the gene that shares most of its noise."""
        precisions = 1 / self.variances
        alone = self.means.var(axis=1) * precisions
        anchors = np.argsort(-alone, kind="stable")[:ANCHORS]
        shared = np.abs(self.residuals[anchors] @ self.residuals.T)
        shared *= np.sqrt(precisions)
        shared[np.arange(len(anchors)), anchors] = -1
        return np.column_stack([anchors, shared.argmax(axis=1)]).astype(np.int32)

    def greedy_panel(self, context: Context, size: int) -> Genes:
        """Grow a panel, from pairs of partners if those beat the two genes that come first.

        Two genes that are strong only together would otherwise never get a start. Under full
        shrinkage there are no such genes.
        """
        if size < 2 or self.coupling <= 1 - CORRELATION_LOST:
            return self.grow(context, size)
        first, partners = self.grow(context, 2), self._likely_partners()
        losses = np.array([self.loss(context, pair) for pair in partners])
        better = np.argsort(losses, kind="stable")[: (losses < self.loss(context, first)).sum()]
        kept = pd.unique(partners[better[: min(size // 2, MOST_PAIRS)]].ravel())
        return self.grow(context, size, kept)

    def classes_served(self, genes: Genes) -> IntArray:
        """Return the class in whose linear discriminant each gene weighs most."""
        residuals, means = self.residuals[genes].astype(float), self.means[genes].astype(float)
        covariance = self.coupling * residuals @ residuals.T
        np.fill_diagonal(covariance, self.variances[genes])
        weights = np.linalg.solve(covariance, means - means.mean(axis=1, keepdims=True))
        return np.asarray(np.abs(weights).argmax(axis=1))
