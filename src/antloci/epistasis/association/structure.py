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
from antloci.core.types import AnyArray, FloatArray, IntArray
from antloci.data.samples import covariate_matrix
from antloci.epistasis.ancestry import INFLATED, SAMPLED, confounding_axes, inflation
from antloci.epistasis.association.score_tests import Scan
from antloci.epistasis.chi_square import evidence
from antloci.epistasis.components import spread
from antloci.epistasis.relatedness import family_control
from antloci.epistasis.study import Study, prepare_study

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Structure:
    """Genomic inflation under the user's strata and covariates, and what is done about it.

    `axes` are added to the covariates, and then statistics are divided by `control`.
    """

    inflation: float
    axes: int
    snps: int
    control: float

    @property
    def is_corrected(self) -> bool:
        return self.axes > 0 or self.control > 1

    def label(self, name: str) -> str:
        """Name a job for the progress bar, and so that a checkpoint tells the two kinds apart."""
        return f"{name}, given ancestry" if self.axes else name

    def note(self, has_hits: bool) -> str:
        """Return what a summary should add, if anything."""
        start = f" Genomic inflation is {self.inflation:.2f}"
        if self.is_corrected:
            return f"{start}, so the tests allow for {allowances(self.axes, self.control)}."
        # The second bound is three standard errors above 1.
        if has_hits and self.inflation > max(INFLATED, 1 + 8 / math.sqrt(self.snps)):
            return (
                f"{start}. Unless most SNPs are linked to a hit, or have effects of their own, "
                "that points to population structure: give strata or covariates."
            )
        return ""


def allowances(axes: int, control: float) -> str:
    """Word what was done about structure."""
    parts = [f"{counted(axes, 'axis', 'axes')} of ancestry"] * (axes > 0)
    return " and ".join(parts + [f"relatedness (genomic control of {control:.2f})"] * (control > 1))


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

    @property
    def genomic_control(self) -> float:
        """The factor by which statistics were divided, for relatives, before taking p-values."""
        return self.structure.control


def allow_for_ancestry(
    study: Study,
    ancestry: bool,
    threads: int | None,
    trends: AnyArray | None = None,
    families: bool = True,
) -> tuple[Study, Structure]:
    """Add principal components to the covariates, if they are wanted and trend tests need them.

    `trends` has every SNP's trend test, where the caller has run them already. Without `families`,
    no genomic control is sought.
    """
    axes, structure = find_structure(study, ancestry, threads, trends, families)
    if structure.axes:
        covariates = np.hstack([study.covariates, axes])
        study = prepare_study(study.genotypes, study.status, study.strata, covariates)
    return study, structure


def find_structure(
    study: Study,
    ancestry: bool,
    threads: int | None,
    trends: AnyArray | None = None,
    families: bool = True,
) -> tuple[FloatArray, Structure]:
    """Return the axes that a study needs, as samples x axes, and what else is to be done."""
    sampled = spread(study.genotypes.n_snps, SAMPLED)
    axes, control = np.empty((len(study.status), 0)), 1.0
    with kernel_context(threads) as context:

        def test(study: Study, tests: AnyArray | None = None) -> tuple[IntArray, FloatArray]:
            if tests is None:
                sample = replace(study, genotypes=study.genotypes.take(snps=sampled))
                tests = Scan(sample, "additive").run(context)
            return sampled[tests["df"] > 0], tests["statistic"][tests["df"] > 0]

        snps, statistics = test(study, None if trends is None else trends[sampled])
        strengths = evidence(statistics, 1)
        if check_flag("ancestry", ancestry):
            axes = confounding_axes(context, study, snps, strengths)
        if ancestry and families:
            if axes.shape[1]:
                columns = pd.DataFrame(np.hstack([study.covariates, axes]))
                study = replace(study, covariates=covariate_matrix(columns, study.strata))
                snps, statistics = test(study)
            control = family_control(context, study, snps, statistics)
    structure = Structure(inflation(strengths), axes.shape[1], len(sampled), control)
    if structure.is_corrected:
        log.info(structure.note(False).strip())
    return axes, structure
