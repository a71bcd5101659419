"""Finding the best model of each size: the extinction search with swaps, on a pool of terms."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from antloci._kernels import qtl_models as kernels
from antloci._kernels.base import Context
from antloci.core.seeds import child_seed
from antloci.core.types import BoolArray, FloatArray, IntArray
from antloci.qtl.models.data import ModelData
from antloci.qtl.models.penalty import Penalties
from antloci.qtl.models.pool import Pool
from antloci.qtl.models.scan import TermScan
from antloci.qtl.models.terms import MAX_TERMS, count_terms, without_each
from antloci.search.extinction import ExtinctionSearch

WHOLE_POOL = 700
SPREAD_MARKERS = 400
NEWCOMERS = 200  # of each kind, in a round
ROUNDS = 8
SLOW_SCAN = 2e8  # pairs x individuals
GENERATIONS = 200
PATIENCE = 20
SPARE_SIZES = 2
POPULATION = 32
LEAST_GAIN = 1e-9


@dataclass(frozen=True, eq=False)
class Front:
    """A model for each size from 0 up, and the share that each size left after each generation."""

    models: IntArray
    history: FloatArray
    evaluations: int
    converged: bool

    def up_to(self, size: int) -> Front:
        models = np.ascontiguousarray(self.models[: size + 1, :size])
        return replace(self, models=models, history=self.history[:, : size + 1])

    def gains_on(self, earlier: Front) -> BoolArray:
        return np.asarray(self.history[-1] < earlier.history[-1] - LEAST_GAIN)


@dataclass(frozen=True, eq=False)
class Fronts:
    """The best fits in a pool, and the best after the penalties, which differ between terms.

    Chance pairs far outnumber markers, so they often fit better than a true marker that would
    earn its smaller penalty. The front of best fits alone would lose that marker.
    """

    pool: Pool
    fitting: Front
    penalised: Front


def evolve_with_swaps(
    context: Context, scan: TermScan, penalties: Penalties, max_terms: int, seed: int
) -> Fronts:
    """Find the fronts up to `max_terms`."""
    # Many of the best models are found by dropping terms from larger ones.
    n_terms = count_terms(scan.data.n_markers, scan.runs is not None)
    largest = min(max_terms + SPARE_SIZES, n_terms, MAX_TERMS)
    found = _search_pools(context, scan, penalties, n_terms, largest, seed)
    return Fronts(found.pool, found.fitting.up_to(max_terms), found.penalised.up_to(max_terms))


def _search_pools(
    context: Context, scan: TermScan, penalties: Penalties, n_terms: int, max_terms: int, seed: int
) -> Fronts:
    """Search a pool, and renew it with promising terms for as long as that improves a front.

    Where scans are slow, only gains up to the size that the penalties favour earn another round.
    """
    data = scan.data

    def search(terms: IntArray, round_: int, earlier: Fronts | None) -> Fronts:
        pool = Pool.of(context, data, terms, penalties)
        run = partial(
            _search_pool, context, data, pool, pool.gram(), max_terms, child_seed(seed, round_)
        )
        fitting = run(None, earlier.fitting if earlier else None)
        if (pool.prices == 1).all():
            return Fronts(pool, fitting, fitting)
        return Fronts(pool, fitting, run(pool.prices, earlier.penalised if earlier else None))

    if n_terms <= WHOLE_POOL:
        return search(np.arange(n_terms), 0, None)
    spread = data.n_markers if data.n_markers <= WHOLE_POOL else SPREAD_MARKERS
    base = np.linspace(0, data.n_markers - 1, spread).round().astype(np.int32)
    # Pairs fill a pool that has fewer markers than the largest model has terms.
    base = np.append(base, np.arange(spread, max_terms))
    recent = _best_markers(scan, data.trait[None])
    found = search(np.append(base, recent), 0, None)
    slow = scan.pairs * data.individuals > SLOW_SCAN
    for round_ in range(1, ROUNDS + 1):
        promising = _promising_terms(context, scan, found, _favoured(data, found, penalties))
        if np.isin(promising, found.pool.terms).all():
            return found
        held = np.append(found.fitting.models, found.penalised.models)
        terms = np.concatenate([base, held[held >= 0], recent, promising])
        earlier, found, recent = found, search(terms, round_, found), promising
        gained = found.penalised.gains_on(earlier.penalised)
        settled = not gained[: _favoured(data, found, penalties) + 1].any()
        if settled and (slow or not (gained | found.fitting.gains_on(earlier.fitting)).any()):
            break
    return found if settled else replace(found, fitting=replace(found.fitting, converged=False))


def _favoured(data: ModelData, found: Fronts, penalties: Penalties) -> int:
    lods = data.lod(found.penalised.history[-1])
    return int(np.argmax(lods - penalties.marker * np.arange(len(lods))))


def _search_pool(
    context: Context,
    data: ModelData,
    pool: Pool,
    gram: FloatArray,
    max_terms: int,
    seed: int,
    prices: FloatArray | None,
    earlier: Front | None,
) -> Front:
    population = max(POPULATION, 2 * max_terms)
    search = ExtinctionSearch(
        len(pool.terms), max_terms, population, mutation=1, archive=max_terms, patience=PATIENCE
    )
    starts = [] if earlier is None else [model[model >= 0] for model in earlier.models[1:]]
    places = [np.searchsorted(pool.terms, start).tolist() for start in starts]
    models, history, evaluations, converged = kernels.search_models(
        context, data, search.settings(2, GENERATIONS, seed, places), gram, prices
    )
    if earlier is not None:
        history = np.vstack([earlier.history, history])
        evaluations += earlier.evaluations
    return Front(pool.to_terms(models), history, evaluations, converged)


def _promising_terms(context: Context, scan: TermScan, found: Fronts, favoured: int) -> IntArray:
    """Return the terms that could best join a model, or replace a term of a leading one."""
    data, fitting, chosen = scan.data, found.fitting.models, found.penalised.models[favoured]
    models = np.vstack([fitting, without_each(fitting[-1]), chosen, without_each(chosen)])
    models = np.unique(models, axis=0)
    terms, places = np.unique(models.clip(0), return_inverse=True)
    weights = np.zeros((len(models), len(terms), data.width))
    effects = kernels.fit_models(context, data, models)[2]
    np.add.at(weights, (np.arange(len(models))[:, None], places), effects)
    columns = kernels.term_columns(context, data, terms, False)
    residuals = data.trait - np.tensordot(weights, columns, 2)
    markers = _best_markers(scan, residuals)
    if scan.runs is None:
        return markers
    keep = max(1, NEWCOMERS // len(models))
    return np.append(markers, scan.best_pairs(context, scan.prepare(residuals), keep)[0])


def _best_markers(scan: TermScan, residuals: FloatArray) -> IntArray:
    explained = scan.markers(scan.prepare(residuals))
    keep = max(1, NEWCOMERS // len(residuals))
    return np.argsort(-explained, axis=0, kind="stable")[:keep].ravel()
