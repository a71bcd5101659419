"""The input options that the case-control commands share."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from antloci.cli.analysis import INPUT_FILE, Run

if TYPE_CHECKING:
    from antloci.data.genotypes import Genotypes
    from antloci.report.content import Report

READING_OPTIONS = ("phenotypes", "status", "min_maf", "max_missing", "region", "snps_in_rows")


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


def _split(values: tuple[str, ...]) -> tuple[list[str], list[Path]]:
    """Return the column names and the files among an option's values."""
    files = [value for value in values if os.path.isfile(value)]  # noqa: PTH113
    names = [name.strip() for value in values if value not in files for name in value.split(",")]
    return list(filter(None, names)), list(map(Path, files))


def case_control_input(analyse: Callable[..., Report]) -> Callable[..., Report]:
    """Give ``analyse(run, data: CaseControl, **options)`` its input. Goes below `analysis`."""

    @click.argument("genotypes", type=click.Path(path_type=Path))
    @click.option("--status", metavar="COLUMN", help="The case status.  [default: found by name]")
    @click.option(
        "--phenotypes", type=INPUT_FILE, multiple=True, help="A file of columns to join by id."
    )
    @click.option(
        "--strata", multiple=True, metavar="COLUMNS|FILE", help="Groups that are tested apart."
    )
    @click.option(
        "--covariates",
        multiple=True,
        metavar="COLUMNS|FILE",
        help="What to adjust for: age,sex or a file such as plink.eigenvec.",
    )
    @click.option("--min-maf", default=0.0, help="Leave out SNPs whose minor allele is rarer.")
    @click.option("--max-missing", default=1.0, help="Leave out SNPs with a larger share missing.")
    @click.option("--region", multiple=True, help="Keep a chromosome, or 20:1000000-1500000.")
    @click.option(
        "--snps-in-rows/--snps-in-columns",
        default=None,
        help="Which way round a table is.  [default: found from its names]",
    )
    @click.option("--sample-columns", multiple=True, metavar="COLUMNS", help="These are not SNPs.")
    @click.option("--snp-columns", multiple=True, metavar="COLUMNS", help="These are SNPs.")
    @functools.wraps(analyse)
    def read(run: Run, genotypes: Path, **options: Any) -> Report:
        from antloci.data.genotype_files import read_genotypes
        from antloci.data.samples.files import with_sample_file

        reading = {name: options.pop(name) for name in READING_OPTIONS}
        strata, covariates = _split(options.pop("strata")), _split(options.pop("covariates"))
        data = read_genotypes(
            genotypes,
            sample_columns=[*_split(options.pop("sample_columns"))[0], *strata[0], *covariates[0]],
            snp_columns=_split(options.pop("snp_columns"))[0],
            **reading,
        )
        for role, (names, files) in (("strata", strata), ("covariates", covariates)):
            for file in files:
                data, added = with_sample_file(data, file, role)
                names += added
        # A prefix is no file, so it has no checksum.
        run.inputs[:] = [path for path in run.inputs if path != genotypes]
        run.inputs.extend(path for path in data.sources if path not in run.inputs)
        return analyse(
            run, CaseControl(data, "status", strata[0] or None, covariates[0] or None), **options
        )

    return read
