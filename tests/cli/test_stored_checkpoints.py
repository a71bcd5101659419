"""Checkpoints written by version 0.1.0 must go on to the result of a run that was never stopped.

The archive holds simulated inputs, and a folder for each command with its `command.txt`. Each run
had seed 1, saved every part, and was interrupted before its report.
"""

import tarfile
from pathlib import Path

import pandas as pd
import pytest

from antloci.report import page

ARCHIVE = Path(__file__).with_name("checkpoints_format_1.tar.gz")
RUNS = "epistasis colony single-marker barcodes genn genes qtl-scan qtl-pairs qtl-models"


@pytest.mark.parametrize("name", RUNS.split())
def test_a_format_1_checkpoint_resumes(name, tmp_path, monkeypatch, antloci_command):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(page, "render_page", lambda *arguments: "")
    command = Path(name, "command.txt").read_text().split()
    assert "nothing to resume" not in antloci_command(*command, "--out", name, "--resume").output
    antloci_command(*command, "--out", "whole", "--seed", 1)
    pd.testing.assert_frame_equal(
        pd.read_csv(f"{name}/results.csv"), pd.read_csv("whole/results.csv"), rtol=1e-4
    )
