"""The 162 scenarios of the Haley-Knott power study: an F2 with 11 markers on one chromosome,
scanned at 1 cM, with a 5% threshold from 1,000 permutations. They are set beside its tables,
which come from 100 replicates a scenario and so carry up to 5 points of sampling error in power.
The 5-10-6-4 network is then trained on 112 of our scenarios and tested on the other 50, over ten
random splits.
"""

import itertools
import time

import numpy as np

from antloci import qtl
from benchmarks.harness import Target

TITLE = "QTL experiment design"
REPLICATES = 400

FACTORS = ([300, 600, 900], [5, 10], [0.2, 0.5, 0.8], [0.25, 0.5, 0.75], [0, 0.25, 0.5])
# Table 2: a row for each offset; across, individuals, then additive share, then spacing.
POWER = [
    [49, 49, 51, 34, 60, 45, 85, 88, 81, 65, 83, 86, 98, 96, 96, 94, 98, 98],
    [54, 46, 51, 34, 53, 40, 86, 73, 76, 65, 88, 78, 97, 95, 92, 87, 98, 95],
    [51, 44, 38, 40, 55, 45, 90, 72, 80, 63, 90, 81, 97, 91, 92, 89, 94, 95],
]
# Tables 3, 5 and 6: a row for each spacing; across, individuals, then the QTL's SD.
PRECISION = {
    ("Table 3", "position_sd"): [
        [9.43, 3.45, 1.30, 6.74, 1.56, 0.91, 6.11, 1.03, 0.74],
        [14.70, 4.14, 1.84, 8.99, 1.92, 1.13, 7.28, 1.49, 0.95],
    ],
    ("Table 5", "additive_sd"): [
        [0.0834, 0.0866, 0.0828, 0.0593, 0.0577, 0.0584, 0.0479, 0.0477, 0.0480],
        [0.0894, 0.0890, 0.0847, 0.0580, 0.0633, 0.0593, 0.0485, 0.0490, 0.0478],
    ],
    ("Table 6", "dominance_sd"): [
        [0.1349, 0.1248, 0.1242, 0.0912, 0.0802, 0.0872, 0.0716, 0.0689, 0.0704],
        [0.1566, 0.1289, 0.1227, 0.0888, 0.0853, 0.0888, 0.0726, 0.0762, 0.0708],
    ],
}
R2 = {"power": 0.96, "position_sd": 0.93, "additive_sd": 0.83, "dominance_sd": 0.86}
TABLE_1 = (
    range(300, 901, 50),
    range(5, 11),
    np.linspace(0.2, 0.8, 7),
    np.linspace(0.25, 0.75, 6),
    np.linspace(0, 0.5, 11),
)


def measure():
    started = time.process_time()
    study = qtl.simulate_design(*FACTORS, replicates=REPLICATES, seed=1, threads=1)
    seconds, table = time.process_time() - started, study.table

    order = ["qtl_offset", "individuals", "additive_share", "spacing"]
    power = 100 * table[table["qtl_sd"] == 0.2].sort_values(order)["power"]
    error = np.sqrt(np.mean((power - list(itertools.chain(*POWER))) ** 2))
    yield Target("Power, against Table 2", "within 6 points RMS", f"{error:.1f}", error <= 6)
    means = table.groupby(["spacing", "individuals", "qtl_sd"]).mean()
    for (name, column), theirs in PRECISION.items():
        error = np.abs(means[column] / np.ravel(theirs) - 1).mean()
        yield Target(f"{column}, against {name}", "within 10%", f"{error:.1%}", error <= 0.1)

    surrogate = qtl.DesignSurrogate(seed=1)
    scores = surrogate.evaluate(study)
    for output, goal in R2.items():
        r2 = scores.loc[output, "r2"]
        job = f"The surrogate's test R2 for {output}, from {REPLICATES} replicates"
        yield Target(job, f"{goal}", f"{r2:.3f}", r2 >= goal)
    yield scores.reset_index()
    predicted = surrogate.fit(study).predict(*TABLE_1)
    yield (
        f"The study took {seconds:.0f} s on one thread. Over the {len(predicted):,} scenarios of "
        f"the paper's Table 1, predicted power runs from {predicted['power'].min():.2f} to "
        f"{predicted['power'].max():.2f}."
    )
