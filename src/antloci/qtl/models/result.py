"""What the search for multi-QTL models returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from antloci.core.errors import counted, listing
from antloci.core.results import Result
from antloci.qtl.models import plots
from antloci.qtl.models.terms import term_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ModelsResult(Result):
    """The best model of each size, and the one that was chosen.

    Attributes
    ----------
    table
        A row for each `size` from 0 up. `r2` and `lod` compare the model with one that has only
        the covariates. `terms` is a tuple of marker names and pairs of names. Each row is the best
        fit of its size, but for one case: the chosen model takes its row from a better fit that
        costs more in penalties, such as one with a chance pair.
    best
        The chosen row. Write ``best["size"]``: pandas has its own meaning for ``.size``.
    effects
        The chosen model in detail, as `fit_model` gives it. `support` is the share of the repeats
        whose model of that size has the term or, in a cross, a like one within 10 cM. For "auto" in
        a cross, `centre` is the median, in cM, of the posterior over a marker's QTL's position.
    effects_by_size
        Every model's effects: `size`, `term`, `kind` and `effect`.
    inclusion
        Markers by sizes: the share of the repeats whose model holds the marker.
    history
        Generations by sizes: the best R2 so far.
    map
        The markers' chromosomes and positions; None for a marker matrix.
    penalty, pair_penalty
        The LOD that a marker and a pair had to add; NaN where there was none. Under selective
        genotyping, markers that were typed only in the extremes had to add more.
    repeats
        The number of bootstraps, or of restarts for "published".
    converged
        Whether the search ended because it found nothing better. "published" never does.
    """

    best: pd.Series[Any]
    effects: pd.DataFrame
    effects_by_size: pd.DataFrame
    inclusion: pd.DataFrame
    history: pd.DataFrame
    map: pd.DataFrame | None
    method: str
    penalty: float
    pair_penalty: float
    alpha: float
    permutations: int
    repeats: int
    evaluations: int
    converged: bool
    seed: int

    def summary(self) -> str:
        size, published = self.best["size"], self.method == "published"
        if size:
            sentences = [
                f"The {'knee of the front is at' if published else 'chosen model has'} "
                f"{counted(size, 'term')} ({listing(map(term_text, self.best['terms']), 12)}) and "
                f"explains {self.best['r2']:.1%} of the variance (LOD {self.best['lod']:.1f})."
            ]
        else:
            sentences = ["No QTL was found: no model gains more than its penalty."]
        if published:
            sentences.append("The knee rule is no test: it also chooses terms for pure noise.")
        elif not self.converged:
            sentences.append("The search was still improving when it reached its limit.")
        if not published and size == len(self.table) - 1 and size < len(self.inclusion):
            sentences.append(
                "That is the largest size that was tried: a higher max_terms may find more."
            )
        return " ".join(sentences)

    def plot(self) -> Figure:
        """Draw the front: the fit of the best model of each size."""
        return plots.plot_front(self.table, self.best["size"])

    def plot_markers(self) -> Figure:
        """Draw the markers of the model of each size along the genome, over their inclusion."""
        return plots.plot_markers(self.table, self.best["size"], self.inclusion, self.map)

    def plot_effects(self) -> Figure:
        """Draw the chosen model's effects, with two standard errors on either side."""
        return plots.plot_effects(self.effects)

    def plot_convergence(self) -> Figure:
        """Draw the best R2 of each size by generation."""
        return plots.plot_convergence(self.history, self.best["size"])
