"""How often each method reports something at adjusted p <= 0.05 when there is nothing to find.

Each scenario has 100 data sets of 60 SNPs. Methods run with their defaults, but for 39 permutations
in the colonies and barcodes up to length 3. In the confounded scenarios, two populations (Fst 0.1)
have prevalences of 0.3 and 0.7; where they are unnamed, the methods must find them. Beside a strong
SNP, only other SNPs, and barcodes that hold one, count as errors.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

from antloci import epistasis
from benchmarks.harness import false_findings_target

TITLE = "Association and barcodes: false findings"
DATA_SETS, SNPS = 100, 60


def _unlinked(random, samples, low=0.1, high=0.5):
    return random.binomial(2, random.uniform(low, high, SNPS), (samples, SNPS))


def _populations(random, samples):
    shared = random.uniform(0.2, 0.8, SNPS)
    frequencies = random.beta(9 * shared, 9 * (1 - shared), (2, SNPS))
    population = random.integers(2, size=samples)
    status = random.random(samples) < 0.3 + 0.4 * population
    return random.binomial(2, frequencies[population]), status, population


def rare_alleles(random):
    return _unlinked(random, 600, 0.01, 0.1), random.random(600) < 0.1, {}


def small_study(random):
    return _unlinked(random, 100), np.arange(100) < 50, {}


def calls_fail_in_controls(random):
    calls, status = _unlinked(random, 800), np.arange(800) < 400
    calls[random.random(calls.shape) < np.where(status, 0.01, 0.15)[:, None]] = -1
    return calls, status, {}


def populations_as_strata(random):
    calls, status, population = _populations(random, 800)
    return calls, status, {"strata": population}


def populations_as_covariate(random):
    calls, status, population = _populations(random, 800)
    return calls, status, {"covariates": population + random.normal(0, 0.05, 800)}


def matched_pairs(random):
    frequencies = random.beta(1, 2, (200, SNPS)).repeat(2, axis=0)
    return random.binomial(2, frequencies), np.arange(400) % 2, {"strata": np.arange(400) // 2}


def snp_acts_through_covariate(random):
    calls = _unlinked(random, 800, 0.3)
    weight = calls[:, 0] + random.normal(0, 0.7, 800)
    return calls, random.random(800) < expit(1.5 * (weight - weight.mean())), {"covariates": weight}


def one_strong_snp(random):
    calls = _unlinked(random, 1000, 0.2)
    return calls, random.random(1000) < expit(1.1 * (calls[:, 0] - calls[:, 0].mean())), {}


def populations_unnamed(random):
    calls, status, _ = _populations(random, 800)
    return calls, status, {}


SCENARIOS = (
    rare_alleles,
    small_study,
    calls_fail_in_controls,
    populations_as_strata,
    populations_as_covariate,
    matched_pairs,
    snp_acts_through_covariate,
    one_strong_snp,
    populations_unnamed,
)
METHODS = {
    "single": (epistasis.single_marker, {}),
    "single, permuted": (epistasis.single_marker, {"permutations": 39}),
    "windows": (epistasis.sliding_window, {}),
    "colony": (epistasis.colony_association, {"permutations": 39}),
    "published colony": (
        epistasis.colony_association,
        {"permutations": 39, "method": "published", "evaluations": 500},
    ),
    "barcodes": (epistasis.find_barcodes, {"max_length": 3}),
}


def is_false_finding(method, scenario, seed):
    function, options = METHODS[method]
    calls, status, adjustment = scenario(np.random.default_rng([seed, SCENARIOS.index(scenario)]))
    table = function(calls, status, seed=seed, threads=1, **options, **adjustment).table
    found = table[table["p_adjusted"] <= 0.05]
    if scenario is not one_strong_snp:
        return len(found) > 0
    if method == "windows":
        return any(0 not in snps for snps in found["snps"])
    return bool((found["snps"] != (0,)).any() if "snps" in found else found["snp"].any())


def measure():
    rates = pd.DataFrame(
        {
            method: [
                np.mean([is_false_finding(method, scenario, seed) for seed in range(DATA_SETS)])
                for scenario in SCENARIOS
            ]
            for method in METHODS
        },
        pd.Index([scenario.__name__.replace("_", " ") for scenario in SCENARIOS], name="Scenario"),
    )
    defaults = rates.drop(columns="published colony").to_numpy()
    yield false_findings_target(
        "False findings of the defaults, worst scenario", defaults, DATA_SETS
    )
    yield rates.reset_index()
