import pickle
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from antloci import Cross, InputError, qtl
from antloci.core.permutation import permutation_orders
from antloci.qtl.intervals import bayes_interval, lod_interval

LOCI = [qtl.QTL(1, 22, 0.8, 0.4), qtl.QTL("X", 15, 1.0)]


@pytest.fixture(scope="module")
def cross():
    markers = qtl.even_map(3, 40, 10, x=True)
    return qtl.simulate_cross(markers, 201, "f2", LOCI, missing_rate=0.1, reverse_share=0.4, seed=1)


@pytest.mark.parametrize("method", ["hk", "em"])
@pytest.mark.parametrize("binary", [False, True])
def test_maxima_are_those_of_scanning_each_permuted_trait(cross, method, binary):
    values = cross.phenotypes["trait"].to_numpy()
    values, strata = (values > 1) * 1.0 if binary else np.exp(values / 2), np.arange(201) % 3
    options = {"method": method, "chromosomes": [1, 2], "step": 2}
    result = qtl.scan(cross, values, permutations=40, strata=strata, seed=7, **options)
    permuted = values[permutation_orders(strata, 7, range(40))].T
    expected = qtl.scan(cross, permuted, permutations=0, **options).lods.max()
    np.testing.assert_allclose(result.trait_scan().main_null.maxima, expected, atol=1e-4)


def test_em_permutations_reach_the_mixtures_of_a_bimodal_trait():
    cross = qtl.simulate_cross(qtl.even_map(4, 120, 60), 100, "f2", missing_rate=0.2, seed=1)
    values = np.where(np.arange(100) < 27, 6, cross.phenotypes["trait"])
    result = qtl.scan(cross, values, "em", 10, permutations=60, strata=None, seed=7)
    permuted = values[permutation_orders(np.zeros(100, int), 7, range(60))].T
    expected = qtl.scan(cross, permuted, "em", 10, permutations=0).lods.max()
    np.testing.assert_allclose(result.trait_scan().main_null.maxima, expected, atol=1e-4)


@pytest.mark.parametrize("method", ["hk", "em"])
@pytest.mark.parametrize("shape", ["rare", "outlier", "skewed"])
def test_permutations_skip_no_position_that_holds_their_maximum(method, shape):
    cross = qtl.simulate_cross(qtl.even_map(2, 90, 30), 90, "f2", missing_rate=0.1, seed=2)
    noise, place = cross.phenotypes["trait"].to_numpy(), np.arange(90)
    values = {"rare": place < 7, "outlier": noise + 30 * (place == 0), "skewed": np.exp(2 * noise)}
    result = qtl.scan(cross, values[shape], method, 10, permutations=60, strata=None, seed=7)
    permuted = values[shape][permutation_orders(np.zeros(90, int), 7, range(60))].T
    expected = qtl.scan(cross, permuted, method, 10, permutations=0).lods.max()
    np.testing.assert_allclose(result.trait_scan().main_null.maxima, expected, atol=1e-4)


@pytest.mark.parametrize("nuisance", ["none", "sex", "covariate", "selective"])
def test_one_null_scan_in_twenty_finds_a_peak(cross, nuisance):
    random = np.random.default_rng(2)
    traits, options = random.normal(size=(201, 600)), {}
    if nuisance == "sex":
        traits *= 1 + cross.x_groups[:, None]
    if nuisance == "covariate":  # It goes with a marker, and the traits with it.
        options["covariates"] = covariate = cross.calls[:, 2] + random.normal(size=201)
        traits += 3 * covariate[:, None]
    if nuisance == "selective":  # Only the first 60, who are the extremes, are typed.
        traits = np.take_along_axis(traits, np.argsort(-np.abs(traits), axis=0), axis=0)
        calls = np.where(np.arange(201)[:, None] < 60, cross.calls, -1)
        cross = Cross("f2", calls, cross.map, cross.phenotypes)
    result = qtl.scan(cross, traits, step=5, permutations=199, seed=3, **options)
    found = len({scan.name for scan, _, _ in result.significant(0.05)})
    assert 14 <= found <= 46  # 30, within three standard errors


def test_peaks_find_the_planted_qtl_and_agree_with_the_thresholds(cross):
    result = qtl.scan(cross, "trait", seed=1)
    peaks = result.peaks(bootstraps=60).set_index("chromosome")
    assert set(peaks.index) == {"1", "X"}
    for locus in LOCI:
        peak = peaks.loc[str(locus.chromosome)]
        assert abs(peak["additive"] - locus.additive) < 3 * peak["additive_se"]
        assert peak["bootstrap_low"] <= locus.position <= peak["bootstrap_high"]
    for row in result.peaks(1).itertuples():
        for alpha in (0.01, 0.3, 0.9):
            assert (row.p_adjusted <= alpha) == (row.lod > result.threshold(alpha, row.chromosome))
    assert result.threshold(0.05, "X") > result.threshold(0.05)
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


def test_intervals_weigh_positions_by_the_length_around_them():
    # Likelihoods of 1, 100, 10 and 1 over widths of 2, 5, 14 and 20 hold 2, 500, 140 and 20.
    lod, positions = np.array([0.0, 2, 1, 0]), np.array([0.0, 2, 10, 30])
    assert bayes_interval(lod, positions, 0.75) == (1, 1)
    assert bayes_interval(lod, positions, 0.96) == (1, 2)
    assert lod_interval(lod, 0.5) == (0, 2)


def test_a_binary_effect_is_the_log_odds_ratio():
    markers = pd.DataFrame({"chromosome": ["1"], "position": [0.0]})
    calls, sick = (
        np.repeat([0, 0, 1, 1], [40, 10, 20, 30]),
        np.repeat([0, 1, 0, 1], [40, 10, 20, 30]),
    )
    cross = Cross("backcross", calls[:, None], markers, pd.DataFrame({"sick": sick}))
    peak = qtl.scan(cross, "sick", error_rate=0, seed=1).peaks().iloc[0]
    assert peak["additive"] == pytest.approx(np.log(6))
    assert peak["additive_se"] == pytest.approx(np.sqrt(1 / 40 + 1 / 10 + 1 / 20 + 1 / 30))


def test_many_traits_give_what_each_gives_alone(cross, caplog):
    traits = pd.DataFrame(np.random.default_rng(1).normal(size=(201, 4)), columns=list("abcd"))
    traits = traits.assign(c=traits["c"] > 0, b=traits["b"].mask(traits["a"] > 1), flat=1.0)
    together = qtl.scan(cross, traits[::-1], step=5, permutations=30, seed=1)
    assert list(together.scans) == list("abcd")
    assert "'flat' is constant" in caplog.text
    for name in "abcd":
        alone = qtl.scan(cross, traits[name].to_numpy(), step=5, permutations=30, seed=1)
        np.testing.assert_allclose(together[name].table["lod"], alone.table["lod"], atol=1e-9)
        assert together.threshold(0.2, trait=name) == alone.threshold(0.2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"trait": np.full(201, 0.1)}, "is constant"),
        ({"trait": np.full(201, np.nan)}, "only 0 individuals"),
        ({"trait": np.full(201, np.inf)}, "infinite"),
        ({"trait": "trat"}, "Did you mean 'trait'"),
        ({"trait": np.ones(7)}, "each of the 201"),
        ({"covariates": "trait"}, "wholly explained"),
        ({"model": "binary"}, "two values"),
        ({"step": 1e-9}, "positions"),
        ({"chromosomes": "7"}, "no chromosome '7'"),
    ],
)
def test_bad_input_is_named(cross, options, message):
    with pytest.raises(InputError, match=message):
        qtl.scan(cross, **{"trait": "trait", **options})


@pytest.mark.parametrize("method", ["hk", "em"])
def test_collinear_covariates_change_nothing(cross, method):
    age = np.random.default_rng(1).normal(size=201)
    once, thrice = (
        qtl.scan(cross, "trait", method, covariates=columns, permutations=0).peaks(1)
        for columns in (age, np.column_stack([age, 2 * age + 1, np.ones(201)]))
    )
    pd.testing.assert_frame_equal(once, thrice)
    result = qtl.scan(cross, "trait", covariates="D1M3", permutations=0)
    assert np.isfinite(result.table["lod"]).all()


@pytest.mark.parametrize("method", ["hk", "em"])
def test_lone_and_untyped_markers(method):
    markers = pd.DataFrame({"chromosome": list("12333"), "position": [5, 0, 0, 10, 20]})
    cross = qtl.simulate_cross(markers, 80, "backcross", [qtl.QTL(1, 5, 2)], seed=1)
    cross.calls[:, [1, 3]] = -1
    result = qtl.scan(cross, "trait", method, error_rate=0, permutations=50, seed=1)
    correlation = np.corrcoef(cross.calls[:, 0], cross.phenotypes["trait"])[0, 1]
    assert result.table["lod"][:2].tolist() == pytest.approx(
        [-40 * np.log10(1 - correlation**2), 0], abs=1e-9
    )
    assert result.peaks().notna().all(axis=None)
    assert qtl.scan_pairs(cross, "trait", permutations=20).table.notna().all(axis=None)
    assert result.plot().axes


def test_a_perfect_fit_has_a_finite_lod(cross):
    for method in ("hk", "em"):
        for trait in (cross.calls[:, 0] * 1.0, cross.calls[:, 0] == 1):
            known = np.where(cross.calls[:, 0] < 0, np.nan, trait)
            peaks = qtl.scan(cross, known, method, 0, 0, permutations=0).peaks(1)
            assert peaks["marker"][0] == "D1M1"
            assert np.isfinite(peaks["lod"]).all()


def test_one_seed_gives_one_result(cross, on_every_path):
    def compute(threads):
        shared = {"seed": 5, "threads": threads, "covariates": "pgm"}
        found = [
            qtl.scan(cross, "trait", permutations=1100, **shared).trait_scan(),
            qtl.scan(cross, "trait", "em", 5, permutations=10, **shared).trait_scan(),
        ]
        pairs = qtl.scan_pairs(cross, "trait", 10, permutations=20, **shared)
        parts = [part for scan in found for part in (scan.lod, scan.main_null.maxima)]
        return np.concatenate([*parts, pairs.full.ravel(), pairs.nulls["full"].maxima])

    first, *others = on_every_path(compute)
    assert all(np.array_equal(first, other) for other in others)


def test_more_individuals_than_sixteen_bits_count():
    cross = qtl.simulate_cross(qtl.even_map(1, 10), 70_000, "dh", [qtl.QTL(1, 0, 0.1)], seed=1)
    peak = qtl.scan(cross, "trait", step=0, permutations=20, seed=1).peaks().iloc[0]
    assert peak["additive"] == pytest.approx(0.1, abs=0.015)


def test_junk_is_refused(refuses_junk):
    cross = qtl.simulate_cross(qtl.even_map(2, 10), 30, seed=1)
    refuses_junk(qtl.genotype_probabilities, cross, 10)
    refuses_junk(qtl.scan, cross, "trait", step=10, permutations=3)
    result = qtl.scan(cross, "trait", step=10, permutations=20)
    refuses_junk(result.peaks)
    refuses_junk(result.threshold)


ODD = st.sampled_from(
    [None, -1, 0, 1, 2.5, np.nan, "", "sex", [], [[]], {}, True, object(), np.empty((201, 0)),
     np.arange(402.0)[::2], np.arange(201) * 1j, np.broadcast_to(1, (201, 2)), ["a", 1]]
)  # fmt: skip
NAMES = st.sampled_from(
    ["trait", "step", "error_rate", "covariates", "permutations", "strata", "chromosomes", "seed"]
)


@given(st.dictionaries(NAMES, ODD, min_size=1, max_size=2), st.sampled_from(["scan", "scan_pairs"]))
def test_odd_arguments_give_a_result_or_an_input_error(cross, options, function):
    with suppress(InputError):
        options = {"trait": "trait", "step": 20, "permutations": 3, **options}
        assert getattr(qtl, function)(cross, **options).table.notna().all(axis=None)
