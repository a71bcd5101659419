"""The paper's comparator: a genetic algorithm that maximises the discrepancy at each length."""

import numpy as np

from antloci._kernels import barcodes as kernels
from antloci.core.types import FloatArray, IntArray
from antloci.epistasis.barcodes.measures import Barcode

POPULATION = 200
GENERATIONS = 100
ELITE = 5  # kept in each generation, and lengthened to start the next length
MUTATIONS = 0.8  # in a child, on average


def evolve(
    counter: kernels.Barcodes,
    n_snps: int,
    max_length: int,
    limits: tuple[int, int],
    random: np.random.Generator,
) -> dict[Barcode, float]:
    """Return the best barcode of each length from two, with its discrepancy."""

    def fitness(population: IntArray) -> FloatArray:
        counts = counter.count(population)
        distinct = (np.diff(population // 3, axis=1) > 0).all(axis=1)
        allowed = distinct & (counts["cases"] >= limits[0]) & (counts["controls"] <= limits[1])
        return np.where(allowed, counts["discrepancy"], -np.inf)

    found, elite = {}, None
    for length in range(min(2, max_length), max_length + 1):
        population: IntArray = random.integers(
            3 * n_snps, size=(POPULATION, length), dtype=np.int32
        )
        if elite is not None:
            population[: POPULATION // 2, :-1] = np.resize(elite, (POPULATION // 2, length - 1))
        for _ in range(GENERATIONS):
            population.sort(axis=1)
            scores = fitness(population)
            # Copies of a barcode have one score, so this picks barcodes that differ.
            leaders = np.unique(-scores, return_index=True)[1][:ELITE]
            elite, best = population[leaders], scores[leaders[0]]
            population = _breed(population, scores, n_snps, random)
            population[: len(elite)] = elite
        if elite is not None and best > 0:
            found[tuple(elite[0].tolist())] = float(best)
    return found


def _breed(
    population: IntArray, scores: FloatArray, n_snps: int, random: np.random.Generator
) -> IntArray:
    """Tournaments of two, uniform crossover, and mutation."""
    first, second = random.integers(len(population), size=(2, 2, len(population)))
    mothers, fathers = population[np.where(scores[first] >= scores[second], first, second)]
    crossing, mutating = random.random((2, *population.shape))
    children = np.where(crossing < 0.5, mothers, fathers)
    fresh = random.integers(3 * n_snps, size=population.shape, dtype=np.int32)
    return np.where(mutating < MUTATIONS / population.shape[1], fresh, children)
