"""What the estimators share: checking their input, and the training set that they work on."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from antloci.core.checks import check_count, check_memory
from antloci.core.errors import InputError, counted
from antloci.core.types import AnyArray, FloatArray, IntArray
from antloci.data.samples.join import in_order_of

log = logging.getLogger(__name__)

MAX_CLASSES = 200
MAX_PANEL = 2_000
MAX_SHORTER_SIDE = 5_000  # of a matrix that is decomposed, which takes its cube in time
MAX_VALUE = 1e100  # squares must not overflow
BYTES_PER_VALUE = 48  # over all the copies that a fit makes


class InputTypeError(InputError, TypeError):
    """Input of the wrong type, for which scikit-learn expects a TypeError."""


@contextmanager
def as_input_errors() -> Iterator[None]:
    """Raise the complaints of scikit-learn's checks as `InputError`."""
    try:
        with np.errstate(invalid="ignore", over="ignore"):  # They sum the values to find an inf.
            yield
    except TypeError as error:
        raise InputTypeError(str(error)) from None
    except ValueError as error:
        raise InputError(str(error)) from None


class ExpressionEstimator(BaseEstimator):  # type: ignore[misc]
    """An estimator of samples x genes, where NaN is a missing value."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _values(self, X: ArrayLike, *, fitting: bool = False) -> FloatArray:
        if not fitting:
            check_is_fitted(self)
        with as_input_errors():
            values: FloatArray = validate_data(
                self, X, reset=fitting, dtype=np.float64, ensure_all_finite="allow-nan"
            )
        if (values > MAX_VALUE).any() or (values < -MAX_VALUE).any():
            raise InputError(f"X has values past {MAX_VALUE:g}, which no expression reaches.")
        if fitting:
            check_memory("The fit", BYTES_PER_VALUE * values.size, "Filter the genes first.")
        return values


class LabelledEstimator(ExpressionEstimator):
    """An estimator that learns from class labels. A missing value is its gene's training mean."""

    classes_: AnyArray

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _training_set(
        self, X: ArrayLike, y: ArrayLike | None, groups: ArrayLike | None = None
    ) -> TrainingSet:
        values = self._values(X, fitting=True)
        y, groups = in_order_of(X, y, "y"), in_order_of(X, groups, "groups")
        with as_input_errors():
            if y is None:
                raise InputError("Fitting requires y to be passed, but the target y is None.")
            if pd.isna(np.asarray(y)).any():
                raise InputError("y has a missing label (NaN). Leave out samples that have none.")
            labels = column_or_1d(y, warn=True)
            check_classification_targets(labels)
            self.classes_, classes = np.unique(labels, return_inverse=True)
        if len(classes) != len(values):
            raise InputError(f"There are {len(classes)} labels for {len(values)} samples.")
        if len(self.classes_) == 1:
            raise InputError(f"There is only one class, {self.classes_[0]!s}; at least two needed.")
        if len(self.classes_) > MAX_CLASSES:
            raise InputError(
                f"There are {len(self.classes_):,} classes, past the limit of {MAX_CLASSES}. "
                "Check that the labels are not ids or measurements."
            )
        return TrainingSet.standardise(values, classes, group_numbers(groups, len(values)))


class Classifier(ClassifierMixin):  # type: ignore[misc]
    """A classifier whose score, like its fit, joins labels to samples by id."""

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the share of samples that are classified rightly."""
        weights = in_order_of(X, sample_weight, "sample_weight")
        return float(super().score(X, in_order_of(X, y, "y"), weights))


def check_shorter_side(samples: int, genes: int) -> None:
    if min(genes, samples) > MAX_SHORTER_SIDE:
        raise InputError(
            f"{samples:,} samples x {genes:,} genes is past the limit of {MAX_SHORTER_SIDE:,} for "
            "the smaller of the two. Keep fewer genes first, with FilterSelector."
        )


def group_numbers(groups: ArrayLike | None, samples: int) -> IntArray:
    """Number the groups from 0. A sample without a group forms one of its own."""
    if groups is None:
        return np.arange(samples)
    if np.shape(groups) != (samples,):
        raise InputError(f"groups must give a label for each of the {samples} samples.")
    numbers = pd.factorize(np.asarray(groups))[0]
    alone = numbers < 0
    numbers[alone] = numbers.max() + 1 + np.arange(alone.sum())
    return numbers


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The genes that vary, each with mean 0 and variance 1, and the samples' classes."""

    values: FloatArray  # varying genes x samples
    genes: IntArray  # their columns in the input
    means: FloatArray  # of every gene in the input
    spreads: FloatArray  # their standard deviations; 1 for a constant gene
    classes: IntArray  # numbered from 0
    groups: IntArray

    @classmethod
    def standardise(cls, values: FloatArray, classes: IntArray, groups: IntArray) -> TrainingSet:
        by_gene = np.array(values.T, order="C")
        missing = np.isnan(by_gene)
        by_gene[missing] = 0
        means = by_gene.sum(axis=1) / np.maximum(len(values) - missing.sum(axis=1), 1)
        by_gene -= means[:, None]
        by_gene[missing] = 0
        spreads = np.sqrt(np.einsum("gi,gi->g", by_gene, by_gene) / len(values))
        varies = spreads > 1e-12 * np.abs(means) + 1 / MAX_VALUE
        if not varies.any():
            raise InputError("No gene varies between the samples, so none can tell classes apart.")
        spreads[~varies] = 1
        by_gene /= spreads[:, None]
        varying = by_gene if varies.all() else by_gene[varies]
        return cls(varying, np.flatnonzero(varies), means, spreads, classes, groups)

    @property
    def n_classes(self) -> int:
        return int(self.classes.max()) + 1

    def signs(self, number: int) -> FloatArray:
        """Return 1 for each sample of a class, and -1 for the rest."""
        return np.where(self.classes == number, 1.0, -1.0)

    def for_every_gene(self, values: FloatArray) -> FloatArray:
        """Spread numbers about the varying genes over all genes, with 0 for the constant ones."""
        spread = np.zeros((*values.shape[:-1], len(self.means)))
        spread[..., self.genes] = values
        return spread

    def panel_size(self, n_genes: object, limit: int | None = None) -> int:
        """Check how many genes were asked for, and return how many can be given."""
        size = min(check_count("n_genes", n_genes), len(self.genes))
        if limit and size > limit:
            raise InputError(f"n_genes is past the limit of {limit:,} for a colony's panel.")
        if size != n_genes:
            log.warning("Only %s can be chosen: no more vary.", counted(size, "gene"))
        return size


def centred(values: FloatArray, means: FloatArray) -> FloatArray:
    """Subtract the genes' training means, which also stand in for missing values."""
    return np.where(np.isnan(values), 0, values - means)
