"""One simulated experiment: a cross with one QTL, typed at evenly spaced markers and scanned."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from antloci._kernels import qtl as kernels
from antloci._kernels.base import Context
from antloci.core.checks import check_memory
from antloci.core.types import FloatArray, IntArray
from antloci.data.cross import Cross
from antloci.data.cross.kinds import AB, cross_kind
from antloci.qtl.genome import Genome, lay_out
from antloci.qtl.simulate import additive_codes, draw_states, even_map


@dataclass(frozen=True)
class Experiment:
    """A cross with like chromosomes. The QTL is on the first, and the residual SD is 1."""

    kind: str
    individuals: int
    chromosomes: int
    length: float
    spacing: float
    step: float
    additive: float
    dominance: float

    @cached_property
    def genome(self) -> Genome:
        """The first chromosome, with room for its calls."""
        markers = even_map(1, self.length, self.spacing)
        if self.length - markers["position"].iloc[-1] > 1e-6:
            end = pd.DataFrame({"chromosome": "1", "position": self.length}, index=["end"])
            markers = pd.concat([markers, end])
        positions = len(markers) + self.length / (self.step or math.inf)
        size = 50.0 * max(self.individuals, 600) * positions
        check_memory("One simulated cross", size, "Use fewer individuals or markers.")
        calls = np.zeros((self.individuals, len(markers)), np.int8)
        return lay_out(Cross(self.kind, calls, markers), self.step)

    @property
    def positions(self) -> FloatArray:
        return self.genome.chromosomes[0].positions

    @property
    def variance_explained(self) -> float:
        additive, dominance = unit_variances(self.kind)
        genetic = additive * self.additive**2 + dominance * self.dominance**2
        return genetic / (1 + genetic)

    @property
    def rough_tests(self) -> float:
        """About how many independent tests a chromosome has: one every 10 cM, or every marker."""
        return 1 + self.length / max(self.spacing, 10)

    def breed(
        self, random: np.random.Generator, position: float, crosses: int = 1
    ) -> tuple[IntArray, FloatArray]:
        """Simulate a chromosome with the QTL at `position`: its markers' states, and the trait.

        The individuals of several crosses follow one another.
        """
        kind, chromosome = self.genome.kind, self.genome.chromosomes[0]
        loci = np.append(chromosome.positions[chromosome.marker_at >= 0], position)
        states = draw_states(random, kind, loci, crosses * self.individuals)
        trait = random.standard_normal(len(states))
        trait += self.additive * additive_codes(kind, states[:, -1], chromosome.states)
        trait += self.dominance * (states[:, -1] == AB)
        return states[:, :-1], trait

    def draw(
        self, random: np.random.Generator, position: float, context: Context
    ) -> tuple[FloatArray, FloatArray]:
        """As `breed`, with genotype probabilities in place of the states."""
        states, trait = self.breed(random, position)
        calls = np.array(self.genome.kind.genotypes, np.int8)[states]
        typed = replace(self.genome.chromosomes[0], calls=calls)
        return self.genome.probabilities([typed], context), trait


def scan_drawn(
    probabilities: FloatArray,
    traits: FloatArray,
    context: Context,
    permutations: int = 0,
    seed: int = 0,
) -> tuple[FloatArray, FloatArray]:
    """Return a simulated chromosome's Haley-Knott LODs and permutation maxima, a row a trait."""
    none = np.empty((0, probabilities.shape[2]))
    model = kernels.Model(probabilities, none, none)
    return kernels.scan(context, model, np.atleast_2d(traits), range(permutations), seed)


def unit_variances(kind: str) -> tuple[float, float]:
    """Return the variances that additive and dominance effects of 1 give in a kind of cross."""
    if kind == "f2":
        return 0.5, 0.25
    return (1.0 if cross_kind(kind).inbred else 0.25), 0.0
