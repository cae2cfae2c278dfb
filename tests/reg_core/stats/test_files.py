import pytest
from openpyxl import Workbook

from reg_core.errors import InputError
from reg_core.stats import agreement_file_report, preference_file_report

ROWS = [("1", "a", "NA"), ("1", "b", "NA"), ("2", "a", "007"), ("2", "b", "7"), ("3", "a", "None"), ("3", "b", "")]


def table(header="item,rater,label", separator=",", rows=ROWS):
    return "\n".join([header, *(separator.join(row) for row in rows)]).encode()


def test_labels_stay_text_and_an_empty_cell_is_missing():
    row = agreement_file_report(table()).tables[0].rows[0]
    assert (row["answers"], row["items"], row["observed"].value) == (5, 2, 0.5)


def test_files_as_people_save_them(tmp_path):
    book = Workbook()
    for row in [("Pilot",), (), ("Item", "Rater", "Label"), *ROWS]:
        book.active.append(row)
    book.save(tmp_path / "pilot.xlsx")
    expected = agreement_file_report(table()).tables[0].rows
    for source in (tmp_path / "pilot.xlsx", table("\ufeffITEM;Rater;label", ";"), table("item\trater\tlabel", "\t")):
        assert agreement_file_report(source).tables[0].rows == expected


def test_columns_can_be_named_and_one_may_serve_twice():
    report = agreement_file_report(table("Slot,Coder,Role"), item="slot", rater="CODER", label="role", group="Slot")
    assert [(row["group"], row["texts"]) for row in report.tables[0].rows] == [("All", 3)]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (table(), {"group": "doc"}, "pilot.csv: no column is named doc"),
        (table(), {"label": "Rater"}, "must be different columns"),
        (table(rows=[]), {}, "no rows"),
        (table(rows=[*ROWS, ("4", "", "x")]), {}, "pilot.csv: row 8: 'rater' is empty"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(source, options, message):
    with pytest.raises(InputError, match=message):
        agreement_file_report(source, data="pilot.csv", **options)


def test_what_is_resampled_is_only_ever_what_was_named():
    source = table("doc,item,x,y,choice", rows=[("d", "1", "A", "B", "left"), ("d", "1", "B", "A", "left")])
    for options, unit in (({}, "judgement"), ({"item": "item"}, "item"), ({"group": "doc"}, "text")):
        report = preference_file_report(source, left="x", right="y", winner="choice", **options)
        assert report.settings["resampled_by"] == unit
