"""Pictures of an interaction search."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from antloci.core.plotting import BLUE, GREY, RED, label, new_figure
from antloci.core.types import FloatArray, IntArray
from antloci.epistasis.ancestry import inflation
from antloci.epistasis.interactions.structure import Calibration

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

NETWORK_SETS = 40


def _cell_names(snps: int) -> list[str]:
    return [" ".join(cell) for cell in itertools.product("012", repeat=snps)]


def _risk_map(axes: Axes, snps: Sequence[object], counts: IntArray) -> None:
    down = len(snps) // 2
    controls, cases = counts.reshape(2, 3**down, -1)
    overall = cases.sum() / max(1, counts.sum())
    # Two samples at the overall share keep a nearly empty cell pale.
    share = (cases + 2 * overall) / (cases + controls + 2)
    odds_ratio = np.log(
        (share + 1e-9) / (1 - share + 1e-9) * (1 - overall + 1e-9) / (overall + 1e-9)
    )
    axes.imshow(odds_ratio, cmap="RdBu_r", vmin=-2, vmax=2, aspect="auto")
    for (row, column), value in np.ndenumerate(odds_ratio if len(snps) < 5 else np.empty((0, 0))):
        text = f"{cases[row, column]}/{controls[row, column]}"
        colour = "white" if abs(value) > 1.2 else "black"
        axes.text(
            column, row, text, ha="center", va="center", size=8, color=colour, in_layout=False
        )
    axes.set_yticks(range(share.shape[0]), _cell_names(down))
    axes.set_xticks(
        range(share.shape[1]), _cell_names(len(snps) - down), rotation=90 * (len(snps) == 5)
    )
    axes.set_ylabel(", ".join(label(snp, 24) for snp in snps[:down]))
    axes.set_xlabel(", ".join(label(snp, 24) for snp in snps[down:]))


def risk_maps(sets: Sequence[tuple[Sequence[object], IntArray, float]]) -> Figure:
    """Draw each set's cases/controls by genotype, coloured by the odds against the whole sample."""
    order = len(sets[0][0]) if sets else 2
    columns = max(1, min(3, len(sets))) if order == 2 else 1
    rows = max(1, math.ceil(len(sets) / columns))
    size = (3 * columns if order == 2 else 8, rows * (2.6 if order < 4 else 4))
    figure, panels = new_figure(rows, columns, size)
    for axes, (snps, counts, p_adjusted) in zip(panels, sets, strict=False):
        _risk_map(axes, snps, counts)
        axes.set_title(
            f"adjusted p = {p_adjusted:.2g}" if p_adjusted else "adjusted p < 1e-300", size=10, y=1
        )
    for axes in panels[len(sets) :]:
        axes.set_axis_off()
    return figure


def _quantiles(axes: Axes, evidence: FloatArray, among: int, colour: str, name: str) -> None:
    expected = -np.log10((np.arange(len(evidence)) + 0.5) / float(among))
    axes.plot(expected, np.sort(evidence)[::-1] / math.log(10), ".", color=colour, label=name)


def qq(calibration: Calibration, leading: FloatArray, space: int, noun: str) -> Figure:
    figure, (singles, sets) = new_figure(columns=2, size=(8, 3.6))
    _quantiles(singles, calibration.snps, len(calibration.snps), BLUE, "SNPs")
    _quantiles(sets, calibration.sets, len(calibration.sets), BLUE, "a random sample")
    if len(leading):
        _quantiles(sets, leading, space, RED, "the best of all")
    sets.legend(frameon=False, loc="upper left")
    titles = f"Single SNPs: inflation {inflation(calibration.snps):.2f}", f"{noun.capitalize()}s"
    for axes, title in zip((singles, sets), titles, strict=True):
        axes.axline((0, 0), (1, 1), color=GREY, linewidth=1)
        axes.set(xlabel="Expected -log10 p", ylabel="Observed -log10 p")
        axes.set_title(title, size=10, y=1)
    return figure


def network(sets: Sequence[Sequence[object]], statistics: FloatArray) -> Figure:
    """Draw SNPs on a circle, joined where they share a set; thicker for a larger statistic."""
    figure, (axes,) = new_figure(
        size=(6.5, 5 if len(sets) > 1 or max(map(len, sets), default=0) > 2 else 0.8)
    )
    sets = sets[:NETWORK_SETS]
    snps = list(dict.fromkeys(itertools.chain.from_iterable(sets)))
    spots = {snp: np.exp(2j * np.pi * place / len(snps)) for place, snp in enumerate(snps)}
    for members, statistic in zip(sets, statistics, strict=False):
        for ends in itertools.combinations(members, 2):
            line = np.array([spots[snp] for snp in ends])
            axes.plot(
                line.real,
                line.imag,
                color=BLUE,
                alpha=0.6,
                linewidth=1 + 4 * statistic / statistics.max(),
            )
    for snp, spot in spots.items():
        axes.plot(spot.real, spot.imag, "o", color=RED)
        side = "left" if spot.real >= 0 else "right"
        turn = np.degrees(np.angle(spot if spot.real >= 0 else -spot)) if len(snps) > 12 else 0
        axes.text(
            1.1 * spot.real,
            1.1 * spot.imag,
            label(snp, 20),
            ha=side,
            va="center",
            size=9,
            rotation=turn,
            rotation_mode="anchor",
        )
    if not snps:
        axes.text(0, 0, "No set is significant", ha="center")
    axes.set(xlim=(-1.9, 1.9), ylim=(-1.6, 1.6), aspect="equal" if len(snps) > 2 else "auto")
    axes.set_axis_off()
    return figure
