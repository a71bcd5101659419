import csv
import gzip
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from antloci import InputError, read_cross, read_expression
from antloci.data.samples.files import read_sample_file
from antloci.data.table import files, read_table
from antloci.report.tables import write_csv

PEDIGREE = [["id", "sire", "dam"], ["007", "0", "0"], ["b", "0", "0"], ["c", "007", "b"]]
BODY = "007,0,0\nb,0,0\nc,007,b\n"
CLEAN = "id,sire,dam\n" + BODY
SPACED = CLEAN.replace(",", " ")
WIDE = "".join(",".join(f"{row}{column}" for column in range(12)) + "\n" for row in "habcd")


@pytest.fixture
def read(tmp_path):
    def run(content, **options):
        path = tmp_path / "table.txt"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return run


def cells(table):
    table = table.with_header()
    return [list(table.header), *table.text().tolist()]


SAVED_FORMS = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "   "),
    "lined up by hand": "id\tsire\tdam\n007\t\t0 0\n b 0\t0\nc\t007\t\tb\n",
    "spaces with a tab at the end": SPACED.replace("\n", "\t\n"),
    "spaces with a comma at the end": SPACED.replace("\n", ",\r\n"),
    "tabs with semicolons at the end": CLEAN.replace(",", "\t").replace("\n", ";;\n"),
    "padding": CLEAN.replace(",", " ,\N{NO-BREAK SPACE}"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN[:-1],
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separators below the header": "id,sire,dam\n" + BODY.replace("\n", ",\n"),
    "empty rows and columns": "\n,,,,\n,id,,sire,dam\n\n,007,,0,0\n,,,,\n,b,,0,0\n,c,,007,b\n",
    "title": "Herd book\n" + CLEAN,
    "one-word title": "Herd2020\n" + CLEAN,
    "padded title": "Herd book,,\nExported:,2020-01-02,\n,,\n" + CLEAN,
    "title with commas": "Herd book, 2020\n" + CLEAN.replace(",", ";"),
    "title as wide as the table": "Our herd book\n\n" + SPACED,
    "long title over spaces": "The herd book of 2020\n" + SPACED,
    "excel's separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "comments": "# one, two, three\n#four\n" + CLEAN + "# end\n",
    "comment over spaces": "# my herd book\n" + SPACED,
    "marked header": "## made today\n#" + SPACED,
    "numpy's header": "# " + SPACED,
    "notes": CLEAN + "\nSource: the herd book\n",
    "totals": CLEAN + "Total,0,0\n",
    "copied from markdown": "```csv\n" + CLEAN + "```\n",
    "full-width digits": CLEAN.replace("7", "\N{FULLWIDTH DIGIT SEVEN}"),
    "write.csv": '"","id","sire","dam"\n"1","007",0,0\n"2","b",0,0\n"3","c","007","b"\n',
    "write.table": '"id" "sire" "dam"\n"1" "007" 0 0\n"2" "b" 0 0\n"3" "c" "007" "b"\n',
    "filtered in R": ",id,sire,dam\n4,007,0,0\n9,b,0,0\n2,c,007,b\n",
    "zeros guarded for excel": CLEAN.replace("007", '="007"'),
    "joined end to end": "id,sire,dam\n007,0,0\nid,sire,dam\nb,0,0\nc,007,b\n",
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_table_reads_alike_however_it_was_saved(read, form):
    assert cells(read(SAVED_FORMS[form])) == PEDIGREE


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_accents_survive(read, encoding):
    assert cells(read("id,breed\nÅÄÖ,Hinterwälder\n".encode(encoding)))[1] == [
        "ÅÄÖ",
        "Hinterwälder",
    ]


@pytest.mark.parametrize(
    "rows",
    [
        [["1", "", ""], ["2", "", ""], ["3", "1", "2"]],
        [["Ada", "", ""], ["Bob", "", ""], ["Cy", "Bob", "Ada"]],
        [["1", "", "5"], ["2", "", "5"], ["3", "", "1"]],
        [["#1", "0", "0"], ["a", "#1", "0"], ["#2", "#1", "a"]],
        [["bp", "m1", "m2"], ["", "1", "1"], ["", "0", "9.5"], ["101", "A", "H"]],
        [["Old Cow", "", ""], ["Big Bull", "", ""], ["New Calf", "Big Bull", "Ada"]],
        [["a", "0", "0"], ["b", "0", "0"], ["c", "0", "0"], ["Sum", "a", "b"]],
        [["a", "0|0", "0|1"], ["b", "1|1", "0|0"]],
        [["a", "x"], ["b", "y"]],
        [["only"], ["one"], ["column"]],
    ],
)
def test_rows_with_little_in_them_are_not_taken_for_titles(read, rows):
    assert read("\n".join(map(",".join, rows))).text().tolist() == rows


@pytest.mark.parametrize("separator", ", ")
def test_founders_may_stand_alone(read, separator):
    table = read("1\n2\n3,1,2\n4,1,3\n".replace(",", separator))
    assert table.text().tolist() == [["1", "", ""], ["2", "", ""], ["3", "1", "2"], ["4", "1", "3"]]


def test_a_comma_may_stand_in_a_cell_between_spaces(read):
    assert cells(read("id note x\n1 a,b 2\n2 c,d 3\n"))[:2] == [
        ["id", "note", "x"],
        ["1", "a,b", "2"],
    ]


def test_row_names_that_are_ids_are_kept(read):
    assert cells(read('"x"\n"s1" "ALL"\n"s2" "AML"\n')) == [["", "x"], ["s1", "ALL"], ["s2", "AML"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a;b\n1,5;2,25\n3,5;-4,0e1\n", [1.5, 2.25, 3.5, -40]),
        ("1,5;2,25\n3,5;4\n", [1.5, 2.25, 3.5, 4]),
        ("a b\n1,5 2,25\n3,5 4,5\n", [1.5, 2.25, 3.5, 4.5]),
        ('a,b\n"1,5",2\n"3,125",4\n', [1.5, 2, 3.125, 4]),
        ("a\n0,05\n0,5\n", [0.05, 0.5]),
        ("a;b\n1,234;2\n", [1.234, 2]),
        ("a,b\n1.234,2\n", [1.234, 2]),
        ('a,b\n"1,234",2.5\n"1,234,567.5",1\n', [1234, 2.5, 1234567.5, 1]),
        ("a;b\n1.234;2,5\n1.234,5;1 234,5\n", [1234, 2.5, 1234.5, 1234.5]),
        ("a,b\n\N{MINUS SIGN}1,+.5\n", [-1, 0.5]),
        ("a,b,c,d,e,f,g\n,NA,nan,.,-,--,1\n", [*[np.nan] * 6, 1]),
    ],
)
def test_numbers_are_read_with_either_decimal_mark(read, text, expected):
    table = read(text)
    table = table.with_header() if text.startswith("a") else table
    np.testing.assert_array_equal(table.numbers().ravel(), expected)


SHORT_DECIMALS = st.builds(
    lambda n, k: n / 10**k, st.integers(-(10**14), 10**14), st.integers(0, 14)
)


@given(
    st.lists(
        st.floats(allow_nan=False, allow_infinity=False) | SHORT_DECIMALS, min_size=1, max_size=30
    )
)
def test_floats_keep_every_bit(tmp_path_factory, numbers):
    path = tmp_path_factory.getbasetemp() / "floats.csv"
    path.write_text("id,x\n" + "".join(f"s{row},{x!r}\n" for row, x in enumerate(numbers)))
    assert read_table(path).with_header().frame()["x"].tolist() == numbers


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a;b\n1.234;2\n", "line 2, column 'a': '1.234' may have a decimal mark"),
        ("a\tb\n2\t1,234\n", "line 2, column 'b': '1,234' may have a decimal mark"),
        ("a,b\n1,2\n\n3,Inf\n", "line 4, column 'b': 'Inf' is not a number"),
        (CLEAN + "d,1,5,0\n", "line 5 has 4 cells, but the table has 3"),
        ("id,sire,dam\n1,0,0,7\n2,0,0,7\n3,1,2,8\n", "line 2 has 4 cells"),
        (SPACED + "d c\ne 0 0\n", "line 5 has 2 cells"),
        (WIDE.replace("b3,", ""), "line 3 has 11 cells"),
        (WIDE[:-9], "line 5 has 10 cells.*cut short"),
        (CLEAN + '"d,0,0\ne,0,0\n', "line 5: a quote"),
        ("\n ,\n", "is empty"),
        (b"\x00\x01\x02" * 9, "not a text table"),
        (gzip.compress(WIDE.encode())[:-12], "cut short"),
        (b"PK\x03\x04 and no more", "cut short"),
    ],
)
def test_bad_tables_are_refused_with_the_place(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content).with_header().numbers()


def test_empty_cells_left_off_the_end_are_missing(read):
    table = read(WIDE.replace(",b11", "").replace("d4", ""))
    assert np.argwhere(table.missing()).tolist() == [[2, 11], [4, 4]]


def test_ids_that_a_spreadsheet_rounded_are_refused(read):
    with pytest.raises(InputError, match=r"line 3.*'2.76E\+14' is an id"):
        read("id,x\n1,1\n2.76E+14,2\n").with_header().ids(0)


def test_ids_that_r_shortened_without_loss_are_spelled_out(read):
    table = read("id,dam\n100000,2e+05\n7,1e+05\n8,1.2e+07\n").with_header()
    assert table.ids(1).tolist() == ["200000", "100000", "12000000"]
    assert table.codes[0, 0] == table.codes[1, 1]
    for rounded in ("1.23457e+06", "2.76e+14", "1E+05"):
        with pytest.raises(InputError, match="rounded"):
            read(f"id,x\n1,1\n{rounded},2\n").with_header().ids(0)


def test_a_row_of_labels_does_not_make_a_title_of_the_row_above(read):
    rows = [["", *map(str, range(11, 21))], ["label", *["ALL", "AML"] * 5], ["g", *"0123456789"]]
    assert read("\n".join(map(",".join, rows))).text().tolist() == rows


def test_a_spreadsheet_keeps_ids_and_digits(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("data")
    for row in (["Weights"], [], ["id", "kg"], [276000890759568, 1.234], ["02003", None]):
        sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    table = read_table(tmp_path / "book.xlsx")
    assert cells(table) == [["id", "kg"], ["276000890759568", "1.234"], ["02003", ""]]
    assert table.lines.tolist() == [3, 4, 5]


def test_a_table_in_the_far_corner_of_a_sheet_costs_only_its_cells(tmp_path):
    book = openpyxl.Workbook()
    book.active["XFD1048575"], book.active["XFD1048576"] = "id", 7
    book.save(tmp_path / "book.xlsx")
    table = read_table(tmp_path / "book.xlsx")
    assert (cells(table), table.lines.tolist()) == ([["id"], ["7"]], [1048575, 1048576])


def test_files_past_the_limits_are_refused(read, monkeypatch, tmp_path):
    with pytest.raises(InputError, match="unpacks to more than"):
        read(gzip.compress(b"0," * 2**22) * 400)
    monkeypatch.setattr(files, "BYTES_PER_READ", 4)
    monkeypatch.setattr(files, "MAX_LINE_BYTES", 30)
    with pytest.raises(InputError, match="a line past the limit"):
        read(WIDE)
    monkeypatch.setattr(files, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="past the limit"):
        read(CLEAN)
    with pytest.raises(InputError, match="Cannot read"):
        read_table(tmp_path / "absent.csv")


@given(
    st.lists(st.lists(st.text('ab1é,;"\n ', max_size=5), min_size=3, max_size=3), max_size=8),
    st.sampled_from(",;\t"),
)
def test_cells_are_those_that_the_csv_module_wrote(tmp_path_factory, rows, separator):
    rows = [["id", "sire", "dam", "sex"], *([f"r{n}", *row] for n, row in enumerate(rows))]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(text.getvalue().encode("utf-8-sig"))
    expected = [[cell.strip(" ") for cell in row] for row in rows]
    assert read_table(path, separator).text().tolist() == expected


PIECES = [*',;\t \n\n\n\r"#!=.-', "id", "a", "1", "0", "1,234", "NA", "é", "1e+05", ",,,,,,,,"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=40))
def test_any_text_gives_a_table_or_an_input_error(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes("".join(pieces).encode())
    try:
        table = read_table(path).with_header()
        assert table.frame().shape == table.shape == (len(table.lines), len(table.header))
    except InputError as error:
        assert str(path) in str(error)


def test_names_that_we_guarded_from_spreadsheets_read_back_as_they_were(tmp_path):
    names = ["+7", "-a", "=b,c", "@d", "5'-UTR", "'t Hoen", "'-1'"]
    write_csv(pd.DataFrame({"id": names, "=x": names}), tmp_path / "results.csv")
    assert cells(read_table(tmp_path / "results.csv")) == [["id", "=x"], *([n, n] for n in names)]


def test_numbered_headings_leave_a_plink_file_its_ids(tmp_path):
    (tmp_path / "p.txt").write_text("V1 V2 V3\n1 3 40.5\n1 4 50.5\n2 1 60.5\n")
    ages = read_sample_file(tmp_path / "p.txt", "covariates")["V3"]
    assert ages.to_dict() == {("1", "3"): 40.5, ("1", "4"): 50.5, ("2", "1"): 60.5}


@pytest.mark.parametrize("reader", [read_table, read_cross, read_expression])
@pytest.mark.parametrize("path", [None, 3, pd.DataFrame()])
def test_only_a_path_names_a_file(reader, path):
    with pytest.raises(InputError, match="text or a Path"):
        reader(path)
