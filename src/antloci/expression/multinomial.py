"""The final model of the default method, and of the filter that it is compared with.

It is scikit-learn's default logistic regression. A nested cross-validation fits it hundreds of
times, so it is compiled here, where a small fit takes microseconds and releases the GIL.
"""

import numpy as np
from scipy.special import softmax

from antloci._kernels import expression as kernels
from antloci._kernels.base import Context
from antloci.core.types import AnyArray, BoolArray, FloatArray, IntArray


def fit_multinomial(context: Context, values: AnyArray, classes: IntArray) -> FloatArray:
    """Return each class's intercept and slopes, from standardised genes x samples.

    A class that has no sample gets an intercept of minus infinity.
    """
    present, numbers = np.unique(classes, return_inverse=True)
    # Two classes split one slope between them, which halves its square.
    penalty = 2.0 if len(present) == 2 else 1.0
    coefficients = np.zeros((present[-1] + 1, 1 + len(values)))
    coefficients[:, 0] = -np.inf
    coefficients[present] = kernels.fit_multinomial(
        context, np.ascontiguousarray(values, float), numbers.astype(np.int32), penalty
    )
    return coefficients


def multinomial_chances(coefficients: FloatArray, values: AnyArray) -> FloatArray:
    """Return samples x classes of probabilities, from genes x samples."""
    return np.asarray(softmax(coefficients[:, 0] + values.T @ coefficients[:, 1:].T, axis=1))


def held_out_brier(
    context: Context, values: AnyArray, classes: IntArray, trains: BoolArray
) -> FloatArray:
    """Train on some samples, and return each other one's Brier score."""
    coefficients = fit_multinomial(context, values[:, trains], classes[trains])
    chances = multinomial_chances(coefficients, values[:, ~trains])
    is_own = np.equal.outer(classes[~trains], np.arange(len(coefficients)))
    return np.asarray(1 + (chances * (chances - 2 * is_own)).sum(axis=1))
