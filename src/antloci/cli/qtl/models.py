"""`antloci qtl models`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from antloci.cli.analysis import Run, analysis
from antloci.cli.qtl.options import cross_input

if TYPE_CHECKING:
    from antloci.data.cross import Cross
    from antloci.report.content import Report


@click.command("models")
@click.option("--trait", required=True, help="The phenotype to explain.")
@click.option("--epistasis", is_flag=True, help="Also consider pairs of markers.")
@click.option("--max-terms", default=12, help="The size of the largest model.")
@click.option(
    "--method",
    type=click.Choice(["auto", "published"]),
    default="auto",
    help="auto adds local search and a calibrated penalty to the paper's algorithm.",
)
@click.option(
    "--dominance/--no-dominance",
    default=None,
    help="Give markers a dominance effect.  [default: in an F2]",
)
@click.option("--alpha", default=0.05, help="The chance that a trait without QTL gets a term.")
@click.option(
    "--permutations",
    type=int,
    help="Permutations for the penalty.  [default: 1000, or fewer for millions of pairs]",
)
@click.option(
    "--strata", default="auto", help="Permute within this phenotype's groups; or auto, or none."
)
@click.option(
    "--penalty",
    type=float,
    multiple=True,
    help="The LOD that a term must add, in place of permutations; a second one is for pairs.",
)
@click.option("--bootstraps", default=100, help="Resamples, to see how often each marker enters.")
@click.option("--restarts", default=10, help="Runs of the published search.")
@analysis
@cross_input
def command(
    run: Run, cross: Cross, trait: str, strata: str, penalty: tuple[float, ...], **options: Any
) -> Report:
    """Find the best model of each size for a trait in CROSS, and choose among them."""
    from antloci.qtl.models import search_models
    from antloci.report.qtl_models import models_report

    if len(penalty) > 2:
        raise click.UsageError("Give --penalty at most twice: for markers, then for pairs.")
    result = search_models(
        cross,
        trait,
        strata=None if strata == "none" else strata,
        penalty=(penalty[0], penalty[-1]) if penalty else None,
        **options,
        **run.settings,
    )
    return models_report(result, trait)
