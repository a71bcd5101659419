import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from antloci import InputError, search
from tests.oracles.pareto import dominates, ranks_by_peeling

SHAPES = st.tuples(st.integers(0, 40), st.integers(1, 5))
TIED = st.sampled_from([-np.inf, -1.0, -0.0, 0.0, 1.0, 2.0, np.inf])


def assert_matches_brute_force(points):
    counts = dominates(points).sum(axis=0)
    assert search.dominance_count(points).tolist() == counts.tolist()
    assert search.pareto_front(points).tolist() == np.flatnonzero(counts == 0).tolist()
    assert search.pareto_ranks(points).tolist() == ranks_by_peeling(points).tolist()


@pytest.mark.parametrize("values", [TIED, st.floats(allow_nan=False)], ids=["tied", "any"])
@given(data=st.data())
def test_dominance_agrees_with_brute_force(values, data):
    assert_matches_brute_force(data.draw(arrays(float, SHAPES, elements=values, fill=st.nothing())))


@pytest.mark.parametrize("objectives", [1, 2, 3, 6])
@pytest.mark.parametrize("levels", [5, 10**9])
def test_many_points_agree_with_brute_force(objectives, levels):
    points = np.random.default_rng(objectives).integers(levels, size=(1100, objectives))
    assert_matches_brute_force(points)


def test_a_front_of_many_blocks_with_repeats_is_kept_whole():
    front = np.random.default_rng(0).integers(40, size=(1300, 3))
    front[:, 2] = -front[:, :2].sum(axis=1)
    assert search.pareto_front(np.vstack([front, front + 1])).tolist() == list(range(1300))


def test_a_long_chain_counts_past_16_bits():
    chain = np.arange(70_000)[::-1]
    points = np.column_stack([chain, chain])
    assert (search.dominance_count(points) == chain).all()
    assert (search.pareto_ranks(points) == chain).all()


def test_every_path_gives_one_result(on_every_path):
    points = np.random.default_rng(1).random((10_000, 6))[:, ::2]
    points.flags.writeable = False
    first, *others = on_every_path(lambda threads: search.dominance_count(points, threads=threads))
    assert first[:50].tolist() == [(points <= row).all(axis=1).sum() - 1 for row in points[:50]]
    assert all((other == first).all() for other in others)


@pytest.mark.parametrize(
    "bad", [[[1, np.nan]], [1, 2], [[1], [1, 2]], [["a"]], [[1j]], np.empty((3, 0)), None]
)
def test_bad_objectives_are_refused(bad):
    with pytest.raises(InputError, match="objectives"):
        search.dominance_count(bad)
