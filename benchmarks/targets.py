"""Measure every target, or the named modules', and rewrite their sections of the manual.

python -m benchmarks.targets
python -m benchmarks.targets peers.plink studies.barcodes
"""

import argparse
import inspect
import os
import platform
import re
import sys
import time
import traceback
from concurrent.futures import ProcessPoolExecutor, as_completed
from importlib import import_module
from itertools import groupby
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.harness import Target

HERE = Path(__file__).parent
SECTION = re.compile(r"^<!-- (\S+) -->\n(.*?)(?=^<!-- |\Z)", re.MULTILINE | re.DOTALL)


def hardware():
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return (
        f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, {platform.system()}"
    )


def markdown(frame):
    cells = frame.astype(object).map(
        lambda cell: f"{cell:.4g}" if isinstance(cell, float) else cell
    )
    rows = [frame.columns, ["---"] * frame.shape[1], *cells.to_numpy()]
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in rows)


def section(name):
    module = import_module(f"benchmarks.{name}")
    started = time.perf_counter()
    with threadpool_limits(1, "blas"):
        items = list(module.measure())
    blocks = [f"## {module.TITLE}", inspect.getdoc(module)]
    for are_targets, run in groupby(items, lambda item: isinstance(item, Target)):
        if are_targets:
            rows = [(t.job, t.goal, t.measured, "yes" if t.met else "**no**") for t in run]
            blocks.append(
                markdown(pd.DataFrame(rows, columns=["Job", "Target", "Measured", "Met"]))
            )
        else:
            blocks += [item if isinstance(item, str) else markdown(item) for item in run]
    took = f"{time.perf_counter() - started:.0f} s"
    blocks.append(f"`python -m benchmarks.targets {name}`: {took} on {hardware()}.")
    return "\n\n".join(blocks) + "\n\n"


def rewrite(page, name, text):
    old = page.read_text() if page.exists() else ""
    sections = dict(SECTION.findall(old)) | {name: text}
    ordered = sorted(sections.items(), key=lambda item: item[1])
    body = "".join(f"<!-- {key} -->\n{value.rstrip()}\n\n" for key, value in ordered)
    page.write_text(SECTION.sub("", old) + body.rstrip() + "\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--page", type=Path, default=HERE.parent / "docs" / "performance.md")
    arguments = parser.parse_args()
    every = [
        f"{folder}.{path.stem}"
        for folder in ("peers", "studies")
        for path in sorted((HERE / folder).glob("[!_]*.py"))
    ]
    if unknown := set(arguments.names).difference(every):
        parser.error(f"There is no {', '.join(sorted(unknown))}. Choose from: {', '.join(every)}.")
    names, failed = arguments.names or every, []
    # Timings get the machine to themselves. Studies of accuracy take a core each.
    for folder, workers in [("peers", 1), ("studies", os.cpu_count())]:
        with ProcessPoolExecutor(workers, max_tasks_per_child=1) as pool:
            runs = {pool.submit(section, name): name for name in names if name.startswith(folder)}
            for run in as_completed(runs):
                if error := run.exception():
                    traceback.print_exception(error)
                    failed.append(runs[run])
                else:
                    print(run.result(), flush=True)
                    rewrite(arguments.page, runs[run], run.result())
    if failed:
        sys.exit(f"Not measured: {' '.join(failed)}")


if __name__ == "__main__":
    main()
