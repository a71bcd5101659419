"""What every analysis returns."""

from __future__ import annotations

import html
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from antloci.core.errors import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SHOWN_ROWS = 8
SIGNIFICANCE = 0.05  # the adjusted p-value at which a summary calls a finding significant


def p_phrase(p_adjusted: float, permutations: int) -> str:
    """Word an adjusted p-value, and how it was adjusted, for a summary."""
    value = f"= {p_adjusted:.2g}" if p_adjusted > 1e-300 else "< 1e-300"
    way = counted(permutations, "permutation") if permutations else "Bonferroni"
    return f"adjusted p {value}, by {way}"


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Result(ABC):
    """A table, a plain sentence on what it shows, and a plot.

    Subclasses repeat the decorator with the same arguments.
    """

    table: pd.DataFrame

    @abstractmethod
    def summary(self) -> str:
        """Say in plain words what was found."""

    @abstractmethod
    def plot(self) -> Figure:
        """Draw the result's main picture."""

    def __repr__(self) -> str:
        rows = self.table.head(SHOWN_ROWS).to_string(index=False, float_format="{:.4g}".format)
        more = f"\n[{len(self.table):,} rows]" if len(self.table) > SHOWN_ROWS else ""
        return f"{type(self).__name__}: {self.summary()}" + (
            f"\n{rows}{more}" if len(self.table) else ""
        )

    def _repr_html_(self) -> str:
        return f"<p>{html.escape(self.summary())}</p>{self.table.to_html(max_rows=2 * SHOWN_ROWS)}"
