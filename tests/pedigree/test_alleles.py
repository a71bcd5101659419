"""Deduction and the samplers."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from antloci import Genotypes
from antloci.pedigree import deduce_alleles, mendelian_conflicts, sample_alleles, simulate
from tests.oracles import pedigree as oracle

seeds = st.integers(0, 10**6)


def partly_called(ped, loci, seed, share=0.5, **options):
    truth = simulate.genotypes(ped, loci, 0.4, seed=seed, **options).calls
    return np.where(np.random.default_rng(seed).random(truth.shape) < share, truth, -1), truth


def genotypes_left(possible):
    return np.stack([possible & bits > 0 for bits in (1, 6, 8)], axis=-1)


@given(seeds, st.booleans())
def test_deduction_is_never_wrong_and_without_loops_misses_nothing(seed, has_loops):
    ped = (oracle.random_pedigree if has_loops else oracle.random_tree)(
        np.random.default_rng(seed), 7
    )
    calls, _ = partly_called(ped, 6, seed)
    result, exact = deduce_alleles(ped, calls), oracle.posteriors(ped, calls, 0.4) > 0
    left = genotypes_left(result.possible)
    assert (left >= exact).all() if has_loops else (left == exact).all()
    assert result.conflicts.empty


@given(seeds)
def test_conflicts_are_found_at_exactly_the_impossible_loci(seed):
    random = np.random.default_rng(seed)
    ped, calls = oracle.random_pedigree(random, 6), random.integers(-1, 3, (6, 8))
    impossible = {j for j in range(8) if oracle.posterior(ped, calls[:, j], 0.5) is None}
    assert set(mendelian_conflicts(ped, calls)["locus"]) == impossible
    assert deduce_alleles(ped, calls).possible.all()
    assert np.allclose(sample_alleles(ped, calls, draws=20).probabilities.sum(axis=2), 1)


@pytest.mark.parametrize("x_linked", [False, True])
def test_deduction_makes_no_false_call_in_a_herd(x_linked, on_every_path):
    ped = simulate.pedigree(600, 6, seed=1)
    true = simulate.genotypes(ped, 700, x_linked=x_linked, seed=2)
    typed = true.take(np.random.default_rng(3).random(600) < 0.3)
    result, *others = on_every_path(lambda threads: deduce_alleles(ped, typed, threads=threads))
    assert all((other.possible == result.possible).all() for other in others)
    assert ((result.calls == true.calls) | (result.calls < 0)).all()
    assert not (result.alleles == 1)[true.calls == 0].any()
    assert not (result.alleles == 0)[true.calls == 2].any()
    assert result.akp == pytest.approx(50 * result.known.mean())
    assert result.akp > 45
    assert result.plot().axes


def test_nothing_is_deduced_from_either_side_of_a_conflict():
    ped = oracle.build([(-1, -1), (0, -1), (0, -1)])
    result = deduce_alleles(ped, np.array([[0], [2], [-1]]))
    assert result.known.ravel().tolist() == [0, 0, 0]
    row = result.conflicts.iloc[0]
    assert (row["id"], row["call"], row["sire"], row["sire_call"]) == ("a1", 2, "a0", 0)


@pytest.mark.parametrize("seed", range(8))
def test_gibbs_converges_to_the_exact_posterior_with_loops(seed):
    ped = oracle.random_pedigree(np.random.default_rng(seed), 8)
    calls, _ = partly_called(ped, 5, seed, 0.3)
    sampled = sample_alleles(ped, calls, frequency=0.4, draws=200_000, seed=seed).probabilities
    assert np.abs(sampled - oracle.posteriors(ped, calls, 0.4)).max() < 0.015


def test_gibbs_mixes_between_the_parents_of_a_large_family():
    """Two hundred heterozygotes have opposite homozygotes for parents, either way round."""
    ped = oracle.build([(-1, -1), (-1, -1), *[(0, 1)] * 201])
    calls = np.array([[-1], [-1], *[[1]] * 200, [-1]])
    sampled = sample_alleles(ped, calls, frequency=0.3, seed=1).probabilities[:, 0]
    np.testing.assert_allclose(
        sampled[[0, 1, -1]], [[0.5, 0, 0.5], [0.5, 0, 0.5], [0, 1, 0]], atol=0.04
    )


def test_the_published_sampler_draws_the_open_allele_from_either_parent():
    ped = oracle.build([(-1, -1), (-1, -1), (0, 1)])
    calls = np.array([[2], [-1], [-1]])
    sampled = sample_alleles(ped, calls, "published", 0.2, draws=100_000, seed=1).probabilities
    expected = [[0, 0, 1], [0.64, 0.32, 0.04], [0, 0.4, 0.6]]
    np.testing.assert_allclose(sampled[:, 0], expected, atol=0.006)


@pytest.mark.parametrize("method", ["gibbs", "published"])
def test_one_seed_gives_one_sample(method, on_every_path):
    ped = simulate.pedigree(200, litter=4, seed=1)
    calls, _ = partly_called(ped, 50, 2, 0.3)
    first, *others = on_every_path(
        lambda threads: sample_alleles(
            ped, calls, method, draws=30, burn_in=5, seed=3, threads=threads
        )
    )
    assert all((other.probabilities == first.probabilities).all() for other in others)


def test_the_samplers_leave_x_out():
    snps = pd.DataFrame({"chromosome": ["1", "X"]}, index=["auto", "sexed"])
    calls = Genotypes.from_calls([[0, 2], [1, 1]], snps)
    assert sample_alleles(oracle.build([(-1, -1), (0, -1)]), calls).loci.index.tolist() == ["auto"]
