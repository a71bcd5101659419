import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from antloci import Genotypes
from antloci.epistasis import colony_association, simulate
from tests.oracles.association import accuracy, colony_score


def coded(alleles, status, coding):
    calls = alleles.sum(axis=2)
    if coding == "haplotype":
        return np.vstack([alleles[..., 0], alleles[..., 1]]), np.tile(status, 2)
    return {"genotype": calls, "dominant": calls > 0, "recessive": calls == 2}[coding] * 1, status


@pytest.fixture(scope="module")
def phased():
    random = np.random.default_rng(1)
    alleles = (random.random((701, 70, 2)) < 0.5).astype(int)
    together = (alleles[:, 3] & alleles[:, 66] & alleles[:, 40]).sum(axis=1)
    return alleles, (random.random(701) < 0.15 + 0.42 * together).astype(int)


@pytest.mark.parametrize("size", [1, 2, 3])
@pytest.mark.parametrize("coding", ["genotype", "dominant", "recessive", "haplotype"])
def test_a_score_is_what_the_snp_adds_to_its_partners(phased, coding, size):
    table = colony_association(
        Genotypes.from_haplotypes(phased[0]), phased[1], size, coding, 0
    ).table
    calls, status = coded(*phased, coding)
    for _, row in table.head(5).iterrows():
        levels = 3 if coding == "genotype" else 2
        expected = colony_score(calls, status, row["snp"], row["partners"], levels)
        assert row["score"] == pytest.approx(expected, abs=1e-5)
    if coding == "haplotype":
        assert set(table["snp"][:3]) == {3, 40, 66}
        assert len(table.loc[0, "partners"]) == size - 1


def test_a_set_is_scored_on_the_samples_with_all_of_its_calls():
    data = simulate.case_control(simulate.xor(), 70, 300, 300, missing=0.1, seed=2)
    calls, status = data.genotypes.calls, data.status.to_numpy()
    row = colony_association(calls, status, permutations=0).table.iloc[0]
    typed = (calls[:, [row["snp"], *row["partners"]]] >= 0).all(axis=1)
    expected = colony_score(calls[typed], status[typed], row["snp"], row["partners"])
    assert row["score"] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("coding", ["genotype", "dominant", "recessive", "haplotype"])
def test_the_published_second_layer_is_the_mean_deposit(phased, coding):
    # With as many SNPs as places, every ant has the same set; few samples leave some cells tiny.
    alleles, status = phased[0][:40, [3, 40, 66]], phased[1][:40]
    result = colony_association(
        Genotypes.from_haplotypes(alleles), status, 3, coding, 0, "published"
    )
    right = accuracy(*coded(alleles, status, coding))
    assert result.table["score"].tolist() == pytest.approx([right ** (1 - right)] * 3)
    # 100 ants deposit in each of 100 iterations, and a tenth evaporates in each.
    level = 0.9**100 + 100 * right ** (1 - right) * (1 - 0.9**100) / 0.1
    assert result.table["pheromone"].tolist() == pytest.approx([level] * 3)


def test_both_xor_snps_are_found():
    found = 0
    for seed in range(20):
        data = simulate.case_control(simulate.xor(), 100, 200, 200, seed=seed)
        table = colony_association(data.genotypes, "status", permutations=24, seed=seed).significant
        found += set(data.causal) <= set(table["snp"])
    assert found >= 18


def test_ants_reach_a_triple_when_few_sets_can_be_tried():
    risk = np.full((3, 3, 3), 0.1)
    risk[1:, 1:, 1:] = 0.35
    found = 0
    for seed in range(10):
        data = simulate.case_control(risk, 600, 800, 800, frequency=0.3, seed=seed)
        result = colony_association(
            data.genotypes, "status", 3, "dominant", 0, evaluations=1e5, seed=seed
        )
        best = result.table.iloc[0]
        found += set(result.table["snp"][:3]) == set(data.causal) and best["score"] > 5
    assert found >= 9
    assert result.share_searched < 0.01


def test_a_strong_snp_lifts_its_partners_only_in_the_published_form():
    data = simulate.case_control([0.05, 0.2, 0.5], 40, seed=3)
    default, published = (
        colony_association(data.genotypes, "status", permutations=40, method=method, seed=1)
        for method in ("auto", "published")
    )
    assert default.table.loc[0, "snp"] == published.table.loc[0, "snp"] == data.causal[0]
    assert len(default.significant) <= 2
    assert len(published.significant) > 10
    assert "can lift unrelated" in published.summary()


def test_covariates_remove_a_confounded_snp_and_keep_a_true_pair():
    random = np.random.default_rng(4)
    calls = random.binomial(2, 0.5, (1500, 30))
    weight = calls[:, 0] + random.normal(0, 0.7, 1500)
    status = random.random(1500) < expit(1.5 * (weight - 1.5) + 1.4 * (calls[:, 1:3].sum(1) % 2))
    plain = colony_association(calls, status, seed=1)
    adjusted = colony_association(calls, status, covariates=weight, seed=1)
    assert {0, 1, 2} <= set(plain.significant["snp"])
    assert set(adjusted.significant["snp"]) == {1, 2}


def test_the_threshold_separates_the_significant_snps():
    data = simulate.case_control([0.1, 0.14, 0.2], 80, seed=5).genotypes
    result = colony_association(data, "status", permutations=59, seed=1)
    table = pickle.loads(pickle.dumps(result)).table
    assert ((table["score"] > result.threshold) == (table["p_adjusted"] < 0.05)).all()
    assert "cannot give" in colony_association(data, "status", permutations=19).summary()


@pytest.mark.parametrize(
    ("method", "evaluations"), [("auto", 1e6), ("auto", 1), ("published", 900)]
)
def test_one_seed_gives_one_result(method, evaluations, on_every_path):
    data = simulate.case_control(simulate.xor(), 70, 60, 71, missing=0.02, seed=6).genotypes
    options = {"strata": np.arange(131) % 3, "evaluations": evaluations, "seed": 1}
    first, *others = on_every_path(
        lambda threads: colony_association(
            data, "status", 2, "genotype", 9, method, **options, threads=threads
        )
    )
    for other in others:
        pd.testing.assert_frame_equal(first.table, other.table, check_exact=True)
