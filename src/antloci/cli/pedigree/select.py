"""`antloci pedigree select`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from antloci.cli.analysis import INPUT_FILE, Run, analysis
from antloci.cli.pedigree.inputs import (
    frequency_option,
    listed_animals,
    loci_option,
    pedigree_argument,
    pedigree_input,
    targets_option,
)

if TYPE_CHECKING:
    import pandas as pd

    from antloci.data.pedigree import Pedigree
    from antloci.report.content import Report

METHODS = ("variance", "alleles", "published", "a-inverse", "a-inverse-males", "random")


def _budget(context: click.Context, option: click.Parameter, text: str) -> float:
    if text.isdecimal():
        return int(text)
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        raise click.BadParameter("write a count such as 250, or a share such as 5%.") from None
    if text.endswith("%") and number > 100:
        raise click.BadParameter("a share cannot be over 100%.")
    return number / 100 if text.endswith("%") else number


def _costs(path: Path, ped: Pedigree) -> pd.Series:
    from antloci.core.errors import InputError
    from antloci.data.pedigree import read_animals
    from antloci.data.samples.join import find_column

    columns = read_animals(path, ped)
    name = find_column(columns, "cost", "costs", "price")
    if name is None and columns.shape[1] != 1:
        raise InputError(f"{path} needs a column of ids, and one that is called cost.")
    return (columns if name is None else columns[[name]]).iloc[:, 0]


@click.command("select")
@pedigree_argument
@click.option(
    "--budget",
    default="5%",
    callback=_budget,
    help="A count of animals or a share of them; with --costs, a sum of money.",
)
@click.option("--method", type=click.Choice(METHODS), default="variance", help="How to choose.")
@click.option("--candidates", type=INPUT_FILE, help="A list of the animals that can be sampled.")
@click.option("--genotyped", type=INPUT_FILE, help="A list of the animals genotyped already.")
@targets_option
@click.option("--costs", type=INPUT_FILE, help="A table of id and cost, for every candidate.")
@frequency_option
@click.option("--iterations", type=int, help="For the methods alleles and published.")
@loci_option
@click.option("--compare/--no-compare", default=True, help="Measure the plan beside simple rules.")
@analysis
@pedigree_input
def command(
    run: Run,
    ped: Pedigree,
    budget: float,
    method: str,
    candidates: Path | None,
    genotyped: Path | None,
    targets: Path | None,
    costs: Path | None,
    frequency: float,
    iterations: int | None,
    loci: int | None,
    compare: bool,
) -> Report:
    """Choose the animals of PEDIGREE whose genotypes tell most about the others'."""
    from antloci.pedigree.evaluation import compare_plans
    from antloci.pedigree.planning import plan_genotyping
    from antloci.report.pedigree import plan_report

    plan = plan_genotyping(
        ped,
        budget,
        method,
        listed_animals(candidates, ped),
        listed_animals(genotyped, ped),
        listed_animals(targets, ped),
        costs=None if costs is None else _costs(costs, ped),
        frequency=frequency,
        iterations=iterations,
        **run.settings,
    )
    return plan_report(
        plan, compare_plans(plan, frequency, loci=loci, **run.settings) if compare else None
    )
