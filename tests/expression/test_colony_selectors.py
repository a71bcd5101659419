import numpy as np
import pytest
from scipy import stats
from sklearn.preprocessing import scale

from antloci import InputError
from antloci.expression import AntColonyClassifier, AntColonySelector, FilterSelector
from antloci.expression.simulate import tumours
from tests.oracles.expression import probit_mode

METHODS = ["auto", "published"]


@pytest.mark.parametrize(
    ("seed", "n_genes", "genes"),
    [(0, 2, 2_000), (1, 10, 2_000), (2, None, 2_000), (3, 5, 2_000), (4, None, 9_000)],
)
def test_a_gene_that_helps_only_beside_another_is_found_among_thousands(seed, n_genes, genes):
    random = np.random.default_rng(seed)
    values, labels = random.normal(size=(120, genes)), np.arange(120) % 2
    marker, partner = 700, 1_300
    values[:, partner] = 0.95 * values[:, marker] + 0.3 * values[:, partner]
    values[:, marker] += labels
    selector = AntColonySelector(n_genes, random_state=seed).fit(values, labels)
    assert set(selector.genes_[:2]) == {marker, partner}
    assert selector.frequency_[partner] >= 0.8
    assert partner not in FilterSelector(20).fit(values, labels).genes_


@pytest.mark.parametrize("method", METHODS)
def test_markers_are_found_with_the_classes_that_they_serve(method):
    data = tumours(120, 300, 4, markers=2, effect=2.5, seed=1)
    selector = AntColonySelector(8, method, random_state=1).fit(data.expression, data.labels)
    assert selector.panel_.set_index("gene")["class"].to_dict() == data.markers.to_dict()
    is_marker = data.expression.columns.isin(data.markers.index)
    for by_gene in (selector.pheromone_, selector.frequency_):
        assert by_gene[is_marker].min() > np.quantile(by_gene[~is_marker], 0.9)
    assert selector.ranking_[:8].tolist() == selector.genes_.tolist()
    assert len(set(selector.ranking_)) == 40


def test_the_size_follows_the_number_of_useful_genes():
    def size(markers, effect):
        data = tumours(200, 300, 2, markers=markers, effect=effect, seed=2)
        return AntColonySelector(random_state=1).fit(data.expression, data.labels).n_genes_

    assert size(1, 6) <= 3
    assert size(10, 0.9) >= 10


def test_the_published_classifier_is_a_probit_on_each_classs_own_genes():
    data = tumours(60, 100, 3, markers=2, effect=3, seed=1)
    model = AntColonyClassifier(6, "published", random_state=1).fit(data.expression, data.labels)
    chances = []
    for name, rows in model.panel_.groupby("class"):
        own = scale(data.expression[rows["gene"]])
        fitted = probit_mode(own, data.labels == name, 1)
        chances.append(stats.norm.cdf(fitted[0] + own @ fitted[1:]))
    expected = (chances / np.sum(chances, axis=0)).T
    np.testing.assert_allclose(model.predict_proba(data.expression), expected, atol=1e-5)


@pytest.mark.parametrize("method", METHODS)
def test_one_seed_gives_one_result(on_every_path, method):
    data = tumours(50, 8_000, 3, effect=1, seed=1)

    def fit(threads):
        model = AntColonyClassifier(9, method, iterations=5, random_state=7, n_jobs=threads)
        model.fit(data.expression.to_numpy(), data.labels)
        return np.r_[model.ranking_, model.pheromone_, model.frequency_, model.coef_.ravel()]

    first, *others = on_every_path(fit)
    for other in others:
        np.testing.assert_array_equal(other, first)


def test_inner_folds_keep_a_patients_samples_together():
    patients = np.arange(90) // 3
    values = np.random.default_rng(1).normal(size=(30, 300))[patients]
    selector = AntColonySelector(20, random_state=1)
    assert selector.fit(values, patients % 2).tuning_["brier"].max() < 0.2
    assert selector.fit(values, patients % 2, patients).tuning_["brier"].min() > 0.4


@pytest.mark.parametrize("method", METHODS)
def test_constant_genes_missing_values_tiny_classes_and_too_many_genes(method, caplog):
    values = np.random.default_rng(1).normal(size=(13, 6))
    values[:, 1], values[:, 4], values[2, 0] = 0.1, np.nan, np.nan
    labels = ["one", "two", "two", *["many"] * 10]
    model = AntColonyClassifier(50, method, random_state=1).fit(values, labels)
    assert sorted(model.genes_) == [0, 2, 3, 5]
    assert "Only 4 genes" in caplog.text
    np.testing.assert_allclose(model.predict_proba(values).sum(axis=1), 1)


@pytest.mark.parametrize(
    ("settings", "labels", "message"),
    [
        ({"method": "publised"}, [0, 1] * 150, "Did you mean 'published'"),
        ({"n_genes": 0}, [0, 1] * 150, "n_genes must be a whole number"),
        ({"n_genes": 2_001}, [0, 1] * 150, "limit of 2,000"),
        ({}, ["AML"] * 300, "only one class, AML"),
        ({}, ["a", None, "b"] * 100, "missing label"),
        ({}, [0, 1] * 3, "6 labels for 300 samples"),
        ({}, np.arange(300) % 201, "limit of 200"),
    ],
)
@pytest.mark.filterwarnings("ignore:The number of unique classes")
def test_bad_input_is_named(settings, labels, message):
    values = np.random.default_rng(1).normal(size=(300, 2_001))
    with pytest.raises(InputError, match=message):
        AntColonySelector(**settings).fit(values, labels)
