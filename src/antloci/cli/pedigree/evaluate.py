"""`antloci pedigree evaluate`."""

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
    from antloci.data.pedigree import Pedigree
    from antloci.report.content import Report


@click.command("evaluate")
@pedigree_argument
@click.argument("animals", type=INPUT_FILE, required=False)
@click.option(
    "--ids",
    "--genotyped",
    type=INPUT_FILE,
    multiple=True,
    help="A further list of genotyped animals; may be repeated.",
)
@targets_option
@frequency_option
@loci_option
@analysis
@pedigree_input
def command(
    run: Run,
    ped: Pedigree,
    animals: Path | None,
    ids: tuple[Path, ...],
    targets: Path | None,
    frequency: float,
    loci: int | None,
) -> Report:
    """Measure what genotyping ANIMALS would reveal of PEDIGREE, on simulated loci.

    ANIMALS is a list of ids, such as the results.csv of select.
    """
    from antloci.data.pedigree import read_animals
    from antloci.pedigree.evaluation import evaluate_plan
    from antloci.report.pedigree import evaluation_report

    lists = [read_animals(path, ped).index for path in (animals, *ids) if path is not None]
    if not lists:
        raise click.UsageError("Give ANIMALS: a file that lists the animals to genotype.")
    genotyped, wanted = lists[0].append(lists[1:]), listed_animals(targets, ped)
    return evaluation_report(
        evaluate_plan(ped, genotyped, frequency, targets=wanted, loci=loci, **run.settings)
    )
