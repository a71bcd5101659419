import json

import numpy as np
import pandas as pd
import pytest

import antloci
from antloci import InputError, qtl
from antloci.qtl.models import fit_model
from tests.oracles import qtl_models as oracle


@pytest.mark.parametrize("epistasis", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_hyper_has_its_known_qtl_on_chromosomes_1_and_4(reference_data, epistasis, seed):
    cross = antloci.read_cross(reference_data / "qtl" / "hyper.csv")
    result = qtl.search_models(cross, "bp", epistasis, bootstraps=0, seed=seed)
    markers = result.effects.query("kind == 'additive'")
    assert set(markers["chromosome"]) == {"1", "4"}
    assert markers.query("chromosome == '4'")["position"].tolist() == pytest.approx([29.5], abs=1)


@pytest.mark.parametrize(
    ("name", "trait", "chromosome"), [("hyper", "bp", 4), ("listeria", "T264", 13)]
)
def test_a_fit_agrees_with_rqtl(reference_data, name, trait, chromosome):
    cross = antloci.read_cross(reference_data / "qtl" / f"{name}.csv")
    expected = pd.read_csv(reference_data / "qtl" / f"{name}_fitqtl.csv")
    expected = expected[(expected["chr"] == chromosome) & (expected["term"] != "Intercept")]
    places = cross.map[cross.map["chromosome"] == str(chromosome)]["position"]
    fitted = fit_model(cross, trait, [(places - expected["pos"].iloc[0]).abs().idxmin()])
    np.testing.assert_allclose(fitted.table[["effect", "se"]], expected[["est", "se"]], rtol=1e-4)
    assert fitted.lod == pytest.approx(expected["lod"].iloc[0], rel=1e-4)


def test_missing_genotypes_enter_as_expected_values():
    loci = [qtl.QTL(1, 20, 1, 0.5), qtl.QTL(2, 40, -1)]
    cross = qtl.simulate_cross(qtl.even_map(2, 60), 150, "f2", loci, missing_rate=0.3, seed=1)
    chances = qtl.genotype_probabilities(cross, step=0)
    columns = np.stack([chances.additive().T, chances.dominance().T], axis=2)
    codes, trait = dict(zip(cross.map.index, columns, strict=True)), cross.phenotypes["trait"]
    table = qtl.search_models(cross, "trait", True, 4, seed=1).table
    expected = [oracle.r2(codes, trait.to_numpy(), terms) for terms in table["terms"]]
    np.testing.assert_allclose(table["r2"], expected, atol=1e-9)


def test_a_purely_dominant_qtl_needs_the_dominance_effect():
    cross = qtl.simulate_cross(qtl.even_map(3, 80, 20), 300, "f2", [qtl.QTL(2, 40, 0, 1.2)], seed=2)
    effects = qtl.search_models(cross, "trait", penalty=5, seed=1).effects
    assert effects[["term", "kind"]].to_numpy().tolist() == [
        ["D2M3", "additive"],
        ["D2M3", "dominance"],
    ]
    assert (np.abs(effects["effect"] - [0, 1.2]) < 3 * effects["se"]).all()
    assert qtl.search_models(cross, "trait", dominance=False, penalty=5, seed=1).best["terms"] == ()


def test_each_sex_and_direction_has_its_own_effect_on_the_x():
    markers = qtl.even_map(2, 40, 20, x=True)
    cross = qtl.simulate_cross(markers, 240, "f2", reverse_share=0.5, seed=3)
    groups = np.eye(3)[cross.x_groups]
    chances = qtl.genotype_probabilities(cross, step=0)
    columns = np.stack([chances.additive().T, chances.dominance().T], axis=2)
    codes = dict(zip(cross.map.index, columns, strict=True))
    codes |= {name: codes[name][:, :1] * groups for name in ("DXM1", "DXM2", "DXM3")}
    trait = cross.phenotypes["trait"].to_numpy() + groups @ [0, 1, 4] + codes["DXM2"] @ [0, 0, 3]
    result = qtl.search_models(cross, trait, seed=1)
    assert result.best["terms"] == ("DXM2",)
    assert result.effects["kind"].tolist()[1:] == [
        "extra in reverse-cross females",
        "extra in males",
    ]
    expected = [oracle.best_r2(codes, trait, size, covariates=groups) for size in range(7)]
    np.testing.assert_allclose(result.table["r2"], expected, atol=1e-9)


def test_a_covariate_is_kept_and_takes_its_markers_place():
    loci = [qtl.QTL(1, 40, 1.5), qtl.QTL(2, 20, 1.5)]
    cross = qtl.simulate_cross(qtl.even_map(2, 80, 20), 200, "dh", loci, seed=4)
    assert qtl.search_models(cross, "trait", covariates="D1M3", seed=1).best["terms"] == ("D2M2",)
    with pytest.raises(InputError, match="Only an F2"):
        qtl.search_models(cross, "trait", dominance=True)


def test_a_frames_own_columns_serve_as_trait_and_covariate():
    random = np.random.default_rng(5)
    frame = pd.DataFrame(random.integers(3, size=(100, 4)), columns=["rs1", "rs2", "rs3", "age"])
    frame["yield"] = frame["rs2"] + frame["age"] + random.normal(size=100)
    for markers in (
        frame,
        antloci.Genotypes.from_calls(frame.iloc[:, :3], frame.iloc[:0, :3].T, frame),
    ):
        result = qtl.search_models(markers, "yield", covariates="age", seed=1)
        assert result.best["terms"] == ("rs2",) and len(result.inclusion) == 3
    assert len(result.plot_markers().axes) == 2


@pytest.mark.parametrize(
    ("effect", "options"),
    [
        (2, ["--epistasis"]),
        (2, ["--method", "published"]),
        (0, ["--penalty", 5, "--bootstraps", 0]),
    ],
)
def test_the_command_writes_its_tables_and_report(antloci_command, tmp_path, effect, options):
    markers = qtl.even_map(3, 60, 20).rename({"D2M2": "=<b>$x$"})
    cross = qtl.simulate_cross(markers, 150, "backcross", [qtl.QTL(2, 20, effect)], seed=6)
    cross.to_csv(tmp_path / "cross.csv")
    out = tmp_path / "out"
    common = ["--trait", "trait", "--max-terms", 4, "--seed", 1, "--out", out]
    antloci_command("qtl", "models", tmp_path / "cross.csv", *common, *options)
    assert pd.read_csv(out / "results.csv")["size"].tolist() == [0, 1, 2, 3, 4]
    assert pd.read_csv(out / "effects.csv")["term"].tolist() == ["'=<b>$x$"] * bool(effect)
    assert json.loads((out / "run.json").read_text())["measures"]["chosen_size"] == bool(effect)
    page = (out / "report.html").read_text()
    assert "Markers by model size" in page and "Convergence" in page and "=<b>" not in page


@pytest.mark.parametrize("kind", ["backcross", "f2"])
@pytest.mark.parametrize("loci", [[3], [3, 10]])
@pytest.mark.parametrize("as_matrix", [False, True])
def test_a_trait_that_some_calls_determine_gets_no_other_term(kind, loci, as_matrix):
    cross = qtl.simulate_cross(qtl.even_map(3, 60), 150, kind, seed=2)
    trait = cross.calls[:, loci] @ [1, 0.7][: len(loci)]
    markers = pd.DataFrame(cross.calls, columns=cross.map.index)
    markers = markers.mask(np.random.default_rng(2).random(markers.shape) < 0.05)
    result = qtl.search_models(markers if as_matrix else cross, trait, bootstraps=0, seed=1)
    assert result.best["terms"] == tuple(cross.map.index[loci])


def test_a_small_second_locus_of_a_trait_without_noise_is_kept():
    cross = qtl.simulate_cross(qtl.even_map(3, 60), 150, "backcross", seed=2)
    trait = cross.calls[:, [3, 10]] @ [1, 0.01]
    assert qtl.search_models(cross, trait, seed=1).best["terms"] == ("D1M4", "D2M4")


@pytest.mark.parametrize("kind", ["backcross", "f2"])
def test_the_centre_halves_the_posterior_over_position(kind):
    markers = qtl.even_map(2, 19, 1)
    markers["position"] = markers["position"] ** 2 / 4
    loci = [qtl.QTL(1, 10, 0.9), qtl.QTL(1, 70, -0.9), qtl.QTL(2, 30, 0.7)]
    cross = qtl.simulate_cross(markers, 200, kind, loci, residual_sd=1 + (kind == "f2") / 2, seed=3)
    chances = qtl.genotype_probabilities(cross, step=0)
    columns = [chances.additive().T, *([chances.dominance().T] if kind == "f2" else [])]
    codes = dict(zip(cross.map.index, np.stack(columns, axis=2), strict=True))
    result = qtl.search_models(cross, "trait", bootstraps=0, seed=1)
    a, b, c = terms = result.best["terms"]
    stretches = [cross.map[:b][:-1], cross.map[a:"D1M20"][1:], cross.map["D2M1":]]
    trait, expected = cross.phenotypes["trait"].to_numpy(), []
    for term, stretch in zip(terms, stretches, strict=True):
        r2 = [oracle.r2(codes, trait, {a, b, c} - {term} | {name}) for name in stretch.index]
        positions = stretch["position"].to_numpy()
        grid = np.linspace(positions[0], positions[-1], 20_001)
        nearest = np.abs(grid[:, None] - positions).argmin(axis=1)
        mass = np.cumsum((1 - np.array(r2)[nearest]) ** (-200 / 2))
        expected.append(positions[nearest[np.argmax(mass >= mass[-1] / 2)]])
    effects = result.effects.drop_duplicates("term")
    assert effects["centre"].tolist() == expected != effects["position"].tolist()
