"""How far population structure inflates the tests of SNPs and of sets."""

from dataclasses import dataclass, replace

import numpy as np

from antloci._kernels import search as roulette
from antloci._kernels.base import Context
from antloci.core.types import FloatArray
from antloci.epistasis.ancestry import SAMPLED, is_inflated
from antloci.epistasis.components import spread
from antloci.epistasis.interactions.search import Search


@dataclass(frozen=True)
class Calibration:
    """Evidence (minus the log p-value) for single SNPs and for sets, both picked blindly.

    `is_inflated` means that most SNPs are associated, unlinked ones too.
    """

    snps: FloatArray
    sets: FloatArray
    is_inflated: bool


def calibrate(context: Context, search: Search) -> Calibration:
    scan, n_snps = search.scan, search.scan.genotypes.n_snps
    singles = replace(scan, test="joint").score(context, spread(n_snps, SAMPLED)[:, None])
    count = min(scan.space, SAMPLED // 3 ** (scan.order - 2) // (1 if search.design is None else 8))
    # A fixed seed keeps a full scan's result the same from run to run.
    sets = scan.score(
        context, roulette.sample_subsets(context, np.ones(n_snps), scan.order, count, 0)
    )
    singles = search.refit(context, singles[singles["df"] > 0], "joint")
    by_snp = singles["evidence"].copy()
    inflated = is_inflated(context, search.study, singles["snps"][:, 0], by_snp)
    return Calibration(
        by_snp, search.refit(context, sets[sets["df"] > 0])["evidence"].copy(), inflated
    )
