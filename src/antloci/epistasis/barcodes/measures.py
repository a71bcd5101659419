"""What is reported for a barcode: its carriers, odds and risk ratios, and p-value."""

import math
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from antloci._kernels.base import Context
from antloci.core.types import FloatArray, IntArray
from antloci.data.genotypes import Genotypes, pack
from antloci.epistasis.association.score_tests import Scan
from antloci.epistasis.association.significance import NORMAL_QUANTILE
from antloci.epistasis.chi_square import evidence
from antloci.epistasis.study import Study

# Items in rising order. An item is 3 x the SNP's number + the copies of its counted allele.
Barcode: TypeAlias = tuple[int, ...]


def carrying(genotypes: Genotypes, barcode: Barcode) -> IntArray:
    """Return 1 for each carrier, 0 for other samples, and -1 for those that lack a call."""
    snps, copies = np.divmod(barcode, 3)
    calls = genotypes.block(snps)
    return np.where((calls < 0).any(axis=0), -1, (calls == copies[:, None]).all(axis=0))


def tabulate(carriers: IntArray, status: IntArray, groups: IntArray) -> FloatArray:
    """Return carrying cases, carrying controls, other cases and other controls, by group."""
    used = (carriers >= 0) & (status >= 0)
    cells = 4 * groups[used] + 2 * (1 - carriers[used]) + 1 - status[used]
    return np.bincount(cells, minlength=4 * (groups.max() + 1)).reshape(-1, 4).T.astype(np.float64)


def ratios(tables: FloatArray) -> dict[str, float]:
    """Return Mantel and Haenszel's odds ratio and ratio of carrier frequencies, with intervals.

    For one group they are the plain ratios, with Woolf's and Katz's intervals. Where a zero would
    make one infinite, every cell gains a half.
    """
    tables = tables[:, tables.sum(axis=0) > 0]
    a, b, c, d = tables
    if not (a @ d and b @ c):
        a, b, c, d = tables + 0.5 * tables.sum(axis=0) / tables.sum()
    n = a + b + c + d
    agree, differ = a * d / n, b * c / n
    odds_variance = float(  # Robins, Breslow and Greenland's
        (agree / agree.sum() + differ / differ.sum())
        @ (((a + d) / agree.sum() + (b + c) / differ.sum()) / (2 * n))
    )
    in_cases, in_controls = (a * (b + d) / n).sum(), (b * (a + c) / n).sum()
    shared = ((a + c) * (b + d) * (a + b) - a * b * n) / n**2  # Greenland and Robins's
    return _with_interval("odds_ratio", agree.sum() / differ.sum(), odds_variance) | _with_interval(
        "risk_ratio", in_cases / in_controls, shared.sum() / (in_cases * in_controls)
    )


def _with_interval(name: str, ratio: float, log_variance: float) -> dict[str, float]:
    spread = math.exp(min(NORMAL_QUANTILE * math.sqrt(max(log_variance, 0)), 300))
    return {name: ratio, f"{name}_low": ratio / spread, f"{name}_high": ratio * spread}


def _fisher_evidence(a: int, b: int, c: int, d: int) -> float:
    """Minus the log of the chance of `a` or more carrying cases, given the margins."""
    cells = sum(math.lgamma(count + 1) for count in (a, b, c, d, a + b + c + d))
    log_first = sum(math.lgamma(count + 1) for count in (a + b, c + d, a + c, b + d)) - cells
    more = np.arange(min(b, c))
    steps = np.log((b - more) / (a + more + 1)) + np.log((c - more) / (d + more + 1))
    return max(0.0, -log_first - float(np.logaddexp.reduce(np.cumsum(steps), initial=0)))


def risk_evidence(context: Context, study: Study, carriers: IntArray) -> float:
    """Return minus the log of the one-sided p-value for a higher risk in carriers.

    The test is Fisher's, or with strata or covariates, the score test corrected for skew.
    """
    a, b, c, d = tabulate(carriers, study.status, study.exchangeable)
    if study.n_strata == 1 and not study.covariates.shape[1]:
        return _fisher_evidence(*(int(cell[0]) for cell in (a, b, c, d)))
    data = study.genotypes
    as_snp = Genotypes(pack(carriers[None].astype(np.int8)), data.snps.iloc[:1], data.samples)
    test = Scan(replace(study, genotypes=as_snp), "dominant").run(context)[0]
    effect = test["effect"][0]
    if math.isnan(effect):
        effect = ((a * d - b * c) / np.maximum(a + b + c + d, 1)).sum()
    two_sided = float(evidence(test["corrected"], test["df"]))
    return two_sided + math.log(2) if effect > 0 else -math.log1p(-math.exp(-two_sided) / 2)


def search_charge(n_snps: int, length: int, max_length: int) -> float:
    """Return the log of Bonferroni's factor. Each length gets an equal share of the error rate."""
    return math.log(max_length * math.comb(n_snps, length) * 3**length)
