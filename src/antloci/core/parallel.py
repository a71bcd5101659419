"""The one parallel map. A long job is a list of indexed tasks, run here or on joblib's backend."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import nullcontext
from threading import Event
from typing import TypeVar

from antloci._kernels.base import Context
from antloci.core.progress import progress_bar
from antloci.core.threads import resolve_threads, serial_blas

Shared = TypeVar("Shared")
Part = TypeVar("Part")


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
) -> Iterator[Part]:
    """Yield ``task(shared, index, context)`` for each index below `count`, in order.

    Parameters
    ----------
    task
        A module-level function. Its result depends only on `shared` and the index, and is best an
        array or a tuple of arrays. How a job is cut into tasks must not depend on the threads.
    shared
        The data that all tasks read. It must pickle, so it holds arrays and no C handles.
    threaded
        True if a task spreads its own work over the context's threads, so that tasks run one after
        another. False if it is serial, so that tasks run side by side, on one thread each.
    blas
        Give the context scipy's BLAS, held to one thread.
    """
    cores = resolve_threads(threads)
    with progress_bar(label, progress) as show, serial_blas() if blas else nullcontext():
        if threaded or cores == 1 or count <= 1:
            for index in range(count):

                def show_within(done: float, index: int = index) -> None:
                    show((index + done) / count if done >= 0 else done)

                yield task(shared, index, Context(cores, show_within if progress else None, blas))
                show((index + 1) / count)
        else:
            for index, part in enumerate(_side_by_side(task, shared, count, cores, blas)):
                yield part
                show((index + 1) / count)


def _side_by_side(
    task: Callable[[Shared, int, Context], Part], shared: Shared, count: int, cores: int, blas: bool
) -> Iterator[Part]:
    from joblib import Parallel, delayed

    abandoned = Event()

    def stop_if_abandoned(done: float) -> None:
        if abandoned.is_set():
            raise CancelledError

    def run(index: int) -> Part:
        return task(shared, index, Context(1, stop_if_abandoned, blas))

    try:
        parallel = Parallel(cores, backend="threading", return_as="generator")
        yield from parallel(delayed(run)(index) for index in range(count))
    finally:
        abandoned.set()
