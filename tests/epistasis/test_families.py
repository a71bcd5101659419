"""Families that differ in risk, but are not named."""

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import binom

from antloci import epistasis

STUDIES, SAMPLES, SNPS = 20, 1000, 200
BY_CHANCE = binom.ppf(0.99, STUDIES, 0.05)
QUICK = {"seed": 1, "threads": 1}
METHODS = {
    "single": (epistasis.single_marker, {}),
    "permuted": (epistasis.single_marker, {"permutations": 39}),
    "windows": (epistasis.sliding_window, {}),
    "colony": (epistasis.colony_association, {"permutations": 39}),
    "barcodes": (epistasis.find_barcodes, {"max_length": 2}),
    "joint": (epistasis.find_interactions, {"test": "joint", "top": 3}),
    "interaction": (epistasis.find_interactions, {"top": 3}),
}


def families(seed, effect=0.0, count=40, full=False):
    """Half sibs, or full sibs. The first SNP may have an effect."""
    random = np.random.default_rng(seed)
    frequency, family = random.uniform(0.2, 0.8, SNPS), random.integers(count, size=SAMPLES)
    sires, dams = random.binomial(2, frequency, (2, count, SNPS))[:, family] / 2
    calls = random.binomial(1, sires) + random.binomial(1, dams if full else frequency, sires.shape)
    logit = random.normal(size=count)[family] + effect * (calls[:, 0] - calls[:, 0].mean())
    return calls, random.random(SAMPLES) < expit(logit)


@pytest.mark.parametrize("method", METHODS)
def test_findings_come_only_by_chance(method):
    function, options = METHODS[method]
    results = [function(*families(seed), **options, **QUICK) for seed in range(STUDIES)]
    assert sum(len(result.significant) > 0 for result in results) <= BY_CHANCE


def test_without_the_control_most_studies_have_findings():
    results = [epistasis.single_marker(*families(seed), ancestry=False) for seed in range(STUDIES)]
    assert sum(len(result.significant) > 0 for result in results) > STUDIES / 2


def test_genn_chooses_snps_only_by_chance():
    options = {"folds": 3, "generations": 2, "scan_triples": False} | QUICK
    results = [epistasis.evolve_network(*families(seed), **options) for seed in range(STUDIES)]
    assert sum(bool(result.snps) for result in results) <= BY_CHANCE


@pytest.mark.parametrize("method", ["single", "colony", "barcodes", "joint"])
def test_a_true_snp_is_still_found(method):
    function, options = METHODS[method]
    result = function(*families(0, effect=1.5), **options, **QUICK)
    assert 0 in set(result.significant.filter(regex="^snp").iloc[0].explode())
    assert result.genomic_control > 1.2
    assert "genomic control" in result.summary()


def test_many_true_effects_in_unrelated_samples_are_left_alone():
    status = np.arange(4000) % 2
    calls = np.random.default_rng(3).binomial(2, 0.3 + 0.03 * status, (SNPS, 4000)).T
    result = epistasis.single_marker(calls, status)
    assert result.inflation > 3
    assert (result.ancestry_axes, result.genomic_control) == (0, 1)


def test_weak_linkage_in_regions_is_not_taken_for_kinship():
    controls = []
    for seed in range(STUDIES):
        random = np.random.default_rng(seed)
        # Alleles copy their region's founder 30% of the time: an r of 0.09, which thinning keeps.
        founders = random.integers(2, size=(8, 2, 300))
        own = random.integers(2, size=(SNPS, 2, 300))
        alleles = np.where(random.random(own.shape) < 0.3, founders.repeat(SNPS // 8, axis=0), own)
        status = random.random(300) < expit(founders[:2].sum(axis=(0, 1)) - 2)
        controls.append(epistasis.single_marker(alleles.sum(axis=1).T, status).genomic_control)
    assert sum(control > 1 for control in controls) <= BY_CHANCE
