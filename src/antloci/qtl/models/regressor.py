"""The search for multi-QTL models as a scikit-learn regressor."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from antloci.core.checks import check_count
from antloci.core.errors import InputError
from antloci.core.types import FloatArray, Seed
from antloci.data.genotypes import GenotypeData, Genotypes
from antloci.data.genotypes.coding import ALLELES, swapped_alleles
from antloci.data.genotypes.packed import ROW_NUMBERS
from antloci.data.samples.join import in_order_of
from antloci.qtl.models.inputs import marker_means, minus_one_is_missing
from antloci.qtl.models.search import search_models
from antloci.qtl.models.terms import term_markers


def _as_table(markers: GenotypeData, fitted: pd.DataFrame | None = None) -> ArrayLike:
    """Count, in `Genotypes`, the same alleles as in the `fitted` ones."""
    if not isinstance(markers, Genotypes):
        return markers
    calls = np.where(markers.calls < 0, np.nan, markers.calls)
    # scikit-learn refuses other SNPs, in its own words.
    if fitted is not None and fitted.index.equals(markers.snps.index):
        swapped = swapped_alleles(fitted, markers.snps)
        calls[:, swapped] = 2 - calls[:, swapped]
    ids = markers.samples.index
    # Samples without ids are only numbered.
    ids = ids.rename(None) if ids.name == ROW_NUMBERS else ids
    return pd.DataFrame(calls, ids, markers.snps.index)


class QTLModelRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Predicts a trait from the few markers, and pairs of markers, that `search_models` chooses.

    Parameters
    ----------
    epistasis, max_terms, method, alpha, permutations, penalty, bootstraps
        As in `search_models`.
    size
        Use the best model of this size, and not the chosen one.

    Attributes
    ----------
    terms_
        The model's terms, by column name or else by column number.
    coef_, intercept_
        An effect for each term, and the prediction where every marker is at its training mean.
        A pair's effect multiplies the two markers' distances from their means.
    result_
        The whole `ModelsResult`, with markers by column number.

    Examples
    --------
    >>> random = np.random.default_rng(1)
    >>> markers = random.choice([-1, 1], size=(200, 20))
    >>> trait = markers[:, 2] + markers[:, 5] * markers[:, 9] + random.normal(size=200)
    >>> QTLModelRegressor(epistasis=True, random_state=1).fit(markers, trait).terms_
    (2, (5, 9))
    """

    _alleles: pd.DataFrame | None = None  # which the first release's pickles lack

    def __init__(
        self,
        epistasis: bool = False,
        max_terms: int = 12,
        method: str = "auto",
        *,
        size: int | None = None,
        alpha: float = 0.05,
        permutations: int | None = None,
        penalty: float | tuple[float, float] | None = None,
        bootstraps: int = 0,
        random_state: Seed = None,
        n_jobs: int | None = None,
    ) -> None:
        self.epistasis = epistasis
        self.max_terms = max_terms
        self.method = method
        self.size = size
        self.alpha = alpha
        self.permutations = permutations
        self.penalty = penalty
        self.bootstraps = bootstraps
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: GenotypeData, y: ArrayLike) -> Self:
        """Search for models of `y`. `X` has a column a marker, with NaN where a call is missing."""
        self._alleles = X.snps[ALLELES] if isinstance(X, Genotypes) else None
        X = _as_table(X)
        y = in_order_of(X, y, "y")
        markers, trait = self._validate(X, y, y_numeric=True, ensure_min_samples=5)
        size = None if self.size is None else check_count("size", self.size, 0)
        self.result_ = search_models(
            markers,
            trait,
            self.epistasis,
            max(check_count("max_terms", self.max_terms), size or 0),
            self.method,
            alpha=self.alpha,
            permutations=self.permutations,
            # A size that is given needs no calibration.
            penalty=0 if size is not None and self.penalty is None else self.penalty,
            bootstraps=self.bootstraps,
            seed=self.random_state,
            threads=self.n_jobs,
        )
        table = self.result_.table
        model = self.result_.best if size is None else table.iloc[min(size, len(table) - 1)]
        self._members = [np.array(term_markers(term), np.intp) for term in model["terms"]]
        self._missing_code = -1 if minus_one_is_missing(markers) else np.nan
        markers = np.where(markers == self._missing_code, np.nan, markers)
        self._means = marker_means(markers)
        effects = self.result_.effects_by_size
        self.coef_ = effects["effect"][effects["size"] == model["size"]].to_numpy()
        self.intercept_ = float(np.mean(trait - self._columns(markers) @ self.coef_))
        names = list(getattr(self, "feature_names_in_", range(markers.shape[1])))
        self.terms_ = tuple(
            names[a] if not b else (names[a], names[b[0]]) for a, *b in self._members
        )
        return self

    def predict(self, X: GenotypeData) -> FloatArray:
        """Predict the trait. A missing call takes the marker's mean in the training data."""
        check_is_fitted(self)
        markers = self._validate(_as_table(X, self._alleles), reset=False)
        predicted: FloatArray = self._columns(markers) @ self.coef_
        return predicted + self.intercept_

    def score(self, X: GenotypeData, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the R² of the predictions."""
        check_is_fitted(self)
        X = _as_table(X, self._alleles)
        weights = in_order_of(X, sample_weight, "sample_weight")
        return float(super().score(X, in_order_of(X, y, "y"), weights))

    def _validate(self, *arrays: ArrayLike, **options: object) -> Any:
        try:
            return validate_data(
                self, *arrays, dtype=np.float64, ensure_all_finite="allow-nan", **options
            )
        except ValueError as error:
            raise InputError(str(error)) from None

    def _columns(self, markers: FloatArray) -> FloatArray:
        columns = np.empty((len(markers), len(self._members)))
        for column, members in zip(columns.T, self._members, strict=True):
            values = markers[:, members]
            centred = np.where(values == self._missing_code, 0, values - self._means[members])
            column[:] = np.nan_to_num(centred).prod(axis=1)
        return columns
