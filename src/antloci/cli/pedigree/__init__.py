"""`antloci pedigree`."""

import click

from antloci.cli.groups import LazyGroup

COMMANDS = {
    "check": ("antloci.cli.pedigree.check", "List faults in the records, and inbreeding."),
    "select": ("antloci.cli.pedigree.select", "Choose the animals to genotype."),
    "evaluate": ("antloci.cli.pedigree.evaluate", "Measure what genotyping some animals reveals."),
    "peel": ("antloci.cli.pedigree.peel", "Infer everyone's genotypes from those that are known."),
}


@click.group("pedigree", cls=LazyGroup, modules=COMMANDS)
def command() -> None:
    """Choose animals to genotype, and infer the rest."""
