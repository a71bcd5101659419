import numpy as np
import pytest

from antloci import Cross, qtl
from antloci.core.permutation import permutation_orders


@pytest.mark.parametrize(
    ("kind", "length", "spacing", "step", "variant"),
    [
        ("f2", 40, 10, 8, None),
        ("f2", 24, 4, 2, "x"),
        ("f2", 60, 60, 10, None),
        ("backcross", 40, 5, 2, "selective"),
        ("dh", 70, 2, 1, None),
    ],
)
def test_maxima_are_those_of_scanning_each_permuted_trait(kind, length, spacing, step, variant):
    markers = qtl.even_map(2, length, spacing, x=variant == "x")
    cross = qtl.simulate_cross(markers, 201, kind, missing_rate=0.1, reverse_share=0.4, seed=1)
    values = cross.phenotypes["trait"].to_numpy()
    strata = cross.x_groups if variant == "x" else np.zeros(201, int)
    if variant == "selective":
        strata = (np.abs(values) > 1).astype(int)
        cross = Cross(kind, np.where(strata[:, None], cross.calls, -1), cross.map)
    result = qtl.scan_pairs(cross, values, step, permutations=12, strata=strata, seed=7)
    for number, order in enumerate(permutation_orders(strata, 7, range(12))):
        table = qtl.scan_pairs(cross, values[order], step).table
        for name, null in result.nulls.items():
            assert null.maxima[number] == pytest.approx(table[f"lod_{name}"].max(), abs=1e-4)


def test_epistasis_is_found_without_main_effects():
    loci, effect = [qtl.QTL(1, 20), qtl.QTL(3, 30)], [qtl.Epistasis(0, 1, 0.6)]
    cross = qtl.simulate_cross(qtl.even_map(3, 40), 200, "dh", loci, effect, seed=1)
    peaks = qtl.scan_pairs(cross, "trait", 5, permutations=200, seed=1).peaks()
    assert peaks[["chromosome_1", "chromosome_2"]].to_numpy().tolist() == [["1", "3"]]
    assert peaks["p_interaction"][0] < 0.01


def significant_pairs(kind, loci, noise, seed, **options):
    markers = qtl.even_map(2, 42, 7, x=True)
    cross = qtl.simulate_cross(markers, 150, kind, loci, residual_sd=noise, seed=seed)
    peaks = qtl.scan_pairs(cross, "trait", 4, permutations=99, seed=seed, **options).peaks()
    return list(peaks["chromosome_1"] + peaks["chromosome_2"])


@pytest.mark.parametrize("kind", ["backcross", "f2"])
@pytest.mark.parametrize("error_rate", [0, 1e-4])
@pytest.mark.parametrize("locus", [qtl.QTL(1, 21, 1), qtl.QTL(1, 28, 1), qtl.QTL("X", 7, 1)])
def test_a_trait_that_one_marker_determines_has_no_pair(kind, error_rate, locus):
    assert not significant_pairs(kind, [locus], 0, 1, error_rate=error_rate)


def test_one_strong_qtl_between_markers_is_seldom_taken_for_two():
    found = [significant_pairs("f2", [qtl.QTL(1, 18, 1)], 0.1, seed) for seed in range(20)]
    assert sum(map(bool, found)) <= 4  # 5% of 20, within three standard errors


@pytest.mark.parametrize(("chromosome", "noise"), [(1, 0), (1, 0.2), ("X", 0), ("X", 0.2)])
def test_a_second_qtl_is_found_beside_a_strong_one(chromosome, noise):
    loci = [qtl.QTL(1, 7, 1), qtl.QTL(chromosome, 35, 0.4)]
    assert f"1{chromosome}" in significant_pairs("f2", loci, noise, 1)


def test_junk_is_refused(refuses_junk):
    cross = qtl.simulate_cross(qtl.even_map(1, 10), 30, seed=1)
    refuses_junk(qtl.scan_pairs, cross, "trait", 10, permutations=3)
    result = qtl.scan_pairs(cross, "trait", 10, permutations=20)
    refuses_junk(result.peaks)
    refuses_junk(result.threshold)
