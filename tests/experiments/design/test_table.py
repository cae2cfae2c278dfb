"""Tables of stimuli, from the file to the pages and the export."""

import csv
import io
import random
from collections import Counter

import pytest

from annotate.base.reports.store import fresh_report
from experiments.design.table import MAX_ROWS, TableFile, likely_factors, read_table
from experiments.kinds import KINDS
from experiments.participants.simulation import fill, play
from experiments.results.exports import answers_csv, participants_csv
from experiments.results.report import StudySource
from experiments.studies.planning import plan_of
from experiments.studies.selectors import counted_trials
from experiments.studies.services import change_study, close_study, copy_study, create_study, open_study
from experiments.studies.settings import as_toml, read_toml
from reg_core.errors import InputError
from tests.support.form_filler import FormFiller
from tests.support.studies import experiment, factorial, person


def rows_of(lines):
    return list(csv.DictReader(io.StringIO("".join(lines))))


@pytest.mark.parametrize("kind", KINDS)
def test_each_kinds_template_runs_in_a_project_without_texts(project, client_for, researcher, kind):
    table = TableFile(KINDS[kind].kind.example_table.encode())
    factors = likely_factors(read_table(table))
    study = experiment(project, kind=kind, passages=table, factors=factors, participants=8, attention_checks=1)
    first = FormFiller("/s/pilot/").finish()
    assert first.outcome == "completed" and fill(study, random.Random(1)) == 7

    rows = rows_of(answers_csv(study))
    assert Counter(row["purpose"] for row in {(r["participant"], r["trial"]): r for r in rows}.values()) == {
        "practice": 8,
        "test": 16,
        "filler": 8,
    }
    assert all(row["list"] and bool(row[factors[-1]]) == (row["purpose"] == "test") for row in rows)
    assert counted_trials(study).count() == 16 and fresh_report(StudySource(study)).tables
    pages = ["", "texts/", "results/", "datasheet/", "payments/", "participants/", "settings/", "preview/?page=3"]
    for page in [*pages, *(f"texts/{text.pk}/" for text in study.sampled.all())]:
        assert client_for(researcher).get(study.get_absolute_url() + page).status_code == 200, page
    again = create_study(read_toml(as_toml(study).encode()) | {"slug": "again"})
    for other in (again, copy_study(study)):
        shown = ("label", "versions", "record", "cells", "lists")
        assert list(other.stimuli.order_by("pk").values(*shown)) == list(study.stimuli.order_by("pk").values(*shown))


def broken(change):
    rows = factorial(items=4, fillers=1, practice=0)
    change(rows)
    return rows


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (
            broken(lambda rows: rows.pop(5)),
            "row 5: the item “i1” has no row for form “pronoun” and antecedent “object”",
        ),
        (broken(lambda rows: rows.append(rows[2] | {"text": "x"})), "row 18: the item “i0” already has .* in row 3"),
        (broken(lambda rows: rows[6].update(form="Name")), "row 7: the form is spelled both “Name” and “name”"),
        (broken(lambda rows: rows[6].update(form="name.")), "row 7: the form is spelled both"),
        (broken(lambda rows: rows[6].update(form="nmae")), "row 7: no other row has the form “nmae”"),
        (broken(lambda rows: rows[1].update(form="")), "row 2: the form is empty"),
        (broken(lambda rows: rows[3].update(text="[[She] left.")), "row 4: the double brackets"),
        (broken(lambda rows: rows[3].update(text="She]] left.")), "row 4: the double brackets"),
        (broken(lambda rows: rows[3].update(text="[[]] left.")), "row 4: .* has an empty part"),
        (broken(lambda rows: rows[3].update(text="[[She|Ada]] left.")), "row 4: .* is a drop-down"),
        (broken(lambda rows: rows[16].update(purpose="distractor")), "row 17: the purpose is “distractor”"),
        (broken(lambda rows: rows[16].update(item="i0")), "row 17: the item “i0” has the purpose test in row 1"),
        (broken(lambda rows: rows.append(rows[16] | {"text": "x"})), "row 18: the filler item “f0” needs 1 row"),
        (broken(lambda rows: rows[0].update(question="?", choices="a | b", correct="c")), "row 1: “c” under correct"),
        (broken(lambda rows: rows[0].update(choices="a | b")), "row 1: choices need a question"),
        ([{"item": n, "text": "x"} for n in range(MAX_ROWS + 1)], "more than 20,000 rows"),
    ],
)
def test_a_fault_is_named_with_its_row(project, rows, message):
    with pytest.raises(InputError, match=message):
        experiment(project, passages=rows)
    assert not project.studies.exists()


def test_brackets_that_are_no_markup_stay_text(project):
    rows = broken(lambda rows: rows[0].update(text="Pest [IPA: [pɛʃt]] grew. [[It]] is flat."))
    shown = experiment(project, passages=rows).stimuli.earliest("pk").versions[0]
    assert (shown["passage"], shown["spans"]) == ("Pest [IPA: [pɛʃt]] grew. It is flat.", [[25, 27]])

    written = ["[[a] b", "a]] [[b"]
    outputs = [{"item": "1", "system": f"s{number}", "text": text} for number, text in enumerate(written)]
    study = create_study({"slug": "outputs", "kind": "rating", "passages": outputs}, project)
    assert [stimulus.versions[0]["passage"] for stimulus in study.stimuli.order_by("pk")] == written


def test_practice_is_announced_and_so_is_its_end_and_no_page_shows_an_id(project):
    experiment(project, passages=factorial(items=4, fillers=4))
    browser, pages = FormFiller("/s/pilot/"), []
    while not browser.outcome:
        pages.append(browser.page)
        browser.answer()
    trials = pages[2:]
    assert ["This is practice" in page for page in trials] == [True] * 2 + [False] * 8
    assert ["practice is over" in page for page in trials] == [False] * 2 + [True] + [False] * 7
    assert "Practice 2 of 2" in trials[1] and "Text 8 of 8" in trials[-1] and all("<mark>" in page for page in trials)


def test_drop_outs_count_for_nothing_and_leave_equal_lists(project, lapse):
    study, rng = experiment(project, participants=12), random.Random(1)
    assert plan_of(study).participants == 12
    for _ in range(60):
        if not play(study, rng, trials=rng.randrange(8) if rng.random() < 0.3 else None):
            lapse()
    rows = [row for row in rows_of(answers_csv(study)) if row["purpose"] == "test"]
    counted = [row for row in rows if row["status"] == "counted"]
    assert {row["status"] for row in rows} == {"counted", "unfinished"}
    assert Counter(list_ for _, list_ in {(row["participant"], row["list"]) for row in counted}) == dict.fromkeys(
        "1234", 3
    )
    assert set(Counter(row["item"] for row in counted).values()) == {3}


def test_a_factor_between_participants_gives_each_person_one_level(project):
    study = experiment(project, between=["FORM"], participants=8)
    fill(study, random.Random(1))
    rows = [row for row in rows_of(answers_csv(study)) if row["purpose"] == "test"]
    assert Counter(form for _, form in {(row["participant"], row["form"]) for row in rows}) == {"name": 4, "pronoun": 4}


def test_a_list_that_closing_cuts_short_is_paid_and_does_not_count(project):
    study = experiment(project, participants=4)
    browser = FormFiller("/s/pilot/")
    for _ in range(6):
        browser.answer()
    close_study(study)
    assert browser.finish().outcome == "completed" and not counted_trials(study).exists()
    open_study(study)
    assert fill(study, random.Random(1)) == 4


def test_an_items_question_is_asked_exported_and_can_exclude(project):
    rows = factorial(items=4, fillers=2, practice=0)
    rows[-1] |= {"question": "Why?"}
    rows[-2] |= {"question": "Late?", "choices": "Yes | No", "correct": "no", "title": "=kept"}
    study = experiment(project, passages=rows, min_accuracy=50)
    assert FormFiller("/s/pilot/").finish().outcome == "completed"  # it takes the first choice
    play(study, random.Random(1))
    people = rows_of(participants_csv(study))
    assert [(each["questions_right"], each["exclusion"]) for each in people] == [("0", "low accuracy"), ("1", "")]
    answers = [row for row in rows_of(answers_csv(study)) if row["text"] == "f0"]
    assert [(row["question_answer"], row["table_title"]) for row in answers] == [("Yes", "'=kept"), ("No", "'=kept")]


def test_fillers_and_practice_serve_a_table_of_systems_too(project):
    rows = [{"item": item, "system": name, "text": f"{name} on {item}"} for item in range(4) for name in "ab"]
    rows += factorial(items=0, fillers=2)
    study = experiment(project, passages=rows, factors=[], per_item=1, per_participant=2)
    assert fill(study, random.Random(1)) == 4
    assert {who.answered for who in study.participants.with_counts()} == {6}
    assert study.kind_settings["systems"] == ["a", "b"] and counted_trials(study).count() == 8


def test_identical_pairs_can_be_shown_so_that_twenty_people_judge_twenty_samples(project):
    rows = [{"item": n, "system": name, "text": name if n < 8 else "same"} for n in range(20) for name in "ab"]
    design = {"factors": [], "participants": 20, "per_participant": 20, "show_identical": True}
    study = create_study({"slug": "pilot", "kind": "preference", "passages": rows, **design}, project)
    open_study(study)
    assert plan_of(study).participants == 20 and play(study, random.Random(1)).answered == 20
    assert set(study.pool.items.values_list("quota", flat=True)) == {20}


def test_an_opened_studys_sample_can_only_be_raised_and_that_is_recorded(project):
    study = experiment(project, passages=factorial(items=4, fillers=0, practice=0), participants=4)
    fill(study, random.Random(1))
    for smaller in ({"participants": 3}, {"per_item": 1}):
        with pytest.raises(InputError, match="can only be raised"):
            change_study(study, smaller)
    change_study(study, {"participants": 6})
    assert fill(study, random.Random(1)) == 2
    change_study(study, {"per_item": 2})
    assert fill(study, random.Random(1)) == 2 and person(study, pk=study.participants.last().pk).answered == 4
    assert [(each["setting"], each["answers"], each["after"]) for each in study.top_ups] == [
        ("participants", 16, 6),
        ("per_item", 24, 2),
    ]


@pytest.mark.parametrize(
    ("name", "factors", "lists"),
    [("epithets", ["forms", "c_command"], 6), ("causality", ["verb_class", "connective", "np1_gender"], 8)],
)
def test_the_real_tables_are_understood(project, shared_data, name, factors, lists):
    table = TableFile((shared_data / "experiments" / f"{name}-stimuli.csv").read_bytes())
    assert likely_factors(read_table(table)) == factors
    assert experiment(project, passages=table, factors=factors).pool.items.count() == lists
