"""Tumours of three types, each with two marker genes."""

from pathlib import Path

from antloci.cli.demo import Part
from antloci.expression.simulate import tumours


def prepare(folder: Path, seed: int) -> Part:
    data = tumours(samples=90, genes=1_000, markers=2, effect=2.5, scale="counts", seed=seed)
    path = folder / "counts.csv"
    data.expression.assign(label=data.labels).to_csv(path)
    markers = data.markers.index
    return Part(
        ["genes", str(path), "--label", "label", "--n-genes", str(len(markers))],
        f"{', '.join(markers)} mark three tumour types among 1,000 genes.",
        # Two types' markers also tell the third, so one of the six may give way to another gene.
        lambda report: report.table["gene"].isin(markers).sum() >= len(markers) - 1,
    )
