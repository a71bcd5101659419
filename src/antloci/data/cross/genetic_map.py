"""The genetic map: markers, their chromosomes and their positions."""

import logging

import numpy as np
import pandas as pd

from antloci.core.checks import check_floats
from antloci.core.errors import InputError, counted
from antloci.core.types import IntArray

log = logging.getLogger(__name__)

LONGEST_CHROMOSOME = 10_000  # cM; real ones are under 1,000


def sorted_map(markers: object) -> tuple[pd.DataFrame, IntArray]:
    """Return the map sorted within chromosomes, which keep their order, and its rows' old places.

    Markers are named by the column ``marker``, or else by the index.
    """
    if not isinstance(markers, pd.DataFrame) or not {"chromosome", "position"} <= set(markers):
        raise InputError("The map must be a DataFrame with the columns chromosome and position.")
    if markers.empty or markers["chromosome"].isna().any():
        raise InputError("The map needs at least one marker, and a chromosome for each.")
    positions = check_floats("The map's positions", markers["position"], (len(markers),))
    names = _distinct([str(name) for name in markers.get("marker", markers.index)])
    if abs(positions[farthest := np.abs(positions).argmax()]) > LONGEST_CHROMOSOME:
        raise InputError(
            f"Marker {names[farthest]} is at {positions[farthest]:,.0f}, which looks like base "
            "pairs. Interval mapping needs a genetic map, with positions in centimorgans."
        )
    chromosomes = markers["chromosome"].astype(str).to_numpy(object)
    order = np.lexsort((positions, pd.factorize(chromosomes)[0]))
    frame = pd.DataFrame(
        {"chromosome": chromosomes[order], "position": positions[order]},
        index=pd.Index(np.array(names, object)[order], name="marker"),
    )
    return frame, order


def chromosome_spans(markers: pd.DataFrame) -> dict[str, slice]:
    """Return the rows of each chromosome of a sorted map."""
    codes, names = pd.factorize(markers["chromosome"])
    ends = np.cumsum(np.bincount(codes)).tolist()
    return {str(name): slice(*span) for name, *span in zip(names, [0, *ends], ends, strict=False)}


def find_x(chromosomes: list[str]) -> str | None:
    """Return the name of the X chromosome. Beside a chromosome IX, X is the numeral ten."""
    by_key = {name.upper().removeprefix("CHR").strip(" _"): name for name in chromosomes}
    return None if "IX" in by_key else by_key.get("X")


def _distinct(names: list[str]) -> list[str]:
    taken = set(names)
    if len(taken) == len(names):
        return names
    log.info("Numbered %s.", counted(len(names) - len(taken), "repeated marker name"))
    copies: dict[str, int] = {}
    distinct = []
    for name in names:
        new = name
        while name in copies and new in taken:
            copies[name] += 1
            new = f"{name}.{copies[name]}"
        copies.setdefault(name, 1)
        taken.add(new)
        distinct.append(new)
    return distinct
