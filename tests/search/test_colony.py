import ctypes
import itertools
import pickle

import numpy as np
import pytest
from scipy import LowLevelCallable

from antloci import InputError
from antloci.search import AntColony

VALUE = np.random.default_rng(0).permutation(200) / 200


def mean_value(subsets):
    return VALUE[subsets].mean(axis=1)


class Recorder:
    def __init__(self, score=mean_value):
        self.score, self.batches = score, []

    def __call__(self, subsets):
        self.batches.append(subsets)
        return self.score(subsets)

    @property
    def subsets(self):
        return [row[row >= 0] for row in np.concatenate(self.batches)]


@pytest.mark.parametrize("deposit", ["advantage", "rank"])
def test_colony_finds_the_optimum_of_an_additive_score(deposit):
    result = AntColony(200, 4, deposit=deposit).run(mean_value, 400, seed=1)
    assert result.best.tolist() == sorted(np.argsort(VALUE)[-4:])
    assert result.score == pytest.approx(np.sort(VALUE)[-4:].mean())
    assert result.history["best"].is_monotonic_increasing


def rank_rewards(scores):
    return np.maximum(0, 2 - (scores[None, :] > scores[:, None]).sum(axis=1))


@pytest.mark.parametrize(
    ("deposit", "reward", "relative"),
    [
        ("published", lambda scores: scores ** (1 - scores), False),
        ("score", lambda scores: scores, False),
        ("advantage", lambda scores: np.maximum(scores - scores.mean(), 0), True),
        ("rank", rank_rewards, True),
    ],
)
def test_both_layers_follow_their_equations(deposit, reward, relative):
    score = Recorder()
    colony = AntColony(200, 5, ants=8, deposit=deposit, evaporation=0.2, alpha2=1, bounds=(0.3, 4))
    result = colony.run(score, 12, seed=2)
    pheromone, sums, visits = np.ones(200), np.zeros(200), np.zeros(200)
    for subsets in score.batches:
        rewards = reward(mean_value(subsets))
        pheromone *= 0.8
        np.add.at(pheromone, subsets, (rewards / rewards.mean() if relative else rewards)[:, None])
        np.add.at(sums, subsets, (mean_value(subsets) if relative else rewards)[:, None])
        np.add.at(visits, subsets, 1)
        pheromone = pheromone.clip(0.3, 4)
    np.testing.assert_allclose(result.pheromone, pheromone)
    np.testing.assert_array_equal(result.visits, visits)
    np.testing.assert_allclose(result.mean_score, sums / np.where(visits, visits, np.nan))


def test_chances_combine_pheromone_prior_and_floor():
    pheromone, prior = np.array([1, 2, 3, 4.0]), np.array([8, 1, 0, 2.0])
    colony = AntColony(4, 1, 200_000, prior, alpha=2, beta=0.5, floor=0.3)
    result = colony.run(mean_value, 1, pheromone=pheromone, seed=1)
    weights = pheromone**2 * prior**0.5
    expected = 0.7 * weights / weights.sum() + 0.3 * (prior > 0) / 3
    np.testing.assert_allclose(result.visits / 200_000, expected, atol=0.005)


def test_second_layer_weights_the_next_draw_by_mean_score():
    score = Recorder(lambda subsets: subsets[:, 0] + 1.0)
    AntColony(4, 1, 100_000, alpha=0, alpha2=1, floor=0).run(score, 2, seed=1)
    shares = np.bincount(score.batches[1].ravel()) / 100_000
    np.testing.assert_allclose(shares, [0.1, 0.2, 0.3, 0.4], atol=0.007)


def test_every_swap_reaches_an_additive_optimum_in_one_iteration():
    result = AntColony(200, 6, ants=2, swaps=1200).run(mean_value, 1, seed=1)
    assert result.best.tolist() == sorted(np.argsort(VALUE)[-6:])


def test_search_stops_on_patience_or_on_its_budget():
    flat = AntColony(200, 3, patience=5).run(lambda subsets: np.ones(len(subsets)), seed=1)
    assert flat.converged
    assert len(flat.history) == 6
    score = Recorder()
    short = AntColony(200, 3, swaps=40).run(score, max_evaluations=777, seed=1)
    assert not short.converged
    assert len(score.subsets) <= short.evaluations == 777


def test_rules_hold_for_every_ant_and_every_swap():
    groups, costs = np.arange(200) // 5, 1 + np.arange(200) % 7
    score = Recorder()
    colony = AntColony(200, 6, min_size=2, groups=groups, costs=costs, max_cost=20, swaps=30)
    colony.run(score, 20, seed=1)
    assert {len(items) for items in score.subsets} == {2, 3, 4, 5, 6}
    for items in score.subsets:
        assert len(set(groups[items])) == len(items)
        assert costs[items].sum() <= 20


def test_cost_limit_gives_the_best_knapsack():
    value, costs = VALUE[:14], 1.0 + np.arange(14) % 5
    colony = AntColony(14, 14, costs=costs, max_cost=9)
    result = colony.run(lambda subsets: (value[subsets] * (subsets >= 0)).sum(axis=1), seed=1)
    choices = np.array(list(itertools.product([0, 1], repeat=14)))
    assert result.score == pytest.approx((choices @ value)[choices @ costs <= 9].max())


def test_ants_start_in_their_segments_or_from_given_subsets():
    score = Recorder()
    AntColony(200, 3, ants=8, segments=4).run(score, 2, starts=[[7, 9]], seed=1)
    assert score.batches[0][0].tolist() == [7, 9, -1]
    assert (score.batches[1][:, 0] // 50).tolist() == [0, 1, 2, 3, 0, 1, 2, 3]


def test_a_python_builder_replaces_the_rules():
    kept = []

    def neighbours_apart(ant):
        kept.append(ant)
        first = ant.draw(between=(10, 20))
        for item in range(100):
            ant.exclude(item)
        return [first, ant.draw()]

    score = Recorder()
    AntColony(200, 2, build=neighbours_apart).run(score, 3, seed=1)
    assert all(10 <= first < 20 and second >= 100 for first, second in score.subsets)
    with pytest.raises(InputError, match="only inside"):
        kept[0].draw()


def test_low_level_score_matches_python_on_every_path(on_every_path):
    signature = ctypes.CFUNCTYPE(
        ctypes.c_double, ctypes.POINTER(ctypes.c_int), ctypes.c_int, ctypes.c_void_p
    )

    @signature
    def total(items, length, data):
        return sum(items[:length]) * ctypes.cast(data, ctypes.POINTER(ctypes.c_double))[0]

    factor = ctypes.c_double(-2)
    compiled = LowLevelCallable(total, ctypes.cast(ctypes.pointer(factor), ctypes.c_void_p))
    colony = AntColony(200, 4, swaps=10)
    expected = colony.run(lambda subsets: -2.0 * subsets.sum(axis=1), 20, seed=5)
    for result in on_every_path(lambda threads: colony.run(compiled, 20, seed=5, threads=threads)):
        np.testing.assert_array_equal(result.pheromone, expected.pheromone)


def test_an_exception_in_the_score_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        AntColony(10, 2).run(lambda subsets: 1 / 0)


@pytest.mark.parametrize(
    ("options", "score", "cause"),
    [
        ({}, lambda subsets: [1.0], "one for each row"),
        ({}, lambda subsets: np.full(len(subsets), np.nan), "NaN"),
        ({}, lambda subsets: np.full(len(subsets), -np.inf), "No ant found"),
        ({"deposit": "published"}, lambda subsets: subsets.sum(axis=1), "range of the deposit"),
        ({"deposit": "ranks"}, mean_value, "Did you mean 'rank'"),
        ({"prior": np.zeros(10)}, mean_value, "prior must be positive"),
        ({"groups": np.zeros(10)}, mean_value, "as many groups"),
        ({"build": lambda ant: [3, 3]}, mean_value, "different items"),
        ({"build": lambda ant: [10]}, mean_value, "out of range"),
        ({}, "score", "must be a function"),
    ],
)
def test_bad_input_names_the_cause(options, score, cause):
    with pytest.raises(InputError, match=cause):
        AntColony(10, 2, **options).run(score)


def test_result_pickles_prints_and_plots():
    result = pickle.loads(pickle.dumps(AntColony(200, 3).run(mean_value, 5, seed=1)))
    assert "250 subsets" in repr(result)
    assert result.table["pheromone"].is_monotonic_decreasing
    assert len(result.plot().axes) == 2
