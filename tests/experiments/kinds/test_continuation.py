"""Continuation studies: their pages, their material, the rule, and a real study with its known answer."""

import csv
import io
import random
from collections import defaultdict

import pytest

from experiments.coding.sheets import upload_codes
from experiments.kinds.continuation.rule import code_by_rule
from experiments.participants.simulation import fill
from experiments.studies.rules import flags_of, with_flags
from reg_core.errors import InputError
from tests.support.stories import prompts, story_study
from tests.support.studies import Visitor, listed, opened_study, trials

BECAUSE = "Ada amazed Tom because"


@pytest.mark.parametrize(
    ("prompt", "words", "codes"),
    [
        (BECAUSE, "she was quick", "Ada pronoun"),
        (BECAUSE, "... He’d never seen one.", "Tom pronoun"),
        (BECAUSE, "TOM, as ever, knew nothing", "Tom name"),
        (BECAUSE, "Tomatoes grew", ""),
        (BECAUSE, "her dog sang", ""),
        (BECAUSE, "Ada's dog sang", ""),
        (BECAUSE, "she and Tom were twins", ""),
        (BECAUSE, "they met", ""),
        (BECAUSE, "of the tricks that she knew", ""),
        ("Ada amazed Tom. He", "loved Ada", "Tom pronoun"),
        ("Ada amazed Tom. It", "Ada was, who won", ""),
        ("Ada gave Tom a headache", "he said", "Tom pronoun"),
    ],
)
def test_the_rule_reads_the_first_word_and_abstains_elsewhere(prompt, words, codes):
    assert " ".join(code_by_rule(prompt, words, "Ada | Tom", "she | he", "en").values()) == codes


@pytest.mark.parametrize(
    ("language", "characters", "pronouns", "prompt", "words", "codes"),
    [
        ("en", "Ada | Mia", "she | she", "Ada met Mia.", "She smiled", ""),
        ("en", "Ada | Mia", "", "Ada met Mia. She", "Mia liked", ""),
        ("en", "Ada | Ada Byron", "", "They met.", "Ada Byron smiled", "Ada Byron name"),
        ("en", "the poet | Tom", " | he, him", "They met.", "The poet smiled", "the poet description"),
        ("de", "Eva | Jonas", "sie | er", "Eva mochte Jonas, weil er", "Eva half", "Jonas pronoun"),
        ("de", "Eva | Jonas", "sie | er", "Eva mochte Jonas, weil", "Jonas' Hund bellte", ""),
        ("de", "Eva | Jonas", "sie | er", "Eva mochte Jonas, weil", "sie beide sangen", ""),
        ("fr", "Eva | Luc", "elle | il", "Eva aime Luc parce qu’il", "chante", "Luc pronoun"),
        ("zh", "小红 | 小明", "她 | 他", "小红佩服小明，因为", "他很勇敢", "小明 pronoun"),
        ("zh", "小红 | 小明", "她 | 他", "小红佩服小明，因为", "他们是朋友", ""),
    ],
)
def test_the_rule_with_other_casts_and_languages(language, characters, pronouns, prompt, words, codes):
    assert " ".join(code_by_rule(prompt, words, characters, pronouns, language).values()) == codes


def test_a_short_answer_is_kept_and_refused_and_a_pasted_one_is_only_flagged(project):
    study = story_study(project, min_words=3)
    visitor = Visitor(study).start().press(continuation="she <won>")
    assert "fewest words: 3" in visitor.page and ">she &lt;won&gt;</textarea>" in visitor.reload().page
    assert visitor.press(continuation="she won\r\nagain", pasted="1").outcome == "completed"
    person = with_flags(study).get()
    assert (listed(trials().get()), flags_of(person, study), person.exclusion) == (
        ["she won again"],
        ["pasted text"],
        "",
    )


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"characters": "", "pronouns": ""}, "characters"),
        ({"characters": "Ada | Both"}, "Both"),
        ({"text": "[[A]]"}, "brackets"),
    ],
)
def test_a_row_that_cannot_be_coded_is_named(project, cells, cause):
    first, second = prompts(1)
    with pytest.raises(InputError, match=f"row 2: .*{cause}"):
        story_study(project, passages=[first, second | cells])


def test_gold_texts_are_cut_off_before_a_later_reference(project, client_for, researcher):
    study = opened_study(project, kind="continuation", coders=1, coding_rule="coder", per_item=2)
    for stimulus in study.stimuli.all():
        text, prompt = stimulus.text.document.as_text(), stimulus.versions[0]["passage"]
        assert prompt in [text.body[: each.start].strip() for each in text.mentions[1:]]
        assert stimulus.cells == {"characters": text.title, "meant": text.title}
    fill(study, random.Random(1))
    overall = client_for(researcher).get("/api/v1/reports/pilot/").json()["tables"][0]["rows"][0]
    assert (overall["answers"], overall["as in the original text"]["value"]) == (12, 1)


def test_a_pronoun_that_the_prompt_supplies_is_in_no_rate_of_pronouns(project, client_for, researcher):
    free, given = prompts(1)
    table = [free, given | {"text": "Ada amazed Tom. She"}]
    story_study(project, "Ada won", "Ada won", passages=table, coders=1, coding_rule="coder")
    tables = {
        each["slug"]: each["rows"] for each in client_for(researcher).get("/api/v1/reports/pilot/").json()["tables"]
    }
    assert tables["next-mention"][0]["answers"] == 2
    assert (tables["pronouns"][0]["answers"], tables["pronouns"][0]["the first character"]["value"]) == (1, 0)


def read(path):
    return list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8"))))


def test_the_rule_on_real_continuations(shared_data):
    table = {row["text"]: row for row in read(shared_data / "experiments/causality-stimuli.csv")}
    answers, agreed = read(shared_data / "experiments/causality-answers.csv"), []
    for row in answers:
        cast = table[row["prompt"]]
        if codes := code_by_rule(row["prompt"], row["continuation"], cast["characters"], cast["pronouns"], "de"):
            agreed.append(codes["referent"] == row.get(row["code_referent"].lower()))
    assert len(agreed) >= 0.85 * len(answers) and sum(agreed) >= 0.96 * len(agreed)


def test_real_continuations_and_codes_give_the_known_cells(project, shared_data, client_for, researcher):
    answers, waiting = read(shared_data / "experiments/causality-answers.csv"), defaultdict(list)
    sheet = csv.writer(file := io.StringIO())
    sheet.writerow(["Prompt", "Continuation", "Referent"])
    for row in answers:
        waiting[row["prompt"]].append(words := row["continuation"].strip() or "?")
        sheet.writerow([row["prompt"], words, {"1": "NP1", "0": "NP2", "": "unclear"}[row["subject_ref"]]])
    design = {"factors": ["verb_class", "connective", "np1_gender"], "participants": 104, "coders": 1, "language": "de"}
    study = story_study(project, passages=read(shared_data / "experiments/causality-stimuli.csv"), **design)
    fill(study, random.Random(1), lambda prompt, cells: waiting[prompt].pop())
    assert upload_codes(study, file.getvalue().encode(), "the source").unmatched == []

    tables = {table["slug"]: table for table in client_for(researcher).get("/api/v1/reports/pilot/").json()["tables"]}
    rows = [row for row in tables["next-mention-pooled"]["rows"] if row["over"] == "np1_gender"]
    assert {row["condition"]: (row["the first character"]["value"], row["answers"]) for row in rows} == {
        "experiencer-stimulus, because": pytest.approx((20 / 494, 494)),
        "experiencer-stimulus, so": pytest.approx((339 / 435, 435)),
        "stimulus-experiencer, because": pytest.approx((400 / 463, 463)),
        "stimulus-experiencer, so": pytest.approx((33 / 457, 457)),
    }
    assert sum(row["unclear"] for row in tables["coding"]["rows"]) == 231
