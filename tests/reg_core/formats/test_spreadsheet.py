import io
from collections import Counter
from datetime import date

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reg_core import limits
from reg_core.errors import InputError
from reg_core.formats.spreadsheet import csv_lines, read_rows
from reg_core.formats.workbook import open_sheets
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


def merged(rows, *ranges):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for each in ranges:
        book.active.merge_cells(each)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def test_a_cell_merged_downwards_counts_for_each_row_that_has_cells_of_its_own():
    rows = [["Pilot"], ["item", "label"], ["t1", "a"], [None, "b"], ["t2", "c"], [], ["t3", "d", "a note"]]
    data = merged(rows, "A1:B1", "A3:A4", "A5:A6", "B5:B6", "C7:E7")
    assert cells(data) == [("t1", "a"), ("t1", "b"), ("t2", "c"), ("t3", "d")]


def test_cells_merged_across_named_columns_are_refused():
    with pytest.raises(InputError, match="row 2: cells are merged across columns"):
        cells(merged([["item", "label"], ["Second round"], ["t1", "a"]], "A2:B2"))


def test_a_formatted_cell_far_to_the_right_widens_no_row():
    book = openpyxl.Workbook()
    for row in [["item", "label"], *([[1, "a"]] * 300)]:
        book.active.append(row)
    book.active["XFD2"].number_format = "0.00"
    book.save(stream := io.BytesIO())
    with open_sheets(lambda: io.BytesIO(stream.getvalue())) as [(_, rows)]:
        assert Counter(len(row.cells) for row in rows) == {2: 301}


def test_quotation_marks_in_tsv_never_merge_whole_rows():
    data = b'item\tlabel\n1\t"It is\n2\tb\n3\tso"\n4\t"Yes," she said\n5\t"two\nlines"\n6\t"open\n7\tz\n'
    labels = ['"It is', "b", 'so"', '"Yes," she said', "two\nlines", '"open', "z"]
    assert [label for _, label in cells(data)] == labels


@pytest.mark.parametrize("end", ["", '"'])
def test_a_stray_quotation_mark_in_csv_is_refused_with_its_row(end):
    with pytest.raises(InputError, match=r"row 3: its quotation marks do not balance"):
        cells(f'item,label,note\n0,a,b\n1,a,"open\n2,b,x\n3,c,y{end}\n'.encode())


@pytest.mark.parametrize(("limit", "cause"), [("MAX_TABLE_CELLS", "5 cells"), ("MAX_TABLE_CHARACTERS", "5 characters")])
def test_a_table_past_a_limit_is_refused_at_that_row(monkeypatch, limit, cause):
    data = b"item,label\n" + b"1,a\n" * 9
    with pytest.raises(InputError, match="row 7: the table has more than 5 rows"):
        cells(data, max_rows=5)
    monkeypatch.setattr(limits, limit, 5)
    with pytest.raises(InputError, match=f"row 4: the table has more than {cause}"):
        cells(data)


@pytest.mark.parametrize(
    ("part", "content", "cause"),
    [
        ("styles.xml", "<xf/>" * 100_001, "100,000 styles"),
        ("worksheets/sheet1.xml", "<row>" + "<c/>" * 600_000, "a row of the workbook is too large"),
        ("worksheets/sheet1.xml", "<x:row/>" * 200_001, "200,000 rows"),
        ("sharedStrings.xml", "<si/>" * 300_001, "300,000 different texts"),
    ],
    ids=["styles", "cells", "rows", "strings"],
)
def test_a_workbook_that_would_fill_the_memory_is_refused(tmp_path, part, content, cause):
    with pytest.raises(InputError, match=cause):
        cells(pack(tmp_path / "a.xlsx", {f"xl/{part}": f"<root>{content}</root>"}))


def test_qualtrics_rows_of_questions_and_ids_are_no_data():
    data = b'item,label\nWhich item?,Is it clear?\n"{""ImportId"":""item""}","{""ImportId"":""QID1""}"\n1,Yes\n'
    assert cells(data) == [("1", "Yes")]


@pytest.mark.parametrize(("encoding", "label"), [("latin-1", "é"), ("utf_8_sig", "é"), ("cp932", "名"), ("GBK", "名")])
def test_encodings_go_by_pythons_names(encoding, label):
    assert cells(f"item,label\n1,{label}".encode(encoding), encoding=encoding) == [("1", label)]


def test_a_codec_that_gives_no_text_is_no_encoding():
    with pytest.raises(InputError, match="no known encoding"):
        cells(b"item,label", encoding="base64")
