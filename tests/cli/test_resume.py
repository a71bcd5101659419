import json
import shutil
import subprocess
import sys
import time

import pytest

from antloci.core import checkpoint
from antloci.epistasis import simulate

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
