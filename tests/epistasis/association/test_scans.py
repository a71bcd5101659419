from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from scipy.stats import chi2, fisher_exact

from antloci import Genotypes, InputError, read_genotypes
from antloci._kernels.base import Context
from antloci.core.permutation import permutation_orders
from antloci.epistasis import simulate, single_marker, sliding_window
from antloci.epistasis.association.score_tests import Scan
from tests.oracles.association import logistic, score_test

HAPLO_STATS = Path(__file__).parent / "haplo_stats"
TERMS = {
    "genotype": lambda calls: np.column_stack([calls == 1, calls == 2]),
    "additive": lambda calls: calls[:, None],
    "dominant": lambda calls: calls[:, None] > 0,
    "recessive": lambda calls: calls[:, None] == 2,
}


@pytest.fixture(scope="module")
def asthma(reference_data):
    return reference_data / "epistasis" / "asthma"


def plink(asthma, name, test=None):
    table = pd.read_csv(asthma / "golden" / name, sep=r"\s+", index_col="SNP")
    return table if test is None else table[table["TEST"] == test]


def by_snp(result, order):
    return result.table.set_index("snp").loc[order]


@pytest.mark.parametrize(
    ("coding", "test"),
    [("genotype", "GENO"), ("additive", "TREND"), ("dominant", "DOM"), ("recessive", "REC")],
)
def test_statistics_agree_with_plink(asthma, coding, test):
    theirs = plink(asthma, "asthma.model", test)
    result = single_marker(read_genotypes(asthma / "asthma.bed"), "status", coding)
    ours = by_snp(result, theirs.index)
    assert_allclose(ours["statistic"], theirs["CHISQ"], rtol=6e-4, atol=1e-9)
    assert_allclose(ours["p_value"], theirs["P"], rtol=6e-4)
    assert_allclose(ours["p_adjusted"], np.minimum(51 * theirs["P"], 1), rtol=6e-4)
    assert ours["df"].tolist() == theirs["DF"].tolist()


def test_odds_ratios_and_frequencies_agree_with_plink(asthma):
    data = read_genotypes(asthma / "asthma.bed")
    theirs, alleles = plink(asthma, "asthma.assoc.logistic"), plink(asthma, "asthma.assoc")
    ours = by_snp(single_marker(data, "status", "additive"), theirs.index)
    bounds = ["odds_ratio", "odds_ratio_low", "odds_ratio_high"]
    assert_allclose(ours[bounds], theirs[["OR", "L95", "U95"]], rtol=1e-3)
    assert_allclose(ours[["case_frequency", "control_frequency"]], alleles[["F_A", "F_U"]], 1e-3)
    assert ours["samples"].tolist() == theirs["NMISS"].tolist()
    assert ours["allele"].tolist() == theirs["A1"].tolist()

    name = "asthma_genotypic.assoc.logistic"
    additive, dominance = plink(asthma, name, "ADD")["OR"], plink(asthma, name, "DOMDEV")["OR"]
    ours = by_snp(single_marker(data, "status"), additive.index)
    assert_allclose(ours["odds_ratio"], additive * dominance, rtol=2e-3)
    assert_allclose(ours["odds_ratio_two"], additive**2, rtol=2e-3)


@pytest.mark.parametrize("coding", TERMS)
def test_covariates_give_logistic_regression(coding):
    random = np.random.default_rng(1)
    calls = random.binomial(2, 0.4, (500, 4))
    covariates = random.normal(size=(500, 2)) + calls[:, :2] / 2
    status = random.random(500) < expit(covariates @ [1, -0.5] + 0.5 * calls[:, 2] - 0.7)
    ours = by_snp(single_marker(calls, status, coding, covariates=covariates), range(4))
    null = np.column_stack([np.ones(500), covariates])
    for snp, row in ours.iterrows():
        terms = TERMS[coding](calls[:, snp])
        estimates, covariance, _ = logistic(np.column_stack([null, terms]), status)
        assert row["statistic"] == pytest.approx(score_test(terms, null, status), 1e-5)
        assert row["odds_ratio"] == pytest.approx(np.exp(estimates[3]), 1e-4)
        upper = np.exp(estimates[3] + 1.96 * covariance[3, 3] ** 0.5)
        assert row["odds_ratio_high"] == pytest.approx(upper, 1e-3)


def test_matched_pairs_give_mcnemars_test_and_odds_ratio():
    exposure = np.repeat([[1, 0], [0, 1], [1, 1], [0, 0]], [40, 16, 25, 30], axis=0)
    status, pairs = np.tile([1, 0], len(exposure)), np.arange(exposure.size) // 2
    row = single_marker(exposure.reshape(-1, 1), status, "dominant", strata=pairs).table.iloc[0]
    assert row["statistic"] == pytest.approx((40 - 16) ** 2 / (40 + 16))
    assert row["odds_ratio"] == pytest.approx(40 / 16)
    assert row["odds_ratio_high"] == pytest.approx(2.5 * np.exp(1.96 * (56 / 640) ** 0.5), 1e-4)


@pytest.mark.parametrize("n_strata", [3, 20])
def test_strata_give_the_cochran_mantel_haenszel_test(n_strata):
    random = np.random.default_rng(2)
    strata = random.integers(n_strata, size=900)
    calls = random.binomial(2, 0.1 + 0.7 * strata / n_strata)
    status = random.random(900) < 0.25 + 0.5 * strata / n_strata
    calls[random.random(900) < 0.1] = -1
    excess = variance = 0
    for stratum in range(n_strata):
        x, y = (values[(strata == stratum) & (calls >= 0)] for values in (calls, status))
        excess += (x - x.mean()) @ y
        variance += x.var() * y.var() * len(x) ** 2 / (len(x) - 1)
    table = single_marker(calls[:, None], status, "additive", strata=strata).table
    assert table.loc[0, "statistic"] == pytest.approx(excess**2 / variance)


def test_three_rare_carriers_do_not_get_the_chi_square_tail():
    status, calls = np.arange(1000) < 50, (np.arange(1000) < 3).astype(int)
    row = single_marker(calls[:, None], status, "dominant").table.iloc[0]
    exact = fisher_exact([[3, 0], [47, 950]]).pvalue
    assert chi2.sf(row["statistic"], 1) < exact / 1e6
    assert exact / 3 < row["p_value"] < exact * 30
    assert np.isnan(row["odds_ratio"])


def test_permutations_equal_reruns_on_permuted_status():
    data = simulate.case_control([0.2, 0.3, 0.4], 12, 100, 100, seed=3)
    status = data.status.to_numpy()
    calls = data.genotypes.calls
    maxima = np.array(
        [
            max(np.corrcoef(calls.T, status[order])[-1, :-1] ** 2) * 200
            for order in permutation_orders(np.zeros(200, int), 9, range(60))
        ]
    )
    table = single_marker(calls, status, "additive", 60, seed=9).table
    expected = [(1 + (maxima >= value * (1 - 1e-9)).sum()) / 61 for value in table["statistic"]]
    assert_allclose(table["p_adjusted"], expected)


@pytest.mark.parametrize("scan", [single_marker, sliding_window])
def test_counted_permutations_equal_multiplied_ones(scan):
    random = np.random.default_rng(9)
    calls = np.where(random.random((1500, 5)) < 0.1, -1, random.binomial(2, 0.3, (1500, 5)))
    study = scan(calls, random.random(1500) < 0.3, strata=np.arange(1500) % 3).study
    job = Scan(study) if scan is single_marker else Scan(study, starts=np.int32([0, 2]), width=2)
    residuals = study.status - np.bincount(study.strata, study.status)[study.strata] / 500
    permuted = np.float32(residuals[permutation_orders(study.strata, 1, range(300))].T).copy()
    # A column that is no permutation of the status leaves only the matrix product.
    products = job.run(Context(), np.column_stack([permuted, np.zeros(1500, np.float32)]))
    assert products.max() > 5
    assert_allclose(job.run(Context(), permuted), products[:, :-1], rtol=1e-4, atol=1e-5)


def test_the_counted_allele_can_be_chosen():
    data = simulate.case_control([0.1, 0.1, 0.4], 6, seed=4, missing=0.05).genotypes
    names = data.snps.index

    def statistics(coding, allele):
        return by_snp(single_marker(data, "status", coding, allele=allele), names)["statistic"]

    recessive, dominant = statistics("recessive", "counted"), statistics("dominant", "counted")
    assert_allclose(statistics("dominant", "other"), recessive)
    assert_allclose(
        statistics("dominant", {"snp2": "G"}), dominant.mask(names == "snp2", recessive)
    )
    minor = single_marker(data, "status", allele="major").table
    assert (minor["case_frequency"] + minor["control_frequency"] > 0.99).all()
    with pytest.raises(InputError, match="snp2 has no allele 'T'"):
        statistics("dominant", {"snp2": "T"})


def test_phased_windows_are_score_tests_of_haplotype_copies():
    random = np.random.default_rng(5)
    alleles = (random.random((400, 5, 2)) < 0.5).astype(int)
    risky = (alleles[:, 1:4] == np.array([1, 0, 1])[:, None]).all(axis=1).sum(axis=1)
    status = random.random(400) < expit(1.5 * risky - 0.4)
    table = sliding_window(Genotypes.from_haplotypes(alleles), status).table
    assert (table.loc[0, "snps"], table.loc[0, "haplotype"]) == ((1, 2, 3), "101")
    for _, row in table.iterrows():
        codes = np.einsum("ijk,j->ik", alleles[:, row["snps"]], [1, 2, 4])
        copies = np.eye(8)[codes].sum(axis=1)[:, 1:]
        assert row["statistic"] == pytest.approx(score_test(copies, np.ones((400, 1)), status))
        assert row["df"] == 7


@pytest.mark.parametrize("adjusted", [0, 1])
def test_unphased_windows_agree_with_haplo_stats(adjusted):
    data = pd.read_csv(HAPLO_STATS / "calls.csv")
    theirs = pd.read_csv(HAPLO_STATS / "scores.csv").loc[adjusted]
    ours = sliding_window(
        data[["snp1", "snp2", "snp3"]], data["status"], covariates=data["age"] if adjusted else None
    ).table.loc[0]
    assert ours["df"] == theirs["df"]
    assert ours["statistic"] == pytest.approx(theirs["statistic"], 0.02)


def test_windows_follow_the_map_and_stay_on_one_chromosome():
    snps = pd.DataFrame(
        {"chromosome": list("1211122"), "position": [30, 5, 10, 40, 20, 6, 7]},
        index=list("cxadbyz"),
    )
    data = Genotypes.from_calls(np.random.default_rng(6).integers(3, size=(60, 7)), snps)
    status = np.arange(60) % 2

    def windows(**options):
        return sorted(map("".join, sliding_window(data, status, **options).table["snps"]))

    assert windows() == ["abc", "bcd", "xyz"]
    assert windows(width=2, step=2) == ["ab", "cd", "xy"]
    with pytest.raises(InputError, match="No chromosome has 5"):
        windows(width=5)


@pytest.mark.parametrize("scan", [single_marker, sliding_window])
def test_one_seed_gives_one_result(scan, on_every_path):
    data = simulate.case_control(0.1, 300, 70, 61, missing=0.02, seed=7).genotypes
    age = np.random.default_rng(7).normal(size=131)
    first, *others = on_every_path(
        lambda threads: scan(
            data, "status", permutations=30, covariates=age, seed=1, threads=threads
        )
    )
    for other in others:
        pd.testing.assert_frame_equal(first.table, other.table, check_exact=True)


@pytest.mark.parametrize("permutations", [0, 199])
def test_the_threshold_separates_the_significant_snps(permutations):
    random = np.random.default_rng(8)
    status = np.arange(400) < 40
    calls = random.binomial(2, 0.05 + np.outer(status, np.linspace(0, 0.2, 300)))
    result = single_marker(calls, status, permutations=permutations, ancestry=False, seed=1)
    above = np.flatnonzero(result.heights > result.threshold)
    assert 0 < len(above) < 300
    assert set(above) == set(result.significant["snp"])
