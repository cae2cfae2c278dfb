import pytest
from openpyxl import Workbook

from reg_core.errors import InputError
from reg_core.stats import agreement_file_report, preference_file_report, rating_file_report

ROWS = [("1", "a", "NA"), ("1", "b", "NA"), ("2", "a", "007"), ("2", "b", "7"), ("3", "a", "None"), ("3", "b", "")]


def table(header="item,rater,label", separator=",", rows=ROWS):
    return "\n".join([header, *(separator.join(row) for row in rows)]).encode()


def test_labels_stay_text_and_an_empty_cell_is_missing():
    row = agreement_file_report(table()).tables[0].rows[0]
    assert (row["answers"], row["items"], row["observed"].value) == (5, 2, 0.5)


def test_ids_of_items_that_only_look_alike_are_named():
    notes = agreement_file_report(table(rows=[("1", "a", "x"), ("１", "b", "x")])).tables[0].notes
    assert "These differ only in letter case, spacing or punctuation, and count as different: 1 / １." in notes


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


def csv(*lines):
    return "\n".join(lines).encode()


def overall(report):
    row = report.tables[0].rows[0]
    return row["answers"], row["items"], row["observed"].value


def test_numbers_are_compared_as_numbers_only_if_all_are():
    lines = ["item,rater,label", "1,a,1", "1.0,b,1.0", "2,a,2", "2.0,b,2.00"]
    assert overall(agreement_file_report(csv(*lines))) == (4, 2, 1)
    mixed = agreement_file_report(csv(*lines, "3,a,x"))
    assert overall(mixed) == (5, 2, 0) and "count as different: 1 / 1.0" in mixed.headline.notes[0]


def test_item_1_1_is_not_item_1_10():
    assert overall(agreement_file_report(csv("item,rater,label", "1.1,a,x", "1.1,b,x", "1.10,a,y", "1.10,b,y"))) == (
        4,
        2,
        1,
    )


def test_missing_markers_stay_labels_until_they_are_named():
    source = csv("item,rater,label", "1,a,1", "1,b,1.0", "2,a,NA", "2,b,2", "3,a,#N/A")
    note, *_ = agreement_file_report(source).headline.notes
    assert "#N/A, NA" in note and "--missing" in note
    report = agreement_file_report(source, missing=["NA", "#N/A"])
    assert (
        overall(report) == (3, 1, 1) and report.headline.notes[0] == "Left out as missing: 2 labels written #N/A, NA."
    )


def test_a_column_for_each_rater():
    source = csv("Item;Doc;Ann;Bo;role", "1;d;x;x;subject", "2;d;x;y;subject", "3;e;;y;subject")
    report = agreement_file_report(source, wide=True, group="doc")
    assert overall(report) == (5, 2, 0.5) and "read as raters: Ann, Bo." in " ".join(report.headline.notes)
    with pytest.raises(InputError, match="--wide"):
        agreement_file_report(source)
    with pytest.raises(InputError, match="two columns are named Ann"):
        agreement_file_report(csv("item,Ann,Bo,Ann", "1,x,x,y"), wide=True)


def test_a_row_of_totals_in_a_wide_file_is_refused():
    with pytest.raises(InputError, match="row 4: 'Total' looks like a summary"):
        agreement_file_report(csv("item,Ann,Bo", "1,1,2", "2,4,4", "Total,5,6"), wide=True)


def test_a_label_with_a_stray_full_stop_is_named():
    report = agreement_file_report(csv("item,rater,label", "1,a,name", "1,b,name.", "2,a,x", "2,b,x"))
    assert any(note.endswith("count as different: name / name..") for note in report.headline.notes)


def outcomes(report):
    pair = report.table("pairs").rows[0]
    return pair["first"], pair["wins"], pair["ties"], pair["losses"]


@pytest.mark.parametrize(
    "words", ["A B tie", "1 2 draw", "model_a model_b tie (bothbad)", "one two both", "first Second neither"]
)
def test_winners_as_other_tools_write_them(words):
    left, right, tie = words.split(maxsplit=2)
    source = csv("one,two,winner", f"x,y,{left}", f"y,x,{right}", f"x,y,{tie}", f"y,x,{left}")
    assert outcomes(preference_file_report(source, left="one", right="two")) == ("x", 2, 1, 1)


def test_a_systems_name_goes_before_a_side():
    report = preference_file_report(csv("left,right,winner", "B,A,A", "A,B,A"))
    assert outcomes(report) == ("A", 2, 0, 0) and "not as sides: A." in report.headline.notes[0]
    with pytest.raises(InputError, match="row 3: 'A' is no winner"):
        preference_file_report(csv("left,right,winner", "A,B,A", "B,C,A"))


@pytest.mark.parametrize("options", [{}, {"left": "winner", "right": "loser"}])
def test_winners_and_losers_have_no_sides(options):
    report = preference_file_report(csv("Winner,Loser", "x,y", "x,y", "y,x"), **options)
    assert outcomes(report) == ("x", 2, 0, 1) and "side-bias" not in [table.slug for table in report.tables]


def test_a_double_submit_counts_once_but_the_other_order_counts_too():
    source = csv("participant,item,left,right,winner", "p,1,x,y,left", "p,1,x,y,left", "p,1,y,x,left")
    named, unnamed = preference_file_report(source, item="item"), preference_file_report(source)
    assert outcomes(named) == ("x", 1, 0, 1) and "participant p on item 1" in " ".join(named.headline.notes)
    assert outcomes(unnamed) == ("x", 2, 0, 1) and "--item" in unnamed.headline.notes[1]


def test_an_accent_is_the_same_composed_or_not():
    assert overall(agreement_file_report(csv("item,rater,label", "1,a,caf\u00e9", "1,b,cafe\u0301"))) == (2, 1, 1)


def test_ratings_with_a_decimal_comma():
    report = rating_file_report(csv("participant;text;system;clarity", "p;1;a;4,5", "p;2;a;0,125"), ["clarity"])
    assert report.table("means").rows[0]["mean"].value == 2.3125
