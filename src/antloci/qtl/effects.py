"""A QTL's effects, by regression on the expected genotype codes at its position."""

import numpy as np

from antloci.core.types import FloatArray

NEWTON_STEPS = 25


def estimate_effects(
    trait: FloatArray, codes: FloatArray, covariates: FloatArray, binary: bool = False
) -> tuple[FloatArray, FloatArray]:
    """Return the effect of each row of `codes`, and its standard error; log odds if `binary`.

    `covariates` are terms x individuals. An effect that cannot be told from the others is NaN.
    """
    design = np.vstack([codes, np.ones(len(trait)), covariates])
    effects, weights = np.zeros(len(design)), np.ones(len(trait))
    residuals = trait - trait.mean()
    for _ in range(NEWTON_STEPS if binary else 1):
        if binary:
            fitted = 1 / (1 + np.exp(-np.clip(effects @ design, -20, 20)))
            weights, residuals = fitted * (1 - fitted), trait - fitted
        information = (design * weights) @ design.T
        covariance = np.linalg.pinv(information, 1e-13, hermitian=True)
        step = covariance @ (design @ residuals)
        effects += step
        if np.abs(step).max() < 1e-9:
            break
    # This is 1 for a term that the others do not explain, and sums to the rank.
    separable = np.diag(covariance @ information)
    if not binary:
        squares = np.sum((residuals - effects @ design) ** 2)
        covariance *= squares / max(len(trait) - round(separable.sum()), 1)
    estimates = np.where(separable > 0.999, [effects, np.sqrt(np.diag(covariance))], np.nan)
    return estimates[0, : len(codes)], estimates[1, : len(codes)]
