"""Traits without noise, which the calls at a few markers determine.

A model's codes are expected values, which allow for missing and mistyped calls. They leave a little
of such a trait unexplained. With no noise to hide it, other markers would earn their penalties by
fitting that remainder.
"""

import numpy as np

from antloci.core.types import FloatArray, IntArray
from antloci.qtl.models.data import ModelData
from antloci.qtl.models.terms import split_terms

EXACT = 1e-8  # the share of the variance that an exact fit may leave
SPARE_INDIVIDUALS = 20  # beyond the fit's parameters, so that it is not exact by chance


def without_needless(data: ModelData, terms: IntArray) -> IntArray:
    """Drop each term without which the others' calls still fit the trait exactly."""
    if len(terms) < 2 or _fits_exactly(data, terms) is False:
        return terms
    for term in terms:
        if len(terms) > 1 and _fits_exactly(data, others := terms[terms != term]):
            terms = others
    return terms


def _fits_exactly(data: ModelData, terms: IntArray) -> bool | None:
    """Judge by the individuals that were typed at all of the terms' markers; None if too few."""
    first, second = (data.calls[markers] for markers in split_terms(terms, data.n_markers))
    typed = ~np.isnan(first + second).any(axis=0)
    singles = terms < data.n_markers
    if typed.sum() < len(data.covariates) + len(terms) + singles.sum() + SPARE_INDIVIDUALS:
        return None
    first, second = (_standardised(calls[:, typed]) for calls in (first, second))
    # A marker's product with itself stands for its dominance.
    fixed, trait = data.covariates[:, typed], data.trait[typed]
    left = _residual_sum(np.vstack([fixed, first[singles], first * second]), trait)
    return left < EXACT and left < EXACT * (_residual_sum(fixed, trait) - EXACT)


def _standardised(calls: FloatArray) -> FloatArray:
    centred = calls - calls.mean(axis=1, keepdims=True, dtype=np.float64)
    return np.asarray(centred / centred.std(axis=1, keepdims=True).clip(1e-100))


def _residual_sum(rows: FloatArray, trait: FloatArray) -> float:
    residuals = trait - np.linalg.lstsq(rows.T, trait, rcond=1e-9)[0] @ rows
    return float(residuals @ residuals)
