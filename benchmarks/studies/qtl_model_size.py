"""Case I with 200 progeny and 200 replicates, where each method chooses its own size.

R/qtl's `stepwiseqtl` runs as in `peers.stepwiseqtl`, on the same crosses. It maximises the same
penalised LOD as the default, so the two mostly choose the same model; the differences are given
with their standard errors over the paired replicates. The targets mark the markers of `.best`; the
table also marks the same models at the `centre` of each effect. R/qtl's answers take some six
minutes, and are kept in build/ for later runs.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Memory

from antloci import qtl
from benchmarks.harness import Target
from benchmarks.peers.stepwiseqtl import stepwiseqtl
from benchmarks.studies import _qtl_cases as cases

TITLE = "Multi-QTL models: choosing the size"
PROGENY = 200
BATCH = 10


def their_loci(data, crosses):
    """`data` is the key of the cache: the crosses' calls and traits, without their classes."""
    return [loci for _, _, loci in stepwiseqtl(crosses)]


def kept_loci(crosses):
    memory = Memory(Path(__file__).parents[2] / "build", verbose=0)
    cached = memory.cache(their_loci, ignore=["crosses"])
    for first in range(0, len(crosses), BATCH):
        batch = crosses[first : first + BATCH]
        data = [(each.calls.tolist(), each.phenotypes["trait"].round(9).tolist()) for each in batch]
        yield from cached(data, batch)


def our_effects(cross, method, seed):
    found = qtl.search_models(
        cross, "trait", method=method, bootstraps=0, restarts=1, seed=seed, threads=1
    )
    return found.effects


def measure():
    crosses = [cases.simulate("I", PROGENY, replicate) for replicate in range(cases.REPLICATES)]
    found = {"stepwiseqtl": list(kept_loci(crosses))}
    default, published = (
        [our_effects(cross, method, seed) for seed, cross in enumerate(crosses)]
        for method in ("auto", "published")
    )
    for form, tables, column in (
        ("default", default, "position"),
        ("default, at each `centre`", default, "centre"),
        ("published (knee)", published, "position"),
    ):
        found[form] = [list(zip(each["chromosome"], each[column], strict=True)) for each in tables]
    marks = {name: np.array([cases.mark(loci) for loci in each]) for name, each in found.items()}

    ours, theirs = (marks[name] @ [[1, 0], [0, 1], [0, 1]] for name in ("default", "stepwiseqtl"))
    errors = (ours - theirs).std(axis=0, ddof=1) / np.sqrt(len(ours))
    goals = (("correct loci", "at least stepwiseqtl's", 1), ("false loci", "at most its", -1))
    for (what, goal, sign), a, b, error in zip(
        goals, ours.mean(0), theirs.mean(0), errors, strict=True
    ):
        measured = f"{a:.3f} against {b:.3f} (SE of the difference {error:.3f})"
        yield Target(f"Case I, size chosen: {what}", goal, measured, sign * (a - b) >= 0)
    means = {name: each.mean(axis=0) for name, each in marks.items()}
    table = pd.DataFrame(means, ["Correct", "Linked", "Unlinked"]).T
    yield table.rename_axis("Method").reset_index()
    same = [
        sorted(a) == sorted(b) for a, b in zip(found["default"], found["stepwiseqtl"], strict=True)
    ]
    yield f"The default and `stepwiseqtl` chose the same loci in {sum(same)} of {len(same)}."
