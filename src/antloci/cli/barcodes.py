"""`antloci barcodes`."""

from collections.abc import Hashable
from pathlib import Path
from typing import Any

import click

from antloci.cli.analysis import INPUT_FILE, Run, analysis
from antloci.cli.associate import ancestry_option
from antloci.cli.case_control import CaseControl, case_control_input
from antloci.core.errors import InputError
from antloci.report.content import Report


def _weights(choices: tuple[str, ...]) -> dict[Hashable, float] | None:
    pairs = [pair.rpartition("=") for choice in choices for pair in choice.split(",")]
    try:
        return {snp.strip(): float(weight) for snp, _, weight in pairs} or None
    except ValueError:
        raise InputError("--prior takes SNP=WEIGHT, such as rs123=5,rs456=2.") from None


@click.command("barcodes")
@click.option("--max-length", default=6, help="The most SNPs in a barcode.")
@click.option(
    "--method",
    type=click.Choice(["auto", "exhaustive", "ants", "published", "iga"]),
    default="auto",
    help="auto tries every barcode that fits --evaluations, and sends ants for longer ones.",
)
@click.option("--permutations", default=0, help="Adjust p-values by permutation, not Bonferroni.")
@click.option("--top", default=10, help="The most barcodes to list.")
@click.option("--alpha", default=0.05, help="End the list at an adjusted p-value above this.")
@click.option(
    "--min-case-frequency",
    type=float,
    help="A barcode must be in more than this share of cases.  [default: 0.01]",
)
@click.option(
    "--max-control-frequency",
    type=float,
    help="And in less than this share of controls.  [default: 0.01 if published, else no limit]",
)
@click.option("--prior", multiple=True, metavar="SNP=WEIGHT", help="Draw ants to known SNPs.")
@click.option("--evaluations", default=1e8, help="The most barcodes to try before ants take over.")
@click.option("--apply-to", type=INPUT_FILE, help="Genotypes of new samples, to list carriers of.")
@ancestry_option
@analysis
@case_control_input
def command(
    run: Run, data: CaseControl, prior: tuple[str, ...], apply_to: Path | None, **options: Any
) -> Report:
    """Find combinations of genotypes in GENOTYPES that carry a high risk."""
    from antloci.data.genotype_files import read_genotypes
    from antloci.epistasis import find_barcodes
    from antloci.report.barcodes import barcode_report

    new_samples = None if apply_to is None else read_genotypes(apply_to)
    if new_samples is not None:
        run.inputs.extend(path for path in new_samples.sources if path not in run.inputs)
    options["ancestry"] = options["ancestry"] is not False
    result = find_barcodes(**data.arguments, prior=_weights(prior), **options, **run.settings)
    return barcode_report(result, data.genotypes, new_samples)
