import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact
from scipy.stats.contingency import relative_risk

from antloci import Genotypes, InputError
from antloci.epistasis import find_barcodes, simulate
from tests.oracles.association import best_barcode, consistency


def one_snp(cases, controls, among=5000):
    calls = np.concatenate([np.arange(among) < cases, np.arange(among) < controls])
    return calls[:, None].astype(int), np.repeat([1, 0], among)


def planted(copies, risk, n_snps=23, samples=5000, seed=0):
    table = np.full((3,) * len(copies), 0.05)
    table[copies] = risk
    return simulate.case_control(
        table, n_snps, samples, samples, noise_frequency=(0.15, 0.5), seed=seed
    )


@pytest.mark.parametrize(
    ("cases", "controls", "odds_ratio", "risk_ratio"),
    [(70, 47, 1.496, 1.489), (56, 46, 1.220, 1.217)],
)
def test_ratios_of_the_papers_barcodes(cases, controls, odds_ratio, risk_ratio):
    row = find_barcodes(*one_snp(cases, controls)).table.iloc[0]
    cells = np.array([[cases, controls], [5000 - cases, 5000 - controls]])
    assert (row["cases"], row["controls"]) == (cases, controls)
    assert row["odds_ratio"] == pytest.approx(odds_ratio, abs=5e-4)
    assert row["risk_ratio"] == pytest.approx(risk_ratio, abs=5e-4)
    woolf = np.exp(np.array([-1.96, 1.96]) * np.sqrt((1 / cells).sum())) * row["odds_ratio"]
    assert [row["odds_ratio_low"], row["odds_ratio_high"]] == pytest.approx(woolf, 1e-4)
    katz = relative_risk(cases, 5000, controls, 5000).confidence_interval()
    assert [row["risk_ratio_low"], row["risk_ratio_high"]] == pytest.approx(list(katz))
    assert row["p_value"] == pytest.approx(fisher_exact(cells, "greater").pvalue)
    assert row["p_adjusted"] == pytest.approx(min(3 * row["p_value"], 1))


def test_a_zero_cell_gives_finite_ratios():
    row = find_barcodes(*one_snp(20, 0, 100)).table.iloc[0]
    assert row["odds_ratio"] == pytest.approx(20.5 * 100.5 / (0.5 * 80.5))
    assert row["risk_ratio"] == pytest.approx(41)
    assert 1 < row["odds_ratio_low"] < row["odds_ratio_high"] < 1e4


def test_strata_give_mantel_and_haenszels_ratios():
    # Carrying cases, carrying controls, other cases and other controls, in two strata.
    counts = [60, 20, 40, 30, 10, 20, 40, 180]
    calls = np.repeat([1, 1, 0, 0] * 2, counts)[:, None]
    status, strata = np.repeat([1, 0] * 4, counts), np.repeat([0] * 4 + [1] * 4, counts)
    row = find_barcodes(calls, status, strata=strata).table.iloc[0]
    assert row["odds_ratio"] == pytest.approx((1800 / 150 + 1800 / 250) / (800 / 150 + 800 / 250))
    assert row["risk_ratio"] == pytest.approx((3000 / 150 + 2000 / 250) / (2000 / 150 + 1000 / 250))


@pytest.mark.parametrize("seed", range(6))
def test_pruning_keeps_the_optimum_of_a_plain_enumeration(seed):
    data = planted((1, 1, 0)[: 1 + seed % 3], 0.05 + 0.04 * seed, 7, 300, seed)
    calls, status = data.genotypes.calls, data.status.to_numpy()
    score, snps, copies = best_barcode(calls, status, 3, fewest_cases=4)
    row = find_barcodes(calls, status, 3, "exhaustive").table.iloc[0]
    assert (row["snps"], row["genotypes"]) == (snps, copies)
    assert row["score"] == pytest.approx(score)


def test_the_first_barcode_is_on_the_xor_pair():
    found = 0
    for seed in range(20):
        data = simulate.case_control(simulate.xor(), 23, seed=seed)
        row = find_barcodes(data.genotypes, "status", top=1).table.iloc[0]
        found += set(row["snps"]) == set(data.causal) and row["p_adjusted"] < 0.05
    assert found >= 19


def test_both_subtypes_are_found_without_noise(reference_data):
    name = "GAMETES_Heterogeneity_20atts_1600_Het_0.4_0.2_50_EDM_2_001.tsv.gz"
    data = pd.read_csv(reference_data / "epistasis" / "gametes" / name, sep="\t")
    result = find_barcodes(
        data.iloc[:, :-1].sample(frac=1, axis=1, random_state=1), data.iloc[:, -1]
    )
    sets = [set(snps) for snps in result.table["snps"]]
    pairs = [{"M0P0", "M0P1"}, {"M1P0", "M1P1"}]
    assert all(pair in sets[:5] for pair in pairs)
    assert set().union(*sets) == set().union(*pairs)

    carried = result.carriers().to_numpy()[data.iloc[:, -1] == 1]
    assert carried.sum(axis=0).tolist() == result.table["cases"].tolist()
    first = np.bincount(carried[carried.any(axis=1)].argmax(axis=1))
    assert first.tolist() == result.table["new_cases"].tolist()
    shared = dict(result.shared_snps.to_numpy())
    assert shared == {snp: n for snp in data if (n := sum(snp in snps for snps in sets)) > 1}


def test_ants_find_the_exhaustive_optimum():
    agreed = 0
    for seed in range(4):
        data = planted((1, 0, 1, 1, 1)[: 4 + seed % 2], 0.13, seed=seed)
        optimum = find_barcodes(data.genotypes, "status", method="exhaustive", top=1)
        assert set(optimum.table.loc[0, "snps"]) == set(data.causal)
        for run in range(5):
            ants = find_barcodes(data.genotypes, "status", method="ants", top=1, seed=run)
            agreed += ants.barcodes == optimum.barcodes
    assert agreed >= 19


def test_ants_take_over_where_the_budget_ends():
    data = planted((1, 1, 1, 1), 0.2, 40, 1500)
    result = find_barcodes(data.genotypes, "status", evaluations=10**5, seed=1)
    assert result.exhaustive_length == 2
    assert set(result.table.loc[0, "snps"]) == set(data.causal)


def test_the_published_form_ranks_by_discrepancy_times_consistency():
    data = planted((2, 2, 2), 0.5, 8, 1000)
    calls, status = data.genotypes.calls, data.status.to_numpy() == 1
    limits = {"min_case_frequency": 0.03, "max_control_frequency": 0.02}
    table = find_barcodes(calls, status, method="published", **limits, seed=1).table
    assert table["score"].is_monotonic_decreasing
    assert table["cases"].min() > 30
    assert table["controls"].max() < 20
    for _, row in table.iterrows():
        discrepancy = (row["cases"] - row["controls"]) / 1000
        expected = discrepancy * consistency(calls[status][:, row["snps"]])
        assert row["score"] == pytest.approx(expected)


def test_the_published_limits_reject_common_barcodes_and_a_prior_steers_the_ants():
    data = simulate.case_control(simulate.xor(), 10, noise_frequency=(0.4, 0.5), seed=1)
    result = find_barcodes(data.genotypes, "status", 2, "published", seed=1)
    assert result.table.empty
    assert "No risky barcode" in result.summary()
    prior = data.genotypes.snps.index.isin(data.causal)
    steered = find_barcodes(
        data.genotypes, "status", 2, "published", max_control_frequency=1, prior=prior, seed=1
    )
    assert {frozenset(snps) for snps in steered.table["snps"]} == {frozenset(data.causal)}


def test_iga_finds_the_largest_discrepancy():
    data = simulate.case_control(simulate.xor(), 23, seed=2)
    indicators = np.eye(3)[data.genotypes.calls].reshape(1000, -1)
    pairs = indicators.T @ (indicators * (2 * data.status.to_numpy()[:, None] - 1)) / 500
    table = find_barcodes(data.genotypes, "status", 4, "iga", seed=1).table.set_index("length")
    assert sorted(table.index) == [2, 3, 4]
    assert table.loc[2, "score"] == pytest.approx(np.triu(pairs, 1).max())


def test_new_samples_are_matched_by_snp_and_allele():
    data = planted((2, 0), 0.4, 6, 400)
    result = pickle.loads(pickle.dumps(find_barcodes(data.genotypes, "status", top=1)))
    # The counted allele is A, and here it is the commoner, so these data count G.
    new = pd.DataFrame(
        {
            data.causal[1]: ["GG", "GG", "AG", None, "AA", "AA", "AA"],
            data.causal[0]: ["AA", "AG"] + ["AA"] * 5,
        },
        index=list("abcdefg"),
    )
    assert result.carriers(new).iloc[:, 0].to_dict() == {name: name == "a" for name in "abcdefg"}
    with pytest.raises(InputError, match="Check the strand"):
        result.carriers(new.replace({"AG": "TC", "AA": "TT", "GG": "CC"}))
    with pytest.raises(InputError, match=f"no SNP {data.causal[0]}"):
        result.carriers(new.iloc[:, :1])


def test_growth_shortens_a_barcode_one_snp_at_a_time():
    data = planted((1, 1, 1), 0.3, 8, 1000)
    result = find_barcodes(
        Genotypes.from_calls(data.genotypes.calls), data.status.to_numpy(), top=1
    )
    growth = result.growth()
    assert growth["length"].tolist() == [1, 2, 3]
    assert growth["odds_ratio"].is_monotonic_increasing
    assert growth["odds_ratio"].iloc[-1] == result.table.loc[0, "odds_ratio"]


def test_a_hopeless_exhaustive_search_is_refused():
    data = simulate.case_control(0.1, 2000, 20, 20, seed=1).genotypes
    with pytest.raises(InputError, match="Lower max_length"):
        find_barcodes(data, "status", method="exhaustive")


@pytest.mark.parametrize("method", ["exhaustive", "ants", "published", "iga"])
def test_one_seed_gives_one_result(method, on_every_path):
    data = simulate.case_control(simulate.xor(), 9, 300, 331, missing=0.02, seed=3).genotypes
    options = {"covariates": np.sin(np.arange(631)), "alpha": 1, "top": 3, "evaluations": 1e5}
    first, *others = on_every_path(
        lambda threads: find_barcodes(
            data, "status", 3, method, 2, **options, seed=1, threads=threads
        )
    )
    assert len(first.table)
    for other in others:
        pd.testing.assert_frame_equal(first.table, other.table, check_exact=True)
