"""The peak resident memory of `antloci epistasis`, from a bed file to the report, on every core."""

import sys
import tempfile
import time

from benchmarks.harness import Target, peak_gigabytes
from benchmarks.peers.plink import write

TITLE = "Interactions: memory"


def measure():
    with tempfile.TemporaryDirectory() as folder:
        bed = write(folder, 100_000, 4000)
        started = time.perf_counter()
        peak = peak_gigabytes(
            [sys.executable, "-m", "antloci", "epistasis", bed, "--out", f"{folder}/out"]
        )
        measured = f"{peak:.2f} GB, in {time.perf_counter() - started:.0f} s"
        yield Target("All pairs of 100,000 SNPs x 4,000 samples", "under 1 GB", measured, peak < 1)
