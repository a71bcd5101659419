"""Checks of a cross: missing calls, segregation distortion and selective genotyping."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from antloci.core.errors import counted, listing
from antloci.core.plotting import BLUE, GREY, RED, new_figure
from antloci.core.results import Result
from antloci.core.types import FloatArray, IntArray
from antloci.data.cross.cross import Cross
from antloci.data.cross.kinds import AA, AB, BB, MISSING, NOT_AA, NOT_BB
from antloci.data.cross.x_chromosome import X_GENOTYPES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SMALLEST_STRATUM = 5
DISTORTED, SELECTED = 0.05, 0.001  # levels, before the correction for markers or traits


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class CrossSummary(Result):
    """The state of a cross's genotypes.

    Attributes
    ----------
    table
        For each marker: the share of calls that are ``missing``, the counts of AA, AB and BB, and
        ``p_distortion``, from a chi-square test of Mendel's ratios.
    individuals
        For each individual: the markers ``typed``, the share ``missing``, and its ``stratum``.
    selected_on
        The traits whose values differ between the more and the less densely typed individuals.
    """

    description: str
    individuals: pd.DataFrame
    selected_on: tuple[str, ...]

    @property
    def distorted(self) -> pd.DataFrame:
        """The markers that depart from Mendel's ratios, at 5% after Bonferroni's correction."""
        return self.table[self.table["p_distortion"] < DISTORTED / len(self.table)]

    def summary(self) -> str:
        missing = self.table["missing"]
        text = f"{self.description[0].upper()}{self.description[1:]}. "
        text += f"{missing.mean():.1%} of the calls are missing"
        if untyped := int((missing == 1).sum()):
            text += f", and nobody was typed at {counted(untyped, 'marker')}"
        if len(self.distorted):
            text += (
                f". Segregation is distorted at {counted(len(self.distorted), 'marker')}, on "
                f"chromosome {listing(self.distorted['chromosome'].unique())}. "
            )
        else:
            text += ". No marker shows segregation distortion. "
        strata = self.individuals.groupby("stratum")["typed"].agg(["size", "mean"])
        if len(strata) == 1:
            return text + "There is no sign of selective genotyping."
        groups = listing(
            f"{n:,.0f} were typed at about {typed:,.0f} markers" for n, typed in strata.to_numpy()
        )
        if self.selected_on:
            return text + f"Genotyping was selective on {listing(self.selected_on)}: {groups}."
        return text + f"Genotyping was uneven: {groups}."

    def plot(self) -> Figure:
        """Draw the markers typed in each individual, and the distortion along the map."""
        figure, (typed, distortion) = new_figure(1, 2, (7.5, 2.8))
        counts = self.individuals["typed"].to_numpy()
        width = int(np.ptp(counts)) // 30 + 1  # whole markers, so that no bar is empty by rounding
        edges = np.arange(counts.min() - 0.5, counts.max() + width, width)
        typed.hist(counts, bins=edges.tolist(), color=BLUE, rwidth=0.9)
        typed.locator_params("x", integer=True, min_n_ticks=1)
        typed.set(xlabel="Markers typed", ylabel="Individuals")
        shades = np.array([BLUE, GREY])[pd.factorize(self.table["chromosome"])[0] % 2]
        scores = -np.log10(self.table["p_distortion"].clip(lower=1e-300))
        distortion.scatter(np.arange(len(scores)), scores, s=6, c=shades, linewidths=0)
        distortion.axhline(-np.log10(DISTORTED / len(scores)), color=RED, linestyle="--", lw=1)
        distortion.set(xlabel="Markers, in map order", ylabel="Distortion, $-\\log_{10} p$")
        return figure


def summarise(cross: Cross) -> CrossSummary:
    """Measure missing calls, segregation distortion and selective genotyping."""
    typed = (cross.calls != MISSING).sum(axis=1)
    strata = typing_strata(typed)
    counts = np.stack([(cross.calls == code).sum(axis=0) for code in range(NOT_AA + 1)], axis=1)
    table = cross.map.reset_index().assign(
        missing=1 - counts.sum(axis=1) / len(cross),
        AA=counts[:, AA],
        AB=counts[:, AB],
        BB=counts[:, BB],
        p_distortion=_distortion(cross, counts),
    )
    individuals = pd.DataFrame(
        {"typed": typed, "missing": 1 - typed / len(cross.map), "stratum": strata},
        index=cross.phenotypes.index,
    )
    return CrossSummary(
        table=table,
        description=cross.describe(),
        individuals=individuals,
        selected_on=_selected_traits(cross.phenotypes, strata),
    )


def typing_strata(typed: IntArray) -> IntArray:
    """Group individuals that have a like number of typed markers; stratum 0 has the fewest."""
    return np.searchsorted(_cuts(np.sort(typed).astype(np.float64)), typed, side="right")


def _cuts(typed: FloatArray) -> list[float]:
    """Split sorted counts where that explains the most variance, if the parts clearly differ."""
    sizes = np.flatnonzero(np.diff(typed)) + 1
    sizes = sizes[(sizes >= SMALLEST_STRATUM) & (sizes <= len(typed) - SMALLEST_STRATUM)]
    if not len(sizes):
        return []
    below = np.cumsum(typed)[sizes - 1]
    high = (typed.sum() - below) / (len(typed) - sizes)
    gaps = high - below / sizes
    explained = gaps**2 * sizes * (len(typed) - sizes) / len(typed) ** 2
    best = explained.argmax()
    # Calls that fail at random give one hump, and a cut explains at most 2/3 of its variance.
    two_humps = explained[best] > 0.8 * typed.var() and gaps[best] >= 2
    if not two_humps and gaps[best] < max(3, 0.25 * high[best]):
        return []
    size = sizes[best]
    return [*_cuts(typed[:size]), typed[size], *_cuts(typed[size:])]


def _distortion(cross: Cross, counts: IntArray) -> FloatArray:
    from scipy.special import chdtrc

    design = cross.design
    expected = np.zeros(counts.shape)
    expected[:, list(design.genotypes)] = design.frequencies
    observed = counts.astype(np.float64)
    if cross.x_chromosome is not None:
        span = cross.chromosomes[cross.x_chromosome]
        if design.inbred:
            # The founding mother gave two of the three X chromosomes; her allele is the commoner.
            first = 2 / 3 if counts[span, AA].sum() >= counts[span, BB].sum() else 1 / 3
            expected[span, AA], expected[span, BB] = first, 1 - first
        else:
            calls, genotypes = cross.calls[:, span], X_GENOTYPES[cross.x_groups]
            observed[span], expected[span] = 0, 0
            expected[span, :2] = 0.5
            for allele in range(2):
                observed[span, allele] = ((calls == genotypes[:, [allele]]) & (calls >= 0)).sum(0)
    # A dominant marker tells one homozygote from all the rest, which should be 1 to 3.
    for partial, homozygote in ((NOT_BB, BB), (NOT_AA, AA)):
        rows = counts[:, partial] > 0
        others = counts[rows, : BB + 1].sum(axis=1) - counts[rows, homozygote]
        observed[rows], expected[rows] = 0, 0
        observed[rows, 0], observed[rows, 1] = (
            counts[rows, homozygote],
            counts[rows, partial] + others,
        )
        expected[rows, :2] = 0.25, 0.75
    classes = (expected > 0).sum(axis=1)
    expected *= observed.sum(axis=1, keepdims=True)
    statistic = ((observed - expected) ** 2 / np.where(expected > 0, expected, np.inf)).sum(axis=1)
    return np.where(observed.any(axis=1), chdtrc(classes - 1, statistic), np.nan)


def _selected_traits(phenotypes: pd.DataFrame, strata: IntArray) -> tuple[str, ...]:
    """Test whether the strata differ in a trait's ranks, or in how extreme those are."""
    from scipy.special import chdtrc

    traits = phenotypes.select_dtypes("number")
    if not strata.any() or traits.empty:
        return ()
    ranks = traits.set_axis(range(traits.shape[1]), axis=1).reset_index(drop=True).rank()
    smallest = np.ones(traits.shape[1])
    for scores in (ranks, (ranks - ranks.mean()).abs()):
        groups = (scores - scores.mean()).groupby(strata)
        between = (groups.mean() ** 2 * groups.count()).sum() / scores.var()
        smallest = np.fmin(smallest, chdtrc(strata.max(), between.to_numpy(np.float64)))
    return tuple(map(str, traits.columns[smallest < SELECTED / traits.shape[1]]))
