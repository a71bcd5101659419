"""Two SNPs among 1,000 that act only together."""

from pathlib import Path

from antloci.cli.demo import Part
from antloci.epistasis import simulate


def prepare(folder: Path, seed: int) -> Part:
    data = simulate.case_control(
        [[0.1, 0.25, 0.1], [0.25, 0.1, 0.25], [0.1, 0.25, 0.1]], 1000, seed=seed
    )
    path = folder / "genotypes.bed"
    data.genotypes.write_bed(path)
    return Part(
        ["epistasis", str(path), "--permutations", "250"],
        f"{data.causal[0]} x {data.causal[1]}, among 1,000 SNPs; neither has an effect alone",
        lambda report: set(report.table.loc[0, ["snp_1", "snp_2"]]) == set(data.causal),
    )
