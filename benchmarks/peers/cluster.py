"""The cost of running on Dask: a LocalCluster of two one-thread workers on loopback, against two
threads in one process. Times are by the clock, the best of two.
"""

import time

import joblib
import pandas as pd
from distributed import Client, LocalCluster

from antloci.core.parallel import map_tasks
from antloci.epistasis import find_interactions, simulate
from benchmarks.harness import best_seconds

TITLE = "Clusters: overhead"


def measure():
    genotypes = simulate.case_control(0.1, 1500, seed=1).genotypes
    jobs = {
        "1,000 empty tasks": lambda: list(map_tasks(lambda *_: 0, None, 1000, threads=2)),
        "All pairs of 1,500 SNPs": lambda: find_interactions(genotypes, threads=2),
        "The same with 4,096 permutations": lambda: find_interactions(
            genotypes, permutations=4096, seed=1, threads=2
        ),
    }
    rows = []
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(**options) as cluster, Client(cluster):
        for name, job in jobs.items():
            local = best_seconds(job, 2, time.perf_counter)
            with joblib.parallel_config(backend="dask"):
                rows.append(
                    (name, round(local, 3), round(best_seconds(job, 2, time.perf_counter), 3))
                )
    yield pd.DataFrame(rows, columns=["Job", "Threads (s)", "Dask (s)"])
