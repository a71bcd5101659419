"""Dask: connecting to a scheduler, and giving each worker a job's data once."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from antloci.core.errors import InputError

Part = TypeVar("Part")
CONNECT_SECONDS = 10
WAIT_FOR_WORKERS_SECONDS = 86_400  # a batch queue may take long to start the first one


@contextmanager
def on_cluster(address: str) -> Iterator[None]:
    """Run the library's tasks on the Dask scheduler at `address`."""
    from joblib import parallel_config

    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            'A cluster needs Dask. Install antloci with its "cluster" extra.'
        ) from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
    with client, parallel_config("dask", wait_for_workers_timeout=WAIT_FOR_WORKERS_SECONDS):
        yield


def _run_shared(name: str, index: int) -> Any:
    from distributed import get_worker

    return get_worker().plugins[name].job(index)


@contextmanager
def shared_with_workers(job: Callable[[int], Part], client: Any) -> Iterator[Callable[[int], Part]]:
    """Yield a small stand-in for `job` if there is a Dask client, or else the job itself.

    Scattered data dies with its worker. A plugin stays with the scheduler, which hands it to each
    worker once, also to those that join or restart later.
    """
    if client is None:
        yield job
        return
    from distributed import WorkerPlugin

    plugin, name = WorkerPlugin(), f"antloci-{uuid.uuid4().hex}"
    plugin.job = job
    client.register_plugin(plugin, name)
    try:
        yield partial(_run_shared, name)
    finally:
        client.unregister_worker_plugin(name)
