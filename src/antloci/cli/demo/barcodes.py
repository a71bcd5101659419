"""Two subtypes of a disease, each with its own barcode, in a study of the paper's size."""

from pathlib import Path

import numpy as np

from antloci.cli.demo import Part
from antloci.epistasis import simulate


def prepare(folder: Path, seed: int) -> Part:
    risk = np.full((3,) * 4, 0.05)
    risk[1, :, :, 0] = 0.15
    risk[1, 1, 2, :] = 0.3
    data = simulate.case_control(risk, 23, 5_000, 5_000, seed=seed)
    shared, *others, last = data.causal
    planted = [{shared, *others}, {shared, last}]
    return Part(
        ["barcodes", str(data.genotypes.write_bed(folder / "genotypes.bed"))],
        f"{shared}=AG + {others[0]}=AG + {others[1]}=AA, and {shared}=AG + {last}=GG",
        lambda report: all(snps in map(set, report.table["snps"]) for snps in planted),
    )
