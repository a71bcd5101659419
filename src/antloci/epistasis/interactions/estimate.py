"""How long a long search will take, from a trial on some of its SNPs."""

import logging
import math
import time

import numpy as np

from antloci._kernels.base import Context
from antloci.epistasis.interactions.ants import beam_width
from antloci.epistasis.interactions.scan import TESTS, Scan
from antloci.epistasis.interactions.search import LANE_COST, Search

log = logging.getLogger(__name__)

PILOT_SNPS = {2: 2048, 3: 256, 4: 48, 5: 20}
LONG_RUN_SECONDS = 10
COLONY_SETS_PER_SNP = 2_000


def _sets_to_test(search: Search) -> float:
    """Count the work in sets of a plain scan."""
    scan, n_snps = search.scan, search.scan.genotypes.n_snps
    if search.evaluations is None:
        return scan.space * (1 + LANE_COST * search.permutations)
    beam = beam_width(scan, search.evaluations) * n_snps
    pairs = len(TESTS) * math.comb(n_snps, 2) / int(3 ** (scan.order - 2)) if beam else 0
    ants = min(search.evaluations, beam * (scan.order - 2) + COLONY_SETS_PER_SNP * n_snps)
    return (pairs + ants) * (1 + search.permutations)


def _duration(seconds: float) -> str:
    units = (("days", 86_400), ("hours", 3_600), ("minutes", 60), ("seconds", 1))
    name, length = next(unit for unit in units if seconds >= 2 * unit[1])
    return f"{seconds / length:,.0f} {name}"


def announce_duration(context: Context, search: Search) -> None:
    """Log an estimate, unless the search is short."""
    scan, sets = search.scan, _sets_to_test(search)
    if sets * scan.work_per_set < scan.work_per_part:
        return
    n_snps = scan.genotypes.n_snps
    snps = np.linspace(0, n_snps - 1, min(n_snps, PILOT_SNPS[scan.order])).astype(int)
    some = scan.genotypes.take(snps=snps)
    pilot = Scan.of(
        context, some, search.study.status, scan.strata, order=scan.order, test=scan.test, top=1
    )
    started = time.perf_counter()
    pilot.scanner.scan(context, pilot.options(), None)
    seconds = (time.perf_counter() - started) / pilot.space * sets
    if seconds >= LONG_RUN_SECONDS:
        log.info("This search will take roughly %s.", _duration(seconds))
