"""hyper and listeria, against R/qtl's results on them."""

import numpy as np
import pandas as pd
import pytest

import antloci
from antloci import qtl

TRAITS = {"hyper": "bp", "listeria": "T264"}


@pytest.fixture(scope="module", params=TRAITS)
def case(request, reference_data):
    def expected(part):
        path = reference_data / "qtl" / f"{request.param}_{part}.csv"
        return pd.read_csv(path, dtype=dict.fromkeys(["chr", "chr1", "chr2"], str))

    cross = antloci.read_cross(reference_data / "qtl" / f"{request.param}.csv")
    return cross, TRAITS[request.param], expected


def test_probabilities(case):
    cross, _, expected = case
    found = qtl.genotype_probabilities(cross)
    for (chromosome, individual), rows in expected("genoprob").groupby(["chr", "ind"]):
        theirs = rows[["p1", "p2", "p3"]].dropna(axis=1)
        np.testing.assert_allclose(found[chromosome][individual - 1], theirs, atol=1e-9)


@pytest.mark.parametrize(
    ("column", "role", "method", "tolerance"),
    [
        ("hk", None, "hk", 1e-6),
        ("hk_addcovar", "covariates", "hk", 1e-6),
        ("hk_intcovar", "interacting", "hk", 1e-6),
        ("em_tol1e10", None, "em", 1e-3),
    ],
)
def test_lods(case, column, role, method, tolerance):
    cross, trait, expected = case
    options = {role: expected("covariate")["covar"].to_numpy()} if role else {}
    ours = qtl.scan(cross, trait, method, permutations=0, **options).table
    theirs = expected("scanone")
    assert ours["marker"].tolist() == theirs["name"].tolist()
    assert np.isfinite(ours["lod"]).all()
    assert (ours["lod"] - theirs[column]).abs().max() < tolerance


def test_effects(case):
    cross, trait, expected = case
    peaks = qtl.scan(cross, trait, permutations=0).peaks(1).set_index("chromosome")
    for chromosome, fit in expected("fitqtl").groupby("chr"):
        peak = peaks.loc[chromosome]
        assert peak["position"] == pytest.approx(fit["pos"].iloc[0])
        assert 100 * peak["variance_explained"] == pytest.approx(fit["pct_var"].iloc[0])
        for name, term in zip(("additive", "dominance"), fit[1:].itertuples(), strict=False):
            assert [peak[name], peak[f"{name}_se"]] == pytest.approx([term.est, term.se])


def test_intervals(case):
    cross, trait, expected = case
    result = qtl.scan(cross, trait, permutations=0)
    for row in expected("intervals").itertuples():
        kind, level = row.kind.split("int")
        option = {"drop" if kind == "lod" else "coverage": float(level)}
        peaks = result.peaks(min_lod=3, expand_to_markers=row.expandtomarkers, **option)
        ends = peaks.set_index("chromosome").loc[row.chr, [f"{kind}_low", f"{kind}_high"]]
        assert ends.tolist() == pytest.approx([row.lo, row.hi])


def test_explicit_permutations(case):
    cross, trait, expected = case
    theirs, values = expected("perm_explicit"), cross.phenotypes[trait].to_numpy()
    known = ~np.isnan(values)
    permuted = np.full((len(values), len(theirs)), np.nan)
    permuted[known] = values[known][theirs.iloc[:, 1:].to_numpy().T - 1]
    autosomes = [name for name in cross.chromosomes if name != "X"]
    ours = qtl.scan(cross, permuted, permutations=0, chromosomes=autosomes).lods.max()
    np.testing.assert_allclose(ours, theirs["max_lod_autosomes"], atol=1e-6)


def test_unstratified_threshold(case):
    cross, trait, expected = case
    ours = qtl.scan(cross, trait, strata=None, permutations=4000, seed=1).threshold(0.05)
    assert ours == pytest.approx(expected("perm_thresholds")["with_x"][1], abs=0.2)


def test_top_pairs(case):
    cross, trait, expected = case
    result = qtl.scan_pairs(cross, trait, chromosomes=range(1, 20))
    theirs = expected("scantwo_top_full")
    ours = result.table.head(len(theirs))
    assert ours.iloc[:, :2].to_numpy().tolist() == theirs.iloc[:, :2].to_numpy().tolist()
    columns = ["pos1f", "pos2f", "pos1a", "pos2a", "lod.full", "lod.add", "lod.int", "lod.fv1"]
    np.testing.assert_allclose(ours.iloc[:, 2:], theirs[[*columns, "lod.av1"]], atol=1e-6)
    on = result.positions.groupby("chromosome").indices
    for row in expected("scantwo_top_int").to_dict("records"):
        block = result.interaction[np.ix_(on[row["chr1"]], on[row["chr2"]])]
        assert block.max() == pytest.approx(row["lod.int"], abs=1e-4)


def test_selective_genotyping_is_seen_and_doubles_the_threshold(reference_data):
    hyper = antloci.read_cross(reference_data / "qtl" / "hyper.csv")
    assert hyper.summary().selected_on == ("bp",)
    result = qtl.scan(hyper, "bp", seed=1)
    assert result.threshold(0.05) == pytest.approx(5.0, abs=0.4)
    assert result.peaks()["chromosome"].tolist() == ["4"]


@pytest.mark.parametrize("name", ["listeria_rot.csv", "listeria_gen.csv"])
def test_other_formats_give_the_same_cross(reference_data, name):
    plain, other = (antloci.read_cross(reference_data / "qtl" / n) for n in ("listeria.csv", name))
    assert np.array_equal(other.calls, plain.calls)
    assert other.map.equals(plain.map)
    np.testing.assert_array_equal(other.phenotypes["T264"], plain.phenotypes["T264"])
