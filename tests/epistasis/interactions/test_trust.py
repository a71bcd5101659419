"""Results that do not mislead: null data, linkage and population structure."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import binom

import antloci
from antloci.epistasis import find_interactions, simulate
from antloci.epistasis.interactions.search import Search


def assert_only_by_chance(results):
    """Fail if 5% false positives would give this many less than once in a hundred tries."""
    false = [len(result.significant) > 0 for result in results]
    assert sum(false) <= binom.ppf(0.99, len(false), 0.05)


@pytest.mark.parametrize("test", ["interaction", "joint"])
@pytest.mark.parametrize(
    "design",
    [
        {"noise_frequency": (0.01, 0.1)},
        {"cases": 100, "controls": 900},
        {"cases": 100, "controls": 900, "noise_frequency": (0.01, 0.2)},
        {"cases": 100, "controls": 100},
    ],
    ids=["rare alleles", "unbalanced", "rare and unbalanced", "200 samples"],
)
def test_null_data_pass_only_by_chance(test, design):
    studies = (simulate.case_control(0.1, 100, seed=seed, **design) for seed in range(100))
    assert_only_by_chance(
        find_interactions(data.genotypes, test=test, top=3, threads=1) for data in studies
    )


def two_populations(seed, snps=100, xor=0.0, fst=0.1):
    """Prevalences of 0.3 and 0.7; the first two SNPs may interact."""
    random = np.random.default_rng(seed)
    ancestral = random.uniform(0.2, 0.8, snps)
    size = (1 - fst) / fst
    frequencies = random.beta(size * ancestral, size * (1 - ancestral), (2, snps))
    frequencies[:, :2] = 0.5
    population = np.arange(1000) % 2
    calls = random.binomial(2, frequencies[population])
    risk = expit(0.85 * (2 * population - 1) + xor * (calls[:, :2].sum(axis=1) % 2 - 0.5))
    return calls, (random.random(1000) < risk).astype(int), population


@pytest.mark.parametrize("test", ["interaction", "joint"])
@pytest.mark.parametrize("given_as", ["strata", "covariates", None])
def test_population_structure_passes_only_by_chance(test, given_as):
    def search(seed):
        calls, status, population = two_populations(seed)
        options = {given_as: population} if given_as else {}
        return find_interactions(calls, status, test=test, top=3, threads=1, **options)

    assert_only_by_chance(map(search, range(50)))


def test_slight_structure_passes_only_by_chance():
    assert_only_by_chance(
        find_interactions(*two_populations(seed, 60, fst=0.02)[:2], test="joint", top=3, threads=1)
        for seed in range(100)
    )


def test_a_true_pair_survives_the_correction_for_structure():
    calls, status, _ = two_populations(1, xor=1.8)
    result = find_interactions(calls, status)
    assert result.inflation > 3
    assert result.ancestry_axes >= 1
    assert len(result.significant) == 1
    assert result.snps() == (0, 1)
    assert "ancestry" in result.summary()


def test_a_search_that_is_redone_is_permuted_only_once(monkeypatch):
    permuted, null_maxima = [], Search.null_maxima
    monkeypatch.setattr(
        Search, "null_maxima", lambda own, *rest: permuted.append(own) or null_maxima(own, *rest)
    )
    result = find_interactions(*two_populations(1, xor=1.8)[:2], permutations=39, top=3, seed=1)
    assert [search.design is not None for search in permuted] == [True]
    assert result.significant["p_adjusted"].tolist() == [1 / 40]


@pytest.fixture(scope="module")
def real_haplotypes(reference_data):
    """Makes 2,000 people from random pairs of real haplotypes, at every eighth SNP."""
    panel = antloci.read_genotypes(reference_data / "epistasis/phased/kg_chr20_2x500kb.vcf.gz")
    panel = panel.take(snps=np.arange(0, panel.n_snps, 8))
    first = np.unpackbits(panel.phase, axis=1, count=panel.n_samples, bitorder="little").T
    haplotypes = np.vstack([first, panel.calls - first])
    far = (panel.snps["position"] > 2e6).to_numpy()

    def draw(random):
        near_half, far_half = (
            haplotypes[random.integers(600, size=(2, 2000))].sum(axis=0) for _ in "ab"
        )
        return antloci.Genotypes.from_calls(np.where(far, far_half, near_half), panel.snps)

    return draw


@pytest.mark.parametrize("positions", [True, False], ids=["with positions", "without"])
@pytest.mark.parametrize("typed", [True, False], ids=["typed", "untyped"])
def test_one_additive_snp_among_its_neighbours_is_no_interaction(real_haplotypes, typed, positions):
    def search(seed):
        random = np.random.default_rng(seed)
        genotypes = real_haplotypes(random)
        causal = random.integers(genotypes.n_snps)
        copies = genotypes.calls[:, causal]
        status = random.random(2000) < expit(np.log(2.5) * (copies - copies.mean()))
        genotypes = genotypes.take(snps=(np.arange(genotypes.n_snps) != causal) | typed)
        return find_interactions(
            genotypes if positions else genotypes.calls, status, top=3, threads=1
        )

    results = list(map(search, range(40)))
    assert_only_by_chance(results)
    if not typed:
        assert any((result.linked["p_adjusted"] < 0.05).any() for result in results)


@pytest.mark.parametrize("positions", [True, False], ids=["with positions", "without"])
def test_one_signal_gets_one_row(real_haplotypes, positions):
    genotypes = real_haplotypes(np.random.default_rng(1))
    common = genotypes.snps.index[np.abs(genotypes.calls.mean(axis=0) - 1) < 0.15]
    data = simulate.trait_on(genotypes, [common[2], common[-3]], 0.3 + simulate.xor(0.35), seed=1)
    calls = (
        data.genotypes if positions else pd.DataFrame(genotypes.calls, columns=genotypes.snps.index)
    )
    plain = find_interactions(calls, data.status, ld="ignore", top=5000)
    result = find_interactions(calls, data.status)
    assert len(plain.significant) > 5
    assert len(result.significant) == 1
    assert result.snps() == plain.snps()
    assert result.table["proxies"][0] >= len(plain.significant) - 1


def test_passengers_of_one_strong_snp_share_one_joint_row():
    data = simulate.case_control([0.05, 0.15, 0.4], 200, seed=3)
    result = find_interactions(data.genotypes, test="joint")
    assert len(result.significant) == 1
    assert result.table["carried_by"][0] == data.causal
    assert result.table["proxies"][0] == 198
    assert f"comes from {data.causal[0]} alone" in result.summary()


def test_a_panel_of_true_risk_snps_is_not_taken_for_structure():
    random = np.random.default_rng(1)
    calls = random.binomial(2, 0.5, (3000, 30))
    status = random.random(3000) < expit(0.25 * (calls - 1).sum(axis=1))
    result = find_interactions(calls, status, test="joint")
    assert result.inflation > 5
    assert (result.ancestry_axes, result.genomic_control) == (0, 1)
    assert len(result.significant) > 10
