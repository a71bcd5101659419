"""`antloci pedigree peel`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from antloci.cli.analysis import INPUT_FILE, Run, analysis
from antloci.cli.pedigree.inputs import (
    genotype_file,
    pedigree_argument,
    pedigree_input,
    x_option,
)

if TYPE_CHECKING:
    from antloci.data.pedigree import Pedigree
    from antloci.report.content import Report


def _number_or_path(
    context: click.Context, option: click.Parameter, text: str | None
) -> float | Path | None:
    try:
        return None if text is None else float(text)
    except ValueError:
        return Path(str(text))


@click.command("peel")
@pedigree_argument
@click.argument("calls", metavar="GENOTYPES", type=INPUT_FILE, required=False)
@click.option("--genotypes", type=INPUT_FILE, help="Another way to give GENOTYPES.")
@click.option("--map", type=INPUT_FILE, help="Chromosome and position.  [default: the genotypes']")
@click.option("--unlinked", is_flag=True, help="Peel each locus by itself, whatever the map.")
@click.option(
    "--frequency",
    callback=_number_or_path,
    help="In founders: a number, or a file with a row a locus.  [default: estimated]",
)
@click.option("--error-rate", default=1e-4, help="The chance that a call is wrong.")
@click.option(
    "--format",
    type=click.Choice(("csv", "vcf", "csv.gz", "vcf.gz")),
    default="csv",
    help="Of the file of dosages.",
)
@x_option
@click.option("--tolerance", type=float, help="The change that counts as converged.")
@click.option("--max-iterations", type=int, help="[default: 300; 60 along a map]")
@analysis
@pedigree_input
def command(
    run: Run,
    ped: Pedigree,
    calls: Path | None,
    genotypes: Path | None,
    map: Path | None,
    unlinked: bool,
    frequency: float | Path | None,
    error_rate: float,
    format: str,
    x_chromosome: str | None,
    tolerance: float | None,
    max_iterations: int | None,
) -> Report:
    """Infer the genotypes of every animal in PEDIGREE from GENOTYPES, and write the dosages."""
    from antloci.pedigree.loci import read_frequencies, read_map
    from antloci.pedigree.peeling import peel
    from antloci.report.pedigree import peel_report

    path = calls or genotypes
    if path is None or (calls and genotypes):
        raise click.UsageError("Give one file of GENOTYPES, after the pedigree.")
    places = None if map is None else read_map(map)
    if unlinked and places is not None:
        places["position"] = float("nan")
    result = peel(
        ped,
        genotype_file(run, path),
        read_frequencies(frequency) if isinstance(frequency, Path) else frequency,
        error_rate,
        False if unlinked and places is None else places,
        out=run.stage / f"dosages.{format}",
        x_chromosome=x_chromosome,
        tolerance=tolerance,
        max_iterations=max_iterations,
        threads=run.threads,
        progress=run.progress,
    )
    return peel_report(result)


for _option in command.params:
    if isinstance(_option, click.Option) and _option.name == "resume":
        _option.help = "Accepted for requeued jobs, but peeling always starts from the beginning."
