"""What the tests of association return."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from antloci._kernels.base import Context
from antloci.core.checks import check_count
from antloci.core.errors import InputError, counted
from antloci.core.results import SIGNIFICANCE, Result, p_phrase
from antloci.core.types import FloatArray
from antloci.epistasis.ancestry import INFLATED, SAMPLED, inflation
from antloci.epistasis.association import plots
from antloci.epistasis.association.alleles import snp_numbers
from antloci.epistasis.association.ld import ld_r2
from antloci.epistasis.association.score_tests import Scan
from antloci.epistasis.chi_square import evidence
from antloci.epistasis.study import Study

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SAME_SIGNAL = 0.2  # r2
HITS_COMPARED = 500
HEIGHTS = {"auto": "Score", "published": "Second-layer pheromone"}


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class AssociationResult(Result):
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
    study: Study
    heights: FloatArray
    threshold: float
    permutations: int
    seed: int
    share_searched: float = 1.0

    @property
    def significant(self) -> pd.DataFrame:
        """The rows with `p_adjusted` below 0.05."""
        return self.table[self.table["p_adjusted"] < SIGNIFICANCE]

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

    @cached_property
    def inflation(self) -> float:
        """The genomic inflation factor of trend tests, under the strata and covariates given."""
        data = self.study.genotypes
        spread = data.take(snps=np.arange(0, data.n_snps, -(-data.n_snps // SAMPLED)))
        tests = Scan(replace(self.study, genotypes=spread), "additive").run(Context())
        return inflation(evidence(tests["statistic"][tests["df"] > 0], 1))

    def _is_inflated(self) -> bool:
        """Whether inflation is large, and over three standard errors above 1."""
        return self.inflation > max(INFLATED, 1 + 8 / math.sqrt(min(len(self.heights), SAMPLED)))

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
        if found and self._is_inflated():
            text += (
                f" Genomic inflation is {self.inflation:.2f}. Unless most SNPs are linked to a "
                "hit, that points to population structure: give strata or covariates."
            )
        return text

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
