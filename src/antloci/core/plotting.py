"""The look that all plots share. matplotlib is imported only when something is drawn."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
)
GREY = "#8A8A8A"
COLOURS = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY)


def new_figure(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (7.5, 3.6)
) -> tuple[Figure, list[Axes]]:
    """Return a figure and its axes, row by row. pyplot can show it if pyplot is in use."""
    from matplotlib.figure import Figure

    make = getattr(sys.modules.get("matplotlib.pyplot"), "figure", Figure)
    figure: Figure = make(figsize=size, layout="constrained")
    panels: list[Axes] = list(figure.subplots(rows, columns, squeeze=False).flat)
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.set_prop_cycle(color=COLOURS)
    return figure, panels


def label(name: object, width: int = 40) -> str:
    """Make a user's name safe to draw: never mathematics, never hidden, never endless."""
    text = str(name)
    text = text if len(text) <= width else text[: width - 1] + "…"
    # A legend skips labels that begin with an underscore.
    return (" " if text.startswith("_") else "") + text.replace("$", r"\$")
