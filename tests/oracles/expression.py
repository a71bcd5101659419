"""Slow, obvious versions of the gene selection kernels."""

import itertools

import numpy as np
from scipy import optimize, special, stats


def probit_mode(values, in_class, prior_variance):
    """The intercept and slopes that a general optimiser finds."""
    design = np.column_stack([np.ones(len(values)), values]) * np.where(in_class, 1, -1)[:, None]
    penalties = np.r_[0, np.full(values.shape[1], 1 / prior_variance)]

    def loss(point):
        liability = design @ point
        ratio = np.exp(stats.norm.logpdf(liability) - special.log_ndtr(liability))
        value = penalties @ point**2 / 2 - special.log_ndtr(liability).sum()
        return value, penalties * point - design.T @ ratio

    start = np.zeros(design.shape[1])
    return optimize.minimize(loss, start, jac=True, method="BFGS", options={"gtol": 1e-10}).x


def published_accuracy(values, in_class, train, validate):
    """The paper's steps 3 to 5: principal components, the probit, and Equation 3."""
    eigenvalues, axes = np.linalg.eigh(values[train].T @ values[train])
    components = values @ axes[:, eigenvalues > 1e-8]
    fitted = probit_mode(components[train], in_class[train], 1.0)
    chances = stats.norm.cdf(fitted[0] + components[validate] @ fitted[1:])
    return (chances[in_class[validate]].mean() + (1 - chances[~in_class[validate]]).mean()) / 2


def panel_loss(values, classes, genes, added_variance, coupling):
    """The sum over pairs of classes of sqrt(n1 n2) / (2 + squared Mahalanobis distance)."""
    parts = [values[classes == name][:, genes] for name in np.unique(classes)]
    residuals = np.vstack([part - part.mean(axis=0) for part in parts])
    within = residuals.T @ residuals / (len(values) - len(parts))
    covariance = coupling * within + np.diag(
        (1 - coupling) * np.diag(within) + added_variance[genes]
    )
    loss = 0
    for first, second in itertools.combinations(parts, 2):
        gap = first.mean(axis=0) - second.mean(axis=0)
        loss += np.sqrt(len(first) * len(second)) / (2 + gap @ np.linalg.solve(covariance, gap))
    return loss
