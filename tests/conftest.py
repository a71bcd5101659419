import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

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
