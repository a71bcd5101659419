"""Ancestry that goes with the status, and would make many SNPs seem to predict it."""

import logging

import numpy as np

from antloci.core.errors import counted
from antloci.core.threads import kernel_context
from antloci.core.types import IntArray
from antloci.epistasis.components import FEWEST_SNPS
from antloci.epistasis.genn.cohort import Cohort
from antloci.epistasis.interactions.search import Search
from antloci.epistasis.interactions.structure import needed_axes
from antloci.epistasis.study import Study

log = logging.getLogger(__name__)


def with_ancestry(cohort: Cohort, status: IntArray, threads: int | None) -> Cohort:
    """Return the cohort that SNPs are tested in: with axes of ancestry as its last covariates.

    Networks never read the axes, since a new sample has none.
    """
    known = status >= 0
    genotypes = cohort.genotypes if known.all() else cohort.genotypes.take(known)
    varies = np.count_nonzero(genotypes.counts()[:, :3], axis=1) > 1
    if varies.sum() < FEWEST_SNPS:
        return cohort
    genotypes = genotypes if varies.all() else genotypes.take(snps=varies)
    together = np.zeros(genotypes.n_samples, np.int32)
    study = Study(genotypes, status[known], together, cohort.covariate_values.T[known], together)
    with kernel_context(threads) as context:
        axes = needed_axes(context, Search.plan(context, study, 2, "joint", 1, None, 0, 0)).T
    if not len(axes):
        return cohort
    log.info("SNPs are tested beyond %s of ancestry.", counted(len(axes), "axis", "axes"))
    values = np.zeros((len(axes), cohort.n_samples))
    values[:, known] = axes / axes.std(axis=1, keepdims=True)
    return cohort.beside(values)
