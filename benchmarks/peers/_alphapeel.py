"""Run AlphaPeel and antloci on the same simulated herd.

AlphaPeel needs an environment of its own. ALPHAPEEL names its program, unless that is on PATH.
"""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import antloci
from antloci import pedigree
from benchmarks.harness import Target, best_seconds, peak_gigabytes, speed_target

LOCI = 1000
# Runs several jobs in one process, so that only the first, a tiny one, pays for compiling.
DRIVER = """
import json, resource, sys, time
from tinypeel import tinypeel

cycles, records = tinypeel.run_peeling_cycles, []

def timed(*arguments, **options):
    started = time.process_time()
    cycles(*arguments, **options)
    records[-1]["cycles"] = time.process_time() - started

tinypeel.run_peeling_cycles = timed
for job in json.loads(sys.argv[1]):
    records.append({})
    sys.argv, started = ["AlphaPeel", *job], time.process_time()
    tinypeel.main()
    records[-1]["whole"] = time.process_time() - started
    records[-1]["gigabytes"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
print(json.dumps(records))
"""


@dataclass
class Case:
    """A herd in AlphaPeel's formats, which both programs read. Both get the true frequencies."""

    folder: Path
    animals: int
    method: str
    loci: int = LOCI

    def __post_init__(self):
        random, is_linked = np.random.default_rng(self.animals), self.method == "multi"
        self.ped = pedigree.simulate.pedigree(self.animals, seed=11)
        self.frequency = random.uniform(0.05, 0.95, self.loci).round(4)
        true = pedigree.simulate.genotypes(
            self.ped, self.loci, self.frequency, length=100 if is_linked else None, seed=12
        )
        self.truth, calls = true.calls, true.calls.copy()
        if is_linked:
            calls[np.ix_(self.ped.offspring == 0, np.arange(self.loci) % 10 != 0)] = -1
        else:
            calls[random.permutation(self.animals)[self.animals // 20 :]] = -1
        self.hidden, typed = calls < 0, (calls >= 0).any(axis=1)
        self.genotypes = antloci.Genotypes.from_calls(calls, true.snps, true.samples).take(typed)
        self.folder.mkdir()
        plain = {"sep": " ", "header": False}
        self.ped.to_frame().iloc[:, :3].to_csv(
            self.folder / "ped.txt", index=False, na_rep="0", **plain
        )
        rows = pd.DataFrame(np.where(calls < 0, 9, calls), self.ped.ids)[typed]
        rows.to_csv(self.folder / "geno.txt", **plain)
        pd.Series(self.frequency, name="MF_1").to_csv(self.folder / "freq.txt", index=False)
        true.snps.reset_index()[["chromosome", "snp", "position"]].to_csv(
            self.folder / "map.txt", index=False, **plain
        )

    def their_arguments(self):
        files = {
            "ped": "ped.txt",
            "geno": "geno.txt",
            "alt_allele_prob": "freq.txt",
            "out": "theirs",
        }
        pairs = [(f"-{kind}_file", str(self.folder / name)) for kind, name in files.items()]
        return ["-method", self.method, *(word for pair in pairs for word in pair)]

    def our_command(self):
        command = [sys.executable, "-m", "antloci", "pedigree", "peel", "--threads", "1"]
        command += [self.folder / "ped.txt", self.folder / "geno.txt", "--quiet", "--force"]
        command += ["--frequency", self.folder / "freq.txt", "--out", self.folder / "ours"]
        return command + (["--map", self.folder / "map.txt"] if self.method == "multi" else [])

    def r2(self, dosage):
        """About each locus's mean in founders, so that knowing the frequencies earns nothing."""
        centred = [(values - 2 * self.frequency)[self.hidden] for values in (dosage, self.truth)]
        return np.corrcoef(*centred)[0, 1] ** 2

    def compare(self, theirs):
        linked, results = self.method == "multi", []
        seconds = best_seconds(
            lambda: results.append(
                pedigree.peel(self.ped, self.genotypes, self.frequency, threads=1)
            )
        )
        assert results[0].converged
        table = pd.read_csv(self.folder / "theirs.dosage.txt", sep=" ", header=None, index_col=0)
        our_r2 = self.r2(results[0].dosage)
        their_r2 = self.r2(table.rename(index=str).loc[self.ped.ids].to_numpy())
        job = f"{self.animals:,} animals x {self.loci:,} {'linked' if linked else 'unlinked'} loci"
        peer = f"the five cycles of `-method {self.method}`"
        yield speed_target(
            f"Peeling to convergence, {job}", seconds, theirs["cycles"], 10 if linked else 50, peer
        )
        goal, allowed = ("no more than 0.01 below", 0.01) if linked else ("no lower", 0)
        measured = f"{our_r2:.5f} against {their_r2:.5f}"
        yield Target(f"Dosage r², {job}", goal, measured, our_r2 >= their_r2 - allowed)
        peaks = []
        whole = best_seconds(lambda: peaks.append(peak_gigabytes(self.our_command())), 1)
        memory = f"{peaks[0]:.2f} GB against {theirs['gigabytes']:.2f} GB"
        if not linked:
            is_met = peaks[0] <= theirs["gigabytes"] / 4
            yield Target(f"Peak memory of the command, {job}", "a quarter", memory, is_met)
        yield (
            f"From files to files, with our start-up and report but without its compiling, the "
            f"command took {whole:.2g} s against {theirs['whole']:.3g} s"
            + (f", in {memory}." if linked else ".")
        )


def compare(folder, jobs):
    """Yield the targets for each (animals, method). Put the job that needs least memory first."""
    program = os.environ.get("ALPHAPEEL") or shutil.which("AlphaPeel")
    if not program:
        sys.exit(
            "Install alphapeel in an environment of its own, and set ALPHAPEEL to its program."
        )
    methods = dict.fromkeys(method for _, method in jobs)
    warm_up = [Case(Path(folder, method), 100, method, 20) for method in methods]
    cases = [Case(Path(folder, f"{method}{animals}"), animals, method) for animals, method in jobs]
    arguments = json.dumps([case.their_arguments() for case in warm_up + cases])
    python = Path(program).resolve().parent / "python"
    # A child's peak memory starts from its parent's, so a shell does the launching.
    output = subprocess.check_output(
        ["sh", "-c", '"$@"; exit $?', "sh", python, "-c", DRIVER, arguments], text=True
    )
    for case, theirs in zip(
        cases, json.loads(output.splitlines()[-1])[len(warm_up) :], strict=True
    ):
        yield from case.compare(theirs)
