import numpy as np
import pandas as pd
import pytest

from antloci import InputError, read_genotypes
from tests.oracles.genotype_files import beside, panel, turned, write

STUDY = panel(200)
RANDOM = np.random.default_rng(1)
COVARIATES = {
    "age": RANDOM.integers(20, 80, 200),
    "smoke": RANDOM.integers(0, 2, 200),
    "Gender": STUDY.sex,
    "PC1": RANDOM.normal(size=200).round(4),
    "FEV1": RANDOM.uniform(0.5, 4, 200).round(2),
    "T2D": RANDOM.integers(0, 2, 200),
    "asbestos": RANDOM.binomial(1, 0.05, 200),
    "activity": RANDOM.binomial(2, 0.4, 200),
    "blood": RANDOM.choice(["A", "B", "AB", "O"], 200),
    "state": RANDOM.choice(["CA", "GA", "TX", "NY"], 200),
}


@pytest.fixture
def read(tmp_path):
    def run(rows, separator=",", **options):
        return read_genotypes(write(tmp_path / "study.csv", rows, separator), **options)

    return run


def table(cells, names=STUDY.snps):
    return [["id", "status", *names], *beside(STUDY.ids, STUDY.status, cells)]


def respelled(spell):
    return [[spell(cell) for cell in row] for row in STUDY.spelled()]


IUPAC = dict(zip(["AG", "CT", "CG", "AT", "GT", "AC"], "RYSWKM", strict=True))
SPELLINGS = {
    "AG": STUDY.spelled(),
    "A/G": STUDY.spelled("/", "./."),
    "A G": STUDY.spelled(" ", "0 0"),
    "A:G": STUDY.spelled(":", "No Call"),
    "ag": respelled(lambda cell: "nn" if cell == "NA" else cell.lower()),
    "R": respelled(lambda cell: "N" if cell == "NA" else IUPAC.get("".join(sorted(cell)), cell[0])),
    "AB": np.array(["AA", "AB", "BB", "--"])[STUDY.calls].tolist(),
    "H": np.array(["A", "H", "B", "-"])[STUDY.calls].tolist(),
    "12": np.array(["11", "12", "22", "0"])[STUDY.calls].tolist(),
    "1/2": np.array(["1/1", "2/1", "2/2", "0/0"])[STUDY.calls].tolist(),
    "0/1": np.array(["0/0", "0|1", "1/1", "./."])[STUDY.calls].tolist(),
    "1.0": np.array(["0.0", "1.0", "2.0", ""])[STUDY.calls].tolist(),
    "-1 0 1": np.array(["-1", "0", "1", "NA"])[STUDY.calls].tolist(),
    **{f"missing as {code}": STUDY.numbers(code) for code in ("NA", "-1", "9", "-9", ".")},
}


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("turn", [list, turned])
def test_every_spelling_gives_the_same_calls_either_way_round(read, spelling, turn):
    genotypes = read(turn(table(SPELLINGS[spelling])))
    np.testing.assert_array_equal(genotypes.calls, STUDY.calls)
    assert genotypes.snps.index.tolist() == STUDY.snps
    assert genotypes.samples["status"].to_dict() == dict(zip(STUDY.ids, STUDY.status, strict=True))


@pytest.mark.parametrize("ends", [("_1", "_2"), ("", ".1"), ("", ""), ("a", "b")])
def test_a_snp_may_have_a_column_for_each_allele(read, ends):
    cells = [list("".join(row)) for row in STUDY.spelled(missing="00")]
    genotypes = read(table(cells, [snp + end for snp in STUDY.snps for end in ends]))
    np.testing.assert_array_equal(genotypes.calls, STUDY.calls)
    assert genotypes.snps.index.tolist() == STUDY.snps


@pytest.mark.parametrize("spelling", ["AG", "missing as NA"])
@pytest.mark.parametrize("stem", ["rs", "X", "gene_", "ARS-BFGL-NGS-"])
@pytest.mark.parametrize("is_first", [True, False])
def test_covariates_are_never_taken_for_snps(read, spelling, stem, is_first):
    names = [f"{stem}{snp}" for snp in range(len(STUDY.snps))]
    parts = [[names, *SPELLINGS[spelling]], [list(COVARIATES), *beside(*COVARIATES.values())]]
    genotypes = read(beside(["id", *STUDY.ids], *parts[:: -1 if is_first else 1]))
    assert genotypes.snps.index.tolist() == names
    assert genotypes.samples.columns.tolist() == list(COVARIATES)
    assert genotypes.samples["age"].tolist() == COVARIATES["age"].tolist()


@pytest.mark.parametrize(
    "names",
    [
        list("ABCDEFGHI"),
        ["APOE", "MTHFR", "ACE", "TNF", "IL6", "AGT", "CETP", "PON1", "PC1_rs5"],
        ["N0", "N1", "N2", "N3", "N4", "N5", "N6", "P1", "M0P1"],
        ["causal1", "null1", "null2", "null3", "null4", "null5", "null6", "null7", "causal2"],
        ["rs1", "rs2", "rs3", "APOE", "rs5", "1:100", "AX-12", "kgp9", "exm_7"],
        [str(number) for number in range(9)],
    ],
)
def test_snps_need_not_have_rs_numbers(read, names):
    assert read(table(STUDY.numbers(), names)).snps.index.tolist() == names


def test_a_rare_snp_is_still_a_snp(read):
    cells = beside(STUDY.numbers(), COVARIATES["asbestos"], [0] * 200, ["NA"] * 200)
    assert read(table(cells, [*STUDY.snps, "kgp1", "rs2", "rs3"])).n_snps == 12


NUMBERED = [f"X{number}" for number in range(1, 11)]


@pytest.mark.parametrize(
    ("spelling", "covariate"),
    [("AG", "asbestos"), *(("missing as NA", c) for c in ("T2D", "Gender"))],
)
def test_a_covariate_that_no_snp_could_be_may_be_numbered_like_them(read, spelling, covariate):
    genotypes = read(table(beside(SPELLINGS[spelling], COVARIATES[covariate]), NUMBERED))
    np.testing.assert_array_equal(genotypes.calls, STUDY.calls)
    assert genotypes.samples["X10"].tolist() == COVARIATES[covariate].tolist()


def test_a_rare_column_at_the_end_of_numbered_snps_must_be_explained(read):
    rows = table(beside(STUDY.numbers(), COVARIATES["asbestos"]), NUMBERED)
    with pytest.raises(InputError, match="rare SNPs or covariates: X10"):
        read(rows)
    assert read(rows, snp_columns="X10").n_snps == 10
    assert read(rows, sample_columns="X10").n_snps == 9
    assert read([[*row[:5], row[-1], *row[5:-1]] for row in rows]).n_snps == 10


def test_options_settle_what_names_cannot(read, caplog):
    rows = table(STUDY.numbers(), [*STUDY.snps[:-1], "APOE"])
    assert "APOE" in read(rows).samples
    assert "APOE" in caplog.text and "snp_columns" in caplog.text
    genotypes = read(rows, snp_columns=["apoe"], sample_columns="rs101")
    assert genotypes.snps.index.tolist() == [*STUDY.snps[1:-1], "APOE"]
    rows = turned([["name", *"ABCDEFGHI"], *beside(STUDY.ids, STUDY.numbers())])
    np.testing.assert_array_equal(read(rows, snps_in_rows=True).calls, STUDY.calls)


@pytest.mark.parametrize("name", ["casecontrol", "Case/Control", "target", "Class", "PHENOTYPE"])
def test_the_status_is_found_by_its_name(read, name):
    rows = [
        ["smoke", *STUDY.snps, name],
        *beside(COVARIATES["smoke"], STUDY.numbers(), STUDY.status),
    ]
    genotypes = read(rows)
    assert (
        genotypes.samples["status"].tolist()
        == genotypes.samples[name].tolist()
        == list(STUDY.status)
    )
    assert isinstance(genotypes.samples.index, pd.RangeIndex)


@pytest.mark.parametrize("heading", ["", "mouse", "Sample ID"])
def test_ids_are_found_beside_row_numbers(read, heading):
    rows = [[heading, *STUDY.snps], *beside(STUDY.ids, STUDY.numbers())]
    assert read(rows).samples.index.tolist() == STUDY.ids
    rows[0][0] = heading or "X"
    assert read(beside(["", *range(1, 201)], rows)).samples.index.tolist() == STUDY.ids


def test_units_and_remarks_are_not_samples(read):
    header, *rows = table(STUDY.numbers())
    assert read([header, ["", "yes/no", *[""] * 9], *rows]).samples.index.tolist() == STUDY.ids
    remarks = ["Remarks", *["checked"] * 10]
    assert read(turned([header, *rows, remarks])).samples.index.tolist() == STUDY.ids


def test_a_list_of_snps_has_no_samples(read):
    with pytest.raises(InputError, match="no samples"):
        read([["genotype"], ["rs1"]])


@pytest.mark.parametrize("cells", [STUDY.spelled("/"), STUDY.numbers()])
def test_a_table_may_have_a_row_for_each_call(read, cells):
    rows = [
        [id_, *call]
        for id_, row in zip(STUDY.ids, cells, strict=True)
        for call in zip(STUDY.snps, row, strict=True)
    ]
    np.testing.assert_array_equal(read([["id", "SNP", "genotype"], *rows]).calls, STUDY.calls)


def test_a_rare_minus_one_is_a_homozygote_only_where_the_counts_show_it(read):
    random = np.random.default_rng(2)
    calls = random.binomial(2, np.linspace(0.6, 0.95, 9), (200, 9))
    assert (calls == 0).mean() < 0.1
    np.testing.assert_array_equal(read(table((calls - 1).tolist())).calls, calls)
    for share in (0.05, 0.5):  # of ones: rare SNPs, and a backcross
        calls = np.where(random.random((200, 9)) < 0.08, -1, random.random((200, 9)) < share)
        np.testing.assert_array_equal(read(table(calls.tolist())).calls, calls)


def test_snp_names_may_stand_last_in_their_rows(read):
    genotypes = read([[*STUDY.ids, ""], *beside(turned(STUDY.numbers()), STUDY.snps)])
    np.testing.assert_array_equal(genotypes.calls, STUDY.calls)
    assert genotypes.snps.index.tolist() == STUDY.snps


def test_a_bare_matrix_has_no_ids(read):
    np.testing.assert_array_equal(read(STUDY.numbers(), " ").calls, STUDY.calls)


def test_letters_and_numbers_may_share_a_table(read):
    cells = beside([row[:4] for row in STUDY.numbers()], [row[4:] for row in STUDY.spelled()])
    np.testing.assert_array_equal(read(table(cells)).calls, STUDY.calls)


def test_a_third_allele_leaves_a_snp_out(read):
    rows = [["id", "rs1", "rs2", "rs3"], ["a", "AG", "AG", "CC"], ["b", "GG", "AT", "CC"]]
    genotypes = read(rows)
    assert genotypes.calls.tolist() == [[1, 0], [0, 0]]
    assert genotypes.snps[["counted_allele", "other_allele"]].to_numpy().tolist() == [
        ["A", "G"],
        ["", "C"],
    ]


@pytest.mark.parametrize(
    ("spelling", "stray", "message"),
    [
        ("AG", "AGG", "line 6, column 'rs104': 'AGG' is not a genotype"),
        ("AG", "1", "line 6, column 'rs104': '1' is a number among letters"),
        ("missing as NA", "3", "line 6, column 'rs104': '3' is not a genotype"),
        ("missing as NA", "0.98", "line 6, column 'rs104': '0.98' is a fractional dosage"),
    ],
)
def test_a_stray_value_is_named(read, spelling, stray, message):
    rows = table(SPELLINGS[spelling])
    rows[5][5] = stray
    with pytest.raises(InputError, match=message):
        read(rows)


@pytest.mark.parametrize("names", [STUDY.snps, list("ABCDEFGHI")])
def test_a_table_of_dosages_is_refused(read, names):
    with pytest.raises(InputError, match="fractional dosage"):
        read(table(RANDOM.uniform(0, 2, STUDY.calls.shape).round(3).tolist(), names))


def test_a_repeated_sample_counts_once_or_is_refused(read):
    rows = table(STUDY.numbers())
    assert read([*rows, rows[3]]).samples.index.tolist() == STUDY.ids
    with pytest.raises(InputError, match="share an id: 0003"):
        read([*rows, [rows[3][0], *rows[4][1:]]])
