import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import solve_triangular

from antloci.pedigree import compare_plans, evaluate_plan, plan_genotyping, simulate
from antloci.pedigree.planning import METHODS
from tests.oracles import pedigree as oracle


@pytest.fixture(scope="module")
def herd():
    return simulate.pedigree(400, 5, seed=1)


@given(st.integers(0, 10**6))
def test_variance_gains_are_those_of_the_best_linear_predictor(seed):
    random = np.random.default_rng(seed)
    ped = oracle.random_pedigree(random, 40)
    known, targets = random.permutation(40)[: seed % 4], random.permutation(40)[:25]
    method = ("variance", "random")[seed % 2]
    plan = plan_genotyping(ped, 20, method, None, ped.ids[known], ped.ids[targets], seed=1)
    chosen, a = [*known, *ped.places(plan.ids)], oracle.relationships(ped)
    shares = [
        oracle.explained_variance(a, chosen[:k], targets)
        for k in range(len(known), len(chosen) + 1)
    ]
    np.testing.assert_allclose(plan.table["gain"], np.diff(shares), atol=1e-6)
    assert plan.baseline == pytest.approx(shares[0], abs=1e-6)


def test_the_variance_plan_is_as_good_as_exact_greedy(herd):
    left = a = oracle.relationships(herd)
    for _ in range(30):
        best = np.argmax((left**2).sum(axis=0) / np.maximum(np.diag(left), 1e-9))
        left = left - np.outer(left[best], left[best]) / left[best, best]
    exact = 1 - np.trace(left) / np.trace(a)
    assert plan_genotyping(herd, 30).table["cumulative"].iloc[-1] == pytest.approx(exact, rel=0.002)


@pytest.mark.parametrize("method", ["variance", "random"])
def test_the_estimated_gains_of_a_large_plan_are_near_the_exact_ones(method):
    ped = simulate.pedigree(16_000, 15, founders=300, sire_share=0.04, seed=1)
    targets, costs = np.arange(len(ped)) % 8 == 0, 1 + np.arange(len(ped)) % 3 / 10
    plan = plan_genotyping(ped, 1000, method, targets=targets, costs=costs, seed=1, threads=1)
    assert plan.ids.is_unique and 999 <= costs[ped.places(plan.ids)].sum() <= 1000.001
    chosen = ped.places(plan.ids)
    columns = np.zeros((len(ped), len(chosen)))
    columns[chosen, np.arange(len(chosen))] = 1
    columns = ped.relationship_product(columns)
    whitened = solve_triangular(np.linalg.cholesky(columns[chosen]), columns[targets].T, lower=True)
    exact = (whitened**2).sum(axis=1) / (1 + ped.inbreeding()[targets]).sum()
    errors = (plan.table["gain"] - exact)[-150:].abs()
    assert 1e-5 < errors.sum() / exact[-150:].sum() < 0.1
    assert plan.table["cumulative"].iloc[-1] == pytest.approx(exact.sum(), abs=0.002)
    if method == "variance":
        assert (exact / costs[chosen])[-150:].min() > 0.9 * (exact / costs[chosen])[-1]


def test_the_published_colony_reaches_the_optimum_of_its_objective(herd):
    frame = herd.to_frame()
    worth = pd.concat(
        frame.groupby(role).size() + frame.groupby(role)[mate].nunique()
        for role, mate in (("sire", "dam"), ("dam", "sire"))
    )
    plan = plan_genotyping(herd, 0.05, "published", seed=1)
    assert worth[plan.ids].sum() == worth.nlargest(20).sum()


def test_the_a_inverse_rules_take_the_largest_diagonal_elements(herd):
    diagonal = pd.Series(np.diag(np.linalg.inv(oracle.relationships(herd))), herd.ids)
    for method, counts in (("a-inverse", (10, 10)), ("a-inverse-males", (20, 0))):
        best = sum(diagonal[herd.sex == sex].nlargest(n).sum() for sex, n in enumerate(counts, 1))
        assert diagonal[plan_genotyping(herd, 20, method).ids].sum() == pytest.approx(best)


def test_the_alleles_plan_predicts_what_fresh_loci_give(herd):
    plan = plan_genotyping(herd, 20, "alleles", genotyped=herd.ids[:30], seed=1)
    rule = plan_genotyping(herd, 20, "a-inverse", genotyped=herd.ids[:30])
    measured = evaluate_plan(herd, plan, seed=1).akp
    assert 100 * plan.table["cumulative"].iloc[-1] == pytest.approx(measured, abs=0.5)
    assert measured > evaluate_plan(herd, rule, seed=1).akp


@pytest.mark.parametrize("method", METHODS)
def test_every_method_honours_the_request_on_every_path(herd, method, on_every_path):
    candidates, genotyped = herd.ids[100:], herd.ids[::7]
    costs = pd.Series(np.random.default_rng(1).integers(1, 5, 300), candidates)
    plan, *others = on_every_path(
        lambda threads: plan_genotyping(
            herd,
            50,
            method,
            candidates,
            genotyped,
            costs=costs,
            iterations=10,
            seed=2,
            threads=threads,
        )
    )
    assert all(other.table.equals(plan.table) for other in others)
    assert plan.ids.is_unique
    assert plan.ids.isin(candidates.difference(genotyped)).all()
    assert 47 <= costs[plan.ids].sum() == plan.table["spent"].iloc[-1] <= 50
    assert pickle.loads(pickle.dumps(plan)).plot().axes


@pytest.mark.parametrize("method", ["variance", "alleles", "published"])
def test_targets_and_costs_steer_the_choice(method):
    ped = oracle.build([(-1, -1), (-1, -1), *[(0, -1)] * 12, *[(1, -1)] * 8])
    options = {"iterations": 200, "seed": 1}
    assert plan_genotyping(ped, 1, method, **options).ids.tolist() == ["a0"]
    assert plan_genotyping(ped, 1, method, targets=ped.ids[14:], **options).ids.tolist() == ["a1"]
    assert plan_genotyping(ped, 10, method, costs=[10, 2, *[9] * 20], **options).ids.tolist() == [
        "a1"
    ]


@pytest.mark.parametrize(
    ("budget", "count"), [(1, 1), (0.05, 20), (1.0, 400), (30.0, 30), (999, 400)]
)
def test_a_budget_is_a_count_or_a_share(herd, budget, count):
    assert len(plan_genotyping(herd, budget).ids) == count


def test_evaluation_matches_arithmetic_for_a_genotyped_sire():
    """An allele is known where he is homozygous; he explains a quarter of his offspring."""
    ped = oracle.build([(-1, -1), *[(0, -1)] * 99])
    result = evaluate_plan(ped, ["a0"], 0.3, targets=ped.ids[1:], loci=4000, seed=1)
    errors = result.standard_errors
    assert errors["akp"] == pytest.approx(50 * np.sqrt(0.58 * 0.42 / 4000), rel=0.05)
    assert result.akp == pytest.approx(29, abs=4 * errors["akp"])
    assert result.dosage_r2 == pytest.approx(0.25, abs=4 * errors["dosage_r2"])
    assert errors["dosage_r2"] < 0.01


def test_with_nobody_genotyped_the_sampler_is_right_by_chance():
    result = evaluate_plan(oracle.build([(-1, -1)] * 400), [], 0.3, seed=1)
    assert (result.akp, result.dosage_r2) == (0, 0)
    assert result.akg == pytest.approx(58, abs=0.3)
    assert result.benefit == pytest.approx(8 * result.akg)
    assert result.aptg == pytest.approx(0.49**2 + 0.42**2 + 0.09**2, abs=0.003)


def test_a_comparison_is_the_same_on_every_path(herd, on_every_path):
    plan = plan_genotyping(herd, 20)
    first, *others = on_every_path(
        lambda threads: compare_plans(plan, loci=40, seed=1, threads=threads)
    )
    assert all(other.table.equals(first.table) for other in others)
    assert first.table["dosage_r2"][0] == evaluate_plan(herd, plan, loci=40, seed=1).dosage_r2


def test_gene_dropping_recombines_by_the_map():
    ped = oracle.build([(-1, -1), *[(0, -1)] * 4000])
    true = simulate.genotypes(ped, 50, 0.5, length=100, seed=1)
    first = np.unpackbits(true.phase, axis=1, count=len(ped), bitorder="little").T
    a, b = np.flatnonzero(true.calls[0] == 1)[[0, 5]]
    recombinant = (first[1:, a] == first[0, a]) != (first[1:, b] == first[0, b])
    assert recombinant.mean() == pytest.approx((1 - np.exp(-(b - a) / 25)) / 2, abs=0.025)
