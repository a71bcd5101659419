"""run.json: what is needed to repeat a run."""

import hashlib
import json
import math
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

FORMAT_VERSION = 1


class Inputs(list[Path]):
    """The files that a run reads. Each is hashed once, however often its checksum is needed."""

    def __init__(self, paths: Iterable[Path]) -> None:
        super().__init__(paths)
        self._known: dict[Path, str] = {}

    def checksum(self, path: Path) -> str | None:
        """Return a file's SHA-256, or None for a pipe or a file that is not there."""
        if path not in self._known and path.is_file():
            with path.open("rb") as file:
                self._known[path] = hashlib.file_digest(file, "sha256").hexdigest()
        return self._known.get(path)

    def checksums(self) -> dict[str, str]:
        return {str(path): checksum for path in self if (checksum := self.checksum(path))}


def plain(value: object) -> object:
    """Reduce a value to what JSON can hold."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, str | int | None) else str(value)


def write_record(record: Mapping[str, object], path: Path) -> None:
    text = json.dumps(plain({"format": FORMAT_VERSION, **record}), indent=2)
    path.write_text(text + "\n", "utf-8")
