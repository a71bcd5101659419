"""The demo of multi-QTL models."""

from pathlib import Path

from antloci.cli.demo import Part
from antloci.qtl.simulate import QTL, Epistasis, even_map, simulate_cross
from antloci.report.content import Report

PLANTED = ("D1M2", "D1M4", "D2M3", ("D3M2", "D5M4"))


def prepare(folder: Path, seed: int) -> Part:
    loci = [QTL(1, 20, 1.5), QTL(1, 60, -1.5), QTL(2, 40, 1.2), QTL(3, 20), QTL(5, 60)]
    markers = even_map(5, 100, 20)
    cross = simulate_cross(markers, 400, "backcross", loci, [Epistasis(3, 4, 2.5)], seed=seed)
    cross.to_csv(folder / "cross.csv")

    def found(report: Report) -> bool:
        return set(PLANTED) <= set(report.tables["effects.csv"]["term"])

    return Part(
        ["qtl", "models", str(folder / "cross.csv"), "--trait", "trait", "--epistasis"],
        "D1M2 and D1M4 with opposite effects, D2M3, and D3M2 x D5M4, which act only together.",
        found,
    )
