"""`search.pareto_ranks` beside `moocore.pareto_rank`, on 100,000 points in two objectives.

One thread, the least CPU time of seven runs. The two must give the same fronts.
"""

import moocore
import numpy as np
import pandas as pd

from antloci import search
from benchmarks.harness import best_seconds, speed_target

TITLE = "Pareto ranking"
POINTS = 100_000


def point_sets():
    random = np.random.default_rng(2024)
    uniform, normal = random.random((POINTS, 2)), random.normal(size=(POINTS, 2))
    return {
        "uniform": uniform,
        "near one front": np.column_stack([uniform[:, 0], normal[:, 1] / 100 - uniform[:, 0]]),
        "heavy tails": np.exp(4 * normal),
        "many ties": np.floor(100 * uniform),
    }


def compare(points):
    theirs = moocore.pareto_rank(points)
    if not np.array_equal(search.pareto_ranks(points), theirs - theirs.min()):
        raise AssertionError("The fronts differ from moocore's.")
    return {
        "pareto_ranks": best_seconds(lambda: search.pareto_ranks(points, threads=1), 7),
        "moocore.pareto_rank": best_seconds(lambda: moocore.pareto_rank(points), 7),
        "dominance_count": best_seconds(lambda: search.dominance_count(points, threads=1), 7),
        "pareto_front": best_seconds(lambda: search.pareto_front(points, threads=1), 7),
        "moocore.is_nondominated": best_seconds(lambda: moocore.is_nondominated(points), 7),
    }


def measure():
    seconds = pd.DataFrame({name: compare(points) for name, points in point_sets().items()}).T
    worst = (seconds["moocore.pareto_rank"] / seconds["pareto_ranks"]).idxmin()
    ours, theirs = seconds.loc[worst, ["pareto_ranks", "moocore.pareto_rank"]]
    job = f"Pareto ranking of 100,000 points, on the least favourable set ({worst})"
    yield speed_target(job, ours, theirs, 1, "moocore")
    yield (1000 * seconds).round(1).rename_axis("points (times in ms)").reset_index()
