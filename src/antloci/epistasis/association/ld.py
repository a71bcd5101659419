"""Linkage disequilibrium."""

import numpy as np
import pandas as pd

from antloci.core.checks import check_flag, check_memory
from antloci.core.threads import kernel_context
from antloci.data.genotypes import GenotypeData, as_genotypes
from antloci.epistasis.association.alleles import SnpNames, chromosome_copies, snp_numbers
from antloci.epistasis.linkage import Correlations


def ld_r2(
    genotypes: GenotypeData,
    snps: SnpNames | None = None,
    others: SnpNames | None = None,
    *,
    phased: bool = False,
    threads: int | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Return r2 between SNPs, over the samples that have both calls; NaN if one does not vary.

    Parameters
    ----------
    snps, others
        The SNPs of the rows, and of the columns. By default the rows are all SNPs, and the columns
        are the same as the rows.
    phased
        Correlate alleles on haplotypes, which needs phased data. By default allele counts are
        correlated, as by ``plink --r2``.

    Examples
    --------
    >>> ld_r2([[0, 0], [1, 1], [2, 1], [1, 2]]).round(2).to_numpy().tolist()
    [[1.0, 0.25], [0.25, 1.0]]
    """
    phased = check_flag("phased", phased)
    data = as_genotypes(genotypes)
    rows = np.arange(data.n_snps) if snps is None else snp_numbers(data, snps)
    columns = rows if others is None else snp_numbers(data, others, "others")
    check_memory("The table of r2", 8 * len(rows) * len(columns), "Name fewer snps.")
    r2 = np.full((len(rows), len(columns)), np.nan)
    if r2.size and data.n_samples:
        used = np.union1d(rows, columns)
        chosen = data.take(snps=used)
        with kernel_context(threads, progress, "Correlating") as context:
            correlations = Correlations(context, chromosome_copies(chosen) if phased else chosen)
            r2 = correlations.between(np.searchsorted(used, rows), np.searchsorted(used, columns))
        np.minimum(np.square(r2, out=r2), 1, out=r2)
    return pd.DataFrame(r2, data.snps.index[rows], data.snps.index[columns], copy=False)
