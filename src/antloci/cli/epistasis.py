"""`antloci epistasis`."""

from typing import Any

import click

from antloci.cli.analysis import Run, analysis
from antloci.cli.case_control import CaseControl, case_control_input
from antloci.report.content import Report


@click.command("epistasis")
@click.option("--order", default=2, help="SNPs in a set, from 2 to 5.")
@click.option(
    "--test",
    type=click.Choice(["interaction", "joint"]),
    default="interaction",
    help="Test a set against its lower-order effects, or against no effect.",
)
@click.option(
    "--method",
    type=click.Choice(["auto", "exhaustive", "ants"]),
    default="auto",
    help="auto scans all pairs, and larger sets if they fit --evaluations.",
)
@click.option("--top", default=100, help="The most rows to list.")
@click.option("--permutations", default=0, help="Adjust p-values by permutation, not Bonferroni.")
@click.option("--evaluations", default=1e9, help="The most sets to test before ants take over.")
@click.option(
    "--ld",
    type=click.Choice(["auto", "ignore"]),
    default="auto",
    help="auto lists linked SNPs apart, and gives one row a signal.",
)
@analysis
@case_control_input
def command(run: Run, data: CaseControl, **options: Any) -> Report:
    """Find the sets of SNPs in GENOTYPES that act together on case status."""
    from antloci.epistasis import find_interactions
    from antloci.report.interactions import interaction_report

    return interaction_report(find_interactions(**data.arguments, **options, **run.settings))
