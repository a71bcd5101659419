"""What the two methods' searches take and give."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from antloci.core.types import FloatArray, IntArray


@dataclass(frozen=True)
class Effort:
    """How a search runs."""

    ants: int
    iterations: int
    seed: int
    threads: int


@dataclass(frozen=True, eq=False, kw_only=True)
class Found:
    """A panel. Genes are numbered among those that vary."""

    ranking: IntArray  # the panel, best first, and then the genes that would join it next
    serves: IntArray  # a class for each gene of the panel
    pheromone: FloatArray
    frequency: FloatArray
    own_genes: tuple[IntArray, ...] = ()  # by class, if each has a model of its own
    tuning: pd.DataFrame = field(default_factory=pd.DataFrame)

    @property
    def panel(self) -> IntArray:
        return self.ranking[: len(self.serves)]


def candidate_sizes(classes: int, genes: int) -> list[int]:
    """Return the panel sizes that are worth comparing: up to ten genes a class, 40 to 200."""
    largest = min(genes, max(40, min(10 * classes, 200)))
    steps = np.ceil(np.log(largest) / np.log(1.5))
    return np.unique(np.round(np.geomspace(1, largest, int(steps) + 1)).astype(int)).tolist()  # type: ignore[no-any-return]
