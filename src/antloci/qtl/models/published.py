"""The extinction search with the paper's parameters, on every term and without local search."""

from __future__ import annotations

import numpy as np

from antloci._kernels import qtl_models as kernels
from antloci._kernels.base import Context
from antloci.core.parallel import map_tasks
from antloci.core.seeds import child_seed
from antloci.core.types import FloatArray, IntArray
from antloci.qtl.models.data import ModelData
from antloci.qtl.models.front import Front
from antloci.search.extinction import ExtinctionSearch

GENERATIONS = 200


def evolve_as_published(
    data: ModelData,
    n_terms: int,
    max_terms: int,
    restarts: int,
    seed: int,
    threads: int,
    progress: bool,
) -> tuple[Front, IntArray]:
    """Return the best over all restarts, and each restart's own models."""
    parts = map_tasks(
        _published_run,
        (data, n_terms, max_terms, seed),
        restarts,
        threads=threads,
        progress=progress,
        label="Evolving",
        threaded=restarts < threads,
    )
    models, histories, evaluations = (np.array(part) for part in zip(*parts, strict=True))
    best = models[histories[:, -1].argmin(axis=0), np.arange(max_terms + 1)]
    return Front(best, histories.min(axis=0), int(evaluations.sum()), converged=False), models


def _published_run(
    shared: tuple[ModelData, int, int, int], index: int, context: Context
) -> tuple[IntArray, FloatArray, int]:
    data, n_terms, max_terms, seed = shared
    # The paper gives no alpha. Of 0, 0.5 and 0.8, the middle one found most QTL in its Case I.
    search = ExtinctionSearch(
        n_terms,
        max_terms,
        200,
        crossover=0.9,
        mutation=0.05,
        alpha=0.5,
        background=0.05,
        distinct=False,
    )
    # One random model of each size, so that no size is left without a row.
    random = np.random.default_rng(child_seed(seed, index, 0))
    starts = [
        random.choice(n_terms, size, replace=False).tolist() for size in range(1, max_terms + 1)
    ]
    settings = search.settings(2, GENERATIONS, child_seed(seed, index, 1), starts)
    return kernels.search_models(context, data, settings)[:3]
