import numpy as np
import pytest

from antloci import InputError
from antloci.epistasis import simulate


def test_cases_and_controls_follow_bayes_rule():
    penetrance = np.array([[0.1, 0.1, 0.2], [0.1, 0.5, 0.1], [0.9, 0.1, 0.0]])
    data = simulate.case_control(penetrance, 5, 50_000, 50_000, frequency=[0.5, 0.2], seed=1)
    calls = data.genotypes.block(data.genotypes.snps.index.get_indexer(data.causal))
    population = np.outer([0.25, 0.5, 0.25], [0.64, 0.32, 0.04])
    for status, chance in enumerate([1 - penetrance, penetrance]):
        seen = np.bincount((3 * calls[0] + calls[1])[data.status == status], minlength=9) / 50_000
        expected = (population * chance).ravel()
        np.testing.assert_allclose(seen, expected / expected.sum(), atol=0.008)


@pytest.mark.parametrize("penetrance", [simulate.xor(), simulate.zz(), simulate.xor(order=3)])
def test_built_in_models_have_no_marginal_effect(penetrance):
    margin = penetrance @ [0.25, 0.5, 0.25]
    np.testing.assert_allclose(margin, margin.mean())
    assert penetrance.std() > 0


def test_noise_snps_have_the_frequency_and_missingness_asked_for():
    calls = simulate.case_control(
        0.1, 50, noise_frequency=(0.3, 0.3), missing=0.1, seed=1
    ).genotypes.calls
    shares = np.bincount(calls.ravel() + 1) / calls.size
    np.testing.assert_allclose(shares, [0.1, 0.9 * 0.49, 0.9 * 0.42, 0.9 * 0.09], atol=0.008)


def test_a_trait_on_given_genotypes_has_its_penetrance():
    calls = np.random.default_rng(1).integers(3, size=(30_000, 4))
    status = simulate.trait_on(calls, [2], [0.1, 0.4, 0.8], seed=1).status
    np.testing.assert_allclose(status.groupby(calls[:, 2]).mean(), [0.1, 0.4, 0.8], atol=0.02)


@pytest.mark.parametrize(
    ("penetrance", "cause"), [([0.1, 0.2], "shape"), ([0, 1, 2], "probabilities"), (0, "no cases")]
)
def test_a_bad_penetrance_is_refused(penetrance, cause):
    with pytest.raises(InputError, match=cause):
        simulate.case_control(penetrance)


def test_junk_arguments_are_refused(refuses_junk):
    refuses_junk(simulate.xor)
    refuses_junk(simulate.zz)
    refuses_junk(simulate.case_control, simulate.zz(), 3, 5, 5)
    refuses_junk(simulate.trait_on, [[0, 1], [1, 1], [2, 0]], [0], [0, 0, 1])


def test_one_causal_snp_can_be_named_without_a_list():
    genotypes = simulate.case_control(0.1, 3, seed=1).genotypes
    assert simulate.trait_on(genotypes, "snp2", [0, 0, 1]).causal == ("snp2",)
