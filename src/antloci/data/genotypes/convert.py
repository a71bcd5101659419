"""Arrays and DataFrames as Genotypes."""

import logging
import os
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from antloci.core.errors import InputError, listing
from antloci.data.genotypes.columns import MARKER_NAME, WORD, is_sample_name, stem
from antloci.data.genotypes.letters import NO_CALL, allele_numbers, from_alleles, spelled_alleles
from antloci.data.genotypes.packed import ROW_NUMBERS, Genotypes
from antloci.data.genotypes.snps import with_distinct_ids
from antloci.data.table.names import SAMPLE_ID_NAMES, header_key

log = logging.getLogger(__name__)

GenotypeData: TypeAlias = Genotypes | pd.DataFrame | ArrayLike


def as_genotypes(data: GenotypeData, sample_columns: tuple[str, ...] = ()) -> Genotypes:
    """Accept a Genotypes, a DataFrame (SNPs named by column) or an array (named by number).

    Calls are numbers or letters. A DataFrame's `sample_columns` describe its samples, and so do
    those with names such as id, status or age.
    """
    if isinstance(data, Genotypes):
        return data
    if isinstance(data, str | os.PathLike):
        raise InputError(f"Genotypes cannot be a path. Pass antloci.read_genotypes({str(data)!r}).")
    if isinstance(data, pd.DataFrame):
        return _from_frame(data, sample_columns)
    is_text = isinstance(data, np.ndarray) and data.dtype.kind in "OUT" and data.ndim == 2
    if is_text or (isinstance(data, list) and _has_text_rows(data)):
        return _from_frame(pd.DataFrame(data).rename_axis(ROW_NUMBERS), ())  # type: ignore[arg-type]
    return Genotypes.from_calls(data)


def _has_text_rows(rows: list[object]) -> bool:
    lists = [row for row in rows if isinstance(row, list | tuple)]
    is_table = len(lists) == len(rows) and len({len(row) for row in lists}) == 1
    return is_table and any(isinstance(cell, str) for cell in lists[0])


def _from_frame(frame: pd.DataFrame, named: tuple[str, ...]) -> Genotypes:
    is_other = np.array(
        [isinstance(name, str) and (name in named or is_sample_name(name)) for name in frame], bool
    )
    for column in np.flatnonzero(~is_other & _are_words(frame.columns)).tolist():
        is_other[column] = _is_covariate(frame.iloc[:, column])
    samples = frame.loc[:, is_other]
    if is_other.any():
        log.info("Took these columns for sample data, not SNPs: %s.", listing(samples.columns, 12))
        frame = frame.loc[:, ~is_other]
        keys = [header_key(str(name)) for name in samples]
        ids = [keys.index(name) for name in SAMPLE_ID_NAMES if name in keys]
        if ids and frame.index.dtype.kind == "i" and samples.iloc[:, ids[0]].is_unique:
            samples = samples.set_index(samples.iloc[:, ids[0]])
    snps = pd.DataFrame(index=frame.columns.to_flat_index())
    dtypes = set(frame.dtypes)
    if all(isinstance(dtype, np.dtype) and dtype.kind in "iufb" for dtype in dtypes):
        return Genotypes.from_calls(frame.to_numpy(), snps, samples)
    if all(dtype.kind in "iufb" for dtype in dtypes):
        return Genotypes.from_calls(frame.to_numpy(np.float64, na_value=np.nan), snps, samples)
    return _from_cells(frame.to_numpy(object), snps, samples)


def _are_words(names: pd.Index) -> np.ndarray:
    """Mark the few names that stand out among those of markers."""
    texts = [name if isinstance(name, str) else "0" for name in names]
    words = [not any(map(str.isdigit, text)) and not MARKER_NAME.search(text) for text in texts]
    return np.array(words, bool) if 2 * sum(words) < len(words) else np.zeros(len(words), bool)


def _is_covariate(column: pd.Series) -> bool:
    texts = column.dropna().astype(str)
    numbers = pd.to_numeric(texts, errors="coerce")
    if WORD.fullmatch(stem(str(column.name))) and numbers.isin([0, 1]).all():
        return True
    shares = texts.value_counts(normalize=True)
    spelled = [pair is not None for pair in spelled_alleles(shares.index, {})]
    return bool(max(numbers.between(-1, 2).mean(), shares[spelled].sum()) < 0.5)


def _from_cells(cells: np.ndarray, snps: pd.DataFrame, samples: pd.DataFrame) -> Genotypes:
    try:
        flat, values = pd.factorize(cells.ravel(), use_na_sentinel=False)
    except TypeError:
        raise InputError("Genotypes must be numbers, or letters such as AG.") from None
    codes = flat.reshape(cells.shape)
    texts = ["" if pd.isna(value) is True else str(value) for value in values]
    spelled = spelled_alleles(texts, {})
    numbers = pd.to_numeric(pd.Series(texts, dtype=object), errors="coerce").to_numpy(np.float64)
    is_lettered = any(pair not in (None, NO_CALL) for pair in spelled)
    wrong = np.array([pair is None for pair in spelled], bool) & (is_lettered | np.isnan(numbers))
    if wrong.any():
        row, column = np.argwhere(wrong[codes])[0]
        raise InputError(
            f"Sample {samples.index[row]} has {cells[row, column]!r} at SNP {snps.index[column]}. "
            "Genotypes must be all 0, 1 and 2, or all letters such as AG; drop any other columns."
        )
    if not is_lettered:
        return Genotypes.from_calls(numbers[codes], snps, samples)
    alleles, names = allele_numbers(spelled)
    genotypes = from_alleles(alleles[:, 0][codes], alleles[:, 1][codes], names, snps, samples)
    return replace(genotypes, snps=with_distinct_ids(genotypes.snps))
