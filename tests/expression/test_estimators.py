"""What scikit-learn and careless callers expect of every estimator."""

import contextlib
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from antloci import InputError
from antloci.expression import (
    AntColonyClassifier,
    AntColonySelector,
    FilterSelector,
    IntensityFilter,
    ProbitClassifier,
    choose_panel,
)
from antloci.expression.simulate import tumours

QUICK = {"ants": 5, "iterations": 5, "n_jobs": 1}
ESTIMATORS = [
    IntensityFilter(),
    IntensityFilter(scale="log", normalize=True),
    FilterSelector(),
    ProbitClassifier(),
    AntColonySelector(2, **QUICK),
    AntColonySelector(method="published", **QUICK),
    AntColonyClassifier(**QUICK),
    AntColonyClassifier(2, "published", **QUICK),
]


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_scikit_learns_checks(estimator):
    estimator_checks.check_estimator(estimator, on_skip=None)
    name = type(estimator).__name__
    estimator_checks.check_dataframe_column_names_consistency(name, estimator)
    if hasattr(estimator, "transform"):
        estimator_checks.check_transformer_get_feature_names_out_pandas(name, estimator)
        estimator_checks.check_set_output_transform(name, estimator)


def test_a_searched_pipeline_keeps_names_and_text_labels_through_pickle():
    data = tumours(60, 100, 3, markers=1, effect=5, scale="intensity", seed=1)
    pipeline = make_pipeline(
        IntensityFilter(), AntColonySelector(random_state=1, n_jobs=1), ProbitClassifier()
    )
    search = GridSearchCV(pipeline, {"antcolonyselector__n_genes": [1, 3]}, cv=3)
    best = pickle.loads(pickle.dumps(search.fit(data.expression, data.labels).best_estimator_))
    assert set(best[:-1].get_feature_names_out()) == set(data.markers.index)
    assert (best.predict(data.expression) == data.labels).mean() > 0.95


@st.composite
def odd_data(draw):
    shape = draw(st.integers(0, 9)), draw(st.integers(0, 10))
    dtype = draw(st.sampled_from(["f8", "f4", "i1", "u8", "?"]))
    ordinary = st.integers(0, 100) if dtype != "?" and draw(st.booleans()) else None
    values = draw(arrays.arrays(dtype, shape, elements=ordinary))[:, :: draw(st.integers(1, 2))]
    values.flags.writeable = draw(st.booleans())
    return values, draw(arrays.arrays("i8", shape[0], elements=st.integers(0, 2)))


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
@given(odd_data())
def test_any_array_gives_a_result_or_an_input_error(estimator, data):
    try:
        fitted = clone(estimator).fit(*data)
    except InputError:
        return
    if hasattr(fitted, "predict_proba"):
        np.testing.assert_allclose(fitted.predict_proba(data[0]).sum(axis=1), 1)
    else:
        assert fitted.transform(data[0]).shape == (len(data[0]), fitted.get_support().sum())


@given(odd_data())
def test_choose_panel_gives_a_result_or_an_input_error(data):
    with contextlib.suppress(InputError):
        result = choose_panel(*data, folds=2, seed=1, threads=1)
        assert result.confusion.to_numpy().sum() == len(data[1])


@pytest.mark.parametrize("values", [None, "text", [["a", "b"]] * 4, [[1j]] * 4, [[{}]] * 4, [1, 2]])
def test_what_is_not_a_table_of_numbers_is_refused(values):
    with pytest.raises(InputError):
        AntColonySelector().fit(values, [0, 1, 0, 1])
    with pytest.raises(InputError):
        choose_panel(values, [0, 1, 0, 1])


@pytest.mark.parametrize("method", ["auto", "published"])
def test_more_than_65535_samples(method):
    labels = np.arange(66_000) % 2
    values = np.random.default_rng(1).normal(size=(66_000, 4))
    values[:, 2] += labels
    model = AntColonyClassifier(1, method, ants=4, iterations=4, random_state=1)
    assert model.fit(values, labels).genes_.tolist() == [2]


def test_junk_arguments_are_refused(refuses_junk):
    data = tumours(8, 4, 2, markers=1, seed=1)
    values, labels = data.expression.to_numpy(), data.labels.to_numpy()

    def fit(model):
        model.fit(values, labels)

    refuses_junk(tumours, 8, 4, 2, markers=1)
    refuses_junk(choose_panel, values, labels, 1, test=np.arange(8) > 5, threads=1)
    for estimator in (IntensityFilter, FilterSelector, ProbitClassifier):
        refuses_junk(estimator, then=fit)
    for estimator in (AntColonySelector, AntColonyClassifier):
        refuses_junk(estimator, 1, then=fit, **QUICK)
    refuses_junk(lambda groups: AntColonySelector(1, **QUICK).fit(values, labels, groups), None)
    refuses_junk(choose_panel(data.expression, labels, 1, folds=2).predict, data.expression)
