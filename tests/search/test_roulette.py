import itertools
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from antloci import InputError
from antloci.search import sample_subsets


def exact_chance(weights, order):
    left, chance = sum(map(Fraction, weights)), Fraction(1)
    for item in order:
        if not weights[item]:
            return 0.0
        chance *= Fraction(weights[item]) / left
        left -= Fraction(weights[item])
    return float(chance)


@pytest.mark.parametrize(
    "weights",
    [
        [1, 2, 3, 4, 5],
        [0, 3, 0, 1, 2, 0],
        [5e-324, 1e-323, 1.5e-323, 5e-324],
        [1.7e308, 1e308, 0.5e308, 1.2e308],
        [1e-250, 1e250, 3e-250, 2e-250, 0],
        [1000, 1, 2, 300, 0.5],
    ],
    ids=["plain", "zeros", "tiny", "huge", "astronomically uneven", "uneven"],
)
def test_ordered_draws_have_their_exact_chances(weights):
    draws = 200_000
    seen = Counter(map(tuple, sample_subsets(weights, 3, draws, seed=1).tolist()))
    orders = list(itertools.permutations(range(len(weights)), 3))
    assert set(seen) <= set(orders)
    for order in orders:
        assert binomtest(seen[order], draws, exact_chance(weights, order)).pvalue > 1e-6


@given(st.lists(st.floats(0, 1e308), min_size=1, max_size=60).filter(any), st.integers(0, 99))
def test_drawing_all_gives_exactly_the_positive_items(weights, seed):
    positive = np.flatnonzero(weights)
    drawn = sample_subsets(weights, len(positive), 4, seed=seed)
    assert (np.sort(drawn) == positive).all()


def test_one_seed_gives_one_result(on_every_path):
    weights = np.random.default_rng(0).lognormal(0, 5, 3000)
    first, *rest = on_every_path(lambda n: sample_subsets(weights, 200, 500, seed=3, threads=n))
    assert all((first == other).all() for other in rest)
    assert (first != sample_subsets(weights, 200, 500, seed=4)).any()


@pytest.mark.parametrize(
    ("weights", "size", "cause"),
    [
        ([1, 0, 0], 2, "only 1 have a positive"),
        ([1, -1], 1, "below 0"),
        ([1, np.nan], 1, "finite"),
        ([], 1, "only 0"),
        ([[1, 2]], 1, "shape"),
        (["a"], 1, "real numbers"),
        ([1, 2], 0, "size must be"),
    ],
)
def test_bad_input_names_the_cause(weights, size, cause):
    with pytest.raises(InputError, match=cause):
        sample_subsets(weights, size, 1)
