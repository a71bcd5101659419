"""Population structure: how far it inflates the tests, and which axes they need."""

import math
from statistics import NormalDist

import numpy as np

from antloci._kernels.base import Context
from antloci.core.threads import serial_blas
from antloci.core.types import BoolArray, FloatArray, IntArray
from antloci.epistasis.components import (
    CALLS_FOR_AXES,
    FEWEST_SNPS,
    basis_of,
    beyond_design,
    loadings_on,
    principal_axes,
    separate_populations,
    sharpened,
    standardised,
)
from antloci.epistasis.linkage import Correlations
from antloci.epistasis.study import Study

SAMPLED = 2_000  # SNPs, and sets, whose p-values are looked at
INFLATED = 1.1
LINKED_R2 = 0.2
USUAL_AXES, MAX_AXES = 10, 40
CAPPED_EVIDENCE = 4  # so that a few true effects count for little
# On the scale of a chi-square: what an axis must explain, and what all must gain over SNPs alone
# where most SNPs are linked, since the axes may then be a region's haplotypes.
AXIS_CHARGE = 4
LINKED_CHARGE = 12
MOST_CAUSES = 20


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


def unlinked(
    context: Context, study: Study, snps: IntArray, axes: FloatArray | None = None
) -> BoolArray:
    """Thin the SNPs, since many that tag one true effect are no sign of structure.

    Correlation that comes from the `axes` is not linkage, and is left out.
    """
    correlations = Correlations(context, study.genotypes.take(snps=snps), study.strata)
    loadings = np.empty((len(snps), 0)) if axes is None else loadings_on(study, snps, axes)
    left = 1 - (loadings**2).sum(axis=1)
    kept = np.ones(len(snps), bool)
    for snp in range(len(snps) - 1):
        if kept[snp]:
            later = snp + 1 + np.flatnonzero(kept[snp + 1 :])
            beyond = correlations.between([snp], later)[0] - loadings[later] @ loadings[snp]
            kept[later] = ~(beyond**2 > LINKED_R2 * left[snp] * left[later])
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


def is_inflated(context: Context, study: Study, snps: IntArray, evidence: FloatArray) -> bool:
    """Whether most of these SNPs, picked blindly, are associated; unlinked ones too."""
    return _mostly_associated(evidence) and _mostly_associated(
        evidence[unlinked(context, study, snps)]
    )


def is_raised(evidence: FloatArray) -> bool:
    """Whether the mean evidence is two standard errors above chance: a hint of structure."""
    tail = math.exp(-CAPPED_EVIDENCE)
    excess = np.minimum(evidence, CAPPED_EVIDENCE).sum() - len(evidence) * (1 - tail)
    return bool(excess > 2 * math.sqrt(len(evidence) * (1 - 2 * CAPPED_EVIDENCE * tail - tail**2)))


def confounding_axes(
    context: Context, study: Study, snps: IntArray, evidence: FloatArray
) -> FloatArray:
    """Return the axes of ancestry that a study needs, given the tests of a blind sample of SNPs.

    Slight inflation already gives false findings, but true effects in a linked region inflate the
    tests too. So an axis that may be a region's must explain the status better than a few SNPs can.
    """
    if not (is_raised(evidence) and is_raised(evidence[kept := unlinked(context, study, snps)])):
        return np.empty((len(study.status), 0))
    with serial_blas():
        status = beyond_design(study, study.status[:, None])[:, 0]
        axes, certain, confounding = _candidates(context, study, snps, kept, status)
        certain &= (certain & confounding).any()
        if certain.any() and study.genotypes.n_snps <= SAMPLED:
            axes[:, certain] = sharpened(study, snps, axes[:, certain])
        if not (doubtful := confounding & ~certain).any():
            return axes[:, certain]
        strongest = snps[np.argsort(-evidence)[: max(20, CALLS_FOR_AXES // 4 // len(axes))]]
        causes = beyond_design(study, standardised(study, strongest).T)
        without, with_them = (
            _misfit(status, causes, 2 * math.log(kept.sum()), basis_of(study, axes[:, chosen]))
            for chosen in (certain, certain | doubtful)
        )
    charge = AXIS_CHARGE * doubtful.sum() + LINKED_CHARGE * (kept.mean() < 0.5)
    return axes[:, certain | doubtful if without - with_them > charge else certain]


def _candidates(
    context: Context, study: Study, snps: IntArray, kept: BoolArray, status: FloatArray
) -> tuple[FloatArray, BoolArray, BoolArray]:
    """Return axes, those that are certainly of ancestry, and those that go with the status."""
    thins = study.genotypes.n_snps <= SAMPLED

    def find(used: BoolArray, most: int) -> tuple[FloatArray, BoolArray, BoolArray]:
        axes = principal_axes(study, snps[used] if thins else None, most)
        confounding = np.abs(status @ axes) > 2 * status.std()
        return axes, separate_populations(study, snps, kept, axes), confounding

    axes, certain, confounding = find(kept, USUAL_AXES)
    most = MAX_AXES if len(certain) == USUAL_AXES and certain.mean() >= 0.5 else USUAL_AXES
    if thins and confounding.any() and not kept.all():
        # The best markers of distant breeds correlate, and so were thinned. Axes that lack them
        # leave them something to explain.
        return find(unlinked(context, study, snps, axes[:, certain | confounding]), most)
    return find(kept, most) if most > USUAL_AXES else (axes, certain, confounding)


def _misfit(status: FloatArray, causes: FloatArray, charge: float, basis: FloatArray) -> float:
    """Return the deviance of a forward regression beyond `basis`, with a charge for each cause."""
    samples = len(status)
    status, causes = (values - basis @ (basis.T @ values) for values in (status, causes))
    for count in range(MOST_CAUSES + 1):
        squares, left = np.einsum("ij,ij->j", causes, causes), float(status @ status)
        gains = (status @ causes) ** 2 / (squares + 1e-3)
        if count == MOST_CAUSES or samples * gains.max() <= charge * left:
            break
        best = causes[:, gains.argmax()] / math.sqrt(squares[gains.argmax()])
        status = status - best * (best @ status)
        causes -= np.outer(best, best @ causes)
    return samples * math.log(left + 1e-9) + count * charge
