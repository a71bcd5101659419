"""Pictures of multi-QTL models."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from antloci.core.plotting import BLUE, GREY, ORANGE, RED, label, new_figure
from antloci.core.types import FloatArray
from antloci.qtl.models.terms import term_markers, term_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAP_CELLS = 220
NAMED_CHROMOSOMES = 40


def plot_front(table: pd.DataFrame, chosen: int) -> Figure:
    titles = {"r2": "Share of variance explained", "penalised_lod": "LOD less the penalties"}
    shown = [column for column in titles if column in table]
    figure, panels = new_figure(columns=len(shown), size=(7.5, 3.2))
    for axes, column in zip(panels, shown, strict=True):
        axes.plot(table["size"], table[column], "o-", markersize=4)
        axes.plot(chosen, table[column][chosen], "o", color=RED, markersize=9, label="chosen")
        axes.set(xlabel="Terms", ylabel=titles[column])
        axes.locator_params(axis="x", integer=True)
    panels[0].legend(frameon=False, loc="lower right")
    return figure


def plot_markers(
    table: pd.DataFrame, chosen: int, inclusion: pd.DataFrame, marker_map: pd.DataFrame | None
) -> Figure:
    sizes = len(table) - 1
    figure, (axes,) = new_figure(size=(7.5, min(1.8 + 0.22 * sizes, 7)))
    places, start, end = _lay_out(axes, len(inclusion), marker_map)
    if inclusion.notna().to_numpy().any():
        # Markers closer together than can be seen share a cell.
        cells = min(MAP_CELLS, round((end - start) / np.diff(np.unique(places), append=end).mean()))
        shares = np.zeros((cells, sizes))
        np.add.at(
            shares, ((places - start) / (end - start) * cells).astype(int), inclusion.to_numpy()
        )
        extent = (start, end, 0.5, sizes + 0.5)
        image = axes.imshow(
            shares.T, "Blues", aspect="auto", vmin=0, vmax=1, origin="lower", extent=extent
        )
        figure.colorbar(image, label="Share of repeats", pad=0.01)
    place = dict(zip(inclusion.index, places, strict=True))
    for members, shape, name in ((1, "o", "marker"), (2, "^", "marker of a pair")):
        points = [
            (place[marker], size)
            for size, terms in enumerate(table["terms"])
            for term in map(term_markers, terms)
            if len(term) == members
            for marker in term
        ]
        if points:
            axes.plot(*zip(*points, strict=True), shape, color=ORANGE, markersize=3.5, label=name)
    if chosen:
        axes.axhspan(chosen - 0.5, chosen + 0.5, fill=False, color=RED, label="chosen model")
    axes.set(ylabel="Terms", xlim=(start, end), ylim=(0.5, sizes + 0.5))
    axes.locator_params(axis="y", integer=True, min_n_ticks=1)
    figure.legend(frameon=False, ncols=3, loc="outside upper center")
    return figure


def _lay_out(
    axes: Axes, n_markers: int, marker_map: pd.DataFrame | None
) -> tuple[FloatArray, float, float]:
    """Label the horizontal axis, and return each marker's place on it, and its ends."""
    if marker_map is None:
        axes.set_xlabel("Marker number")
        return np.arange(n_markers, dtype=float), -0.5, n_markers - 0.5
    numbers, names = pd.factorize(marker_map["chromosome"])
    spans = marker_map["position"].groupby(numbers).agg(["min", "max"]).to_numpy()
    edges = np.append(0, np.cumsum(spans[:, 1] - spans[:, 0] + 10))
    step = -(-len(names) // NAMED_CHROMOSOMES)
    axes.set_xticks(
        ((edges[:-1] + edges[1:]) / 2)[::step], [label(name, 6) for name in names[::step]]
    )
    axes.tick_params(axis="x", length=0, labelsize=8)
    axes.vlines(edges[1:-1], 0, 1, GREY, linewidth=0.4, transform=axes.get_xaxis_transform())
    axes.set_xlabel("Chromosome")
    return marker_map["position"].to_numpy() + (edges[:-1] + 5 - spans[:, 0])[numbers], 0, edges[-1]


def plot_effects(effects: pd.DataFrame) -> Figure:
    figure, (axes,) = new_figure(size=(7.5, 1.2 + 0.25 * len(effects)))
    rows = -np.arange(len(effects))
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.errorbar(effects["effect"], rows, xerr=2 * effects["se"].to_numpy(), fmt="o")
    names = zip(effects["term"], effects["kind"], strict=True)
    axes.set_yticks(rows, [f"{label(term_text(term))}, {kind}" for term, kind in names])
    axes.set(xlabel="Effect on the trait", ylim=(-max(len(effects), 1) + 0.4, 0.6))
    return figure


def plot_convergence(history: pd.DataFrame, chosen: int) -> Figure:
    figure, (axes,) = new_figure(size=(7.5, 3.0))
    lines = axes.plot(history.to_numpy(), color=BLUE, linewidth=0.8, drawstyle="steps-post")
    if chosen:
        lines[chosen - 1].set(color=RED, linewidth=2, label="chosen size")
        figure.legend(frameon=False, loc="outside upper center")
    axes.set(xlabel="Generation", ylabel="Best R² of each size")
    axes.locator_params(axis="x", integer=True)
    return figure
