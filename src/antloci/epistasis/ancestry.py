"""Population structure: how far it inflates the tests, and the axes along which it lies."""

import math
from statistics import NormalDist

import numpy as np

from antloci._kernels.base import Context
from antloci.core.threads import serial_blas
from antloci.core.types import BoolArray, FloatArray, IntArray
from antloci.epistasis.linkage import Correlations
from antloci.epistasis.study import Study

SAMPLED = 2_000  # SNPs, and sets, whose p-values are looked at
INFLATED = 1.1
FEWEST_SNPS = 15  # in a smaller panel, most may be truly associated
LINKED_R2 = 0.2
MAX_AXES = 10
CALLS_FOR_AXES = 2 * 10**7


def _mostly_associated(evidence: FloatArray) -> bool:
    """Whether far more SNPs are associated than a few true effects or chance would explain."""
    surprise = max(
        _binomial_surprise(int((evidence > -math.log(level)).sum()), len(evidence), level)
        for level in (0.5, 0.05)
    )
    return (
        len(evidence) >= FEWEST_SNPS
        and inflation(evidence) > INFLATED
        and surprise > math.log(1_000)
    )


def _unlinked(context: Context, study: Study, snps: IntArray) -> BoolArray:
    """Thin the SNPs, since many that tag one true effect are no sign of structure."""
    correlations = Correlations(context, study.genotypes.take(snps=snps), study.strata)
    kept = np.ones(len(snps), bool)
    for snp in range(len(snps) - 1):
        if kept[snp]:
            later = snp + 1 + np.flatnonzero(kept[snp + 1 :])
            kept[later] = ~(correlations.between([snp], later)[0] ** 2 > LINKED_R2)
    return kept


def _binomial_surprise(successes: int, trials: int, chance: float) -> float:
    """Chernoff's lower bound on minus the log of the upper tail."""
    if successes <= trials * chance:
        return 0.0
    pairs = ((successes, trials * chance), (trials - successes, trials * (1 - chance)))
    return sum(seen * math.log(seen / expected) for seen, expected in pairs if seen)


def inflation(evidence: FloatArray) -> float:
    """Return the genomic inflation factor: the median on the scale of one degree of freedom."""
    quantile = NormalDist().inv_cdf
    median = min(float(np.median(evidence)), 700) if len(evidence) else math.log(2)
    return (quantile(math.exp(-median) / 2) / quantile(0.25)) ** 2


def spread(count: int, most: int) -> IntArray:
    return np.linspace(0, count - 1, min(count, most)).astype(np.int32)


def is_inflated(context: Context, study: Study, snps: IntArray, evidence: FloatArray) -> bool:
    """Whether most of these SNPs, picked blindly, are associated; unlinked ones too."""
    return _mostly_associated(evidence) and _mostly_associated(
        evidence[_unlinked(context, study, snps)]
    )


def ancestry_axes(study: Study) -> FloatArray:
    """Return the principal components that stand above noise and go with the status."""
    from scipy.sparse.linalg import svds

    samples, snps = study.genotypes.shape
    calls = study.genotypes.block(spread(snps, max(200, CALLS_FOR_AXES // samples)))
    typed = calls >= 0
    values = np.where(typed, calls, 0).astype(np.float32)
    values -= (values.sum(axis=1) / typed.sum(axis=1)).astype(np.float32)[:, None]
    values *= typed
    values /= values.std(axis=1, keepdims=True)
    count = min(MAX_AXES, min(values.shape) - 1)
    with serial_blas():
        _, strengths, axes = svds(
            values, count, v0=np.cos(np.arange(min(values.shape), dtype=np.float32))
        )
        design = study.null_design()
        residual = study.status - design @ np.linalg.lstsq(design, study.status)[0]
    # Independent SNPs give no singular value above the sum of these roots (Marchenko and Pastur).
    real = strengths > 1.02 * (math.sqrt(len(values)) + math.sqrt(samples))
    confounding = np.abs(axes @ residual) > 2 * residual.std()
    return np.asarray(axes[real & confounding].T, np.float64)
