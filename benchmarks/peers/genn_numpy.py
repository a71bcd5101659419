"""CPU time on one thread, for 1,000 samples. A network that was remembered is not counted.

Our time is all of `evolve_network`: breeding, mapping, compiling and scoring. NumPy's is only its
forward pass and accuracy, in single precision over all samples at once, on ready-parsed networks
that evolve from the same grammar and settings. The pair scans are the eleven that a default fit
makes: one in each training fold, and one of all samples.
"""

import time

import numpy as np

from antloci._kernels.base import Context
from antloci.epistasis import simulate
from antloci.epistasis.genn import GRAMMAR, evolve_network
from antloci.epistasis.interactions import leading_sets
from antloci.search import Grammar, GrammaticalEvolution
from benchmarks.harness import Target, best_seconds
from tests.oracles import genn as oracle

TITLE = "GENN: speed"


def numpy_rate(data, method):
    values = oracle.variables(data.genotypes.calls).astype(np.float32)
    is_case, networks = data.status.to_numpy() == 1, []

    def accuracy(network):
        return np.count_nonzero((oracle.total(network, values) > 1e-4) == is_case) / len(is_case)

    def score(sentence):
        networks.append(oracle.parse(sentence))
        return accuracy(networks[-1])

    grammar = Grammar(GRAMMAR, {"variable": [f"x{number}" for number in range(len(values))]})
    with np.errstate(all="ignore"):
        GrammaticalEvolution(grammar, islands=2, random_search=method == "random").run(
            score, seed=1
        )
        return len(networks) / best_seconds(lambda: [accuracy(network) for network in networks])


def scoring(method, missing):
    data, results = simulate.case_control(simulate.zz(), 50, missing=missing, seed=1), []
    seconds = best_seconds(
        lambda: results.append(
            evolve_network(data.genotypes, method=method, generations=50, seed=1, threads=1)
        )
    )
    ours, theirs = results[0].evaluations / seconds, numpy_rate(data, method)
    return Target(
        f"Networks scored a second: {method}, {missing:.0%} of calls missing",
        "20x NumPy",
        f"{ours / theirs:.1f}x ({ours:,.0f} against {theirs:,.0f})",
        ours >= 20 * theirs,
    )


def fit_against_scans():
    data = simulate.case_control(simulate.xor(), 5000, seed=1)
    started = time.process_time()
    result = evolve_network(data.genotypes, seed=1, threads=1)
    fit = time.process_time() - started
    status, folds = data.status.to_numpy(), result.held_out["fold"].to_numpy()
    training = [np.where(folds == fold, -1, status) for fold in range(11)]
    scans = best_seconds(lambda: [leading_sets(data.genotypes, t, Context()) for t in training], 1)
    measured = f"{fit / scans:.2f}x ({fit:.2f} s against {scans:.2f} s)"
    return Target(
        "A default fit at 5,000 SNPs", "under 2x its pair scans", measured, fit < 2 * scans
    )


def measure():
    yield scoring("published", 0)
    yield scoring("published", 0.02)
    yield scoring("random", 0)
    yield fit_against_scans()
