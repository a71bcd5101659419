import numpy as np
import pytest
from scipy import stats

from antloci.expression import ProbitClassifier
from tests.oracles.expression import probit_mode


@pytest.mark.parametrize(
    ("samples", "genes", "shift", "spread", "C"),
    [
        (108, 10, 0.5, 1, 1),
        (41, 3, 10, 1, 1),  # separable
        (41, 3, 10, 1, 100),
        (15, 60, 1, 1, 0.3),  # more genes than samples
        (50, 4, 1, 30, 1),
        (190, 131, 0.1, 1, 1),  # several blocks of terms
        (70, 90, 0.3, 1, 1),
    ],
)
def test_agrees_with_a_general_optimiser(samples, genes, shift, spread, C):
    random = np.random.default_rng(genes)
    in_class = np.arange(samples) % 4 == 0
    values = spread * (random.normal(1, 1, (samples, genes)) + shift * in_class[:, None])
    model = ProbitClassifier(C).fit(values, in_class)
    expected = probit_mode(values, in_class, C)
    np.testing.assert_allclose(np.r_[model.intercept_, model.coef_[0]], expected, atol=1e-5, rtol=0)
    chances = stats.norm.cdf(expected[0] + values @ expected[1:])
    np.testing.assert_allclose(model.predict_proba(values)[:, 1], chances, atol=1e-5)


def test_each_class_is_fitted_against_the_rest():
    values = np.random.default_rng(1).normal(size=(45, 5))
    labels = np.array(list("cab") * 15)
    model = ProbitClassifier().fit(values, labels)
    expected = np.array([probit_mode(values, labels == name, 1) for name in "abc"])
    chances = stats.norm.cdf(expected[:, 0] + values @ expected[:, 1:].T)
    np.testing.assert_allclose(
        model.predict_proba(values), chances / chances.sum(axis=1, keepdims=True), atol=1e-5
    )
    assert model.predict(values).tolist() == ["abc"[best] for best in chances.argmax(axis=1)]


def test_raw_intensities_that_separate_give_finite_coefficients():
    labels = np.arange(30) % 2
    values = np.random.default_rng(1).normal(size=(30, 4)) * 1e3 + 1e4 * labels[:, None]
    model = ProbitClassifier(1e6).fit(values, labels)
    assert np.isfinite(model.coef_).all()
    assert model.score(values, labels) == 1


def test_a_missing_value_is_the_training_mean():
    values = np.random.default_rng(1).normal(5, 1, (30, 2))
    values[3, 0] = np.nan
    filled = np.where(np.isnan(values), np.nanmean(values, axis=0), values)
    labels = np.arange(30) % 2
    np.testing.assert_allclose(
        ProbitClassifier().fit(values, labels).decision_function(values),
        ProbitClassifier().fit(filled, labels).decision_function(filled),
    )


def test_repeated_samples_among_more_genes_change_only_the_weight_of_the_data():
    values, labels = np.random.default_rng(1).normal(size=(12, 40)), np.arange(12) % 2
    twice = ProbitClassifier(1).fit(np.tile(values, (2, 1)), np.tile(labels, 2))
    expected = probit_mode(values, labels == 1, 2)
    np.testing.assert_allclose(np.r_[twice.intercept_, twice.coef_[0]], expected, atol=1e-5)
