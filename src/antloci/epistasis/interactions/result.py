"""What `find_interactions` returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from antloci.core.checks import check_count
from antloci.core.errors import counted
from antloci.core.results import SIGNIFICANCE, Result, p_phrase
from antloci.core.types import FloatArray, IntArray
from antloci.epistasis.association.structure import allowances
from antloci.epistasis.interactions import plots
from antloci.epistasis.interactions.structure import Calibration

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NOUNS = {2: "pair", 3: "triple", 4: "quadruple", 5: "quintuple"}


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class InteractionResult(Result):
    """The best sets of SNPs.

    Attributes
    ----------
    table
        `snp_1`, `snp_2`, ..., the likelihood ratio `statistic`, its `df`, `p_value` (the larger of
        the likelihood ratio's and Pearson's) and `p_adjusted`. With ``ld="auto"`` also `proxies`,
        the number of other leading sets that show the same signal, and for the joint test
        `carried_by`, the SNPs without which the effect would go.
    linked
        Sets whose SNPs are linked, with the `reason`. They may only tag one variant together.
    method, space, evaluations
        "exhaustive" or "ants"; how many sets there are; how many tests were made.
    inflation
        The genomic inflation factor of single SNPs, under the strata and covariates given.
    ancestry_axes, genomic_control
        What was done about it: the principal components added as covariates, and the factor by
        which statistics were divided before their p-values were taken.
    """

    linked: pd.DataFrame
    order: int
    test: str
    method: str
    space: int
    evaluations: int
    permutations: int
    seed: int
    inflation: float
    ancestry_axes: int = 0
    genomic_control: float
    calibration: Calibration
    leading_evidence: FloatArray
    counts: list[IntArray]

    @property
    def share_searched(self) -> float:
        """The share of all sets that was tested; an upper bound for ants, who may repeat sets."""
        return min(1.0, self.evaluations / self.space)

    @property
    def significant(self) -> pd.DataFrame:
        """The rows with `p_adjusted` below 0.05."""
        return self.table[self.table["p_adjusted"] < SIGNIFICANCE]

    def snps(self, row: int = 0) -> tuple[object, ...]:
        """Return the SNPs of a row of the table."""
        row = check_count("row", row, -len(self.table), len(self.table) - 1)
        return tuple(self.table.iloc[:, slot].iloc[row] for slot in range(self.order))

    def risk_table(self, row: int = 0) -> pd.DataFrame:
        """Return cases and controls by copies of each counted allele, for one of the first rows."""
        controls, cases = self.counts[check_count("row", row, 0, len(self.counts) - 1)].reshape(
            2, -1
        )
        cells = pd.MultiIndex.from_product(
            [range(3)] * self.order, names=list(map(str, self.snps(row)))
        )
        share = cases / np.where(cases + controls > 0, cases + controls, np.nan)
        return pd.DataFrame({"cases": cases, "controls": controls, "case_share": share}, cells)

    def summary(self) -> str:
        return " ".join(filter(None, [self._scope(), self._finding(), self._structure()]))

    def _scope(self) -> str:
        noun = NOUNS[self.order]
        if self.method == "exhaustive":
            return f"All {counted(self.space, noun)} were tested." if self.space > 1 else ""
        return (
            f"Ants made {counted(self.evaluations, 'test')}, and so saw at most "
            f"{100 * self.share_searched:.3g}% of the {counted(self.space, noun)}."
        )

    def _finding(self) -> str:
        noun, found = NOUNS[self.order], len(self.significant)
        effect = "interaction" if self.test == "interaction" else "joint effect"
        if found:
            verb = "shows" if found == 1 else "show"
            text = f"{counted(found, noun)} {verb} a significant {effect}."
        else:
            text = f"No {noun} shows a significant {effect}."
        if len(self.table):
            names, best = " x ".join(map(str, self.snps())), self.table.iloc[0]
            adjusted = p_phrase(best["p_adjusted"], self.permutations)
            text += f" The strongest is {names} ({adjusted})."
            if len(carried := best.get("carried_by", ())) in range(1, self.order):
                text += f" Its effect comes from {' and '.join(map(str, carried))} alone."
        if not found and 0 < self.permutations < 1 / SIGNIFICANCE:
            text += " So few permutations cannot give a p-value below 0.05."
        if not found and self.method == "ants":
            text += " The search was partial, so absence is not shown."
        if apart := int((self.linked["p_adjusted"] < SIGNIFICANCE).sum()):
            text += f" Listed apart: {counted(apart, f'significant {noun}')} of linked SNPs."
        return text

    def _structure(self) -> str:
        text = f"Genomic inflation is {self.inflation:.2f}"
        if allowed := allowances(self.ancestry_axes, self.genomic_control):
            return f"{text}, so the tests allow for {allowed}."
        return f"{text}: most SNPs are associated on their own." * self.calibration.is_inflated

    def plot(self, rows: int = 6) -> Figure:
        """Draw the risk tables of the first rows as heat maps."""
        shown = range(min(check_count("rows", rows, 1, 12), len(self.counts)))
        p_values = self.table["p_adjusted"]
        return plots.risk_maps(
            [(self.snps(row), self.counts[row], p_values.iloc[row]) for row in shown]
        )

    def plot_qq(self) -> Figure:
        """Draw observed against expected p-values, for single SNPs and for sets."""
        leading = self.leading_evidence if self.method == "exhaustive" else np.empty(0)
        return plots.qq(self.calibration, leading, self.space, NOUNS[self.order])

    def plot_network(self) -> Figure:
        """Draw the significant sets as a network of SNPs."""
        found = self.significant
        return plots.network(
            [self.snps(row) for row in range(len(found))], found["statistic"].to_numpy()
        )
