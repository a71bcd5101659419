"""1,000 picks of the variance plan from simulated pedigrees of ten overlapping generations.

Each size runs once on one thread, in a process of its own. The time includes inbreeding, and the
peak memory includes simulating the pedigree. Near linear is taken as an exponent of at most 1.2.
"""

import math
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import Target, peak_gigabytes

TITLE = "Pedigrees: a plan for a million animals"
JOB = """
import pathlib, sys, time
from antloci.pedigree import plan_genotyping, simulate
ped = simulate.pedigree(int(sys.argv[1]), 10, seed=31)
picks = int(sys.argv[3])
started = time.process_time()
assert len(plan_genotyping(ped, picks, threads=1).ids) == picks
pathlib.Path(sys.argv[2]).write_text(str(time.process_time() - started))
"""


def run(animals, picks=1000):
    with tempfile.TemporaryDirectory() as folder:
        clock = Path(folder, "seconds")
        gigabytes = peak_gigabytes([sys.executable, "-c", JOB, animals, clock, picks])
        return float(clock.read_text()), gigabytes


def measure():
    (small, _), (large, gigabytes) = run(100_000), run(1_000_000)
    job, exponent = "1,000 picks from 1,000,000 animals", math.log10(large / small)
    yield Target(job, "under 2 GB", f"{gigabytes:.2f} GB", gigabytes < 2)
    measured = f"{large:.3g} s against {small:.3g} s: an exponent of {exponent:.2f}"
    yield Target(job, "time near linear from 100,000", measured, exponent <= 1.2)
    seconds, gigabytes = run(1_000_000, 50_000)
    yield f"A budget of 5%, or 50,000 picks, took {seconds:.3g} s and {gigabytes:.2f} GB."
