"""Ranking genes one at a time, each class against the rest."""

from __future__ import annotations

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from antloci.core.checks import check_choice
from antloci.core.threads import serial_blas
from antloci.core.types import BoolArray, FloatArray, IntArray
from antloci.expression.estimator import LabelledEstimator, TrainingSet

STATISTICS = ("fold_change", "t", "penalized_t", "mean")
GENES_PER_CLASS = 5
PENALTY_QUANTILE = 0.9


def class_differences(training: TrainingSet) -> FloatArray:
    """Return classes x genes: a class's mean less the other samples', in standard deviations."""
    members = np.equal.outer(np.arange(training.n_classes), training.classes)
    sizes = members.sum(axis=1, keepdims=True)
    contrasts = np.where(members, 1 / sizes, -1 / (members.shape[1] - sizes))
    with serial_blas():
        return np.asarray(contrasts @ training.values.T)


def filter_scores(training: TrainingSet, statistic: str) -> FloatArray:
    """Return classes x genes of a statistic's absolute values."""
    samples, sizes = len(training.classes), np.bincount(training.classes)[:, None]
    spreads = training.spreads[training.genes]
    differences = np.abs(class_differences(training))
    unit_variance = 1 / sizes + 1 / (samples - sizes)
    # A standardised gene's squares sum to `samples`; the difference explains part of that.
    within = np.maximum(samples - differences**2 / unit_variance, 1e-12) / max(samples - 2, 1)
    changes, errors = differences * spreads, np.sqrt(within * unit_variance) * spreads
    penalty = np.quantile(errors, PENALTY_QUANTILE, axis=1, keepdims=True)
    scores = changes, changes / errors, changes / (errors + penalty)
    if statistic != "mean":
        return np.asarray(scores[STATISTICS.index(statistic)])
    return np.asarray(sum(map(_from_zero_to_one, scores)) / len(scores))


def _from_zero_to_one(scores: FloatArray) -> FloatArray:
    ranges = np.ptp(scores, axis=1, keepdims=True)
    above_least = scores - scores.min(axis=1, keepdims=True)
    return np.asarray(above_least / np.where(ranges > 0, ranges, 1))


def colony_prior(training: TrainingSet) -> FloatArray:
    """Return the scaled mean of the filters, lifted off zero so that any gene can be drawn."""
    return np.maximum(filter_scores(training, "mean"), 1e-6)


def best_first(scores: FloatArray) -> IntArray:
    """Return each class's genes, best first."""
    return np.argsort(-scores, axis=1, kind="stable")


def take_turns(rankings: IntArray, count: int) -> tuple[IntArray, IntArray]:
    """Let the classes pick in turn, each its best gene that is still free.

    Returns `count` genes, and the class that picked each.
    """
    queues = [iter(ranking[:count].tolist()) for ranking in rankings]
    picked: dict[int, int] = {}
    for turn in range(count):
        number = turn % len(queues)
        picked[next(gene for gene in queues[number] if gene not in picked)] = number
    return np.array(list(picked)), np.array(list(picked.values()))


class PanelSelector(SelectorMixin, LabelledEstimator):  # type: ignore[misc]
    """A selector that ranks its genes and says which class each serves."""

    def _keep_panel(
        self, training: TrainingSet, genes: IntArray, serves: IntArray, **columns: FloatArray
    ) -> None:
        """Record the panel. `genes` counts the varying genes, and `columns` all of them."""
        changes = class_differences(training)[serves, genes]
        if training.n_classes == 2:  # A gene serves both, so name the one where it is higher.
            serves, changes = np.where(changes < 0, 1 - serves, serves), np.abs(changes)
        self.genes_: IntArray = training.genes[genes]
        self.n_genes_ = len(genes)
        names = getattr(self, "feature_names_in_", np.arange(self.n_features_in_))
        self.panel_ = pd.DataFrame(
            {
                "gene": names[self.genes_],
                "class": self.classes_[serves],
                "log_fold_change": changes * training.spreads[self.genes_],
                **{name: values[self.genes_] for name, values in columns.items()},
            }
        )

    def _get_support_mask(self) -> BoolArray:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.genes_)


class FilterSelector(PanelSelector):
    """Let the classes take turns to pick their best gene, by a statistic of one gene at a time.

    Parameters
    ----------
    n_genes
        The size of the whole panel; five a class by default.
    statistic
        Each compares a class with the rest, on logged values. "fold_change" is the difference of
        the means, and "t" Student's t. "penalized_t" adds the 90th percentile of the standard
        errors to each gene's own. "mean" averages the three, each scaled from 0 to 1.

    Attributes
    ----------
    scores_
        Classes x genes: the statistic's absolute value; 0 for a constant gene.
    genes_, panel_
        The panel's column numbers, best first, and a table of them.

    Examples
    --------
    >>> X = [[0, 5, 1], [1, 6, 0], [0, 1, 1], [1, 2, 0]]
    >>> FilterSelector(1).fit(X, ["a", "a", "b", "b"]).genes_.tolist()
    [1]
    """

    def __init__(self, n_genes: int | None = None, *, statistic: str = "t") -> None:
        self.n_genes = n_genes
        self.statistic = statistic

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Choose the panel."""
        statistic = check_choice("statistic", self.statistic, STATISTICS)
        training = self._training_set(X, y)
        usual = min(GENES_PER_CLASS * training.n_classes, len(training.genes))
        size = usual if self.n_genes is None else training.panel_size(self.n_genes)
        scores = filter_scores(training, statistic)
        self.scores_ = training.for_every_gene(scores)
        self._keep_panel(training, *take_turns(best_first(scores), size))
        return self
