"""The demo's herd, in which a few sires have most of the offspring."""

from pathlib import Path

import numpy as np

from antloci.cli.demo import Part
from antloci.pedigree import simulate
from antloci.report.content import Report

KEY_SIRES = 5


def prepare(folder: Path, seed: int) -> Part:
    ped = simulate.pedigree(2000, sire_spread=1.5, seed=seed)
    path = folder / "pedigree.csv"
    ped.to_frame().to_csv(path, index=False)
    sires = ped.ids[np.argsort(-ped.offspring, kind="stable")[:KEY_SIRES]]

    def found(report: Report) -> bool:
        by_method = report.tables["comparison.csv"].groupby("method")["dosage_r2"].max()
        return bool(
            sires.isin(report.table["id"]).all() and by_method["variance"] > by_method["random"]
        )

    return Part(
        ["pedigree", "select", str(path), "--budget", "5%"],
        f"{len(ped):,} animals whose busiest sires are {', '.join(sires)}. A plan should hold "
        "them, and beat a random choice.",
        found,
    )
