"""The pairs and triples of SNPs that stand out in each fold's training samples."""

from typing import NamedTuple

import numpy as np

from antloci._kernels.base import Context
from antloci.core.threads import kernel_context
from antloci.core.types import IntArray
from antloci.epistasis.genn.cohort import Cohort, Training
from antloci.epistasis.genn.support import LEADERS, Factors, Support
from antloci.epistasis.interactions.holdout import HeldOutScan

# A scan keeps its best few sets, and more if they come near significance.
FEWEST_KEPT, MOST_KEPT = 25, 500
SEPARATE_SETS = 4


class Nominees(NamedTuple):
    pairs: list[Factors]
    triples: list[Factors]


def nominate(
    cohort: Cohort,
    status: IntArray,
    fold_of: IntArray,
    scan_triples: bool,
    threads: int | None,
    progress: bool,
) -> list[Nominees]:
    """Return the nominees of each fold, and then those of all samples."""
    folds = range(int(fold_of.max()) + 2)
    with kernel_context(threads) as context:
        trainings = (Training(cohort, status, fold_of, fold) for fold in folds)
        tests = [_test(training, context) for training in trainings]
        scan = HeldOutScan.of(
            context, cohort.genotypes, status, fold_of, top=FEWEST_KEPT, most=MOST_KEPT
        )
    pairs = scan.leading_sets(2, tests, threads, progress)
    triples = scan.leading_sets(3, tests, threads, progress) if scan_triples else None
    return [
        Nominees(_distinct(pairs[fold]), _distinct(triples[fold]) if triples else [])
        for fold in folds
    ]


def _test(training: Training, context: Context) -> str:
    """By the joint test, a SNP with an effect of its own would lift every set that holds it."""
    has_effect = training.cohort.n_axes or Support(training, context).has_main_effect()
    return "interaction" if has_effect else "joint"


def _distinct(sets: IntArray) -> list[Factors]:
    """Return the best sets, and the next best that share no SNP with a better one."""
    _, first_seen, snp_of = np.unique(sets.ravel(), return_index=True, return_inverse=True)
    rows = np.arange(len(sets))
    is_separate = (first_seen[snp_of].reshape(sets.shape) // sets.shape[1]).min(axis=1) == rows
    chosen = sets[(rows < LEADERS) | is_separate][: LEADERS + SEPARATE_SETS]
    return [frozenset(snps) for snps in chosen.tolist()]
