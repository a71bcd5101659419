"""A scan of logistic score tests, and its family-wise p-values."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from antloci._kernels import association as kernels
from antloci._kernels.base import Context
from antloci.core.parallel import map_tasks
from antloci.core.permutation import max_t_p_values, permutation_orders
from antloci.core.results import SIGNIFICANCE
from antloci.core.types import AnyArray, FloatArray, IntArray
from antloci.epistasis.association.significance import permutation_threshold
from antloci.epistasis.chi_square import evidence
from antloci.epistasis.study import Study

CODINGS = ("genotype", "additive", "dominant", "recessive")  # in the order of antloci_coding
PERMUTATIONS_PER_TASK = 1024
RESIDUALS_PER_TASK = 2**24
# The skewed tail is only one of two, so the plain test keeps its level until it is this far out.
TOLERATED_SKEW = 1.5


@dataclass(frozen=True, eq=False)
class Scan:
    """Score tests of each SNP, or with `starts`, of the windows that begin there."""

    study: Study
    coding: str = "genotype"
    starts: IntArray | None = None
    width: int = 1
    permutations: int = 0
    seed: int = 0

    def run(self, context: Context, residuals: AnyArray | None = None) -> AnyArray:
        coding = CODINGS.index(self.coding)
        return kernels.scan(context, self.study, coding, self.starts, self.width, residuals)

    @property
    def per_task(self) -> int:
        return min(PERMUTATIONS_PER_TASK, RESIDUALS_PER_TASK // len(self.study.status) + 1)


def _permute(scan: Scan, task: int, context: Context) -> FloatArray:
    """Return the strongest evidence in each permutation of a block.

    Residuals are permuted, not status, so that the covariates need no new fit.
    """
    study = scan.study
    indices = range(task * scan.per_task, min((task + 1) * scan.per_task, scan.permutations))
    residuals = (study.status - kernels.fit_risk(context, study, study.status)).astype(np.float32)
    orders = permutation_orders(study.exchangeable, scan.seed, indices)
    maxima = scan.run(context, np.ascontiguousarray(residuals[orders].T))
    # Single precision must not break a tie with the observed data in their favour.
    strongest = evidence(maxima * (1 + 1e-4), np.arange(1, len(maxima) + 1)[:, None]).max(axis=0)
    return np.asarray(strongest)


def judge(
    scan: Scan, tests: AnyArray, control: float, label: str, threads: int | None, progress: bool
) -> tuple[dict[str, AnyArray], FloatArray, float]:
    """Return the tests' common columns, and -log10 p with its family-wise threshold."""
    corrected = evidence(tests["corrected"] / control, tests["df"])
    strength = np.minimum(
        evidence(tests["statistic"] / control, tests["df"]), corrected + math.log(TOLERATED_SKEW)
    )
    if scan.permutations:
        count = -(-scan.permutations // scan.per_task)
        blocks = map_tasks(
            _permute,
            scan,
            count,
            threads=threads,
            progress=progress,
            label=label,
            blas=True,
            resumable=True,
        )
        maxima = np.concatenate(list(blocks))
        adjusted, threshold = max_t_p_values(corrected, maxima), permutation_threshold(maxima)
        heights = corrected  # what the permutations judge
    else:
        adjusted = np.minimum(np.exp(-strength) * len(tests), 1)
        heights, threshold = strength, math.log(len(tests) / SIGNIFICANCE)
    columns = {
        "statistic": tests["statistic"],
        "df": tests["df"],
        "p_value": np.exp(-strength),
        "p_adjusted": adjusted,
    }
    return columns, heights / math.log(10), threshold / math.log(10)
