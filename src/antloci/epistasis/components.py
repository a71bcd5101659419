"""Principal components of a study's genotypes, and whether they lie between populations."""

import math

import numpy as np
import pandas as pd

from antloci.core.threads import serial_blas
from antloci.core.types import AnyArray, BoolArray, FloatArray, IntArray
from antloci.epistasis.study import Study

FEWEST_SNPS = 15  # in a smaller panel, most may be truly associated
CALLS_FOR_AXES = 2 * 10**7
SEPARATING_R2 = 0.75  # with the status: more than any risk score reaches


def spread(count: int, most: int) -> IntArray:
    return np.linspace(0, count - 1, min(count, most)).astype(np.int32)


def beyond_design(study: Study, columns: AnyArray) -> FloatArray:
    """Return the residuals of samples x columns, after the strata and covariates."""
    means = pd.DataFrame(columns).groupby(study.strata).mean().to_numpy(np.float64)
    centred = columns - means[study.strata]
    # The covariates are orthogonal, centred within strata, and of unit variance.
    return np.asarray(centred - study.covariates @ (study.covariates.T @ centred / len(centred)))


def basis_of(study: Study, axes: FloatArray) -> FloatArray:
    """Return an orthonormal basis of what the axes add to the strata and covariates."""
    return np.asarray(np.linalg.qr(beyond_design(study, axes))[0])


def standardised(study: Study, snps: IntArray) -> AnyArray:
    calls = study.genotypes.block(snps)
    typed = calls >= 0
    values = np.where(typed, calls, 0).astype(np.float32)
    values -= (values.sum(axis=1) / typed.sum(axis=1)).astype(np.float32)[:, None]
    values *= typed
    values /= values.std(axis=1, keepdims=True)
    return values


def loadings_on(study: Study, snps: IntArray, axes: FloatArray) -> FloatArray:
    """Return the SNPs' correlations with the axes' basis, as SNPs x axes."""
    basis = _to_loadings(study, axes)
    return np.vstack(
        [standardised(study, part) @ basis for part in _parts(study, snps)], dtype=np.float64
    )


def sharpened(study: Study, snps: IntArray, axes: FloatArray) -> FloatArray:
    """Score the axes again, with most weight on the SNPs that they leave least to explain."""
    scores = np.zeros_like(axes)
    basis = _to_loadings(study, axes)
    for part in _parts(study, snps):
        values = standardised(study, part)
        loadings = values @ basis
        scores += values.T @ (loadings / np.maximum(1 - (loadings**2).sum(axis=1), 0.05)[:, None])
    return np.asarray(scores / np.linalg.norm(scores, axis=0))


def _to_loadings(study: Study, axes: FloatArray) -> AnyArray:
    """Return the basis, scaled so that its product with standardised calls is a correlation."""
    return (basis_of(study, axes) / math.sqrt(len(axes))).astype(np.float32)


def _parts(study: Study, snps: IntArray) -> list[IntArray]:
    calls = len(snps) * len(study.status)
    return np.array_split(snps, min(len(snps), 1 + calls // CALLS_FOR_AXES))


def principal_axes(study: Study, snps: IntArray | None, most: int) -> FloatArray:
    """Return the components that stand above noise, as samples x axes, the strongest first."""
    from scipy.sparse.linalg import svds

    samples = len(study.status)
    snps = np.arange(study.genotypes.n_snps) if snps is None else snps
    if min(samples, len(snps)) < 3:
        return np.empty((samples, 0))
    values = standardised(study, snps[spread(len(snps), max(200, CALLS_FOR_AXES // samples))])
    count = min(most, len(values) - 1, 1 + samples // 4)
    with serial_blas():
        loadings, strengths, axes = svds(
            values, count, v0=np.cos(np.arange(min(values.shape), dtype=np.float32))
        )
        residual = beyond_design(study, study.status[:, None])[:, 0]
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
    return np.asarray(axes[real][np.argsort(-strengths[real])].T, np.float64)


def separate_populations(
    study: Study, snps: IntArray, unlinked: BoolArray, axes: FloatArray
) -> BoolArray:
    """Tell which axes cannot come from the haplotypes of a linked region."""
    if not axes.shape[1]:
        return np.empty(0, bool)
    r2 = loadings_on(study, snps, axes) ** 2
    return _lack_heterozygotes(study, snps, unlinked, r2) | _span_chromosomes(study, snps, r2)


def _lack_heterozygotes(
    study: Study, snps: IntArray, unlinked: BoolArray, r2: FloatArray
) -> BoolArray:
    """Mixing populations removes half as many as the variance that it adds (Wahlund's effect)."""
    counts = study.genotypes.take(snps=snps).counts()[:, :3]
    shares = counts / counts.sum(axis=1, keepdims=True)
    mean = shares @ [0, 1, 2]
    lacking = (mean * (1 - mean / 2) - shares[:, 1]) / (shares @ [0, 1, 4] - mean**2)
    expected = (r2 - r2.mean(axis=0)) / 2
    slopes = np.linalg.lstsq(expected, lacking)[0]
    # Linked SNPs share their sampling error, so only the best one, or the unlinked ones, count.
    leverage = np.maximum(
        expected.max(axis=0), unlinked.sum() ** 0.5 * expected[unlinked].std(axis=0)
    )
    return np.asarray((slopes > 0.5) & (slopes * leverage * math.sqrt(len(study.status)) > 3))


def _span_chromosomes(study: Study, snps: IntArray, r2: FloatArray) -> BoolArray:
    """Independent chromosomes cannot explain more than all of an axis. Inbred lines need this."""
    chromosomes = study.genotypes.snps["chromosome"].astype(str).to_numpy()[snps]
    chance = 2 * math.log(len(snps)) / len(study.status)
    best = pd.DataFrame(r2 - chance).groupby(chromosomes).max().clip(lower=0)
    return np.asarray(best.sum() > 2)
