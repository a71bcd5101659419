import json

import numpy as np
import pandas as pd
import pytest

from antloci import read_genotypes
from antloci.pedigree import peel, plan_genotyping, simulate


@pytest.fixture
def herd(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ped = simulate.pedigree(200, seed=1)
    ped.to_frame().to_csv("herd.csv", index=False)
    simulate.genotypes(ped, 40, length=50, seed=2).take(ped.offspring > 0).write_bed("chip")
    return ped


def results(folder, name="results.csv"):
    return pd.read_csv(f"{folder}/{name}", dtype={"id": str})


def test_select_gives_the_librarys_plan_and_evaluate_takes_it(herd, antloci_command, tmp_path):
    costs = pd.Series(np.arange(150) % 3 + 1, herd.ids[50:], name="cost")
    costs.to_csv("costs.csv")
    (tmp_path / "done.txt").write_text("51\n52\n")
    lists = "--candidates costs.csv --costs costs.csv --genotyped done.txt"
    antloci_command(*f"pedigree select herd.csv --budget 20 {lists} --out plan --seed 1".split())
    plan = plan_genotyping(herd, 20, candidates=costs.index, genotyped=["51", "52"], costs=costs)
    assert results("plan")["id"].tolist() == plan.ids.tolist()
    command = "pedigree evaluate herd.csv plan/results.csv --genotyped done.txt --loci 256 --seed 1"
    antloci_command(*command.split())
    measured = json.loads((tmp_path / "results/run.json").read_text())["measures"]
    assert measured["akp"] == pytest.approx(results("plan", "comparison.csv")["akp"][0])


def test_peel_writes_the_librarys_dosages(herd, antloci_command):
    antloci_command("pedigree", "peel", "herd.csv", "chip.bed")
    expected = peel(herd, read_genotypes("chip.bed"))
    assert (
        np.abs(results("results", "dosages.csv")[herd.ids].T - expected.dosage).max().max() < 6e-4
    )
    assert results("results", "loci.csv")["linked"].all()


def test_check_refuses_a_loop_and_lists_its_repair(antloci_command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "p.csv").write_text("id,sire,dam\n=1+1,<b>,0\n<b>,=1+1,0\nc,<b>,0\n")
    (tmp_path / "g.csv").write_text("id,rs1,rs2\n<b>,0,1\nc,2,1\n")
    assert "--repair" in antloci_command("pedigree", "check", "p.csv", exit_code=2).output
    antloci_command("pedigree", "check", "p.csv", "--repair", "--genotypes", "g.csv")
    assert results("results", "problems.csv")["kind"].tolist() == ["loop"]
    assert results("results", "conflicts.csv")["locus"].tolist() == ["rs1"]
    assert "<b>" not in (tmp_path / "results/report.html").read_text()
    antloci_command("pedigree", "peel", "p.csv", "g.csv", "--repair", "--out", "peeled")
    assert "'=1+1" in results("peeled", "dosages.csv").columns


def test_the_demo_finds_its_sires(antloci_command, tmp_path):
    assert "Found" in antloci_command("demo", "pedigree", "--out", tmp_path).output
