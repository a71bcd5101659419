"""Test samples classified correctly on each source's own split, by `choose_panel` with the size
left to the method, as the median and range of five seeds. The t filter has as many genes as the
colony beside it. These samples were among those used for tuning, in other splits. gcm_1363 is a
filtered copy of the paper's data with a split of the same sizes, so it cannot be set against the
paper's 90.7%, which was also the best of several cut-offs on the test samples.
"""

import numpy as np
import pandas as pd

from antloci.expression import choose_panel
from benchmarks.studies._expression_data import load

TITLE = "Gene selection: published splits"
SEEDS = 5


def spread(counts):
    return f"{np.median(counts):.0f} ({min(counts):.0f} to {max(counts):.0f})"


def measure():
    rows = []
    for name in ("khan_srbct", "golub", "gcm_1363"):
        values, labels, is_test = load(name)
        for method in ("auto", "published"):
            results = [
                choose_panel(values, labels, method=method, test=is_test, seed=seed, threads=1)
                for seed in range(SEEDS)
            ]
            right = np.array([result.accuracy["accuracy"] for result in results]) * is_test.sum()
            sizes = [len(result.table) for result in results]
            rows.append([name, is_test.sum(), method, spread(sizes), *map(spread, right.T)])
    yield pd.DataFrame(
        rows, columns=["Data", "Test samples", "Method", "Genes", "Correct", "t filter"]
    )
