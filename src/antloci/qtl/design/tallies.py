"""Haley-Knott scans of simulated crosses, from sufficient statistics.

With every marker typed, an individual's probabilities within an interval depend only on the two
markers at its ends. So each interval needs just nine counts and nine sums of the trait.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from antloci._kernels import qtl as kernels
from antloci._kernels.base import Context
from antloci.core.types import FloatArray, IntArray
from antloci.qtl.design.experiment import Experiment


def tallied_lods(
    experiment: Experiment, broods: Iterable[tuple[IntArray, FloatArray]], context: Context
) -> FloatArray:
    """Return crosses x positions, for broods of crosses as `Experiment.breed` gives them."""
    size = experiment.individuals
    tallies = np.concatenate([_tally(states, trait.reshape(-1, size)) for states, trait in broods])
    passed = np.cumsum(experiment.genome.chromosomes[0].marker_at >= 0)
    intervals = np.minimum(passed, tallies.shape[1]) - 1
    counts, sums = tallies.transpose(3, 1, 0, 2)[:, intervals]  # positions x crosses x classes
    terms = _class_probabilities(experiment, context)[:, 1:, None]
    basis: list[FloatArray] = [np.full(counts.shape, size**-0.5)]
    explained = np.zeros(counts.shape[:2])
    for term in terms.transpose(1, 0, 2, 3):
        for unit in basis:
            term = term - unit * np.einsum("pck,pck,pck->pc", term, unit, counts)[..., None]
        squares = np.einsum("pck,pck,pck->pc", term, term, counts)
        basis.append(term / np.sqrt(np.where(squares > 1e-16, squares, np.inf))[..., None])
        explained += np.einsum("pck,pck->pc", basis[-1], sums) ** 2
    return np.asarray(-size / 2 * np.log10(np.maximum(1 - explained.T, 1e-12)))


def _tally(states: IntArray, traits: FloatArray) -> FloatArray:
    by_marker = states.T if states.shape[1] > 1 else states.T[[0, 0]]
    centred = traits - traits.mean(axis=1, keepdims=True)
    unit = centred / np.linalg.norm(centred, axis=1, keepdims=True)
    return kernels.tally_intervals(np.ascontiguousarray(by_marker), unit)


def _class_probabilities(experiment: Experiment, context: Context) -> FloatArray:
    """Return positions x states x classes, from nine individuals whose markers alternate."""
    genome = replace(experiment.genome, error_rate=0, x_groups=np.zeros(9, np.int8))
    chromosome = genome.chromosomes[0]
    ends = np.column_stack(np.divmod(np.arange(9), 3))
    states = ends[:, np.arange(chromosome.calls.shape[1]) % 2]
    calls = np.take(np.array(genome.kind.genotypes, np.int8), states, mode="clip")
    return genome.probabilities([replace(chromosome, calls=calls)], context)
