"""The input options that the QTL commands share."""

from __future__ import annotations

import functools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from antloci.cli.analysis import INPUT_FILE, Run

if TYPE_CHECKING:
    from antloci.data.cross import Cross
    from antloci.report.content import Report

KIND = click.Choice(["backcross", "f2", "ril-self", "ril-sib", "dh"], case_sensitive=False)
LEVEL = click.FloatRange(0, 1, min_open=True, max_open=True)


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
        return analyse(run, data, covariates=phenotype_names(data, covariates) or None, **options)

    return read


def scan_options(analyse: Callable[..., Report]) -> Callable[..., Report]:
    """Add the options that the scans of one QTL and of pairs share. Goes below `cross_input`."""

    @click.option("--permutations", default=1000, help="Permutations for the thresholds.")
    @click.option("--alpha", type=LEVEL, default=0.05, help="The genome-wide error rate.")
    @click.option(
        "--strata",
        default="auto",
        help="A phenotype to permute within; auto: by the number of typed markers; or none.",
    )
    @click.option("--chromosomes", help="Those to scan, with commas between.  [default: all]")
    @click.option("--map-function", type=click.Choice(["haldane", "kosambi"]), default="haldane")
    @functools.wraps(analyse)
    def convert(*inputs: Any, strata: str, chromosomes: str | None, **options: Any) -> Report:
        return analyse(
            *inputs,
            strata=None if strata.lower() == "none" else strata,
            chromosomes=chromosomes and [name.strip() for name in chromosomes.split(",")],
            **options,
        )

    return convert


def phenotype_names(cross: Cross, given: tuple[str, ...]) -> list[str]:
    """Return the names from a repeatable option, each use of which may list several."""
    lists = ([text] if text in cross.phenotypes else text.split(",") for text in given)
    return [name.strip() for names in lists for name in names]
