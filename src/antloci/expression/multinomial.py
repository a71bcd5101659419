"""The final model of the default method, and of the filter that it is compared with."""

import numpy as np
from sklearn import config_context
from sklearn.linear_model import LogisticRegression

from antloci.core.types import AnyArray, FloatArray, IntArray


def fit_multinomial(values: AnyArray, classes: IntArray) -> LogisticRegression:
    """Fit scikit-learn's default logistic regression to standardised samples x genes."""
    with config_context(assume_finite=True, skip_parameter_validation=True):
        return LogisticRegression(max_iter=1_000).fit(np.asarray(values, np.float64), classes)


def held_out_chances(values: AnyArray, classes: IntArray, held_out: IntArray) -> FloatArray:
    """Train on the other samples, and return the held-out ones' chance of every class."""
    model = fit_multinomial(np.delete(values, held_out, axis=0), np.delete(classes, held_out))
    chances = np.zeros((len(held_out), classes.max() + 1))
    chances[:, model.classes_] = model.predict_proba(values[held_out])
    return chances
