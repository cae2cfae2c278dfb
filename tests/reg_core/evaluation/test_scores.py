import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from reg_core.corpus import Option
from reg_core.evaluation import (
    Output,
    load_examples,
    normalise,
    run_model,
    score_report,
    score_table,
)
from reg_core.evaluation.breakdowns import seen_table, switch_figure, switch_table
from reg_core.evaluation.caveats import overlaps
from reg_core.evaluation.outputs import read_output
from reg_core.evaluation.scores import comparison_table
from reg_core.evaluation.scoring import Scoring
from reg_core.forms import referential_type
from reg_core.report import Report, render
from reg_core.slots import Example, Slot
from reg_core.systems import Prediction, train_model

SAMPLES = Path(__file__).parents[2] / "samples" / "generators"


def example(answer, text="1", humans=(), entity="orvel", **slot):
    return Example(Slot(entity, "Orvel", "", "", "", text_id=text, **slot), answer, referential_type(answer), humans)


def output(*texts, system="ours", **details):
    return Output(system, [Prediction(text, referential_type(text)) for text in texts], **details)


def values(row):
    return {key: getattr(cell, "value", cell) for key, cell in row.items()}


@pytest.mark.parametrize(("match", "expected"), [("exact", "Țara  F.C."), ("case", "țara  f.c."), ("loose", "tara fc")])
def test_matching(match, expected):
    assert normalise("Țara  F.C.", match) == expected


@pytest.mark.parametrize(
    "pair",
    ["राम रोमा", "उसका उसकी", "เขา เข้า", "กิน กัน", "かれ がれ", "мой мои", "їх іх", "أنتَ أنتِ", "அவன் அவன"],
)
def test_a_mark_that_spells_a_sound_is_no_accent(pair):
    assert len({normalise(word, "loose") for word in pair.split()}) == 2


@pytest.mark.parametrize("pair", ["Deșteaptă-te Desteaptate", "Αθήνα αθηνα", "Пётр Петр", "Москва́ Москва", "राम। राम"])
def test_accents_and_punctuation_are_folded_in_any_script(pair):
    assert len({normalise(word, "loose") for word in pair.split()}) == 1


def test_each_measure_worked_out_by_hand():
    examples = [example(answer) for answer in ("Orvel", "Orvel", "it", "its", "the river")]
    row = score_table(examples, [output("orvel", "it", "it", "it", "Orvel")]).rows[0]
    assert values(row) == pytest.approx(
        {
            "system": "ours",
            "task": "not stated",
            "accuracy": 2 / 5,
            "edit_distance": (0 + 5 + 0 + 1 + 6) / 5,
            "type_accuracy": 3 / 5,
            "name_accuracy": 1 / 2,
            "pronoun_accuracy": 1 / 2,
            "pronoun_precision": 2 / 3,
            "pronoun_recall": 1,
            "pronoun_f1": 4 / 5,
        }
    )


def test_an_outputs_type_is_its_options():
    slot = {"role": "subject", "options": (Option("Old Muddy", "common"),)}
    examples = [example("the river", **slot), example("", **slot)]
    row = score_table(examples, [output("old muddy", "")]).rows[0]
    assert (row["accuracy"].value, row["type_accuracy"].value) == (0.5, 1)
    assert (row["pronoun_accuracy"].value, row["pronoun_accuracy"].reason) == (None, "no such references")


def test_intervals_resample_whole_texts():
    answers = output(*["it"] * 100, *["Orvel"] * 100)
    by_text = score_table([example("it", str(index // 100)) for index in range(200)], [answers]).rows[0]["accuracy"]
    alone = score_table([example("it", str(index)) for index in range(200)], [answers]).rows[0]["accuracy"]
    assert (by_text.low, by_text.high) == (0, 1)
    assert (alone.low, alone.high) == pytest.approx((0.43, 0.57), abs=0.015)


def test_the_test_between_systems_is_paired():
    examples = [example("it", str(index)) for index in range(200)]
    better, worse = output(*["it"] * 110, *["x"] * 90), output(*["it"] * 100, *["x"] * 100, system="theirs")
    lead = comparison_table(Scoring(examples, [better, worse])).rows[0]
    assert lead["difference"].value == pytest.approx(0.05)
    assert lead["difference"].low > 0
    assert lead["p"] < 0.01
    assert comparison_table(Scoring(examples, [better, better])).rows[0]["p"] == 1


@pytest.mark.parametrize(("texts", "ending"), [(3, ", which is no clear lead."), (30, ".")])
def test_texts_that_are_all_alike_give_no_interval_and_only_many_give_a_lead(texts, ending):
    examples = [example("it", str(index)) for index in range(texts)]
    report = score_report(examples, [output(*["x"] * texts, system="theirs"), output(*["it"] * texts)])
    assert report.headline.sentences == (
        f"ours gave the corpus's expression for 100% of {texts} references.",
        f"That is 100.0 points ahead of theirs{ending}",
    )
    assert report.findings.contrasts_of("accuracy", "ours")[0].is_significant == (ending == ".")


def test_scores_against_participants():
    examples = [example("It", humans=("It", "it", "Orvel")), example("", humans=("", "it")), example("Orvel")]
    ours = output("Orvel", "Orvel", "Orvel")
    ours.predictions[0] = Prediction("Orvel", "name", {"Orvel": 0.5, "it": 0.25, "the river": 0.25})
    system, corpus, humans = map(values, score_report(examples, [ours]).table("against-participants").rows)
    assert (system["mean_agreement"], system["match_any"], system["distance"]) == pytest.approx((1 / 6, 1 / 2, 5 / 12))
    assert (corpus["mean_agreement"], corpus["match_any"], corpus["distance"]) == (pytest.approx(7 / 12), 1, None)
    assert (humans["mean_agreement"], humans["match_any"]) == pytest.approx((1 / 6, 1 / 3))


def test_seen_against_unseen():
    examples = [example("Orvel"), example("it"), example("Pellow", entity="pellow")]
    table = seen_table(Scoring(examples, [output("Orvel", "x", "x", seen_entities=["orvel"])]))
    assert [(row["entities"], row["form"], row["accuracy"].value, row["support"]) for row in table.rows] == [
        ("seen", "name", 1, 1),
        ("seen", "pronoun", 0, 1),
        ("seen", "total", 0.5, 2),
        ("unseen", "name", 0, 1),
        ("unseen", "total", 0, 1),
    ]


def test_the_switch_is_averaged_by_the_corpus_form():
    examples = [example("Orvel"), example("it")]
    switches = [(("the", 0, 0, 1), ("Orvel", 1, 0, 0)), (("it", 0.25, 0.75, 0),)]
    ours = Output("ProfileREG 2", [Prediction("x", "name", switches=each) for each in switches])
    rows = switch_table(Scoring(examples, [ours])).rows
    assert [(row["form"], row["copy"], row["pro"], row["gen"]) for row in rows] == [
        ("name", 0.5, 0, 0.5),
        ("pronoun", 0.25, 0.75, 0),
    ]
    figure = switch_figure(examples, ours)
    assert (figure.slug, figure.categories, figure.series[1].values) == (
        "switch-1",
        ["name", "pronoun"],
        [0, 0.75],
    )
    report = score_report(examples, [ours])
    assert [table.slug for table in report.tables[:2]] == ["scores", "switch"]
    assert Report.from_record(report.to_record()) == report
    assert b"<svg" in render(report.figures[0], "svg")


def test_the_signature_tells_data_and_matching_apart():
    tables = [score_table([example(answer)], [output("it")], match) for answer in "ab" for match in ("loose", "case")]
    assert len({table.signature for table in tables}) == 4
    assert "|match:loose|seed:1|" in tables[0].signature


@pytest.mark.parametrize("data", ["texts", "rows"])
def test_overlap_is_told_by_words_not_by_id_or_context(data):
    train, test = (load_examples(SAMPLES / data / split) for split in ("train", "test"))
    model = train_model("frequent-s1", load_examples(SAMPLES / data / "train", "gold"))
    first = train[0].slot.text_id
    same_words = [replace(each, slot=replace(each.slot, text_id="new")) for each in train[:1]]
    same_id = [replace(each, slot=replace(each.slot, text_id=first)) for each in test[-1:]]
    assert overlaps(same_id, [run_model(model, same_id)]) == []
    both = same_words + same_id
    assert score_table(both, [run_model(model, both)]).notes[0] == "frequent-s1 was trained on 1 of these 2 texts."


@pytest.mark.parametrize("context", ["names", "gold"])
@pytest.mark.parametrize(("data", "noted"), [("texts", True), ("rows", False)])
def test_a_profile_that_is_the_texts_opening_is_noted(data, noted, context):
    train, test = (load_examples(SAMPLES / data / split, context) for split in ("train", "test"))
    notes = score_table(test, [run_model(train_model("onlyname", train), test)]).notes
    assert any(note.startswith("In 2 of 2 texts, the profile") for note in notes) == noted


def test_missing_profiles_are_noted(tmp_path):
    test = load_examples(shutil.copytree(SAMPLES / "rows" / "test", tmp_path / "test"))
    assert "No entity has a profile" in score_table(test, [run_model(train_model("onlyname", test), test)]).notes[-1]


@pytest.fixture(scope="module")
def webnlg_test(shared_data):
    return load_examples(shared_data / "webnlg" / "test")


@pytest.mark.parametrize(
    ("match", "right", "distance"), [("exact", 6185, 2.314), ("case", 6464, 2.247), ("loose", 6672, 2.101)]
)
def test_neuralregs_published_output(shared_data, webnlg_test, match, right, distance):
    theirs = read_output(shared_data / "webnlg" / "outputs" / "neuralreg-catt.test.txt", webnlg_test)
    row = score_table(webnlg_test, [theirs], match).rows[0]
    assert (row["accuracy"].value, round(row["edit_distance"].value, 3)) == (right / 8743, distance)
    if match == "case":
        assert (round(row["pronoun_accuracy"].value, 4), row["pronoun_accuracy"].n) == (0.7530, 575)
        assert [round(row[key].value, 3) for key in ("pronoun_precision", "pronoun_recall")] == [0.726, 0.783]


def test_the_entitys_name_on_webnlg(webnlg_test):
    row = score_table(webnlg_test, [output(*(each.slot.name for each in webnlg_test))], "case").rows[0]
    assert (row["accuracy"].value, round(row["edit_distance"].value, 3)) == (4634 / 8743, 4.051)
