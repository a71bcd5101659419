"""run.json: what is needed to repeat a run."""

import hashlib
import json
import math
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

FORMAT_VERSION = 1


def checksums(paths: Iterable[Path]) -> dict[str, str]:
    """Return each file's SHA-256, by path."""
    sums = {}
    for path in dict.fromkeys(paths):
        if path.is_file():
            with path.open("rb") as file:
                sums[str(path)] = hashlib.file_digest(file, "sha256").hexdigest()
    return sums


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
