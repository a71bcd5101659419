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

import numpy as np
import pandas as pd

from antloci import Genotypes, expression, pedigree, qtl
from antloci.epistasis import simulate
from benchmarks.harness import Target, best_seconds, peak_gigabytes

TITLE = "Commands, from the file to the report"
SCALES = {"Small": 0.1, "Usual": 1, "Ten times": 10}


def case_control(path, snps):
    """Haplotypes in which each allele mostly repeats the one before it, in blocks of ten."""
    random = np.random.default_rng(21)
    alleles = (
        random.random((snps, 2, 2000))
        < random.uniform(0.1, 0.5, snps // 10).repeat(10)[:, None, None]
    )
    for snp in np.flatnonzero(np.arange(snps) % 10):
        np.copyto(alleles[snp], alleles[snp - 1], where=random.random((2, 2000)) < 0.8)
    calls = np.where(random.random((snps, 2000)) < 0.01, -1, alleles.sum(axis=1)).T
    names = pd.DataFrame(
        {"chromosome": "1", "position": 1 + 200_000 * np.arange(snps)},
        [f"rs{n}" for n in range(snps)],
    )
    genotypes = Genotypes.from_calls(
        calls, names, pd.DataFrame(index=[f"id{n}" for n in range(2000)])
    )
    data = simulate.trait_on(genotypes, ["rs3", f"rs{snps - 4}"], 0.17 + simulate.xor(0.2), seed=21)
    return data.genotypes.write_bed(path)


def tumours(path, genes):
    data = expression.simulate.tumours(samples=160, genes=genes, classes=5, scale="counts", seed=21)
    kept = (data.labels != data.labels.iloc[0]) | (np.arange(160) < 50)
    data.expression.assign(label=data.labels)[kept].to_csv(path)
    return path


def herd(folder, animals):
    ped = pedigree.simulate.pedigree(animals, 15, founders=animals // 50, sire_share=0.04, seed=21)
    ped.to_frame().to_csv(folder / "herd.csv", index=False)
    true = pedigree.simulate.genotypes(ped, 500, length=100, seed=21)
    typed = true.take(np.random.default_rng(21).random(len(ped)) < 0.2)
    return folder / "herd.csv", typed.write_bed(folder / "chip.bed")


def cross(path, markers):
    random = np.random.default_rng(21)
    places = pd.DataFrame(
        {
            "chromosome": np.arange(markers) * 10 // markers + 1,
            "position": 100 * random.beta(0.7, 0.7, markers),
        },
        [f"m{n}" for n in range(markers)],
    ).sort_values(["chromosome", "position"])
    loci = [
        qtl.QTL(chromosome, places.query("chromosome == @chromosome")["position"].median(), 0.5)
        for chromosome in (2, 7)
    ]
    simulated = qtl.simulate_cross(places, 400, "f2", loci, missing_rate=0.05, seed=21)
    for number in range(20):
        simulated.phenotypes[f"trait{number}"] = random.normal(size=400)
    simulated.to_csv(path)
    return path


def jobs(folder, scale):
    """Yield each job's name, with its usual size, and its arguments."""
    study = case_control(folder / "study.bed", int(1000 * scale))
    yield "`epistasis`, 1,000 SNPs x 2,000", ["epistasis", study]
    yield "`associate`, the same", ["associate", study]
    yield "`associate --method single-marker`", ["associate", study, "--method", "single-marker"]
    yield "`associate --method sliding-window`", ["associate", study, "--method", "sliding-window"]
    yield "`genn`, the same", ["genn", study]
    yield (
        "`barcodes`, 200 SNPs x 2,000",
        ["barcodes", case_control(folder / "few.bed", int(200 * scale))],
    )
    yield (
        "`genes`, 4,000 genes x 140",
        ["genes", tumours(folder / "genes.csv", int(4000 * scale)), "--label", "label"],
    )
    records, chip = herd(folder, int(5000 * scale))
    yield "`pedigree check`, 5,000 animals", ["pedigree", "check", records]
    yield "`pedigree select`, 5% of them", ["pedigree", "select", records, "--budget", "5%"]
    (folder / "out/results.csv").replace(folder / "plan.csv")
    yield "`pedigree evaluate`, that plan", ["pedigree", "evaluate", records, folder / "plan.csv"]
    yield "`pedigree peel`, 500 linked loci", ["pedigree", "peel", records, chip]
    f2 = cross(folder / "cross.csv", int(300 * scale))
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
