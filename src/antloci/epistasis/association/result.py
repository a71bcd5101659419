"""What the tests of association return."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from antloci.core.checks import check_count
from antloci.core.errors import InputError, counted
from antloci.core.results import SIGNIFICANCE, p_phrase
from antloci.core.types import FloatArray
from antloci.epistasis.association import plots
from antloci.epistasis.association.alleles import snp_numbers
from antloci.epistasis.association.ld import ld_r2
from antloci.epistasis.association.structure import AdjustedResult

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SAME_SIGNAL = 0.2  # r2
HITS_COMPARED = 500
HEIGHTS = {"auto": "Score", "published": "Second-layer pheromone"}


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class AssociationResult(AdjustedResult):
    """SNPs or windows, the strongest first.

    Attributes
    ----------
    method
        "single-marker", "sliding-window", or the colony's: "auto" or "published".
    study
        The samples and SNPs that were tested.
    heights, threshold
        Each of those SNPs' -log10 p (of its best window) or colony score, and the level at which
        that is significant over the whole scan.
    share_searched
        About what share of all sets the colony tried.
    """

    method: str
    heights: FloatArray
    threshold: float
    permutations: int
    seed: int
    share_searched: float = 1.0

    @cached_property
    def signals(self) -> pd.DataFrame:
        """The significant rows whose SNP has r2 below 0.2 with every stronger one among them."""
        hits = self.significant.head(HITS_COMPARED)
        if hits.empty:
            return hits
        linked = ld_r2(self.study.genotypes, hits["snp"], threads=1).to_numpy() >= SAME_SIGNAL
        if "snps" in hits:
            places = snp_numbers(self.study.genotypes, hits["snp"])
            linked |= np.abs(places - places[:, None]) < len(hits["snps"].iloc[0])
        leads: list[int] = []
        for row in range(len(hits)):
            leads += [] if linked[row, leads].any() else [row]
        return hits.iloc[leads]

    def summary(self) -> str:
        noun = "window" if self.method == "sliding-window" else "SNP"
        found, best = len(self.significant), self.table.iloc[0]
        name = ", ".join(map(str, best["snps"])) if noun == "window" else str(best["snp"])
        if partners := best.get("partners", ()):
            name += f", together with {' and '.join(map(str, partners))}"
        if math.isnan(best["p_adjusted"]):
            return f"The best score is that of {name}. Without permutations there are no p-values."
        verdict = f"{found:,}" if found else "None"
        text = f"{verdict} of {counted(len(self.table), noun)} {'are' if found > 1 else 'is'} "
        text += "significant"
        if 1 < found <= HITS_COMPARED:
            text += f", in {counted(len(self.signals), 'unlinked signal')}"
        text += f". The strongest is {name} ({p_phrase(best['p_adjusted'], self.permutations)})."
        if math.isnan(self.threshold):
            text += " So few permutations cannot give a p-value below 0.05."
        if self.share_searched < 0.995:
            text += (
                f" The ants tried about {100 * self.share_searched:.2g}% of all sets, so SNPs that "
                "act only together may have been missed."
            )
        if self.method == "published" and found > 1:
            text += " In the published form, a strong SNP can lift unrelated ones."
        return text + self.structure.note(found > 0)

    def plot(self) -> Figure:
        """Draw a Manhattan plot, with the family-wise threshold and the leading signals named."""
        data, named = self.study.genotypes, self.signals["snp"].head(6)
        leads = snp_numbers(data, named) if len(named) else np.empty(0, int)
        return plots.manhattan(data.snps, self.heights, self.threshold, self._axis, leads)

    def plot_ld(self, signals: int = 3, neighbours: int = 100) -> Figure:
        """Draw the SNPs around the leading signals, or the best SNP, coloured by r2 with it."""
        data = self.study.genotypes
        leads = self.signals if len(self.signals) else self.table.head(1)
        reach = check_count("neighbours", neighbours)
        regions = []
        for lead in snp_numbers(data, leads["snp"].head(check_count("signals", signals, 1, 12))):
            near = plots.neighbourhood(data.snps, lead, reach)
            r2 = ld_r2(data, [data.snps.index[lead]], data.snps.index[near], threads=1)
            regions.append((int(lead), near, r2.to_numpy()[0]))
        return plots.regions(data.snps, self.heights, self.threshold, self._axis, regions)

    def plot_odds_ratios(self, rows: int = 10) -> Figure:
        """Draw a forest plot of the first rows of `single_marker`."""
        if "odds_ratio" not in self.table:
            raise InputError("Only single_marker estimates odds ratios.")
        shown = self.table.head(check_count("rows", rows, 1, 100))
        names = [
            f"{snp} {allele}" for snp, allele in zip(shown["snp"], shown["allele"], strict=True)
        ]
        if "odds_ratio_two" in shown:
            two = shown.filter(like="_two").rename(columns=lambda name: name.replace("_two", ""))
            shown = pd.concat([shown, two.assign(p_adjusted=shown["p_adjusted"])])
            shown = shown.sort_index(kind="stable")
            names = [f"{name}, {copies}" for name in names for copies in ("1 copy", "2 copies")]
        return plots.forest(names, shown, (shown["p_adjusted"] < SIGNIFICANCE).to_numpy())

    @property
    def _axis(self) -> str:
        return HEIGHTS.get(self.method, "-log10 p")
