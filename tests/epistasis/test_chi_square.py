import numpy as np
import pytest
from scipy.special import log_ndtr
from scipy.stats import chi2

from antloci.epistasis.chi_square import evidence


@pytest.mark.parametrize("df", [1, 2, 3, 4, 8, 25, 242])
def test_evidence_is_minus_the_log_tail(df):
    statistics = np.geomspace(1e-3, 1300, 200)
    expected = -chi2.logsf(statistics, df)
    np.testing.assert_allclose(evidence(statistics, df), expected, rtol=1e-9, atol=1e-12)


def test_evidence_stays_exact_where_the_p_value_underflows():
    huge = np.array([2e3, 1e5, 1e7])
    np.testing.assert_allclose(evidence(huge, 1), -np.log(2) - log_ndtr(-np.sqrt(huge)))
    np.testing.assert_allclose(evidence(huge, 4), huge / 2 - np.log1p(huge / 2))
    assert evidence(5.0, 0) == 0
