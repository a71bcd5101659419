import json
import shutil
import subprocess
import sys
import time

import pytest

from antloci import expression, qtl
from antloci.core import checkpoint
from antloci.epistasis import simulate
from antloci.report import page

SAVE_OFTEN = """
from antloci.core import checkpoint
from antloci.cli.main import main
checkpoint.SAVE_SECONDS = 0
main(prog_name="antloci")
"""
ARGUMENTS = ["epistasis", "study.bed", "--permutations", "8000", "--out", "out"]


@pytest.fixture(scope="module")
def killed_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("killed")
    simulate.case_control(0.1, 200, seed=1).genotypes.write_bed(folder / "study.bed")
    with subprocess.Popen([sys.executable, "-c", SAVE_OFTEN, *ARGUMENTS], cwd=folder) as child:
        while (
            child.poll() is None and len(list(folder.glob("out/.checkpoint/*Permuting*.npz"))) < 2
        ):
            time.sleep(0.005)
        child.kill()
    return folder


@pytest.fixture
def folder(killed_run, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(killed_run, tmp_path / "copy"))
    return tmp_path / "copy"


def test_a_killed_run_goes_on_to_the_same_result(folder, antloci_command):
    assert not list(folder.glob("out/[!.]*"))
    assert "Resuming after" in antloci_command(*ARGUMENTS, "--resume").output
    assert not list(folder.glob("out/.*"))
    seed = json.loads((folder / "out/run.json").read_text())["seed"]
    antloci_command(*ARGUMENTS, "--out", "whole", "--seed", seed)
    assert (folder / "out/results.csv").read_text() == (folder / "whole/results.csv").read_text()


@pytest.mark.parametrize(
    ("change", "cause"),
    [(["--test", "joint"], "test was interaction"), (["--seed", 2**40], "seed was")],
)
def test_other_options_are_refused_and_the_checkpoint_stays(folder, antloci_command, change, cause):
    assert cause in antloci_command(*ARGUMENTS, "--resume", *change, exit_code=2).output
    assert list(folder.glob("out/.checkpoint/*.npz"))


def test_a_changed_companion_file_is_refused(folder, antloci_command):
    bim = folder / "study.bim"
    bim.write_text(bim.read_text().replace("snp1\t", "other\t"))
    assert "study.bim has changed" in antloci_command(*ARGUMENTS, "--resume", exit_code=2).output


def test_a_checkpoint_of_another_format_is_refused(folder, antloci_command, monkeypatch):
    monkeypatch.setattr(checkpoint, "FORMAT_VERSION", 0)
    assert "has format 1" in antloci_command(*ARGUMENTS, "--resume", exit_code=2).output


def test_a_damaged_part_is_named(folder, antloci_command):
    part = min(folder.glob("out/.checkpoint/*.npz"))
    part.write_bytes(part.read_bytes()[:100])
    assert part.name in antloci_command(*ARGUMENTS, "--resume", exit_code=2).output


def write_inputs(folder):
    simulate.case_control(simulate.xor(), 12, 100, 100, seed=1).genotypes.write_bed(
        folder / "g.bed"
    )
    qtl.simulate_cross(qtl.even_map(2, 50, 10), 80, "f2", [qtl.QTL(1, 20)], seed=1).to_csv(
        folder / "c.csv"
    )
    data = expression.simulate.tumours(samples=40, genes=50, classes=2, seed=1)
    data.expression.assign(label=data.labels).to_csv(folder / "e.csv")


@pytest.mark.parametrize(
    "command",
    [
        "associate g.bed --permutations 5",
        "associate g.bed --method single-marker --permutations 20",
        "barcodes g.bed --permutations 5",
        "genn g.bed --folds 2 --generations 2",
        "genes e.csv --label label --n-genes 3",
        "qtl scan c.csv --trait trait",
        "qtl pairs c.csv --trait trait --step 10 --permutations 20",
        "qtl models c.csv --trait trait --max-terms 3",
    ],
)
def test_saved_parts_give_every_command_its_result(command, tmp_path, monkeypatch, antloci_command):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    write_inputs(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(checkpoint, "SAVE_SECONDS", 0)
    monkeypatch.setattr(page, "render_page", lambda *arguments: "")
    arguments = [*command.split(), "--seed", 1]
    whole = antloci_command(*arguments, "--out", "whole").stdout
    with monkeypatch.context() as patch:
        patch.setattr(page, "render_page", interrupt)
        antloci_command(*arguments, exit_code=1)
    resumed = antloci_command(*arguments, "--resume")
    assert "Resuming after" in resumed.stderr
    assert resumed.stdout == whole.replace("whole/", "results/")
    assert (tmp_path / "results/results.csv").read_text() == (
        tmp_path / "whole/results.csv"
    ).read_text()
