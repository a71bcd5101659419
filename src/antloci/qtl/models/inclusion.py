"""How often markers enter the models of repeated searches."""

import numpy as np
import pandas as pd

from antloci._kernels import qtl_models as kernels
from antloci._kernels.base import Context
from antloci.core.parallel import map_tasks
from antloci.core.types import AnyArray, BoolArray, FloatArray, IntArray
from antloci.qtl.models.data import ModelData
from antloci.qtl.models.pool import Pool
from antloci.qtl.models.terms import split_terms

NEAR = 10.0  # cM
BOOTSTRAP_CELLS = 4 * 10**6  # individuals x columns x replicates in a task


def bootstrap_fronts(
    pool: Pool, max_terms: int, count: int, seed: int, threads: int, progress: bool
) -> IntArray:
    """Return the models of each size on resampled individuals: replicates x sizes x terms."""
    block = max(1, BOOTSTRAP_CELLS // pool.columns.size)
    columns = np.ascontiguousarray(pool.columns.T, np.float32)
    parts = map_tasks(
        _bootstrap_block,
        (columns, pool.prices, pool.width, max_terms, seed, block, count),
        -(-count // block),
        threads=threads,
        progress=progress,
        label="Bootstraps",
        threaded=False,
        resumable=True,
    )
    return pool.to_terms(np.concatenate([np.empty((0, max_terms + 1, max_terms), int), *parts]))


def _bootstrap_block(
    shared: tuple[AnyArray, FloatArray, int, int, int, int, int], index: int, context: Context
) -> IntArray:
    columns, prices, width, max_terms, seed, block, count = shared
    first = index * block
    return kernels.bootstrap_models(
        context, columns, prices, width, seed, first, min(block, count - first), max_terms
    )


def marker_inclusion(data: ModelData, repeats: IntArray) -> pd.DataFrame:
    """Return the share of repeats whose model of each size holds each marker, alone or paired."""
    count, sizes, _ = repeats.shape
    markers = np.sort(np.concatenate(split_terms(repeats, data.n_markers), axis=2), axis=2)
    counted = (np.diff(markers, axis=2, prepend=-1) > 0).nonzero()
    times = np.bincount(markers[counted] * sizes + counted[1], minlength=data.n_markers * sizes)
    return pd.DataFrame(
        times.reshape(-1, sizes)[:, 1:] / (count or np.nan),
        index=pd.Index(data.names, name="marker"),
        columns=pd.RangeIndex(1, sizes, name="size"),
    )


def term_support(data: ModelData, terms: IntArray, models: IntArray) -> FloatArray:
    """Return the share of `models` that hold each term or, on a map, a like one within 10 cM."""
    first, second = (markers[:, None, None] for markers in split_terms(terms, data.n_markers))
    their_first, their_second = split_terms(models, data.n_markers)
    alike = ((first == second) == (their_first == their_second)) & (models >= 0)
    alike &= _near(data, first, their_first) & _near(data, second, their_second)
    shares: FloatArray = alike.any(axis=2).sum(axis=1) / (len(models) or np.nan)
    return shares


def _near(data: ModelData, markers: IntArray, others: IntArray) -> BoolArray:
    if data.map is None:
        return np.asarray(markers == others)
    chromosomes, positions = (
        pd.factorize(data.map["chromosome"])[0],
        data.map["position"].to_numpy(),
    )
    close = np.abs(positions[markers] - positions[others]) <= NEAR + 1e-6
    return np.asarray(close & (chromosomes[markers] == chromosomes[others]))
