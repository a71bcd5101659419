import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_estimator

from antloci import Genotypes
from antloci.qtl.models import QTLModelRegressor
from tests.oracles import qtl_models as oracle


@pytest.fixture
def study():
    random = np.random.default_rng(2)
    markers = random.integers(3, size=(300, 12)).astype(float)
    trait = 7 + markers[:, 2] + (markers[:, 4] - 1) * (markers[:, 9] - 1) + random.normal(size=300)
    return markers, trait


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_it_conforms_to_scikit_learn():
    check_estimator(QTLModelRegressor(max_terms=3, permutations=99))


def test_predictions_are_those_of_least_squares_on_the_planted_terms(study):
    markers, trait = study
    frame = pd.DataFrame(markers).add_prefix("m")
    model = QTLModelRegressor(epistasis=True, random_state=1).fit(frame, trait)
    assert model.terms_ == ("m2", ("m4", "m9"))
    columns = oracle.design(oracle.matrix_codes(markers), [2, (4, 9)])
    expected = columns @ np.linalg.lstsq(columns, trait)[0]
    np.testing.assert_allclose(model.predict(frame[:20]), expected[:20])


def test_a_missing_call_is_predicted_at_the_training_mean(study):
    markers, trait = study
    model = QTLModelRegressor(size=3, random_state=1).fit(markers, trait)
    assert len(model.terms_) == 3
    assert model.predict(np.full((1, 12), np.nan)) == pytest.approx([trait.mean()])


def test_the_empty_model_predicts_the_mean(study):
    markers, trait = study
    model = QTLModelRegressor(penalty=1000).fit(markers, trait)
    assert model.terms_ == () and model.predict(markers[:1]) == pytest.approx([trait.mean()])


def test_the_search_does_not_import_scikit_learn_or_matplotlib():
    code = (
        "import sys; from antloci.qtl import search_models;"
        "search_models([[0], [1], [0], [1], [1]], [1, 2, 1, 3, 2]);"
        "sys.exit(bool({'sklearn', 'matplotlib', 'scipy.stats'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_minus_one_is_a_missing_call_though_training_had_none(study):
    markers, trait = study
    model = QTLModelRegressor(size=3, random_state=1).fit(markers, trait)
    assert model.predict(np.full((1, 12), -1)) == pytest.approx([trait.mean()])


def test_genotypes_that_count_the_other_allele_give_the_same_predictions(study):
    markers, trait = study

    def counting(calls, counted, other):
        snps = pd.DataFrame({"counted_allele": counted, "other_allele": other}, range(12))
        return Genotypes.from_calls(calls, snps)

    model = QTLModelRegressor(size=3, random_state=1).fit(counting(markers, "A", "G"), trait)
    swapped = counting(2 - markers, "G", "A")
    np.testing.assert_allclose(model.predict(swapped), model.predict(counting(markers, "A", "G")))
    assert model.score(swapped, trait) == pytest.approx(model.result_.table["r2"][3])


def test_minus_one_is_missing_in_a_backcross_and_a_genotype_in_an_f2():
    random = np.random.default_rng(3)
    backcross, f2 = random.integers(2, size=(300, 12)), random.binomial(2, 0.5, (300, 12))
    failed = random.random(backcross.shape) < 0.05
    for given, meant in [
        (np.where(failed, -1, backcross), np.where(failed, np.nan, backcross)),
        (f2 - 1, f2),
    ]:
        trait = np.nan_to_num(meant[:, 4]) + random.normal(size=300)
        first, second = (
            QTLModelRegressor(size=1, random_state=1).fit(markers, trait).predict(markers)
            for markers in (given, meant)
        )
        assert first == pytest.approx(second)
