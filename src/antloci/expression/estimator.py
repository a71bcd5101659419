"""What the scikit-learn estimators share: checking their input.

The work is done in modules that do not import scikit-learn, which takes longer to load than most
panels take to choose.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from antloci.core.errors import InputError
from antloci.core.types import AnyArray, FloatArray
from antloci.data.samples.join import in_order_of
from antloci.expression.training import TrainingSet, check_expression, group_numbers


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
            # Given a DataFrame, scikit-learn would examine each gene's type by itself.
            is_plain = isinstance(X, pd.DataFrame) and all(
                isinstance(dtype, np.dtype) for dtype in set(X.dtypes.tolist())
            )
            named = hasattr(X, "columns")
            if named:
                validate_data(self, X, reset=fitting, skip_check_array=True)
            values = check_array(
                np.asarray(X) if is_plain else X,
                dtype=np.float64,
                ensure_all_finite="allow-nan",
                estimator=self,
                input_name="X",
            )
            if not named:
                validate_data(self, values, reset=fitting, skip_check_array=True)
        return check_expression(values, fitting=fitting)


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
        if len(labels) != len(values):
            raise InputError(f"There are {len(labels)} labels for {len(values)} samples.")
        return TrainingSet.standardise(values, labels, group_numbers(groups, len(values)))


class Classifier(ClassifierMixin):  # type: ignore[misc]
    """A classifier whose score, like its fit, joins labels to samples by id."""

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the share of samples that are classified rightly."""
        weights = in_order_of(X, sample_weight, "sample_weight")
        return float(super().score(X, in_order_of(X, y, "y"), weights))
