import csv
from dataclasses import replace

import pytest
import sacrebleu

from reg_core.evaluation import Output, load_examples, score_report, text_examples
from reg_core.evaluation.by_form import confusion_table, form_scores
from reg_core.evaluation.passages import passage_scores
from reg_core.evaluation.scores import summary
from reg_core.evaluation.scoring import Scoring
from reg_core.forms import referential_type
from reg_core.slots import Example, Slot
from reg_core.systems import Prediction
from tests.reg_core.systems.detector.marked import marked
from tests.support.outputs import parse_output

TEXTS = [
    marked("Vale", "[s Vale] is an old port. [s It] has a wall and [s ]trades in salt. We like [o the town].", "city"),
    marked("Ada Orrin", "[s Ada Orrin] was a poet. [p Her] verse is short and sad.", "person"),
]
EXAMPLES = text_examples(TEXTS)
OURS = parse_output("Vale\nthe town\nit\nthe town\nAda Orrin\nher", EXAMPLES, "ours")


def read_csv(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def test_the_published_scores_by_form(shared_data):
    words = {"name": "Vale", "pronoun": "it", "description": "the town", "empty": ""}
    rows = read_csv(shared_data / "forms" / "roberta-grec-msr.csv")
    slot = Slot("Vale", "Vale", "", "", "", "subject")
    examples = [Example(slot, words[row["gold"]], referential_type(words[row["gold"]])) for row in rows]
    outputs = [Output("roberta", [Prediction(words[row["predicted"]], "name") for row in rows])]
    f1 = {form: own["f1"].value for form, (own, _) in form_scores(Scoring(examples, outputs), outputs[0]).items()}
    known = {"name": 0.7388, "pronoun": 0.7682, "description": 0.5559, "empty": 0.9359, "macro average": 0.749702}
    assert f1 == pytest.approx(known, abs=5e-5)
    names = confusion_table(Scoring(examples, outputs)).rows[0]
    assert [names[form] for form in ("description", "empty", "name", "pronoun")] == [41, 1, 304, 88]


def test_the_published_bleu(shared_data):
    rows = read_csv(shared_data / "ratings" / "passages.csv")
    passages = {(row["system"], row["item"]): row["text"] for row in rows}
    items = sorted({row["item"] for row in rows})
    examples = [Example(Slot("e", "e", "", "", "", text_id=item), passages["original", item], "name") for item in items]
    outputs = [Output(name, [Prediction(passages[name, item], "name") for item in items]) for name in ("catt", "only")]
    scores = [row["bleu"].value for row in passage_scores(Scoring(examples, outputs, "exact")).by_output]
    assert scores == pytest.approx([77.3372, 63.0812], abs=5e-5)


def test_the_published_form_distances(shared_data):
    examples = load_examples(shared_data / "vareg", options=True)
    firsts = [not e.slot.earlier or "\n" in e.slot.before[e.slot.earlier[-1].end :] for e in examples]
    rule = Output("rule", [Prediction("Name" if first else "it", "name") for first in firsts])
    system, _corpus, people = score_report(examples, [rule]).table("against-participants").rows
    assert (system["form_distance"].value, people["form_distance"].value) == pytest.approx(
        (0.426294, 0.254526), abs=1e-6
    )


def test_passages_are_scored_as_they_would_be_written():
    written = ["Vale is an old port. The town has a wall and it trades in salt. We like the town.", TEXTS[1].body]
    references = [[text.body for text in TEXTS]]
    (row,) = score_report(EXAMPLES, [OURS]).table("passages").rows
    assert row["bleu"].value == pytest.approx(sacrebleu.corpus_bleu(written, references).score)
    assert row["chrf"].value == pytest.approx(sacrebleu.corpus_chrf(written, references).score)


def test_a_missing_answer_is_no_form():
    failed = replace(OURS, predictions=[Prediction.no_answer(), *OURS.predictions[1:]])
    report = score_report(EXAMPLES, [failed])
    names = report.table("confusion").rows[0]
    assert (names["name"], names["description"], names["no_answer"]) == (1, 0, 1)
    assert summary(report, failed)["macro_f1"] == pytest.approx((2 / 3 + 1 / 2 + 2 / 3 + 0) / 4)


def test_form_distance_takes_probabilities_and_finds_the_forms_of_typed_answers():
    example = replace(EXAMPLES[1], human_answers=("it", "It", "Vale", "this port", "banana"))
    shares = {"It": 0.5, "Vale": 0.25, "This town": 0.25}
    outputs = [Output("even", [Prediction("It", "pronoun", shares)]), Output("apart", [Prediction("", "empty")])]
    scores = score_report([example], outputs).findings.scores_of("form_distance")
    assert [(score.name, round(score.estimate.value, 6)) for score in scores] == [("even", 0), ("apart", 1)]


def test_accuracy_by_role_and_subdomain():
    report = score_report(EXAMPLES, [OURS])
    by_role = {row["role"]: (row["accuracy"].value, row["support"]) for row in report.table("by-role").rows}
    assert by_role == {"subject": (0.5, 4), "object": (1, 1), "possessive": (1, 1)}
    assert [row["accuracy"].value for row in report.table("by-subdomain").rows] == [0.5, 1]


def test_the_report_starts_with_the_best_system_and_its_lead():
    perfect = Output("copy", [Prediction(example.answer, example.type) for example in EXAMPLES], had_options=True)
    report = score_report(EXAMPLES, [OURS, perfect])
    assert report.headline.sentences == (
        "copy chose the corpus's expression for 100% of 6 references.",
        "That is 33.3 points ahead of ours (95% CI 0.0 to 50.0), which is no clear lead.",
    )
    assert report.figure(report.headline.figure).categories == ("copy", "ours")
    assert report.headline.notes == ("With only 2 texts to resample, the intervals tend to be too narrow.",)
