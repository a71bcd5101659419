"""`--resume`: going on from a checkpoint, if it is of the same run."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from antloci.core.checkpoint import ACTIVE_CHECKPOINT, Checkpoint
from antloci.core.errors import InputError, listing
from antloci.core.seeds import resolve_seed
from antloci.report.record import Inputs, plain

log = logging.getLogger(__name__)


def _refuse_if_changed(
    earlier: Mapping[str, Any], options: Any, seed: int | None, inputs: Inputs
) -> None:
    then = earlier["options"] | {"seed": earlier["seed"]}
    now = options | {"seed": earlier["seed"] if seed is None else seed}
    changed = [f"{name} was {then.get(name)}" for name in now if now[name] != then.get(name)]
    changed += [
        f"{path} has changed"
        for path, old in earlier["inputs"].items()
        if inputs.checksum(Path(path)) != old
    ]
    if changed:
        raise InputError(
            f"Cannot resume, because this is another run: {listing(changed)}. "
            "Repeat the earlier command, or leave out --resume to start again."
        )


@contextmanager
def checkpointed(
    out: Path, resume: bool, seed: int | None, options: Mapping[str, Any], inputs: Inputs
) -> Iterator[int]:
    """Save finished parts in `out` until the block ends well, and yield the seed to use."""
    folder = out / ".checkpoint"
    earlier = Checkpoint.read_manifest(folder) if resume else None
    if earlier:
        _refuse_if_changed(earlier, plain(options), seed, inputs)
    elif resume:
        log.info("There is nothing to resume in %s, so the run starts from the beginning.", out)
    elif folder.exists():
        log.warning("Starting again. With --resume, the unfinished run in %s would go on.", out)
    used = resolve_seed(earlier["seed"] if earlier else seed)

    def describe() -> dict[str, Any]:
        return {"seed": used, "options": plain(options), "inputs": inputs.checksums()}

    checkpoint = Checkpoint(folder, describe, resumed=earlier is not None)
    token = ACTIVE_CHECKPOINT.set(checkpoint)
    try:
        yield used
    finally:
        ACTIVE_CHECKPOINT.reset(token)
    checkpoint.remove()
