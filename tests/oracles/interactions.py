"""The interaction tests as two logistic regressions on dummy variables."""

import itertools

import numpy as np
from scipy.special import expit, log_expit


def fit(design, status):
    """Return the log-likelihood and the fitted risks, by damped Newton steps."""
    slopes = np.zeros(design.shape[1])

    def likelihood(slopes):
        return log_expit((2 * status - 1) * (design @ slopes)).sum()

    for _ in range(200):
        risk = expit(design @ slopes)
        information = design.T @ (design * (risk * (1 - risk))[:, None])
        step = np.linalg.lstsq(information, design.T @ (status - risk), rcond=1e-13)[0]
        while likelihood(slopes + step) < likelihood(slopes) - 1e-12:
            step /= 2
        slopes, gain = slopes + step, likelihood(slopes + step) - likelihood(slopes)
        if gain < 1e-10:
            break
    return likelihood(slopes), expit(design @ slopes)


def cell_indicators(calls):
    cells = calls @ 3 ** np.arange(calls.shape[1])
    return (cells[:, None] == np.unique(cells)).astype(float)


def likelihood_ratio(calls, status, test, adjust=None):
    """Return the likelihood ratio, its degrees of freedom, and Pearson's statistic."""
    typed = (calls >= 0).all(axis=1)
    calls, status, order = (
        calls[typed].astype(int),
        np.asarray(status, float)[typed],
        calls.shape[1],
    )
    cells = cell_indicators(calls)
    size = order - 1 if test == "interaction" else 0
    lower = np.hstack(
        [
            cell_indicators(calls[:, list(some)])
            for some in itertools.combinations(range(order), size)
        ]
    )
    extra = np.empty((len(calls), 0)) if adjust is None else adjust[typed]
    null, risk = fit(np.hstack([lower, extra]), status)
    full, _ = fit(np.hstack([cells, extra]), status)
    pearson = (((status - risk) @ cells) ** 2 / ((risk * (1 - risk)) @ cells + 1e-9)).sum()
    return 2 * (full - null), cells.shape[1] - np.linalg.matrix_rank(lower), pearson
