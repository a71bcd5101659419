"""The transformer of raw intensities or counts to log2 values."""

from __future__ import annotations

import logging
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from antloci.core.types import AnyArray, FloatArray
from antloci.expression.estimator import ExpressionEstimator
from antloci.expression.scaling import Scaling

log = logging.getLogger(__name__)


class IntensityFilter(Scaling, TransformerMixin, ExpressionEstimator):  # type: ignore[misc]
    """Clip microarray intensities, take log2, and drop the genes that hardly vary.

    What is kept is learnt from the training samples alone. Missing values stay missing.

    Parameters
    ----------
    floor, ceiling
        Intensities are clipped to this range.
    min_fold
        A gene is kept if its highest intensity is at least this many times its lowest.
    normalize
        Give every sample the same mean and standard deviation over the kept genes.
    scale
        "intensity" does the above. "counts" takes log2(1 + counts per million) and keeps the genes
        that reach one per million. "log" leaves the values as they are. Neither clips. "auto"
        decides from the training values.

    Attributes
    ----------
    scale_
        The scale that was assumed.
    support_
        For each gene, whether it is kept.

    Examples
    --------
    >>> IntensityFilter().fit_transform([[32, 5, 64], [256, 10, 70]]).tolist()
    [[5.0], [8.0]]
    """

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learn which genes to keep."""
        values = self._values(X, fitting=True)
        self.learn_scale(values)
        self.learn_genes(self.log2(values))
        if not self.support_.any():
            log.warning("No gene passes the filter. If the values are logged, set scale='log'.")
        return self

    def transform(self, X: ArrayLike) -> FloatArray:
        """Return the log2 values of the kept genes."""
        return self.filtered(self.log2(self._values(X)))

    def get_support(self, indices: bool = False) -> AnyArray:
        """Return a mask of the kept genes, or their column numbers."""
        check_is_fitted(self)
        return np.flatnonzero(self.support_) if indices else self.support_

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> AnyArray:
        """Return the names of the kept genes."""
        names: AnyArray = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        return names[self.support_]
