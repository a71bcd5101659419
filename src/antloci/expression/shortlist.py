"""The genes that an inner fold searches.

Every greedy step passes over all its candidates, and the inner folds take hundreds of steps. They
only choose the shrinkage and the size, so each searches the genes that stand a chance in it. The
final search has every gene.
"""

from dataclasses import replace

import numpy as np

from antloci.core.types import BoolArray, IntArray
from antloci.expression.separation import LEAST_SHRINKAGE, Floats, SeparationModel, share_differing
from antloci.expression.statistics import best_genes

SHORTLIST = 1_500  # at least
MATES = 8  # for each anchor


def shortlisted_model(
    values: Floats, doubts: Floats, classes: IntArray, trains: BoolArray, size: int, partners: bool
) -> tuple[IntArray, SeparationModel]:
    """Return candidates for a panel of `size`, and their model, from the samples that train.

    They are each class's best single genes and, for `partners`, genes that share noise with those.
    """
    count = max(SHORTLIST, 10 * size, len(values) // 10)
    genes: IntArray = np.arange(len(values))
    differing = None
    if len(values) > 2 * count:
        singly = _without_covariances(values, classes, trains)
        offsets, squares = singly.offsets()
        differing = share_differing(squares)
        genes = _best_of_each_class(offsets.T**2 / (singly.variances + doubts), count)
        if partners:
            singly = replace(singly, variances=singly.variances + LEAST_SHRINKAGE * doubts)
            genes = np.union1d(genes, _anchors_and_mates(singly, values, classes, trains))
    model = SeparationModel.estimate(values[genes].compress(trains, axis=1), classes[trains])
    return genes, replace(model, differing=differing)


def _without_covariances(values: Floats, classes: IntArray, trains: BoolArray) -> SeparationModel:
    """Estimate the means and variances alone, which needs no copy of the values."""
    members = np.equal.outer(classes, np.unique(classes[trains])) & trains[:, None]
    sizes = members.sum(axis=0, dtype=np.float32)
    means = values @ (members / sizes)
    held_out = values.compress(~trains, axis=1)
    squares = np.einsum("gi,gi->g", values, values) - np.einsum("gi,gi->g", held_out, held_out)
    variances = np.maximum(squares - means**2 @ sizes, 0) / max(sizes.sum() - len(sizes), 1)
    return SeparationModel(values[:, :0], means, variances, np.sqrt(sizes))


def _best_of_each_class(scores: Floats, count: int) -> IntArray:
    """Return `count` genes, from classes x genes of scores, with an equal share for each class."""
    scores, share = np.ascontiguousarray(scores), count // len(scores)
    bars = np.partition(scores, -share, axis=1)[:, -share, None]
    return np.sort(best_genes((scores / (bars + 1e-12)).max(axis=0), count))


def _anchors_and_mates(
    singly: SeparationModel, values: Floats, classes: IntArray, trains: BoolArray
) -> IntArray:
    """Return the anchors, and the gene that each correlates with most in each block of genes."""
    anchors = singly.anchors()
    residuals = np.zeros((len(anchors), len(classes)), np.float32)
    own = values[anchors].compress(trains, axis=1)
    residuals[:, trains] = SeparationModel.estimate(own, classes[trains]).residuals
    mates, width = [anchors], -(-len(values) // MATES)
    for first in range(0, len(values), width):
        block = slice(first, first + width)
        # Residuals sum to zero in each class, so the other gene's class means drop out.
        shared = residuals @ values[block].T
        np.abs(shared, out=shared)
        shared *= singly.variances[block] ** -0.5
        inside = (anchors >= first) & (anchors < first + width)
        shared[inside, anchors[inside] - first] = -1
        mates.append(first + shared.argmax(axis=1))
    return np.concatenate(mates)
