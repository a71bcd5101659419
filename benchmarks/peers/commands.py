"""Each command with its defaults, from start-up to the finished report, on a small input, a usual
one, and one with ten times as many SNPs, genes, animals or markers. The data are simulated with
what real data have: linked SNPs, missing calls, one case to three controls, unequal classes, a deep
inbred pedigree, and uneven maps. Cells give seconds by the clock on every core, and peak memory.
`epistasis` and `genn` test every pair, so their work grows as the square; that of `associate` does
up to its limit of 5 million pairs, which it tests again on each of 100 permutations.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from benchmarks.calls import _data
from benchmarks.harness import SCALES, Target, best_seconds, peak_gigabytes

TITLE = "Commands, from the file to the report"


def jobs(folder, scale):
    """Yield each job's name, with its usual size, and its arguments."""
    study = _data.case_control(int(1000 * scale)).write_bed(folder / "study.bed")
    yield "`epistasis`, 1,000 SNPs x 2,000", ["epistasis", study]
    yield "`associate`, the same", ["associate", study]
    yield "`associate --method single-marker`", ["associate", study, "--method", "single-marker"]
    yield "`associate --method sliding-window`", ["associate", study, "--method", "sliding-window"]
    yield "`genn`, the same", ["genn", study]
    few = _data.case_control(int(200 * scale)).write_bed(folder / "few.bed")
    yield "`barcodes`, 200 SNPs x 2,000", ["barcodes", few]
    counts, labels = _data.tumours(int(4000 * scale))
    counts.assign(label=labels).to_csv(folder / "genes.csv")
    yield "`genes`, 4,000 genes x 140", ["genes", folder / "genes.csv", "--label", "label"]
    ped, typed = _data.herd(int(5000 * scale))
    records, chip = folder / "herd.csv", typed.write_bed(folder / "chip.bed")
    ped.to_frame().to_csv(records, index=False)
    yield "`pedigree check`, 5,000 animals", ["pedigree", "check", records]
    yield "`pedigree select`, 5% of them", ["pedigree", "select", records, "--budget", "5%"]
    (folder / "out/results.csv").replace(folder / "plan.csv")
    yield "`pedigree evaluate`, that plan", ["pedigree", "evaluate", records, folder / "plan.csv"]
    yield "`pedigree peel`, 500 linked loci", ["pedigree", "peel", records, chip]
    f2 = folder / "cross.csv"
    _data.cross(int(300 * scale)).to_csv(f2)
    traits = [word for number in range(20) for word in ("--trait", f"trait{number}")]
    yield "`qtl scan`, 300 markers x 400", ["qtl", "scan", f2, "--trait", "trait"]
    yield "`qtl scan`, 20 traits", ["qtl", "scan", f2, *traits]
    yield "`qtl pairs`, the same cross", ["qtl", "pairs", f2, "--trait", "trait"]
    yield "`qtl models`, the same cross", ["qtl", "models", f2, "--trait", "trait"]
    share = {0.1: 0.3, 1: 0.1, 10: 0.01}[scale]
    yield "`qtl design`, a QTL of 30%, 10%, 1%", ["qtl", "design", "--variance-explained", share]


def run(*arguments):
    started = time.perf_counter()
    peak = peak_gigabytes([sys.executable, "-m", "antloci", *arguments])
    return time.perf_counter() - started, peak


def start_up(*arguments):
    command = [sys.executable, *arguments]
    return best_seconds(
        lambda: subprocess.run(command, capture_output=True, check=True), 10, time.perf_counter
    )


def measure():
    ours, numpy = start_up("-m", "antloci", "--help"), start_up("-c", "import numpy")
    measured = f"{ours / numpy:.1f}x ({ours:.3f} s against {numpy:.3f} s)"
    yield Target("`antloci --help`", "at most 2x `import numpy`", measured, ours <= 2 * numpy)
    cells = {}
    with tempfile.TemporaryDirectory() as name:
        seconds, _ = run("demo", "--out", f"{name}/demo")
        yield Target("`antloci demo`", "under 30 s", f"{seconds:.1f} s", seconds < 30)
        for size, scale in SCALES.items():
            for job, arguments in jobs(Path(name), scale):
                seconds, peak = run(
                    *arguments, "--out", f"{name}/out", "--force", "--quiet", "--seed", 1
                )
                cells.setdefault(job, {})[size] = f"{seconds:.1f} s, {peak:.2f} GB"
                print(size, job, cells[job][size], file=sys.stderr)
    yield pd.DataFrame.from_dict(cells, "index").rename_axis("Command and usual size").reset_index()
