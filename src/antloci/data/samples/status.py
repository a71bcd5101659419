"""Case status, however it is coded."""

import logging
from contextlib import suppress

import numpy as np
import pandas as pd

from antloci.core.errors import InputError, listing
from antloci.core.types import FloatArray, IntArray
from antloci.data.samples.join import find_column
from antloci.data.table import MISSING, header_key
from antloci.data.table.names import STATUS_NAMES

log = logging.getLogger(__name__)

CASE_WORDS = (
    *("case", "cases", "affected", "aff", "yes", "y", "true", "t", "disease", "diseased", "sick"),
    *("patient", "patients", "positive", "pos", "present"),
)
CONTROL_WORDS = (
    *("control", "controls", "ctrl", "ctl", "unaffected", "unaff", "notaffected", "nonaffected"),
    *("noncase", "no", "n", "false", "f", "healthy", "normal", "negative", "neg", "absent"),
)
UNKNOWN_WORDS = ("unknown", "unk", "missing", "none")
WORDS = dict.fromkeys(CASE_WORDS, 1) | dict.fromkeys(CONTROL_WORDS, 0)
PLINK_MISSING = -9


def as_status(column: pd.DataFrame) -> IntArray:
    """Return 1 for a case, 0 for a control and -1 where the status is missing."""
    if column.shape[1] != 1:
        raise InputError(f"status must be one column, not {column.shape[1]}: {listing(column)}.")
    try:
        codes, values = pd.factorize(column.iloc[:, 0])
    except (TypeError, ValueError):
        raise InputError("status must hold numbers or words.") from None
    labels = [_label(value) for value in values]
    meaning = _meaning({label for label in labels if label is not None})
    return np.array([*(meaning.get(label, -1) for label in labels), -1], np.int8)[codes]


def _label(value: object) -> float | str | None:
    text = str(value).strip()
    if text.upper() in MISSING or header_key(text) in UNKNOWN_WORDS:
        return None
    with suppress(ValueError):
        return None if float(text) == PLINK_MISSING else float(text)
    return header_key(text)


def _meaning(seen: set[float | str]) -> dict[float | str | None, int]:
    if seen == {-1, 1}:
        return {-1: 0, 1: 1}
    for control, case in ((0, 1), (1, 2)):
        if seen - {-1} <= {control, case}:
            return {control: 0, case: 1}
    if seen <= set(WORDS):
        return {word: WORDS[str(word)] for word in seen}
    words = sorted(str(label) for label in seen if label not in CONTROL_WORDS)
    if len(seen) == 2 and len(words) == 1 and words[0].isalpha() and seen.isdisjoint("fn"):
        return {label: int(label not in CONTROL_WORDS) for label in seen}  # asthma and control
    shown = listing(sorted(f"{label:g}" if isinstance(label, float) else label for label in seen))
    cure = "If 0 means unknown, write NA for it." if seen == {0, 1, 2} else "Recode it."
    raise InputError(
        "status must have two classes, as 0/1, 1/2, control/case, no/yes or unaffected/affected, "
        f"but it has {shown}. {cure}"
    )


def plink_status(phenotypes: FloatArray) -> FloatArray:
    """Turn PLINK's 1 and 2 into 0 and 1, and its 0 and -9 into NaN. A measurement is kept."""
    values = np.where(phenotypes == PLINK_MISSING, np.nan, phenotypes)
    seen = set(values[~np.isnan(values)].tolist())
    if seen == {0, 1}:
        log.info("The phenotype is only 0 and 1, so took 0 for a control and 1 for a case.")
    elif seen <= {0, 1, 2}:
        return np.where(values > 0, values - 1, np.nan)
    return values


def binary_columns(samples: pd.DataFrame) -> list[str]:
    """Return the columns that could be a status."""
    names = []
    for name, column in samples.items():
        with suppress(InputError):
            if column.nunique() < 10 and {0, 1} <= set(as_status(column.to_frame()).tolist()):
                names.append(str(name))
    return names


def status_column(samples: pd.DataFrame) -> str | None:
    """Return the column whose name says that it is the status, unless two have equal claims."""
    if (name := find_column(samples, "status")) is not None:
        return name
    for rank, names in enumerate(STATUS_NAMES):
        found = [name for key in names if (name := find_column(samples, key)) is not None]
        # With 0 for unknown there are three values, and that is still a status.
        named = samples[found]
        if len(binary := binary_columns(named) or binary_columns(named.mask(named == 0))) == 1:
            return binary[0]
        if binary or (found and not rank):
            return found[0] if len(found) == 1 else None
    return None
