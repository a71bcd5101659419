import pickle
from dataclasses import replace
from inspect import signature

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

from antloci import InputError
from antloci.data.genotypes import Genotypes
from antloci.epistasis import GENNClassifier, simulate
from antloci.epistasis.genn import evolve_network, validation

COPIES = np.indices((3, 3, 3))


def quick(method="auto", **options):
    return GENNClassifier(method, **{"folds": 3, "random_state": 1, "n_jobs": 1} | options)


def frame_of(data):
    return pd.DataFrame(data.genotypes.calls, columns=data.genotypes.snps.index)


@pytest.fixture(scope="module")
def xor():
    return simulate.case_control(simulate.xor(), 12, seed=1)


@pytest.fixture(scope="module")
def fitted(xor):
    return quick().fit(xor.genotypes, xor.status)


@pytest.mark.parametrize(
    ("penetrance", "options"),
    [
        (simulate.xor(), {"n_snps": 300}),
        (simulate.zz(), {"missing": 0.05}),
        (simulate.zz(), {"cases": 150, "controls": 1500}),
        (simulate.xor(order=3), {}),
        (expit(0.8 * COPIES.sum(axis=0) - 4), {"frequency": 0.3}),
        (expit(1.5 * (COPIES[:2].sum(axis=0) % 2) + COPIES[2] - 4), {"n_snps": 300}),
    ],
    ids=["xor", "missing", "unbalanced", "three-way", "main effects", "pair beside a main effect"],
)
def test_the_default_finds_exactly_the_causal_snps(penetrance, options):
    data = simulate.case_control(penetrance, **{"n_snps": 30, "seed": 2} | options)
    model = quick().fit(data.genotypes, data.status)
    assert set(model.snps_) == set(data.causal)
    assert model.result_.found


@pytest.mark.parametrize("controls", [500, 3000])
def test_accuracy_is_the_best_possible_and_is_reported_fairly(controls):
    data = simulate.case_control(simulate.zz(), 2, controls=controls, seed=3)
    model = quick().fit(data.genotypes, data.status)
    cells = np.indices((3, 3)).reshape(2, 9).T
    assert (model.predict(cells) == (cells.sum(axis=1) == 2)).all()
    best = (1 + 0.625 / (1 - 0.025)) / 2  # Every case is called, and the controls off the diagonal.
    assert 1 - model.prediction_error_ == pytest.approx(best, abs=3 * model.result_.standard_error)


def test_three_dominant_snps_get_the_true_rule():
    is_risky = (COPIES > 0).all(axis=0)
    data = simulate.case_control(0.03 + 0.4 * is_risky, 3, 1000, 1000, frequency=0.4, seed=1)
    assert (quick().fit(data.genotypes).predict(COPIES.reshape(3, 27).T) == is_risky.ravel()).all()


def test_without_balancing_the_output_is_the_studys_own_probability():
    data = simulate.case_control([0.1, 0.2, 0.4], 5, cases=300, controls=1200, seed=1)
    risk = quick(balanced=False).fit(data.genotypes).predict_proba(data.genotypes)[:, 1]
    assert risk.mean() == pytest.approx(0.2, abs=0.002)


@pytest.mark.parametrize("method", ["auto", "published", "random"])
def test_null_data_gives_chance_accuracy_and_nothing_found(method):
    results = [
        quick(method, generations=10)
        .fit(simulate.case_control(0.1, 40, seed=seed).genotypes)
        .result_
        for seed in range(6)
    ]
    assert np.mean([result.accuracy for result in results]) == pytest.approx(0.5, abs=0.02)
    assert all(result.summary().startswith("Nothing was found") for result in results)


@pytest.mark.parametrize("method", ["auto", "published"])
def test_held_out_samples_play_no_part_in_their_fold(xor, method):
    first = evolve_network(xor.genotypes, method=method, generations=5, folds=3, seed=1)
    calls = xor.genotypes.calls.copy()
    held_out = np.flatnonzero(first.held_out["fold"] == 1)
    calls[held_out] = calls[np.random.default_rng(1).permutation(held_out)]
    scrambled = Genotypes.from_calls(calls, xor.genotypes.snps, xor.genotypes.samples)
    second = evolve_network(scrambled, method=method, generations=5, folds=3, seed=1)
    assert first.folds.loc[0, "formula"] == second.folds.loc[0, "formula"]
    assert first.folds.loc[1, "training_accuracy"] != second.folds.loc[1, "training_accuracy"]


@pytest.mark.parametrize("method", ["auto", "published", "random"])
@pytest.mark.parametrize("seed", range(3))
def test_the_printed_formula_gives_the_predictions(method, seed):
    data, random = (
        simulate.case_control(simulate.zz(), 4, missing=0.1, seed=seed),
        np.random.default_rng(seed),
    )
    frame = frame_of(data).set_axis(["1:5 A>G", "1_5 A>G", "rs'3\n", "é4"], axis=1)
    status = data.status.to_numpy()
    frame["age"] = np.where(random.random(1000) < 0.05, np.nan, random.normal(50 + 4 * status, 9))
    frame["site"] = np.where(random.random(1000) < 0.3 + 0.2 * status, "north", "South")
    model = quick(method, generations=8, random_state=seed).fit(frame, status, ["age", "site"])
    program = {}
    exec(model.network_.source, program)
    risk = np.array([program["risk"](sample) for sample in frame.to_dict("records")])
    assert str(model.network_) in model.network_.source
    assert risk == pytest.approx(model.predict_proba(frame)[:, 1], abs=1e-9)
    assert ((risk > 0.5) == model.predict(frame)).all()


def test_a_snp_that_acts_only_with_a_covariate_is_found():
    random = np.random.default_rng(1)
    calls, dose = random.binomial(2, 0.5, (1500, 40)), random.normal(size=1500)
    status = random.random(1500) < expit(1.2 * dose * (calls[:, 7] - 1))
    model = quick().fit(calls, status, covariates=dose)
    assert model.snps_ == [7]
    assert (model.predict(calls, covariates=dose) == status).mean() > 0.58
    with pytest.raises(InputError, match="covariates0"):
        model.predict(calls)


def two_breeds(xor=0.0):
    """The breeds differ in risk and in allele frequencies; the first two SNPs may interact."""
    random = np.random.default_rng(1)
    breed, frequencies = random.integers(2, size=1000), random.uniform(0.1, 0.9, (2, 40))
    frequencies[:, :2] = 0.5
    calls = random.binomial(2, frequencies[breed])
    logits = 2.2 * (breed - 0.5) + xor * (calls[:, :2].sum(axis=1) % 2 - 0.5)
    return calls, random.random(1000) < expit(logits), breed


@pytest.mark.parametrize("method", ["auto", "published"])
@pytest.mark.parametrize("given", [True, False])
def test_population_structure_is_not_a_finding(method, given):
    calls, status, breed = two_breeds()
    result = (
        quick(method, generations=10).fit(calls, status, None, breed if given else None).result_
    )
    assert not result.found and result.ancestry_axes == (not given)
    assert method == "published" or result.snps == []


def test_a_true_pair_is_found_among_snps_of_ancestry():
    calls, status, _ = two_breeds(xor=2)
    model = quick().fit(calls, np.where(np.arange(1000) < 5, np.nan, status))
    assert model.snps_ == [0, 1] and model.result_.found
    assert "allow for 1 axis of ancestry" in model.result_.summary()
    assert (model.predict(calls) == calls[:, :2].sum(axis=1) % 2).all()


def test_male_x_calls_are_not_a_finding():
    random = np.random.default_rng(1)
    male = random.random(1000) < 0.5
    calls = np.where(
        male[:, None], 2 * random.integers(2, size=(1000, 8)), random.binomial(2, 0.5, (1000, 8))
    )
    data = Genotypes.from_calls(
        calls, pd.DataFrame({"chromosome": ["X"] * 8}), pd.DataFrame({"sex": 2 - male})
    )
    model = quick().fit(data, random.random(1000) < 0.2 + 0.6 * male)
    assert model.snps_ == [] and (model.predict(data) == male).all()


def test_published_evolution_enriches_the_causal_snps_and_random_search_does_not(xor):
    evolved, control = (quick(m).fit(xor.genotypes).result_ for m in ("published", "random"))
    causal = list(xor.causal)

    def share(result):
        return result.occurrences[causal].iloc[-1].sum() / result.occurrences.iloc[-1].sum()

    assert share(control) == pytest.approx(2 / 12, abs=0.03)
    assert share(evolved) > 1.5 * share(control)
    assert (
        evolved.history["effective_size"].iloc[-1] < control.history["effective_size"].iloc[-1] / 2
    )
    assert evolved.history["total_size"].iloc[-1] > 2 * control.history["total_size"].iloc[-1]
    assert set(evolved.snps) >= set(causal)


@pytest.mark.parametrize("method", ["auto", "published"])
def test_one_seed_gives_one_result(method, on_every_path, monkeypatch):
    data = simulate.case_control(simulate.zz(), 10, 3000, 3000, missing=0.01, seed=1)

    def fit(threads):
        result = (
            quick(method, population=300, generations=4, n_jobs=threads).fit(data.genotypes).result_
        )
        return (
            result.folds.to_csv(),
            result.history.to_csv(),
            result.occurrences.to_csv(),
            result.evaluations,
        )

    folds_side_by_side = fit(2)
    monkeypatch.setattr(validation, "THREADED_POPULATION", 0)
    assert set(on_every_path(fit)) == {folds_side_by_side}


def test_new_samples_are_matched_by_snp_name_and_allele(xor):
    data = simulate.case_control([0.05, 0.2, 0.6], 6, seed=1).genotypes
    model = quick().fit(data)
    expected = model.predict_proba(data)
    swapped = data.snps.assign(counted_allele="G", other_allele="A")
    flipped = Genotypes.from_calls(2 - data.calls[:, ::-1], swapped.iloc[::-1])
    assert (model.predict_proba(flipped) == expected).all()
    assert (model.predict_proba(data.calls) == expected).all()
    with pytest.raises(InputError, match="strand"):
        model.predict(replace(data, snps=data.snps.assign(counted_allele="T", other_allele="C")))
    with pytest.raises(InputError, match=f"lack {model.snps_[0]}"):
        model.predict(data.take(snps=~data.snps.index.isin(model.snps_)))
    with pytest.raises(InputError, match="fitted to 6 SNPs"):
        model.predict(data.calls[:, :3])


@pytest.mark.parametrize("labels", [(1, 2), ("control", "case"), (False, True), ("no", "yes")])
def test_predictions_use_the_labels_that_were_fitted(xor, fitted, labels):
    model = quick().fit(xor.genotypes.calls, np.array(labels)[xor.status])
    predicted = model.predict(xor.genotypes)
    assert (predicted == np.array(labels)[fitted.predict(xor.genotypes)]).all()
    assert (model.classes_[model.predict_proba(xor.genotypes).argmax(axis=1)] == predicted).all()


def test_it_works_in_scikit_learn_and_pickles(xor, fitted):
    scores = cross_val_score(
        clone(fitted), frame_of(xor), xor.status.to_numpy(), cv=2, scoring="roc_auc"
    )
    assert scores.min() > 0.7
    copy = pickle.loads(pickle.dumps(fitted))
    assert (copy.predict(xor.genotypes) == fitted.predict(xor.genotypes)).all()


def test_a_users_grammar_shapes_the_networks(xor):
    grammar = "<net> ::= multiply(<w> <variable>, 1 <variable>)\n<w> ::= 2 | -2"
    model = quick("published", grammar=grammar).fit(xor.genotypes)
    assert model.network_.root.operation == "multiply" and set(model.snps_) == set(xor.causal)
    with pytest.raises(InputError, match="line 2: a network has no word 'two'"):
        quick(grammar=grammar.replace("2 |", "two |")).fit(xor.genotypes)
    with pytest.raises(InputError, match="which is not a network"):
        quick(grammar="<net> ::= <variable> + <variable>").fit(xor.genotypes)


@given(
    st.integers(0, 2**32),
    st.sampled_from([0, 1, 4, 5, 9, 40]),
    st.integers(0, 4),
    st.sampled_from([[0, 1, 2], [1], [-1], [np.nan, 0, 2], [0, 0.5]]),
    st.sampled_from([None, 0, 1, 1e200, np.nan]),
    st.sampled_from(["auto", "published"]),
)
def test_any_small_input_gives_a_result_or_an_input_error(
    seed, samples, snps, calls, scale, method
):
    random = np.random.default_rng(seed)
    genotypes = random.choice(calls, (samples, 2 * snps))[:, ::2]
    genotypes.flags.writeable = False
    covariates = None if scale is None else scale * random.normal(size=samples)
    try:
        model = quick(method, population=8, generations=2).fit(
            genotypes, np.arange(samples) % 2, covariates
        )
    except InputError:
        assert samples < 4 or not snps or 0.5 in calls or scale == 1e200
    else:
        assert model.predict_proba(genotypes, covariates).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize(
    "option", [{"method": "best"}, {"folds": 1}, {"balanced": "no"}, {"generations": 10**9}]
)
def test_bad_options_are_named(xor, option):
    with pytest.raises(InputError, match=next(iter(option))):
        quick(**option).fit(xor.genotypes)


def test_junk_arguments_are_refused(refuses_junk):
    data = simulate.case_control([0.05, 0.3, 0.9], 2, 30, 30, seed=1).genotypes
    small = {"method": "published", "population": 4, "generations": 1, "folds": 2}
    refuses_junk(evolve_network, data, threads=1, **small)
    refuses_junk(GENNClassifier, n_jobs=1, **small, then=lambda model: model.fit(data))
    refuses_junk(quick(**small).fit, data)
    model = quick(**small).fit(data)
    for method in (model.predict_proba, model.score):
        refuses_junk(method, data)


def test_the_estimator_has_the_options_and_defaults_of_the_function():
    options = {name: p.default for name, p in signature(evolve_network).parameters.items()}
    options["random_state"], options["n_jobs"] = options.pop("seed"), options.pop("threads")
    fitted = signature(GENNClassifier().fit).parameters
    assert GENNClassifier().get_params() | {n: p.default for n, p in fitted.items()} == options


def test_more_than_65535_samples():
    data = simulate.case_control(simulate.xor(), 3, 70_000, 70_000, seed=1)
    model = quick(folds=2, population=20, generations=2).fit(data.genotypes)
    assert 1 - model.prediction_error_ == pytest.approx((1 + 0.5 / 0.95) / 2, abs=0.005)
