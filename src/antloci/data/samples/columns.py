"""The forms in which a status, strata or covariates may be given."""

import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from antloci.core.errors import InputError, counted, listing, suggestion
from antloci.data.genotypes import Genotypes
from antloci.data.samples.files import read_sample_file
from antloci.data.samples.join import find_column, join_by_id
from antloci.data.samples.status import binary_columns, status_column


def named_columns(values: object, n_samples: int | None = None) -> list[str] | None:
    """Return the names that `values` holds, or None if it holds a value for each sample."""
    if isinstance(values, str):
        return [values]
    if isinstance(values, list | tuple | pd.Index) and all(isinstance(v, str) for v in values):
        is_per_sample = len(values) == n_samples or len(set(values)) < len(values) > 20
        return None if is_per_sample else list(dict.fromkeys(values))
    return None


def sample_columns(genotypes: Genotypes, values: object, role: str) -> pd.DataFrame:
    """Return `values` with a row for each sample, in order, and NaN where a sample has none.

    `values` names columns of the samples, or SNPs. Or it is a Series, a DataFrame, a dictionary
    or a file, which is joined by id; or an array in the samples' order.
    """
    samples = genotypes.samples
    if isinstance(values, str) and values not in samples and os.path.isfile(values):  # noqa: PTH113
        values = Path(values)
    if isinstance(values, os.PathLike):
        path = Path(values)
        rows = read_sample_file(path, "phenotypes" if role == "status" else role)
        rows = rows[["status"]] if role == "status" and "status" in rows else rows
        return join_by_id(samples, rows, path.name)
    if (names := named_columns(values, len(samples))) is not None:
        columns = [_named_column(genotypes, name, role) for name in names]
        return pd.concat([samples[[]], *columns], axis=1) if columns else samples[[]]
    if isinstance(values, Mapping):
        values = pd.Series(values)
    if isinstance(values, pd.Series | pd.DataFrame):
        return join_by_id(samples, pd.DataFrame(values), role)
    if isinstance(values, np.ma.MaskedArray):
        values = np.where(np.ma.getmaskarray(values), None, values.data)  # type: ignore[call-overload]
    try:
        # Without the dtype, NaN or a number beside text would become text.
        array = np.asarray(values, None if isinstance(values, np.ndarray) else object)
        frame = pd.DataFrame(array).infer_objects()
    except (TypeError, ValueError):
        raise InputError(
            f"{role} must be a column's name, or have a value for each sample; it cannot be "
            f"{type(values).__name__} of this shape."
        ) from None
    if len(frame) != len(samples):
        raise InputError(
            f"{role} has {counted(len(frame), 'row')} for {counted(len(samples), 'sample')}."
        )
    return frame.set_axis(samples.index)


def _named_column(genotypes: Genotypes, name: str, role: str) -> pd.DataFrame:
    samples = genotypes.samples
    if name not in samples and name in genotypes.snps.index:
        calls = genotypes.block(np.array([name]))[0]
        return pd.DataFrame({name: np.where(calls < 0, np.nan, calls)}, index=samples.index)
    if (found := name if name in samples else find_column(samples, name)) is not None:
        return samples[[found]]
    # A reader has already renamed PLINK's phenotype.
    is_default = role == "status" and name.lower() in ("status", "phenotype", "pheno1")
    if is_default and (found := status_column(samples)) is not None:
        return samples[[found]]
    if is_default:
        choices = binary_columns(samples)
        cure = "Give a file that has it as phenotypes (--phenotypes)."
        if choices:
            cure = f"Name it with status (--status); it may be {listing(choices)}."
        raise InputError(f"Cannot tell which column is the case status. {cure}")
    raise InputError(f"{role}: there is no column {name!r}. {suggestion(name, samples.columns)}")
