"""Genotype probabilities at 1 cM, a Haley-Knott scan and 1,000 permutations, from a cross in
memory, as CPU time on one thread. R/qtl runs `calc.genoprob`, then `scanone` twice. `qtl.scan` runs
with its defaults, which also give an X chromosome its own, larger set of permutations. Pairs are
scanned on a 2 cM grid, probabilities included. The memory is that of a whole process that reads
the cross and scans it.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import antloci
from antloci import qtl
from benchmarks.harness import Target, best_seconds, peak_gigabytes, reference_data, speed_target

TITLE = "QTL scans beside R/qtl"

R_PROGRAM = """
suppressMessages(library(qtl))
a <- commandArgs(TRUE)
invisible(capture.output(x <- read.cross("csv", file=a[1], estimate.map=FALSE)))
x <- subset(x, ind=!is.na(x$pheno[[a[2]]]))
jobs <- list(
  scan=function() {
    y <- calc.genoprob(x, step=1)
    scanone(y, pheno.col=a[2], method="hk")
    scanone(y, pheno.col=a[2], method="hk", n.perm=1000, verbose=FALSE)
  },
  pairs=function() scantwo(calc.genoprob(x, step=2), pheno.col=a[2], method="hk", verbose=FALSE))
cat(min(replicate(as.integer(a[4]), sum(system.time(jobs[[a[3]]]())[1:2]))))
"""


def rqtl_seconds(path, trait, job, repeats):
    program = path.with_name("time.R")
    program.write_text(R_PROGRAM)
    command = ["Rscript", program, path, trait, job, str(repeats)]
    return float(subprocess.run(command, check=True, capture_output=True).stdout)


def measure():
    hyper, listeria = (
        antloci.read_cross(reference_data() / "qtl" / f"{name}.csv")
        for name in ("hyper", "listeria")
    )
    loci = [qtl.QTL(1, 52.5, 0.2, 0.2)]
    paper = qtl.simulate_cross(qtl.even_map(1), 300, "f2", loci, seed=1)
    dense = qtl.even_map(20, 99.6, 0.4)
    large = qtl.simulate_cross(dense, 1000, "f2", loci, missing_rate=0.02, seed=1)
    jobs = [
        ("Scan: hyper", hyper, "bp", "scan", 20, 2),
        ("Scan: listeria", listeria, "T264", "scan", 20, 2),
        ("Scan: the paper's design, an F2 of 300 with 11 markers", paper, "trait", "scan", 20, 5),
        ("Pairs: hyper", hyper, "bp", "pairs", 20, 1),
        ("Scan: F2 of 1,000 with 5,000 markers", large, "trait", "scan", 40, 1),
    ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cross.csv")
        for name, cross, trait, job, ratio, repeats in jobs:
            cross.to_csv(path)
            run = qtl.scan if job == "scan" else qtl.scan_pairs
            ours = best_seconds(lambda r=run, c=cross, t=trait: r(c, t, seed=1, threads=1), 5)
            yield speed_target(name, ours, rqtl_seconds(path, trait, job, repeats), ratio, "R/qtl")
        program = (
            f"import antloci as a; a.qtl.scan(a.read_cross({str(path)!r}), 'trait', threads=1)"
        )
        peak = peak_gigabytes([sys.executable, "-c", program])
        yield Target("Memory for that F2", "under 1 GB", f"{peak:.2f} GB", peak < 1)
