"""`sample_subsets` for 100 ants against NumPy's exponential keys with `argpartition`, on
log-normal weights. CPU time on one thread, the best of 20.
"""

import numpy as np

from antloci.search import sample_subsets
from benchmarks.harness import best_seconds, speed_target

TITLE = "Colony: roulette against NumPy"
ANTS = 100


def compare(size, items, ratio):
    random = np.random.default_rng(1)
    weights = random.lognormal(size=items)

    def with_numpy():
        keys = random.standard_exponential((ANTS, items))
        keys /= weights
        return np.argpartition(keys, size)[:, :size]

    ours = best_seconds(lambda: sample_subsets(weights, size, ANTS, seed=1, threads=1), 20)
    return speed_target(
        f"{size:,} of {items:,}", ours, best_seconds(with_numpy, 20), ratio, "NumPy"
    )


def measure():
    yield compare(10, 15_000, 50)
    yield compare(1455, 29_101, 3)
