"""Genotype probabilities, for users who want them for models of their own."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from antloci.core.checks import check_memory
from antloci.core.errors import counted
from antloci.core.threads import kernel_context
from antloci.core.types import FloatArray
from antloci.data.cross import Cross
from antloci.qtl.genome import Genome, lay_out


@dataclass(frozen=True, repr=False, eq=False)
class GenotypeProbabilities:
    """The chance of each genotype, for each individual at each position.

    ``probabilities["4"]`` is chromosome 4's array of individuals x positions x states. The states
    are AA, AB and BB, or the two of them that the cross has. On the X of a backcross or an F2
    they are the F1 mother's A and B alleles.

    Attributes
    ----------
    map
        The marker, chromosome and position of each position, in order.
    """

    map: pd.DataFrame
    genome: Genome
    arrays: dict[str, FloatArray]  # positions x states x individuals

    def __getitem__(self, chromosome: object) -> FloatArray:
        return self.arrays[self.genome.find(chromosome).name].transpose(2, 0, 1)

    def __repr__(self) -> str:
        individuals = counted(len(self.genome.x_groups), "individual")
        return f"GenotypeProbabilities: {individuals} at {counted(len(self.map), 'position')}"

    def additive(self) -> FloatArray:
        """Return individuals x positions: the expected code of -1, 0, 1 for AA, AB, BB.

        In a backcross, and on the X of an F2, the two states have the codes -1/2 and 1/2.
        """
        return np.concatenate([self.genome.codings(p)[0] for p in self.arrays.values()]).T

    def dominance(self) -> FloatArray:
        """Return individuals x positions: the chance of AB on an F2's autosomes, otherwise 0."""
        codings = [self.genome.codings(p) for p in self.arrays.values()]
        return np.concatenate([c[1] if len(c) > 1 else np.zeros_like(c[0]) for c in codings]).T


def genotype_probabilities(
    cross: Cross,
    step: float = 1.0,
    error_rate: float = 1e-4,
    *,
    map_function: str = "haldane",
    chromosomes: object = None,
    threads: int | None = None,
) -> GenotypeProbabilities:
    """Compute the chance of each genotype along the genome, from all of a chromosome's markers.

    Parameters
    ----------
    step
        The cM between the positions that are added to the markers; 0 adds none.
    error_rate
        The chance that a genotype call is wrong.
    map_function
        "haldane" or "kosambi".
    chromosomes
        The chromosomes to include; by default all.

    Examples
    --------
    >>> from antloci import qtl
    >>> cross = qtl.simulate_cross(qtl.even_map(2, 50, 10), 100, "f2", seed=1)
    >>> qtl.genotype_probabilities(cross, step=5)["2"].shape
    (100, 11, 3)
    """
    genome = lay_out(cross, step, error_rate, map_function, chromosomes)
    size = 8.0 * len(cross) * sum(len(c) * c.states for c in genome.chromosomes)
    check_memory("Genotype probabilities", size, "Use a larger step, or fewer chromosomes.")
    with kernel_context(threads) as context:
        arrays = {c.name: genome.probabilities([c], context) for c in genome.chromosomes}
    return GenotypeProbabilities(genome.table(), genome, arrays)
