"""What all analysis commands share: their options, their messages and their files."""

from __future__ import annotations

import functools
import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from antloci._kernels.base import Context, version
from antloci.core.errors import InputError

if TYPE_CHECKING:
    from antloci.report.content import Report

INPUT_FILE = click.Path(dir_okay=False, path_type=Path)
PRINTED_ROWS = 10
PRINTED_WIDTH = 60  # characters in a cell


@dataclass
class Run:
    """One run of a command.

    Attributes
    ----------
    inputs
        The files whose checksums are recorded. Every path among the options is here already; a
        command adds the companion files that a reader opened.
    stage
        Where a command writes any large file that it streams. It moves to --out with the rest.
    """

    seed: int
    threads: int
    progress: bool
    inputs: list[Path]
    stage: Path

    @property
    def settings(self) -> dict[str, Any]:
        """The keyword arguments that the library's functions share."""
        return {"seed": self.seed, "threads": self.threads, "progress": self.progress}


class Failure(click.ClickException):
    exit_code = 2


class _Notes(logging.Handler):
    def __init__(self, quiet: bool) -> None:
        super().__init__()
        self.quiet = quiet
        self.lines: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.lines.append(record.getMessage())
        if not self.quiet or record.levelno >= logging.WARNING:
            click.echo(self.lines[-1], err=True)


@contextmanager
def _collected_notes(quiet: bool) -> Iterator[list[str]]:
    """Print what the library logs, and keep it for the report."""
    logger, notes = logging.getLogger("antloci"), _Notes(quiet)
    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(notes)
    try:
        yield notes.lines
    finally:
        logger.removeHandler(notes)
        logger.setLevel(level)


@contextmanager
def plain_failures() -> Iterator[None]:
    """Turn what a user can put right into one message and exit code 2."""
    try:
        yield
    except InputError as error:
        raise Failure(str(error)) from None
    except MemoryError:
        raise Failure("The job does not fit in memory. Use less data at a time.") from None
    except BrokenPipeError:
        raise
    except OSError as error:
        where = error.filename or "Could not finish, and no result was written"
        raise Failure(f"{where}: {error.strerror or error}.") from None


def _write(report: Report, record: dict[str, Any], stage: Path) -> None:
    from antloci.report.page import render_page
    from antloci.report.record import plain, write_record
    from antloci.report.tables import write_csv

    for name, table in {"results.csv": report.table, **report.tables}.items():
        write_csv(table, stage / name)
    files = sorted({"report.html", "run.json", *(path.name for path in stage.iterdir())})
    record = record | {"options": plain(record["options"]), "files": files}
    (stage / "report.html").write_text(render_page(report, record), "utf-8", "replace")
    write_record(record, stage / "run.json")


def _print(report: Report, out: Path) -> None:
    from antloci.report.tables import display_rows

    table = report.table if report.printed is None else report.printed
    if len(table):
        click.echo(
            "\n"
            + display_rows(table, PRINTED_ROWS, 12).to_string(
                index=False, max_colwidth=PRINTED_WIDTH
            )
        )
    click.echo(f"\n{report.finding}\nReport: {out / 'report.html'}")


def analysis(analyse: Callable[..., Report]) -> Callable[..., Report]:
    """Turn ``analyse(run, **options) -> Report`` into the callback of a click command."""

    @click.option(
        "--out",
        type=click.Path(file_okay=False, path_type=Path),
        default="results",
        help="Folder for results.csv, run.json and report.html.",
    )
    @click.option("--force", is_flag=True, help="Replace earlier results in that folder.")
    @click.option("--seed", type=int, help="Repeat a run exactly.  [default: a fresh seed]")
    @click.option("--threads", type=int, help="Threads to use.  [default: every usable core]")
    @click.option("--quiet", is_flag=True, help="Print only warnings and errors.")
    @click.option("--resume", is_flag=True, help="Go on from the finished parts of a killed run.")
    @click.option("--cluster", metavar="ADDRESS", help="Run the tasks on this Dask scheduler.")
    @functools.wraps(analyse)
    def callback(
        out: Path,
        force: bool,
        seed: int | None,
        threads: int | None,
        quiet: bool,
        resume: bool,
        cluster: str | None,
        **options: Any,
    ) -> Report:
        from antloci.cli.resume import checkpointed
        from antloci.core.cluster import on_cluster
        from antloci.core.threads import resolve_threads
        from antloci.report.folder import staged_output
        from antloci.report.record import Inputs

        started, clock = datetime.now(UTC), time.perf_counter()
        given = [value if isinstance(value, tuple) else (value,) for value in options.values()]
        inputs = Inputs(value for values in given for value in values if isinstance(value, Path))
        name = click.get_current_context().command_path
        with (
            plain_failures(),
            _collected_notes(quiet) as notes,
            staged_output(out, force, inputs) as stage,
            checkpointed(out, resume, seed, {"command": name, **options}, inputs) as seed,
            on_cluster(cluster) if cluster else nullcontext(),
        ):
            progress = not quiet and sys.stderr.isatty()
            run = Run(seed, resolve_threads(threads), progress, inputs, stage)
            report = analyse(run, **options)
            record = {
                "command": name,
                "version": version(),
                "started": started.isoformat(timespec="seconds"),
                "seconds": round(time.perf_counter() - clock, 3),
                "seed": run.seed,
                "threads": run.threads,
                "kernels": Context().instruction_set,
                "options": options,
                "inputs": inputs.checksums(),
                "notes": notes,
                "finding": report.finding,
                "measures": report.measures,
            }
            _write(report, record, stage)
        if not quiet:
            _print(report, out)
        return report

    return callback
