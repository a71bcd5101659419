"""Pictures of scans."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from antloci._kernels.base import Context
from antloci.core.plotting import BLUE, COLOURS, GREY, RED, label, new_figure
from antloci.core.seeds import stream
from antloci.data.cross.x_chromosome import MALE, UNKNOWN, X_GENOTYPES

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from antloci.qtl.genome import Chromosome
    from antloci.qtl.pairs import PairScanResult
    from antloci.qtl.scan_result import ScanResult, TraitScan

MOST_CURVES, MOST_EFFECTS, MOST_TICKS, MOST_PIXELS = 6, 6, 40, 700


def plot_lods(result: ScanResult, alpha: float) -> Figure:
    figure, (axes,) = new_figure()
    chromosomes, spans = result.genome.chromosomes, result.genome.spans()
    lengths = np.array([np.ptp(chromosome.positions) for chromosome in chromosomes])
    gap = max(lengths.mean() / 5, 1)
    starts = np.cumsum(lengths + gap) - lengths - gap
    if len(chromosomes) == 1:
        starts[0] = chromosomes[0].positions[0]
    places = np.concatenate(
        [c.positions - c.positions[0] + start for c, start in zip(chromosomes, starts, strict=True)]
    )
    breaks = [span.stop for span in spans.values()]
    shown = sorted(result.scans.values(), key=lambda scan: -scan.lod.max())[:MOST_CURVES]
    for scan, colour in zip(shown, COLOURS, strict=False):
        curve = np.insert(places, breaks, np.nan), np.insert(scan.lod, breaks, np.nan)
        lone = [span.start for span in spans.values() if span.stop - span.start == 1]
        axes.plot(*curve, color=colour, lw=1.2, label=label(scan.name))
        axes.plot(places[lone], scan.lod[lone], ".", color=colour)
        if result.permutations:
            limits = {is_x: null.threshold(alpha) for is_x, null in scan.nulls.items()}
            levels = np.array([limits[chromosome.is_x] for chromosome in chromosomes])
            ends = np.column_stack([starts - gap / 2, starts + lengths + gap / 2]).ravel()
            shade = RED if len(shown) == 1 else colour
            axes.plot(ends, levels.repeat(2), color=shade, linestyle="--", lw=0.9)
    if len(chromosomes) == 1:
        axes.set_xlabel(f"Position on chromosome {label(chromosomes[0].name)} (cM)")
    else:
        axes.set_xticks(*_ticks(starts + lengths / 2, list(spans)), fontsize=8)
        axes.set_xlabel("Chromosome")
    if len(shown) > 1:
        axes.legend(frameon=False, fontsize=8)
    axes.set(ylabel="LOD", ylim=(0, None), xmargin=0.01)
    return figure


def plot_effects(result: ScanResult, alpha: float) -> Figure:
    peaks = result.significant(alpha)[:MOST_EFFECTS] if result.permutations else []
    peaks = peaks or result.significant(1)[:1]
    columns = min(len(peaks), 3)
    rows = math.ceil(len(peaks) / columns)
    figure, panels = new_figure(rows, columns, (1.2 + 2.1 * columns, 2.8 * rows))
    for axes, (scan, chromosome, _) in zip(panels, peaks, strict=False):
        _draw_genotypes(axes, result, scan, chromosome)
    for axes in panels[len(peaks) :]:
        axes.set_visible(False)
    return figure


def _draw_genotypes(
    axes: Axes, result: ScanResult, scan: TraitScan, chromosome: Chromosome
) -> None:
    genome = result.genome
    top = scan.lod[genome.spans()[chromosome.name]].argmax()
    states = genome.probabilities([chromosome], Context(), scan.rows)[top].argmax(axis=0)
    codes = np.array(genome.kind.genotypes)[states]
    if chromosome.sex_linked:
        groups = genome.x_groups[scan.rows]
        codes = np.select(
            [groups == MALE, groups == UNKNOWN], [3 + states, 5], X_GENOTYPES[groups, states]
        )
    first, second = genome.alleles
    names = np.array([first * 2, first + second, second * 2, f"{first}Y", f"{second}Y", "?"])
    seen, places = np.unique(codes, return_inverse=True)
    jitter = stream(0).uniform(-0.2, 0.2, len(places))
    axes.scatter(places + jitter, scan.values, s=5, color=GREY, alpha=0.5, linewidths=0)
    by_genotype = pd.Series(scan.values).groupby(places)
    errors = 2 * by_genotype.sem().fillna(0)
    axes.errorbar(
        range(len(seen)), by_genotype.mean(), errors, fmt="o", color=BLUE, capsize=4, ms=4
    )
    axes.set_xticks(range(len(seen)), [label(name) for name in names[seen]])
    where = f"Chromosome {label(chromosome.name, 10)}, {chromosome.positions[top]:.1f} cM"
    axes.set_title(where, fontsize=9)
    axes.set_ylabel(label(scan.name, 25))


def plot_pairs(result: PairScanResult) -> Figure:
    figure, (axes,) = new_figure(size=(7.5, 5.8))
    size = len(result.full)
    # A pixel shows the highest LOD within it, so that no peak is averaged away.
    edges = np.arange(0, size, math.ceil(size / MOST_PIXELS))
    above = np.tri(len(edges), k=-1, dtype=bool)
    for lods, hidden, colours, name in (
        (result.interaction, ~above, "Oranges", "Interaction LOD (above the diagonal)"),
        (result.full, above, "Blues", "Full LOD (below the diagonal)"),
    ):
        pixels = np.maximum.reduceat(np.maximum.reduceat(lods, edges, 0), edges, 1)
        masked = np.ma.masked_array(pixels, hidden)
        image = axes.imshow(
            masked, colours, vmin=0, origin="lower", extent=(0, size, 0, size), interpolation="none"
        )
        figure.colorbar(image, ax=axes, label=name, shrink=0.7, pad=0.01)
    codes, names = pd.factorize(result.positions["chromosome"])
    ends = np.cumsum(sizes := np.bincount(codes))
    if len(names) <= MOST_TICKS:
        axes.vlines(ends[:-1], 0, size, "white", lw=0.5)
        axes.hlines(ends[:-1], 0, size, "white", lw=0.5)
    axes.set_xticks(*_ticks(ends - sizes / 2, list(names)), fontsize=6)
    axes.set_yticks(*_ticks(ends - sizes / 2, list(names)), fontsize=6)
    axes.set(xlabel="Chromosome", ylabel="Chromosome")
    return figure


def _ticks(places: np.ndarray, names: list[str]) -> tuple[np.ndarray, list[str]]:
    every = math.ceil(len(names) / MOST_TICKS)
    return places[::every], [label(name, 8) for name in names[::every]]
