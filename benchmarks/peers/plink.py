"""`find_interactions` with its defaults, from the bed file to the table, against
`plink1.9 --fast-epistasis boost --threads 1` on the same file: 5,000 unlinked SNPs with allele
frequencies from 0.05 to 0.5, and equal numbers of cases and controls. Times are CPU times on one
thread, the best of three; the permutations run once. Triples are all those of 500 of the SNPs. Two
threads are timed by the clock, on 12,000 SNPs.
"""

import math
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

import antloci
from antloci.epistasis import find_interactions, simulate
from benchmarks.harness import Target, best_seconds, speed_target

TITLE = "Interactions: speed against PLINK"
SNPS = 5000


def write(folder, snps, samples, missing=0.0):
    data = simulate.case_control(0.1, snps, samples // 2, samples // 2, missing=missing, seed=11)
    # PLINK skips SNPs without a chromosome. These lie 2 Mb apart, so none counts as nearby.
    data.genotypes.snps["chromosome"] = (np.arange(snps) * 22 // snps + 1).astype(str)
    data.genotypes.snps["position"] = 1 + np.arange(snps) % 1000 * 2_000_000
    return data.genotypes.write_bed(Path(folder) / f"{snps}-{samples}-{int(100 * missing)}.bed")


def plink_seconds(bed):
    prefix = str(bed.with_suffix(""))
    command = ["plink1.9", "--bfile", prefix, "--fast-epistasis", "boost", "--allow-no-sex"]
    command += ["--threads", "1", "--out", prefix]
    return best_seconds(lambda: subprocess.run(command, check=True, capture_output=True))


def our_seconds(bed, repeats=3, **options):
    return best_seconds(
        lambda: find_interactions(antloci.read_genotypes(bed), seed=1, threads=1, **options),
        repeats,
    )


def measure():
    with tempfile.TemporaryDirectory() as folder:
        bed = write(folder, SNPS, 1000)
        plink = plink_seconds(bed)
        yield speed_target("All pairs, 1,000 samples", our_seconds(bed), plink, 5, "PLINK")
        for job, other in (
            ("All pairs, 4,000 samples", write(folder, SNPS, 4000)),
            ("All pairs, 1% missing calls", write(folder, SNPS, 1000, 0.01)),
        ):
            yield speed_target(job, our_seconds(other), plink_seconds(other), 3, "PLINK")
        for test, ratio in (("joint", 50), ("interaction", 25)):
            ours = our_seconds(bed, 1, test=test, permutations=1000)
            yield speed_target(
                f"1,000 permutations, {test} test", ours, 1000 * plink, ratio, "1,000 PLINK runs"
            )

        rate = math.comb(500, 3) / our_seconds(write(folder, 500, 1000), order=3, test="joint")
        plink_rate = math.comb(SNPS, 2) / plink
        measured = (
            f"{rate / plink_rate:.1f}x ({rate / 1e6:.1f} million against {plink_rate / 1e6:.1f})"
        )
        yield Target(
            "Triples a second, joint test", "2x PLINK's pairs", measured, rate >= 2 * plink_rate
        )

        larger = antloci.read_genotypes(write(folder, 12_000, 1000))
        one, two = (
            best_seconds(lambda n=n: find_interactions(larger, threads=n), clock=time.perf_counter)
            for n in (1, 2)
        )
        yield speed_target("Two threads", two, one, 1.7, "one")
