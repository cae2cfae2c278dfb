"""Tables, exports and the commands."""

import csv
import json
import random

import pytest

from annotate.base.reports.store import fresh_report
from annotate.corpus.importing import import_texts
from annotate.models import Project
from experiments.design.table import TableFile
from experiments.participants.simulation import fill, play
from experiments.results import exports
from experiments.results.report import StudySource
from experiments.studies.selectors import SIMULATED_NOTE
from experiments.studies.services import find_study
from reg_core.errors import InputError
from reg_core.formats import load_texts
from tests.support.commands import regweb
from tests.support.results import answered_study
from tests.support.studies import PAIR, Visitor, opened_study
from tests.support.texts import invented_texts

SMALLEST = """\
slug = "pilot"
kind = "choice"         # or "preference", with systems = ["original", "frequent-s4"]
project = "pilot-corpus"
sample = 10             # texts; or "10%"
per_item = 3
per_participant = 3
"""


def rows_of(lines):
    return list(csv.DictReader(lines))


def test_the_choice_tables_equal_values_worked_out_by_hand(project):
    study, dice = opened_study(project, 4, texts=["t0"]), random.Random(1)
    for _ in range(2):
        play(study, dice, decide=lambda text, mention: text.expression(mention))
    # The third person writes the name at all three subjects, which agrees with the others at the first slot only.
    play(
        study, dice, decide=lambda text, mention: text.title if mention.role == "subject" else text.expression(mention)
    )

    report = fresh_report(StudySource(study))
    among, corpus = report.table("among-participants").rows[0], report.table("with-corpus").rows[0]
    assert (among["slots"], among["all_same"].value, among["all_different"].value) == (5, 3 / 5, 0)
    assert (among["same_pronoun"].value, among["same_empty"].value) == (4 / 5, 4 / 5)
    assert corpus["as_original"].value == pytest.approx(13 / 15)
    assert report.table("expression-frequencies").rows[0]["total"] == 15
    assert report.table("most-frequent-choice").rows
    assert all(SIMULATED_NOTE in table.notes for table in report.tables)
    [text] = exports.texts_with_answers(study)
    assert [mention.answers for mention in text.mentions[1:3]] == [("She", "She", "Mira Voss0"), ("", "", "Mira Voss0")]
    assert text.source == "Simulated answers."


def test_preferences_are_stored_by_system_and_identical_pairs_are_reported_apart(project):
    table = b"item,system,text\n1,a,Good one.\n1,b,Bad one.\n2,a,Good two.\n2,b,Bad two.\n3,a,Same.\n3,b,Same.\n"
    study = opened_study(
        project, kind="preference", passages=TableFile(table), per_item=2, id_parameter="id", on_completed="C0DE"
    )
    for person in ("x1", "x2"):
        visitor = Visitor(study, f"?id={person}").start()
        while visitor.step == "trial":
            visitor.answer(side="left" if "Good" in visitor.passages[0] else "right")

    report = fresh_report(StudySource(study))
    pair = report.table("pairs").rows[0]
    assert [pair[key] for key in ("first", "wins", "ties", "losses", "identical")] == ["a", 4, 2, 0, 2]
    assert report.table("participant-agreement").rows[0]["observed"].value == 1
    assert report.table("side-bias").rows[0]["share"].value == 0.5
    assert "C0DE" not in json.dumps(report.to_record())
    assert [row["answer"] for row in rows_of(exports.answers_csv(study))] == ["a"] * 4 + ["tie"]
    for export in (exports.answers_csv, exports.participants_csv):
        assert "x1" not in "".join(export(study))
        assert {row["platform_id"] for row in rows_of(export(study, True)) if row["participant"]} == {"x1", "x2"}


def test_a_typed_formula_stays_text(project):
    study = opened_study(project, allow_other=True)
    visitor = Visitor(study).start()
    visitor.send(visitor.filled() | {"slot-1": "other", "slot-1-other": "=1+1"})
    row = rows_of(exports.answers_csv(study))[0]
    assert (row["answer"], row["typed"]) == ("'=1+1", "True")


@pytest.mark.parametrize("kind", ['"choice"', '"preference"\nsystems = ["original", "frequent-s4"]'])
def test_the_smallest_file_goes_from_creation_to_export(project, tmp_path, kind):
    import_texts(project, invented_texts(12))
    (tmp_path / "study.toml").write_bytes(SMALLEST.replace('"choice"', kind).replace("\n", "\r\n").encode("utf-8-sig"))
    regweb("study", "create", tmp_path / "study.toml")
    assert regweb("study", "open", "pilot").stdout.endswith("/s/pilot/\n")
    study = find_study("pilot")
    assert json.loads(regweb("report", "pilot", "--json").stdout)["tables"]
    fill(study, random.Random(1))
    assert json.loads(regweb("study", "close", "pilot", "--json").stdout)["state"] == "closed"

    regweb("study", "export", "pilot", "--out", tmp_path / "answers.csv")
    rows = rows_of((tmp_path / "answers.csv").read_text().splitlines())
    assert list(rows[0])[:5] == ["participant", "item", "slot", "answer", "status"]
    assert len(rows) == 30 * (5 if study.kind == "choice" else 1)
    assert {(row["status"], row["simulated"], row["version"]) for row in rows} == {("counted", "True", "1")}
    if study.kind == "choice":
        regweb("study", "export", "pilot", "--out", tmp_path / "test.jsonl")
        assert {len(m.answers) for text in load_texts([tmp_path / "test.jsonl"]) for m in text.mentions} == {3}


def test_a_study_file_finds_its_table_beside_it(project, tmp_path):
    (tmp_path / "passages.csv").write_text("Item\tSystem\tText\n1\ta\tOne.\n1\tb\tTwo.\n")
    (tmp_path / "s.toml").write_text('slug="s"\nkind="preference"\nproject="pilot-corpus"\npassages="passages.csv"')
    assert json.loads(regweb("study", "create", tmp_path / "s.toml", "--json").stdout)["items"] == 1


def test_a_study_from_a_table_makes_its_project_unless_it_fails(project, tmp_path):
    rows = '[{item = "1", system = "a", text = "One."}, {item = "1", system = "b", text = "Two."}]'
    (tmp_path / "s.toml").write_text(f'slug="s"\nkind="ranking"\nproject="lab"\npassages={rows}')
    with pytest.raises(InputError, match="kind"):
        regweb("study", "create", tmp_path / "s.toml")
    assert not Project.objects.filter(slug="lab").exists()
    (tmp_path / "s.toml").write_text(f'slug="s"\nkind="preference"\nproject="lab"\npassages={rows}')
    regweb("study", "create", tmp_path / "s.toml")
    assert Project.objects.get(slug="lab").studies.count() == 1


def test_an_identical_pair_counts_like_every_other_item_and_is_exported(project):
    table = b"item,system,text\n1,a,Good.\n1,b,Bad.\n2,a,Same.\n2,b,Same.\n"
    study = opened_study(project, kind="preference", passages=TableFile(table), per_item=5)
    fill(study, random.Random(1), lambda *systems: "a")
    # One text won and one tied. Five wins beside a single tie would make it 91.7%.
    assert fresh_report(StudySource(study)).table("pairs").rows[0]["share"].value == 0.75
    *judged, identical = rows_of(exports.answers_csv(study))
    assert [identical[key] for key in ("participant", "text", "answer", "status")] == ["", "2", "tie", "identical"]
    assert len(judged) == 5


def test_each_judgement_has_its_place_in_the_order_its_time_and_its_side(project):
    study = opened_study(project, 3, **PAIR, per_item=1)
    visitor = Visitor(study).start()
    for side in ("right", "tie", "left"):
        visitor.answer(side=side)
    rows = sorted(rows_of(exports.answers_csv(study)), key=lambda row: row["trial"])
    assert [(row["trial"], row["side"]) for row in rows] == [("1", "right"), ("2", ""), ("3", "left")]
    assert all(row["answer"] == row.get(row["side"], "tie") and float(row["seconds"]) >= 0 for row in rows)
    released = "participant item slot answer status left right role text title subdomain seconds simulated"
    assert {*released.split(), "trial", "side", "purpose"} < rows[0].keys() and list(rows[0])[-1] == "version"


@pytest.mark.parametrize("kind", ["choice", "production", "identification"])
def test_each_slot_has_its_role_position_and_recency(project, kind):
    study = answered_study(project, kind, **({"per_text": 3} if kind == "identification" else {}))
    header, rows = exports.answer_header(study), rows_of(exports.answers_csv(study))
    assert len(set(header)) == len(header)
    columns = (
        "entity",
        "role",
        "mention",
        "sentence",
        "word",
        "word_in_sentence",
        "recency_words",
        "recency_sentences",
    )
    found = {(row["slot"], *(row[key] for key in columns)) for row in rows if row["text"] == "t0"}
    # Mira Voss0 met Jon Ash in Orrin. She thanked him and _ left.
    later = {
        ("4", "Mira Voss0", "subject", "later", "2", "8", "1", "5", "1"),
        ("5", "Jon Ash", "object", "later", "2", "10", "3", "4", "1"),
        ("6", "Mira Voss0", "subject", "later", "2", "12", "5", "3", "0"),
    }
    first = {
        ("1", "Mira Voss0", "subject", "first", "1", "1", "1", "", ""),
        ("2", "Jon Ash", "object", "first", "1", "4", "4", "", ""),
        ("3", "Orrin", "object", "first", "1", "7", "7", "", ""),
    }
    assert found == (later if kind == "identification" else first | later)
    assert {row["trial"] for row in rows} == {"1", "2", "3"} and all(float(row["seconds"]) > 20 for row in rows)
