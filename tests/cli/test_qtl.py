import json

import numpy as np
import pandas as pd
import pytest

from antloci import qtl


@pytest.fixture
def cross_file(tmp_path):
    markers = qtl.even_map(3, 40, x=True)
    cross = qtl.simulate_cross(markers, 150, "f2", [qtl.QTL(2, 20, 1)], seed=1)
    cross.phenotypes["<b>$x"] = np.random.default_rng(1).normal(size=150)
    cross.to_csv(tmp_path / "cross.csv")
    return cross, tmp_path / "cross.csv"


def test_scan_gives_the_librarys_answer(antloci_command, cross_file, tmp_path):
    cross, path = cross_file
    options = ["--trait", "trait", "--covariates", "sex", "--seed", 1, "--out", tmp_path / "out"]
    antloci_command("qtl", "scan", path, *options)
    expected = qtl.scan(cross, "trait", covariates="sex", seed=1)
    np.testing.assert_allclose(
        pd.read_csv(tmp_path / "out/results.csv")["lod"], expected.table["lod"]
    )
    assert pd.read_csv(tmp_path / "out/peaks.csv")["chromosome"].tolist() == [2]
    thresholds = json.loads((tmp_path / "out/run.json").read_text())["measures"]["thresholds"]
    assert thresholds["trait"]["autosomes"] == pytest.approx(expected.threshold())


def test_several_traits_without_permutations(antloci_command, cross_file, tmp_path):
    options = ["--trait", "trait,<b>$x", "--permutations", 0, "--out", tmp_path / "out"]
    antloci_command("qtl", "scan", cross_file[1], *options)
    assert len(pd.read_csv(tmp_path / "out/peaks.csv")) == 6
    assert "<b>$x" not in (tmp_path / "out/report.html").read_text()


def test_pairs(antloci_command, cross_file, tmp_path):
    options = ["--trait", "trait", "--step", 10, "--permutations", 50, "--out", tmp_path / "out"]
    antloci_command("qtl", "pairs", cross_file[1], *options)
    expected = qtl.scan_pairs(cross_file[0], "trait", 10).table["lod_full"]
    np.testing.assert_allclose(pd.read_csv(tmp_path / "out/results.csv")["lod_full"], expected)


def test_design(antloci_command, tmp_path):
    options = ["--chromosomes", 3, "--spacing", 20, "--replicates", 100, "--out", tmp_path / "out"]
    result = antloci_command("qtl", "design", "--variance-explained", 0.2, "--seed", 1, *options)
    plan = qtl.plan_experiment(0.2, chromosomes=3, spacing=20, replicates=100, seed=1)
    assert f"use {plan.individuals} individuals" in result.output


def test_an_unknown_trait_gets_one_message(antloci_command, cross_file, tmp_path):
    options = ["--trait", "trat", "--out", tmp_path / "out"]
    result = antloci_command("qtl", "scan", cross_file[1], *options, exit_code=2)
    assert "Did you mean 'trait'?" in result.output
