"""The inputs that the pedigree commands share."""

from __future__ import annotations

import functools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from antloci.cli.analysis import INPUT_FILE, Run

if TYPE_CHECKING:
    import pandas as pd

    from antloci.data.genotypes import Genotypes
    from antloci.data.pedigree import Pedigree
    from antloci.report.content import Report

pedigree_argument = click.argument("pedigree", type=INPUT_FILE)
targets_option = click.option(
    "--targets", type=INPUT_FILE, help="A list of the animals that matter.  [default: all]"
)
frequency_option = click.option(
    "--frequency", default=0.3, help="The allele frequency of the simulated loci."
)
loci_option = click.option(
    "--loci", type=int, help="Loci to simulate.  [default: by the pedigree's size]"
)
x_option = click.option("--x-chromosome", help="The chromosome that follows sex, if not X or Z.")


def pedigree_input(analyse: Callable[..., Report]) -> Callable[..., Report]:
    """Give ``analyse(run, ped, **options)`` its `pedigree_argument`. Goes below `analysis`."""

    @click.option("--repair", is_flag=True, help="Cut the links of loops and of repeated ids.")
    @click.option(
        "--columns", nargs=3, metavar="ID SIRE DAM", help="Their headings, if not the usual ones."
    )
    @functools.wraps(analyse)
    def read(
        run: Run, pedigree: Path, repair: bool, columns: tuple[str, ...] | None, **options: Any
    ) -> Report:
        from antloci.data.pedigree import read_pedigree

        return analyse(run, read_pedigree(pedigree, repair, columns=columns), **options)

    return read


def listed_animals(path: Path | None, ped: Pedigree) -> pd.Index | None:
    from antloci.data.pedigree import read_animals

    return None if path is None else read_animals(path, ped).index


def genotype_file(run: Run, path: Path) -> Genotypes:
    from antloci.data.genotype_files import read_genotypes

    genotypes = read_genotypes(path)
    run.inputs.extend(genotypes.sources)
    return genotypes
