"""Ranking genes one at a time, each class against the rest."""

import numpy as np

from antloci.core.threads import serial_blas
from antloci.core.types import AnyArray, FloatArray, IntArray
from antloci.expression.training import TrainingSet

STATISTICS = ("fold_change", "t", "penalized_t", "mean")
PENALTY_QUANTILE = 0.9


def class_differences(training: TrainingSet) -> FloatArray:
    """Return classes x genes: a class's mean less the other samples', in standard deviations."""
    members = np.equal.outer(np.arange(training.n_classes), training.classes)
    sizes = members.sum(axis=1, keepdims=True)
    contrasts = np.where(members, 1 / sizes, -1 / (members.shape[1] - sizes))
    with serial_blas():
        return np.asarray(contrasts @ training.values.T)


def filter_scores(training: TrainingSet, statistic: str) -> FloatArray:
    """Return classes x genes of a statistic's absolute values."""
    samples, sizes = len(training.classes), np.bincount(training.classes)[:, None]
    spreads = training.spreads[training.genes]
    differences = np.abs(class_differences(training))
    unit_variance = 1 / sizes + 1 / (samples - sizes)
    # A standardised gene's squares sum to `samples`; the difference explains part of that.
    within = np.maximum(samples - differences**2 / unit_variance, 1e-12) / max(samples - 2, 1)
    changes, errors = differences * spreads, np.sqrt(within * unit_variance) * spreads
    penalty = np.quantile(errors, PENALTY_QUANTILE, axis=1, keepdims=True)
    scores = changes, changes / errors, changes / (errors + penalty)
    if statistic != "mean":
        return np.asarray(scores[STATISTICS.index(statistic)])
    return np.asarray(sum(map(_from_zero_to_one, scores)) / len(scores))


def _from_zero_to_one(scores: FloatArray) -> FloatArray:
    ranges = np.ptp(scores, axis=1, keepdims=True)
    above_least = scores - scores.min(axis=1, keepdims=True)
    return np.asarray(above_least / np.where(ranges > 0, ranges, 1))


def colony_prior(training: TrainingSet) -> FloatArray:
    """Return the scaled mean of the filters, lifted off zero so that any gene can be drawn."""
    return np.maximum(filter_scores(training, "mean"), 1e-6)


def best_genes(scores: AnyArray, count: int) -> IntArray:
    """Return up to `count` genes, best first. Ties go to the earlier gene, on every machine."""
    count = min(count, len(scores))
    passed = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return passed[np.argsort(-scores[passed], kind="stable")[:count]]


def best_first(scores: FloatArray, count: int) -> IntArray:
    """Return each class's best genes."""
    return np.array([best_genes(of_class, count) for of_class in scores])


def take_turns(rankings: IntArray, count: int) -> tuple[IntArray, IntArray]:
    """Let the classes pick in turn, each its best gene that is still free.

    Returns `count` genes, and the class that picked each.
    """
    queues = [iter(ranking[:count].tolist()) for ranking in rankings]
    picked: dict[int, int] = {}
    for turn in range(count):
        number = turn % len(queues)
        picked[next(gene for gene in queues[number] if gene not in picked)] = number
    return np.array(list(picked)), np.array(list(picked.values()))
