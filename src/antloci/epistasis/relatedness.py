"""Genomic control, for the inflation that comes from families.

Each family is a small population, and there are too many for axes of ancestry. Where risk runs in
families, the statistics of all SNPs grow by about one factor, which can be divided out.
"""

import numpy as np

from antloci._kernels.base import Context
from antloci.core.threads import serial_blas
from antloci.core.types import FloatArray, IntArray
from antloci.epistasis.ancestry import is_raised, unlinked
from antloci.epistasis.chi_square import evidence
from antloci.epistasis.components import CALLS_FOR_AXES, beyond_design, spread, standardised
from antloci.epistasis.study import Study

FEWEST_UNLINKED, MOST_COMPARED = 100, 400
COMMON = 0.05
RELATED = 1.1
# Risk that is all in the family inflates tests this many times as much as it does SNPs' r2, in
# families of half sibs.
MOST_GAIN = 4
# Of a chi-square with one degree of freedom: the median, a far point, and the mean below that.
MEDIAN, FAR, MEAN_BELOW = 0.45494, 12, 0.99315


def family_control(context: Context, study: Study, snps: IntArray, trends: FloatArray) -> float:
    """Return the factor to divide statistics by, from the trend tests of a blind sample of SNPs.

    Many true effects inflate the tests too, so it is 1 unless the genotypes show relatives.
    """
    counts = study.genotypes.take(snps=snps).counts()[:, :3]
    common = np.abs(counts @ [0, 0.5, 1] / counts.sum(axis=1) - 0.5) <= 0.5 - COMMON
    snps, trends = snps[common], trends[common]
    if len(snps) < FEWEST_UNLINKED or not is_raised(evidence(trends, 1)):
        return 1.0
    if (kept := unlinked(context, study, snps)).sum() < FEWEST_UNLINKED:
        return 1.0
    if (shared := _inflation_between(study, snps[kept])) < RELATED:
        return 1.0
    return float(np.clip(_scale(trends[kept]), 1, 1 + MOST_GAIN * (shared - 1)))


def _inflation_between(study: Study, snps: IntArray) -> float:
    """Return the inflation of tests between distant SNPs, which is 1 in unrelated samples.

    Thinning leaves neighbours weakly linked, so a pair must span chromosomes or half of the SNPs.
    """
    samples = len(study.status)
    most = np.clip(CALLS_FOR_AXES // samples, FEWEST_UNLINKED // 2, MOST_COMPARED)
    snps = snps[spread(len(snps), most)]
    chromosomes = study.genotypes.snps["chromosome"].astype(str).to_numpy()[snps]
    first, second = np.triu_indices(len(snps), 1)
    distant = (chromosomes[first] != chromosomes[second]) | (second - first >= len(snps) // 2)
    with serial_blas():
        values = beyond_design(study, standardised(study, snps).T)
        # Picking cases correlates the SNPs that cause the disease.
        status = beyond_design(study, study.status[:, None])
        values -= status @ (status.T @ values) / (status**2).sum()
        values /= np.linalg.norm(values, axis=0) + 1e-12
        r = (values.T @ values)[first[distant], second[distant]]
    return _scale(r**2 * (samples - study.n_strata - study.covariates.shape[1] - 1))


def _scale(statistics: FloatArray) -> float:
    """Return the mean of chi-squares without their outliers, which varies less than the median."""
    usual = statistics[statistics <= FAR * np.median(statistics) / MEDIAN]
    return float(usual.mean() / MEAN_BELOW)
