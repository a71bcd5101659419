"""Pictures of a panel and of its accuracy."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from antloci.core.plotting import GREY, label, new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_NAMED_GENES = 80
MOST_NUMBERED_CLASSES = 30
HEAT_RANGE = 2.5  # standard deviations


def accuracy_curve(curve: pd.DataFrame, chosen: int) -> Figure:
    """Draw each method's accuracy against the panel's size."""
    figure, (axes,) = new_figure()
    for method, rows in curve.groupby("method", sort=False):
        axes.plot(rows["n_genes"], 100 * rows["accuracy"], "o-", markersize=4, label=method)
    axes.axvline(chosen, color=GREY, linestyle=":", label="this panel")
    axes.set(xscale="log", xlabel="Genes in the panel", ylabel="Accuracy (%)")
    sizes = curve["n_genes"].unique()
    axes.set_xticks(sizes, list(map(str, sizes)))
    axes.minorticks_off()
    axes.legend(frameon=False)
    return figure


def confusion_matrix(confusion: pd.DataFrame) -> Figure:
    """Draw the counts, shaded by their share of each true class."""
    counts, names = confusion.to_numpy(), [label(name, 24) for name in confusion.index]
    side = min(2.4 + 0.25 * len(names) + 0.05 * max(map(len, names)), 10)
    figure, (axes,) = new_figure(size=(side, side))
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    if len(names) <= MOST_NUMBERED_CLASSES:
        for row, column in np.argwhere(counts):
            colour = "white" if shares[row, column] > 0.6 else "black"
            count = str(counts[row, column])
            axes.text(column, row, count, ha="center", va="center", color=colour, in_layout=False)
        axes.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="Predicted class", ylabel="True class")
    return figure


def heat_map(values: pd.DataFrame, labels: pd.Series[Any], serves: pd.Series[Any]) -> Figure:
    """Draw standardised genes, by the class that they serve, against samples, by their class."""
    samples, genes = (np.argsort(by.to_numpy(), kind="stable") for by in (labels, serves))
    shown = ((values - values.mean()) / values.std()).iloc[samples, genes]
    are_named = len(genes) <= MOST_NAMED_GENES
    figure, (axes,) = new_figure(size=(8.5, 2 + 0.13 * len(genes) if are_named else 7))
    image = axes.imshow(
        shown.T,
        aspect="auto",
        cmap="RdBu_r",
        vmin=-HEAT_RANGE,
        vmax=HEAT_RANGE,
        interpolation="nearest",
    )
    figure.colorbar(image, label="Standard deviations", fraction=0.03, pad=0.02)
    sizes = labels.value_counts().sort_index()
    edges = sizes.cumsum().to_numpy() - 0.5
    axes.vlines(edges[:-1], -0.5, len(genes) - 0.5, color="black", linewidth=0.8)
    names = [label(name, 24) for name in sizes.index]
    axes.set_xticks(edges - sizes / 2, names, rotation=45, ha="right", rotation_mode="anchor")
    if are_named:
        axes.set_yticks(range(len(genes)), [label(name, 28) for name in shown.columns], fontsize=7)
    else:
        axes.set(yticks=[], ylabel=f"{len(genes)} genes")
    return figure
