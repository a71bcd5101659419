import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.stats import chi2_contingency

from antloci._kernels import genn as kernels
from antloci._kernels.base import Context
from antloci._kernels.grammar import map_genome
from antloci.data.genotypes import Genotypes
from antloci.epistasis.genn import GRAMMAR
from antloci.epistasis.genn.cohort import Cohort
from antloci.epistasis.genn.language import read_language
from antloci.epistasis.genn.nodes import Input, Node, Program
from antloci.epistasis.genn.variables import Measure
from antloci.search import Grammar
from tests.oracles import genn as oracle


def simulate(random, samples, snps, missing, covariates):
    calls = random.integers(3, size=(samples, snps))
    calls[1:][random.random((samples - 1, snps)) < missing] = -1
    extras = pd.DataFrame(random.normal(size=(samples, covariates)))
    cohort = Cohort.of(Genotypes.from_calls(calls), extras, [Measure(c, 0, 1) for c in extras])
    status = np.r_[0, 1, random.integers(-1, 2, samples - 2)].astype(np.int32)
    return cohort, np.vstack([oracle.variables(calls), extras.T]), status


def score(fitness, language, genome):
    terminals, _ = map_genome(language.grammar.tables, genome, 9)
    return fitness.of(terminals, np.array([len(terminals)]))[0]


@settings(max_examples=150)
@given(
    st.integers(0, 2**32),
    st.sampled_from([3, 255, 256, 1000, 3001]),
    st.sampled_from([1, 2, 4, 5, 30]),
    st.sampled_from([0, 0.1]),
    st.sampled_from([0, 0, 2]),
    st.booleans(),
)
def test_random_genomes_agree_with_the_oracle(seed, samples, snps, missing, covariates, balanced):
    random = np.random.default_rng(seed)
    cohort, values, status = simulate(random, samples, snps, missing, covariates)
    genome, language = (
        random.integers(256, size=300, dtype=np.uint8),
        read_language(None, len(values)),
    )
    sentence = Grammar(GRAMMAR, {"variable": [f"x{v}" for v in range(len(values))]}).map(genome, 0)
    assume(sentence)
    totals = oracle.total(oracle.parse(sentence), values) + oracle.EVOLVED_BIAS
    assert cohort.risks(language.compile(genome, 0)) == pytest.approx(oracle.sigmoid(totals), 1e-6)

    fitness = kernels.Fitness(Context(), cohort, language, status, balanced, 0, 0)
    shares = (status >= 0) / (status >= 0).sum()
    if balanced:
        shares = sum((status == class_) / (status == class_).sum() for class_ in (0, 1)) / 2
    too_close = shares @ (np.abs(totals) < 1e-5)  # Single precision may call these either way.
    assert score(fitness, language, genome) == pytest.approx(
        shares @ ((totals > 0) == status), abs=too_close + 1e-12
    )


@pytest.mark.parametrize(
    "sentence",
    [
        "multiply(1e30 <variable>, 1e30 <variable>)",
        "add(1 <variable>, 1 divide(1e30 <variable>, (1 / 1e30) <variable>))",
        "add((1e300 * 1e300) <variable>)",
    ],
)
def test_a_network_that_overflows_has_no_fitness(sentence):
    cohort, values, status = simulate(np.random.default_rng(1), 500, 3, 0, 0)
    language = read_language(f"<s> ::= {sentence} | add(1 <variable>)", len(values))
    fitness = kernels.Fitness(Context(), cohort, language, status, True, 0, 0)
    broken, sound = (
        score(fitness, language, np.array([first, 0, 1], np.uint8)) for first in (0, 1)
    )
    assert np.isnan(broken) and 0.4 < sound < 0.6


@pytest.mark.parametrize("operation", oracle.OPERATIONS)
def test_tuning_reaches_a_minimum_of_the_penalised_deviance(operation):
    random = np.random.default_rng(2)
    values = random.uniform(0.5, 2, (3, 400)) * random.choice([-1, 1], (3, 400))

    def network(w):
        return "add", [(w[3], (operation, [(w[0], 0), (1, 1), (w[1], 2)])), (w[2], 0)][::-1]

    def risk(w):
        return oracle.sigmoid(oracle.total(network(w), values) + w[4])

    def loss(w):
        likelihood = cases @ np.log(risk(w)) + (5 - cases) @ np.log(1 - risk(w))
        return -2 * likelihood + 0.5 * w[:4] @ w[:4]

    cases = random.binomial(5, risk([1.5, 0.7, 0.5, 3, -1])).astype(float)
    hidden = Node(operation, (Input(1, 0), Input(1, 1), Input(1, 2)))
    program = Program.of(Node("add", (Input(0, 0), Input(1, hidden))), 0)
    is_free = np.array([1, 0, 1, 1, 1], np.uint8)
    bias, tuned, _ = kernels.tune(
        Context(), program, is_free, values, cases, np.full(400, 5.0), 0.5
    )
    weights = np.r_[program.weights[[0, 2, 3, 4]], bias]
    assert tuned == pytest.approx(loss(weights))
    assert tuned == pytest.approx(minimize(loss, weights).fun, abs=0.05)


def test_conditional_statistics_are_sums_of_g_tests():
    random = np.random.default_rng(3)
    cohort, _, status = simulate(random, 1500, 4, 0.1, 0)
    strata, calls = random.integers(3, size=1500), cohort.genotypes.calls
    groups = np.where(status < 0, -1, 2 * strata + status).astype(np.int32)

    def g_test(snp, stratum):
        used = (status >= 0) & (snp >= 0) & (strata == stratum)
        return chi2_contingency(pd.crosstab(snp[used], status[used]), lambda_=0).statistic

    expected = [sum(g_test(snp, stratum) for stratum in range(3)) for snp in calls.T]
    assert kernels.conditional_statistics(Context(), cohort, groups, 3) == pytest.approx(expected)
