"""`antloci demo`."""

import itertools
import shlex
from importlib import import_module
from pathlib import Path

import click

from antloci.cli.analysis import plain_failures
from antloci.cli.demo import Part
from antloci.cli.main import main

PARTS = ("epistasis", "associate", "barcodes", "genn", "genes", "pedigree", "qtl", "models")


def _unused_folder() -> Path:
    names = itertools.chain(["antloci-demo"], (f"antloci-demo-{n}" for n in itertools.count(2)))
    return next(Path(name) for name in names if not Path(name).exists())


@click.command("demo")
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Folder for the data and the reports.  [default: a new antloci-demo folder]",
)
@click.option("--force", is_flag=True, help="Replace an earlier demo in that folder.")
@click.option("--seed", type=click.IntRange(0), default=1, help="Seed of the data and searches.")
@click.option("--threads", type=int, help="Threads to use.  [default: every usable core]")
@click.option("--quiet", is_flag=True, help="Print only warnings and errors.")
def command(
    parts: tuple[str, ...],
    out: Path | None,
    force: bool,
    seed: int,
    threads: int | None,
    quiet: bool,
) -> None:
    """Simulate data with known answers, find them, and write a report for each analysis."""
    out = out or _unused_folder()
    shared = ["--seed", str(seed), "--quiet", "--force"]
    shared += [] if threads is None else ["--threads", str(threads)]
    missed = []
    for name in parts or PARTS:
        folder = out / name
        if folder.exists() and not force:
            raise click.UsageError(f"{folder} exists. Choose another --out, or add --force.")
        with plain_failures():
            folder.mkdir(parents=True, exist_ok=True)
            part: Part = import_module(f"antloci.cli.demo.{name}").prepare(folder, seed)
        arguments = [*part.arguments, "--out", str(folder)]
        report = main([*arguments, *shared], prog_name="antloci", standalone_mode=False)
        found = part.found(report)
        missed += [] if found else [name]
        if not quiet:
            click.secho(f"$ antloci {shlex.join(arguments)}", bold=True)
            click.echo(f"  Planted: {part.planted}")
            click.echo(f"  {'Found' if found else 'MISSED'}: {report.finding}")
            click.echo(f"  Report: {folder / 'report.html'}\n")
    if missed:
        raise click.ClickException(f"The planted answer was missed in: {', '.join(missed)}.")
