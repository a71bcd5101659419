from collections import Counter

import numpy as np
from scipy.stats import chisquare

from antloci.core.permutation import max_t_p_values, permutation_orders


def test_every_order_within_strata_is_equally_likely():
    strata = np.array([7, 0, 7, 0, 7, 3])
    orders = permutation_orders(strata, 1, range(12_000))
    assert (strata[orders] == strata).all()
    assert (np.sort(orders) == np.arange(6)).all()
    seen = Counter(map(tuple, orders))
    assert len(seen) == 3 * 2 * 2
    assert chisquare(list(seen.values())).pvalue > 1e-4


def test_a_permutation_depends_only_on_its_index():
    strata = np.arange(50) % 2
    assert (
        permutation_orders(strata, 1, range(9))[5:] == permutation_orders(strata, 1, range(5, 9))
    ).all()


def test_the_observed_data_and_ties_count_against_a_statistic():
    p_values = max_t_p_values(np.array([9, 3 + 1e-9, 0, np.nan]), np.array([1.0, 2, 3, 4]))
    np.testing.assert_allclose(p_values, [1 / 5, 3 / 5, 1, np.nan])
