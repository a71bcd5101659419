"""The training set that every method works on, and the limits on it."""

from __future__ import annotations

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from antloci.core.checks import check_count, check_memory
from antloci.core.errors import InputError, counted, listing
from antloci.core.types import AnyArray, FloatArray, IntArray

log = logging.getLogger(__name__)

MAX_CLASSES = 200
MAX_PANEL = 2_000
MAX_SHORTER_SIDE = 5_000  # of a matrix that is decomposed, which takes its cube in time
MAX_VALUE = 1e100  # squares must not overflow
BYTES_PER_VALUE = 48  # over all the copies that a fit makes
SAMPLES_AT_ONCE = 256  # in a transposition, to stay in the cache and let Ctrl-C through


def check_expression(values: FloatArray, *, fitting: bool) -> FloatArray:
    """Accept samples x genes, unless they would overflow, or are too many for a fit."""
    if not values.size:
        raise InputError("The expression table has no samples or no genes.")
    if (values > MAX_VALUE).any() or (values < -MAX_VALUE).any():
        raise InputError(f"There are values past {MAX_VALUE:g}, which no expression reaches.")
    if fitting:
        check_memory("The fit", BYTES_PER_VALUE * values.size, "Filter the genes first.")
    return values


def as_table(expression: object, *, fitting: bool) -> tuple[pd.DataFrame, FloatArray]:
    """Return samples x genes with their names, and as checked numbers."""
    try:
        if not isinstance(expression, dict) and np.ndim(expression) != 2:  # type: ignore[arg-type]
            raise ValueError("it does not have two dimensions")
        frame = pd.DataFrame(expression)  # type: ignore[call-overload]
        if any(dtype.kind in "cmM" for dtype in set(frame.dtypes.tolist())):
            raise TypeError("some are complex, or times")
        values = frame.to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"expression must be a table of numbers ({error}).") from None
    if frame.columns.has_duplicates:
        repeated = listing(frame.columns[frame.columns.duplicated()].unique())
        raise InputError(f"The gene names {repeated} are repeated. Give each gene its own.")
    return frame, check_expression(values, fitting=fitting)


def number_classes(labels: AnyArray) -> tuple[AnyArray, IntArray]:
    """Return the classes' names, in order, and each sample's class as a number from 0."""
    try:
        names, classes = np.unique(labels, return_inverse=True)
    except (TypeError, ValueError):
        raise InputError("The labels must be all text or all numbers.") from None
    if len(names) == 1:
        raise InputError(f"There is only one class, {names[0]!s}; at least two needed.")
    if len(names) > MAX_CLASSES:
        raise InputError(
            f"There are {len(names):,} classes, past the limit of {MAX_CLASSES}. "
            "Check that the labels are not ids or measurements."
        )
    return names, classes


def check_shorter_side(samples: int, genes: int) -> None:
    if min(genes, samples) > MAX_SHORTER_SIDE:
        raise InputError(
            f"{samples:,} samples x {genes:,} genes is past the limit of {MAX_SHORTER_SIDE:,} for "
            "the smaller of the two. Keep fewer genes first, with FilterSelector."
        )


def group_numbers(groups: ArrayLike | None, samples: int) -> IntArray:
    """Number the groups from 0. A sample without a group forms one of its own."""
    if groups is None:
        return np.arange(samples)
    groups = np.asarray(groups, object)
    if groups.shape != (samples,):
        raise InputError(f"groups must give a label for each of the {samples} samples.")
    numbers = pd.factorize(groups)[0]
    alone = numbers < 0
    numbers[alone] = numbers.max() + 1 + np.arange(alone.sum())
    return numbers


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The genes that vary, each with mean 0 and variance 1, and the samples' classes."""

    values: FloatArray  # varying genes x samples
    genes: IntArray  # their columns in the input
    means: FloatArray  # of every gene in the input
    spreads: FloatArray  # their standard deviations; 1 for a constant gene
    names: AnyArray  # of the classes
    classes: IntArray  # numbered from 0
    groups: IntArray

    @classmethod
    def standardise(cls, values: FloatArray, labels: AnyArray, groups: IntArray) -> TrainingSet:
        names, classes = number_classes(labels)
        by_gene = np.empty(values.T.shape)
        for first in range(0, len(values), SAMPLES_AT_ONCE):
            block = slice(first, first + SAMPLES_AT_ONCE)
            by_gene[:, block] = values[block].T
        missing = np.isnan(by_gene)
        gappy = np.flatnonzero(missing.any(axis=1))
        known = np.maximum((~missing[gappy]).sum(axis=1), 1)
        means = by_gene.mean(axis=1)
        means[gappy] = np.nansum(by_gene[gappy], axis=1) / known
        by_gene -= means[:, None]
        by_gene[missing] = 0
        spreads = np.sqrt(np.einsum("gi,gi->g", by_gene, by_gene) / len(values))
        varies = spreads > 1e-12 * np.abs(means) + 1 / MAX_VALUE
        if not varies.any():
            raise InputError("No gene varies between the samples, so none can tell classes apart.")
        spreads[~varies] = 1
        by_gene /= spreads[:, None]
        varying = by_gene if varies.all() else by_gene[varies]
        return cls(varying, np.flatnonzero(varies), means, spreads, names, classes, groups)

    @property
    def n_classes(self) -> int:
        return len(self.names)

    def signs(self, number: int) -> FloatArray:
        """Return 1 for each sample of a class, and -1 for the rest."""
        return np.where(self.classes == number, 1.0, -1.0)

    def for_every_gene(self, values: FloatArray) -> FloatArray:
        """Spread numbers about the varying genes over all genes, with 0 for the constant ones."""
        spread = np.zeros((*values.shape[:-1], len(self.means)))
        spread[..., self.genes] = values
        return spread

    def panel_size(self, n_genes: object, limit: int | None = None) -> int:
        """Check how many genes were asked for, and return how many can be given."""
        size = min(check_count("n_genes", n_genes), len(self.genes))
        if limit and size > limit:
            raise InputError(f"n_genes is past the limit of {limit:,} for a colony's panel.")
        if size != n_genes:
            log.warning("Only %s can be chosen: no more vary.", counted(size, "gene"))
        return size


def centred(values: FloatArray, means: FloatArray) -> FloatArray:
    """Subtract the genes' training means, which also stand in for missing values."""
    return np.where(np.isnan(values), 0, values - means)
