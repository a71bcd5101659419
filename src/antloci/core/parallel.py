"""The one parallel map. A long job is a list of indexed tasks, run here or on joblib's backend."""

import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import closing, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from threading import Event
from typing import Any, Generic, TypeVar

from antloci._kernels.base import Context
from antloci.core.checkpoint import ACTIVE_CHECKPOINT, Parts
from antloci.core.progress import progress_bar
from antloci.core.threads import resolve_threads, serial_blas

Shared = TypeVar("Shared")
Part = TypeVar("Part")

# A map inside a task stays on that task's machine, and is not checkpointed.
_inside_task = ContextVar("inside_task", default=False)


@dataclass(frozen=True)
class Job(Generic[Shared, Part]):
    """A task and its data, as sent to a worker."""

    task: Callable[[Shared, int, Context], Part]
    shared: Shared
    blas: bool

    def __call__(
        self, index: int, threads: int = 1, on_progress: Callable[[float], None] | None = None
    ) -> Part:
        token = _inside_task.set(True)
        try:
            with serial_blas() if self.blas else nullcontext():
                return self.task(self.shared, index, Context(threads, on_progress, self.blas))
        finally:
            _inside_task.reset(token)


def map_tasks(
    task: Callable[[Shared, int, Context], Part],
    shared: Shared,
    count: int,
    *,
    threads: int | None,
    progress: bool = False,
    label: str = "Working",
    threaded: bool = True,
    blas: bool = False,
    resumable: bool = False,
) -> Iterator[Part]:
    """Yield ``task(shared, index, context)`` for each index below `count`, in order.

    Inside ``joblib.parallel_config(backend=...)`` the tasks run on that backend, a thread each.

    Parameters
    ----------
    task
        A module-level function whose result depends only on `shared` and the index. How a job is
        cut into tasks must not depend on the threads.
    shared
        The data that all tasks read. It must pickle.
    threaded
        True if a task spreads its own work over the context's threads, so that tasks run one after
        another. False if it is serial, so that tasks run side by side, on one thread each.
    blas
        Give the context scipy's BLAS, held to one thread.
    resumable
        Save finished parts in the command's checkpoint. Each must be a small array of numbers, or
        a tuple of such arrays.
    """
    cores, job = resolve_threads(threads), Job(task, shared, blas)
    checkpoint = ACTIVE_CHECKPOINT.get() if resumable and not _inside_task.get() else None
    saved = checkpoint.parts(label, count) if checkpoint else Parts()
    indices = range(len(saved), count)
    with progress_bar(label, progress) as show, closing(saved):
        if (backend := _chosen_backend()) is not None:
            parts = _on_backend(job, indices, backend)
        elif threaded or cores == 1 or len(indices) <= 1:
            parts = _in_turn(job, indices, cores, show)
        else:
            parts = _side_by_side(job, indices, cores)
        yield from saved.load()
        with closing(parts):
            for index, part in enumerate(parts, indices.start):
                saved.add(part)
                yield part
                show((index + 1) / count)


def _chosen_backend() -> Any:
    """Return the joblib backend that the caller configured, unless that is just threads."""
    if _inside_task.get() or "joblib" not in sys.modules:
        return None
    from joblib.parallel import get_active_backend

    backend, _ = get_active_backend(prefer="threads")
    return None if getattr(backend, "uses_threads", False) or backend.nesting_level else backend


def _in_turn(
    job: Job[Shared, Part], indices: range, cores: int, show: Callable[[float], None]
) -> Generator[Part]:
    for index in indices:

        def show_within(done: float, index: int = index) -> None:
            show((index + done) / indices.stop if done >= 0 else done)

        yield job(index, cores, show_within)


def _side_by_side(job: Job[Shared, Part], indices: Sequence[int], cores: int) -> Generator[Part]:
    from joblib import Parallel, delayed

    abandoned = Event()

    def stop_if_abandoned(done: float) -> None:
        if abandoned.is_set():
            raise CancelledError

    try:
        parallel = Parallel(cores, backend="threading", return_as="generator")
        yield from parallel(delayed(job)(index, 1, stop_if_abandoned) for index in indices)
    finally:
        abandoned.set()


def _on_backend(job: Job[Shared, Part], indices: Sequence[int], backend: Any) -> Generator[Part]:
    from joblib import Parallel, delayed
    from joblib.parallel import get_active_backend

    from antloci.core.cluster import shared_with_workers

    with shared_with_workers(job, getattr(backend, "client", None)) as run:
        workers = get_active_backend()[1] or -1
        parallel = Parallel(workers, batch_size=1, return_as="generator")
        yield from parallel(delayed(run)(index) for index in indices)
