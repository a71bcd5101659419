"""`antloci qtl scan`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from antloci.cli.analysis import Run, analysis
from antloci.cli.qtl.options import cross_input, phenotype_names, scan_options

if TYPE_CHECKING:
    from antloci.data.cross import Cross
    from antloci.report.content import Report


@click.command("scan")
@click.option("--trait", multiple=True, required=True, help="A phenotype to map; repeatable.")
@click.option(
    "--method",
    type=click.Choice(["hk", "em"]),
    default="hk",
    help="Haley-Knott regression, or maximum likelihood.",
)
@click.option(
    "--model",
    type=click.Choice(["auto", "normal", "binary"]),
    default="auto",
    help="auto: binary if the trait has two values.",
)
@click.option("--step", default=1.0, help="The cM between tested positions; 0: markers only.")
@click.option("--interacting", multiple=True, help="A covariate that the QTL's effect varies with.")
@click.option(
    "--bootstraps", type=click.IntRange(0), default=0, help="Resamples for a bootstrap interval."
)
@analysis
@cross_input
@scan_options
def command(
    run: Run,
    cross: Cross,
    trait: tuple[str, ...],
    interacting: tuple[str, ...],
    alpha: float,
    bootstraps: int,
    **options: Any,
) -> Report:
    """Scan the genome of CROSS for one QTL at a time.

    CROSS is in R/qtl's csv, csvr or csvs format, or is an R/qtl2 control file.
    """
    from antloci.qtl import scan
    from antloci.report.qtl import scan_report

    traits, modifiers = phenotype_names(cross, trait), phenotype_names(cross, interacting)
    result = scan(cross, traits, interacting=modifiers or None, **options, **run.settings)
    return scan_report(result, cross, alpha, bootstraps, run.threads)
