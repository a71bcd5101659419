"""Two SNPs among 300, with a risk only when they carry two counted alleles between them."""

from pathlib import Path

from antloci.cli.demo import Part
from antloci.epistasis import simulate


def prepare(folder: Path, seed: int) -> Part:
    data = simulate.case_control(simulate.zz(), 300, seed=seed)
    path = folder / "genotypes.bed"
    data.genotypes.write_bed(path)
    return Part(
        ["genn", str(path), "--folds", "5"],
        f"{data.causal[0]} x {data.causal[1]}, among 300 SNPs; neither has an effect alone",
        lambda report: set(report.table.query("in_network")["snp"]) == set(data.causal),
    )
