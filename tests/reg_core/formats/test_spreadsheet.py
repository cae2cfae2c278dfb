import io
from datetime import date

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reg_core.errors import InputError
from reg_core.formats.spreadsheet import csv_lines, read_rows
from tests.reg_core.formats.samples import pack


def cells(data, **options):
    return [(row["item"], row["label"]) for row in read_rows(data, ["item", "label"], **options)]


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        b'item,label\n007,NA\n2,"a, b"',
        b"\xef\xbb\xbfItem;LABEL\r\n007;NA\r\n2;a, b\r\n",
        "item\tlabel\r007\tNA\r2\ta, b\r".encode("utf-16"),
        b'sep=,\nPilot, second round\n\n label , item ,\nNA, 007 ,\n,,\n label , item ,\n "a, b",2,\n',
        workbook(
            Notes=[["see next"]], Data=[["Pilot"], [], [None, "Item", "Label"], [None, "007", "NA"], [1, 2, "a, b"]]
        ),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(data):
    assert cells(data) == [("007", "NA"), ("2", "a, b")]


def test_rows_know_their_place_and_their_other_columns():
    (row,) = read_rows(b'Title\nitem,Text,note\n\n1,"a\nb",x\n', ["item", "body"], ["group"], aliases={"text": "body"})
    assert (row.place, row.cells, row["group"]) == ("row 4", {"item": "1", "body": "a\nb", "note": "x"}, "")


def test_excel_values_read_as_they_show():
    data = workbook(Data=[["item", "label"], [1.0, 0.5], [True, date(2024, 2, 1)], ["a_x000D_\nb", None]])
    assert cells(data) == [("1", "0.5"), ("TRUE", "2024-02-01"), ("a\r\nb", "")]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "the file is empty"),
        (b"item;lable\n1;2", "no column is named label; the header has 'item', 'lable'"),
        (b"item,label,Label\n1,2,3", "two columns are named label"),
        (b"item,label\n1,a, b", "row 2: it has 3 cells under 2 columns"),
        (b'item,label\n1,a\n2,"b\n3,c', "row 3: its quotation marks"),
        (b"item,label\n1,caf\xe9", "line 2 is not valid utf-8"),
        (b"\xd0\xcf\x11\xe0", "save it as .xlsx"),
        (workbook(A=[["item", "label"]], B=[["item", "label"]]), "the sheets A, B"),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_cause(data, message):
    with pytest.raises(InputError, match=message):
        cells(data)


def test_a_zip_that_is_no_workbook_is_refused(tmp_path):
    with pytest.raises(InputError, match="not an Excel workbook"):
        cells(pack(tmp_path / "a.xlsx", {"a.txt": "a"}))


def test_formulas_are_written_as_text_and_numbers_as_numbers():
    lines = csv_lines(["=a", "b"], [["=1+1", "-"], ["@x", "a;=1"], [-1.5, "-2"], [None, "'=1"]])
    assert "".join(lines).split("\r\n") == ["'=a,b", "'=1+1,'-", '\'@x,"a;=1"', "-1.5,-2", ",''=1", ""]


@settings(derandomize=True, database=None)
@given(st.lists(st.text("=+-@'\" ,;|\t\r\n1aé"), max_size=4))
def test_what_is_written_reads_back(labels):
    rows = [(str(number), label) for number, label in enumerate(labels)]
    assert cells("".join(csv_lines(["item", "label"], rows)).encode(), strip=False) == rows
