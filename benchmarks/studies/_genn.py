"""The paper's simulated studies, for the GENN modules."""

import itertools
import sys

import numpy as np
import pandas as pd

from antloci.epistasis import GENNClassifier, simulate
from antloci.epistasis.genn import evolve_network
from benchmarks.harness import Target

MODELS = {"XOR": simulate.xor(), "ZZ": simulate.zz()}


def data_sets(model, n_snps, count):
    """Yield a seed and a study of 500 cases and 500 controls; no two cells share a seed."""
    for replicate in range(count):
        seed = 10**7 * (1 + list(MODELS).index(model)) + 1000 * n_snps + replicate
        yield seed, simulate.case_control(MODELS[model], n_snps, seed=seed)


def best_accuracy(model):
    """Return the balanced accuracy of calling each cell by its likelier class."""
    shares = np.outer([0.25, 0.5, 0.25], [0.25, 0.5, 0.25])
    cases, controls = shares * MODELS[model], shares * (1 - MODELS[model])
    return np.maximum(cases / cases.sum(), controls / controls.sum()).sum() / 2


def new_sample_accuracy(network, model, causal):
    """Return a network's expected balanced accuracy, summed exactly over all genotypes.

    A SNP that is not causal is taken at allele frequency 0.5.
    """
    snps = list(dict.fromkeys([*causal, *network.snps]))
    calls = pd.DataFrame(np.indices((3,) * len(snps)).reshape(len(snps), -1).T, columns=snps)
    shares = np.array([0.25, 0.5, 0.25])[calls.to_numpy()].prod(axis=1)
    risk = MODELS[model][calls[causal[0]], calls[causal[1]]]
    is_called = network.risk(calls, calls[[]]) > 0.5
    sensitivity = np.average(is_called, weights=shares * risk)
    return (sensitivity + np.average(~is_called, weights=shares * (1 - risk))) / 2


def default_power(sizes, count):
    """Yield the default's targets at some numbers of SNPs, and the table behind them."""
    rows = []
    for n_snps, model in itertools.product(sizes, MODELS):
        fits = []
        for seed, data in data_sets(model, n_snps, count):
            fit = GENNClassifier(random_state=seed, n_jobs=1).fit(data.genotypes, data.status)
            accuracy = new_sample_accuracy(fit.network_, model, data.causal)
            fits.append((set(fit.snps_) == set(data.causal), accuracy, 1 - fit.prediction_error_))
        exact, accuracy, reported = 100 * np.array(fits).T
        best = 100 * best_accuracy(model)
        rows.append(
            (n_snps, model, exact.mean(), best, accuracy.mean(), accuracy.min(), reported.mean())
        )
        print(*rows[-1], file=sys.stderr)
    columns = ["SNPs", "Model", "Exact, %", "Best possible", "New samples", "Worst", "Reported"]
    table = pd.DataFrame(rows, columns=columns)
    job = f"GENN, {' and '.join(f'{size:,}' for size in sizes)} SNPs"
    power, gap = table["Exact, %"].min(), (table["Best possible"] - table["New samples"]).max()
    yield Target(
        f"{job}: exactly the true pair",
        f"95% of {count} data sets",
        f"{power:.0f}% in the worst cell",
        power >= 95,
    )
    yield Target(
        f"{job}: accuracy on new samples",
        "within 2 points of the best possible",
        f"{gap:.2f} points below in the worst cell",
        gap <= 2,
    )
    yield table


def search_power(method, model, n_snps, count, population, generations, full_trees=True):
    """Return percentages for the paper's methods, over `count` data sets."""
    fits = []
    for seed, data in data_sets(model, n_snps, count):
        sizes = {"population": population, "generations": generations, "full_trees": full_trees}
        result = evolve_network(data.genotypes, method=method, seed=seed, threads=1, **sizes)
        causal, sets = set(data.causal), [set(snps) for snps in result.folds["snps"]]
        fits.append(
            {
                "Exact": set(result.snps) == causal,
                "Exact, by test error": sets[result.folds["held_out_accuracy"].argmax()] == causal,
                "Folds with both SNPs": np.mean([snps >= causal for snps in sets]),
                "Held-out accuracy": result.accuracy,
            }
        )
    means = (100 * pd.DataFrame(fits).mean()).to_dict()
    print(method, model, n_snps, sizes, means, file=sys.stderr)
    return means
