import gzip
import json
import logging
import pickle
import resource
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from antloci import Cross, InputError, qtl, read_cross


def simulated(kind="f2", x=False, **options):
    return qtl.simulate_cross(qtl.even_map(3, 20, 10, x=x), 60, kind, seed=3, **options)


def rows_of(cross, codes="AHBDC", missing="-"):
    blanks = [""] * cross.phenotypes.shape[1]
    cells = np.array([*codes, *["?"] * (5 - len(codes)), missing], object)[cross.calls]
    return [
        [*cross.phenotypes, *cross.map.index],
        [*blanks, *cross.map["chromosome"]],
        [*blanks, *map(str, cross.map["position"])],
        *np.hstack([cross.phenotypes.astype(str), cells]).tolist(),
    ]


@pytest.fixture
def write(tmp_path):
    def save(rows, name="cross.csv", separator=","):
        path = tmp_path / name
        path.write_text("".join(separator.join(map(str, row)) + "\n" for row in rows))
        return path

    return save


def assert_same(found, cross):
    assert found.kind == cross.kind
    np.testing.assert_array_equal(found.calls, cross.calls)
    np.testing.assert_array_equal(found.x_groups, cross.x_groups)
    pd.testing.assert_frame_equal(found.map, cross.map)
    np.testing.assert_allclose(found.phenotypes["trait"], cross.phenotypes["trait"])


@pytest.mark.parametrize(
    "codes",
    ["AHB", "ahb", "012", "123", "BHD", ["AA", "AB", "BB"], ["SS", "sb", "BB"], ["-1", "0", "1"],
     ["A/A", "A/B", "B/B"], ["0.0", "1.0", "2.0"]],
)  # fmt: skip
@pytest.mark.parametrize("missing", ["-", "NA", "", "9"])
def test_every_coding_of_an_f2(write, codes, missing):
    cross = simulated(x=True, missing_rate=0.1, reverse_share=0.5)
    assert_same(read_cross(write(rows_of(cross, codes, missing))), cross)


@pytest.mark.parametrize("codes", ["AHBDC", "12345", ["CC", "CB", "BB", "not BB", "Not CC"]])
def test_partly_informative_codes(write, codes):
    cross = simulated()
    cross.calls[:5, 0], cross.calls[5:9, 1] = 3, 4
    assert_same(read_cross(write(rows_of(cross, codes))), cross)


@pytest.mark.parametrize("codes", ["AHB", "BHA", ["BB", "BA", "AA"], ["BB", "AB", "AA"], "AHH"])
def test_a_backcross_is_known_by_its_codes(write, codes):
    cross = simulated("backcross", x=True)
    assert_same(read_cross(write(rows_of(cross, codes))), cross)


@pytest.mark.parametrize("codes", ["AHB", "0-1", "1-2", "012", ["AA", "AB", "BB"], "CHL"])
def test_two_homozygotes_need_the_kind(write, codes):
    cross = simulated("ril-self")
    path = write(rows_of(cross, codes))
    with pytest.raises(InputError, match="`kind`"):
        read_cross(path)
    with pytest.raises(InputError, match="an F2 has three"):
        read_cross(path, "f2")
    assert_same(read_cross(path, "ril-self"), cross)


@pytest.mark.parametrize(("codes", "missing"), [("011", "-1"), ("122", "0")])
def test_a_number_for_missing_does_not_make_an_f2(write, codes, missing):
    cross = simulated("backcross", x=True, missing_rate=0.15)
    path = write(rows_of(cross, codes, missing))
    with pytest.raises(InputError, match="`kind`"):
        read_cross(path)
    assert_same(read_cross(path, "backcross", genotypes=list(codes[:2])), cross)


def test_heterozygous_calls_of_inbred_lines_are_missing_and_counted(write, caplog):
    cross = simulated("ril-sib")
    cross.calls[:7, 2] = 1
    with caplog.at_level(logging.INFO):
        found = read_cross(write(rows_of(cross)), "ril-sib")
    assert (found.calls == -1).sum() == 7
    assert "7 heterozygous calls" in caplog.text


def test_an_f2_is_not_read_as_another_kind(write):
    for kind in ("backcross", "dh"):
        with pytest.raises(InputError, match="three common genotypes"):
            read_cross(write(rows_of(simulated())), kind)


def test_unusual_codes_can_be_named(write):
    cross = simulated()
    path = write(rows_of(cross, ["col", "het", "ler"]))
    with pytest.raises(InputError, match="`genotypes`"):
        read_cross(path)
    assert_same(read_cross(path, genotypes=["Col", "Het", "Ler"]), cross)


@pytest.mark.parametrize(
    ("row", "column", "text", "message"),
    [
        (9, 3, "Q7", r"line 10.*'Q7' is not a genotype code"),
        (2, 3, "3500000", "centimorgans"),
        (2, 3, "far", "'far' is not a number"),
    ],
)
def test_a_bad_cell_is_named(write, row, column, text, message):
    rows = rows_of(simulated())
    rows[row][column] = text
    with pytest.raises(InputError, match=message):
        read_cross(write(rows))


@pytest.mark.parametrize("codes", ["AHB", "012"])
@pytest.mark.parametrize("lost", [slice(2, 3), slice(1, 3), slice(1, None), slice(3, None)])
def test_missing_rows_are_refused(write, lost, codes):
    rows = rows_of(simulated(), codes)
    del rows[lost]
    with pytest.raises(InputError, match="row of positions"):
        read_cross(write(rows))


def test_a_map_in_morgans_is_refused_and_a_short_one_is_not(write):
    short = qtl.simulate_cross(qtl.even_map(3, 4, 2), 200, "ril-sib", error_rate=0.02, seed=1)
    assert_same(read_cross(write(rows_of(short)), "ril-sib"), short)
    cross = qtl.simulate_cross(qtl.even_map(1, 80), 100, "backcross", seed=1)
    cross.map["position"] /= 100
    with pytest.raises(InputError, match="Morgans"):
        read_cross(write(rows_of(cross)))


def test_written_text_never_becomes_a_formula(tmp_path):
    cross = simulated()
    cross.phenotypes["=name"] = "@cell"
    cross.to_csv(tmp_path / "cross.csv")
    assert pd.read_csv(tmp_path / "cross.csv")["'=name"].iloc[-1] == "'@cell"
    assert_same(read_cross(tmp_path / "cross.csv"), cross)


def test_a_write_that_fails_keeps_the_earlier_file(tmp_path):
    path = tmp_path / "cross.csv"
    path.write_text("earlier")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    cross = simulated()
    resource.setrlimit(resource.RLIMIT_FSIZE, (500, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            cross.to_csv(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_markers_are_sorted_within_chromosomes_that_keep_their_order(write):
    rows = [["y", "a", "b", "c", "d", "a"], ["", "un", "2a", "un", "2a", "2a"], ["", 9, 5, 1, 5, 2]]
    cross = read_cross(write([*rows, [1, *"AHHAA"], ["-", *"HAAHH"]]))
    assert cross.map.index.tolist() == ["c", "a", "a.2", "b", "d"]
    assert list(cross.chromosomes) == ["un", "2a"]
    assert cross.calls[0].tolist() == [1, 0, 0, 1, 0]
    assert cross.phenotypes["y"].isna().tolist() == [False, True]


def test_files_as_people_save_them(write, tmp_path):
    cross = simulated(x=True)
    cross.phenotypes.loc[:1, "trait"] = np.nan
    rows = [[cell if cell == cell else "" for cell in row] for row in rows_of(cross)]
    text = write(rows).read_text()
    (tmp_path / "wide.txt").write_text(text.replace(",", "\t").replace("\n", "\r\n"), "utf-16")
    (tmp_path / "packed.csv.gz").write_bytes(gzip.compress(text.encode()))
    pd.DataFrame(rows).to_excel(tmp_path / "sheet.xlsx", header=False, index=False)
    numbered = [["", *rows[0]], *([number + 1, *row] for number, row in enumerate(rows[1:]))]
    paths = [
        *(tmp_path / name for name in ("wide.txt", "packed.csv.gz", "sheet.xlsx")),
        write([[cell.replace(".", ",") for cell in row] for row in rows], "german.csv", ";"),
        write([["My cross"], [], *([*row, ""] for row in rows), []], "titled.csv"),
        write(zip(*rows, strict=True), "rotated.csv"),
        write([[*row[3:], *row[:3]] for row in rows], "traits_last.csv"),
        write(numbered, "numbered.csv"),
    ]
    for path in paths:
        assert_same(read_cross(path), cross)


@pytest.mark.parametrize("rotated", [False, True])
def test_two_files_are_joined_by_id(write, rotated):
    cross = simulated()
    ids = [f"{number:03}" for number in range(len(cross))]
    genotypes = [[i, *row[1:]] for i, row in zip(["id", "", "", *ids], rows_of(cross), strict=True)]
    traits = [
        ["trait", "ID"],
        *reversed([*zip(cross.phenotypes["trait"], ids, strict=True)]),
        [1, "x"],
    ]
    turn = (lambda rows: zip(*rows, strict=True)) if rotated else list
    path, other = write(turn(genotypes), "a_gen.csv"), write(turn(traits), "a_phe.csv")
    assert_same(read_cross(path), cross)
    assert read_cross(path, phenotypes=other).phenotypes.index.tolist() == ids
    with pytest.raises(InputError, match="no ids in common"):
        read_cross(path, phenotypes=write([["id", "trait"], ["p", 1], ["q", 2]], "other.csv"))


@pytest.mark.parametrize("ids", [range(1, 61), [f"mouse{n}" for n in range(60)]])
@pytest.mark.parametrize("words", [[], [["sex", *["male"] * 60]]])
def test_a_rotated_file_of_phenotypes_may_end_with_its_ids(write, ids, words):
    cross = simulated()
    genotypes = [[i, *row[1:]] for i, row in zip(["id", "", "", *ids], rows_of(cross), strict=True)]
    write([["trait", *cross.phenotypes["trait"]], *words, ["id", *ids]], "a_phe.csv")
    assert_same(read_cross(write(zip(*genotypes, strict=True), "a_gen.csv")), cross)


@pytest.mark.parametrize("form", ["yaml", "json", "zip"])
def test_rqtl2_control_files(tmp_path, form):
    import yaml

    cross = simulated(x=True, missing_rate=0.1, reverse_share=0.5)
    ids = pd.Index(range(1, len(cross) + 1), name="id")
    calls = pd.DataFrame(np.array(["N", "H", "Y", "zz"])[cross.calls], ids, cross.map.index)
    calls.iloc[:, :4].T.to_csv(tmp_path / "geno1.csv")
    calls.iloc[::-1, 4:].T.to_csv(tmp_path / "geno2.csv")
    cross.map.replace({"X": "20"}).set_axis(["chr", "pos"], axis=1).to_csv(tmp_path / "gmap.csv")
    traits = cross.phenotypes.set_axis(ids)
    traits[["trait"]][::-1].to_csv(tmp_path / "pheno.csv")
    covariates = {"gender": traits["sex"].str[0], "way": traits["pgm"].map({0: "NxY", 1: "YxN"})}
    pd.DataFrame(covariates).to_csv(tmp_path / "covar.csv")
    control = {
        "crosstype": "f2", "geno": ["geno1.csv", "geno2.csv"], "geno_transposed": True,
        "pheno": "pheno.csv", "covar": "covar.csv", "gmap": "gmap.csv", "x_chr": 20,
        "genotypes": {"N": 1, "H": 2, "Y": 3}, "na.strings": ["zz"], "alleles": ["N", "Y"],
        "sex": {"covar": "gender", "f": "female", "m": "male"},
        "cross_info": {"covar": "way", "NxY": 0, "YxN": 1},
    }  # fmt: skip
    path = tmp_path / ("cross.json" if form == "json" else "cross.yaml")
    path.write_text("# A comment\n" + (json.dumps if form == "json" else yaml.dump)(control))
    if form == "zip":
        files, path = list(tmp_path.iterdir()), tmp_path / "cross.zip"
        with zipfile.ZipFile(path, "w") as archive:
            for file in files:
                archive.write(file, f"data/{file.name}")
    assert_same(read_cross(path), cross)
    if form != "zip":
        pd.DataFrame(covariates)[["gender", "way", "way"]].to_csv(tmp_path / "covar.csv")
        with pytest.raises(InputError, match="'way', which is not one covariate"):
            read_cross(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("crosstype: do", "not supported"),
        ("[", "not a valid"),
        ("crosstype: f2", "no geno"),
        ("a: &a [x, x]\nb: &b [*a, *a]\ngeno: [*b, *b]", "plain names"),
    ],
)
def test_bad_control_files(tmp_path, text, message):
    (tmp_path / "cross.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_cross(tmp_path / "cross.yaml")


@pytest.mark.parametrize("codes", [("F", "M"), (0, 1), (1, 0), (2, 1), ("hembra", "macho")])
def test_sex_in_any_coding(codes):
    cross = simulated(x=True, reverse_share=0.5)
    sex = cross.phenotypes["sex"].map(dict(zip(("female", "male"), codes, strict=True)))
    phenotypes = cross.phenotypes.assign(sex=sex).rename(columns={"sex": "Sex"})
    assert_same(Cross("f2", cross.calls, cross.map, phenotypes), cross)


def test_without_a_sex_column_one_sex_is_inferred_and_two_are_refused():
    males = simulated("backcross", x=True, male_share=1)
    assert_same(Cross("backcross", males.calls, males.map, males.phenotypes[["trait"]]), males)
    both = simulated(x=True)
    with pytest.raises(InputError, match="no column 'sex'"):
        Cross("f2", both.calls, both.map)


def test_summary_finds_distortion_and_selective_genotyping():
    cross = qtl.simulate_cross(qtl.even_map(3), 300, missing_rate=0.05, seed=1)
    assert "no sign of selective" in cross.summary().summary()
    cross.calls[:120, 4] = 0
    summary = cross.summary()
    counts = [(cross.calls[:, 7] == code).sum() for code in range(3)]
    expected = chisquare(counts, np.array([1, 2, 1]) * sum(counts) / 4).pvalue
    assert summary.table["p_distortion"][7] == pytest.approx(expected)
    assert summary.distorted["marker"].tolist() == ["D1M5"]
    middle = (cross.phenotypes["trait"].abs() < 1).to_numpy()
    cross.calls[middle, 5:] = -1
    summary = pickle.loads(pickle.dumps(cross)).summary()
    assert summary.selected_on == ("trait",)
    np.testing.assert_array_equal(summary.individuals["stratum"], ~middle)


def test_masked_calls_are_missing():
    cross = simulated()
    masked = Cross("f2", np.ma.masked_equal(cross.calls, 2), cross.map)
    np.testing.assert_array_equal(masked.calls, np.where(cross.calls == 2, -1, cross.calls))


def test_junk_arguments(refuses_junk, tmp_path):
    cross = simulated(x=True)
    refuses_junk(Cross, "f2", cross.calls, cross.map, cross.phenotypes, then=repr)
    refuses_junk(cross.to_csv, tmp_path / "cross.csv")
    refuses_junk(read_cross, tmp_path / "cross.csv")


CELLS = st.sampled_from(["", "-", "A", "H", "B", "X", "1", "0", "2.5", "id", "sex", "not AA", '"'])


@given(st.lists(st.tuples(st.integers(0, 8), st.integers(0, 11), CELLS), max_size=25))
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, edits):
    rows = rows_of(simulated(x=True))[:9]
    for row, column, text in edits:
        rows[row][column] = text
    path = tmp_path_factory.getbasetemp() / "damaged.csv"
    path.write_text("\n".join(map(",".join, rows)))
    try:
        cross = read_cross(path)
    except InputError as error:
        assert "damaged.csv" in str(error)
    else:
        assert cross.calls.shape == (len(cross.phenotypes), len(cross.summary().table))
