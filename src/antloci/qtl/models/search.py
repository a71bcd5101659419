"""The search for multi-QTL models."""

from __future__ import annotations

import logging
import math

import numpy as np
import pandas as pd

from antloci._kernels import qtl_models as kernels
from antloci._kernels.base import Context
from antloci.core.checks import check_choice, check_count, check_flag, check_memory, check_number
from antloci.core.errors import counted
from antloci.core.seeds import child_seed, resolve_seed
from antloci.core.threads import kernel_context, resolve_threads
from antloci.core.types import IntArray, Seed
from antloci.qtl.models.centres import term_centres
from antloci.qtl.models.data import ModelData
from antloci.qtl.models.exact import without_needless
from antloci.qtl.models.fit import effects_by_size, fit_terms
from antloci.qtl.models.front import Fronts, evolve_with_swaps
from antloci.qtl.models.inclusion import bootstrap_fronts, marker_inclusion, term_support
from antloci.qtl.models.inputs import model_data
from antloci.qtl.models.penalty import Penalties, calibrate, choose_model, knee, penalised_lods
from antloci.qtl.models.published import evolve_as_published
from antloci.qtl.models.result import ModelsResult
from antloci.qtl.models.scan import TermScan
from antloci.qtl.models.terms import MAX_TERMS, count_terms, name_models

log = logging.getLogger(__name__)

METHODS = ("auto", "published")
MAX_REPEATS = 100_000


def search_models(
    cross: object,
    trait: object,
    epistasis: bool = False,
    max_terms: int = 12,
    method: str = "auto",
    *,
    covariates: object = None,
    dominance: bool | None = None,
    error_rate: float = 1e-4,
    alpha: float = 0.05,
    permutations: int | None = None,
    strata: object = "auto",
    penalty: float | tuple[float, float] | None = None,
    bootstraps: int = 100,
    restarts: int = 10,
    seed: Seed = None,
    threads: int | None = None,
    progress: bool = False,
) -> ModelsResult:
    """Find the best model of each size for a trait, and choose among them.

    Parameters
    ----------
    cross
        A `Cross`, whose missing genotypes enter as their expected values. Or a marker matrix with
        individuals in rows: an array, a DataFrame or `Genotypes`. There, NaN takes the marker's
        mean.
    trait, covariates
        Names of the cross's phenotypes, or values: arrays in order, or pandas objects joined by id.
        Covariates are kept in every model.
    epistasis
        Also consider the product of every two markers' centred additive codes.
    method
        "auto" improves every offspring of the extinction search by swaps, and chooses the size by
        a penalty. "published" has the paper's parameters and its knee rule, which always chooses
        at least one term.
    dominance
        Whether a marker's term has a dominance effect beside the additive one. By default it does
        in an F2 and not in a matrix.
    alpha, permutations, strata
        The chance that a trait without QTL gets any term; how many permutations calibrate that (by
        default 1,000, or fewer for millions of pairs); and the groups to permute within, as in
        `scan`.
    penalty
        The LOD that a term must add, or one for a marker and one for a pair, in place of
        permutations.
    bootstraps, restarts
        How often the search is repeated to learn how often each marker enters: on resampled
        individuals for "auto", and from new populations for "published".

    Examples
    --------
    >>> random = np.random.default_rng(1)
    >>> markers = random.integers(2, size=(200, 30))
    >>> trait = markers[:, 4] - markers[:, 17] + random.normal(size=200)
    >>> search_models(markers, trait, seed=1).best["terms"]
    (4, 17)
    """
    published = check_choice("method", method, METHODS) == "published"
    epistasis = check_flag("epistasis", epistasis)
    max_terms = check_count("max_terms", max_terms, high=MAX_TERMS)
    alpha = check_number("alpha", alpha, 1e-5, 1, open=True)
    if permutations is not None:
        permutations = check_count("permutations", permutations, 0, 10**7)
    given = None if penalty is None else _check_penalty(penalty)
    bootstraps = check_count("bootstraps", bootstraps, 0, MAX_REPEATS)
    restarts = check_count("restarts", restarts, 1, MAX_REPEATS)
    check_memory("The repeats", 60 * max(bootstraps, restarts) * max_terms**2, "Ask for fewer.")
    seed, threads = resolve_seed(seed), resolve_threads(threads)
    data = model_data(cross, trait, covariates, strata, dominance, error_rate, threads)
    epistasis = epistasis and data.n_markers > 1
    n_terms = count_terms(data.n_markers, epistasis)
    max_terms = _feasible_size(data, n_terms, max_terms)

    penalties = None
    if published:
        front, repeats = evolve_as_published(
            data, n_terms, max_terms, restarts, seed, threads, progress
        )
        models, size = front.models, knee(1 - front.history[-1])
    else:
        with kernel_context(threads, blas=True) as context:
            scan = TermScan.of(context, data, epistasis)
        if given is None:
            penalties = calibrate(scan, alpha, permutations, child_seed(seed, 0), threads, progress)
        else:
            pair = given[1] if epistasis else math.nan
            penalties = Penalties(given[0], np.full(data.n_markers, given[0]), pair, 0)
        with kernel_context(threads, progress, "Searching", blas=True) as context:
            found = evolve_with_swaps(context, scan, penalties, max_terms, child_seed(seed, 1))
            front, (models, size) = found.fitting, _choose(context, data, found, penalties)
        repeats = bootstrap_fronts(
            found.pool, max_terms, bootstraps, child_seed(seed, 2), threads, progress
        )

    terms = models[size, :size]
    with kernel_context(threads, blas=True) as context:
        table = _tabulate(context, data, models, penalties)
        effects = fit_terms(context, data, terms).table
        by_size = effects_by_size(context, data, models)
        by_term = {"support": term_support(data, terms, repeats[:, size])}
        if penalties is not None and data.map is not None:
            by_term["centre"] = term_centres(context, scan, terms, penalties)
    places = [table["terms"][size].index(term) for term in effects["term"]]
    effects = effects.assign(**{name: values[places] for name, values in by_term.items()})
    history = pd.DataFrame(1 - front.history[:, 1:], columns=table["size"][1:])
    return ModelsResult(
        table=table,
        best=table.iloc[size],
        effects=effects,
        effects_by_size=by_size,
        inclusion=marker_inclusion(data, repeats),
        history=history.rename_axis("generation"),
        map=data.map,
        method=method,
        penalty=math.nan if penalties is None else penalties.marker,
        pair_penalty=math.nan if penalties is None else penalties.pair,
        alpha=alpha,
        permutations=0 if penalties is None else penalties.permutations,
        repeats=len(repeats),
        evaluations=front.evaluations,
        converged=front.converged,
        seed=seed,
    )


def _check_penalty(penalty: object) -> tuple[float, float]:
    both = penalty if isinstance(penalty, tuple | list) and len(penalty) == 2 else [penalty] * 2
    return check_number("penalty", both[0], 0), check_number("penalty", both[1], 0)


def _feasible_size(data: ModelData, n_terms: int, max_terms: int) -> int:
    most = min(max_terms, n_terms, (data.degrees_of_freedom - 1) // data.width)
    if most < min(max_terms, n_terms):
        log.info("With so few individuals, models stop at %s.", counted(most, "term"))
    return most


def _choose(
    context: Context, data: ModelData, found: Fronts, penalties: Penalties
) -> tuple[IntArray, int]:
    """Return the models of each size, with the chosen one in its row, and its size."""
    models = found.fitting.models.copy()
    terms = choose_model(context, data, np.vstack([models, found.penalised.models]), penalties)
    terms = without_needless(data, terms)
    size = len(terms)
    if (models[size, :size] != terms).any():
        log.info(
            "Another model of %s fits better than the chosen one, but by less than it costs in "
            "penalties.",
            counted(size, "term"),
        )
        models[size, :size] = terms
    return models, size


def _tabulate(
    context: Context, data: ModelData, models: IntArray, penalties: Penalties | None
) -> pd.DataFrame:
    unexplained = kernels.fit_models(context, data, models)[0]
    table = {"size": np.arange(len(models)), "r2": 1 - unexplained, "lod": data.lod(unexplained)}
    if penalties is not None:
        table["penalised_lod"] = penalised_lods(context, data, models, penalties)
    return pd.DataFrame(table | {"terms": name_models(models, data.names)})
