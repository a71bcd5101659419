import json

import numpy as np
import pandas as pd
import pytest

from antloci.epistasis import simulate, single_marker


@pytest.fixture(scope="module")
def data():
    return simulate.case_control([0.1, 0.1, 0.4], 30, 200, 200, seed=1)


@pytest.fixture
def bed(data, tmp_path):
    return data.genotypes.write_bed(tmp_path / "study.bed")


@pytest.mark.parametrize("method", ["auto", "published", "single-marker", "sliding-window"])
def test_each_method_reports_the_causal_snp(antloci_command, data, bed, tmp_path, method):
    out = tmp_path / "out"
    antloci_command("associate", bed, "--method", method, "--permutations", 24, "--out", out)
    best = pd.read_csv(out / "results.csv").iloc[0]
    assert data.causal[0] in best.get("snps", best["snp"]).split("; ")
    assert best["p_adjusted"] == pytest.approx(1 / 25)
    page = (out / "report.html").read_text()
    assert all(title in page for title in ("Manhattan plot", "LD around the hits"))
    assert ("Odds ratios" in page) == (method == "single-marker")
    assert json.loads((out / "run.json").read_text())["measures"]["threshold"] > 0


def test_options_reach_the_library(antloci_command, data, bed, tmp_path):
    options = ["--method", "single-marker", "--coding", "dominant", "--allele", "snp3=G,snp4=G"]
    antloci_command("associate", bed, *options, "--out", tmp_path / "out")
    expected = single_marker(
        data.genotypes, "status", "dominant", allele={"snp3": "G", "snp4": "G"}
    )
    np.testing.assert_allclose(
        pd.read_csv(tmp_path / "out/results.csv")["statistic"], expected.table["statistic"]
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--width", 4], "--width does not apply to --method auto"),
        (["--coding", "haplotype"], "need phased"),
        (["--allele", "minr"], "Did you mean 'minor'"),
        (["--allele", "minor", "--allele", "snp1=A"], "SNP=LETTER"),
    ],
)
def test_bad_options_get_one_message(antloci_command, bed, tmp_path, options, message):
    result = antloci_command("associate", bed, *options, "--out", tmp_path / "out", exit_code=2)
    assert message in result.output
    assert not (tmp_path / "out" / "results.csv").exists()


def test_the_demo_finds_what_it_planted(antloci_command, tmp_path):
    assert "Found:" in antloci_command("demo", "associate", "--out", tmp_path).output
