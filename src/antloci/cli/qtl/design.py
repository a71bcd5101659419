"""`antloci qtl design`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from antloci.cli.analysis import Run, analysis
from antloci.cli.qtl.options import KIND

if TYPE_CHECKING:
    from antloci.report.content import Report


@click.command("design")
@click.option(
    "--variance-explained", type=float, required=True, help="The QTL's share, such as 0.05."
)
@click.option("--kind", type=KIND, default="f2", help="The kind of cross.")
@click.option("--chromosomes", default=20, help="The number of chromosomes.")
@click.option("--length", default=100.0, help="Their mean length in cM.")
@click.option(
    "--spacing",
    type=float,
    multiple=True,
    default=(5, 10, 20),
    help="The cM between markers; repeatable.",
)
@click.option("--power", default=0.9, help="The chance of finding the QTL that is wanted.")
@click.option("--alpha", default=0.05, help="The genome-wide error rate.")
@click.option("--dominance-ratio", default=0.0, help="Dominance over additive effect, in an F2.")
@click.option("--step", default=1.0, help="The cM between tested positions; 0: markers only.")
@click.option("--replicates", default=1000, help="Simulated crosses behind each answer.")
@analysis
def command(run: Run, **options: Any) -> Report:
    """Find how many individuals, at what marker spacing, give the power to find a QTL."""
    from antloci.qtl import plan_experiment
    from antloci.report.qtl import plan_report

    return plan_report(plan_experiment(**options, **run.settings))
