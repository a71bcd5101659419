"""Splitting samples for cross-validation."""

import numpy as np

from antloci.core.types import IntArray


def deal_folds(
    classes: IntArray, groups: IntArray, folds: int, random: np.random.Generator
) -> IntArray:
    """Return each sample's fold. A group stays together, and each class is spread evenly.

    Unlike scikit-learn's splitters, this accepts classes with fewer samples than there are folds.
    """
    _, first, group_of = np.unique(groups, return_index=True, return_inverse=True)
    order = np.lexsort((random.random(len(first)), classes[first]))
    fold_of_group = np.empty(len(first), np.intp)
    fold_of_group[order] = random.permutation(folds)[np.arange(len(first)) % folds]
    return fold_of_group[group_of]


def held_out_sets(
    classes: IntArray, groups: IntArray, folds: int, random: np.random.Generator
) -> list[IntArray]:
    """Return the samples of each fold that leaves at least two classes to train on."""
    fold_of = deal_folds(classes, groups, folds, random)
    return [
        np.flatnonzero(fold_of == fold)
        for fold in np.unique(fold_of)
        if len(np.unique(classes[fold_of != fold])) > 1
    ]
