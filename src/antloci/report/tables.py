"""Tables as CSV files and as text for display."""

from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from antloci.core.text import never_a_formula


def cell_text(value: object) -> str:
    """Write a tuple of names as "a; b", and a pair within it as "a x b"."""
    if isinstance(value, tuple | list):
        parts = (" x ".join(map(str, part)) if isinstance(part, tuple) else part for part in value)
        return "; ".join(map(str, parts))
    return str(value)


def as_plain_text(value: object) -> object:
    """Leave numbers as they are, and make text safe for a spreadsheet."""
    return never_a_formula(cell_text(value)) if isinstance(value, str | tuple | list) else value


def write_csv(table: pd.DataFrame, target: Path | IO[str], *, header: bool = True) -> None:
    """Write a table without its index. Users' text stays text in a spreadsheet."""
    safe = table.set_axis([as_plain_text(name) for name in table.columns], axis=1)
    for column, dtype in enumerate(safe.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(column, safe.iloc[:, column].map(as_plain_text).array)
    safe.to_csv(target, index=False, header=header, lineterminator="\n")


def display_text(value: object) -> str:
    """Round a cell for reading."""
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, float | np.floating):
        if np.isnan(value):
            return ""
        return f"{value:.0f}" if 1000 <= abs(float(value)) < 1e12 else f"{value:.4g}"
    return cell_text(value)


def display_rows(table: pd.DataFrame, rows: int, columns: int = 20) -> pd.DataFrame:
    """Return the top left corner of a table as text."""
    return table.iloc[:rows, :columns].astype(object).map(display_text)
