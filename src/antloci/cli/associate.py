"""`antloci associate`."""

from typing import Any

import click
from click.core import ParameterSource

from antloci.cli.analysis import Run, analysis
from antloci.cli.case_control import CaseControl, case_control_input
from antloci.core.errors import InputError
from antloci.report.content import Report

# None means yes, and matches a checkpoint that does not record this option.
ancestry_option = click.option(
    "--ancestry/--no-ancestry",
    default=None,
    help="Adjust for populations and families that inflate the tests.  [default: yes]",
)
COLONY = ("method", "size", "coding", "allele", "evaluations", "permutations")
# For each method: the library's function, and the options that it takes.
METHODS = {
    "auto": ("colony_association", COLONY),
    "published": ("colony_association", COLONY),
    "single-marker": ("single_marker", ("coding", "allele", "permutations")),
    "sliding-window": ("sliding_window", ("width", "step", "permutations")),
}


def _allele(choices: tuple[str, ...]) -> str | dict[str, str]:
    """Return one rule for all SNPs, or the letters given as SNP=LETTER."""
    if len(choices) == 1 and "=" not in choices[0]:
        return choices[0]
    pairs = [pair.rpartition("=") for choice in choices for pair in choice.split(",")]
    if not all(snp and letter for snp, _, letter in pairs):
        raise InputError("--allele takes one of counted, other, minor and major, or SNP=LETTER.")
    return {snp.strip(): letter.strip() for snp, _, letter in pairs}


@click.command("associate")
@click.option(
    "--method",
    type=click.Choice(list(METHODS)),
    default="auto",
    help="auto and published send ants; the others test one SNP or one window at a time.",
)
@click.option("--size", default=2, help="SNPs in an ant's set, from 1 to 5.")
@click.option(
    "--coding",
    type=click.Choice(["genotype", "dominant", "recessive", "haplotype", "additive"]),
    default="genotype",
    help="haplotype is for ants on phased data, and additive for single-marker.",
)
@click.option(
    "--allele",
    multiple=True,
    default=["counted"],
    help="The allele that a coding counts: counted, other, minor, major, or rs123=A,rs456=T.",
)
@click.option(
    "--permutations",
    type=int,
    help="Permutations for the p-values.  [default: 100 for ants; otherwise 0, for Bonferroni]",
)
@click.option("--evaluations", type=float, help="Sets that ants try in a run.  [default: 5e6]")
@click.option("--width", default=3, help="SNPs in a window.")
@click.option("--step", default=1, help="SNPs from one window to the next.")
@ancestry_option
@analysis
@case_control_input
def command(run: Run, data: CaseControl, ancestry: bool | None, **options: Any) -> Report:
    """Find the SNPs or haplotypes in GENOTYPES that go with case status."""
    from antloci import epistasis
    from antloci.report.association import association_report

    function, names = METHODS[options["method"]]
    source = click.get_current_context().get_parameter_source
    for name in sorted(options.keys() - {"method", *names}):
        if source(name) is not ParameterSource.DEFAULT:
            raise InputError(f"--{name} does not apply to --method {options['method']}.")
    options["allele"] = _allele(options["allele"])
    chosen = {name: options[name] for name in names if options[name] is not None}
    result = getattr(epistasis, function)(
        **data.arguments, **chosen, ancestry=ancestry is not False, **run.settings
    )
    return association_report(result)
