"""A real Dask cluster on loopback."""

import os
import signal
import sys
import threading
import time

import joblib
import pandas as pd
import pytest

from antloci import epistasis, expression, pedigree, qtl
from antloci.core.parallel import map_tasks
from antloci.epistasis import find_interactions, simulate
from antloci.epistasis.interactions import search

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        yield client


def tasks_run(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_each_worker_gets_the_data_once(client):
    class Stamped:
        """Gets a new stamp whenever it is unpickled."""

        def __reduce__(self):
            return os.urandom, (8,)

    def task(stamp, index, context):
        time.sleep(0.05)
        return os.getpid(), stamp

    with joblib.parallel_config(backend="dask"):
        seen = set(map_tasks(task, Stamped(), 20, threads=1))
    assert len(seen) == len({process for process, _ in seen}) == 2


def case_control():
    return simulate.case_control(simulate.xor(), 12, 100, 100, seed=1).genotypes


def cross():
    return qtl.simulate_cross(qtl.even_map(2, 50, 10), 80, "f2", [qtl.QTL(1, 20)], seed=1)


def peeled():
    herd = pedigree.simulate.pedigree(200, seed=1)
    typed = pedigree.simulate.genotypes(herd, 40, length=50, chromosomes=2, seed=1).take(
        herd.offspring > 0
    )
    return pedigree.peel(herd, typed)


def panel():
    data = expression.simulate.tumours(samples=40, genes=50, classes=2, seed=1)
    return expression.choose_panel(data.expression, data.labels, n_genes=3, seed=1)


ANALYSES = {
    "ants": lambda: find_interactions(
        case_control(), order=3, method="ants", permutations=2, seed=1
    ),
    "association": lambda: epistasis.colony_association(
        case_control(), "status", permutations=3, seed=1
    ),
    "barcodes": lambda: epistasis.find_barcodes(
        case_control(), "status", 2, permutations=3, seed=1
    ),
    "network folds": lambda: epistasis.evolve_network(
        case_control(), folds=2, generations=2, seed=1
    ),
    "gene folds": panel,
    "blocks of loci": peeled,
    "traits": lambda: qtl.scan(cross(), "trait", permutations=50, seed=1),
    "pairs": lambda: qtl.scan_pairs(cross(), "trait", step=10, permutations=20, seed=1),
    "models": lambda: qtl.search_models(cross(), "trait", max_terms=3, bootstraps=4, seed=1),
    "design replicates": lambda: qtl.simulate_design(100, 20, 0.5, 0.5, 0.25, replicates=6, seed=1),
}


@pytest.mark.parametrize("name", ANALYSES)
def test_every_field_gives_the_serial_result_on_a_cluster(client, name):
    serial, before = ANALYSES[name](), tasks_run(client)
    with joblib.parallel_config(backend="dask"):
        spread = ANALYSES[name]()
    assert tasks_run(client) > before
    pd.testing.assert_frame_equal(serial.table, spread.table, check_exact=True)
    assert serial.summary() == spread.summary()


def test_command_runs_on_a_cluster_with_the_same_result(client, antloci_command, tmp_path):
    path = simulate.case_control(0.1, 60, seed=1).genotypes.write_bed(tmp_path / "study.bed")
    arguments = ["epistasis", path, "--permutations", 1100, "--seed", 1]
    antloci_command(*arguments, "--out", tmp_path / "here")
    before = tasks_run(client)
    antloci_command(*arguments, "--out", tmp_path / "there", "--cluster", client.scheduler.address)
    assert tasks_run(client) >= before + 3
    assert (tmp_path / "here/results.csv").read_text() == (
        tmp_path / "there/results.csv"
    ).read_text()


def test_a_cluster_without_dask_says_what_to_install(antloci_command, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = antloci_command(
        "epistasis", "x.bed", "--cluster", "127.0.0.1:1", "--out", tmp_path, exit_code=2
    )
    assert '"cluster" extra' in result.output


def test_results_are_the_same_when_a_worker_is_killed_midway(client, monkeypatch):
    monkeypatch.setattr(search, "WORK_PER_PART", 5e8)
    genotypes = simulate.case_control(0.1, 600, seed=1).genotypes
    serial = find_interactions(genotypes, permutations=500, seed=1, threads=1)
    victim, before, killed_after = min(client.run(os.getpid).values()), tasks_run(client), []

    def kill_midway():
        while (done := tasks_run(client) - before) < 6:
            time.sleep(0.01)
        os.kill(victim, signal.SIGKILL)
        killed_after.append(done)

    threading.Thread(target=kill_midway, daemon=True).start()
    with joblib.parallel_config(backend="dask"):
        spread = find_interactions(genotypes, permutations=500, seed=1)
    assert killed_after[0] < 40
    pd.testing.assert_frame_equal(serial.table, spread.table, check_exact=True)
