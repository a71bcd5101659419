"""Simulated expression data with known markers."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from antloci.core.checks import check_choice, check_count, check_memory, check_number
from antloci.core.errors import InputError
from antloci.core.seeds import resolve_seed, stream
from antloci.core.types import Seed

MODULES = 20
SHARED_VARIANCE = 0.3  # within a module
PARTNER_CORRELATION = 0.95


@dataclass(frozen=True, eq=False)
class Tumours:
    """Simulated samples.

    Attributes
    ----------
    expression, labels
        Samples x genes, and each sample's class.
    markers
        The class in which each marker gene is raised.
    partners
        For each partner gene, the marker whose noise it shares.
    """

    expression: pd.DataFrame
    labels: pd.Series[str]
    markers: pd.Series[str]
    partners: pd.Series[str]


def tumours(
    samples: int = 120,
    genes: int = 2_000,
    classes: int = 3,
    *,
    markers: int = 3,
    effect: float = 2.0,
    partners: int = 0,
    scale: str = "log",
    seed: Seed = None,
) -> Tumours:
    """Simulate classes of equal size, with genes that vary together in modules.

    Parameters
    ----------
    markers, effect
        How many genes are raised in each class, and by how many standard deviations.
    partners
        How many of the markers have a partner: a gene that is the same in every class but shares
        the marker's noise, so that it helps only beside that marker.
    scale
        "log" for log2 values, "intensity" for a raw array, or "counts" for RNA-seq.

    Examples
    --------
    >>> data = tumours(samples=30, genes=100, classes=3, markers=2, seed=1)
    >>> data.expression.shape, len(data.markers)
    ((30, 100), 6)
    """
    classes, genes = check_count("classes", classes, 2), check_count("genes", genes)
    samples = check_count("samples", samples, classes)
    planted = classes * check_count("markers", markers, 0)
    partners = check_count("partners", partners, 0, planted)
    effect = check_number("effect", effect, -20, 20)
    check_choice("scale", scale, ("log", "intensity", "counts"))
    if planted + partners > genes:
        raise InputError(f"{planted + partners} markers and partners do not fit in {genes} genes.")
    check_memory("The simulation", 32 * samples * genes, "Use fewer samples or genes.")

    random = stream(resolve_seed(seed))
    labels = random.permutation(np.arange(samples) % classes)
    shared = random.standard_normal((samples, MODULES))[:, random.integers(MODULES, size=genes)]
    values = random.standard_normal((samples, genes)) * np.sqrt(1 - SHARED_VARIANCE)
    values += shared * np.sqrt(SHARED_VARIANCE)
    raised, paired = np.split(random.choice(genes, planted + partners, replace=False), [planted])
    values[:, paired] *= np.sqrt(1 - PARTNER_CORRELATION**2)
    values[:, paired] += PARTNER_CORRELATION * values[:, raised[:partners]]
    raised_in = np.arange(planted) % classes
    values[:, raised] += effect * np.equal.outer(labels, raised_in)
    values = values * random.uniform(0.4, 0.9, genes) + random.uniform(6, 11, genes)
    if scale == "intensity":
        values = np.round(2**values, 1)
    elif scale == "counts":
        values = random.poisson(2 ** (values - 3) * random.uniform(0.5, 2, (samples, 1)))

    names = pd.Index([f"gene{number + 1}" for number in range(genes)])
    ids = pd.Index([f"sample{number + 1}" for number in range(samples)], name="sample")
    kinds = np.array([f"type{number + 1}" for number in range(classes)])
    return Tumours(
        pd.DataFrame(values, ids, names),
        pd.Series(kinds[labels], ids, name="label"),
        pd.Series(kinds[raised_in], names[raised], name="class"),
        pd.Series(names[raised[:partners]], names[paired], name="marker"),
    )
