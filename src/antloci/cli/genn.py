"""`antloci genn`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from antloci.cli.analysis import INPUT_FILE, Run, analysis
from antloci.cli.case_control import CaseControl, case_control_input

if TYPE_CHECKING:
    from antloci.report.content import Report


@click.command("genn")
@click.option(
    "--method",
    type=click.Choice(["auto", "published", "random"]),
    default="auto",
    help="auto: seeded by a pair scan, tuned and pruned. published: evolution alone.",
)
@click.option("--population", type=int, help="Genomes on each island.  [default: by method]")
@click.option("--generations", type=int, help="Rounds of breeding.  [default: by method]")
@click.option("--islands", default=2, help="Populations that share their best.")
@click.option(
    "--selection",
    type=click.Choice(["tournament", "rank", "roulette", "uniform"]),
    default="tournament",
    help="How parents are chosen.",
)
@click.option(
    "--full-trees/--no-full-trees",
    default=None,
    help="Start from large networks only.  [default: unless the method is auto]",
)
@click.option("--folds", default=10, help="Parts of the cross-validation.")
@click.option(
    "--scan-triples/--no-scan-triples",
    default=None,
    help="Scan every triple of SNPs as well as every pair.  [default: if that is quick]",
)
@click.option("--balanced/--no-balanced", default=True, help="Count both classes equally.")
@click.option("--grammar", type=INPUT_FILE, help="A BNF grammar of networks to use instead.")
@analysis
@case_control_input
def command(run: Run, data: CaseControl, grammar: Path | None, **options: Any) -> Report:
    """Evolve a readable neural network that predicts case status from a few SNPs."""
    from antloci.data.table.files import read_text
    from antloci.epistasis.genn.validation import evolve_network
    from antloci.report.genn import genn_report

    text = None if grammar is None else read_text(grammar)
    result = evolve_network(**data.arguments, grammar=text, **options, **run.settings)
    (run.stage / "network.py").write_text(result.network.source, "utf-8")
    return genn_report(result)
