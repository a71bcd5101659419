"""The numbers: against an oracle, PLINK and data sets with known answers."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import chi2

import antloci
from antloci._kernels.base import Context
from antloci.core.seeds import child_seed
from antloci.data.genotypes import Genotypes
from antloci.epistasis import find_interactions, simulate
from antloci.epistasis.interactions.holdout import HeldOutScan
from antloci.epistasis.interactions.scan import Scan, scan_part
from antloci.epistasis.study import prepare_study
from tests.oracles.interactions import likelihood_ratio

TESTS = ["interaction", "joint"]


def random_study(seed, samples, snps, missing=0.0, cases=0.5, rarest=0.15):
    random = np.random.default_rng(seed)
    calls = random.binomial(2, random.uniform(rarest, 1 - rarest, snps), (samples, snps))
    calls[random.random(calls.shape) < missing] = -1
    return calls, random.permutation(np.arange(samples) < cases * samples).astype(int)


@pytest.mark.parametrize("test", TESTS)
@pytest.mark.parametrize(
    ("order", "snps", "missing", "adjust"),
    [
        (2, 7, 0.0, None),
        (2, 7, 0.1, None),
        (2, 6, 0.05, "strata"),
        (2, 6, 0.05, "covariates"),
        (3, 5, 0.03, None),
        (3, 4, 0.03, "strata"),
        (3, 4, 0.0, "covariates"),
        (4, 4, 0.02, None),
        (5, 5, 0.0, None),
    ],
)
def test_every_set_agrees_with_logistic_regression(test, order, snps, missing, adjust):
    samples = 900 if order < 5 else 1500
    calls, status = random_study(order, samples, snps, missing, 0.4, 0.15 if order < 4 else 0.45)
    noise = np.random.default_rng(9).normal(size=samples)
    values = {"strata": np.digitize(noise + status, [0, 1]), "covariates": noise + status}
    columns = {
        None: None,
        "strata": np.eye(3)[values["strata"]],
        "covariates": values["covariates"][:, None],
    }
    options = {adjust: values[adjust]} if adjust else {}
    table = find_interactions(calls, status, order, test, ld="ignore", **options).table
    assert len(table) == math.comb(snps, order)
    for _, row in table.iterrows():
        members = row.iloc[:order].astype(int)
        ratio, df, pearson = likelihood_ratio(calls[:, members], status, test, columns[adjust])
        assert row["df"] == df
        assert row["statistic"] == pytest.approx(ratio, abs=0.01, rel=1e-3 if order > 3 else 1e-6)
        expected = chi2.sf(min(ratio, pearson), df) if df else 1
        assert row["p_value"] == pytest.approx(expected, rel=0.02)
        assert row["p_adjusted"] == pytest.approx(min(1, row["p_value"] * len(table)))


@given(
    seed=st.integers(0, 999),
    samples=st.sampled_from([40, 300, 1100]),
    shape=st.sampled_from([(2, 40), (2, 300), (3, 16), (4, 9)]),
    test=st.sampled_from(TESTS),
    missing=st.sampled_from([0, 0.05]),
    cases=st.sampled_from([0.1, 0.5, 0.8]),
    strata=st.sampled_from([1, 1, 2]),
)
def test_the_screen_never_loses_a_leading_set(seed, samples, shape, test, missing, cases, strata):
    order, snps = shape
    calls, status = random_study(seed, max(samples, snps), snps, missing, cases, 0.03)
    options = {"ld": "ignore", "strata": np.arange(len(calls)) % strata, "threads": 1}
    few = find_interactions(calls, status, order, test, top=2, **options)
    every = find_interactions(calls, status, order, test, top=10**5, **options)
    assert len(every.table) == every.space
    pd.testing.assert_frame_equal(few.table, every.table.head(2))


@given(
    seed=st.integers(0, 999),
    samples=st.sampled_from([60, 400, 3000]),
    order=st.sampled_from([2, 2, 3]),
    strata=st.sampled_from([1, 2, 7]),
    spread=st.sampled_from([0.3, 1.5]),
)
def test_no_bound_falls_below_its_statistic(seed, samples, order, strata, spread):
    """Strata differ in risk and in allele frequencies, and every SNP has an effect of its own."""
    random, context = np.random.default_rng(seed), Context()
    stratum = np.arange(samples) % strata
    calls = random.binomial(2, expit(random.normal(-1, spread, (strata, 7)))[stratum])
    logits = random.normal(0, spread, strata)[stratum] + calls @ random.normal(0, spread / 2, 7)
    status = random.random(samples) < expit(logits)
    calls[random.random(calls.shape) < 0.03] = -1
    scan = Scan.of(
        context,
        Genotypes.from_calls(calls),
        status,
        stratum,
        order=order,
        test="interaction",
        top=35,
    )
    every = scan_part(scan, 0, context)
    for place, hit in enumerate(every):
        kept = scan_part(replace(scan, floor=hit["evidence"]), 0, context)
        assert (kept[: place + 1] == every[: place + 1]).all()


@given(
    seed=st.integers(0, 999),
    samples=st.sampled_from([40, 700]),
    shape=st.sampled_from([(2, 2), (2, 270), (3, 2), (3, 14)]),
    missing=st.sampled_from([0, 0.05]),
    folds=st.sampled_from([2, 5]),
)
def test_a_held_out_scan_equals_a_scan_of_each_training_set(seed, samples, shape, missing, folds):
    (order, snps), context = shape, Context()
    calls, status = random_study(seed, samples, snps, missing, 0.4)
    genotypes, fold_of = Genotypes.from_calls(calls), np.arange(samples) % folds
    status[:3] = -1
    tests = np.random.default_rng(seed).choice(TESTS, folds + 1).tolist()
    shared = HeldOutScan.of(context, genotypes, status, fold_of, top=6)
    shared = replace(shared, scan=replace(shared.scan, work_per_part=3e7))
    for fold, sets in enumerate(shared.leading_sets(order, tests, 2, False)):
        assert len(sets) == min(6, math.comb(snps, order))
        if len(sets):
            used, options = (status >= 0) & (fold_of != fold), {"order": order, "test": tests[fold]}
            own = Scan.of(context, genotypes.take(used), status[used], 0, top=6, **options)
            expected = scan_part(own, 0, context)["evidence"]
            assert own.score(context, sets)["evidence"] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("test", TESTS)
@pytest.mark.parametrize(
    ("order", "snps", "missing", "adjust"),
    [(2, 70, 0, None), (2, 40, 0.05, "strata"), (3, 12, 0.05, None), (2, 15, 0.02, "covariates")],
)
def test_permutation_p_values_equal_those_of_rerunning(test, order, snps, missing, adjust):
    calls, status = random_study(5, 330, snps, missing, 0.3)
    options = {adjust: np.arange(330) % 3} if adjust else {}
    result = find_interactions(
        calls, status, order, test, permutations=30, ld="ignore", seed=4, **options
    )
    shuffled = prepare_study(calls, status, **options).permuted_status(child_seed(4, 1), range(30))
    best = np.array(
        [
            find_interactions(calls, row, order, test, ld="ignore", **options).table.p_value[0]
            for row in shuffled
        ]
    )
    expected = [(1 + (best <= p * (1 + 1e-7)).sum()) / 31 for p in result.table["p_value"]]
    np.testing.assert_allclose(result.table["p_adjusted"], expected)


def test_more_samples_than_sixteen_bits_can_count():
    calls, status = random_study(1, 140_000, 3, 0.01, rarest=0.05)
    row = find_interactions(calls, status, test="joint", permutations=2, seed=1).table.iloc[0]
    expected = likelihood_ratio(calls[:, row.iloc[:2].astype(int)], status, "joint")[0]
    assert row["statistic"] == pytest.approx(expected, abs=1e-4)


def test_asthma_agrees_with_plink_and_between_formats(reference_data):
    folder = reference_data / "epistasis" / "asthma"
    genotypes = antloci.read_genotypes(folder / "asthma.bed")
    options = {"top": 2000, "ld": "ignore"}
    table = find_interactions(genotypes, "status", **options).table
    from_csv = find_interactions(
        antloci.read_genotypes(folder / "asthma.csv"), "casecontrol", **options
    )
    pd.testing.assert_frame_equal(table, from_csv.table)

    plink = pd.read_csv(folder / "golden" / "asthma_boost.epi.cc", sep=r"\s+")
    both = table.merge(plink, left_on=["snp_1", "snp_2"], right_on=["SNP1", "SNP2"])
    assert len(both) == 1275
    full = both[both["df"] == 4]
    assert len(full) == 1275 - 180
    np.testing.assert_allclose(full["statistic"], full["STAT"], atol=0.01)


@pytest.mark.parametrize("test", TESTS)
@pytest.mark.parametrize(
    ("name", "truth"),
    [
        ("GAMETES_Epistasis_2_Way_1000atts_0.4H_EDM_1_EDM_1_1", ["P1 P2"]),
        ("GAMETES_Epistasis_2_Way_20atts_0.1H_EDM_1_1", ["P1 P2"]),
        ("GAMETES_Epistasis_2_Way_20atts_0.4H_EDM_1_1", ["P1 P2"]),
        ("GAMETES_Epistasis_3_Way_20atts_0.2H_EDM_1_1", ["P1 P2 P3"]),
        ("GAMETES_Heterogeneity_20atts_1600_Het_0.4_0.2_50_EDM_2_001", ["M0P0 M0P1", "M1P0 M1P1"]),
        ("GAMETES_Heterogeneity_20atts_1600_Het_0.4_0.2_75_EDM_2_001", ["M0P0 M0P1", "M1P0 M1P1"]),
        ("rebate_2way_missing10pct", ["M0P0 M0P1"]),
        ("rebate_2way_imbalanced90", ["M0P0 M0P1"]),
        ("rebate_xor3", ["M0P1 M0P2 M0P3"]),
    ],
)
def test_true_snps_come_first_in_gametes(reference_data, name, truth, test):
    frame = pd.read_csv(reference_data / "epistasis" / "gametes" / f"{name}.tsv.gz", sep="\t")
    shuffled = frame.iloc[:, :-1].sample(frac=1, axis=1, random_state=1)
    result = find_interactions(shuffled, frame.iloc[:, -1], len(truth[0].split()), test)
    assert sorted(" ".join(sorted(result.snps(row))) for row in range(len(truth))) == truth
    assert len(result.significant) >= len(truth)


@pytest.mark.parametrize(
    "options",
    [
        {"permutations": 300},
        {"order": 3, "test": "joint"},
        {"order": 3, "method": "ants", "evaluations": 20_000, "permutations": 3},
        {"covariates": np.arange(1000.0), "permutations": 5, "strata": np.arange(1000) % 2},
    ],
)
def test_one_seed_gives_one_result(on_every_path, options):
    data = simulate.case_control(0.1, 90 if "order" in options else 300, missing=0.01, seed=2)
    first, *rest = on_every_path(
        lambda threads: find_interactions(data.genotypes, seed=1, threads=threads, **options).table
    )
    for other in rest:
        pd.testing.assert_frame_equal(first, other, check_exact=True)
