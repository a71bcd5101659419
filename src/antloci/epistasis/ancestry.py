"""Population structure: how far it inflates the tests, and the axes along which it lies."""

import math
from statistics import NormalDist

import numpy as np
import pandas as pd

from antloci._kernels.base import Context
from antloci.core.threads import serial_blas
from antloci.core.types import AnyArray, BoolArray, FloatArray, IntArray
from antloci.epistasis.linkage import Correlations
from antloci.epistasis.study import Study

SAMPLED = 2_000  # SNPs, and sets, whose p-values are looked at
INFLATED = 1.1
FEWEST_SNPS = 15  # in a smaller panel, most may be truly associated
LINKED_R2 = 0.2
MAX_AXES = 10
CALLS_FOR_AXES = 2 * 10**7
CAPPED_EVIDENCE = 4  # so that a few true effects count for little
# On the scale of a chi-square: what an axis must explain, and what all must gain over SNPs alone
# where most SNPs are linked, since the axes may then be a region's haplotypes.
AXIS_CHARGE = 4
LINKED_CHARGE = 12
MOST_CAUSES = 20
SEPARATING_R2 = 0.75  # with the status: more than any risk score reaches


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


def _is_raised(evidence: FloatArray) -> bool:
    """Whether the mean evidence is two standard errors above chance: a hint of structure."""
    tail = math.exp(-CAPPED_EVIDENCE)
    excess = np.minimum(evidence, CAPPED_EVIDENCE).sum() - len(evidence) * (1 - tail)
    return bool(excess > 2 * math.sqrt(len(evidence) * (1 - 2 * CAPPED_EVIDENCE * tail - tail**2)))


def confounding_axes(
    context: Context, study: Study, snps: IntArray, evidence: FloatArray
) -> FloatArray:
    """Return the axes of ancestry that tests of single SNPs need, given those of a blind sample.

    Slight inflation already gives such tests false findings, but true effects in a linked region
    inflate them too. So the axes must explain the status better than a few SNPs can.
    """
    none = np.empty((len(study.status), 0))
    if not (_is_raised(evidence) and _is_raised(evidence[kept := _unlinked(context, study, snps)])):
        return none
    axes = ancestry_axes(study, snps[kept] if study.genotypes.n_snps <= SAMPLED else None)
    if not axes.shape[1]:
        return none
    strongest = snps[np.argsort(-evidence)[: max(20, CALLS_FOR_AXES // 4 // len(axes))]]
    with serial_blas():
        causes = _beyond_design(study, _standardised(study, strongest).T)
        status = _beyond_design(study, study.status[:, None])[:, 0]
        charge = 2 * math.log(kept.sum())
        alone = _misfit(status, causes, charge)
        basis = np.linalg.qr(_beyond_design(study, axes))[0]
        status, causes = (values - basis @ (basis.T @ values) for values in (status, causes))
        with_axes = _misfit(status, causes, charge) + AXIS_CHARGE * axes.shape[1]
    return axes if alone - with_axes > LINKED_CHARGE * (kept.mean() < 0.5) else none


def _misfit(status: FloatArray, causes: FloatArray, charge: float) -> float:
    """Return the deviance of a forward regression on the columns, with a charge for each."""
    samples, causes = len(status), causes.copy()
    for count in range(MOST_CAUSES + 1):
        squares, left = np.einsum("ij,ij->j", causes, causes), float(status @ status)
        gains = (status @ causes) ** 2 / (squares + 1e-3)
        if count == MOST_CAUSES or samples * gains.max() <= charge * left:
            break
        best = causes[:, gains.argmax()] / math.sqrt(squares[gains.argmax()])
        status = status - best * (best @ status)
        causes -= np.outer(best, best @ causes)
    return samples * math.log(left + 1e-9) + count * charge


def _beyond_design(study: Study, columns: AnyArray) -> FloatArray:
    """Return the residuals of samples x columns, after the strata and covariates."""
    means = pd.DataFrame(columns).groupby(study.strata).mean().to_numpy(np.float64)
    centred = columns - means[study.strata]
    # The covariates are orthogonal, centred within strata, and of unit variance.
    return np.asarray(centred - study.covariates @ (study.covariates.T @ centred / len(centred)))


def _standardised(study: Study, snps: IntArray) -> AnyArray:
    calls = study.genotypes.block(snps)
    typed = calls >= 0
    values = np.where(typed, calls, 0).astype(np.float32)
    values -= (values.sum(axis=1) / typed.sum(axis=1)).astype(np.float32)[:, None]
    values *= typed
    values /= values.std(axis=1, keepdims=True)
    return values


def ancestry_axes(study: Study, snps: IntArray | None = None) -> FloatArray:
    """Return the principal components that stand above noise and go with the status."""
    from scipy.sparse.linalg import svds

    samples = len(study.status)
    snps = np.arange(study.genotypes.n_snps) if snps is None else snps
    if min(samples, len(snps)) < 3:
        return np.empty((samples, 0))
    values = _standardised(study, snps[spread(len(snps), max(200, CALLS_FOR_AXES // samples))])
    count = min(MAX_AXES, min(values.shape) - 1)
    with serial_blas():
        loadings, strengths, axes = svds(
            values, count, v0=np.cos(np.arange(min(values.shape), dtype=np.float32))
        )
        residual = _beyond_design(study, study.status[:, None])[:, 0]
    # Independent SNPs give no singular value above the sum of these roots (Marchenko and Pastur).
    noise = math.sqrt(len(values)) + math.sqrt(samples)
    real = strengths > 1.02 * noise
    # Picking cases correlates the SNPs that cause the disease, so that they make an axis too. It
    # is flat among controls, and among cases unless they are a subtype, which a few SNPs mark.
    in_controls, in_cases = (
        strengths * axes[:, study.status == group].std(axis=1) * math.sqrt(samples) > noise
        for group in (0, 1)
    )
    is_broad = (loadings**4).sum(axis=0) < 1 / FEWEST_SNPS
    separates = (axes @ residual) ** 2 > SEPARATING_R2 * (residual @ residual)
    real &= in_controls | (is_broad & (in_cases | separates))
    confounding = np.abs(axes @ residual) > 2 * residual.std()
    return np.asarray(axes[real & confounding].T, np.float64)
