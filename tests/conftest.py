import inspect
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import settings

from antloci import InputError
from antloci.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of public data sets and other tools' results on them."""
    folder = os.environ.get("ANTLOCI_TEST_DATA")
    if not folder:
        pytest.skip("ANTLOCI_TEST_DATA does not name the folder of reference data")
    return Path(folder).resolve()


@pytest.fixture
def antloci_command():
    """Run the command line in this process, check its exit code, and return click's result."""

    def run(*arguments, exit_code=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result

    return run


@pytest.fixture
def on_every_path(monkeypatch):
    """Return the results of ``compute(threads)`` on 1, 2 and 5 threads, and without AVX2."""

    def run(compute):
        results = [compute(threads) for threads in (1, 2, 5)]
        with monkeypatch.context() as patch:
            patch.setenv("ANTLOCI_KERNELS", "baseline")
            return [*results, compute(2)]

    return run


def _junk():
    yield from (None, -1, 1.5, np.nan, 10**30, 1j, "", "no", b"no", object(), len)
    yield from ([], [None], [[1], [2, 3]], {"a": 1}, {1, 2})
    yield from (np.array([]), np.zeros((2, 2)), np.array(["a", "b"]), np.array(np.nan))
    yield from (pd.Series(["a", 1]), pd.DataFrame(), pd.DataFrame({"a": [1, 2]}))


@pytest.fixture
def refuses_junk(monkeypatch, tmp_path):
    """Put junk in each parameter of a valid call, in turn: only an InputError may be raised.

    `then` is applied to what the call returns, such as an estimator to fit. A flag must refuse
    every piece of junk.
    """
    monkeypatch.chdir(tmp_path)

    def run(function, /, *arguments, then=lambda result: None, **options):
        signature = inspect.signature(function)
        then(function(*arguments, **options))
        faults = []
        for name, parameter in signature.parameters.items():
            if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                continue
            for junk in _junk():
                call = signature.bind(*arguments, **options)
                call.apply_defaults()
                call.arguments[name] = junk
                try:
                    then(function(*call.args, **call.kwargs))
                except InputError:
                    continue
                except Exception as error:
                    faults.append(f"{name}={junk!r}: {error!r}")
                else:
                    if isinstance(parameter.default, bool):
                        faults.append(f"{name}={junk!r} was taken for a flag")
        assert not faults, "\n".join(faults)

    return run
