"""Sets of SNPs and barcodes scored, beside NumPy; and single markers, beside PLINK.

A set's score is the published colony's accuracy, on random pairs among 1,000 SNPs of 1,000 samples.
NumPy gets a contiguous row for each SNP, and does one `bincount` a set. A barcode's score is its
count of cases and of controls, on 23 SNPs and 10,000 samples; NumPy ANDs a comparison for each SNP,
and counts. Listed barcodes are random, of length 1 to 6. A search's figure is its whole time over
the sets or barcodes that it covers, one thread; the barcode search is on null data, where it prunes
least. Both sides must give the same scores.
"""

import math
import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from antloci import Genotypes, epistasis, read_genotypes
from antloci._kernels import association as kernels
from antloci._kernels.barcodes import Barcodes
from antloci._kernels.base import Context
from antloci.epistasis import simulate
from antloci.epistasis.association.alleles import chromosome_copies
from antloci.epistasis.association.outcome import Outcome
from benchmarks.harness import best_seconds, speed_target

TITLE = "Association and barcodes: speed"
OURS, THEIRS = 200_000, 3_000


def numpy_accuracy(rows, status, snps, levels):
    cells = status
    for snp in snps:
        cells = cells * levels + rows[snp]
    table = np.bincount(cells, minlength=2 * levels ** len(snps)).reshape(2, -1)
    kept = table[:, table.sum(axis=0) >= 2]
    return kept.max(axis=0).sum() / kept.sum()


def numpy_carriers(rows, is_case, barcode):
    mask = rows[barcode[0][0]] == barcode[0][1]
    for snp, copies in barcode[1:]:
        mask &= rows[snp] == copies
    cases = np.count_nonzero(mask & is_case)
    return cases, np.count_nonzero(mask) - cases


def set_targets(random):
    haplotypes = random.random((1000, 1000, 2)) < random.uniform(0.1, 0.5, (1000, 1))
    data, status = Genotypes.from_haplotypes(haplotypes), (np.arange(1000) % 2).astype(np.int8)
    first = random.integers(1000, size=OURS)
    sets = np.column_stack([first, (first + random.integers(1, 1000, OURS)) % 1000]).astype("i4")
    listed = sets[:THEIRS].tolist()
    for coding, coded, levels in (("genotype", data, 3), ("haplotype", chromosome_copies(data), 2)):
        labels, rows = np.resize(status, len(coded)), coded.block(slice(None))
        scorer = kernels.Accuracy(Context(), coded, labels.astype(np.int32), 2)

        def by_numpy(rows=rows, labels=labels, levels=levels):
            return [numpy_accuracy(rows, labels, snps, levels) for snps in listed]

        def search(coding=coding):
            epistasis.colony_association(data, status, 2, coding, 19, seed=1, threads=1)

        np.testing.assert_allclose(scorer.score(sets[:THEIRS]), by_numpy())
        theirs = best_seconds(by_numpy, 7) / THEIRS
        ours = best_seconds(lambda scorer=scorer: scorer.score(sets), 7) / OURS
        yield speed_target(f"A {coding} set, from a list", ours, theirs, 100, "NumPy")
        ours = best_seconds(search) / (20 * math.comb(1000, 2))
        yield speed_target(f"A {coding} set, in the default colony", ours, theirs, 100, "NumPy")


def barcode_targets(random):
    data = simulate.case_control(0.1, 23, 5000, 5000, noise_frequency=(0.1, 0.5), seed=1)
    status, rows = data.status.to_numpy(np.int8), data.genotypes.block(slice(None))
    snps = random.random((OURS, 23)).argsort(axis=1)[:, :6]
    items = (3 * snps + random.integers(3, size=snps.shape)).astype(np.int32)
    items[np.arange(6) >= random.integers(1, 7, (OURS, 1))] = -1
    listed = [[divmod(item, 3) for item in row if item >= 0] for row in items[:THEIRS].tolist()]
    outcome = Outcome(status, np.zeros(len(status), np.uint8), 0.5, 0.0)
    counter = Barcodes(Context(), data.genotypes, outcome, outcome, 6, 1, len(status))
    is_case = status == 1

    def by_numpy():
        return [numpy_carriers(rows, is_case, barcode) for barcode in listed]

    assert counter.count(items[:THEIRS])[["cases", "controls"]].tolist() == by_numpy()
    theirs = best_seconds(by_numpy, 7) / THEIRS
    ours = best_seconds(lambda: counter.count(items), 7) / OURS
    yield speed_target("A barcode, from a list", ours, theirs, 100, "NumPy")
    whole = best_seconds(lambda: epistasis.find_barcodes(data.genotypes, "status", threads=1))
    space = sum(math.comb(23, length) * 3**length for length in range(1, 7))
    yield speed_target("A barcode, in the exhaustive search", whole / space, theirs, 100, "NumPy")


def beside_plink(random):
    """Seconds from the bed file to the table, for 20,000 SNPs and 4,000 samples."""
    data = simulate.case_control(0.1, 20_000, 2000, 2000, missing=0.01, seed=1).genotypes
    data = replace(data, snps=data.snps.assign(chromosome="1", position=np.arange(20_000) + 1))
    covariates = pd.DataFrame(random.normal(size=(4000, 4)), data.samples.index)
    with tempfile.TemporaryDirectory() as folder:
        bed = data.write_bed(Path(folder) / "data.bed")
        ids = pd.read_csv(bed.with_suffix(".fam"), sep=r"\s+", header=None).iloc[:, :2]
        table = pd.concat([ids, covariates.reset_index(drop=True)], axis=1)
        table.to_csv(Path(folder) / "covariates", sep=" ", header=False, index=False)
        jobs = {
            "Odds ratios": ("--logistic", {}),
            "Odds ratios, 4 covariates": (
                "--logistic hide-covar --covar covariates",
                {"covariates": covariates},
            ),
            "1,000 permutations": ("--model trend mperm=1000", {"permutations": 1000}),
        }
        for job, (flags, options) in jobs.items():
            command = f"plink1.9 --bfile data --allow-no-sex --threads 1 --memory 1000 {flags}"

            def theirs(command=command):
                subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)

            def ours(options=options):
                epistasis.single_marker(
                    read_genotypes(bed), "status", "additive", threads=1, **options
                )

            yield {
                "single_marker, 20,000 SNPs x 4,000 samples": job,
                "antloci (s)": best_seconds(ours, 2),
                "PLINK 1.9 (s)": best_seconds(theirs, 1),
            }


def measure():
    random = np.random.default_rng(1)
    yield from set_targets(random)
    yield from barcode_targets(random)
    if shutil.which("plink1.9"):
        yield pd.DataFrame(beside_plink(random))
