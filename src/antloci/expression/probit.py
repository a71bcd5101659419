"""The latent variable model: a probit regression of each class against the rest."""

from __future__ import annotations

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solve_triangular
from scipy.linalg.lapack import dpstrf

from antloci._kernels import expression as kernels
from antloci._kernels.base import Context
from antloci.core.checks import check_number
from antloci.core.parallel import map_tasks
from antloci.core.threads import resolve_threads, serial_blas
from antloci.core.types import AnyArray, FloatArray, IntArray
from antloci.expression.estimator import Classifier, LabelledEstimator
from antloci.expression.products import gram
from antloci.expression.published import class_probabilities
from antloci.expression.training import centred, check_shorter_side

NULL_AXIS = 1e-15  # a squared length, as a share of all the samples'
WORTH_THREADS = 1e7  # multiplications in one Newton step


def _sample_coordinates(genes: FloatArray) -> tuple[FloatArray, IntArray]:
    """Rotate genes x samples to axes x samples, with no more axes than the samples span.

    Also returns the samples that span them, whose columns form an upper triangle.
    """
    products = gram(genes)
    with serial_blas():
        factor, order, rank, _ = dpstrf(products, tol=NULL_AXIS * np.trace(products))
    return np.triu(factor[:rank]).take(np.argsort(order), axis=1), order[:rank] - 1


def _fit_class(
    shared: tuple[FloatArray, FloatArray, float], index: int, context: Context
) -> FloatArray:
    values, signs, penalty = shared
    return kernels.fit_probit(context, values, signs[index], penalty)


class ProbitClassifier(Classifier, LabelledEstimator):
    """Probit regression with a Gaussian prior, which keeps it finite on separable data.

    It maximises ``sum(log Phi(sign * (intercept + X @ coef))) - coef @ coef / (2 * C)`` for each
    class against the rest, and predicts the likeliest class. Two classes need only one fit. With
    more genes than samples it works in the space that the samples span, for the same answer.

    Parameters
    ----------
    C
        The prior variance of a gene's coefficient; the intercept has no prior.
    n_jobs
        Threads; every usable core by default.

    Attributes
    ----------
    coef_, intercept_
        A row for each class, or one row for the second of two.

    Examples
    --------
    >>> ProbitClassifier().fit([[0], [1], [4], [5]], list("aabb")).predict([[0.5], [6]]).tolist()
    ['a', 'b']
    """

    def __init__(self, C: float = 1.0, *, n_jobs: int | None = None) -> None:
        self.C = C
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Find the posterior mode."""
        penalty = 1 / check_number("C", self.C, 1e-12, 1e12)
        training = self._training_set(X, y)
        genes = training.values * training.spreads[training.genes, None]
        check_shorter_side(*genes.T.shape)
        is_wide = genes.shape[0] > genes.shape[1]
        values, spanning = _sample_coordinates(genes) if is_wide else (genes, None)
        fitted = range(training.n_classes) if training.n_classes > 2 else [1]
        shared = values, np.array([training.signs(number) for number in fitted]), penalty
        threads = resolve_threads(self.n_jobs)
        threads = threads if values.size * len(values) > WORTH_THREADS else 1
        parts = map_tasks(
            _fit_class, shared, len(fitted), threads=threads, threaded=False, blas=True
        )
        fits = np.array(list(parts))
        slopes = fits[:, 1:]
        if spanning is not None:
            by_sample = np.zeros((len(fits), genes.shape[1]))
            with serial_blas():
                by_sample[:, spanning] = solve_triangular(values[:, spanning], slopes.T).T
                slopes = by_sample @ genes.T
        self.classes_ = training.names
        self.means_, self.coef_ = training.means, training.for_every_gene(slopes)
        self.intercept_ = fits[:, 0] - (self.coef_ * self.means_).sum(axis=1)
        return self

    def decision_function(self, X: ArrayLike) -> FloatArray:
        """Return the expected liabilities; with two classes, only the second's."""
        liabilities = self._liabilities(X)
        return liabilities[:, 1] if len(self.classes_) == 2 else liabilities

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """Return each sample's chance of each class."""
        return class_probabilities(self._liabilities(X))

    def predict(self, X: ArrayLike) -> AnyArray:
        """Return each sample's likeliest class."""
        likeliest = self._liabilities(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def _liabilities(self, X: ArrayLike) -> FloatArray:
        values = centred(self._values(X), self.means_)
        fitted: FloatArray = values @ self.coef_.T + (self.intercept_ + self.coef_ @ self.means_)
        return np.hstack([-fitted, fitted]) if len(self.classes_) == 2 else fitted
