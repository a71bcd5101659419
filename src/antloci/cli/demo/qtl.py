"""The demo's QTL scan: an F2 with two QTL."""

from pathlib import Path

from antloci.cli.demo import Part
from antloci.qtl import QTL, even_map, simulate_cross
from antloci.report.content import Report

LOCI = (QTL("2", 36.0, additive=0.7), QTL("7", 63.0, additive=-0.5, dominance=0.6))
NEAR = 20  # cM


def prepare(folder: Path, seed: int) -> Part:
    path = folder / "cross.csv"
    markers = even_map(12, 100, 10, x=True)
    simulate_cross(markers, 400, "f2", LOCI, missing_rate=0.03, seed=seed).to_csv(path)

    def found(report: Report) -> bool:
        peaks = report.tables["peaks.csv"].set_index("chromosome")["position"].to_dict()
        return all(abs(peaks.get(q.chromosome, -NEAR) - q.position) < NEAR for q in LOCI)

    planted = " and ".join(f"chromosome {q.chromosome} at {q.position:g} cM" for q in LOCI)
    return Part(["qtl", "scan", str(path), "--trait", "trait"], f"QTL on {planted}.", found)
