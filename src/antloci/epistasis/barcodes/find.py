"""`find_barcodes`."""

from __future__ import annotations

import logging
import math
from collections.abc import Hashable, Mapping
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from antloci._kernels import barcodes as kernels
from antloci.core.checks import check_choice, check_count, check_flag, check_floats, check_number
from antloci.core.errors import InputError
from antloci.core.parallel import map_tasks
from antloci.core.permutation import max_t_p_values
from antloci.core.seeds import resolve_seed
from antloci.core.threads import kernel_context
from antloci.core.types import FloatArray, Seed
from antloci.data.genotypes import GenotypeData, as_genotypes
from antloci.epistasis.association.significance import MAX_PERMUTATIONS
from antloci.epistasis.association.structure import allow_for_ancestry
from antloci.epistasis.barcodes.result import BarcodeResult, barcode_table
from antloci.epistasis.barcodes.search import Found, Search, barcodes_tried, strongest_if_permuted
from antloci.epistasis.study import SampleValues, Study, prepare_study

log = logging.getLogger(__name__)

Prior: TypeAlias = Mapping[Hashable, float] | pd.Series | ArrayLike
METHODS = ("auto", "exhaustive", "ants", "published", "iga")
PAPER_LIMIT = 0.01
MOST_EXHAUSTIVE = 1e13


def find_barcodes(
    genotypes: GenotypeData,
    status: SampleValues,
    max_length: int = 6,
    method: str = "auto",
    permutations: int = 0,
    *,
    strata: SampleValues | None = None,
    covariates: SampleValues | None = None,
    ancestry: bool = True,
    top: int = 10,
    alpha: float = 0.05,
    min_case_frequency: float | None = None,
    max_control_frequency: float | None = None,
    prior: Prior | None = None,
    evaluations: int = 10**8,
    seed: Seed = None,
    threads: int | None = None,
    progress: bool = False,
) -> BarcodeResult:
    """Find combinations of genotypes that cases carry more often than controls.

    The default finds the barcode with the most evidence for its length, in which every SNP raises
    the risk significantly among the carriers of the rest. It then sets the carriers aside and
    searches again, so that each barcode covers other cases.

    Parameters
    ----------
    max_length
        The most SNPs in a barcode, up to 12.
    method
        "auto" tries every barcode up to the greatest length that fits `evaluations`, and sends
        ants for longer ones; "exhaustive" and "ants" do only the one. "published" is MDMC-ACO, and
        "iga" a genetic algorithm that gives the largest discrepancy at each length.
    permutations
        Adjust by redoing the search on this many permutations, instead of by Bonferroni.
    strata, covariates, ancestry
        As in `single_marker`.
    top, alpha
        The most barcodes to list. The default's list ends sooner, before the first whose adjusted
        p-value is above `alpha`, but always holds the best one.
    min_case_frequency, max_control_frequency
        A barcode must be in more than the one share of cases, and less than the other of controls.
        The first is 0.01, or 0 for "iga". The second is 0.01 for "published", and else no limit.
    prior
        How strongly each SNP attracts ants: an array, or a mapping in which SNPs left out have 1.

    Examples
    --------
    >>> from antloci.epistasis import simulate
    >>> data = simulate.case_control(simulate.xor(), n_snps=20, seed=1)
    >>> result = find_barcodes(data.genotypes, "status", seed=1)
    >>> set(result.table.loc[0, "snps"]) == set(data.causal)
    True
    """
    max_length = check_count("max_length", max_length, 1, kernels.MAX_BARCODE)
    check_choice("method", method, METHODS)
    permutations = check_count("permutations", permutations, 0, MAX_PERMUTATIONS)
    alpha = check_number("alpha", alpha, 0, 1)
    evaluations = check_count("evaluations", evaluations, 1, 10**15)
    seed = resolve_seed(seed)
    study = prepare_study(genotypes, status, strata, covariates)
    study, structure = allow_for_ancestry(study, ancestry, threads)
    max_length = min(max_length, study.genotypes.n_snps)
    fewest_cases, most_controls = _limits(study, method, min_case_frequency, max_control_frequency)
    search = Search(
        study,
        method,
        max_length,
        _depth(study, method, max_length, fewest_cases, evaluations),
        fewest_cases,
        most_controls,
        check_count("top", top, 1, 10_000),
        evaluations,
        None if prior is None else _weights(prior, genotypes, study),
        seed,
    )

    reruns = map_tasks(
        strongest_if_permuted,
        search,
        permutations,
        threads=threads,
        progress=check_flag("progress", progress) and permutations > 0,
        label=structure.label("Permuting"),
        threaded=False,
        resumable=True,
    )
    maxima = np.concatenate([np.empty(0), *reruns])
    listed: list[Found] = []
    adjusted: list[float] = []
    with kernel_context(threads, progress, "Searching") as context:
        for found in search.run(context):
            found = found._replace(evidence=found.evidence / structure.control)
            strength = search.strength(found)
            by_permutation = max_t_p_values(np.array(strength), maxima)
            p_adjusted = float(by_permutation) if permutations else math.exp(-max(strength, 0))
            is_last = p_adjusted > alpha and method not in ("published", "iga")
            if not (is_last and listed):
                listed.append(found)
                adjusted.append(p_adjusted)
            if is_last:
                break
    return BarcodeResult(
        table=barcode_table(study, listed, adjusted),
        barcodes=tuple(found.barcode for found in listed),
        study=study,
        structure=structure,
        method=method,
        max_length=max_length,
        exhaustive_length=search.depth,
        permutations=permutations,
        seed=seed,
    )


def _limits(
    study: Study, method: str, in_cases: float | None, in_controls: float | None
) -> tuple[int, int]:
    """Return the fewest cases and the most controls that may carry a barcode."""
    if in_cases is None:
        in_cases = 0 if method == "iga" else PAPER_LIMIT
    if in_controls is None:
        in_controls = PAPER_LIMIT if method == "published" else 1
    cases = int(study.status.sum())
    low = check_number("min_case_frequency", in_cases, 0, 1) * cases
    high = check_number("max_control_frequency", in_controls, 0, 1) * (len(study.status) - cases)
    return math.floor(low + 1e-9) + 1, max(math.ceil(high - 1e-9) - 1, 0)


def _depth(study: Study, method: str, max_length: int, fewest_cases: int, evaluations: int) -> int:
    """Return the length up to which every barcode is tried."""
    if method in ("published", "iga"):
        return 0
    n_snps, cases = study.genotypes.n_snps, int(study.status.sum())
    work = [barcodes_tried(n_snps, n, cases, fewest_cases) for n in range(1, max_length + 1)]
    if method == "exhaustive" and work[-1] > MOST_EXHAUSTIVE:
        raise InputError(
            f"An exhaustive search would try about {work[-1]:.1e} barcodes, and the limit is "
            f'{MOST_EXHAUSTIVE:.0e}. Lower max_length, or use method="auto".'
        )
    fitting = max(1, sum(count <= evaluations for count in work))
    depth = {"exhaustive": max_length, "ants": 1, "auto": fitting}[method]
    if depth < max_length:
        log.info("Trying every barcode up to length %d, and sending ants for longer ones.", depth)
    return depth


def _weights(prior: Prior, genotypes: GenotypeData, study: Study) -> FloatArray:
    tested = study.genotypes.snps.index
    if isinstance(prior, Mapping | pd.Series):
        named = pd.Series(prior, dtype=object)
        if not named.index.is_unique or not named.index.isin(tested).any():
            raise InputError("prior must name SNPs that are tested, each once.")
    else:
        values = check_floats("prior", prior, (None,))
        given = tested if len(values) == len(tested) else as_genotypes(genotypes).snps.index
        named = pd.Series(check_floats("prior", values, (len(given),)), given)
    weights = check_floats("prior", named.reindex(tested, fill_value=1), (None,), low=0)
    if not weights.any():
        raise InputError("prior must be positive for at least one SNP.")
    return np.asarray(weights / weights.max())
