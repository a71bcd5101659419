import numpy as np
import pytest

from antloci import InputError, qtl

R = (1 - np.exp(-0.4)) / 2  # Haldane's function at 20 cM


@pytest.mark.parametrize(
    ("kind", "function", "share"),
    [
        ("backcross", "haldane", R),
        ("dh", "kosambi", np.tanh(0.4) / 2),
        ("ril-self", "haldane", 2 * R / (1 + 2 * R)),
        ("ril-sib", "haldane", 4 * R / (1 + 6 * R)),
        ("f2", "haldane", R),
    ],
)
def test_markers_recombine_as_theory_says(kind, function, share):
    cross = qtl.simulate_cross(qtl.even_map(2, 20, 20), 40_000, kind, map_function=function, seed=1)
    assert np.corrcoef(cross.calls.T)[0, 1:3] == pytest.approx([1 - 2 * share, 0], abs=0.015)


def test_the_trait_is_the_sum_of_its_effects():
    loci, pair = [qtl.QTL(1, 10, 1.5, 0.5), qtl.QTL(2, 0, -1)], [qtl.Epistasis(0, 1, 2)]
    cross = qtl.simulate_cross(qtl.even_map(2, 10), 100, "f2", loci, pair, residual_sd=0, seed=1)
    first, second = cross.calls[:, 1] - 1, cross.calls[:, 2] - 1
    expected = 1.5 * first + 0.5 * (first == 0) - second + 2 * first * second
    np.testing.assert_allclose(cross.phenotypes["trait"], expected)


def test_errors_and_gaps_come_at_their_rates():
    options = {"residual_sd": 0, "missing_rate": 0.2, "error_rate": 0.1, "seed": 1}
    cross = qtl.simulate_cross(qtl.even_map(1, 0), 20_000, "f2", [qtl.QTL(1, 0, 1)], **options)
    typed = cross.calls[:, 0] >= 0
    wrong = cross.calls[typed, 0] != cross.phenotypes["trait"][typed] + 1
    assert [typed.mean(), wrong.mean()] == pytest.approx([0.8, 0.1], abs=0.01)


@pytest.mark.parametrize(
    "options",
    [{"qtl": [qtl.QTL(9, 0)]}, {"qtl": [(1, 0)]}, {"epistasis": [qtl.Epistasis(0, 1, 1)]},
     {"qtl": [qtl.QTL(1, np.nan)]}, {"kind": "f3"}, {"missing_rate": 2}],
)  # fmt: skip
def test_bad_designs_are_refused(options):
    with pytest.raises(InputError):
        qtl.simulate_cross(qtl.even_map(2), 10, **options)


def test_junk_is_refused(refuses_junk):
    refuses_junk(qtl.even_map, 1, 10)
    markers = qtl.even_map(1, 10)
    refuses_junk(qtl.simulate_cross, markers, 10)
    refuses_junk(qtl.QTL, 1, 5, then=lambda locus: qtl.simulate_cross(markers, 10, qtl=[locus]))
    loci = [qtl.QTL(1, 0), qtl.QTL(1, 5)]
    refuses_junk(
        qtl.Epistasis, 0, 1, 1, then=lambda pair: qtl.simulate_cross(markers, 9, "f2", loci, [pair])
    )
