"""Ancestry and kinship that go with the status, and would make many SNPs seem to predict it."""

import numpy as np
import pandas as pd

from antloci.core.types import IntArray
from antloci.data.samples import covariate_matrix
from antloci.epistasis.association.structure import find_structure
from antloci.epistasis.components import FEWEST_SNPS
from antloci.epistasis.genn.cohort import Cohort
from antloci.epistasis.study import Study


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
    covariates = covariate_matrix(pd.DataFrame(cohort.covariate_values.T[known]), together)
    study = Study(genotypes, status[known], together, covariates, together)
    axes, structure = find_structure(study, True, threads)
    values = np.zeros((structure.axes, cohort.n_samples))
    values[:, known] = (axes / axes.std(axis=0)).T
    return cohort.beside(values, structure.control)
