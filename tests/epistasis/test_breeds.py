"""Breeds that differ greatly, and in risk, but are not named."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import binom

from antloci import Genotypes
from antloci.epistasis import find_interactions, single_marker
from antloci.epistasis.genn import evolve_network

STUDIES, SAMPLES = 20, 1000
BY_CHANCE = binom.ppf(0.99, STUDIES, 0.05)


def breeds(seed, count=2, regions=40, width=6, inbred=False):
    """Each breed has four haplotypes in each region. Inbred lines come with a map."""
    random = np.random.default_rng(seed)
    breed = random.integers(count, size=SAMPLES)
    haplotypes = random.random((regions, count, 4, width)) < 0.5
    haplotypes[..., 1:] = haplotypes[..., :1] ^ (
        random.random((regions, count, 4, width - 1)) < 0.1
    )
    copies = random.integers(4, size=(regions, 1 if inbred else 2, SAMPLES))
    calls = np.hstack([h[breed, c].sum(axis=0) for h, c in zip(haplotypes, copies, strict=True)])
    snps = pd.DataFrame({"chromosome": 1 + np.arange(regions * width) * 10 // (regions * width)})
    genotypes = Genotypes.from_calls(2 * calls, snps) if inbred else Genotypes.from_calls(calls)
    return genotypes, np.linspace(-1, 1, count)[breed], random


def null_studies(**design):
    for seed in range(STUDIES):
        genotypes, logit, random = breeds(seed, **design)
        yield genotypes, random.random(SAMPLES) < expit(logit)


@pytest.mark.parametrize(
    "design",
    [{"width": 1}, {}, {"inbred": True}, {"count": 14, "regions": 300, "width": 1}],
    ids=["unlinked", "linked", "inbred", "many"],
)
def test_single_markers_pass_only_by_chance(design):
    found = [len(single_marker(*study).significant) > 0 for study in null_studies(**design)]
    assert sum(found) <= BY_CHANCE


def test_pairs_pass_only_by_chance():
    results = (
        find_interactions(*study, test="joint", ld="ignore", top=3) for study in null_studies()
    )
    assert sum(len(result.significant) > 0 for result in results) <= BY_CHANCE


def test_networks_that_tell_the_breeds_apart_pass_only_by_chance():
    results = (
        evolve_network(*study, method="published", folds=3, generations=10, seed=1)
        for study in null_studies(regions=20, width=1)
    )
    assert sum(result.found for result in results) <= BY_CHANCE


def test_a_true_region_is_found_beside_the_breeds():
    genotypes, logit, random = breeds(0)
    within = genotypes.calls - pd.DataFrame(genotypes.calls).groupby(logit).transform("mean")
    cause = within.std().argmax()
    result = single_marker(genotypes, random.random(SAMPLES) < expit(logit + 0.8 * within[cause]))
    assert result.ancestry_axes == 1
    assert set(genotypes.snps.index.get_indexer(result.significant["snp"]) // 6) == {cause // 6}
