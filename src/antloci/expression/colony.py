"""The ant colony as a selector and as a classifier."""

from __future__ import annotations

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from antloci.core.types import AnyArray, FloatArray
from antloci.expression.estimator import Classifier
from antloci.expression.filters import PanelSelector
from antloci.expression.panel import ColonyModel, ColonyPanel


class AntColonySelector(ColonyPanel, PanelSelector):
    """Choose a small panel of genes that together tell the classes apart.

    Give it logged values; it standardises them itself. A missing value counts as its gene's
    training mean, and a constant gene is never chosen.

    Parameters
    ----------
    n_genes
        The size of the whole panel. By default "auto" chooses it by inner cross-validation, and
        "published" cuts each class's genes at the break in their pheromone.
    method
        "auto" scores the whole panel by how far apart it sets every pair of classes, and starts
        from a greedy panel. "published" runs a colony for each class, whose ants fit a probit to
        ten genes on three quarters of the samples and are scored on the rest.
    ants, iterations
        By default 20 and 20 for "auto", and 50 and 100 for "published".
    random_state, n_jobs
        The seed, and the threads (every usable core by default), which never change the result.

    Attributes
    ----------
    panel_
        A row a gene, best first: `gene`, the `class` that it serves, its `log_fold_change` in that
        class against the rest, `frequency` and `pheromone`.
    genes_, n_genes_
        The panel's column numbers, best first, and their count.
    ranking_
        `genes_`, followed by the genes that would join the panel next.
    frequency_
        For every gene, how often it is chosen: by ten searches that each leave out a fifth of the
        samples or, for "published", by the ants of the class that chose it most.
    pheromone_
        For every gene; for "published", the most that any class's colony left on it.
    tuning_
        The Brier scores that inner cross-validation compared. Having been chosen from, they are no
        estimate of accuracy.

    Examples
    --------
    >>> from antloci.expression.simulate import tumours
    >>> data = tumours(samples=60, genes=300, classes=2, markers=1, effect=4, seed=1)
    >>> selector = AntColonySelector(2, random_state=1).fit(data.expression, data.labels)
    >>> set(selector.get_feature_names_out()) == set(data.markers.index)
    True
    """

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Choose the panel. Samples of one group, such as a patient, are never split up."""
        self.learn(self._training_set(X, y, groups))
        return self


class AntColonyClassifier(Classifier, ColonyModel, AntColonySelector):
    """Choose a panel as `AntColonySelector` does, and classify samples by it.

    It has the selector's parameters, attributes and methods. The final model of "auto" is a
    multinomial logistic regression, and that of "published" a probit for each class, on the genes
    of that class.

    Attributes
    ----------
    coef_, intercept_
        The final model, for the genes in the order of `genes_`, after subtracting `means_` and
        dividing by `spreads_`. It has a row for each class, and `link_` is "logit" or "probit".

    Examples
    --------
    >>> from antloci.expression.simulate import tumours
    >>> data = tumours(samples=90, genes=300, classes=3, effect=4, seed=1)
    >>> model = AntColonyClassifier(6, random_state=1).fit(data.expression[:60], data.labels[:60])
    >>> model.score(data.expression[60:], data.labels[60:]) > 0.9
    True
    """

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """Return each sample's chance of each class."""
        return self.chances(self._values(X))

    def predict(self, X: ArrayLike) -> AnyArray:
        """Return each sample's likeliest class."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])
