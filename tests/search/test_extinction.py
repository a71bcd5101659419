import itertools
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from antloci import InputError
from antloci.search import ExtinctionSearch
from tests.oracles.pareto import dominates


def knapsack(n_items, objectives=2, seed=0):
    """The sum of each item's weights against the sum of its value."""
    table = np.random.default_rng(seed).random((n_items + 1, objectives))
    table[:, -1] *= -1
    table[-1] = 0
    return lambda subsets: table[subsets].sum(axis=1)


def recording(objectives):
    def record(subsets):
        record.calls.append(subsets)
        return objectives(subsets)

    record.calls = []
    return record


@pytest.mark.parametrize("objectives", [1, 2, 3])
def test_it_finds_the_enumerated_front(objectives):
    score = knapsack(14, objectives)
    subsets = [c for size in range(1, 5) for c in itertools.combinations(range(14), size)]
    values = score(np.array([c + (-1,) * (4 - len(c)) for c in subsets]))
    front = {subsets[row] for row in np.flatnonzero(~dominates(values).any(axis=0))}
    assert set(ExtinctionSearch(14, 4).run(score, 500, seed=1).table["items"]) == front


@given(st.integers(1, 9), st.data())
def test_subsets_keep_the_rules_and_the_archive_is_their_front(n_items, data):
    most = data.draw(st.integers(1, n_items))
    least = data.draw(st.integers(0, most))
    shares = {name: data.draw(st.floats(0, 1)) for name in ("mutation", "alpha", "background")}
    score = recording(knapsack(n_items))
    search = ExtinctionSearch(n_items, most, data.draw(st.integers(1, 9)), min_size=least, **shares)
    result = search.run(score, 8, names=["weight", "loss"], seed=2)
    tried = np.vstack(score.calls)
    assert len(tried) == result.evaluations == result.history["replaced"].sum()
    for row in tried:
        items = row[row >= 0].tolist()
        assert least <= len(items) and items == sorted(set(items)) and row.max() < n_items
    values = np.unique(score(tried), axis=0)
    assert result.table[["weight", "loss"]].to_numpy().tolist() == (
        values[~dominates(values).any(axis=0)].tolist()
    )


def test_the_stress_kills_those_whose_scaled_fitness_is_below_it():
    for seed in range(10):
        score = recording(knapsack(40))
        search = ExtinctionSearch(40, 5, 60, alpha=0.2, distinct=False)
        history = search.run(score, 1, names=["a", "b"], seed=seed).history
        counts = dominates(score(score.calls[0])).sum(axis=0)
        fitness = 0.2 + 0.8 * (counts.max() - counts) / counts.max()
        assert history["replaced"][1] == ((fitness < history["stress"][1]).sum() or 3)


def test_when_all_tie_background_extinction_goes_on_until_patience_ends():
    search = ExtinctionSearch(30, 3, 100, patience=6, distinct=False)
    result = search.run(lambda subsets: np.zeros((len(subsets), 2)), seed=1)
    assert result.history["replaced"].tolist() == [100] + [5] * 6
    assert result.converged and len(result.table) == 1


def test_without_mutation_offspring_hold_only_their_parents_items():
    score = recording(knapsack(100))
    starts = [(1, 2, 3), (3, 4, 5), (3, 6)] * 5
    search = ExtinctionSearch(100, 6, 15, mutation=0, background=0)
    search.run(score, 20, names=["a", "b"], starts=starts, seed=3)
    offspring = np.vstack(score.calls[1:])
    assert offspring.max() <= 6 and (offspring == 3).any(axis=1).all()
    assert len(np.unique(offspring, axis=0)) > 3


def test_a_full_archive_keeps_the_ends_of_the_front():
    def both_ways(subsets):
        return np.column_stack([subsets[:, 0], -subsets[:, 0]])

    result = ExtinctionSearch(50, 1, archive=5).run(both_ways, seed=1)
    assert result.table["items"].iloc[[0, -1]].tolist() == [(0,), (49,)] and len(result.table) == 5


def test_a_subset_with_an_infinite_objective_is_never_kept():
    def even_only(subsets):
        return np.column_stack([-subsets[:, 0], np.where(subsets[:, 0] % 2, np.inf, 0)])

    assert ExtinctionSearch(10, 1).run(even_only, 5, seed=1).table["items"].tolist() == [(8,)]
    with pytest.raises(InputError, match="No allowed subset"):
        ExtinctionSearch(10, 1).run(lambda subsets: np.full((len(subsets), 1), np.inf), 2)


def test_one_seed_gives_one_result_which_pickles_and_plots():
    first, second = (ExtinctionSearch(2**31 - 1, 4).run(np.negative, 5, seed=7) for _ in range(2))
    assert pickle.loads(pickle.dumps(first)).table.equals(second.table)
    assert len(first.plot().axes) == 2 and "reached its limit" in repr(first)


def test_an_error_in_the_objectives_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        ExtinctionSearch(5, 2).run(lambda subsets: 1 / 0, names=["a"])


@pytest.mark.parametrize(
    ("options", "run", "message"),
    [
        ({"max_size": 6}, {}, "max_size"),
        ({"mutation": 2}, {}, "mutation"),
        ({}, {"starts": [(1, 1)]}, "different items"),
        ({}, {"starts": [(9,)]}, "start's item"),
        ({}, {"names": ["a"]}, "shape"),
        ({}, {"names": ["a", "items"]}, "names must differ"),
        ({}, {"objectives": lambda subsets: subsets * np.nan}, "NaN"),
        ({}, {"objectives": 3}, "function"),
    ],
)
def test_bad_input_is_refused(options, run, message):
    with pytest.raises(InputError, match=message):
        search = ExtinctionSearch(**{"n_items": 5, "max_size": 2} | options)
        search.run(**{"objectives": knapsack(5)} | run)
