import logging

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from antloci import Genotypes, InputError, read_genotypes
from antloci.epistasis.study import prepare_study
from tests.oracles.genotype_files import beside, panel, write, write_vcf

PANEL = panel(80)
STATUS = PANEL.status
NUMBERED = [str(number) for number in range(1, 81)]


def genotypes(ids=PANEL.ids, **columns):
    return Genotypes.from_calls(
        PANEL.calls, pd.DataFrame(index=PANEL.snps), pd.DataFrame(columns, ids)
    )


@pytest.mark.parametrize(
    "codes",
    [
        (0, 1, np.nan),
        (1, 2, -9),
        (0, 1, -1),
        (-1, 1, None),
        ("1", "2", "NA"),
        (False, True, None),
        ("Control", "CASE ", ""),
        ("no", "yes", "unknown"),
        ("unaffected", "affected", np.nan),
        ("healthy", "asthma", "."),
    ],
)
@pytest.mark.parametrize("form", [list, pd.Series, pd.Categorical])
def test_every_coding_of_status_is_read(codes, form):
    typed = [codes[2], *(codes[status] for status in STATUS[1:])]
    assert prepare_study(PANEL.calls, form(typed)).status.tolist() == STATUS[1:].tolist()


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (np.ones(80), "both cases and controls"),
        (np.arange(80) % 3, "If 0 means unknown"),
        (np.linspace(0, 1, 80), "two classes"),
        (["ALL", "AML"] * 40, "two classes"),
        (STATUS[1:], "79 rows for 80 samples"),
        (pd.Series(STATUS[1:]), "only one of the two has ids"),
        (pd.Series(STATUS, [f"x{n}" for n in range(80)]), "no ids in common.*x0"),
        (pd.Series([0, 1], ["0001", "0001"]), "differ for one id: 0001"),
        (pd.Series(STATUS).sample(frac=1, random_state=0), "shuffled row numbers"),
        ("smoker", "Did you mean 'smoke'"),
        ("status", "it may be smoke"),
        (None, "must be a column's name"),
    ],
)
def test_a_bad_status_names_its_cause(status, message):
    with pytest.raises(InputError, match=message):
        prepare_study(genotypes(smoke=STATUS), status)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (PANEL.ids, PANEL.ids),
        (PANEL.ids, range(1, 81)),
        (NUMBERED, np.arange(1.0, 81)),
        (range(1, 81), NUMBERED),
        (range(80), range(80)),
        ([f"f_{id_}" for id_ in NUMBERED], pd.MultiIndex.from_product([["f"], NUMBERED])),
    ],
)
def test_a_series_is_joined_by_id(ours, theirs, caplog):
    status = pd.Series(STATUS, theirs).iloc[:1:-1]
    with caplog.at_level(logging.INFO):
        study = prepare_study(genotypes(ours), status)
    assert study.status.tolist() == STATUS[2:].tolist()
    assert "to 78 samples; 2 had no row" in caplog.text


def test_row_numbers_are_not_mistaken_for_ids():
    assert prepare_study(genotypes(NUMBERED), pd.Series(STATUS)).status.tolist() == list(STATUS)
    reversed_ = pd.Series(STATUS, range(79, -1, -1))
    assert prepare_study(PANEL.calls, reversed_).status.tolist() == list(STATUS)
    assert prepare_study(pd.DataFrame(PANEL.calls), reversed_).status.tolist() == list(STATUS[::-1])


def test_a_frame_may_hold_its_ids_status_and_covariates():
    frame = pd.DataFrame(PANEL.calls, columns=PANEL.snps).assign(
        id=PANEL.ids, ill=STATUS, q1=PANEL.sex
    )
    ages = pd.DataFrame({"IID": PANEL.ids, "age": range(80)}).iloc[::-1]
    study = prepare_study(frame, "ill", "q1", ages)
    assert study.genotypes.snps.index.tolist() == PANEL.snps
    assert study.strata.tolist() == (PANEL.sex - 1).tolist()
    assert np.corrcoef(study.covariates[:, 0], range(80))[0, 1] > 0.95


def test_covariates_span_what_was_given_and_no_more():
    age, town = np.arange(80.0) ** 2, np.array(["Ulm", "ulm ", "Bonn", "Kiel"] * 20)
    data = genotypes(one=1, age=age, months=12 * age + 3, town=town, sex=PANEL.sex)
    study = prepare_study(data, STATUS, "sex", ["one", "age", "months", "town", "sex", "rs101"])
    kept = PANEL.calls[:, 0] >= 0
    given = np.column_stack([age, town == "Bonn", town == "Kiel", PANEL.calls[:, 0]])[kept]
    design = study.null_design()
    assert design.shape == (kept.sum(), 6)
    np.testing.assert_allclose(design @ np.linalg.lstsq(design, given)[0], given, atol=1e-8)
    np.testing.assert_allclose(
        study.covariates.T @ study.covariates / kept.sum(), np.eye(4), atol=1e-12
    )
    assert "rs101" not in study.genotypes.snps.index


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strata": PANEL.ids}, "not a grouping"),
        ({"strata": np.arange(80) // 2 / 7}, "not a grouping"),
        ({"strata": STATUS}, "in the same stratum"),
        ({"covariates": [f"s{n}" for n in range(80)]}, "80 different texts"),
        ({"covariates": [*range(79), "12kg"]}, "but also 12kg"),
        ({"covariates": [*range(79), np.inf]}, "infinite"),
        ({"covariates": STATUS}, "explain the status completely"),
        ({"covariates": np.random.default_rng(0).random((80, 90))}, "too many terms"),
    ],
)
def test_bad_strata_and_covariates_name_their_cause(options, message):
    with pytest.raises(InputError, match=message):
        prepare_study(genotypes(), STATUS, **options)


@pytest.mark.parametrize(
    ("name", "header", "has_family"),
    [
        ("p.txt", "FID IID ill\n", True),
        ("p.txt", "", True),
        ("p.txt", "#IID ill\n", False),
        ("p.txt", "", False),
    ],
)
def test_a_phenotype_file_gives_the_status(tmp_path, name, header, has_family):
    rows = beside(*[PANEL.ids] * (1 + has_family), STATUS + 1)[:0:-1]
    rows += [["stranger"] * (1 + has_family) + [1]]
    rows[0][-1] = 0 if header or has_family else "NA"
    path, bed = write(tmp_path / name, rows, " ", header), tmp_path / "s.bed"
    genotypes(status=1 - STATUS).write_bed(bed)
    for data, status in ((read_genotypes(bed, phenotypes=path), "status"), (genotypes(), path)):
        assert prepare_study(data, status).status.tolist() == STATUS[1:-1].tolist()


def x_study(n_snps, males_among=(0.2, 0.8), n_samples=1000):
    """No SNP matters, but sex does. The first five SNPs are autosomal."""
    random = np.random.default_rng(0)
    status = np.arange(n_samples) % 2
    male = random.random(n_samples) < np.array(males_among)[status]
    alleles = (random.random((n_samples, 5 + n_snps, 2)) < 0.35).astype(int)
    alleles[male, 5:, 1] = alleles[male, 5:, 0]
    return alleles, male, status


def least_p_value(study):
    p_values = []
    for calls in study.genotypes.calls.T:
        tests = [
            stats.chi2_contingency(pd.crosstab(calls[rows], study.status[rows]), correction=False)
            for rows in np.equal.outer(range(study.n_strata), study.strata)
        ]
        p_values.append(stats.chi2.sf(sum(t.statistic for t in tests), sum(t.dof for t in tests)))
    return min(p_values) * len(p_values)


@pytest.mark.parametrize(
    ("chromosome", "n_snps", "sexes", "n_tested"),
    [
        ("X", 2, (2, 1), 7),
        ("23", 2, ("F", "M"), 7),
        ("0", 2, (0, 1), 7),
        ("30", 2, ("cow", "bull"), 7),
        ("chrX", 30, None, 35),
        ("X", 2, None, 5),
    ],
)
def test_male_x_calls_make_no_association(chromosome, n_snps, sexes, n_tested):
    alleles, male, status = x_study(n_snps)
    assert least_p_value(prepare_study(alleles[:, :7].sum(axis=2), status)) < 1e-10
    snps = pd.DataFrame({"chromosome": ["1"] * 5 + [chromosome] * n_snps})
    samples = None if sexes is None else pd.DataFrame({"sex": np.array(sexes)[male * 1]})
    study = prepare_study(Genotypes.from_calls(alleles.sum(axis=2), snps, samples), status)
    assert study.genotypes.shape == (1000, n_tested)
    assert least_p_value(study) > 0.01


def test_haploid_calls_in_a_vcf_tell_the_sex(tmp_path):
    alleles, male, status = x_study(1)
    calls = [
        f"{a}" if is_male else f"{a}/{b}"
        for (a, b), is_male in zip(alleles[:, 5], male, strict=True)
    ]
    path = write_vcf(tmp_path / "x.vcf", range(1000), [("X", 9, ".", "A", "G", ".", calls)])
    np.testing.assert_array_equal(prepare_study(read_genotypes(path), status).strata, ~male)


def test_x_is_left_out_rather_than_many_samples():
    alleles, male, status = x_study(2, males_among=(0.5, 0))
    snps = pd.DataFrame({"chromosome": [*"11111XX"]})
    data = Genotypes.from_calls(alleles.sum(axis=2), snps, pd.DataFrame({"sex": 2 - male}))
    assert prepare_study(data, status).genotypes.shape == (1000, 5)
    assert prepare_study(data, status, strata="sex").genotypes.shape == ((~male).sum(), 7)


def test_autosomes_need_no_strata_even_if_numbered_23():
    alleles, male, status = x_study(0)
    snps = pd.DataFrame({"chromosome": ["1", "23", "23", "24", "29"]})
    data = Genotypes.from_calls(alleles.sum(axis=2), snps, pd.DataFrame({"sex": 2 - male}))
    assert prepare_study(data, status).n_strata == 1


VALUES = st.sampled_from(
    [0, 1, 2, -9, 0.5, np.nan, np.inf, None, "case", "no", "", "rs101", True, (1,), [1], 1j, pd.NaT]
)
COLUMNS = st.lists(VALUES, min_size=1, max_size=3).map(lambda values: (values * 80)[:80])
ARGUMENTS = VALUES | COLUMNS | COLUMNS.map(pd.Series) | st.lists(VALUES, max_size=2)


@settings(max_examples=150)
@given(st.just(STATUS) | ARGUMENTS, st.none() | ARGUMENTS, st.none() | ARGUMENTS)
def test_any_argument_gives_a_study_or_an_input_error(status, strata, covariates):
    try:
        study = prepare_study(genotypes(), status, strata, covariates)
    except InputError as error:
        assert str(error).endswith((".", "?"))
    else:
        assert set(study.status) == {0, 1}
        assert np.isfinite(study.null_design()).all()
