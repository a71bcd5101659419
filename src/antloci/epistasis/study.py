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
from antloci.core.types import BoolArray, FilePath, FloatArray, IntArray
from antloci.data.genotypes import GenotypeData, Genotypes, as_genotypes
from antloci.data.samples import (
    as_status,
    covariate_matrix,
    named_columns,
    sample_columns,
    stratum_numbers,
)
from antloci.data.samples import sex as sexes
from antloci.data.samples.covariates import tidy_columns

log = logging.getLogger(__name__)

SampleValues: TypeAlias = FilePath | Sequence[str] | pd.Series | pd.DataFrame | ArrayLike
SAMPLES_PER_RISK_GROUP = 50
MAX_RISK_GROUPS = 20
# Sex-linked SNPs are few, and not worth more than this share of the cases or of the controls.
MAX_LOST_TO_SEX = 0.1
ONE_CLASS = "in strata that hold only cases or only controls"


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
        If any SNP is sex-linked they are split by sex, even if the user gave none.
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
    given: list[object] = [[] if values is None else values for values in (strata, covariates)]
    names = tuple(name for values in (status, *given) for name in named_columns(values) or ())
    data = as_genotypes(genotypes, names)
    outcome = as_status(sample_columns(data, status, "status"))
    groups = stratum_numbers(sample_columns(data, given[0], "strata"))
    extras = tidy_columns(sample_columns(data, given[1], "covariates"), "covariates")

    usable = np.ones(data.n_samples, bool)
    _drop(usable, outcome < 0, "with no status")
    _drop(usable, groups < 0, "with no stratum")
    _drop(usable, extras.isna().any(axis=1).to_numpy(), "with a missing covariate")
    _require_both_classes(outcome[usable], "")
    _drop(usable, ~_in_mixed_strata(outcome, groups, usable), ONE_CLASS)
    _require_both_classes(outcome[usable], " in the same stratum")
    if not usable.all():
        data, outcome, groups, extras = _take(usable, data, outcome, groups, extras)

    tested = ~data.snps.index.isin([name for name in names if name not in data.samples])
    groups, usable = _separate_sexes(data, outcome, groups, tested)
    if not usable.all():
        data, outcome, groups, extras = _take(usable, data, outcome, groups, extras)
    data = _varying_snps(data, tested)
    groups = np.unique(groups, return_inverse=True)[1].astype(np.int32)
    matrix = covariate_matrix(extras, groups)
    _refuse_status_as_covariate(outcome, groups, matrix)
    n_strata = int(groups.max()) + 1
    log.info(
        "Testing %s in %s and %s%s.",
        counted(data.n_snps, "SNP"),
        counted(int(outcome.sum()), "case"),
        counted(int((outcome == 0).sum()), "control"),
        f", within {n_strata:,} strata" if n_strata > 1 else "",
    )
    return Study(data, outcome, groups, matrix, _risk_groups(outcome, groups, matrix))


def _drop(usable: BoolArray, unwanted: BoolArray, reason: str) -> None:
    if count := int((usable & unwanted).sum()):
        log.info("Left out %s %s.", counted(count, "sample"), reason)
    usable &= ~unwanted


def _take(
    kept: BoolArray, data: Genotypes, outcome: IntArray, groups: IntArray, extras: pd.DataFrame
) -> tuple[Genotypes, IntArray, IntArray, pd.DataFrame]:
    return data.take(kept), outcome[kept], groups[kept], extras[kept]


def _in_mixed_strata(outcome: IntArray, groups: IntArray, usable: BoolArray) -> BoolArray:
    mixed = np.intersect1d(groups[usable & (outcome == 0)], groups[usable & (outcome == 1)])
    return usable & np.isin(groups, mixed)


def _separate_sexes(
    data: Genotypes, outcome: IntArray, groups: IntArray, tested: BoolArray
) -> tuple[IntArray, BoolArray]:
    """Split the strata by sex if any SNP is sex-linked, or else take such SNPs out of `tested`.

    Males are never heterozygous on X, so X would go with the status wherever sex does.
    Returns the strata, and the samples that remain usable.
    """
    everyone = np.ones(data.n_samples, bool)
    sex = sexes.recorded_sex(data.samples)
    on_x, on_y = sexes.named_chromosomes(data.snps)
    on_x = on_x | sexes.hemizygous_snps(data, sex)
    if not (linked := on_x | on_y).any():
        return groups, everyone
    if (unknown := sex == sexes.UNKNOWN).any():
        x_calls = data.take(snps=on_x)
        if unknown.all() and not on_y.any() and not sexes.could_mix_sexes(x_calls):
            return groups, everyone
        sex = np.where(unknown, sexes.sex_from_calls(x_calls), sex)
        if told := int((sex[unknown] != sexes.UNKNOWN).sum()):
            log.info("Told the sex of %s from heterozygosity on X.", counted(told, "sample"))
    split = groups * (int(sex.max()) + 1) + sex
    usable = _in_mixed_strata(outcome, split, sex != sexes.UNKNOWN)
    snps = counted(int(linked.sum()), "sex-linked SNP")
    if all(usable[outcome == class_].mean() >= 1 - MAX_LOST_TO_SEX for class_ in (0, 1)):
        if len(np.unique(split)) > len(np.unique(groups)):
            log.info("Males and females are separate strata, because of %s.", snps)
        _drop(everyone, ~usable, "of unknown sex, or " + ONE_CLASS)
        return split, usable
    log.warning(
        "Left out %s, as too many samples have no known sex, or no cases or controls of their sex "
        "to compare with. To test them, give a column named sex, and name it among the strata.",
        snps,
    )
    tested &= ~linked
    return groups, everyone


def _require_both_classes(outcome: IntArray, where: str) -> None:
    cases, controls = int((outcome == 1).sum()), int((outcome == 0).sum())
    if not cases or not controls:
        raise InputError(
            f"A test needs both cases and controls{where}, but there are "
            f"{counted(cases, 'case')} and {counted(controls, 'control')}. Check the status column."
        )


def _varying_snps(data: Genotypes, tested: BoolArray) -> Genotypes:
    varies = np.count_nonzero(data.counts()[:, :3], axis=1) > 1
    if not (kept := varies & tested).any():
        raise InputError("No SNP is left that varies among the samples: there is nothing to test.")
    if count := int((tested & ~varies).sum()):
        log.info("Left out %s, with only one genotype.", counted(count, "monomorphic SNP"))
    return data if kept.all() else data.take(snps=kept)


def _refuse_status_as_covariate(outcome: IntArray, groups: IntArray, matrix: FloatArray) -> None:
    centred = outcome - (np.bincount(groups, outcome) / np.bincount(groups))[groups]
    explained = ((centred @ matrix) ** 2).sum() / len(outcome)
    if explained > (1 - 1e-9) * (centred @ centred):
        raise InputError(
            "The covariates explain the status completely, which leaves nothing for SNPs to "
            "explain. Check that the status is not among them."
        )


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
