"""Traits, covariates and strata, lined up with a cross's individuals."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from antloci.core.errors import InputError, counted, listing, suggestion
from antloci.core.types import BoolArray, FloatArray, IntArray
from antloci.data.cross import Cross
from antloci.data.cross.kinds import MISSING
from antloci.data.cross.summary import typing_strata
from antloci.data.samples.columns import named_columns
from antloci.data.samples.covariates import covariate_matrix, stratum_numbers, tidy_columns
from antloci.data.samples.join import find_column, join_by_id

log = logging.getLogger(__name__)

FEWEST_INDIVIDUALS = 5


@dataclass(frozen=True, eq=False)
class Sample:
    """The individuals that have all the values that some traits need, and those values.

    Attributes
    ----------
    rows
        The individuals' places in the cross.
    traits
        Traits x individuals. Two words, such as "no" and "yes", become 0 and 1.
    covariates, interacting
        Individuals x columns: centred, orthogonal and of unit variance. `covariates` span
        `interacting` too.
    strata
        Groups, numbered from 0, within which traits are permuted.
    """

    names: tuple[str, ...]
    rows: IntArray
    traits: FloatArray
    covariates: FloatArray
    interacting: FloatArray
    strata: IntArray


def align_trait(
    cross: Cross, trait: object, covariates: object = None, strata: object = "auto"
) -> Sample:
    """Line up exactly one trait."""
    names, values = trait_values(cross, trait)
    if len(names) != 1:
        raise InputError(f"Give one trait at a time, not {len(names):,}.")
    return align(cross, names, values, covariates, None, strata)[0]


def trait_values(cross: Cross, trait: object) -> tuple[list[str], FloatArray]:
    """Return the traits' names, and traits x individuals with NaN for a missing value."""
    frame = individual_columns(cross, trait, "trait")
    names = [str(name) for name in frame.columns]
    if not names or len(set(names)) < len(names):
        raise InputError("trait must give at least one trait, and none of them twice.")
    if all(dtype.kind in "iufb" for dtype in frame.dtypes):
        values = frame.to_numpy(np.float64, na_value=np.nan).T
    else:
        values = np.array([_as_numbers(c) for _, c in tidy_columns(frame, "trait").items()])
    if (huge := (np.abs(values) > 1e100).any(axis=1)).any():
        raise InputError(f"The trait {names[huge.argmax()]!r} has an infinite value. Write NA.")
    return names, values


def align(
    cross: Cross,
    names: list[str],
    values: FloatArray,
    covariates: object,
    interacting: object,
    strata: object,
) -> list[Sample]:
    """Group the traits by the individuals that have them.

    Among several traits, one that cannot be scanned is left out with a warning.
    """
    usable = np.ones(len(cross), bool)
    given: list[pd.DataFrame | None] = []
    for role, columns in (("covariates", covariates), ("interacting", interacting)):
        if columns is None:
            given.append(None)
            continue
        given.append(tidy := tidy_columns(individual_columns(cross, columns, role), "covariates"))
        usable &= tidy.notna().to_numpy().all(axis=1)
    groups = _strata(cross, strata)
    known = ~np.isnan(values) & usable & (groups >= 0)
    if len(names) == 1 and (dropped := int((~known).sum())):
        log.info("Left out %s with a missing value.", counted(dropped, "individual"))

    by_pattern: dict[bytes, list[int]] = {}
    for index, pattern in enumerate(np.packbits(known, axis=1)):
        by_pattern.setdefault(pattern.tobytes(), []).append(index)
    samples, problems = [], []
    for members in by_pattern.values():
        rows = np.flatnonzero(known[members[0]])
        if len(rows) < FEWEST_INDIVIDUALS:
            complaint = (
                f"has a value, with any covariates, for only {counted(len(rows), 'individual')}"
            )
            problems += [f"{names[index]!r} {complaint}" for index in members]
            continue
        traits = np.ascontiguousarray(values[members][:, rows])
        additive, modifiers = _covariates(given[0], given[1], rows)
        fine = _has_residual(traits, additive)
        for index, trait in zip(np.array(members)[~fine], traits[~fine], strict=True):
            cause = "is wholly explained by the covariates" if np.ptp(trait) else "is constant"
            problems.append(f"{names[index]!r} {cause}")
        if fine.any():
            kept = tuple(names[index] for index in np.array(members)[fine])
            within = np.unique(groups[rows], return_inverse=True)[1]
            samples.append(Sample(kept, rows, traits[fine], additive, modifiers, within))
    if not samples:
        raise InputError(f"Nothing can be mapped: the trait {listing(problems, 3)}.")
    if problems:
        log.warning("Left out %s: %s.", counted(len(problems), "trait"), listing(problems))
    return samples


def individual_columns(cross: Cross, values: object, role: str) -> pd.DataFrame:
    """Return `values` with a row for each individual.

    They name phenotypes or markers, or are a Series or DataFrame, which is joined by id, or an
    array in the individuals' order.
    """
    phenotypes = cross.phenotypes
    if (names := named_columns(values, len(cross))) is not None:
        if phenotypes.columns.is_unique and all(name in phenotypes for name in names):
            return phenotypes[names]
        return pd.concat([_named_column(cross, name, role) for name in names], axis=1)
    if isinstance(values, pd.Series):
        values = values.to_frame(role if values.name is None else values.name)
    if isinstance(values, pd.DataFrame):
        return join_by_id(phenotypes, values, role)
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(object), np.nan)
    try:
        if isinstance(values, Mapping):
            return individual_columns(cross, pd.Series(values), role)
        array = np.asarray(values, None if isinstance(values, np.ndarray) else object)
        frame = pd.DataFrame(array).infer_objects()
    except (TypeError, ValueError):
        frame = pd.DataFrame()
    if len(frame) != len(cross):
        raise InputError(
            f"{role} must name phenotypes, or have a row for each of the "
            f"{counted(len(cross), 'individual')}."
        )
    labels = [role] if frame.shape[1] == 1 else [f"{role}_{i + 1}" for i in range(frame.shape[1])]
    return frame.set_axis(labels, axis=1)


def _named_column(cross: Cross, name: str, role: str) -> pd.Series:
    phenotypes = cross.phenotypes
    if name not in phenotypes and name in cross.map.index and role != "trait":
        return _marker_dosage(cross, name)
    found = name if name in phenotypes else find_column(phenotypes, name)
    if found is None:
        raise InputError(f"{role}: there is no phenotype {name!r}. {suggestion(name, phenotypes)}")
    if phenotypes[[found]].shape[1] > 1:
        raise InputError(f"{role}: several phenotypes are named {name!r}. Rename them.")
    return phenotypes[found]


def _marker_dosage(cross: Cross, marker: str) -> pd.Series:
    """Return the expected count of B alleles, so that untyped individuals are not lost."""
    from antloci.qtl.probabilities import genotype_probabilities

    chromosome = cross.map.loc[marker, "chromosome"]
    found = genotype_probabilities(cross, 0, chromosomes=chromosome, threads=1)
    column = found.additive()[:, (found.map["marker"] == marker).to_numpy().argmax()]
    return pd.Series(column, cross.phenotypes.index, name=marker)


def _as_numbers(column: pd.Series) -> FloatArray:
    if column.dtype.kind == "f":
        return column.to_numpy()
    codes, words = pd.factorize(column, sort=True)
    if len(words) > 2:
        strays = words[pd.to_numeric(pd.Series(words), errors="coerce").isna()]
        raise InputError(
            f"The trait {column.name!r} must hold numbers or two classes, but it has "
            f"{listing(strays if len(strays) else words)}. Write NA for a missing value."
        )
    if len(words) == 2:
        log.info("In %r, %s is 0 and %s is 1.", column.name, *words)
    return np.where(codes < 0, np.nan, codes)


def _strata(cross: Cross, strata: object) -> IntArray:
    if strata is None:
        return np.zeros(len(cross), np.intp)
    if not (isinstance(strata, str) and strata == "auto"):
        return stratum_numbers(individual_columns(cross, strata, "strata"))
    groups = typing_strata(np.count_nonzero(cross.calls != MISSING, axis=1))
    if groups.any():
        log.info(
            "Individuals were typed unevenly, so permutations stay within %d groups (of %s).",
            groups.max() + 1,
            listing(np.bincount(groups)),
        )
    return groups


def _covariates(
    additive: pd.DataFrame | None, interacting: pd.DataFrame | None, rows: IntArray
) -> tuple[FloatArray, FloatArray]:
    one_group, none = np.zeros(len(rows), np.intp), np.empty((len(rows), 0))
    if interacting is None:
        return none if additive is None else covariate_matrix(additive.iloc[rows], one_group), none
    both = interacting
    if additive is not None:
        others = [not any(c.equals(i) for _, i in interacting.items()) for _, c in additive.items()]
        both = pd.concat([interacting, additive.loc[:, others]], axis=1)
    return (
        covariate_matrix(both.iloc[rows], one_group),
        covariate_matrix(interacting.iloc[rows], one_group),
    )


def _has_residual(traits: FloatArray, covariates: FloatArray) -> BoolArray:
    shifted = traits - traits[:, :1]
    centred = shifted - shifted.mean(axis=1, keepdims=True)
    total = (centred**2).sum(axis=1)
    explained = ((centred @ covariates) ** 2).sum(axis=1) / len(covariates)
    return np.asarray(total - explained > 1e-12 * total)
