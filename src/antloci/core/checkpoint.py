"""The finished parts of a run, saved so that it can go on after it was killed.

A checkpoint is a folder. `manifest.json` describes the run, and each other file is an npz archive
of consecutive parts of one parallel map, named `MAP-LABEL-COUNT-FIRST-END.npz`. In it, array `I`
is part I, or arrays `I.0`, `I.1`, ... are its members. FORMAT_VERSION changes with this layout.
A job whose parts change their meaning takes a new label, so that old ones are computed again.
"""

import itertools
import json
import logging
import os
import re
import shutil
import time
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO, Any

import numpy as np

from antloci.core.errors import InputError

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
SAVE_SECONDS = 1.0  # the least time between saves, so that a short run writes nothing


@contextmanager
def _whole_file(path: Path) -> Iterator[IO[bytes]]:
    draft = path.with_suffix(".draft")
    with draft.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


class Checkpoint:
    """A run's folder. `describe` gives its manifest, and is called at the first save."""

    def __init__(
        self, folder: Path, describe: Callable[[], Mapping[str, Any]], resumed: bool
    ) -> None:
        self.folder = folder
        self.is_ours = resumed
        self._describe = describe
        self._maps = itertools.count()

    @staticmethod
    def read_manifest(folder: Path) -> dict[str, Any] | None:
        """Return what an unfinished run said of itself, if there is one."""
        try:
            manifest = dict(json.loads((folder / "manifest.json").read_bytes()))
        except FileNotFoundError:
            return None
        except (ValueError, TypeError):
            raise InputError(f"The checkpoint {folder} is damaged. Run without --resume.") from None
        if manifest.get("format") != FORMAT_VERSION:
            raise InputError(
                f"The checkpoint {folder} has format {manifest.get('format')}, and this antloci "
                f"reads format {FORMAT_VERSION}. Use the version that wrote it, or omit --resume."
            )
        return manifest

    def parts(self, label: str, count: int) -> "Parts":
        return Parts(self, f"{next(self._maps)}-{re.sub('[^A-Za-z]', '', label)}-{count}")

    def claim(self) -> None:
        """Replace any earlier run's checkpoint by this run's."""
        if not self.is_ours:
            self.remove()
            self.folder.mkdir(parents=True)
            with _whole_file(self.folder / "manifest.json") as file:
                file.write(json.dumps({"format": FORMAT_VERSION, **self._describe()}).encode())
            self.is_ours = True

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


class Parts:
    """The first parts of one map. Without a checkpoint there are none, and none are saved."""

    def __init__(self, checkpoint: Checkpoint | None = None, name: str = "") -> None:
        self._checkpoint, self._name = checkpoint, name
        self._files: list[Path] = []
        self._saved = 0
        self._waiting: list[Any] = []
        self._due = time.monotonic() + SAVE_SECONDS
        while checkpoint and checkpoint.is_ours:
            path = next(checkpoint.folder.glob(f"{name}-{self._saved}-*.npz"), None)
            if path is None:
                break
            self._files.append(path)
            self._saved = int(path.stem.rpartition("-")[2])
        if self._saved:
            log.info("Resuming after %d of %s parts.", self._saved, name.rpartition("-")[2])

    def __len__(self) -> int:
        return self._saved

    def load(self) -> Iterator[Any]:
        for path in self._files:
            try:
                with np.load(path) as archive:
                    arrays = dict(archive)
            except (ValueError, EOFError, zipfile.BadZipFile):
                raise InputError(f"{path} is damaged. Delete it, and resume again.") from None
            for index, keys in itertools.groupby(arrays, lambda key: key.partition(".")[0]):
                yield arrays[index] if index in arrays else tuple(arrays[key] for key in keys)

    def add(self, part: Any) -> None:
        if self._checkpoint:
            self._waiting.append(part)
            if time.monotonic() >= self._due:
                self._save(self._checkpoint)

    def close(self) -> None:
        if self._checkpoint and self._checkpoint.is_ours and self._waiting:
            with suppress(OSError):
                self._save(self._checkpoint)

    def _save(self, checkpoint: Checkpoint) -> None:
        checkpoint.claim()
        arrays: dict[str, Any] = {}
        for index, part in enumerate(self._waiting, self._saved):
            members = {f"{index}.{i}": a for i, a in enumerate(part)} if type(part) is tuple else {}
            arrays |= members or {str(index): part}
        end = self._saved + len(self._waiting)
        with _whole_file(checkpoint.folder / f"{self._name}-{self._saved}-{end}.npz") as file:
            np.savez(file, **arrays)
        self._saved, self._waiting, self._due = end, [], time.monotonic() + SAVE_SECONDS


ACTIVE_CHECKPOINT: ContextVar[Checkpoint | None] = ContextVar("checkpoint", default=None)
