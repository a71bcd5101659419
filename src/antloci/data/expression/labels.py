"""Class labels and splits, as people type them."""

from __future__ import annotations

import logging

import pandas as pd

from antloci.core.errors import InputError, listing
from antloci.data.expression.layout import PATIENT_NAMES
from antloci.data.table import header_key

log = logging.getLogger(__name__)

IS_TEST = dict.fromkeys(("train", "training", "discovery"), False) | dict.fromkeys(
    ("test", "testing", "validation", "holdout", "held-out"), True
)


def class_labels(column: pd.Series[str]) -> pd.Series[str]:
    """Give labels that differ only in letter case their commonest spelling, and count them."""
    spellings = column.value_counts().index.to_series()
    usual = spellings.groupby(spellings.str.casefold()).transform("first")
    if len(changed := usual.index[usual.index != usual]):
        log.info("Took these labels for others that differ only in case: %s.", listing(changed))
    labels = column.map(usual)
    sizes = labels.value_counts()
    log.info("Classes: %s.", listing((f"{name} ({size})" for name, size in sizes.items()), 20))
    return labels


def patients(frame: pd.DataFrame) -> pd.Series[str] | None:
    """Return the column that says whose each sample is, if someone gave more than one."""
    for name, column in frame.select_dtypes(exclude="number").items():
        if header_key(str(name)) in PATIENT_NAMES and column.dropna().duplicated().any():
            log.info("Kept samples with the same %r on one side of every split.", name)
            return column
    return None


def held_out_samples(column: pd.Series[str]) -> pd.Series[bool]:
    """Return, from a column of "train" and "test", whether each sample is held out."""
    is_test = column.str.casefold().map(IS_TEST)
    if len(unclear := column.index[is_test.isna()]):
        raise InputError(
            f"The column {column.name!r} must say 'train' or 'test', but does not for the samples "
            f"{listing(unclear)}."
        )
    return is_test.astype(bool)
