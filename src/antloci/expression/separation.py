"""The default method's score: how far apart a whole panel sets the classes.

Classes are Gaussian with a shared covariance, and a panel's loss is the sum over pairs of classes
of 1 / (2 + squared Mahalanobis distance). With few samples the covariance must be shrunk: the
correlations toward zero, and each gene's variance upward by a doubt of its own. So are the class
means, if few genes differ between classes.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.linalg import lapack

from antloci._kernels import expression as kernels
from antloci._kernels.base import Context
from antloci.core.types import AnyArray, FloatArray, IntArray
from antloci.expression.products import gram, row_blocks
from antloci.expression.statistics import best_genes
from antloci.expression.training import check_shorter_side

Floats = NDArray[np.float32]
Genes = NDArray[np.int32]
NO_GENES = np.empty(0, np.int32)

# A gene's doubt, as a share of its variance, where it is typical in both respects.
DOUBT_FOR_SMALL_SPREAD = 0.5
DOUBT_FOR_STANDING_ALONE = 0.7
MOST_DOUBT = 3  # times the typical gene's, in either respect
PATTERN_RIDGE = 0.3  # times the mean eigenvalue
CORRELATION_LOST = 0.5  # at full shrinkage
LEAST_SHRINKAGE = 0.02
DENSE_SIGNAL = 0.25  # the share of class means that differ, from which all are believed
SIGNAL_VARIANCE = 5.0  # of a z score where there is a difference
MEDIAN_CHI_SQUARE = 0.455  # with one degree of freedom
ANCHORS = 200  # genes whose partners are sought
MOST_PAIRS = 3  # that start a panel


def _unshared_variances(values: Floats) -> FloatArray:
    """Return, up to a factor, the variance that a ridge regression on all genes leaves in each."""
    genes, samples = values.shape
    check_shorter_side(samples, genes)
    is_wide = genes >= samples
    products = gram(values if is_wide else values.T)
    ridge = PATTERN_RIDGE * np.trace(products) / samples
    products[np.diag_indices_from(products)] += ridge
    factor, _ = lapack.dpotrf(products.T, overwrite_a=True)
    root, _ = lapack.dtrtri(factor, overwrite_c=True)  # root @ root.T is the inverse of products
    if not is_wide:
        return np.asarray(1 - ridge * _row_squares(root))
    root = root.astype(np.float32)
    return np.concatenate([_row_squares(block @ root) for block in row_blocks(values)])


def _row_squares(matrix: AnyArray) -> AnyArray:
    return np.asarray(np.einsum("gi,gi->g", matrix, matrix))


def gene_doubts(values: Floats, spreads: FloatArray) -> Floats:
    """Return how much to add to each standardised gene's variance. No label is used.

    A difference between classes is more often noise in a gene that varies little on the log scale,
    and in one that shares no pattern with other genes.
    """
    unshared = _unshared_variances(values)
    alone = np.minimum((unshared / np.median(unshared)) ** 2, MOST_DOUBT)
    small = np.minimum(np.median(spreads) / spreads, MOST_DOUBT**0.5) ** 2
    return np.asarray(DOUBT_FOR_SMALL_SPREAD * small + DOUBT_FOR_STANDING_ALONE * alone, np.float32)


@dataclass(frozen=True, eq=False)
class SeparationModel:
    """The classes' means and covariance, laid out as the kernel's `antloci_panel_model`."""

    residuals: Floats  # genes x samples; a product of two rows is a covariance within classes
    means: Floats  # genes x classes
    variances: Floats
    weights: Floats  # the square roots of the classes' sizes
    offset: float = 2.0
    differing: float | None = None  # `share_differing`, if these are only the best of the genes

    @classmethod
    def estimate(cls, values: Floats, classes: IntArray) -> SeparationModel:
        """Estimate the model, with no shrinkage, from genes x samples."""
        _, classes, sizes = np.unique(classes, return_inverse=True, return_counts=True)
        members = np.eye(len(sizes), dtype=np.float32)[classes]
        means: Floats = values @ (members / sizes).astype(np.float32)
        residuals = means @ members.T
        np.subtract(values, residuals, out=residuals)
        residuals *= max(len(classes) - len(sizes), 1) ** -0.5
        variances = _row_squares(residuals)
        return cls(residuals, means, variances, np.sqrt(sizes).astype(np.float32))

    def shrunk(
        self, doubts: Floats, shrinkage: float, trusted: Genes = NO_GENES
    ) -> SeparationModel:
        """Return the model with a share of the full shrinkage, but next to none for `trusted`."""
        shares = np.full(len(doubts), shrinkage, np.float32)
        shares[trusted] = LEAST_SHRINKAGE
        means = believable_means(self) if shrinkage == 1 else self.means.copy()
        # Partners' means carry the same noise, and cancel it only if neither is touched.
        means[trusted] = self.means[trusted]
        residuals = self.residuals * np.sqrt(1 - CORRELATION_LOST * shares)[:, None]
        return SeparationModel(residuals, means, self.variances + shares * doubts, self.weights)

    def grow(
        self, context: Context, size: int, kept: Genes = NO_GENES, among: Genes | None = None
    ) -> Genes:
        """Add to `kept` the gene that lowers the loss most, again and again, up to `size`."""
        among = np.arange(len(self.means), dtype=np.int32) if among is None else among
        kept = kept[np.isin(kept, among)]
        pool = np.concatenate([kept, among[~np.isin(among, kept)]])
        return kernels.grow_panel(context, self, pool, len(kept), size)[0]

    def loss(self, context: Context, genes: Genes) -> float:
        return kernels.grow_panel(context, self, genes, len(genes), len(genes))[1]

    def anchors(self) -> IntArray:
        """Return the best single genes."""
        return best_genes(self.means.var(axis=1) / self.variances, ANCHORS)

    def offsets(self) -> tuple[Floats, Floats]:
        """Return genes x classes of class means less the overall mean, and their squared z."""
        sizes = self.weights**2
        offsets = self.means - (self.means @ (sizes / sizes.sum()))[:, None]
        return offsets, offsets**2 / (
            self.variances[:, None] * (1 / sizes - 1 / sizes.sum()) + 1e-6
        )

    def partners(self, context: Context, doubts: Floats, size: int) -> Genes:
        """Return pairs of genes, end to end, that are strong because they share their noise.

        Shrinkage hides such a pair, and a greedy search may never take its first gene. Each of the
        best single genes is tried with the gene that it correlates with most, and a pair counts if
        it beats any two genes that are taken as independent.
        """
        if size < 2:
            return NO_GENES
        model = self.shrunk(doubts, LEAST_SHRINKAGE)
        anchors = model.anchors()
        shared = np.abs(model.residuals[anchors] @ model.residuals.T)
        shared /= np.sqrt(model.variances)
        shared[np.arange(len(anchors)), anchors] = -1
        pairs = np.column_stack([anchors, shared.argmax(axis=1)]).astype(np.int32)
        losses = np.array([model.loss(context, pair) for pair in pairs])
        independent = replace(model, residuals=np.zeros((len(doubts), 1), np.float32))
        to_beat = independent.loss(context, independent.grow(context, 2))
        best = np.argsort(losses, kind="stable")[: min(size // 2, MOST_PAIRS)]
        return np.asarray(pd.unique(pairs[best[losses[best] < to_beat]].ravel()))

    def classes_served(self, genes: Genes) -> IntArray:
        """Return the class in whose linear discriminant each gene weighs most."""
        residuals, means = self.residuals[genes].astype(float), self.means[genes].astype(float)
        covariance = residuals @ residuals.T
        np.fill_diagonal(covariance, self.variances[genes])
        weights = np.linalg.solve(covariance, means - means.mean(axis=1, keepdims=True))
        return np.asarray(np.abs(weights).argmax(axis=1))


def share_differing(squares: Floats) -> float:
    """Estimate, from squared z scores, how many class means really differ from the overall one."""
    return max(1 - 2 * float((squares < MEDIAN_CHI_SQUARE).mean()), 0.02)


def believable_means(model: SeparationModel) -> Floats:
    """Pull each class mean toward the gene's overall mean, as far as it may be noise.

    Where few genes differ, the noise in many classes' means adds up to more than one class's real
    marker. Where many differ, as between most tumour types, the means stay as they are.
    """
    offsets, squares = model.offsets()
    differing = model.differing or share_differing(squares)
    if differing >= DENSE_SIGNAL:
        return model.means.copy()
    for_noise = np.exp(-squares * (1 - 1 / SIGNAL_VARIANCE) / 2) * SIGNAL_VARIANCE**0.5
    is_real = differing / (differing + (1 - differing) * for_noise)
    least = max(differing / DENSE_SIGNAL, 0.1)
    return np.asarray(offsets * (least + (1 - least) * is_real**2), np.float32)
