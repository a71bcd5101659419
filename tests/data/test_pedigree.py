import gzip
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from antloci import InputError, read_pedigree
from tests.oracles import pedigree as oracle

HERD = {
    "007": (None, None),
    "b": (None, None),
    "c": ("007", "b"),
    "d": ("007", None),
    "e": ("d", "c"),
}


@pytest.fixture
def read(tmp_path):
    def run(text, name="ped.csv", **options):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return read_pedigree(tmp_path / name, **options)

    return run


def parents(ped):
    names = [*ped.ids, None]
    return {names[i]: (names[ped.sire[i]], names[ped.dam[i]]) for i in range(len(ped))}


@pytest.mark.parametrize(
    "text",
    [
        "id,sire,dam\n007,0,0\nb,0,0\nc,007,b\nd,007,0\ne,d,c\n",
        "e d c\nd 007 *\nc 007 b\nb . NA\n007 0 0\n",
        "c,007,b\nd,007,\ne,d,c\n",
        "Mother;Animal;Father\r\nb;c;007\r\n;d;007\r\nc;e;d\r\nc;e;d\r\n",
        "INDIV\tSire ID\tDam ID\n0\t0\t0\nc\t007\tb\nd\t007\tunknown\ne\td\tc\n",
        '"","id","sire","dam"\n"1","c","007","b"\n"2","d","007",NA\n"3","e","d","c"\n',
        '"sire" "dam"\n"c" "007" "b"\n"d" "007" NA\n"e" "d" "c"\n',
        "Herd book 2024\n\nTier,Vater,Mutter\nc,007,b\nd,007,0000\ne,d,c\n",
        "007 -1 -2\nb -1 -2\nc 007 b\nd 007 -2\ne d c\n",
        "007 MF_1 MF_1\nb MF_1 MF_1\nc 007 b\nd 007 MF_2\ne d c\n",
        "f 007 0 0 1 -9\nf b 0 0 2 -9\nf c 007 b 2 1\nf d 007 0 1 2\nf e d c 0 -9\n",
        "007 007 0 0 1 -9\nb b 0 0 2 -9\nc c 007 b 2 1\nd d 007 0 1 2\ne e d c 0 -9\n",
        "#FID\tIID\tPAT\tMAT\tSEX\nf\tc\t007\tb\t2\nf\td\t007\t0\t1\nf\te\td\tc\tNA\n",
        "007 0 0 M 1990\nb 0 0 F 1990\nc 007 b F 1993\nd 007 0 M 1993\ne d c F 1999\n",
        "id,sire,dam\nc,007,b\nd,007,0\ne,d,c\n".encode("utf-16"),
        gzip.compress(b"id,sire,dam\nc,007,b\nd,007,0\ne,d,c\n", mtime=0),
    ],
)
def test_every_way_of_saving_gives_the_same_pedigree(read, text):
    ped = read(text)
    assert parents(ped) == HERD
    assert ped.problems == []
    assert ped.inbreeding()["e"] == 0.125


def test_numbers_that_pandas_wrote_as_floats_name_the_same_animals(read):
    frame = pd.DataFrame({"id": [1, 2, 3], "sire": [None, None, 1], "dam": [None, 9, 2]})
    expected = {"1": (None, None), "9": (None, None), "2": (None, "9"), "3": ("1", "2")}
    assert parents(read(frame.to_csv(index=False))) == expected
    assert parents(read_pedigree(frame)) == expected
    assert parents(read_pedigree(frame.set_index("id"))) == expected


def test_zero_is_an_animal_only_if_founders_have_another_mark(read):
    assert parents(read("0 -1 -1\n1 -1 -1\n2 0 1\n"))["2"] == ("0", "1")
    assert parents(read("0 NA NA\n1 0 0\n2 0 1\n3 NA 1\n"))["2"] == (None, "1")


def test_a_group_is_kept_and_relates_nobody(read):
    ped = read("id,sire,dam\na,-1,-1\nb,-1,-1\nc,a,b\n")
    assert ped.inbreeding().max() == 0
    assert ped.animals["sire_group"].fillna("").tolist() == ["-1", "-1", ""]


def test_ids_that_repeat_across_families_are_told_apart(read):
    ped = read("A 1 0 0 1 1\nA 2 1 0 2 1\nB 1 0 0 1 1\nB 2 1 0 2 1\n", "x.fam")
    assert parents(ped)["B_2"] == ("B_1", None)


@pytest.mark.parametrize("codes", [("M", "F"), (1, 2), (0, 1), (1, 0), ("bull", "cow")])
def test_sex_is_read_in_any_coding(read, codes):
    male, female = codes
    ped = read(f"id,sire,dam,sex\ns,,,{male}\nd,,,{female}\nx,s,d,{female}\ny,s,d,{male}\n")
    assert ped.sex.tolist() == [1, 2, 2, 1]
    assert ped.problems == []


def test_plants_may_self_and_play_both_parts(read):
    ped = read("id,sire,dam\np,0,0\nq,p,p\nr,q,q\ns,r,p\n")
    assert ped.inbreeding().tolist() == [0, 0.5, 0.75, 0.5]
    assert ped.problems == []


def test_doubtful_records_are_listed_and_kept(read):
    rows = "a,,,F,2001-05-01\nb,a,,M,2001-02-01\nc,B,,M,2009-01-01\n"
    ped = read("id,sire,dam,sex,birth date\n" + rows)
    kinds = {(problem.kind, problem.animal) for problem in ped.problems}
    assert kinds == {("female sire", "a"), ("young parent", "b"), ("similar id", "B")}
    assert parents(ped)["b"] == ("a", None)


@pytest.mark.parametrize(
    ("rows", "named", "repaired"),
    [
        ("ox,ox,0\nelk,ox,0\n", ["ox"], {"ox": (None, None), "elk": ("ox", None)}),
        (
            "ox,yak,0\nelk,ox,0\nyak,elk,0\n",
            ["ox", "elk", "yak"],
            {"ox": (None, None), "yak": ("elk", None)},
        ),
        ("ox,elk,doe\nox,yak,doe\n", ["ox"], {"ox": (None, "doe")}),
        ("ox,0,0\nox,yak,doe\n", ["ox"], {"ox": ("yak", "doe")}),
    ],
)
def test_impossible_records_are_refused_by_name_or_repaired(read, rows, named, repaired):
    with pytest.raises(InputError, match="repair=True") as error:
        read("id,sire,dam\n" + rows)
    assert all(name in str(error.value) for name in named)
    ped = read("id,sire,dam\n" + rows, repair=True)
    assert repaired.items() <= parents(ped).items()
    assert {problem.animal for problem in ped.problems} == {"ox"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,sire,dam\n", "no animals"),
        ("id\na\nb\n", "one column"),
        ("id,sire,dam\n,a,b\n", "without an animal"),
        ("id,sire,mgs\n1,2,3\n", "--columns"),
        ("id,sire,dam\n2.76E+14,0,0\n", "rounded"),
    ],
)
def test_unusable_files_get_their_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_columns_can_be_named(read):
    assert parents(read("w,x,y,z\n1,d,s,k\n", columns=["z", "y", "x"]))["k"] == ("s", "d")


@given(st.lists(st.tuples(*[st.sampled_from(["a", "b", "c", "d", "e", "0"])] * 3), min_size=1))
def test_any_records_are_repaired_into_a_sorted_pedigree_of_their_own_links(rows):
    rows = [row for row in rows if row[0] != "0"] + [("z", "a", "0")]
    ped = read_pedigree(pd.DataFrame(rows, columns=["id", "sire", "dam"]), repair=True)
    assert (np.maximum(ped.sire, ped.dam) < np.arange(len(ped))).all()
    for animal, links in parents(ped).items():
        for side, parent in enumerate(links, 1):
            assert parent is None or (animal, parent) in {(row[0], row[side]) for row in rows}


@given(st.integers(0, 10**6), st.integers(1, 60))
def test_algebra_agrees_with_the_tabular_method(seed, size):
    random = np.random.default_rng(seed)
    ped = pickle.loads(pickle.dumps(oracle.random_pedigree(random, size)))
    a, vectors = oracle.relationships(ped), random.normal(size=(size, 3))
    np.testing.assert_allclose(ped.inbreeding(), np.diag(a) - 1, atol=1e-12)
    np.testing.assert_allclose(ped.inverse_relationship() @ a, np.eye(size), atol=1e-9)
    np.testing.assert_allclose(ped.relationship_product(vectors), a @ vectors, atol=1e-12)
    np.testing.assert_allclose(ped.relationship_product(pd.Series({"a0": 1})), a[0])


def test_depth_needs_no_recursion():
    ids = np.arange(1, 100_001)
    rows = pd.DataFrame({"id": ids, "sire": ids - 1, "dam": ids + 10**6})
    ped = read_pedigree(rows[::-1])
    assert ped.generation.max() == 100_000
    assert ped.inbreeding().max() == 0


def test_holstein_agrees_with_nadiv(reference_data):
    ped = read_pedigree(reference_data / "pedigree/holstein_pedcows.csv")
    table = pd.read_csv(reference_data / "pedigree/holstein_golden_nadiv.csv", dtype={"id": str})
    table = table.set_index("id").loc[ped.ids]
    assert np.abs(ped.inbreeding() - table["F"]).max() < 1e-8
    assert np.abs(ped.inverse_relationship().diagonal() - table["ainv_diag"]).max() < 1e-8


def test_large_families_agree_with_pedigreemm(reference_data):
    ped = read_pedigree(reference_data / "pedigree/vispedigree_big_family.csv")
    table = pd.read_csv(reference_data / "pedigree/vispedigree_big_golden_F_by_family.csv")
    both = ped.to_frame().assign(ours=ped.inbreeding().to_numpy()).merge(table)
    assert len(both) > 177_000
    assert np.abs(both["ours"] - both["F"]).max() < 1e-8


def test_hinterwald_is_refused_and_then_repaired(reference_data):
    path = reference_data / "pedigree/hinterwald_with_errors.csv"
    with pytest.raises(InputError) as error:
        read_pedigree(path)
    rows = pd.read_csv(path, dtype=str).set_index("Indiv")
    loop = ["276000802875148"]
    for _ in range(4):
        loop.append(rows.loc[loop[-1], "Dam"])
    assert loop[0] == loop[-1]
    assert all(animal in str(error.value) for animal in loop)
    ped = read_pedigree(path, repair=True)
    assert len(ped) == 10_863 + 2
    kinds = [problem.kind for problem in ped.problems]
    assert [kinds.count(kind) for kind in ("loop", "own parent", "female sire")] == [1, 1, 1]


@pytest.mark.parametrize(
    "text",
    [
        '"V1","V2","V3"\n11,0,0\n12,0,0\n13,11,12\n',
        "Column1;Column2;Column3\n11;0;0\n12;0;0\n13;11;12\n",
        '"1" 11 0 0\n"2" 12 0 0\n"3" 13 11 12\n',
        '"V1" "V2" "V3"\n"1" 11 0 0\n"2" 12 0 0\n"3" 13 11 12\n',
    ],
)
def test_the_numbers_that_r_gives_to_rows_and_columns_are_no_animals(read, text):
    assert parents(read(text)) == {"11": (None, None), "12": (None, None), "13": ("11", "12")}


def test_animals_may_be_named_as_r_names_columns(read):
    assert parents(read("X1,X2,X3\nX2,0,0\n"))["X1"] == ("X2", "X3")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "id,sex,born\n1,M,2001\n2,F,2001\n", "do not show the animal"),
        ("a.csv", "id,milk,fat\n1,7000,3.5\n2,8000,4.1\n", "is a measurement"),
        ("a.txt", "a2 0 0 2 0 1 0 1\na7 1 9 0 0 0 2 2\n", "holds genotypes"),
        ("a.bim", "1 rs1 0 10 A G\n1 rs2 0 20 A G\n", "holds no pedigree"),
        ("a.csv", "<!DOCTYPE html>\n<html>404 Not Found</html>\n", "web page"),
    ],
)
def test_another_kind_of_file_is_not_taken_for_a_pedigree(read, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text, name)
