"""Choosing a model's size: a penalty calibrated by permutation, or the published knee rule."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from antloci._kernels import qtl_models as kernels
from antloci._kernels.base import Context
from antloci.core.errors import InputError
from antloci.core.parallel import map_tasks
from antloci.core.permutation import permutation_orders
from antloci.core.types import FloatArray, IntArray
from antloci.qtl.models.data import ModelData
from antloci.qtl.models.scan import TermScan

PERMUTATIONS = 1000
PAIR_BUDGET = 2e11  # multiplications in all the pair scans
BLOCK = 250
BLOCK_CELLS = 2**23
FEWEST_INFORMING = 8
OUTLIER_MARGIN = 0.8  # standard deviations
CLIPPING_ROUNDS = 10
JOINT_MARGIN = 1.0  # LOD


@dataclass(frozen=True, eq=False)
class Penalties:
    """The LOD that a term must add: a typical marker, each marker, and a pair (NaN if none)."""

    marker: float
    by_marker: FloatArray
    pair: float
    permutations: int

    def of(self, models: IntArray) -> FloatArray:
        lods = np.append(self.by_marker, [self.pair, 0])
        totals: FloatArray = lods[np.minimum(models, len(self.by_marker))].sum(axis=1)
        return totals

    def prices(self, terms: IntArray, individuals: int) -> FloatArray:
        """Return each term's penalty, less a typical marker's, as a factor on a sum of squares."""
        powers = (self.of(terms[:, None]) - self.marker) * 2 / individuals
        return np.asarray(10 ** powers.clip(-2, 2))


def calibrate(
    scan: TermScan, alpha: float, count: int | None, seed: int, threads: int, progress: bool
) -> Penalties:
    """Find the LOD that the best marker, or pair, passes in a share `alpha` of permuted traits.

    With epistasis, markers and pairs have half of `alpha` each.
    """
    data = scan.data
    level = alpha if scan.runs is None else alpha / 2
    fewest = math.ceil(1 / level - 1e-9) - 1
    if count is None:
        affordable = int(PAIR_BUDGET / (1 + scan.pairs * data.individuals))
        count = max(min(PERMUTATIONS, affordable), 3 * (fewest + 1) - 1)
    if count < fewest:
        raise InputError(
            f"alpha={alpha:g} needs at least {fewest:,} permutations, not {count:,}. "
            "To do without them, give a penalty."
        )
    inflation = _inflation(scan)
    block = max(1, min(BLOCK, BLOCK_CELLS // max(data.individuals, data.n_markers)))
    parts = map_tasks(
        _null_maxima,
        (scan, inflation, seed, block, count),
        -(-count // block),
        threads=threads,
        progress=progress,
        label="Permutations",
        threaded=scan.runs is not None or data.codes.size < 10**5,
        blas=True,
        resumable=True,
    )
    # The trait itself beats the k-th largest of the permuted ones with chance k / (count + 1).
    # The margin keeps a tie, within single precision, from counting.
    maxima = np.sort(np.concatenate(list(parts), axis=1), axis=1)
    marker, pair = maxima[:, -max(1, int(level * (count + 1) + 1e-9))] * (1 + 1e-5)
    return Penalties(
        marker=float(data.lod(1 - marker)),
        by_marker=data.lod(1 - marker * inflation),
        pair=math.nan if scan.runs is None else float(data.lod(1 - pair)),
        permutations=count,
    )


def _inflation(scan: TermScan) -> FloatArray:
    """Return how much more each marker explains by chance than it would without strata.

    A marker that was typed only in the extremes of the trait varies only where the trait varies
    most. It must pay for that itself, or fully typed markers would be held to its threshold.
    """
    strata, trait = scan.data.strata, scan.data.trait
    if not strata.any():
        return np.ones(scan.data.n_markers)
    sizes = np.bincount(strata).clip(1)
    centred = trait - (np.bincount(strata, trait) / sizes)[strata]
    variance = (np.bincount(strata, centred**2) / sizes)[strata] * len(trait)
    weights = np.einsum("mci,mci->mi", scan.columns, scan.columns)
    inflation: FloatArray = (weights @ variance / weights.sum(axis=1).clip(0.5)).clip(0.5)
    return inflation


def _null_maxima(
    shared: tuple[TermScan, FloatArray, int, int, int], index: int, context: Context
) -> FloatArray:
    scan, inflation, seed, block, count = shared
    orders = permutation_orders(scan.data.strata, seed, range(count)[index * block :][:block])
    traits = scan.prepare(scan.data.trait[orders])
    maxima = np.zeros((2, len(orders)))
    maxima[0] = (scan.markers(traits) / inflation[:, None]).max(axis=0)
    if scan.runs is not None:
        maxima[1] = scan.best_pairs(context, traits, 1)[1]
    return maxima


def penalised_lods(
    context: Context, data: ModelData, models: IntArray, penalties: Penalties
) -> FloatArray:
    """Return each model's LOD less its terms' penalties; -inf if it is too large for the sample.

    The penalties hold for a first term, and further ones can gain more by chance in two ways.
    Together they can single out an outlier, so they count only for what they also gain on a trait
    whose outliers are pulled in. And they use up the residual degrees of freedom, so once a tenth
    of those are spent the LOD is shrunk in proportion.
    """
    unexplained, ranks, _ = kernels.fit_models(context, data, models)
    several = (models >= 0).sum(axis=1) > 1
    if (tamed := _without_outliers(data)) is not None:
        on_tamed = kernels.fit_models(context, replace(data, trait=tamed), models)[0]
        unexplained = np.where(several, np.maximum(unexplained, on_tamed), unexplained)
    left = data.degrees_of_freedom - ranks
    scores = data.lod(unexplained) * np.minimum(
        left / (0.9 * (data.degrees_of_freedom - data.width)), 1
    ) - penalties.of(models)
    return np.where(several & (left < ranks), -np.inf, scores)


def _without_outliers(data: ModelData) -> FloatArray | None:
    """Clip the trait to the range of a normal sample of its size; None if it is well within."""
    reach = -NormalDist().inv_cdf(0.5 / data.individuals)
    values = data.trait
    if np.abs(values).max() < (reach + OUTLIER_MARGIN) * values.std():
        return None
    for _ in range(CLIPPING_ROUNDS):
        centre, spread = values.mean(), values.std()
        values = values.clip(centre - reach * spread, centre + reach * spread)
    values = values - data.covariates @ values @ data.covariates
    return values / max(float(np.linalg.norm(values)), 1e-12)


def choose_model(
    context: Context, data: ModelData, models: IntArray, penalties: Penalties
) -> IntArray:
    """Return the first model with the highest score, of those that are not fitted to outliers.

    Single terms use up all of a calibrated `alpha`. So where none earns its penalty alone, several
    together must earn theirs by a margin, which makes such a chance model ten times rarer.
    """
    scores = penalised_lods(context, data, models, penalties).round(9)
    sizes = (models >= 0).sum(axis=1)
    if penalties.permutations and not (scores[sizes == 1] > 0).any():
        scores[sizes > 1] -= JOINT_MARGIN
    ranked: Iterator[IntArray] = (
        model[model >= 0] for model in models[np.argsort(-scores, kind="stable")]
    )
    return next(
        terms for terms in ranked if len(terms) < 2 or not _rests_on_few(context, data, terms)
    )


def _rests_on_few(context: Context, data: ModelData, terms: IntArray) -> bool:
    """Tell whether some term differs from the others in only a handful of individuals.

    Two close markers with opposite effects single out the few recombinants between them, and so
    can fit any outlier. A permutation test of single terms does not allow for that.
    """
    columns = kernels.term_columns(context, data, terms, True).reshape(-1, data.individuals)
    columns = columns[columns.any(axis=1)]
    own_parts = np.linalg.solve(columns @ columns.T + 1e-9 * np.eye(len(columns)), columns)
    informing, alone = (
        (part**2).sum(axis=1) ** 2 / (part**4).sum(axis=1) for part in (own_parts, columns)
    )
    return bool((informing < np.minimum(FEWEST_INFORMING, alone / 3)).any())


def knee(r2: FloatArray) -> int:
    """Return the size at which the front's slope falls by the largest factor.

    The slopes are those of the front's concave hull, so a size that the search served badly makes
    no corner.
    """
    sizes = np.arange(len(r2))
    if (perfect := r2 > 1 - 1e-9).any():
        return int(perfect.argmax())
    slopes = (r2[:, None] - r2) / (sizes[:, None] - sizes + np.eye(len(r2)))
    corners = [(slopes[size, :size].min(), slopes[size, size + 1 :].max()) for size in sizes[1:-1]]
    falls = [before / after if after > 1e-9 else 0 for before, after in corners]
    return 1 + int(np.argmax(falls or [0]))
