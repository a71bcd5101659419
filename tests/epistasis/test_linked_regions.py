"""One true SNP among its real neighbours, whose haplotypes look much like ancestry."""

import numpy as np
import pytest
from scipy.special import expit

from antloci import read_genotypes
from antloci.epistasis import find_interactions, single_marker
from antloci.epistasis.association.alleles import chromosome_copies
from antloci.epistasis.genn import evolve_network


@pytest.fixture(scope="module")
def regions(reference_data):
    data = read_genotypes(reference_data / "epistasis/phased/kg_chr20_2x500kb.vcf.gz")
    haplotypes, random, studies = chromosome_copies(data).calls, np.random.default_rng(4), []
    for first in range(0, 2000, 400):
        calls = haplotypes[:, first : first + 300][random.integers(600, size=(2, 1500))].sum(axis=0)
        cause = calls[:, calls.std(axis=0).argmax()]
        studies.append((calls, random.random(1500) < expit(0.8 * (cause - cause.mean()))))
    return studies


def test_single_markers_find_it(regions):
    for calls, status in regions:
        result = single_marker(calls, status)
        assert len(result.significant)
        assert result.ancestry_axes == 0


def test_the_joint_test_finds_it(regions):
    for calls, status in regions:
        result = find_interactions(calls, status, test="joint", ld="ignore", top=3)
        assert len(result.significant)
        assert result.ancestry_axes == 0


def test_genn_finds_it(regions):
    for calls, status in regions:
        result = evolve_network(calls, status, folds=3, generations=2, scan_triples=False, seed=1)
        assert result.found
        assert result.ancestry_axes == 0
