"""Adjusting a study for population structure that its strata and covariates leave out."""

import logging
import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from antloci.core.checks import check_flag
from antloci.core.errors import counted
from antloci.core.results import SIGNIFICANCE, Result
from antloci.core.threads import kernel_context
from antloci.core.types import AnyArray
from antloci.epistasis.ancestry import INFLATED, SAMPLED, confounding_axes, inflation
from antloci.epistasis.association.score_tests import Scan
from antloci.epistasis.chi_square import evidence
from antloci.epistasis.components import spread
from antloci.epistasis.study import Study, prepare_study

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Structure:
    """Genomic inflation under the user's strata and covariates, and the axes added to those."""

    inflation: float
    axes: int
    snps: int

    def label(self, name: str) -> str:
        """Name a job for the progress bar, and so that a checkpoint tells the two kinds apart."""
        return f"{name}, given ancestry" if self.axes else name

    def note(self, has_hits: bool) -> str:
        """Return what a summary should add, if anything."""
        start = f" Genomic inflation is {self.inflation:.2f}"
        if self.axes:
            return (
                f"{start}, so the tests allow for {counted(self.axes, 'axis', 'axes')} of ancestry."
            )
        # The second bound is three standard errors above 1.
        if has_hits and self.inflation > max(INFLATED, 1 + 8 / math.sqrt(self.snps)):
            return (
                f"{start}. Unless most SNPs are linked to a hit, or have effects of their own, "
                "that points to population structure: give strata or covariates."
            )
        return ""


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class AdjustedResult(Result):
    """The result of tests that allow for ancestry."""

    study: Study
    structure: Structure

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "structure" not in state:  # The first release added no axes.
            state = state | {"structure": allow_for_ancestry(state["study"], False, 1)[1]}
        vars(self).update(state)

    @property
    def significant(self) -> pd.DataFrame:
        """The rows with `p_adjusted` below 0.05."""
        return self.table[self.table["p_adjusted"] < SIGNIFICANCE]

    @property
    def inflation(self) -> float:
        """The genomic inflation factor of trend tests, under the strata and covariates given."""
        return self.structure.inflation

    @property
    def ancestry_axes(self) -> int:
        """How many principal components were added to the covariates."""
        return self.structure.axes


def allow_for_ancestry(
    study: Study, ancestry: bool, threads: int | None, trends: AnyArray | None = None
) -> tuple[Study, Structure]:
    """Add principal components to the covariates, if they are wanted and trend tests need them.

    `trends` has every SNP's trend test, where the caller has run them already.
    """
    data, axes = study.genotypes, np.empty((0, 0))
    snps = spread(data.n_snps, SAMPLED)
    with kernel_context(threads) as context:
        sample = replace(study, genotypes=data.take(snps=snps))
        tests = Scan(sample, "additive").run(context) if trends is None else trends[snps]
        tested = tests["df"] > 0
        strengths = evidence(tests["statistic"][tested], 1)
        if check_flag("ancestry", ancestry):
            axes = confounding_axes(context, study, snps[tested], strengths)
    structure = Structure(inflation(strengths), axes.shape[1], len(snps))
    if structure.axes:
        log.info(structure.note(False).strip())
        study = prepare_study(data, study.status, study.strata, np.hstack([study.covariates, axes]))
    return study, structure
