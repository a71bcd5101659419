import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from antloci import InputError, read_expression

VALUES = [[1.5, 20, -3], [2.5, np.nan, 4], [3.5, 22, 5], [4.5, 23, 6]]
GENES, SAMPLES, LABELS = ["TP53", "1-Mar", "7157"], ["01", "02", "s3", "s4"], list("baab")
BODY = "TP53,1.5,2.5,3.5,4.5\n1-Mar,20,NA,22,23\n7157,-3,4,5,6\n"
BY_SAMPLE = "01,b,1.5,20,-3\n02,a,2.5,,4\ns3,a,3.5,22,5\ns4,b,4.5,23,6\n"
GCT = "#1.2\n3\t4\nName\tDescription\t01\t02\ts3\ts4\n" + "".join(
    line.replace(",", ",na,", 1).replace(",", "\t") for line in BODY.splitlines(True)
)


@pytest.fixture
def save(tmp_path):
    def write(text, name="data.csv", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding)
        return tmp_path / name

    return write


def check(frame, label="label"):
    assert frame.index.tolist() == SAMPLES
    assert frame[label].tolist() == LABELS
    genes = frame.select_dtypes("number")
    assert genes.columns.tolist() == GENES
    np.testing.assert_array_equal(genes, VALUES)


@pytest.mark.parametrize("label", ["label", "Histology"])
@pytest.mark.parametrize(
    "text",
    [
        "sample,LABEL,TP53,1-Mar,7157\n" + BY_SAMPLE,
        ",LABEL,TP53,1-Mar,7157\n" + BY_SAMPLE,
        ("array,LABEL,TP53,1-Mar,7157\n" + BY_SAMPLE).replace(",", ";").replace(".", ","),
        "gene,01,02,s3,s4\nLABEL,b,a,a,b\n" + BODY,
        ",01,02,s3,s4\n" + BODY + "LABEL,b,a,a,b\n",
        "sample,LABEL,TP53,1-Mar,7157\n,,-,-,-\n" + BY_SAMPLE,
        ",gene,01,02,s3,s4\n1,LABEL,b,a,a,b\n" + "".join(f"2,{row}\n" for row in BODY.split()),
        "sample,01,02,s3,s4\nLABEL,b,a,a,b\n" + BODY,
    ],
)
def test_the_orientation_is_settled_by_where_the_labels_are(save, text, label):
    path = save(text.replace("LABEL", label))
    check(read_expression(path), label)
    check(read_expression(path, label.upper()), label.upper())


@pytest.mark.parametrize(
    "sheet",
    [
        "sample,label\ns4,b\nother,c\n02,a\n01,b\ns3,a\ns3,a\n",
        "s4\tb\n02\ta\n01\tb\ns3\ta\n",
        "Label,age,GSM\nb,50,s4\na,61,02\nb,44,01\na,70,s3\n",
        "id,s4,02,01,s3\nlabel,b,a,b,a\n",
    ],
)
def test_a_second_file_is_joined_by_id(save, sheet):
    path = save(",01,02,s3,s4\n" + BODY)
    check(read_expression(path, "label", labels=save(sheet, "labels.txt")))


@pytest.mark.parametrize(
    "codes", ["# b a\n0 1 1 0", "#a b\n1 0 0 1", "# a b\nb a a b", "# b a\nx y y x"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_gct_with_its_cls(save, codes, encoding):
    companion = save(f"4 2 1\n{codes}\n", "data.cls", encoding)
    frame = read_expression(save(GCT, "data.gct", encoding))
    check(frame)
    assert str(companion) in frame.attrs["sources"]


def test_gct_1_3_gzipped_with_its_labels_inside(tmp_path):
    rows = "id,entrez,symbol,01,02,s3,s4\nlabel,na,na,b,a,a,b\n" + "".join(
        line.replace(",", ",17,x,", 1) for line in BODY.splitlines(True)
    )
    path = tmp_path / "data.gct.gz"
    path.write_bytes(gzip.compress(f"#1.3\n3,4,2,1\n{rows}".replace(",", "\t").encode()))
    check(read_expression(path))


def test_ids_that_are_numbers_under_any_heading_or_none_are_not_a_gene(save):
    header = ",".join(["label", *(f"g{gene}" for gene in range(12))])
    for heading, value in [("", "1"), ("chip no,", "1"), ("chip no,", "0.5")]:
        rows = "".join(f"\n{100 + 3 * row},{'ab'[row % 2]}" + f",{value}" * 12 for row in range(12))
        frame = read_expression(save(heading + header + rows))
        assert (frame.index[1], frame.shape) == ("103", (12, 13))


def test_a_spreadsheet(tmp_path):
    frame = pd.DataFrame(VALUES, pd.Index(SAMPLES, name="Sample ID"), GENES).assign(label=LABELS)
    frame.to_excel(tmp_path / "data.xlsx")
    check(read_expression(tmp_path / "data.xlsx"))


def test_what_describes_genes_or_samples_is_never_expression(save):
    counts = "Geneid,Chr,Start,End,Strand,Length,a,b\nX,1,5,9,+,4,0,7\nY,2,6,8,-,2,3,1\n"
    frame = read_expression(save(counts + "__no_feature,,,,,,90,80\n"))
    assert frame.to_dict("index") == {"a": {"X": 0, "Y": 3}, "b": {"X": 7, "Y": 1}}
    frame = read_expression(
        save("class,age,bmi,X\n1,50,20,0.5\n2,60,25,0.7\n"), annotations=["bmi"]
    )
    assert frame.select_dtypes("number").columns.tolist() == ["X"]
    assert frame["class"].tolist() == ["1", "2"]


def test_repeated_and_constant_genes_are_kept(save):
    frame = read_expression(save("gene,a,b\nX,1,2\nX,3,4\nX (2),5,5\nX,7,8\n"))
    assert frame.loc["a"].to_dict() == {"X": 1, "X (3)": 3, "X (2)": 5, "X (4)": 7}


def test_without_any_clue_only_a_very_long_side_is_taken_for_genes(save):
    def table(rows):
        return save(",a,b\n" + "".join(f"g{row},1,{row}.5\n" for row in range(rows)))

    assert read_expression(table(1_000)).shape == (2, 1_000)
    with pytest.raises(InputError, match="set orientation"):
        read_expression(table(30))
    assert read_expression(table(30), orientation="samples-in-rows").shape == (30, 2)
    assert read_expression(table(30), genes=["g4"]).shape == (2, 30)


@pytest.mark.parametrize(
    ("text", "second", "message"),
    [
        ("id,label,X,Y\na,p,1,2\nb,q,1O,3\nc,q,2,4\n", None, "line 3, column 'X': '1O' is not"),
        ("gene,a,b,c\nlabel,p,q,q\nX,1,2,3\nY,2,oops,1\nZ,1,1,2\n", None, "line 4.*'oops'"),
        ("id,lable,X\na,p,1\nb,q,2\nc,q,2\nd,p,1\n", None, "Did you mean 'lable'"),
        ("sample,label,X\na,p,1\na,q,2\n", None, "repeats the sample ids a"),
        ("sample,label\na,p\nb,q\n", None, "has no genes"),
        (GCT[: GCT.index("7157")], None, "promises 3 genes and 4 samples, but there are 2 and 4"),
        (GCT, ("x.cls", "3 2 1\n# a b\n0 1 1\n"), "3 labels for 4 samples"),
        (GCT, ("x.cls", "#numeric\n#X\n1 2 3 4\n"), "not a CLS file of classes"),
        (GCT, ("x.csv", "id,label\nu,a\nv,b\n"), "sample ids such as 01"),
        (GCT, ("x.csv", "id,label\ns3,a\ns3,b\n"), "disagree for s3"),
    ],
)
def test_faults_are_named(save, text, second, message):
    with pytest.raises(InputError, match=message):
        read_expression(save(text), "label", labels=second and save(second[1], second[0]))


CELLS = st.sampled_from(["", "1", "2.5", "NA", "a", "b", "label", "gene", "sample", "#1.2", "__x"])
GRIDS = st.integers(1, 4).flatmap(
    lambda width: st.lists(st.lists(CELLS, min_size=width, max_size=width), max_size=5)
)


@given(GRIDS, st.none() | GRIDS, st.sampled_from([None, "label", "a"]), st.booleans())
def test_any_table_gives_a_frame_or_an_input_error(tmp_path_factory, grid, sheet, label, is_cls):
    folder = tmp_path_factory.getbasetemp()
    paths = folder / "any.csv", folder / ("any.cls" if is_cls else "labels.csv")
    for path, rows in zip(paths, (grid, sheet or []), strict=True):
        path.write_text("".join(",".join(row) + "\n" for row in rows))
    try:
        frame = read_expression(paths[0], label, labels=paths[1] if sheet else None)
    except InputError:
        return
    assert frame.index.is_unique
    assert frame.columns.is_unique
    assert frame.select_dtypes("number").size


def test_junk_arguments_are_refused(save, refuses_junk):
    refuses_junk(read_expression, save("sample,label,TP53,1-Mar,7157\n" + BY_SAMPLE))
