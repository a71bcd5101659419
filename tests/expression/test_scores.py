"""The compiled scores and the final model, against slow versions and scikit-learn."""

import itertools

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from antloci._kernels.base import Context
from antloci._kernels.expression import ClassProblem, PanelProblem
from antloci.expression import products
from antloci.expression.multinomial import fit_multinomial, multinomial_chances
from antloci.expression.published import genes_before_break, quarter_splits
from antloci.expression.separation import SeparationModel, believable_means, gene_doubts
from antloci.expression.shortlist import shortlisted_model
from antloci.expression.training import TrainingSet
from antloci.search import AntColony
from tests.oracles.expression import panel_loss, published_accuracy


def correlated(samples, genes, classes, seed):
    random = np.random.default_rng(seed)
    labels = np.r_[np.arange(classes), random.integers(classes, size=samples - classes)]
    values = random.normal(size=(samples, 3)) @ random.normal(size=(3, genes))
    values += random.normal(size=(samples, genes)) + random.normal(size=(classes, genes))[labels]
    return scale(values), labels


def model_and_oracle(values, labels, shrinkage):
    doubts = np.linspace(0.2, 1, values.shape[1], dtype=np.float32)
    model = SeparationModel.estimate(np.ascontiguousarray(values.T, np.float32), labels)

    def oracle(genes):
        return panel_loss(values, labels, list(genes), shrinkage * doubts, 1 - shrinkage / 2)

    return model.shrunk(doubts, shrinkage), oracle


@pytest.mark.parametrize(("classes", "shrinkage"), [(2, 1.0), (5, 1.0), (4, 0.02)])
def test_each_greedy_step_takes_the_gene_that_lowers_the_loss_most(classes, shrinkage):
    model, oracle = model_and_oracle(*correlated(31, 43, classes, 1), shrinkage)
    expected = []
    for _ in range(11):
        expected.append(min(set(range(43)) - {*expected}, key=lambda g: oracle([*expected, g])))
    panel = model.grow(Context(), 11)
    assert panel.tolist() == expected
    assert model.loss(Context(), panel) == pytest.approx(oracle(expected), rel=1e-4)
    assert model.grow(Context(), 11, panel[:9]).tolist() == expected


def test_the_colony_reaches_the_best_panel_where_greedy_steps_do_not():
    improved = 0
    for seed in range(6):
        model, oracle = model_and_oracle(*correlated(30, 14, 3, seed), 0.02)
        best = min(itertools.combinations(range(14), 3), key=oracle)
        context = Context()
        start = model.grow(context, 3)
        problem = PanelProblem(context, model, start, 6)
        found = AntColony(14, 3, 20).search(context, problem, 20, seed, starts=start[None])
        assert tuple(found["best"]) == best
        assert found["score"] == pytest.approx(-np.log(oracle(best)), abs=1e-4)
        improved += set(start) != set(best)
    assert improved


def test_class_means_that_may_be_noise_are_shrunk_where_few_genes_differ():
    labels = np.arange(100) % 10
    values = np.random.default_rng(1).normal(size=(500, 100)).astype(np.float32)
    values[0, labels == 3] += 3
    model = SeparationModel.estimate(values, labels)
    kept = np.ptp(believable_means(model), axis=1) / np.ptp(model.means, axis=1)
    assert kept[0] > 0.7
    assert np.median(kept) < 0.2


def test_a_gene_that_stands_alone_or_hardly_varies_is_doubted_more():
    random = np.random.default_rng(1)
    for samples in (20, 200):  # more genes than samples, and fewer
        values = random.normal(size=(samples, 2)) @ random.normal(size=(2, 60))
        values += 0.3 * random.normal(size=values.shape)
        values[:, 0], values[:, 2] = random.normal(size=samples), values[:, 1]
        spreads = np.r_[1, 0.1, np.ones(58)]
        doubts = gene_doubts(scale(values).T.astype(np.float32), spreads)
        assert doubts[0] == pytest.approx(0.5 + 0.7 * 3)
        assert doubts[1] - doubts[2] == pytest.approx(0.5 * (3 - 1), abs=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_the_published_score_is_equation_3_on_principal_components(seed):
    values, labels = correlated(45, 10, 3, seed)
    values[:, 9] = values[:, 8]  # a null component
    order = np.random.default_rng(seed).permutation(45).astype(np.int32)
    context, signs = Context(), np.where(labels == 0, 1.0, -1.0)
    problem = ClassProblem(context, values.T.copy(), signs, 1, order[None], np.int32([34]))
    found = AntColony(10, 10, 1, deposit="published").search(context, problem, 1, seed)
    accuracy = published_accuracy(values, labels == 0, order[:34], order[34:])
    assert found["score"] == pytest.approx(accuracy, abs=2e-3)
    np.testing.assert_allclose(found["pheromone"], 0.9 + accuracy ** (1 - accuracy), atol=2e-3)


def test_ants_validate_on_a_quarter_of_each_class_and_never_split_a_group():
    groups = np.arange(48) // 2
    training = TrainingSet.standardise(np.eye(48), groups % 3, groups)
    for order, count in zip(*quarter_splits(training, 1), strict=True):
        assert np.bincount(training.classes[order[count:]]).tolist() == [4, 4, 4]
        assert not set(groups[order[:count]]) & set(groups[order[count:]])


def test_the_cut_is_at_the_steepest_drop_among_the_first_fifty():
    assert genes_before_break(np.array([400, 200, 150, 20, 15, 10.0])) == 3
    assert genes_before_break(np.r_[9, np.full(60, 5), 0.01]) == 1


@pytest.mark.parametrize(("classes", "genes"), [(2, 3), (3, 7), (9, 50)])
def test_the_final_model_is_scikit_learns_default(classes, genes):
    values, labels = correlated(61, genes, classes, 2)
    ours = multinomial_chances(fit_multinomial(Context(), values.T, labels), values.T)
    theirs = LogisticRegression(tol=1e-9, max_iter=9_999).fit(values, labels).predict_proba(values)
    np.testing.assert_allclose(ours, theirs, atol=2e-3)


@pytest.mark.parametrize("samples", [20, 200])
def test_doubts_in_short_steps_agree_with_the_eigendecomposition(samples, monkeypatch):
    monkeypatch.setattr(products, "STEP", 5_000)
    values = correlated(samples, 60, 2, 1)[0].T
    strengths, patterns = np.linalg.eigh(values.T @ values)
    unshared = (values @ patterns) ** 2 @ (1 / (strengths + 0.3 * strengths.mean()))
    expected = 0.5 + 0.7 * np.minimum((unshared / np.median(unshared)) ** 2, 3)
    np.testing.assert_allclose(gene_doubts(np.float32(values), np.ones(60)), expected, rtol=1e-3)


def test_a_shortlist_ignores_held_out_samples_and_shrinks_its_genes_as_all_genes_would():
    labels, trains = np.arange(60) % 3, np.arange(60) < 45
    values = np.random.default_rng(1).normal(size=(8_000, 60)).astype(np.float32)
    values[7, labels == 2] += 2
    doubts = np.ones(8_000, np.float32)
    genes, model = shortlisted_model(values, doubts, labels, trains, 5, True)
    assert 7 in genes
    assert len(genes) < 4_000
    whole = SeparationModel.estimate(values.compress(trains, axis=1), labels[trains])
    np.testing.assert_allclose(believable_means(model), believable_means(whole)[genes], atol=1e-4)
    values[:, ~trains] = labels[~trains]
    assert shortlisted_model(values, doubts, labels, trains, 5, True)[0].tolist() == genes.tolist()
