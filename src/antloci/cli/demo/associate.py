"""Among 400 linked SNPs, two that raise the risk only together."""

from pathlib import Path

import numpy as np
import pandas as pd

from antloci.cli.demo import Part
from antloci.core.seeds import stream
from antloci.data.genotypes import Genotypes
from antloci.epistasis import ld_r2, simulate

SAMPLES, CHROMOSOMES, SNPS_EACH = 1_000, 4, 100
SWITCH = 0.04  # the chance that a haplotype's allele differs from its last


def prepare(folder: Path, seed: int) -> Part:
    random = stream(seed)
    switches = random.random((SAMPLES, CHROMOSOMES, SNPS_EACH, 2)) < SWITCH
    switches[:, :, 0] = random.random((SAMPLES, CHROMOSOMES, 2)) < 0.5
    calls = np.logical_xor.accumulate(switches, axis=2).sum(axis=3).reshape(SAMPLES, -1)
    chromosome, number = np.divmod(np.arange(calls.shape[1]), SNPS_EACH)
    snps = pd.DataFrame(
        {"chromosome": (chromosome + 1).astype(str), "position": 1_000_000 + 5_000 * number},
        index=[f"snp{snp + 1}" for snp in range(calls.shape[1])],
    ).assign(counted_allele="A", other_allele="G")
    causal = ["snp60", "snp240"]
    risk = 0.3 + simulate.xor(0.3)
    genotypes = simulate.trait_on(
        Genotypes.from_calls(calls, snps), causal, risk, seed=seed
    ).genotypes
    proxies = ld_r2(genotypes, causal, snps.index) > 0.5

    def tags_both(hits: pd.Series) -> bool:
        return bool(proxies[hits].any(axis=1).all())

    return Part(
        ["associate", str(genotypes.write_bed(folder / "genotypes.bed"))],
        f"{causal[0]} and {causal[1]}, among 400 linked SNPs; neither has an effect alone",
        lambda report: tags_both(report.table.query("p_adjusted < 0.05")["snp"]),
    )
