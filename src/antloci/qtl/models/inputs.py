"""From a cross or a marker matrix to the columns of a model."""

from __future__ import annotations

import logging
import os
from collections.abc import Hashable

import numpy as np
import pandas as pd

from antloci.core.checks import check_flag, check_floats, check_memory
from antloci.core.errors import InputError, counted, listing
from antloci.core.threads import kernel_context
from antloci.core.types import FloatArray
from antloci.data.cross import Cross
from antloci.data.cross.summary import typing_strata
from antloci.data.genotypes import Genotypes, as_genotypes
from antloci.data.genotypes.coding import minus_one_is_homozygote
from antloci.data.genotypes.columns import is_sample_name
from antloci.data.genotypes.packed import ROW_NUMBERS
from antloci.data.samples import named_columns
from antloci.data.samples.join import find_column
from antloci.data.table.names import SAMPLE_ID_NAMES
from antloci.qtl.genome import lay_out
from antloci.qtl.models.data import ModelData
from antloci.qtl.traits import Sample, align_trait

log = logging.getLogger(__name__)

X_GROUPS = ("females", "reverse-cross females", "males")  # in the order of Cross.x_groups
LARGEST_CODE = 1e30
KNOWN_CALLS = np.array([0, 1, 2, np.nan, np.nan], np.float32)  # by a cross's call; -1 is the last


def model_data(
    cross: object,
    trait: object,
    covariates: object,
    strata: object,
    dominance: bool | None,
    error_rate: float,
    threads: int,
) -> ModelData:
    dominance = None if dominance is None else check_flag("dominance", dominance)
    if isinstance(cross, Cross):
        sample = align_trait(cross, trait, covariates, strata)
        return _from_cross(cross, sample, dominance, error_rate, threads)
    named = [name for values in (trait, covariates, strata) for name in named_columns(values) or ()]
    values, names, others = _read_matrix(cross, named)
    if isinstance(strata, str) and strata == "auto":
        groups = typing_strata(np.count_nonzero(~np.isnan(values), axis=1))
        strata = groups if groups.any() else None
    # Traits are lined up with a cross, so the matrix's rows stand in as one.
    one_marker = pd.DataFrame({"chromosome": ["1"], "position": [0.0]}, [""])
    rows = Cross("backcross", np.zeros((len(others), 1), np.int8), one_marker, others)
    sample = align_trait(rows, trait, covariates, strata)
    return _from_matrix(values[sample.rows], names.tolist(), sample, bool(dominance))


def _from_cross(
    cross: Cross, sample: Sample, dominance: bool | None, error_rate: float, threads: int
) -> ModelData:
    if dominance and cross.kind != "f2":
        raise InputError(f"Only an F2 shows dominance, and this cross is {cross.kind!r}.")
    genome = lay_out(cross, 0, error_rate)
    sex_linked = any(chromosome.sex_linked for chromosome in genome.chromosomes)
    groups = cross.x_groups[sample.rows] * sex_linked
    # On the X, each further group of sex and cross direction has its own effect.
    further = np.unique(groups[groups < len(X_GROUPS)])[1:]
    if np.ptp(groups):
        log.info("For the X chromosome, every model has a mean for each sex and cross direction.")
    dominant = cross.kind == "f2" and dominance is not False
    codes = _empty_codes(len(cross.map), max(1 + dominant, 1 + len(further)), len(sample.rows))
    kinds = np.full(codes.shape[:2], "", object)
    with kernel_context(threads) as context:
        for chromosome, span in zip(genome.chromosomes, cross.chromosomes.values(), strict=True):
            expected = genome.codings(genome.probabilities([chromosome], context, sample.rows))
            columns = dict(zip(("additive", "dominance"), expected[: 1 + dominant], strict=False))
            for group in further if chromosome.sex_linked else ():
                columns[f"extra in {X_GROUPS[group]}"] = expected[0] * (groups == group)
            for code, (kind, column) in enumerate(columns.items()):
                kinds[span, code], codes[span, code] = kind, column
    means = (groups == np.unique(groups)[:, None]).astype(float)
    calls = KNOWN_CALLS[cross.calls[sample.rows].T]
    return ModelData.of(cross.map.index.tolist(), cross.map, kinds, codes, calls, means, sample)


def _empty_codes(markers: int, width: int, individuals: int) -> FloatArray:
    size = 18.0 * markers * width * individuals + 2e4 * width * individuals
    check_memory("The search", size, "Use fewer markers or individuals.")
    return np.zeros((markers, width, individuals))


def _read_matrix(matrix: object, named: list[str]) -> tuple[FloatArray, pd.Index, pd.DataFrame]:
    """Return the markers' values with NaN where missing, their names, and any other columns."""
    if isinstance(matrix, str | os.PathLike):
        raise InputError(f"cross cannot be a path. Pass antloci.read_cross({str(matrix)!r}).")
    if isinstance(matrix, pd.DataFrame):
        is_other = np.array(
            [isinstance(name, str) and (name in named or is_sample_name(name)) for name in matrix],
            bool,
        )
        others, markers = matrix.loc[:, is_other], matrix.loc[:, ~is_other]
        if all(dtype.kind in "iufb" for dtype in markers.dtypes):
            if unasked := [name for name in others if name not in named]:
                log.info("Took these columns for sample data, not markers: %s.", listing(unasked))
            ids = find_column(others, *SAMPLE_ID_NAMES)
            if ids is not None and others.index.dtype.kind == "i":
                others = others.set_index(ids, drop=False)
            names = _checked_names(markers.columns)
            return marker_values(markers.to_numpy(np.float64, na_value=np.nan)), names, others
        matrix = as_genotypes(matrix, tuple(named))
    if isinstance(matrix, np.ndarray) and matrix.dtype.kind == "U":
        matrix = as_genotypes(matrix)
    if isinstance(matrix, Genotypes):
        check_memory("The search", 24.0 * matrix.n_samples * matrix.n_snps, "Use fewer SNPs.")
        values = marker_values(np.where(matrix.calls < 0, np.nan, matrix.calls))
        return values, _checked_names(matrix.snps.index), matrix.samples
    if isinstance(matrix, np.ma.MaskedArray):
        matrix = np.where(np.ma.getmaskarray(matrix), np.nan, matrix.data)
    values = marker_values(matrix)
    rows = pd.RangeIndex(len(values), name=ROW_NUMBERS)
    return values, pd.RangeIndex(values.shape[1]), pd.DataFrame(index=rows)


def _checked_names(names: pd.Index) -> pd.Index:
    if not names.is_unique:
        raise InputError(f"Several markers are named {listing(names[names.duplicated()])}.")
    if any(isinstance(name, tuple) for name in names):
        raise InputError("A marker's name cannot be a tuple, which stands for a pair. Use text.")
    return names


def marker_values(matrix: object) -> FloatArray:
    """Check a matrix of numbers, and return it with NaN for its missing calls."""
    values = check_floats("The marker matrix", matrix, (None, None), allow_nan=True)
    if not values.size or (np.abs(values) > LARGEST_CODE).any():
        raise InputError(
            f"The marker matrix needs a row, a column and values within ±{LARGEST_CODE:g}."
        )
    if (values == -1).any() and minus_one_is_missing(values):
        log.info("Took -1 for a missing call.")
        return np.where(values == -1, np.nan, values)
    return values


def minus_one_is_missing(values: FloatArray) -> bool:
    """Tell calls, in which any -1 is missing, from the codes -1/0/1 and from other numbers."""
    low, middle, high, two = ((values == code).sum(axis=0) for code in (-1, 0, 1, 2))
    if (low + middle + high + two + np.isnan(values).sum(axis=0) < len(values)).any():
        return False
    return bool(two.any()) or not minus_one_is_homozygote(low, middle, high)


def marker_means(values: FloatArray) -> FloatArray:
    """Return each column's mean over the individuals that have it; 0 if none has."""
    means: FloatArray = np.nansum(values, axis=0) / (~np.isnan(values)).sum(axis=0).clip(1)
    return means


def _from_matrix(
    values: FloatArray, names: list[Hashable], sample: Sample, dominant: bool
) -> ModelData:
    missing = np.isnan(values)
    columns = {"additive": values}
    if dominant:
        levels = np.unique(values[~missing])
        if len(levels) != 3:
            raise InputError(
                "For dominance the matrix must have three codes, with the heterozygote in the "
                f"middle, not {listing(levels)}."
            )
        columns["dominance"] = np.where(missing, np.nan, values == levels[1])
    if missing.any():
        log.info("Gave %s the marker's mean.", counted(int(missing.sum()), "missing call"))
    codes = _empty_codes(len(names), len(columns), len(values))
    for code, column in enumerate(columns.values()):
        # Measured from its largest value, a constant marker is exactly zero however it is summed.
        shifted = column - np.fmax.reduce(column, axis=0)
        codes[:, code] = np.where(missing, marker_means(shifted), shifted).T
    kinds = np.tile(np.array(list(columns), object), (len(names), 1))
    calls = values.T.astype(np.float32)
    return ModelData.of(names, None, kinds, codes, calls, np.ones((1, len(values))), sample)
