"""Pictures of pedigrees, plans and inferred genotypes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from antloci.core.plotting import BLUE, GREY, new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SHARES = np.linspace(0, 1, 51)
MEASURES = {
    "dosage_r2": ("Dosage r² in the ungenotyped", 1),
    "akp": ("Alleles known for certain (AKP)", 100),
    "akg": ("Alleles known after sampling (AKG)", 100),
    "aptg": ("Chance of the true genotype (APTG)", 1),
}


def animal_groups(calls: pd.Series, n_loci: int) -> dict[str, pd.Series]:
    """Tell the animals whose genotypes were mostly inferred."""
    return {
        "with no calls": calls == 0,
        "called at under half of the loci": (calls > 0) & (2 * calls < n_loci),
    }


def histogram(shares: pd.Series, title: str) -> Figure:
    figure, (axes,) = new_figure()
    axes.stairs(np.histogram(shares, SHARES)[0], SHARES, fill=True)
    axes.set(xlabel=title, ylabel="Animals")
    return figure


def reliabilities(table: pd.DataFrame, n_loci: int) -> Figure:
    figure, (axes,) = new_figure()
    groups = animal_groups(table["calls"], n_loci)
    shown = {words: group for words, group in groups.items() if group.any()}
    for words, group in (shown or {"with calls": table["calls"] > 0}).items():
        counts = np.histogram(table["reliability"][group], SHARES)[0]
        axes.stairs(counts, SHARES, fill=True, alpha=0.7, label=f"Animals {words}")
    axes.set(xlabel="Reliability", ylabel="Animals")
    axes.legend(frameon=False)
    return figure


def _budget_label(has_costs: bool) -> str:
    return "Money spent" if has_costs else "Animals genotyped"


def gains(table: pd.DataFrame, measure: str, has_costs: bool) -> Figure:
    figure, (total, each) = new_figure(columns=2)
    spent, marker = table["spent"].to_numpy(), "o" if len(table) < 30 else ""
    total.plot(spent, 100 * table["cumulative"], marker=marker)
    total.set(xlabel=_budget_label(has_costs), ylabel=f"{measure.capitalize()} (%)")
    costs = np.diff(spent, prepend=0)
    each.plot(spent[costs > 0], (100 * table["gain"])[costs > 0] / costs[costs > 0], marker=marker)
    unit = "unit spent" if has_costs else "animal"
    each.set(xlabel=_budget_label(has_costs), ylabel=f"Gain for each {unit} (points)")
    each.set_ylim(bottom=0)
    return figure


def comparison(table: pd.DataFrame, has_costs: bool) -> Figure:
    figure, panels = new_figure(columns=2)
    for axes, measure in zip(panels, ("dosage_r2", "akp"), strict=True):
        for method, rows in table.groupby("method", sort=False):
            is_plan = method == table["method"].iloc[0]
            style = {"linewidth": 2.2, "zorder": 3} if is_plan else {"linewidth": 1}
            axes.plot(rows["budget"], rows[measure], "o-", markersize=3, label=str(method), **style)
        axes.set(
            xlabel=_budget_label(has_costs),
            ylabel=MEASURES[measure][0] + ", %" * (measure == "akp"),
        )
        axes.set_xlim(left=0)
        axes.set_ylim(bottom=0)
    panels[0].legend(frameon=False)
    return figure


def measures(table: pd.DataFrame) -> Figure:
    figure, (axes,) = new_figure(size=(7.5, 2.4))
    titles, scales = zip(*MEASURES.values(), strict=True)
    rows = table.loc[list(MEASURES)].fillna(0).div(list(scales), axis=0)
    axes.barh(titles, rows["value"], xerr=2 * rows["standard_error"], color=BLUE, height=0.6)
    axes.set(xlim=(0, 1), xlabel="Share")
    axes.invert_yaxis()
    return figure


def generations(table: pd.DataFrame) -> Figure:
    """Draw the size and the mean inbreeding of each generation."""
    figure, (sizes, inbreeding) = new_figure(columns=2)
    groups = table.groupby("generation")["inbreeding"]
    sizes.stairs(groups.size(), np.arange(groups.ngroups + 1) - 0.5, fill=True, color=GREY)
    sizes.set(xlabel="Generation", ylabel="Animals")
    inbreeding.plot(groups.mean(), marker="o" if groups.ngroups < 40 else "")
    inbreeding.set(xlabel="Generation", ylabel="Mean inbreeding")
    for axes in (sizes, inbreeding):
        axes.locator_params(axis="x", integer=True)
    return figure
