"""Whether two QTL fit better than one strong one.

Where a QTL's genotype is uncertain, so is the trait: individuals that recombine near it vary more
than the rest. A pair of positions, above all a linked one, can single out those individuals and fit
part of that variance. It also gains from lying on both sides of a marker that is not on the grid.
Permutations, which have no QTL, show neither gain.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce

import numpy as np

from antloci._kernels import qtl as kernels
from antloci._kernels.base import Context
from antloci.core.types import FloatArray
from antloci.qtl.genome import Chromosome, Genome
from antloci.qtl.terms import Terms
from antloci.qtl.traits import Sample


def chained(transitions: FloatArray) -> FloatArray:
    """Return the chance of each state after all the steps, given the state before them."""
    return np.asarray(reduce(partial(np.einsum, "abi,bci->aci"), transitions))


def gains_beyond_one(
    genome: Genome,
    sample: Sample,
    terms: dict[bool, Terms],
    pair: Sequence[Chromosome],
    cells: Sequence[tuple[int, int]],
) -> tuple[float, float]:
    """Return the LODs that a full and an additive model add to the pair's best single QTL.

    `cells` are the two models' grid positions. Each LOD is a score test with the variance that the
    single QTL gives each individual. If those variances are alike, it is at least the plain gain.
    """
    trait, null = sample.traits[0] - sample.traits[0].mean(), terms[any(c.sex_linked for c in pair)]
    chains = [genome.transitions(chromosome, Context(), sample.rows) for chromosome in pair]
    singles = []
    for chromosome, (probabilities, _) in zip(pair, chains, strict=True):
        modifiers = terms[chromosome.sex_linked].modifiers
        model = kernels.Model(probabilities, null.covariates, modifiers)
        lod = kernels.scan(Context(), model, trait[None])[0][0]
        singles.append((lod.max(), probabilities[lod.argmax(), 1:], modifiers))
    _, states, modifiers = max(singles, key=lambda single: single[0])

    own = _modified(states, modifiers)
    design = np.vstack([own, np.ones(len(trait)), null.covariates])
    solver = np.linalg.pinv(design, 1e-9)
    effects = trait @ solver
    residuals = trait - effects @ design
    means = effects[: len(own)].reshape(len(states), -1) @ _modified(np.ones(len(trait)), modifiers)
    unsure = np.maximum((states * means**2).sum(axis=0) - (states * means).sum(axis=0) ** 2, 0)
    # Without some noise, one unseen double crossover would outweigh all the other individuals.
    noise = max(np.mean(residuals**2) - unsure.mean(), unsure.mean(), 1e-10 * trait.var())

    def gain(columns: FloatArray) -> float:
        added = _modified(columns, null.modifiers)
        _, sizes, basis = np.linalg.svd(added - added @ solver @ design, full_matrices=False)
        basis = basis[sizes > 1e-9 * np.linalg.norm(added)]
        scores, variance = basis @ residuals, (basis * (noise + unsure)) @ basis.T
        share = scores @ np.linalg.solve(variance, scores) / len(trait)
        return float(-len(trait) / 2 * np.log10(max(1 - share, 1e-12)))

    (first, steps), (second, _) = chains
    left, right = (
        np.flatnonzero(chromosome.on_grid)[list(places)]
        for chromosome, places in zip(pair, zip(*cells, strict=True), strict=True)
    )
    given = chained(steps[left[0] : right[0]]) if pair[0] is pair[1] else second[right[0]]
    return gain(first[left[0], :, None] * given), gain(
        np.vstack([first[left[1]], second[right[1]]])
    )


def _modified(columns: FloatArray, modifiers: FloatArray) -> FloatArray:
    """Return each column, alone and times each modifier."""
    size = modifiers.shape[1]
    return np.concatenate(columns.reshape(-1, 1, size) * np.vstack([np.ones(size), modifiers]))
