"""Multi-QTL models by plain least squares and enumeration."""

import itertools

import numpy as np


def design(codes, terms, covariates=None):
    """`codes` maps a marker to its columns, the additive first."""
    count = len(next(iter(codes.values())))
    columns = [np.ones(count)] + ([] if covariates is None else [covariates])
    for term in terms:
        if isinstance(term, tuple):
            first, second = (codes[marker][:, 0] - codes[marker][:, 0].mean() for marker in term)
            columns.append(first * second)
        else:
            columns.append(codes[term])
    return np.column_stack(columns)


def matrix_codes(markers, dominance=False):
    return {
        number: np.column_stack([column, column == 1][: 1 + dominance]).astype(float)
        for number, column in enumerate(markers.T)
    }


def residual_sum(columns, trait):
    return np.sum((trait - columns @ np.linalg.lstsq(columns, trait)[0]) ** 2)


def r2(codes, trait, terms, covariates=None):
    full, empty = (residual_sum(design(codes, some, covariates), trait) for some in (terms, ()))
    return 1 - full / empty


def best_r2(codes, trait, size, epistasis=False, covariates=None):
    terms = list(codes) + list(itertools.combinations(codes, 2)) * epistasis
    return max(r2(codes, trait, model, covariates) for model in itertools.combinations(terms, size))
