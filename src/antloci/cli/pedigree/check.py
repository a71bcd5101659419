"""`antloci pedigree check`."""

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


@click.command("check")
@pedigree_argument
@click.option("--genotypes", type=INPUT_FILE, help="Also list calls that break Mendel's rules.")
@x_option
@analysis
@pedigree_input
def command(run: Run, ped: Pedigree, genotypes: Path | None, x_chromosome: str | None) -> Report:
    """List faults in PEDIGREE, and write it sorted, with each animal's inbreeding."""
    from antloci.pedigree.deduction import mendelian_conflicts
    from antloci.report.pedigree import check_report

    conflicts = None
    if genotypes is not None:
        conflicts = mendelian_conflicts(
            ped,
            genotype_file(run, genotypes),
            x_chromosome=x_chromosome,
            threads=run.threads,
            progress=run.progress,
        )
    return check_report(ped, ped.inbreeding(threads=run.threads, progress=run.progress), conflicts)
