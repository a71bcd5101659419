"""The partial search: extend the best smaller sets, then let colonies start from the best.

A search has nothing to climb unless part of the true set shows an effect. So all pairs are
scanned, the best are extended one SNP at a time, and colonies explore around and beyond those.
"""

from dataclasses import dataclass, replace

import numpy as np

from antloci._kernels.base import Context
from antloci.core.parallel import map_tasks
from antloci.core.seeds import child_seed
from antloci.epistasis.interactions.scan import TESTS, Hits, Scan

COLONIES = 8
STARTS = 5  # for each colony
BEAM_SHARE = 0.75  # of the budget
MAX_BEAM = 200_000
AMPLE_BEAM = 2_000  # beyond this, the beam covers no more than MAX_SHARE of the space
MAX_SHARE = 0.05


@dataclass(frozen=True)
class _Colonies:
    scan: Scan
    starts: Hits
    budget: int
    seed: int


def beam_width(scan: Scan, evaluations: int) -> int:
    """How many sets of each size are extended."""
    if scan.order == 2:
        return 0
    n_snps = scan.genotypes.n_snps
    affordable = int(evaluations * BEAM_SHARE) // (n_snps * _passes(scan))
    return min(affordable, MAX_BEAM, max(AMPLE_BEAM, int(MAX_SHARE * scan.space / n_snps)))


def _passes(scan: Scan) -> int:
    """A beam is extended under both tests, except to the last size."""
    return len(TESTS) * (scan.order - 3) + 1


def _extend_best(scan: Scan, context: Context, width: int) -> tuple[Hits, int]:
    # The joint test finds sets with any effect; the other is not swamped by one strong SNP.
    prefixes, spent = None, 0
    for order in range(2, scan.order):
        level = replace(scan, order=order, top=-(-width // len(TESTS)), most=0, floor=0.0)
        best = [
            level.sets(scan.scanner.scan(context, replace(level, test=test).options(), prefixes))
            for test in TESTS
        ]
        spent += (
            0
            if prefixes is None
            else len(TESTS) * len(prefixes) * (scan.genotypes.n_snps - order + 1)
        )
        prefixes = np.unique(np.concatenate(best)[:width], axis=0)
    assert prefixes is not None
    spent += len(prefixes) * (scan.genotypes.n_snps - scan.order + 1)
    return scan.scanner.scan(context, scan.options(), prefixes), spent


def _run_colony(colonies: _Colonies, index: int, context: Context) -> tuple[Hits, int]:
    scan = colonies.scan
    # Half of the colonies start from nothing, in case the smaller sets mislead.
    starts = scan.sets(colonies.starts[index :: COLONIES // 2][: STARTS * (index < COLONIES // 2)])
    seed = child_seed(colonies.seed, index)
    return scan.scanner.send_ants(context, scan.options(), starts, colonies.budget, seed)


def send_ants(
    scan: Scan, context: Context, evaluations: int, seed: int, *, side_by_side: bool = False
) -> tuple[Hits, int]:
    """Return the best sets found, and how many were tested, the scan of pairs not counted."""
    # The colonies get the same starts, however few sets the caller keeps.
    scan = replace(scan, floor=0.0, top=max(scan.top, STARTS * COLONIES))
    width = beam_width(scan, evaluations)
    starts, spent = _extend_best(scan, context, width) if width else (scan.merge([]), 0)
    count = min(COLONIES, evaluations - spent)
    colonies = _Colonies(scan, starts, (evaluations - spent) // count, seed)
    if side_by_side:
        runs = list(
            map_tasks(_run_colony, colonies, count, threads=context.threads, threaded=False)
        )
    else:
        runs = [_run_colony(colonies, index, context) for index in range(count)]
    return scan.merge([starts, *(hits for hits, _ in runs)]), spent + sum(used for _, used in runs)
