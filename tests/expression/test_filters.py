import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.preprocessing import minmax_scale

import antloci
from antloci.expression import FilterSelector, IntensityFilter
from antloci.expression.simulate import tumours


def test_statistics_agree_with_scipy():
    data = tumours(31, 50, 3, seed=1)
    values, labels = data.expression.to_numpy(), data.labels.to_numpy()
    parts = [(values[labels == name], values[labels != name]) for name in np.unique(labels)]
    changes = np.abs([inside.mean(axis=0) - rest.mean(axis=0) for inside, rest in parts])
    t = np.abs([stats.ttest_ind(inside, rest).statistic for inside, rest in parts])
    errors = changes / t
    penalized = changes / (errors + np.percentile(errors, 90, axis=1, keepdims=True))
    expected = {"fold_change": changes, "t": t, "penalized_t": penalized}
    expected["mean"] = sum(minmax_scale(scores, axis=1) for scores in expected.values()) / 3
    for statistic, scores in expected.items():
        fitted = FilterSelector(statistic=statistic).fit(values, labels)
        np.testing.assert_allclose(fitted.scores_, scores, atol=1e-9)


def test_classes_take_turns_so_that_a_weak_class_gets_its_gene():
    labels = np.repeat(list("abc"), 20)
    values = np.random.default_rng(1).normal(0, 0.1, (60, 8))
    values[:20, :4] += 9
    values[20:40, 5] += 1
    values[40:, 7] -= 1
    panel = FilterSelector(3).fit(values, labels).panel_
    assert panel["gene"][0] < 4
    assert panel["gene"][1:].tolist() == [5, 7]
    assert panel["class"].tolist() == list("abc")
    np.testing.assert_allclose(panel["log_fold_change"], [9, 1, -1], atol=0.1)


def test_intensities_are_clipped_logged_and_filtered_on_the_training_samples():
    training = pd.DataFrame({"twofold": [20, 40], "flat": [-50, 39], "clipped": [9e3, 1e6]})
    fitted = IntensityFilter().fit(training.assign(wide=[-7, 1e6]))
    new = pd.DataFrame({"twofold": [np.nan, 1], "flat": [1, 1e4], "clipped": 1, "wide": [64, 2e4]})
    assert fitted.get_feature_names_out().tolist() == ["twofold", "wide"]
    np.testing.assert_allclose(fitted.transform(new), np.log2([[np.nan, 64], [20, 16_000]]))


def test_normalising_undoes_a_samples_brightness_and_contrast():
    raw = tumours(10, 200, scale="intensity", seed=1).expression.to_numpy()
    fitted = IntensityFilter(floor=1, ceiling=1e9, normalize=True).fit(raw)
    np.testing.assert_allclose(fitted.transform(3 * raw[:1] ** 1.2), fitted.transform(raw)[:1])


def test_counts_become_log_counts_per_million_and_are_never_clipped():
    counts = np.array([[0, 3, 999_997, 0], [14, 0, 1_999_986, 0]])
    fitted = IntensityFilter(scale="auto").fit(counts)
    np.testing.assert_allclose(fitted.transform(counts)[:, :2], [[0, 2], [3, 0]])
    assert fitted.get_support().tolist() == [True, True, True, False]
    with pytest.raises(antloci.InputError, match="negative"):
        fitted.transform(-counts)


@pytest.mark.parametrize(
    ("simulated", "change", "expected"),
    [
        ("log", lambda x: x, "log"),
        ("log", lambda x: x - 8, "log"),
        ("log", lambda x: (x - x.mean()) * 100, "log"),
        ("intensity", lambda x: x, "intensity"),
        ("intensity", lambda x: np.round(x - 100), "intensity"),
        ("intensity", lambda x: np.round(x).clip(100), "intensity"),
        ("counts", lambda x: x, "counts"),
        ("counts", lambda x: x // 60, "counts"),
        ("counts", lambda x: x // 10 * 10.37, "counts"),  # estimated, or TPM
        ("counts", lambda x: np.log2(x // 10 + 1), "log"),
    ],
)
def test_the_scale_is_told_from_the_values(simulated, change, expected):
    values = change(tumours(20, 300, scale=simulated, seed=1).expression.to_numpy())
    assert IntensityFilter(scale="auto").fit(values).scale_ == expected


@pytest.mark.parametrize(
    ("name", "shape", "expected"),
    [
        ("gcm_1363", (190, 1_363), "intensity"),
        ("golub", (72, 7_129), "intensity"),
        ("nakayama_sarcoma", (105, 22_283), "intensity"),
        ("khan_srbct", (83, 2_308), "log"),
    ],
)
def test_the_scale_of_public_data(reference_data, name, shape, expected):
    frame = antloci.read_expression(reference_data / "expression" / f"{name}.csv.gz")
    values = frame.select_dtypes("number").to_numpy()
    assert values.shape == shape
    assert IntensityFilter(scale="auto").fit(values).scale_ == expected
