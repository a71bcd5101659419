"""Slow, obvious versions of the association and barcode kernels."""

import itertools
import math

import numpy as np
from scipy.special import expit, xlogy
from scipy.stats import chi2, norm


def logistic(design, status):
    """Return the estimates, their covariance and the fitted risks."""
    estimates = np.zeros(design.shape[1])
    for _ in range(50):
        risk = expit(design @ estimates)
        information = design.T @ (design * (risk * (1 - risk))[:, None])
        estimates += np.linalg.solve(information, design.T @ (status - risk))
    return estimates, np.linalg.inv(information), risk


def score_test(terms, null_design, status):
    risk = logistic(null_design, status)[2]
    design = np.column_stack([null_design, terms])
    score = design.T @ (status - risk)
    return score @ np.linalg.pinv(design.T @ (design * (risk * (1 - risk))[:, None])) @ score


def _log_likelihood(status):
    cases, controls = status.sum(), len(status) - status.sum()
    return xlogy(cases, cases) + xlogy(controls, controls) - xlogy(len(status), len(status))


def split_gain(carriers, status):
    """The log-likelihood gained by a higher risk in carriers."""
    if carriers.all() or not carriers.any() or status[carriers].mean() <= status.mean():
        return 0.0
    parts = _log_likelihood(status[carriers]) + _log_likelihood(status[~carriers])
    return parts - _log_likelihood(status)


def set_evidence(calls, status, levels):
    """The better of the model with a risk a cell and the best risky corner, after their charges."""
    size, rate = calls.shape[1], status.mean()
    if not size:
        return 0.0
    cells = np.unique(calls, axis=0, return_inverse=True)[1].ravel()
    groups = [status[cells == cell] for cell in np.unique(cells) if (cells == cell).sum() >= 2]
    gain = sum(
        _log_likelihood(group) - group.sum() * np.log(rate) - (1 - group).sum() * np.log(1 - rate)
        for group in groups
    )
    of_cells = -chi2.logsf(2 * gain, len(groups) - 1) if len(groups) > 1 else 0
    sides = [(0,), (1,)] if levels == 2 else [(0,), (1, 2), (0, 1), (2,)]
    corners = (
        np.all(
            [np.isin(column, side) for column, side in zip(calls.T, choice, strict=True)], axis=0
        )
        for choice in itertools.product(sides, repeat=size)
    )
    corner = max(split_gain(members, status) * (members.sum() >= 2) for members in corners)
    return max(of_cells - math.log(2), -chi2.logsf(2 * corner, 1) - size * math.log(len(sides)))


def colony_score(calls, status, snp, partners, levels=3):
    """What a SNP adds to its partners, as -log10 p."""

    def charge(count):
        return max(math.log(math.comb(calls.shape[1], count)) - 2.5 * count, 1.5) if count else 0

    def evidence(snps):
        return set_evidence(calls[:, list(snps)], status, levels)

    size = len(partners)
    parts = [part for n in range(1, size + 1) for part in itertools.combinations(partners, n)]
    explained = [charge(size), *(evidence(part) + charge(size - len(part)) for part in parts)]
    return max(evidence([snp, *partners]) - max(explained), 0) / math.log(10)


def accuracy(calls, status):
    cells = np.unique(calls, axis=0, return_inverse=True)[1].ravel()
    groups = [status[cells == cell] for cell in np.unique(cells) if (cells == cell).sum() >= 2]
    return sum(max(group.sum(), (1 - group).sum()) for group in groups) / sum(map(len, groups))


def consistency(calls_of_cases):
    """One over the relative entropy of the SNPs' joint distribution against independence."""
    cells, counts = np.unique(calls_of_cases, axis=0, return_counts=True)
    joint = counts / counts.sum()
    apart = np.array([(calls_of_cases == cell).mean(axis=0).prod() for cell in cells])
    return 1 / max(joint @ np.log(joint / apart), 1 / counts.sum())


def best_barcode(calls, status, max_length, fewest_cases):
    """Return the score, SNPs and genotypes of the default's first barcode, by trying them all."""
    n_snps, best = calls.shape[1], (-math.inf, (), ())
    least_gain = norm.isf(0.02 / (3 * n_snps)) ** 2 / 2
    for length in range(1, max_length + 1):
        penalty = math.log(math.comb(n_snps, length) * 3**length)
        for snps in itertools.combinations(range(n_snps), length):
            for copies in itertools.product(range(3), repeat=length):
                matches = calls[:, snps] == copies
                carriers = matches.all(axis=1)
                gain = split_gain(carriers, status)
                if not gain or status[carriers].sum() < fewest_cases or gain - penalty < best[0]:
                    continue
                gain = min(gain, len(status) * np.corrcoef(carriers, status)[0, 1] ** 2 / 2)
                rests = [np.delete(matches, slot, axis=1).all(axis=1) for slot in range(length)]
                steps = [gain, *(split_gain(carriers[rest], status[rest]) for rest in rests)]
                if length == 1 or min(steps) >= least_gain:
                    best = max(best, (gain - penalty, snps, copies))
    return best
