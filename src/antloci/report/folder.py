"""The output folder: files appear whole or not at all, and never replace others unasked."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from antloci.core.errors import InputError, listing

STAGE_PREFIX = ".unfinished-"
STANDARD_FILES = ("results.csv", "report.html", "run.json")


def _refuse_to_replace(out: Path, names: list[str] | tuple[str, ...]) -> None:
    if taken := [name for name in names if (out / name).exists()]:
        raise InputError(
            f"{out} already holds {listing(taken)}. Choose another --out, or add --force."
        )


def _earlier_files(out: Path) -> set[str]:
    """Return the files that the run now in `out` wrote, which would mislead beside a newer one."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        recorded = json.loads((out / "run.json").read_text("utf-8"))["files"]
        return {path.name for path in out.iterdir() if path.name in recorded and path.is_file()}
    return set()


@contextmanager
def staged_output(out: Path, force: bool, inputs: list[Path]) -> Iterator[Path]:
    """Yield a folder to write in. Its files move to `out` only if the block ends well."""
    if not force:
        _refuse_to_replace(out, STANDARD_FILES)
    created = [folder for folder in (out, *out.parents) if not folder.exists()]
    out.mkdir(parents=True, exist_ok=True)
    stage = Path(tempfile.mkdtemp(prefix=STAGE_PREFIX, dir=out))
    try:
        yield stage
        names = sorted((path.name for path in stage.iterdir()), key=lambda name: name == "run.json")
        read = {path.name for path in inputs if path.resolve().parent == out.resolve()}
        if clash := read.intersection(names):
            raise InputError(f"The results would replace {listing(clash)}, an input. Change --out.")
        if not force:
            _refuse_to_replace(out, names)
        for name in _earlier_files(out) - read - set(names):
            (out / name).unlink()
        for name in names:
            (stage / name).replace(out / name)
        for abandoned in out.glob(f"{STAGE_PREFIX}*"):  # by runs that were killed
            shutil.rmtree(abandoned, ignore_errors=True)
    finally:
        shutil.rmtree(stage, ignore_errors=True)
        with suppress(OSError):
            for folder in created:
                folder.rmdir()
