"""The `antloci` command."""

import click

from antloci.cli.groups import LazyGroup

COMMANDS = {
    "demo": ("antloci.cli.demo.run", "Simulate data with known answers, and find them."),
    "epistasis": ("antloci.cli.epistasis", "Find SNPs that interact."),
    "associate": ("antloci.cli.associate", "Test SNPs and haplotypes against case status."),
    "barcodes": ("antloci.cli.barcodes", "Find genotype combinations that carry a high risk."),
    "genn": ("antloci.cli.genn", "Evolve a readable neural network of SNPs."),
    "genes": ("antloci.cli.genes", "Choose a small panel of genes that classifies samples."),
    "pedigree": ("antloci.cli.pedigree", "Choose animals to genotype, and infer the rest."),
    "qtl": ("antloci.cli.qtl", "Map QTL in a cross, or plan one."),
}


def _show_version(context: click.Context, option: click.Parameter, wanted: bool) -> None:
    if wanted:
        from antloci._kernels.base import Context, has_openmp, version

        threads = "OpenMP" if has_openmp() else "no OpenMP: one thread"
        click.echo(f"antloci {version()} ({Context().instruction_set} kernels, {threads})")
        context.exit()


@click.group(
    "antloci",
    cls=LazyGroup,
    modules=COMMANDS,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_show_version,
    help="Show the version and the kernels in use.",
)
def main() -> None:
    """Which few of very many? Find the SNPs, genes, loci and animals that matter."""
