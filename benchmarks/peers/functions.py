"""Every public function with its defaults, on a small input, a usual one, and one ten times as
large, simulated like those of the commands. Each call runs once, on every core, after its imports.
Cells give seconds by the clock, and the rise in resident memory where that reaches 10 MB.
"""

import gc
import inspect
import pkgutil
import re
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

import pandas as pd

import antloci
from benchmarks import calls
from benchmarks.harness import SCALES, Target

TITLE = "Functions, at three sizes"
PACKAGES = ("epistasis", "expression", "pedigree", "qtl", "search")


def public_work():
    """Yield the name of each public function, and of each class that fits or searches."""
    for package in (antloci, *(getattr(antloci, name) for name in PACKAGES)):
        for name in package.__all__:
            item = getattr(package, name)
            if inspect.isfunction(item) or hasattr(item, "fit") or hasattr(item, "run"):
                yield name


def resident_megabytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1000


def timed(work):
    gc.collect()
    Path("/proc/self/clear_refs").write_text("5")  # Linux then measures the peak anew.
    before, started = resident_megabytes("VmRSS"), time.perf_counter()
    work()
    seconds, rise = time.perf_counter() - started, resident_megabytes("VmHWM") - before
    return f"{seconds:.3f} s" + (f", {rise:,.0f} MB" if rise >= 10 else "")


def table(field):
    module, cells = import_module(f"benchmarks.calls.{field}"), {}
    # The first pass pays for the imports, and the second overwrites its times.
    for size, scale in [next(iter(SCALES.items())), *SCALES.items()]:
        with tempfile.TemporaryDirectory() as folder:
            for job, work in module.jobs(Path(folder), scale):
                cells.setdefault(job, {})[size] = timed(work)
                print(size, job, cells[job][size], file=sys.stderr)
    return pd.DataFrame.from_dict(cells, "index")


def measure():
    fields = [module.name for module in pkgutil.iter_modules(calls.__path__)]
    times = pd.concat(table(field) for field in fields if not field.startswith("_"))
    names = set(public_work())
    missing = sorted(names - set(re.findall(r"\w+", " ".join(times.index))))
    measured = f"{len(names) - len(missing)} of {len(names)} {', '.join(missing)}".strip()
    yield Target("Public functions and estimators timed", "all", measured, not missing)
    yield times.rename_axis("Call and usual size").reset_index()
