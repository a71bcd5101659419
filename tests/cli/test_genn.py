import json
import runpy

import pandas as pd
import pytest

from antloci.epistasis import simulate


def write_study(penetrance, folder):
    data = simulate.case_control(penetrance, 15, seed=1)
    frame = pd.DataFrame(data.genotypes.calls, columns=data.genotypes.snps.index)
    frame.assign(status=data.status.to_numpy()).to_csv(folder / "study.csv", index=False)
    return data, frame


def test_the_command_reports_the_pair_and_writes_a_network_that_runs(tmp_path, antloci_command):
    data, frame = write_study(simulate.zz(), tmp_path)
    out = tmp_path / "out"
    antloci_command("genn", tmp_path / "study.csv", "--out", out, "--seed", 1, "--folds", 4)
    assert set(pd.read_csv(out / "results.csv")["snp"]) == set(data.causal)
    assert len(pd.read_csv(out / "folds.csv")) == 4
    assert f"uses_of_{data.causal[0]}" in pd.read_csv(out / "history.csv")
    assert json.loads((out / "run.json").read_text())["measures"]["found"] is True
    risk = runpy.run_path(str(out / "network.py"))["risk"]
    called = [risk(sample) > 0.5 for sample in frame.to_dict("records")]
    assert called == (frame[list(data.causal)].sum(axis=1) == 2).tolist()


@pytest.mark.parametrize("method", ["auto", "published"])
def test_the_report_of_null_data_says_that_nothing_was_found(tmp_path, antloci_command, method):
    write_study(0.1, tmp_path)
    out = tmp_path / "out"
    antloci_command("genn", tmp_path / "study.csv", "--out", out, "--seed", 1, "--method", method)
    assert "Nothing was found" in (out / "report.html").read_text()


def test_a_bad_grammar_file_is_refused_with_its_line(tmp_path, antloci_command):
    write_study(0.1, tmp_path)
    (tmp_path / "net.bnf").write_text(
        "<net> ::= add(<input>)\n<input> ::= 1 <varaible>\n", "utf-16"
    )
    arguments = ["--grammar", tmp_path / "net.bnf", "--out", tmp_path / "out"]
    result = antloci_command("genn", tmp_path / "study.csv", *arguments, exit_code=2)
    assert "line 2: <varaible> is not defined" in result.output
