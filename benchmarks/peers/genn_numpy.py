"""CPU time on one thread, for 1,000 samples.

Both sides score the same distinct networks, from one run of evolution or of random search. Our
time includes compiling each sentence.
NumPy's is its forward pass and accuracy on parsed networks, in single precision over all samples
at once. "A whole fit" adds breeding, mapping and the rest of `evolve_network`. The pair scans are
the eleven that a default fit makes, in one pass: each training fold's, and that of all samples.
"""

import time

import numpy as np
import pandas as pd

from antloci._kernels.base import Context
from antloci._kernels.genn import Fitness
from antloci._kernels.grammar import PythonScore
from antloci.epistasis import simulate
from antloci.epistasis.genn import evolve_network
from antloci.epistasis.genn.cohort import Cohort
from antloci.epistasis.genn.language import read_language
from antloci.epistasis.genn.nominees import FEWEST_KEPT
from antloci.epistasis.interactions.holdout import HeldOutScan
from antloci.search import GrammaticalEvolution
from benchmarks.harness import Target, best_seconds
from tests.oracles import genn as oracle

TITLE = "GENN: speed"


def evolved_sentences(n_variables, fitness, random_search):
    """Return the distinct sentences of one run with the paper's settings, as terminals and text."""
    language, context, seen = read_language(None, n_variables), Context(), {}
    texts = [*language.grammar.words, *(f"x{number}" for number in range(n_variables))]

    def score(terminals):
        text = " ".join(texts[terminal] for terminal in terminals)
        seen[text] = np.array(terminals, np.int32)
        return fitness.of(seen[text], np.array([len(terminals)]))[0]

    search = GrammaticalEvolution(language.grammar, full_trees=True, random_search=random_search)
    search.search(context, PythonScore(context, score), 15 if random_search else 50, seed=1)
    return list(seen.values()), list(seen)


def scoring(method, missing):
    data = simulate.case_control(simulate.zz(), 50, missing=missing, seed=1)
    values, status = oracle.variables(data.genotypes.calls), data.status.to_numpy(np.int32)
    cohort, language = (
        Cohort.of(data.genotypes, pd.DataFrame(), []),
        read_language(None, len(values)),
    )
    fitness = Fitness(Context(), cohort, language, status, True, 0, 0)
    terminals, texts = evolved_sentences(len(values), fitness, method == "random")
    networks, values, is_case = [*map(oracle.parse, texts)], values.astype(np.float32), status == 1

    @np.errstate(all="ignore")
    def with_numpy():
        return [np.count_nonzero((oracle.total(n, values) > 1e-4) == is_case) for n in networks]

    joined, lengths = np.concatenate(terminals), np.array([*map(len, terminals)])
    ours = len(texts) / best_seconds(lambda: fitness.of(joined, lengths), 10)
    theirs = len(texts) / best_seconds(with_numpy)
    started = time.process_time()
    whole = evolve_network(data.genotypes, method=method, generations=50, seed=1, threads=1)
    in_a_fit = whole.evaluations / (time.process_time() - started)
    return Target(
        f"Networks scored a second: {method}, {missing:.0%} of calls missing",
        "20x NumPy",
        f"{ours / theirs:.1f}x ({ours:,.0f} against {theirs:,.0f}; {in_a_fit:,.0f} in a whole fit)",
        ours >= 20 * theirs,
    )


def fit_against_scans():
    data = simulate.case_control(simulate.xor(), 5000, seed=1)
    started = time.process_time()
    result = evolve_network(data.genotypes, seed=1, threads=1)
    fit = time.process_time() - started
    status, folds = data.status.to_numpy(), result.held_out["fold"].to_numpy() - 1
    shared = HeldOutScan.of(Context(), data.genotypes, status, folds, top=FEWEST_KEPT)
    scans = best_seconds(lambda: shared.leading_sets(2, ["joint"] * 11, 1, False), 1)
    measured = f"{fit / scans:.2f}x ({fit:.2f} s against {scans:.2f} s)"
    return Target(
        "A default fit at 5,000 SNPs", "under 2x its pair scans", measured, fit < 2 * scans
    )


def measure():
    yield scoring("published", 0)
    yield scoring("published", 0.02)
    yield scoring("random", 0)
    yield fit_against_scans()
