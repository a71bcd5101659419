"""What a command has to show."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Section:
    """One part of the page. Its text says how to read the figure or the table."""

    title: str
    text: str = ""
    figure: Figure | None = None
    table: pd.DataFrame | None = None
    code: str = ""


@dataclass(frozen=True)
class Report:
    """A finished analysis.

    Attributes
    ----------
    finding
        A few plain sentences on what was found.
    table
        Written to results.csv, without its index.
    tables
        Further CSV files, by file name.
    measures
        Numbers for run.json that the table does not hold, such as a threshold.
    printed
        What the terminal shows, where the first rows of `table` would say nothing.
    """

    title: str
    finding: str
    table: pd.DataFrame
    sections: Sequence[Section] = ()
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    measures: Mapping[str, object] = field(default_factory=dict)
    printed: pd.DataFrame | None = None
