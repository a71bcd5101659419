"""What all commands share, tried on `antloci epistasis`."""

import errno
import hashlib
import json
import re
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest

from antloci.epistasis import find_interactions, simulate
from antloci.report import page

DATA = simulate.case_control(simulate.xor(), 30, seed=1)


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return DATA.genotypes.write_bed(tmp_path / "study.bed")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_run_writes_its_table_record_and_page(study, tmp_path, antloci_command):
    output = antloci_command("epistasis", study, "--permutations", 50).output
    assert "500 cases" in output
    record = json.loads((tmp_path / "results/run.json").read_text())
    expected = find_interactions(DATA.genotypes, permutations=50, seed=record["seed"]).table
    pd.testing.assert_frame_equal(pd.read_csv("results/results.csv"), expected)
    assert record["inputs"][str(study)] == hashlib.sha256(study.read_bytes()).hexdigest()
    assert len(record["inputs"]) == 3
    html = (tmp_path / "results/report.html").read_text()
    assert "1 pair shows a significant interaction" in html
    assert re.findall(r'(?:src|href)="(\w+):', html) == ["data"] * 3


def test_earlier_results_are_replaced_only_with_force(study, tmp_path, antloci_command):
    assert antloci_command("epistasis", study, "--quiet").output == ""
    (tmp_path / "results/mine.txt").write_text("keep")
    before = contents(tmp_path / "results")
    assert "--force" in antloci_command("epistasis", study, exit_code=2).output
    assert contents(tmp_path / "results") == before
    antloci_command("epistasis", study, "--top", 3, "--force")
    assert len(pd.read_csv("results/results.csv")) == 3
    assert contents(tmp_path / "results").keys() == before.keys()


@pytest.mark.parametrize(
    ("error", "exit_code"),
    [(OSError(errno.ENOSPC, "No space left"), 2), (KeyboardInterrupt(), 1), (MemoryError(), 2)],
)
def test_a_failure_while_writing_leaves_everything_as_it_was(
    study, tmp_path, antloci_command, monkeypatch, error, exit_code
):
    (tmp_path / "results").mkdir()
    (tmp_path / "results/results.csv").write_text("earlier")

    def fail(*arguments):
        raise error

    monkeypatch.setattr(page, "render_page", fail)
    antloci_command("epistasis", study, "--force", exit_code=exit_code)
    antloci_command("epistasis", study, "--out", "new/deep", exit_code=exit_code)
    assert contents(tmp_path / "results") == {"results.csv": b"earlier"}
    assert not (tmp_path / "new").exists()


def test_bad_input_gives_one_message_and_no_files(study, tmp_path, antloci_command):
    study.write_bytes(study.read_bytes()[:-9])
    output = antloci_command("epistasis", study, exit_code=2).output
    assert "study.bed" in output
    assert output.count("\n") == 1
    assert not (tmp_path / "results").exists()


def test_names_stay_text_in_the_page_and_the_table(tmp_path, antloci_command):
    names = dict(zip(DATA.causal, ["=1+<script>", r"$\nope{$"], strict=True))
    genotypes = replace(DATA.genotypes, snps=DATA.genotypes.snps.rename(index=names))
    antloci_command(
        "epistasis", genotypes.write_bed(tmp_path / "odd.bed"), "--out", tmp_path / "out"
    )
    assert "<script>" not in (tmp_path / "out/report.html").read_text()
    assert set(pd.read_csv(tmp_path / "out/results.csv").iloc[0, :2]) == {
        "'=1+<script>",
        r"$\nope{$",
    }


def test_help_loads_no_heavy_library():
    script = (
        "import sys; from antloci.cli.main import main; main(['--help'], standalone_mode=False);"
        "sys.exit(bool({'numpy', 'pandas', 'matplotlib', 'sklearn'} & sys.modules.keys()))"
    )
    assert "epistasis" in subprocess.check_output([sys.executable, "-c", script], text=True)


def test_version_names_the_kernels_in_use(antloci_command, monkeypatch):
    from importlib.metadata import version

    import antloci

    monkeypatch.setenv("ANTLOCI_KERNELS", "baseline")
    assert f"antloci {version('antloci')} (baseline kernels" in antloci_command("--version").output
    assert antloci.__version__ == version("antloci")
