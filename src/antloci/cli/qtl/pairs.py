"""`antloci qtl pairs`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from antloci.cli.analysis import Run, analysis
from antloci.cli.qtl.options import cross_input, scan_options

if TYPE_CHECKING:
    from antloci.data.cross import Cross
    from antloci.report.content import Report


@click.command("pairs")
@click.option("--trait", required=True, help="The phenotype to map.")
@click.option("--step", default=2.0, help="The cM between tested positions; 0: the markers.")
@analysis
@cross_input
@scan_options
def command(run: Run, cross: Cross, alpha: float, **options: Any) -> Report:
    """Fit two QTL, with and without their interaction, at all pairs of positions of CROSS."""
    from antloci.qtl import scan_pairs
    from antloci.report.qtl import pairs_report

    return pairs_report(scan_pairs(cross, **options, **run.settings), cross, alpha)
