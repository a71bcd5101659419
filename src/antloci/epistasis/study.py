"""A case-control study: genotypes, status, strata and covariates, joined by id and complete."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from antloci.core.errors import InputError, counted
from antloci.core.permutation import permutation_orders
from antloci.core.types import FloatArray, IntArray
from antloci.data.genotypes import GenotypeData, Genotypes, as_genotypes
from antloci.data.samples import as_status, covariate_matrix, sample_columns

log = logging.getLogger(__name__)

SampleValues: TypeAlias = str | Sequence[str] | pd.Series | pd.DataFrame | ArrayLike
SAMPLES_PER_RISK_GROUP = 50
MAX_RISK_GROUPS = 20


@dataclass(frozen=True, eq=False)
class Study:
    """What every case-control test starts from.

    Attributes
    ----------
    genotypes
        The samples that can be used, and the SNPs that vary among them.
    status
        1 for a case and 0 for a control.
    strata
        Numbered from 0. Each stratum has both cases and controls; without strata, all are 0.
    covariates
        Samples x columns: standardised and independent, without an intercept; maybe no columns.
    exchangeable
        The groups within which status is permuted: the strata, split by the risk that the
        covariates predict, so that a permutation keeps the covariates' effect.
    """

    genotypes: Genotypes
    status: IntArray
    strata: IntArray
    covariates: FloatArray
    exchangeable: IntArray

    @property
    def n_strata(self) -> int:
        return int(self.strata.max()) + 1

    def null_design(self) -> FloatArray:
        """Return samples x terms of the model without SNPs: a mean a stratum, and covariates."""
        return np.column_stack([np.eye(self.n_strata)[self.strata], self.covariates])

    def permuted_status(self, seed: int, indices: range) -> IntArray:
        """Return permutations x samples."""
        return self.status[permutation_orders(self.exchangeable, seed, indices)]


def prepare_study(
    genotypes: GenotypeData,
    status: SampleValues,
    strata: SampleValues | None = None,
    covariates: SampleValues | None = None,
) -> Study:
    """Join the inputs, drop what cannot inform a test, and log what was dropped."""
    data = as_genotypes(genotypes)
    outcome = as_status(sample_columns(data, status, "status"))
    groups = sample_columns(data, [] if strata is None else strata, "strata")
    extras = sample_columns(data, [] if covariates is None else covariates, "covariates")

    usable = np.ones(data.n_samples, bool)
    for reason, lacking in (
        ("no status", outcome < 0),
        ("no stratum", groups.isna().any(axis=1).to_numpy()),
        ("a missing covariate", extras.isna().any(axis=1).to_numpy()),
    ):
        _drop(usable, lacking, f"with {reason}")
    _require_both_classes(outcome[usable], "")
    numbers = np.zeros(data.n_samples, np.intp)
    for _, column in groups.items():
        levels = pd.factorize(column)[0] + 1
        numbers = pd.factorize(numbers * (levels.max() + 1) + levels)[0]
    mixed = np.intersect1d(numbers[usable & (outcome == 0)], numbers[usable & (outcome == 1)])
    _drop(usable, ~np.isin(numbers, mixed), "in strata that hold only cases or only controls")
    _require_both_classes(outcome[usable], " in the same stratum")

    data = _varying_snps(data if usable.all() else data.take(usable))
    outcome = outcome[usable].astype(np.int8)
    numbers = np.unique(numbers[usable], return_inverse=True)[1].astype(np.int32)
    matrix = covariate_matrix(extras[usable], numbers)
    log.info(
        "Testing %s in %s and %s%s.",
        counted(data.n_snps, "SNP"),
        counted(int(outcome.sum()), "case"),
        counted(int((outcome == 0).sum()), "control"),
        f", within {counted(len(mixed), 'stratum', 'strata')}" if strata is not None else "",
    )
    return Study(data, outcome, numbers, matrix, _risk_groups(outcome, numbers, matrix))


def _drop(usable: np.ndarray, unwanted: np.ndarray, reason: str) -> None:
    if count := int((usable & unwanted).sum()):
        log.info("Left out %s %s.", counted(count, "sample"), reason)
    usable &= ~unwanted


def _require_both_classes(outcome: IntArray, where: str) -> None:
    cases, controls = int((outcome == 1).sum()), int((outcome == 0).sum())
    if not cases or not controls:
        raise InputError(
            f"A test needs both cases and controls{where}, but there are "
            f"{counted(cases, 'case')} and {counted(controls, 'control')}. Check the status column."
        )


def _varying_snps(data: Genotypes) -> Genotypes:
    varies = np.count_nonzero(data.counts()[:, :3], axis=1) > 1
    if not varies.any():
        raise InputError("No SNP varies among the samples, so there is nothing to test.")
    if varies.all():
        return data
    log.info("Left out %s with only one genotype.", counted(int((~varies).sum()), "SNP"))
    return data.take(snps=varies)


def _risk_groups(outcome: IntArray, strata: IntArray, covariates: FloatArray) -> IntArray:
    if not covariates.shape[1]:
        return strata
    # The covariates are centred within strata, so this is the discriminant within them.
    risk = np.round(covariates @ np.linalg.lstsq(covariates, outcome.astype(float))[0], 10)
    by_stratum = pd.Series(risk).groupby(strata)
    groups = (by_stratum.transform("size") // SAMPLES_PER_RISK_GROUP).clip(2, MAX_RISK_GROUPS)
    levels = np.where(
        by_stratum.transform("nunique") <= groups,
        by_stratum.rank(method="dense"),
        np.ceil(by_stratum.rank(pct=True) * groups),
    )
    keys = strata * (MAX_RISK_GROUPS + 1) + levels.astype(int)
    return np.unique(keys, return_inverse=True)[1].astype(np.int32)
