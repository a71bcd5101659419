"""How many threads a kernel gets, and the context that it runs in."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from numbers import Integral
from threading import Lock
from typing import Any

from antloci._kernels.base import Context
from antloci.core.checks import check_count
from antloci.core.progress import progress_bar

MAX_THREADS = 1024


@cache
def _usable_cores() -> int:
    from joblib import cpu_count

    return int(cpu_count())


def resolve_threads(threads: int | None) -> int:
    """Return a thread count. None is every usable core; -1 too, -2 all but one, as in joblib."""
    if threads is None:
        # joblib and schedulers set this in their workers, to share out the cores.
        granted = os.environ.get("OMP_NUM_THREADS", "")
        return max(1, min(int(granted), MAX_THREADS)) if granted.isdecimal() else _usable_cores()
    if isinstance(threads, Integral) and threads < 0:
        return max(1, _usable_cores() + 1 + int(threads))
    return check_count("threads", threads, 1, MAX_THREADS)


@cache
def _thread_pools() -> Any:
    import scipy.linalg.cython_blas  # noqa: F401  The controller sees only loaded libraries.
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


class _SerialBlas:
    """The limit is the whole process's, so it lasts until the last of its users has left."""

    def __init__(self) -> None:
        self._users = 0
        self._limit: Any = None
        self._lock = Lock()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit = _thread_pools().limit(limits=1, user_api="blas")
            self._users += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.restore_original_limits()


_SERIAL_BLAS = _SerialBlas()


def serial_blas() -> AbstractContextManager[None]:
    """Hold BLAS to one thread: it is slower inside our own, and its sums depend on the count."""
    return _SERIAL_BLAS


@contextmanager
def kernel_context(
    threads: int | None, progress: bool = False, label: str = "Working", *, blas: bool = False
) -> Iterator[Context]:
    """Yield the context for calls into C. With `blas`, matrix products use scipy's BLAS."""
    count = resolve_threads(threads)
    with progress_bar(label, progress) as show, serial_blas() if blas else nullcontext():
        yield Context(count, show if progress else None, blas)
