import numpy as np
import pandas as pd
import pytest
from sklearn.cross_decomposition import PLSRegression

from antloci import InputError
from antloci.qtl.models import fit_model
from tests.oracles import qtl_models as oracle

TERMS = [0, 3, 4, (1, 5), (0, 3)]


@pytest.fixture
def study():
    random = np.random.default_rng(4)
    markers = random.integers(3, size=(90, 6))
    markers[:60, 4] = markers[:60, 3]
    trait = markers[:, 0] + markers[:, 1] * markers[:, 5] + random.normal(size=90)
    return markers, trait, random.normal(size=(90, 2))


@pytest.mark.parametrize("components", [1, 2, 3, 4, 5])
def test_pls_agrees_with_scikit_learn(study, components):
    markers, trait, _ = study
    columns = oracle.design(oracle.matrix_codes(markers), TERMS)[:, 1:]
    expected = PLSRegression(components).fit(columns, trait)
    fitted = fit_model(markers, trait, TERMS, components=components)
    np.testing.assert_allclose(fitted.table["effect"], expected.coef_.ravel(), rtol=1e-9)
    assert fitted.r2 == pytest.approx(expected.score(columns, trait))


@pytest.mark.parametrize("dominance", [False, True])
def test_all_components_give_least_squares_beside_the_covariates(study, dominance):
    markers, trait, covariates = study
    codes = oracle.matrix_codes(markers, dominance)
    columns = oracle.design(codes, TERMS, covariates)
    residual = oracle.residual_sum(columns, trait)
    errors = np.sqrt(np.diag(np.linalg.inv(columns.T @ columns)) * residual / (90 - len(columns.T)))
    fitted = fit_model(markers, trait, TERMS, covariates=covariates, dominance=dominance)
    np.testing.assert_allclose(fitted.table["effect"], np.linalg.lstsq(columns, trait)[0][3:])
    np.testing.assert_allclose(fitted.table["se"], errors[3:])
    assert fitted.r2 == pytest.approx(oracle.r2(codes, trait, TERMS, covariates))
    assert fitted.lod == pytest.approx(-45 * np.log10(1 - fitted.r2))
    without = oracle.residual_sum(oracle.design(codes, TERMS[1:], covariates), trait)
    assert fitted.table["lod"][0] == pytest.approx(45 * np.log10(without / residual))


@pytest.mark.parametrize("jitter", [0, 1e-7])
def test_collinear_terms_share_their_effect(study, jitter):
    markers, trait, noise = study
    twins = np.column_stack([markers[:, 0], markers[:, 0] + jitter * noise[:, 0], markers[:, 2]])
    alone, shared = fit_model(twins, trait, [0, 2]), fit_model(twins, trait, [0, 1, 2])
    first, other = np.linalg.lstsq(np.column_stack([twins[:, ::2], np.ones(90)]), trait)[0][:2]
    np.testing.assert_allclose(shared.table["effect"], [first / 2, first / 2, other], rtol=1e-5)
    assert shared.r2 == pytest.approx(alone.r2)
    assert shared.table["se"].isna().tolist() == [True, True, False]


def test_a_marker_that_is_constant_or_a_covariate_has_no_effect(study):
    markers, trait, _ = study
    markers[:, 1] = 2
    fitted = fit_model(markers, trait, [0, 1], covariates=markers[:, 0])
    assert fitted.table["effect"].tolist() == [0, 0] and fitted.r2 == 0


def test_a_missing_call_takes_the_markers_mean(study):
    markers, trait, _ = study
    gaps, filled = markers.astype(float), markers.astype(float)
    gaps[:9, 0], filled[:9, 0], markers[:9, 0] = np.nan, markers[9:, 0].mean(), -1
    expected = oracle.r2(oracle.matrix_codes(filled), trait, TERMS)
    assert fit_model(gaps, trait, TERMS).r2 == pytest.approx(expected)
    assert fit_model(markers, trait, TERMS).r2 == pytest.approx(expected)


@pytest.mark.parametrize("ids_in_a_column", [False, True])
def test_a_series_is_joined_by_id_and_missing_traits_are_left_out(study, ids_in_a_column):
    markers, trait, _ = study
    frame = pd.DataFrame(markers, [f"mouse{i}" for i in range(90)], list("abcdef"))
    shuffled = pd.Series(trait, frame.index)[10:].sample(frac=1, random_state=1)
    frame = frame.reset_index(names="id") if ids_in_a_column else frame
    fitted = fit_model(frame, shuffled, ["a", ("f", "b")])
    assert fitted.table["term"].tolist() == ["a", ("b", "f")]
    expected = oracle.r2(oracle.matrix_codes(markers[10:]), trait[10:], [0, (1, 5)])
    assert fitted.r2 == pytest.approx(expected)


@pytest.mark.parametrize("terms", [[9], [(1, 1)], [(0, 1, 2)], [[0, [1]]], "a", 3, [0] * 101])
def test_bad_terms_are_refused(study, terms):
    with pytest.raises(InputError):
        fit_model(study[0], study[1], terms)
