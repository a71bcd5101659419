import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.base import clone

from antloci import InputError
from antloci.expression import choose_panel
from antloci.expression.simulate import tumours


@pytest.fixture(scope="module")
def data():
    return tumours(50, 200, 3, effect=1.5, scale="counts", seed=1)


@pytest.fixture(scope="module")
def result(data):
    return choose_panel(data.expression, data.labels, 5, seed=1)


@pytest.mark.parametrize(("method", "n_genes"), [("auto", None), ("auto", 10), ("published", 10)])
def test_shuffled_labels_give_chance_accuracy(method, n_genes):
    reported, on_training = [], []
    for seed in range(3):
        data = tumours(60, 500, 2, seed=seed)
        labels = np.random.default_rng(seed).permutation(data.labels.to_numpy())
        found = choose_panel(data.expression, labels, n_genes, method, folds=3, seed=seed)
        reported.append([*found.accuracy["accuracy"], found.curve["accuracy"].mean()])
        on_training.append(found.model.score(data.expression, labels))
    # Three standard errors of 180 coin tosses; a leak would give the training samples' figure.
    np.testing.assert_allclose(np.mean(reported, axis=0), 0.5, atol=0.11)
    assert np.mean(on_training) > 0.7


def test_held_out_samples_change_nothing_that_is_learnt(data):
    is_test = np.arange(50) >= 38
    values, labels = data.expression.copy(), data.labels.copy()
    first = choose_panel(values, labels, test=is_test, normalize=True, seed=1)
    values[is_test], labels[is_test] = 7, "type1"
    second = choose_panel(values, labels, test=is_test, normalize=True, seed=1)
    pd.testing.assert_frame_equal(first.table, second.table)
    np.testing.assert_array_equal(first.model[-1].coef_, second.model[-1].coef_)


@pytest.mark.parametrize("seed", range(3))
def test_a_held_out_set_tests_the_very_panel_that_is_reported(seed):
    data, is_test = tumours(200, 200, 3, effect=0.8, seed=seed), np.arange(200) >= 40
    result = choose_panel(data.expression, data.labels, test=is_test, seed=seed)
    expected = result.predict(data.expression[is_test])["predicted"]
    assert result.held_out["predicted"].tolist() == expected.tolist()


def test_the_model_is_the_pipeline_that_scikit_learn_would_fit(data, result):
    refitted = clone(result.model).fit(data.expression, data.labels)
    for ours, theirs in zip(result.model, refitted, strict=True):
        assert vars(ours).keys() == vars(theirs).keys()
    pd.testing.assert_frame_equal(result.model[-1].panel_, refitted[-1].panel_)
    chances = result.predict(data.expression).iloc[:, 3:]
    for model in (result.model, refitted):
        np.testing.assert_allclose(model.predict_proba(data.expression), chances)


def test_a_pickle_that_holds_only_the_pipeline_still_predicts(data, result):
    stored = copy.copy(result)
    vars(stored)["model"] = result.model
    for name in ("scaling", "classifier", "genes"):
        del vars(stored)[name]
    new = data.expression.iloc[:, ::-1]
    opened = pickle.loads(pickle.dumps(stored))
    pd.testing.assert_frame_equal(opened.predict(new), result.predict(new))


def test_intensities_far_above_the_usual_ceiling_are_not_clipped_away():
    data = tumours(40, 100, 2, markers=1, effect=6, scale="intensity", seed=1)
    result = choose_panel(1_000 * data.expression + 0.5, data.labels, 2, folds=2, seed=1)
    assert set(result.table["gene"]) == set(data.markers.index)


def test_the_heat_map_names_categorical_labels_where_their_samples_are(data):
    labels = data.labels.astype(pd.CategoricalDtype(["type3", "unused", "type1", "type2"]))
    result = choose_panel(data.expression, labels[::-1], 3, folds=2, seed=1)
    axes = result.plot_panel().axes[0]
    assert [text.get_text() for text in axes.get_xticklabels()] == ["type1", "type2", "type3"]


def test_repeated_patients_do_not_inflate_the_accuracy():
    patients = np.arange(120) // 3
    values = np.random.default_rng(1).normal(size=(40, 200))[patients]
    apart = choose_panel(values, patients % 2, 20, seed=1)
    together = choose_panel(values, patients % 2, 20, groups=patients, seed=1)
    assert apart.accuracy["accuracy"].min() > 0.85 > 0.7 > together.accuracy["accuracy"].max()
    assert (together.held_out.groupby(patients)["fold"].nunique() == 1).all()
    with pytest.raises(InputError, match="both sides of the split"):
        choose_panel(values, patients % 2, groups=patients, test=np.arange(120) > 99)


def test_measures_agree_with_scikit_learn(result):
    truth = result.held_out["label"]
    for method, column in {"ant colony": "predicted", "t filter": "predicted_by_filter"}.items():
        scorers = metrics.accuracy_score, metrics.balanced_accuracy_score
        expected = [score(truth, result.held_out[column]) for score in scorers]
        np.testing.assert_allclose(result.accuracy.loc[method], expected)
    expected = metrics.confusion_matrix(truth, result.held_out["predicted"])
    np.testing.assert_array_equal(result.confusion, expected)
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


def test_labels_are_joined_by_id_and_threads_change_nothing(data, result, on_every_path):
    def compute(threads):
        return choose_panel(data.expression, data.labels[::-1], 5, seed=1, threads=threads)

    for other in on_every_path(compute):
        for name in ("table", "held_out", "curve"):
            pd.testing.assert_frame_equal(getattr(other, name), getattr(result, name))


def test_new_samples_are_matched_by_gene_name_and_must_be_comparable(data, result):
    new = data.expression[:5]
    pd.testing.assert_frame_equal(result.predict(new.iloc[:, ::-1]), result.predict(new))
    gene = result.table["gene"][0]
    with pytest.raises(InputError, match=f"lack genes of the panel: {gene}"):
        result.predict(new.drop(columns=gene))
    with pytest.raises(InputError, match="Every gene is needed"):
        result.predict(new[result.table["gene"]])
    with pytest.raises(InputError, match="look logged"):
        result.predict(np.log2(new + 1))


def test_a_class_of_one_counts_as_wrong_or_is_named(data, caplog):
    labels = data.labels.copy()
    labels.iloc[0] = "rare"
    assert choose_panel(data.expression, labels, 3, seed=1).confusion.loc["rare", "rare"] == 0
    assert "rare is absent from training" in caplog.text
    with pytest.raises(InputError, match="of the class rare"):
        choose_panel(data.expression, labels.where(labels == "rare", "common"), 3, seed=1)


@pytest.mark.filterwarnings("ignore:The number of unique classes")
def test_a_measurement_is_refused_as_labels(data):
    with pytest.raises(InputError, match="both learnt and tested"):
        choose_panel(data.expression, np.arange(len(data.labels)).astype(str), 3, seed=1)


def test_more_folds_than_samples_leave_one_out(data):
    few = data.labels.groupby(data.labels).head(3)
    result = choose_panel(data.expression.loc[few.index], few, 2, folds=2 * 10**9, seed=1)
    assert result.folds == len(few)
