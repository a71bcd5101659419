"""`qtl.search_models` beside R/qtl's `stepwiseqtl`, each choosing its own size on Case I.

Both work at the markers, where the QTL are, which is the fastest and most accurate setting for
`stepwiseqtl` (Haley-Knott, additive only, up to its default of 10 QTL). Each calibrates its own 5%
penalty on 1,000 permutations. One thread, CPU time from the cross in memory. Our time includes 12
sizes and 100 bootstraps. The study `studies.qtl_model_size` compares the answers.
"""

import subprocess
import tempfile
from pathlib import Path

import pandas as pd

from antloci import qtl
from benchmarks.harness import best_seconds, speed_target
from benchmarks.studies import _qtl_cases as cases

TITLE = "Multi-QTL models: speed"
REPLICATES = 5


def stepwiseqtl(crosses):
    """Yield, for each cross, the seconds of the search and of the calibration, and the loci."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{index}.csv") for index in range(len(crosses))]
        for cross, path in zip(crosses, paths, strict=True):
            cross.to_csv(path)
        output = subprocess.check_output(
            ["Rscript", Path(__file__).with_suffix(".R"), *paths], text=True
        )
    for line in output.splitlines():
        search, calibration, _, *loci = line.split()
        yield (
            float(search),
            float(calibration),
            list(zip(loci[::2], map(float, loci[1::2]), strict=True)),
        )


def our_seconds(cross, **options):
    return best_seconds(lambda: qtl.search_models(cross, "trait", seed=1, threads=1, **options))


def measure():
    rows = []
    for progeny in cases.PROGENY:
        crosses = [cases.simulate("I", progeny, replicate) for replicate in range(REPLICATES)]
        for cross, (search, calibration, _) in zip(crosses, stepwiseqtl(crosses), strict=True):
            ours = our_seconds(cross), our_seconds(cross, penalty=2.55)
            rows.append((progeny, ours[0], search + calibration, ours[1], search))
    columns = [
        "Progeny",
        "ours",
        "stepwiseqtl",
        "ours, penalty given",
        "stepwiseqtl, penalty given",
    ]
    seconds = pd.DataFrame(rows, columns=columns).groupby("Progeny").median()
    for progeny, (ours, theirs, ours_given, theirs_given) in seconds.iterrows():
        job = f"Case I, {progeny} progeny"
        yield speed_target(f"{job}, with calibration", ours, theirs, 20, "stepwiseqtl")
        yield speed_target(f"{job}, penalty given", ours_given, theirs_given, 20, "stepwiseqtl")
