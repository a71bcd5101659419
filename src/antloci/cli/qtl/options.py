"""The input options that the QTL commands share."""

from __future__ import annotations

import functools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from antloci.cli.analysis import INPUT_FILE, Run

if TYPE_CHECKING:
    from antloci.report.content import Report

KIND = click.Choice(["backcross", "f2", "ril-self", "ril-sib", "dh"], case_sensitive=False)


def cross_input(analyse: Callable[..., Report]) -> Callable[..., Report]:
    """Give ``analyse(run, cross, covariates=..., **options)`` its input. Goes below `analysis`."""

    @click.argument("cross", type=INPUT_FILE)
    @click.option("--kind", type=KIND, help="The kind of cross.  [default: from the codes]")
    @click.option("--phenotypes", type=INPUT_FILE, help="Phenotypes, if in a file of their own.")
    @click.option("--genotypes", help="Unusual codes of AA, AB and BB, with commas between.")
    @click.option("--covariates", multiple=True, help="A phenotype to adjust for; repeatable.")
    @click.option("--error-rate", default=1e-4, help="The chance that a genotype call is wrong.")
    @functools.wraps(analyse)
    def read(
        run: Run,
        cross: Path,
        kind: str | None,
        phenotypes: Path | None,
        genotypes: str | None,
        covariates: tuple[str, ...],
        **options: Any,
    ) -> Report:
        from antloci.data.cross import read_cross

        codes = genotypes.split(",") if genotypes else None
        data = read_cross(cross, kind, phenotypes=phenotypes, genotypes=codes)
        run.inputs.extend(data.sources)
        return analyse(run, data, covariates=list(covariates) or None, **options)

    return read
