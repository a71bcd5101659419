"""A C program against the library as `meson setup -Dpython=false` builds it, with no BLAS.

Each job runs once, on one thread. Cells give its CPU seconds in C, and in brackets through Python,
which also checks the input and builds tables. The two answers must agree.
"""

import json
import math
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from antloci import epistasis, pedigree, qtl, search
from benchmarks.calls import _data
from benchmarks.harness import SCALES

TITLE = "The C library, at three sizes"
HERE = Path(__file__).resolve()
# These take nearly half of the time to compile.
NOT_CALLED = r"csrc/(epistasis/(association|genn)|qtl/models|expression)/"


def build_host(folder):
    def run(*command):
        subprocess.run(command, check=True, cwd=folder, stdout=subprocess.DEVNULL)

    root = HERE.parents[2]
    run(sys.executable, "-m", "mesonbuild.mesonmain", "setup", ".", root, "-Dpython=false")
    steps = json.loads((folder / "compile_commands.json").read_text())
    objects = [step["output"] for step in steps if not re.search(NOT_CALLED, step["file"])]
    run("ninja", *objects)
    run("ar", "rcs", "library.a", *objects)
    host = HERE.with_suffix(".c")
    run("cc", "-O2", f"-I{root}/csrc/include", host, "library.a", "-fopenmp", "-lm", "-o", "host")
    return folder / "host"


def jobs(scale):
    """Yield a title, the host's job and its arrays, and the same in Python."""
    merit = np.random.default_rng(21).normal(size=int(5000 * scale))
    colony = search.AntColony(len(merit), 20)
    yield (
        "Colony, 20 of 5,000 items",
        ("colony", merit),
        lambda: colony.run(lambda teams: merit[teams].sum(axis=1), 500, seed=1, threads=1).score,
    )

    ped, typed = _data.herd(int(5000 * scale))
    links = ped.sire, ped.dam
    yield (
        "Inbreeding, 5,000 animals",
        ("inbreeding", *links),
        lambda: replace(ped).inbreeding(threads=1).mean(),  # a copy has none cached
    )
    yield (
        "Variance plan, 5% of them",
        ("plan", *links),
        lambda: pedigree.plan_genotyping(ped, 0.05, threads=1).table["gain"].mean(),
    )
    typed = typed.take(snps=np.arange(0, 500, 2))
    herd = "peel", *links, ped.places(typed.samples.index).astype(np.int32), typed.calls
    yield (
        "Peeling, 250 unlinked loci",
        herd,
        lambda: pedigree.peel(ped, typed, map=False, threads=1).frequency.mean(),
    )
    yield (
        "Peeling, 250 linked loci",
        (*herd, typed.snps["centimorgans"].to_numpy()),
        lambda: pedigree.peel(ped, typed, threads=1).frequency.mean(),
    )

    study = _data.case_control(int(500 * scale))
    yield (
        "Pair scan, 500 SNPs x 2,000",
        ("pairs", study.packed, study.samples["status"].to_numpy(np.int8)),
        lambda: (
            epistasis.find_interactions(study, "status", permutations=0, threads=1)
            .table["statistic"]
            .iloc[0]
        ),
    )

    positions = np.sort(np.random.default_rng(21).uniform(0, 100, int(500 * scale)))
    places = pd.DataFrame({"chromosome": "1", "position": positions}).rename("m{}".format)
    cross = qtl.simulate_cross(
        places, 400, "f2", [qtl.QTL("1", 50, 0.5)], missing_rate=0.05, seed=21
    )
    yield (
        "QTL scan, 500 markers x 400, 1,000 permutations",
        ("qtl", cross.calls, positions, cross.phenotypes["trait"].to_numpy()),
        lambda: qtl.scan(cross, "trait", step=0, seed=1, threads=1).table["lod"].max(),
    )


def in_c(host, job, *arrays):
    data = b"".join(np.int64(array.nbytes).tobytes() + array.tobytes() for array in arrays)
    return map(float, subprocess.check_output([host, job], input=data).split())


def measure():
    cells = {}
    for *_, work in jobs(SCALES["Small"]):
        work()  # pays for the imports
    with tempfile.TemporaryDirectory() as folder:
        host = build_host(Path(folder))
        for size, scale in SCALES.items():
            for title, job, work in jobs(scale):
                seconds, answer = in_c(host, *job)
                started = time.process_time()
                expected = work()
                python = time.process_time() - started
                if not math.isclose(answer, expected, rel_tol=1e-6):
                    raise AssertionError(f"{title}: C gives {answer}, and Python {expected}.")
                cells.setdefault(title, {})[size] = f"{seconds:.3f} s ({python:.3f})"
    yield pd.DataFrame.from_dict(cells, "index").rename_axis("Job and usual size").reset_index()
