import numpy as np
import pandas as pd

from antloci import Genotypes
from antloci._kernels.base import Context
from antloci.epistasis.linkage import Correlations

CALLS = np.random.default_rng(0).choice([-1, 0, 1, 2], (700, 6), p=[0.1, 0.4, 0.3, 0.2])


def test_correlations_use_the_samples_that_have_both_calls():
    found = Correlations(Context(), Genotypes.from_calls(CALLS)).between(range(6), range(6))
    np.testing.assert_allclose(found, pd.DataFrame(CALLS).replace(-1, np.nan).corr())


def test_correlations_are_taken_within_groups():
    calls, groups = CALLS.clip(0), np.arange(700) % 4 - 1
    kept = pd.DataFrame(calls[groups >= 0])
    centred = kept - kept.groupby(groups[groups >= 0]).transform("mean")
    found = Correlations(Context(), Genotypes.from_calls(calls), groups).between([2], range(6))
    np.testing.assert_allclose(found[0], centred.corr()[2])
