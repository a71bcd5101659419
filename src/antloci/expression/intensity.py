"""Raw intensities or counts to log2 values."""

from __future__ import annotations

import logging
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from antloci.core.checks import check_choice, check_number
from antloci.core.errors import InputError, counted
from antloci.core.types import AnyArray, BoolArray, FloatArray
from antloci.expression.estimator import ExpressionEstimator

log = logging.getLogger(__name__)

SCALES = ("auto", "intensity", "counts", "log")
LARGEST_LOG = 40
VALUES_EXAMINED = 1_000_000


def detect_scale(values: FloatArray) -> str:
    """Tell "intensity", "counts" or "log" from the values."""
    examined = values[:: 1 + min(values.size // VALUES_EXAMINED, len(values) // 10)]
    known = examined[~np.isnan(examined)]
    if not len(known):
        return "log"
    lowest, low, median, high = np.quantile(known, [0, 0.01, 0.5, 0.99])
    is_whole = lowest >= 0 and bool((known == np.round(known)).all())
    is_centred = -low > high / 2
    if is_centred or (np.quantile(known, 0.9999) <= LARGEST_LOG and not is_whole):
        return "log"
    # Only arrays give values below zero, or pile up at a floor of ten or more.
    if lowest < 0 or (lowest >= 10 and low == lowest and (known == lowest).sum() > 2):
        return "intensity"
    # Estimated counts, TPM and FPKM are fractional, but have zeros or lie far below any array's.
    return "counts" if is_whole or low == 0 or median < 10 else "intensity"


class IntensityFilter(TransformerMixin, ExpressionEstimator):  # type: ignore[misc]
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

    def __init__(
        self,
        floor: float = 20,
        ceiling: float = 16_000,
        min_fold: float = 2,
        *,
        normalize: bool = False,
        scale: str = "intensity",
    ) -> None:
        self.floor = floor
        self.ceiling = ceiling
        self.min_fold = min_fold
        self.normalize = normalize
        self.scale = scale

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learn which genes to keep."""
        check_number("ceiling", self.ceiling, check_number("floor", self.floor, 0, open=True))
        least_range = np.log2(check_number("min_fold", self.min_fold, 1))
        scale = check_choice("scale", self.scale, SCALES)
        values = self._values(X, fitting=True)
        self.scale_ = detect_scale(values) if scale == "auto" else scale
        logged = self._logged(values)
        highest, lowest = np.fmax.reduce(logged), np.fmin.reduce(logged)
        self.support_: BoolArray = highest > lowest
        if self.scale_ == "intensity":
            self.support_ &= highest - lowest >= least_range - 1e-12
        elif self.scale_ == "counts":
            self.support_ &= highest >= 1
        if not self.support_.any():
            log.warning("No gene passes the filter. If the values are logged, set scale='log'.")
        if self.normalize:
            means, spreads = _sample_moments(logged[:, self.support_])
            self.mean_, self.spread_ = float(means.mean()), float(spreads.mean())
        return self

    def transform(self, X: ArrayLike) -> FloatArray:
        """Return the log2 values of the kept genes."""
        logged = self._logged(self._values(X))[:, self.support_]
        if not self.normalize:
            return logged
        means, spreads = _sample_moments(logged)
        return (logged - means) * (self.spread_ / spreads) + self.mean_

    def get_support(self, indices: bool = False) -> AnyArray:
        """Return a mask of the kept genes, or their column numbers."""
        check_is_fitted(self)
        return np.flatnonzero(self.support_) if indices else self.support_

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> AnyArray:
        """Return the names of the kept genes."""
        names: AnyArray = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        return names[self.support_]

    def summary(self) -> str:
        """Say in plain words what the fitted filter does."""
        kept = f"Kept {self.get_support().sum():,} of {counted(len(self.support_), 'gene')}"
        done = {
            "intensity": f"raw intensities: clipped them to {self.floor:,g} to {self.ceiling:,g} "
            f"and took log2. {kept}, which vary at least {self.min_fold:g}-fold.",
            "counts": "RNA-seq counts: took log2(1 + counts per million). "
            f"{kept}, which reach one per million.",
            "log": f"logged already. {kept}, which vary.",
        }
        normalized = " Gave every sample the same mean and spread." if self.normalize else ""
        return f"Took the values as {done[self.scale_]}{normalized}"

    def _logged(self, values: FloatArray) -> FloatArray:
        if self.scale_ == "log":
            return values
        if self.scale_ == "intensity":
            return np.log2(np.clip(values, self.floor, self.ceiling))
        if (values < 0).any():
            raise InputError("Counts cannot be negative. Set scale to 'intensity' or 'log'.")
        depths = np.nansum(values, axis=1, keepdims=True)
        return np.log2(1 + 1e6 * (values / np.where(depths > 0, depths, 1)))


def _sample_moments(logged: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return each sample's mean and standard deviation; 1 for the latter where it has none."""
    known = np.maximum((~np.isnan(logged)).sum(axis=1, keepdims=True), 1)
    means = np.nansum(logged, axis=1, keepdims=True) / known
    spreads = np.sqrt(np.nansum((logged - means) ** 2, axis=1, keepdims=True) / known)
    return means, np.where(spreads > 1e-12, spreads, 1)
