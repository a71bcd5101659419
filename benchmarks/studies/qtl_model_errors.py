"""How often `search_models` chooses any term for a trait without QTL, at alpha 0.05.

Each row has 400 simulated crosses of 150 on five chromosomes, with 199 permutations. A rate of 5%
gives 2.9% to 7.3% in 95 of 100 such rows.
"""

import numpy as np
import pandas as pd

from antloci import qtl
from benchmarks.harness import Target

TITLE = "Multi-QTL models: traits without QTL"
REPLICATES = 400
INDIVIDUALS = 150


def null_cross(seed, kind="backcross", x=False):
    markers = qtl.even_map(5, 60, 10, x=x)
    return qtl.simulate_cross(markers, INDIVIDUALS, kind, reverse_share=0.5, seed=7000 + seed)


def normal(seed):
    return null_cross(seed), "trait"


def skewed(seed):
    cross = null_cross(seed)
    return cross, np.exp(cross.phenotypes["trait"])


def extremes_only(seed):
    cross = null_cross(seed)
    middle = cross.phenotypes["trait"].rank(pct=True).between(0.2, 0.8).to_numpy()
    cross.calls[middle, 7:] = -1
    return cross, "trait"


def dimorphic(seed):
    cross = null_cross(seed, "f2", x=True)
    return cross, cross.phenotypes["trait"] + cross.x_groups


SCENARIOS = {
    "normal": normal,
    "log-normal": skewed,
    "four chromosomes typed only in the extremes": extremes_only,
    "F2 with an X, and means that differ by sex and direction": dimorphic,
}


def rate(make, epistasis):
    options = {"permutations": 199, "bootstraps": 0, "threads": 1}
    sizes = [
        qtl.search_models(*make(seed), epistasis, seed=seed, **options).best["size"]
        for seed in range(REPLICATES)
    ]
    return np.count_nonzero(sizes) / REPLICATES


def measure():
    rates = pd.DataFrame(
        {
            column: {name: rate(make, epistasis) for name, make in SCENARIOS.items()}
            for column, epistasis in (("Markers only", False), ("With epistasis", True))
        }
    )
    for column, value in rates.loc["normal"].items():
        job = f"Normal null traits that get a term: {column.lower()}"
        yield Target(job, "about 5%", f"{value:.1%}", 0.029 <= value <= 0.073)
    yield rates.map("{:.1%}".format).rename_axis("Trait").reset_index()
