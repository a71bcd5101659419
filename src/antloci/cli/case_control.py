"""The input options that the case-control commands share."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from antloci.cli.analysis import INPUT_FILE, Run

if TYPE_CHECKING:
    from antloci.data.genotypes import Genotypes
    from antloci.report.content import Report


@dataclass(frozen=True)
class CaseControl:
    """Genotypes, and the names of the sample columns that play each part."""

    genotypes: Genotypes
    status: str
    strata: list[str] | None
    covariates: list[str] | None

    @property
    def arguments(self) -> dict[str, Any]:
        """The keyword arguments that the case-control functions share."""
        return dict(vars(self))


def case_control_input(analyse: Callable[..., Report]) -> Callable[..., Report]:
    """Give ``analyse(run, data: CaseControl, **options)`` its input. Goes below `analysis`."""

    @click.argument("genotypes", type=INPUT_FILE)
    @click.option("--status", default="status", help="The column of case status.")
    @click.option("--strata", multiple=True, help="A column whose groups are tested apart.")
    @click.option("--covariates", multiple=True, help="A column to adjust for.")
    @functools.wraps(analyse)
    def read(
        run: Run,
        genotypes: Path,
        status: str,
        strata: tuple[str, ...],
        covariates: tuple[str, ...],
        **options: Any,
    ) -> Report:
        from antloci.data.genotype_files import read_genotypes

        data = read_genotypes(genotypes)
        run.inputs.extend(data.sources)
        inputs = CaseControl(data, status, list(strata) or None, list(covariates) or None)
        return analyse(run, inputs, **options)

    return read
