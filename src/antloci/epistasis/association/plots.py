"""Manhattan, regional and forest plots."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from antloci.core.plotting import BLUE, GREY, RED, SKY, label, new_figure
from antloci.core.types import BoolArray, FloatArray, IntArray

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_TICKS = 30


def _places(snps: pd.DataFrame) -> tuple[FloatArray, str]:
    """Return each SNP's place on its chromosome, and the unit."""
    if (snps["position"] > 0).all():
        return snps["position"].to_numpy(np.float64) / 1e6, "Position (Mb)"
    return np.arange(1.0, len(snps) + 1), "SNP number"


def neighbourhood(snps: pd.DataFrame, lead: int, reach: int) -> IntArray:
    """Return the SNPs within `reach` SNPs of one, on its chromosome."""
    same = np.flatnonzero(snps["chromosome"] == snps["chromosome"].iloc[lead])
    same = same[np.argsort(_places(snps)[0][same], kind="stable")]
    centre = int(np.flatnonzero(same == lead)[0])
    return same[max(0, centre - reach) : centre + reach + 1]


def _draw_threshold(axes: Axes, threshold: float) -> None:
    if math.isfinite(threshold):
        axes.axhline(threshold, color=RED, linewidth=1, linestyle="--", label="Family-wise 5%")


def manhattan(
    snps: pd.DataFrame, heights: FloatArray, threshold: float, measure: str, leads: IntArray
) -> Figure:
    figure, (axes,) = new_figure(size=(8.5, 3.6))
    places, unit = _places(snps)
    numbers, names = pd.factorize(snps["chromosome"])
    if len(names) > 1:
        spans = pd.Series(places).groupby(numbers).agg(["min", "max"])
        widths = (spans["max"] - spans["min"]).to_numpy()
        gap = widths.sum() / (4 * len(names) + 100) or 1.0
        starts = np.cumsum(widths + gap) - widths
        places = places + (starts - spans["min"].to_numpy())[numbers]
        shown = np.sort(np.argsort(-widths, kind="stable")[:MOST_TICKS])
        texts = [label(name, 6) for name in names[shown]]
        axes.set_xticks((starts + widths / 2)[shown], texts, fontsize="small")
        unit = "Chromosome"
    size = 4.5 if len(snps) < 2_000 else 2.5
    for chosen, colour in ((numbers % 2 == 0, BLUE), (numbers % 2 == 1, SKY)):
        axes.plot(places[chosen], heights[chosen], ".", color=colour, markersize=size)
    above = heights > threshold
    axes.plot(places[above], heights[above], ".", color=RED, markersize=size + 2)
    _draw_threshold(axes, threshold)
    for lead in leads:
        axes.annotate(
            label(snps.index[lead], 20),
            (places[lead], heights[lead]),
            xytext=(0, 5),
            textcoords="offset points",
            ha="center",
            fontsize="small",
        )
    axes.margins(y=0.1)
    axes.set(xlabel=unit, ylabel=measure)
    if math.isfinite(threshold):
        axes.legend(frameon=False, fontsize="small", loc="lower right", bbox_to_anchor=(1, 1))
    return figure


def regions(
    snps: pd.DataFrame,
    heights: FloatArray,
    threshold: float,
    measure: str,
    around: Sequence[tuple[int, IntArray, FloatArray]],
) -> Figure:
    """Draw a panel for each lead SNP, its neighbours and their r2 with it."""
    figure, panels = new_figure(len(around), size=(8.5, 0.7 + 1.9 * len(around)))
    places, unit = _places(snps)
    for axes, (lead, near, r2) in zip(panels, around, strict=True):
        order = np.argsort(np.nan_to_num(r2))
        x, y = places[near][order], heights[near][order]
        dots = axes.scatter(x, y, 22, np.nan_to_num(r2[order]), cmap="viridis", vmin=0, vmax=1)
        axes.plot(places[lead], heights[lead], "D", color=RED, markersize=7)
        _draw_threshold(axes, threshold)
        axes.set_title(label(snps.index[lead]), loc="left", fontsize="medium")
        axes.set_ylabel(measure, fontsize="small")
        axes.margins(y=0.1)
        axes.ticklabel_format(useOffset=False)
    panels[-1].set_xlabel(unit)
    figure.colorbar(dots, ax=panels, label="r² with the lead SNP", aspect=15 * len(around))
    return figure


def ratio_axis(axes: Axes, which: str) -> None:
    """Make "x" or "y" a logarithmic axis of ratios, with plain numbers."""
    from matplotlib.ticker import LogLocator, NullFormatter

    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    low, high = axis.get_view_interval()
    steps = (
        (1, 1.25, 1.5, 2, 3, 5, 7) if high < 8 * low else (1, 2, 5) if high < 500 * low else (1,)
    )
    axis.set_major_locator(LogLocator(subs=steps, numticks=12))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(NullFormatter())


def forest(names: Sequence[str], table: pd.DataFrame, significant: BoolArray) -> Figure:
    """Draw `odds_ratio` and its interval for each row."""
    figure, (axes,) = new_figure(size=(8.5, 1.1 + 0.32 * max(len(table), 1)))
    rows, colours = np.arange(len(table)), np.where(significant, RED, BLUE).tolist()
    axes.hlines(rows, table["odds_ratio_low"], table["odds_ratio_high"], colors=colours)
    axes.scatter(table["odds_ratio"], rows, c=colours, marker="s")
    axes.axvline(1, color=GREY, linewidth=1)
    axes.set_yticks(rows, [label(name, 70) for name in names], fontsize="small")
    axes.set(xlabel="Odds ratio, with its 95% interval", ylim=(max(len(rows), 1) - 0.5, -0.5))
    ratio_axis(axes, "x")
    return figure
