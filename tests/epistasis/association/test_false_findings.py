"""The scenarios of benchmarks/studies/association_errors.py, with fewer data sets."""

import numpy as np
import pytest
from scipy.stats import binom

from antloci.epistasis import find_barcodes
from benchmarks.studies import association_errors as study

DATA_SETS = 8  # for each of nine scenarios


@pytest.mark.parametrize("method", study.METHODS)
def test_findings_are_no_commoner_than_chance_allows(method):
    # The published colony is known to lift the partners of a strong SNP.
    skipped = (study.one_strong_snp,) if method == "published colony" else ()
    scenarios = [scenario for scenario in study.SCENARIOS if scenario not in skipped]
    errors = {
        scenario.__name__: sum(
            study.is_false_finding(method, scenario, seed) for seed in range(DATA_SETS)
        )
        for scenario in scenarios
    }
    assert sum(errors.values()) <= binom.ppf(0.995, DATA_SETS * len(scenarios), 0.05), errors
    assert max(errors.values()) <= binom.ppf(0.9995, DATA_SETS, 0.05), errors


@pytest.mark.parametrize("method", ["published", "iga"])
def test_the_papers_barcode_searches_are_adjusted_for_the_whole_space(method):
    errors = 0
    for seed in range(20):
        calls, status, adjustment = study.SCENARIOS[seed % 7](np.random.default_rng(seed))
        result = find_barcodes(calls, status, 2, method, seed=seed, **adjustment)
        errors += len(result.significant) > 0
    assert errors <= binom.ppf(0.995, 20, 0.05)


@pytest.mark.parametrize("method", study.METHODS)
def test_the_confounded_data_do_mislead_without_adjustment(method):
    function, options = study.METHODS[method]
    calls, status, _ = study.populations_as_strata(np.random.default_rng(1))
    result = function(calls, status, ancestry=False, seed=1, **options)
    assert result.table["p_adjusted"].min() <= 0.05
