import os
import threading
import time

import joblib
import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from antloci.core.parallel import map_tasks
from antloci.core.threads import resolve_threads, serial_blas


def describe(offset, index, context):
    time.sleep(0.01)
    return offset + index, context.threads, threading.get_ident(), os.getpid()


@pytest.mark.parametrize(("threaded", "inner", "outer"), [(True, 3, 1), (False, 1, 3)])
def test_threads_go_inside_tasks_or_between_them(threaded, inner, outer):
    values, threads, runners, _ = zip(
        *map_tasks(describe, 100, 12, threads=3, threaded=threaded), strict=True
    )
    assert values == tuple(range(100, 112))
    assert set(threads) == {inner}
    assert (len(set(runners)) > 1) == (outer > 1)


def test_a_configured_backend_runs_the_tasks():
    with joblib.parallel_config(backend="loky", n_jobs=2):
        values, _, _, processes = zip(*map_tasks(describe, 0, 4, threads=1), strict=True)
    assert values == (0, 1, 2, 3)
    assert os.getpid() not in processes


@pytest.mark.parametrize("threaded", [True, False])
def test_a_failing_task_raises_in_the_caller(threaded):
    with pytest.raises(ZeroDivisionError):
        list(map_tasks(lambda _, index, __: 1 / (index - 2), None, 5, threads=2, threaded=threaded))


def test_blas_stays_serial_until_its_last_user_leaves():
    def blas_threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with serial_blas():
        pass
    with threadpool_limits(2, "blas"):
        first, second = serial_blas(), serial_blas()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert blas_threads() == {1}
        second.__exit__(None, None, None)
        assert blas_threads() == {2}


def test_thread_count_follows_the_argument_and_then_the_environment(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "7")
    assert (resolve_threads(None), resolve_threads(np.int64(3))) == (7, 3)
    assert resolve_threads(-1) == joblib.cpu_count()
