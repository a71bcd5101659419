import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from antloci import InputError, qtl
from antloci.qtl.models.penalty import knee
from tests.oracles import qtl_models as oracle

QUICK = {"penalty": 3, "bootstraps": 0, "seed": 1}


def linked_markers(seed, individuals, chromosomes, length, spacing, kind="backcross"):
    markers = qtl.even_map(chromosomes, length, spacing)
    return qtl.simulate_cross(markers, individuals, kind, seed=seed).calls.astype(float)


@pytest.mark.parametrize(
    ("kind", "markers", "epistasis", "sizes"),
    [
        ("backcross", 11, False, 11),
        ("f2", 9, False, 6),
        ("backcross", 6, True, 3),
        ("f2", 5, True, 4),
    ],
)
@pytest.mark.parametrize("seed", range(4))
def test_the_front_is_the_exact_best_subsets(kind, markers, epistasis, sizes, seed):
    random = np.random.default_rng(seed)
    calls = linked_markers(seed, 50, 1, 10 * markers - 10, 10, kind)
    covariate = random.normal(size=50) + calls[:, 0]
    trait = calls[:, 1] - calls[:, 3] + covariate + random.normal(size=50)
    codes = oracle.matrix_codes(calls, kind == "f2")
    options = {"covariates": covariate, "dominance": kind == "f2"}
    table = qtl.search_models(calls, trait, epistasis, sizes, **options, **QUICK).table
    assert table["size"].tolist() == list(range(sizes + 1))
    for size, r2, terms in table[["size", "r2", "terms"]].itertuples(index=False):
        assert len(set(terms)) == size
        assert r2 == pytest.approx(oracle.r2(codes, trait, terms, covariate), abs=1e-9)
        assert r2 == pytest.approx(
            oracle.best_r2(codes, trait, size, epistasis, covariate), abs=1e-9
        )


@pytest.mark.parametrize("seed", range(3))
def test_the_search_alone_finds_the_best_subsets_that_it_does_not_enumerate(seed):
    calls = linked_markers(seed, 60, 2, 100, 10)
    trait = calls[:, 2] - calls[:, 5] + np.random.default_rng(seed).normal(size=60)
    # There are few ways to choose 19 of 22, but the search enumerates only up to size 6.
    table = qtl.search_models(calls, trait, max_terms=19, **QUICK).table
    codes = oracle.matrix_codes(calls)
    assert table["r2"][19] == pytest.approx(oracle.best_r2(codes, trait, 19), abs=1e-9)


def test_linked_qtl_in_repulsion_are_found_though_neither_shows_alone():
    calls = linked_markers(3, 200, 9, 100, 10)
    trait = 1.6 * (calls[:, 25] - calls[:, 26]) + np.random.default_rng(3).normal(size=200)
    result = qtl.search_models(calls, trait, seed=1)
    assert result.table["lod"][1] < result.penalty and result.best["terms"] == (25, 26)


@pytest.mark.parametrize("linked", [True, False], ids=["dense map", "unlinked"])
def test_a_pair_without_marginal_effects_is_found_beyond_the_pool(linked):
    random = np.random.default_rng(5)
    calls = linked_markers(5, 150, 8, 99, 1) if linked else random.integers(2, size=(150, 800))
    signs = 2 * calls - 1
    trait = signs[:, 123] + signs[:, 47] * signs[:, 611] + random.normal(0, 0.2, 150)
    result = qtl.search_models(calls, trait, True, 4, permutations=39, bootstraps=10, seed=1)
    assert (
        result.table["r2"][2]
        >= oracle.r2(oracle.matrix_codes(calls), trait, [123, (47, 611)]) - 1e-9
    )
    assert any(isinstance(term, tuple) for term in result.best["terms"]) and result.converged


def test_5000_markers_with_epistasis_fit_in_a_gigabyte():
    code = (
        "from antloci import qtl; import re;"
        "cross = qtl.simulate_cross(qtl.even_map(20, 99.6, 0.4), 200, 'backcross', seed=1);"
        "assert len(cross.map) == 5000;"
        "qtl.search_models(cross, 'trait', True, permutations=39, bootstraps=2, threads=2);"
        "print(re.search(r'VmHWM:\\s*(\\d+)', open('/proc/self/status').read())[1])"
    )
    if sys.platform != "linux":
        pytest.skip("the peak is read from /proc")
    assert int(subprocess.check_output([sys.executable, "-c", code])) < 10**6


def test_a_marker_that_earns_its_penalty_is_chosen_though_a_chance_pair_fits_better():
    random = np.random.default_rng(12)
    calls = random.integers(2, size=(200, 8))
    signs, codes = 2 * calls - 1, oracle.matrix_codes(calls)
    trait = 0.5 * signs[:, 0] + 0.8 * signs[:, 3] * signs[:, 5] + random.normal(size=200)
    assert oracle.r2(codes, trait, [(3, 5)]) > oracle.r2(codes, trait, [0])
    result = qtl.search_models(calls, trait, True, 3, penalty=(3, 60), seed=1)
    assert result.best["terms"] == result.table["terms"][1] == (0,)
    assert result.table["terms"][2] == (0, (3, 5)) and result.effects["support"][0] > 0.9


def test_duplicate_and_constant_markers_are_not_chosen_twice():
    random = np.random.default_rng(6)
    calls = random.integers(2, size=(80, 3))
    trait = 2 * calls[:, 0] + random.normal(size=80)
    result = qtl.search_models(np.column_stack([calls, calls, np.ones(80)]), trait, seed=1)
    assert result.best["terms"] in {(0,), (3,)} and len(result.table) == 8
    expected = oracle.r2(oracle.matrix_codes(calls), trait, [0, 1, 2])
    np.testing.assert_allclose(result.table["r2"][3:], expected)
    assert np.abs(result.effects_by_size["effect"]).max() < 3


@pytest.mark.parametrize("method", ["auto", "published"])
def test_a_trait_without_noise_gets_exactly_its_terms(method):
    calls = linked_markers(7, 100, 3, 80, 20)
    result = qtl.search_models(calls, calls[:, [2, 7, 12]] @ [1, -2, 3], method=method, seed=1)
    assert result.best["terms"] == (2, 7, 12)
    np.testing.assert_allclose(result.effects["effect"], [1, -2, 3])


def test_inclusion_tells_a_sure_marker_from_chance_ones():
    random = np.random.default_rng(8)
    calls = random.integers(2, size=(200, 40))
    result = qtl.search_models(
        calls, 2 * calls[:, 9] + random.normal(size=200), max_terms=4, seed=1
    )
    np.testing.assert_allclose(result.inclusion.sum(), [1, 2, 3, 4])
    assert (result.inclusion.loc[9] == 1).all() and result.inclusion[2].drop(9).max() < 0.6
    assert result.effects["support"].tolist() == [1]


def test_bootstraps_agree_with_resampling_by_hand():
    random = np.random.default_rng(9)
    calls = linked_markers(9, 120, 1, 40, 10)
    trait = 0.6 * calls[:, 2] + random.normal(size=120)
    resamples = random.integers(120, size=(1500, 120))
    winners = [
        np.abs(np.corrcoef(trait[rows], calls[rows].T)[0, 1:]).argmax() for rows in resamples
    ]
    result = qtl.search_models(calls, trait, max_terms=1, penalty=1, bootstraps=3000, seed=1)
    np.testing.assert_allclose(result.inclusion[1], np.bincount(winners) / 1500, atol=0.05)


def test_the_published_form_has_every_size_and_improves_over_200_generations():
    calls = linked_markers(10, 300, 9, 100, 10)
    trait = calls[:, [5, 38, 71]].sum(axis=1) * 2 + np.random.default_rng(10).normal(size=300)
    result = qtl.search_models(calls, trait, method="published", seed=1)
    assert [len(terms) for terms in result.table["terms"]] == list(range(13))
    assert result.best["terms"] == (5, 38, 71) and result.repeats == 10
    assert len(result.history) == 201 and result.history[3][0] < result.history[3][200]
    np.testing.assert_allclose(result.history.iloc[-1], result.table["r2"][1:])


@pytest.mark.parametrize(
    ("r2", "size"),
    [
        ([0, 0.3, 0.4, 0.5, 0.51, 0.52], 3),
        ([0, 0.3, 0.29, 0.5, 0.51, 0.52, 0.5], 3),
        ([0, 0.5, 1, 1], 2),
        ([0, 0.2], 1),
    ],
)
def test_the_knee_is_where_the_slope_falls_by_the_largest_factor(r2, size):
    assert knee(np.array(r2)) == size


@pytest.mark.parametrize("method", ["auto", "published"])
def test_every_path_gives_one_result(on_every_path, method):
    loci = [qtl.QTL(1, 30, 0.8, 0.5)]
    cross = qtl.simulate_cross(qtl.even_map(4, x=True), 200, "f2", loci, missing_rate=0.1, seed=1)
    options = {"permutations": 300, "bootstraps": 30, "restarts": 2, "seed": 3}
    first, *others = on_every_path(
        lambda threads: qtl.search_models(
            cross, "trait", True, 6, method, threads=threads, **options
        )
    )
    for other in [*others, pickle.loads(pickle.dumps(first))]:
        for name in ("table", "effects", "inclusion", "history"):
            pd.testing.assert_frame_equal(
                getattr(first, name), getattr(other, name), check_exact=True
            )


def test_more_than_65535_individuals_in_a_strided_read_only_matrix():
    random = np.random.default_rng(11)
    calls = random.integers(2, size=(70_000, 6), dtype=np.int8)[:, ::2]
    calls.flags.writeable = False
    trait = 0.1 * calls[:, 1] + random.normal(size=70_000)
    result = qtl.search_models(calls, trait, True, 3, penalty=4, bootstraps=2, seed=1)
    assert result.best["terms"] == (1,)


@given(st.data())
def test_any_small_matrix_gives_a_sound_result_or_a_clear_error(data):
    shape = data.draw(st.tuples(st.integers(0, 14), st.integers(0, 5)))
    values = st.sampled_from([0.0, 1.0, 2.0, np.nan]) | st.floats(-1e6, 1e6)
    calls = data.draw(arrays(float, shape, elements=values, fill=st.nothing()))
    trait = data.draw(arrays(float, shape[0], elements=values, fill=st.nothing()))
    epistasis, method = data.draw(st.booleans()), data.draw(st.sampled_from(["auto", "published"]))
    options = {"permutations": 39, "bootstraps": 3, "restarts": 1, "seed": 1}
    try:
        result = qtl.search_models(calls, trait, epistasis, 4, method, **options)
    except InputError:
        return
    assert result.table["r2"].between(-1e-9, 1).all() and repr(result)
    assert [len(terms) for terms in result.table["terms"]] == result.table["size"].tolist()
    assert np.isfinite(result.effects_by_size["effect"]).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"cross": "cross.csv"}, "read_cross"),
        ({"cross": np.zeros(20)}, "shape"),
        ({"cross": np.full((20, 2), np.inf)}, "finite"),
        ({"cross": np.zeros((20, 65_001), np.int8), "epistasis": True}, "65,000 markers"),
        ({"cross": pd.DataFrame(np.eye(20)[:, :2], columns=["m", "m"])}, "Several markers"),
        ({"trait": np.ones(20)}, "constant"),
        ({"trait": np.arange(19)}, "20 individuals"),
        ({"max_terms": 101}, "max_terms"),
        ({"method": "publish"}, "published"),
        ({"permutations": 10}, "at least 19 permutations"),
        ({"penalty": -1}, "penalty"),
        ({"dominance": True}, "three codes"),
    ],
)
def test_bad_input_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        qtl.search_models(**{"cross": np.eye(20), "trait": np.arange(20)} | change)
