"""The selector that takes genes one at a time, and what it shares with the colony's."""

from __future__ import annotations

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from antloci.core.checks import check_choice
from antloci.core.types import BoolArray
from antloci.expression.estimator import LabelledEstimator
from antloci.expression.panel import Panel
from antloci.expression.statistics import STATISTICS, best_first, filter_scores, take_turns

GENES_PER_CLASS = 5


class PanelSelector(Panel, SelectorMixin, LabelledEstimator):  # type: ignore[misc]
    """A selector that keeps its panel's genes."""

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
        self._keep_panel(training, *take_turns(best_first(scores, size), size))
        return self
