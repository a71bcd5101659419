"""Pictures of a network, and of its evolution."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

import pandas as pd

from antloci.core.plotting import BLUE, GREY, RED, label, new_figure
from antloci.epistasis.genn.nodes import Node
from antloci.search.grammatical_evolution import draw_history

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from antloci.epistasis.genn.network import Network

SIGNS = {
    "add": "+",
    "subtract": "\N{MINUS SIGN}",
    "multiply": "\N{MULTIPLICATION SIGN}",
    "divide": "\N{DIVISION SIGN}",
}
INCHES_A_VARIABLE = 0.32
NAMED_SNPS = 6


def _height(source: int | Node) -> int:
    if not isinstance(source, Node):
        return 0
    return 1 + max((_height(part) for _, part in source.inputs), default=0)


def network_diagram(network: Network) -> Figure:
    """Draw a network as a tree. A node's inputs are in order from the top."""
    root, symbols = network.root, network.symbols
    leaves = sum(not isinstance(s, Node) for node in root.walk() for _, s in node.inputs)
    figure, [axes] = new_figure(size=(7.5, 1.2 + INCHES_A_VARIABLE * leaves))
    rows = iter(range(0, -leaves, -1))

    def draw(source: int | Node) -> tuple[float, float]:
        if not isinstance(source, Node):
            row = next(rows)
            axes.annotate(
                label(symbols[source], 28),
                (0, row),
                (-4, 0),
                textcoords="offset points",
                ha="right",
                va="center",
            )
            return 0, row
        starts = [draw(part) for _, part in source.inputs]
        x, y = _height(source), (starts[0][1] + starts[-1][1]) / 2 if starts else 0
        for (weight, _), (start_x, start_y) in zip(source.inputs, starts, strict=True):
            colour = BLUE if weight >= 0 else RED
            axes.plot([start_x, x - 0.5, x], [start_y, start_y, y], color=colour, linewidth=1.2)
            if weight != 1:
                axes.text(
                    x - 0.55,
                    start_y + 0.06,
                    f"{weight:.4g}",
                    color=colour,
                    ha="right",
                    va="bottom",
                    size=9,
                )
        circle = {"boxstyle": "circle", "facecolor": "white", "edgecolor": "black"}
        axes.text(x, y, SIGNS[source.operation], ha="center", va="center", size=13, bbox=circle)
        return x, y

    x, y = draw(root)
    axes.plot([x, x + 0.35], [y, y], color="black", linewidth=1.2)
    axes.text(x + 0.38, y, f"risk\n(bias {network.bias:.4g})", va="center")
    axes.set(xlim=(-0.05, x + 0.9), ylim=(min(0.4 - leaves, -0.7), 0.7))
    axes.set_axis_off()
    return figure


def evolution_history(
    history: pd.DataFrame, occurrences: pd.DataFrame, snps: list[Hashable]
) -> Figure:
    """Draw fitness, chromosome size, and the use of the chosen SNPs and of the rest."""
    figure, (fitness, size, chosen, others) = new_figure(2, 2, (9, 6))
    draw_history(history, fitness, size)
    for snp in snps[:NAMED_SNPS]:
        chosen.plot(occurrences[snp], label=label(snp, 20))
    if snps:
        chosen.legend(frameon=False)
    else:
        chosen.text(0.5, 0.5, "The network has no SNPs", ha="center", transform=chosen.transAxes)
    chosen.set(xlabel="Generation", ylabel="Uses of the network's SNPs", ylim=(0, None))
    others.plot(occurrences.sum(axis=1) - occurrences[snps].sum(axis=1), color=GREY)
    others.set(xlabel="Generation", ylabel="Uses of all other SNPs", ylim=(0, None))
    return figure
