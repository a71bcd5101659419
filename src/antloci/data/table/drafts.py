"""Write files whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from antloci.core.errors import InputError


@contextmanager
def drafts(*targets: Path) -> Iterator[list[Path]]:
    """Yield a path to write for each file of one folder. They replace the files if all goes well.

    A full disk or Ctrl-C then leaves no partial file, and damages no earlier one.
    """
    for target in targets:
        if not os.path.isdir(target.parent):  # noqa: PTH112 (Path's raises for a name too long)
            raise InputError(f"Cannot write {target}: there is no folder {target.parent}.")
        if os.path.exists(target) and not target.is_file():  # noqa: PTH110
            raise InputError(f"Cannot write {target}: it is a folder or a device. Name a file.")
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=targets[0].parent) as folder:
        paths = [Path(folder, target.name) for target in targets]
        yield paths
        for path, target in zip(paths, targets, strict=True):
            path.replace(target)
