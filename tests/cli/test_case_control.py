import json

import click
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from antloci import Genotypes
from antloci.cli.analysis import analysis
from antloci.cli.case_control import case_control_input
from antloci.epistasis.study import prepare_study
from antloci.report.content import Report
from tests.oracles.genotype_files import beside, panel, write

PANEL = panel(80)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Return the study that a command with these arguments would test, and what it printed."""
    monkeypatch.chdir(tmp_path)
    studies = []

    @click.command()
    @analysis
    @case_control_input
    def command(run, data):
        studies.append(prepare_study(**data.arguments))
        return Report(title="Study", finding="Read.", table=pd.DataFrame({"snp": []}))

    def invoke(*arguments):
        result = CliRunner().invoke(command, arguments, catch_exceptions=False)
        return studies[0] if studies else result.exit_code, result.output

    return invoke


def test_files_are_joined_by_id_and_recorded(run, tmp_path):
    snps = pd.DataFrame({"chromosome": [*"111112222"]}, PANEL.snps)
    Genotypes.from_calls(PANEL.calls, snps, pd.DataFrame(index=PANEL.ids)).write_bed("study")
    rows = beside(PANEL.ids, np.array(["no", "yes"])[PANEL.status], range(80), PANEL.sex)[::-1]
    write(tmp_path / "traits.csv", [["Sample", "wheeze", "age", "clinic"], *rows], ";")
    components = np.random.default_rng(0).normal(size=(80, 2))
    write(tmp_path / "plink.eigenvec", beside(PANEL.ids, PANEL.ids, components.tolist())[3:], " ")
    study, printed = run(
        *("study", "--phenotypes", "traits.csv", "--status", "wheeze", "--region", "2"),
        *("--covariates", "age, clinic", "--covariates", "plink.eigenvec"),
    )
    assert study.status.tolist() == PANEL.status[3:].tolist()
    assert study.genotypes.snps.index.tolist() == PANEL.snps[5:]
    assert study.covariates.shape == (77, 4)
    np.testing.assert_array_equal(study.genotypes.samples[["PC1", "PC2"]], components[3:])
    assert "Joined plink.eigenvec by id to 77 samples; 3 had no row" in printed
    recorded = json.dumps(json.loads((tmp_path / "results/run.json").read_text())["inputs"])
    for name in ("study.bed", "study.bim", "study.fam", "traits.csv", "plink.eigenvec"):
        assert name in recorded


def test_columns_that_options_name_are_not_snps(run, tmp_path):
    header = [f"V{number}" for number in range(11)]
    write(tmp_path / "s.csv", [header, *beside(PANEL.numbers(), PANEL.status, PANEL.sex)])
    study, _ = run("s.csv", "--status", "V9", "--strata", "V10", "--sample-columns", "V0,V1")
    assert study.genotypes.snps.index.tolist() == header[2:9]
    assert study.n_strata == 2


def test_covariate_files_keep_their_zeros_and_each_other(run, tmp_path):
    write(
        tmp_path / "s.csv",
        [["id", "target", *PANEL.snps], *beside(PANEL.ids, PANEL.status, PANEL.numbers())],
    )
    for name, levels in (("a.txt", 3), ("b.txt", 7)):
        write(tmp_path / name, beside(PANEL.ids, PANEL.ids, np.arange(80) % levels), " ")
    study, _ = run("s.csv", "--status", "status", "--covariates", "a.txt", "--covariates", "b.txt")
    assert study.status.tolist() == PANEL.status.tolist()
    assert study.covariates.shape == (80, 2)


def test_a_named_plink_phenotype_has_0_missing(run, tmp_path):
    Genotypes.from_calls(PANEL.calls, None, pd.DataFrame(index=PANEL.ids)).write_bed("study")
    rows = beside(PANEL.ids, PANEL.ids, 2 - PANEL.status, [0, -9, *(PANEL.status[2:] + 1)])
    write(tmp_path / "p.txt", [["FID", "IID", "status", "Gout"], *rows], " ")
    study, _ = run("study.bed", "--phenotypes", "p.txt", "--status", "gout")
    assert study.status.tolist() == PANEL.status[2:].tolist()


def test_a_missing_file_is_one_message(run):
    exit_code, printed = run("absent")
    assert exit_code == 2
    assert "There is no file absent" in printed
