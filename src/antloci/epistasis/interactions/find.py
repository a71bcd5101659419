"""`find_interactions`."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from antloci.core.checks import check_choice, check_count
from antloci.core.errors import InputError
from antloci.core.permutation import max_t_p_values
from antloci.core.results import SIGNIFICANCE
from antloci.core.seeds import resolve_seed
from antloci.core.threads import kernel_context
from antloci.core.types import FloatArray, IntArray, Seed
from antloci.data.genotypes import GenotypeData
from antloci.epistasis.ancestry import inflation
from antloci.epistasis.association.structure import Structure, allow_for_ancestry
from antloci.epistasis.chi_square import evidence
from antloci.epistasis.interactions.estimate import announce_duration
from antloci.epistasis.interactions.result import InteractionResult
from antloci.epistasis.interactions.scan import TESTS, Hits, Scan, best_first
from antloci.epistasis.interactions.search import Search
from antloci.epistasis.interactions.signals import Signals, carriers, find_signals
from antloci.epistasis.interactions.structure import Calibration, calibrate
from antloci.epistasis.study import SampleValues, Study, prepare_study

MAX_ORDER = 5
MAX_TOP = 10**7
MAX_PERMUTATIONS = 10**6
MAX_SAMPLES = 2**24
MAX_SCANNED = 10**16
RISK_TABLES = 100


@dataclass(frozen=True)
class _Request:
    order: int
    test: str
    top: int
    permutations: int
    evaluations: int | None
    ld: str
    seed: int
    threads: int | None
    progress: bool


class _Searched(NamedTuple):
    search: Search
    hits: Hits
    tested: int
    calibration: Calibration


@dataclass(frozen=True)
class _Analysis:
    """One search, adjusted by Bonferroni. `evidence` is that of its table, then its linked sets."""

    result: InteractionResult
    evidence: FloatArray
    search: Search
    request: _Request

    @cached_property
    def permuted(self) -> InteractionResult:
        """The result, adjusted by permutations instead if any were asked for."""
        result, request = self.result, self.request
        if not request.permutations:
            return result
        # A permutation's maximum matters only if it reaches a listed set.
        floor = 0.999 * float(self.evidence.min())
        maxima = self.search.null_maxima(floor, request.threads, request.progress)
        listed, linked = np.split(max_t_p_values(self.evidence, maxima), [len(result.table)])
        return replace(
            result,
            table=result.table.assign(p_adjusted=listed),
            linked=result.linked.assign(p_adjusted=linked),
        )


def find_interactions(
    genotypes: GenotypeData,
    status: SampleValues = "status",
    order: int = 2,
    test: str = "interaction",
    method: str = "auto",
    top: int = 100,
    permutations: int = 0,
    strata: SampleValues | None = None,
    covariates: SampleValues | None = None,
    evaluations: int = 10**9,
    ld: str = "auto",
    *,
    seed: Seed = None,
    threads: int | None = None,
    progress: bool = False,
) -> InteractionResult:
    """Find the sets of SNPs whose genotypes act together on case status.

    Parameters
    ----------
    genotypes
        A `Genotypes`, a DataFrame or an array of 0, 1 and 2, with -1 or NaN where missing.
    status, strata, covariates
        Names of sample columns, Series or DataFrames (joined by id), or arrays.
    order
        SNPs in a set, from 2 to 5.
    test
        "interaction" tests a set against the model with all its lower-order effects. "joint" tests
        it against no effect at all, so one strong SNP lifts every set that holds it.
    method
        "exhaustive" tests every set and "ants" up to `evaluations` of them. "auto" scans all
        pairs, and larger sets if there are no more than `evaluations`.
    top
        The most rows to return.
    permutations
        With 0, `p_adjusted` is Bonferroni's over all sets. Otherwise the whole search is redone on
        each permutation of the status, within strata and groups of like covariates.
    ld
        "auto" moves sets of linked SNPs to `.linked` and keeps one row for each signal. "ignore"
        lists every set as it is.

    Examples
    --------
    >>> from antloci.epistasis import simulate
    >>> data = simulate.case_control(simulate.xor(), n_snps=200, seed=1)
    >>> best = find_interactions(data.genotypes, "status").table.iloc[0]
    >>> {best.snp_1, best.snp_2} == set(data.causal), bool(best.p_adjusted < 0.05)
    (True, True)
    """
    order = check_count("order", order, 2, MAX_ORDER)
    method = check_choice("method", method, ("auto", "exhaustive", "ants"))
    request = _Request(
        order,
        check_choice("test", test, TESTS),
        check_count("top", top, 1, MAX_TOP),
        check_count("permutations", permutations, 0, MAX_PERMUTATIONS),
        check_count("evaluations", evaluations, 1, MAX_SCANNED),
        check_choice("ld", ld, ("auto", "ignore")),
        resolve_seed(seed),
        threads,
        progress,
    )
    study = prepare_study(genotypes, status, strata, covariates)
    if _scans_everything(study, order, method, evaluations):
        request = replace(request, evaluations=None)
    searched = _search(study, request)
    first = _analyse(searched, request, None)
    # Bonferroni's verdict is asked first, so that a search to be redone is seldom permuted.
    if not (_nears_significance(first.result) or _nears_significance(first.permuted)):
        return first.permuted
    study, structure = allow_for_ancestry(study, True, threads)
    if not structure.is_corrected:
        return first.permuted
    before = first.result.inflation
    if structure.axes:
        del first, searched  # so that the samples are not laid out twice at once
        searched = _search(study, request)
    adjusted = _analyse(searched, request, structure).permuted
    return replace(adjusted, inflation=before, ancestry_axes=structure.axes)


def _nears_significance(result: InteractionResult) -> bool:
    return any(result.table["p_adjusted"] < 2 * SIGNIFICANCE)


def _scans_everything(study: Study, order: int, method: str, evaluations: int) -> bool:
    samples, snps = study.genotypes.shape
    if snps < order:
        raise InputError(f"Sets of {order} need at least {order} SNPs that vary; there are {snps}.")
    if samples > MAX_SAMPLES:
        raise InputError(f"There are {samples:,} samples, and the limit is {MAX_SAMPLES:,}.")
    space = math.comb(snps, order)
    if method == "exhaustive" and space > MAX_SCANNED:
        raise InputError(f'{float(space):.1e} sets are too many to scan. Use method="ants".')
    return method == "exhaustive" or (method == "auto" and (order == 2 or space <= evaluations))


def _search(study: Study, request: _Request) -> _Searched:
    with kernel_context(request.threads) as context:
        search = Search.plan(
            context,
            study,
            request.order,
            request.test,
            request.top,
            request.evaluations,
            request.seed,
            request.permutations,
        )
        announce_duration(context, search)
        hits, tested = search.run(request.threads, request.progress)
        return _Searched(search, hits, tested, calibrate(context, search))


def _control(calibration: Calibration, test: str, structure: Structure | None) -> float:
    """Return the inflation that is left for the statistics to be divided by."""
    if structure is None:
        return 1.0
    of_sets = inflation(calibration.sets)
    if structure.control == 1:
        return max(1.0, of_sets) if calibration.is_inflated else 1.0
    # Relatives share combinations of genotypes less often than they share single ones.
    return structure.control if test == "joint" else max(1.0, min(structure.control, of_sets))


def _analyse(searched: _Searched, request: _Request, structure: Structure | None) -> _Analysis:
    search, hits, tested, calibration = searched
    study, scan, control = search.study, search.scan, _control(calibration, request.test, structure)
    if control > 1:
        hits = hits.copy()
        hits["evidence"] = evidence(hits["tested"] / control, hits["df"])
        hits = best_first(hits)
    with kernel_context(request.threads) as context:
        cores = carriers(context, scan, hits) if request.ld == "auto" else None
        if cores is None:
            signals = Signals(list(range(min(len(hits), request.top))), [], [], [])
        else:
            signals = find_signals(context, study, scan, hits, cores, request.top)

    listed = hits[signals.leaders + signals.linked]
    rows = _table(study, scan, listed)
    table = rows.iloc[: len(signals.leaders)].copy()
    if cores is not None:
        table["proxies"] = np.array(signals.proxies, int)
        if request.test == "joint":
            names = study.genotypes.snps.index
            table["carried_by"] = [tuple(names[core[core >= 0]]) for core in cores[signals.leaders]]
    linked = rows.iloc[len(signals.leaders) :].assign(reason=signals.reasons)
    result = InteractionResult(
        table=table,
        linked=linked.reset_index(drop=True),
        order=request.order,
        test=request.test,
        method="exhaustive" if request.evaluations is None else "ants",
        space=scan.space,
        evaluations=tested,
        permutations=request.permutations,
        seed=request.seed,
        inflation=inflation(calibration.snps),
        genomic_control=control,
        calibration=calibration,
        leading_evidence=hits["evidence"][:1000].copy(),
        counts=_cell_counts(study, scan.sets(hits[signals.leaders[:RISK_TABLES]])),
    )
    return _Analysis(result, listed["evidence"], search, request)


def _table(study: Study, scan: Scan, hits: Hits) -> pd.DataFrame:
    names = study.genotypes.snps.index
    return pd.DataFrame(
        {f"snp_{slot}": names[snps] for slot, snps in enumerate(scan.sets(hits).T, 1)}
        | {
            "statistic": hits["statistic"],
            "df": hits["df"].astype(int),
            "p_value": np.exp(-hits["evidence"]),
            "p_adjusted": np.exp(np.minimum(math.log(scan.space) - hits["evidence"], 0)),
        }
    )


def _cell_counts(study: Study, sets: IntArray) -> list[IntArray]:
    """Return each set's controls and cases by genotype, with an axis for each SNP."""
    order = sets.shape[1]
    tables: list[IntArray] = []
    for snps in sets:
        cells = study.status.astype(np.int16)
        for calls in study.genotypes.block(snps):
            cells = 4 * cells + (calls & 3)  # A missing call is a fourth level, cut off below.
        table = np.bincount(cells, minlength=2 * 4**order).reshape(2, *[4] * order)
        tables.append(table[:, *[slice(3)] * order].copy())
    return tables
