import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from antloci import Cross, InputError, qtl
from antloci._kernels.base import Context
from antloci.qtl.design.experiment import Experiment
from antloci.qtl.design.study import scenario_grid
from antloci.qtl.design.tallies import tallied_lods


def test_power_and_precision_at_a_marker_follow_normal_theory():
    # Two markers 0.001 cM apart are one test, whose power is that of a noncentral F.
    options = {"markers": 2, "permutations": 400, "seed": 1}
    weak, strong = qtl.simulate_design(200, 0.001, [0.25, 1], 0.5, 0, 400, **options).table.iloc
    expected = stats.ncf.sf(stats.f.isf(0.05, 2, 197), 2, 197, 200 * 2 * 0.125**2)
    assert weak["power"] == pytest.approx(expected, abs=3 * weak["power_se"])
    assert weak["additive_bias"] > 0  # the winner's curse
    assert strong["variance_explained"] == pytest.approx(1 / 3)
    for name, sd in (("additive", np.sqrt(2 / 200)), ("dominance", np.sqrt(4 / 200))):
        assert strong[f"{name}_sd"] == pytest.approx(sd, abs=3 * strong[f"{name}_sd_se"])
        assert abs(strong[f"{name}_bias"]) < 3 * strong[f"{name}_bias_se"]
        assert strong[f"{name}_mse"] == pytest.approx(sd**2, abs=3 * strong[f"{name}_mse_se"])


def test_no_qtl_gives_the_level_and_more_chromosomes_less_power():
    options = {"kind": "dh", "permutations": 400, "step": 5, "seed": 1}
    null, one = qtl.simulate_design(80, 10, [0, 0.35], 1, 0.5, 400, **options).table["power"]
    many = qtl.simulate_design(80, 10, 0.35, 1, 0.5, 100, chromosomes=10, **options).table["power"]
    assert null == pytest.approx(0.05, abs=0.033)
    assert many[0] < one - 0.15


def test_one_seed_gives_one_study(on_every_path):
    first, *others = on_every_path(
        lambda threads: qtl.simulate_design(60, 10, 0.5, 0.5, 0, 30, seed=1, threads=threads).table
    )
    assert all(first.equals(other) for other in others)


@pytest.fixture(scope="module")
def smooth_study():
    table = scenario_grid([300, 600, 900], [5, 10], [0.2, 0.5, 0.8], [0.25, 0.75], [0, 0.5])
    signal = table["qtl_sd"] * table["individuals"] ** 0.5
    return table.assign(
        power=stats.norm.cdf(signal - 3.5),
        position_sd=table["spacing"] * 10 / signal,
        additive_sd=(2 / table["individuals"]) ** 0.5,
        dominance_sd=(4 / table["individuals"]) ** 0.5,
    )


def test_the_surrogate_interpolates_and_refuses_to_extrapolate(smooth_study):
    surrogate = pickle.loads(pickle.dumps(qtl.DesignSurrogate(seed=1).fit(smooth_study)))
    shares, offsets = np.linspace(0.25, 0.75, 6), np.linspace(0, 0.5, 11)
    grid = surrogate.predict(
        range(300, 901, 50), range(5, 11), np.arange(2, 9) / 10, shares, offsets
    )
    assert len(grid) == 36_036
    assert grid["power"].between(0, 1).all()
    np.testing.assert_allclose(grid["additive_sd"], (2 / grid["individuals"]) ** 0.5, rtol=0.1)
    with pytest.raises(InputError, match="individuals from 300 to 900"):
        surrogate.predict(200, 5, 0.5, 0.5, 0)


def test_scores_come_from_held_out_scenarios(smooth_study):
    noise = np.random.default_rng(1).uniform(1, 2, len(smooth_study))
    scores = qtl.DesignSurrogate(seed=1).evaluate(smooth_study.assign(dominance_sd=noise), 3)
    assert scores.loc["additive_sd", "r2"] > 0.9
    assert scores.loc["dominance_sd", "t"] < 0.1
    shapes = qtl.DesignSurrogate(seed=1).search_shapes(smooth_study, [(1,), (10, 6)], splits=2)
    assert shapes["hidden"].tolist() == [(10, 6), (1,)]


def test_a_plan_gives_its_power_in_real_scans():
    plan = qtl.plan_experiment(0.2, "backcross", 4, 60, [5, 30], power=0.7, step=2, seed=1)
    assert plan.table["spacing"].tolist() == [5, 30]
    random, markers, found = np.random.default_rng(1), qtl.even_map(4, 60, 30), []
    for _ in range(200):
        loci = [qtl.QTL(1, random.uniform(0, 60), additive=1)]  # a variance of 1/4, beside 1
        cross = qtl.simulate_cross(markers, plan.table["individuals"][1], "bc", loci, seed=random)
        result = qtl.scan(cross, "trait", step=2, permutations=199, seed=random)
        found.append(result.table["lod"][:31].max() > result.threshold())
    assert np.mean(found) == pytest.approx(0.7, abs=0.1)


def test_a_plan_uses_the_surrogate_only_where_it_applies():
    options = {"kind": "dh", "step": 5, "seed": 1}
    sizes = [40, 70, 100, 130]
    study = qtl.simulate_design(
        sizes, 10, [0.35, 0.4, 0.45], 1, 0.25, 150, permutations=400, **options
    )
    options |= {"surrogate": qtl.DesignSurrogate(seed=1).fit(study), "power": 0.8, "spacing": 10}
    plans = [qtl.plan_experiment(0.14, chromosomes=n, replicates=100, **options) for n in (1, 2)]
    # Only a search by simulation starts with small pilot runs.
    assert [plan.curves["replicates"].min() for plan in plans] == [100, 20]
    assert pd.concat(plan.table for plan in plans)["power"].between(0.75, 0.93).all()


@pytest.mark.parametrize(
    "call",
    [
        lambda: qtl.plan_experiment(1e-7),
        lambda: qtl.plan_experiment(5),
        lambda: qtl.plan_experiment(0.1, "dh", dominance_ratio=1),
        lambda: qtl.plan_experiment(0.1, spacing=[]),
        lambda: qtl.simulate_design(100, 10, 0.5, 0.5, 0, kind="backcross"),
        lambda: qtl.simulate_design(100, "wide", 0.5, 0.5, 0),
        lambda: qtl.DesignSurrogate().predict(300, 5, 0.5, 0.5, 0),
        lambda: qtl.DesignSurrogate().fit(pd.DataFrame()),
    ],
)
def test_impossible_requests_are_refused(call):
    with pytest.raises(InputError):
        call()


@pytest.mark.parametrize(
    ("kind", "size", "length"), [("f2", 200, 47), ("f2", 5, 20), ("ril-sib", 60, 30), ("dh", 30, 0)]
)
def test_tallies_give_the_lods_of_a_real_scan(kind, size, length):
    experiment = Experiment(kind, size, 1, length, 10, 3, 0.5, 0)
    brood = experiment.breed(np.random.default_rng(1), length / 3, 12)
    markers = experiment.genome.table().query("not marker.str.contains('loc')").set_index("marker")
    found = tallied_lods(experiment, [brood], Context())
    for lods, states, trait in zip(found, *(np.split(part, 12) for part in brood), strict=True):
        cross = Cross(kind, np.array(experiment.genome.kind.genotypes)[states], markers)
        expected = qtl.scan(cross, trait, "hk", 3, 0, permutations=0).table["lod"]
        np.testing.assert_allclose(lods, expected, atol=1e-6)


@pytest.mark.parametrize("kind", ["f2", "backcross"])
def test_a_plans_threshold_is_that_of_permutations(kind):
    row = qtl.plan_experiment(0.2, kind, 3, 60, 10, step=2, replicates=500, seed=1).table.iloc[0]
    cross = qtl.simulate_cross(qtl.even_map(3, 60), row["individuals"], kind, seed=1)
    expected = qtl.scan(cross, "trait", step=2, permutations=20_000, seed=1).threshold()
    assert row["threshold"] == pytest.approx(expected, abs=0.08)


def test_junk_is_refused(refuses_junk, smooth_study, monkeypatch):
    monkeypatch.setattr("antloci.qtl.design.surrogate.ITERATIONS", 2)
    refuses_junk(qtl.simulate_design, 20, 10, 0.5, 0.5, 0, 1, markers=2, permutations=20)
    refuses_junk(qtl.plan_experiment, 0.9, "dh", 1, 0, 10, replicates=20)
    refuses_junk(qtl.DesignSurrogate, then=lambda surrogate: surrogate.fit(smooth_study))
    surrogate = qtl.DesignSurrogate(seed=1)
    refuses_junk(surrogate.fit, smooth_study)
    refuses_junk(surrogate.predict, 300, 5, 0.5, 0.5, 0)
    refuses_junk(surrogate.evaluate, smooth_study, 1)
    refuses_junk(surrogate.search_shapes, smooth_study, [(2,)], 1)
