"""How far the folds agree on each SNP."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from antloci._kernels.base import Context
from antloci.data.genotypes import Genotypes
from antloci.epistasis.linkage import Correlations

PROXY_R2 = 0.5


def agreement_table(
    genotypes: Genotypes, in_network: Sequence[Hashable], by_fold: Sequence[Sequence[Hashable]]
) -> pd.DataFrame:
    """Return a row for each SNP of the final network or of a fold's.

    Chance decides which of several linked SNPs a fold takes, so `with_proxies` counts them as one.
    """
    names = list(dict.fromkeys(snp for snps in (in_network, *by_fold) for snp in snps))
    chosen = np.array([[name in snps for name in names] for snps in by_fold], bool)
    alike = np.eye(len(names), dtype=bool)
    if len(names) > 1:
        some = genotypes.take(snps=genotypes.snps.index.get_indexer(pd.Index(names)))
        every = np.arange(len(names))
        alike |= Correlations(Context(), some).between(every, every) ** 2 >= PROXY_R2
    table = pd.DataFrame(
        {
            "snp": pd.Series(names, dtype=object),
            "in_network": np.array([name in in_network for name in names], bool),
            "folds": chosen.sum(axis=0),
            "agreement": chosen.mean(axis=0),
            "with_proxies": (chosen @ alike).mean(axis=0),
        }
    )
    return table.sort_values(["in_network", "folds"], ascending=False, ignore_index=True)
