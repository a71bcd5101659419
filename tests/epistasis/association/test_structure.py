import numpy as np
import pytest
from scipy.special import expit

from antloci.epistasis import colony_association, find_barcodes, single_marker


def two_populations(random, snps, fst, samples=800):
    shared, size = random.uniform(0.2, 0.8, snps), (1 - fst) / fst
    frequencies = random.beta(size * shared, size * (1 - shared), (2, snps))
    population = random.integers(2, size=samples)
    return random.binomial(2, frequencies[population]), population


@pytest.mark.parametrize("method", [single_marker, colony_association, find_barcodes])
def test_a_true_snp_stands_out_from_unnamed_populations(method):
    random = np.random.default_rng(1)
    calls, population = two_populations(random, 60, 0.1)
    calls[:, 0] = random.binomial(2, 0.4, 800)
    status = random.random(800) < expit(1.8 * population + calls[:, 0] - 1.7)
    options = {"max_length": 2} if method is find_barcodes else {}
    result = method(calls, status, seed=1, **options)
    assert set(result.significant.filter(regex="^snps?$").iloc[:, 0].explode()) == {0}
    assert result.ancestry_axes == 1
    assert result.inflation > 3
    assert "1 axis of ancestry" in result.summary()


def test_slight_structure_is_allowed_for():
    errors = np.zeros(2)
    for seed in range(12):
        random = np.random.default_rng(seed)
        calls, population = two_populations(random, 300, 0.02)
        status = random.random(800) < 0.39 + 0.22 * population
        errors += [
            len(single_marker(calls, status, "additive", ancestry=ancestry).significant) > 0
            for ancestry in (False, True)
        ]
    assert errors[0] >= 5
    assert errors[1] <= 2


def test_named_populations_need_no_axes():
    random = np.random.default_rng(2)
    calls, population = two_populations(random, 60, 0.1)
    status = random.random(800) < 0.3 + 0.4 * population
    assert single_marker(calls, status, strata=population).ancestry_axes == 0
    assert "population structure" in single_marker(calls, status, ancestry=False).summary()


def test_many_true_effects_are_not_taken_for_ancestry():
    random = np.random.default_rng(3)
    # Cases of a rare disease have higher frequencies of all its alleles, and so make an axis.
    status = np.arange(4000) % 2
    result = single_marker(random.binomial(2, 0.3 + 0.07 * status, (40, 4000)).T, status)
    assert result.inflation > 3
    assert result.ancestry_axes == 0


def test_cases_from_another_population_show_nothing():
    calls, population = two_populations(np.random.default_rng(5), 200, 0.1)
    assert single_marker(calls, population).significant.empty
