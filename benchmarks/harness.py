"""What the peer benchmarks and the studies share.

Each module in peers/ and studies/ has a TITLE, a docstring that gives its method, and a
`measure()` that yields a Target for each goal, and DataFrames or sentences that support them.
"""

import os
import resource
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

SCALES = {"Small": 0.1, "Usual": 1, "Ten times": 10}


@dataclass(frozen=True)
class Target:
    job: str
    goal: str
    measured: str
    met: bool


def speed_target(job, ours, theirs, ratio, peer):
    """Compare two times, in seconds, with the ratio that is the goal."""
    measured = f"{theirs / ours:,.1f}x ({ours:.3g} s against {theirs:.3g} s)"
    return Target(job, f"{ratio:g}x {peer}", measured, theirs / ours >= ratio)


def false_findings_target(job, rates, trials):
    """Compare the worst of an array of error rates with what chance allows a true 5%."""
    from scipy.stats import binom  # late, so that it counts in no benchmark's memory

    allowed = binom.ppf(1 - 0.05 / rates.size, trials, 0.05) / trials
    return Target(
        job,
        f"5%, which chance puts under {allowed:.1%} here",
        f"{rates.max():.1%} (mean {rates.mean():.1%})",
        rates.max() <= allowed,
    )


def reference_data():
    if "ANTLOCI_TEST_DATA" not in os.environ:
        sys.exit("Set ANTLOCI_TEST_DATA to the folder of reference data.")
    return Path(os.environ["ANTLOCI_TEST_DATA"]).resolve()


def _cpu_clock():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def best_seconds(work, repeats=3, clock=_cpu_clock):
    """Return the least CPU time of `work()`, with that of any program that it waits for."""
    times = []
    for _ in range(repeats):
        started = clock()
        work()
        times.append(clock() - started)
    return min(times)


def peak_gigabytes(command):
    """Run a program, and return its peak resident memory."""
    # A child's peak starts from its parent's, so a small process does the launching.
    launcher = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peak = int(subprocess.check_output([sys.executable, "-c", launcher, *map(str, command)]))
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e9
