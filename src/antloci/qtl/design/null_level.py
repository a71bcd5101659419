"""The genome-wide threshold of a simulated experiment, without permutations.

Its trait is normal where there is no QTL, so each position's LOD follows the F test. The chance
that any position passes a level is then the sum of their chances, times the mean of 1 / (positions
that pass) over traits that are drawn to pass at a random one. That is the importance sampling of
Naiman and Priebe (2001), and it takes as few traits for a small level as for a large one.
"""

from __future__ import annotations

import math

import numpy as np

from antloci._kernels.base import Context
from antloci.core.seeds import stream
from antloci.core.types import FloatArray
from antloci.qtl.design.experiment import Experiment, scan_drawn

TRAITS_PER_CROSS = 100


def pointwise_level(
    experiment: Experiment, alpha: float, crosses: int, seed: int, context: Context
) -> float:
    """Return the level of one test that gives a whole scan the error rate `alpha`."""
    # The chromosomes are alike and independent, so one of them stands for all.
    each = 1 - (1 - alpha) ** (1 / experiment.chromosomes)
    level, random = each / experiment.rough_tests, stream(seed)
    for count in (math.ceil(crosses / 10), crosses):  # The tests' number hardly varies with level.
        tests = [_effective_tests(experiment, level, random, context) for _ in range(count)]
        level = each / max(float(np.mean(tests)), 1)
    return float(level)


def lod_threshold(experiment: Experiment, level: float) -> float:
    """Return the LOD whose F test has the p-value `level`."""
    return -experiment.individuals / 2 * math.log10(_unexplained(experiment, level))


def _unexplained(experiment: Experiment, level: float | FloatArray) -> FloatArray:
    from scipy.special import betaincinv

    states = experiment.genome.chromosomes[0].states
    return np.asarray(betaincinv((experiment.individuals - states) / 2, (states - 1) / 2, level))


def _effective_tests(
    experiment: Experiment, level: float, random: np.random.Generator, context: Context
) -> float:
    probabilities = experiment.draw(random, 0, context)[0]
    terms = probabilities[random.integers(len(probabilities), size=TRAITS_PER_CROSS), 1:]
    basis = np.linalg.qr((terms - terms.mean(axis=2, keepdims=True)).transpose(0, 2, 1))[0]
    noise = random.standard_normal(basis.shape[:2])
    noise -= noise.mean(axis=1, keepdims=True)
    fitted = np.einsum("tik,tk->ti", basis, np.einsum("tik,ti->tk", basis, noise))
    left = _unexplained(experiment, level * random.random(TRAITS_PER_CROSS))
    traits = sum(
        part * (np.sqrt(share) / np.linalg.norm(part, axis=1))[:, None]
        for part, share in ((fitted, 1 - left), (noise - fitted, left))
    )
    lods = scan_drawn(probabilities, np.asarray(traits), context)[0]
    passed = np.count_nonzero(lods >= lod_threshold(experiment, level), axis=1)
    # None passes where a tiny cross lacks a genotype, and so has no such test.
    return float(len(probabilities) * np.sum(1 / passed[passed > 0]) / TRAITS_PER_CROSS)
