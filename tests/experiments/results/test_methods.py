"""The methods paragraph says what happened, whatever the settings asked for."""

import random
import re

import pytest

from annotate.base.reports.store import fresh_report
from experiments.kinds import KINDS
from experiments.participants import exclusion
from experiments.participants.simulation import play
from experiments.results.methods import study_methods
from experiments.results.report import StudySource
from experiments.studies.services import change_study, close_study, create_study, open_study
from tests.support.form_filler import FormFiller
from tests.support.results import study_with_entities
from tests.support.studies import Visitor, draft_study, opened_study


def test_a_study_that_fell_short_of_its_settings_says_so(project):
    study = opened_study(project, per_item=3, per_participant=4, attention_checks=1, comprehension_check=True)
    dice = random.Random(1)
    play(study, dice, trials=0)
    assert "Nobody reached an attention check." in study_methods(study)
    play(study, dice, trials=1, seconds=0)

    methods = fresh_report(StudySource(study)).methods_paragraph
    assert (
        methods.startswith("We used every suitable text of the corpus, 6 in") and "holds simulated answers" in methods
    )
    assert (
        "We simulated 2 participants, of whom 1 answered at least one item and none completed the study. "
        "A comprehension check, which allowed two tries with the instructions in view, screened out nobody. "
        "Nobody reached an attention check. No exclusion rule was set. No participant was excluded. "
        "The analysis has 1 participant, who answered 1 item, in a median of 0 seconds an item, and never saw a text "
        "twice. Of the 6 items, 1 was answered by 1 participant, and 5 by nobody."
    ) in methods


def test_recruitment_checks_and_exclusions_are_counted(project):
    study = opened_study(project, 2, per_item=3, per_participant=2, attention_checks=2)
    Visitor(study).start().answer()
    change_study(study, {"recruitment": "prolific", "on_completed": "C0DE"})
    Visitor(study, "?PROLIFIC_PID=a").start().finish(attentive=False)
    Visitor(study, "?PROLIFIC_PID=b").start().finish()

    recruited, checked, rule, excluded, people, items = study_methods(study)[2:]
    assert recruited == (
        "We recruited 2 participants through Prolific and 1 participant through a link, of whom 3 answered "
        "at least one item and 1 completed the study."
    )
    assert checked.endswith("3 participants got 1 to 2 checks each (mean 1.7), and 1 failed at least one.")
    assert rule == "The rule, fixed in advance, was to exclude anyone who failed 2 of the attention checks."
    assert excluded == "We excluded 1 participant for failed attention checks."
    assert people.startswith("The analysis has 2 participants, who answered 1 to 2 items each (mean 1.5)")
    assert items == "The 2 items were answered by 1 to 2 participants each (mean 1.5)."


def test_the_methods_say_what_was_left_out(project):
    study, dice = opened_study(project, 4, texts=["t0"], per_item=1), random.Random(1)
    exclusion.exclude(first := play(study, dice), "a slip")
    play(study, dice)
    exclusion.reinstate(first)
    methods = fresh_report(StudySource(study)).methods_paragraph
    assert "We left out 1 item answered after the quota was full. We undid the exclusion of 1 participant." in methods


@pytest.mark.parametrize(
    ("sample", "sentence"),
    [
        (4, "We sampled 4 texts from the corpus, balanced over subdomains (seed 1)."),
        (6, "We used every suitable text of the corpus, 6 in all."),
        (9, "We used every suitable text of the corpus, 6 in all."),
    ],
)
def test_the_whole_corpus_is_no_sample(project, sample, sentence):
    assert study_methods(draft_study(project, 6, sample=sample))[0] == sentence


@pytest.mark.parametrize("kind", KINDS)
def test_the_sentences_follow_a_study_from_nobody_to_three_people_and_back(project, kind):
    study, dice = study_with_entities(project, kind, per_item=3), random.Random(1)

    def sentences():
        report = fresh_report(StudySource(study))
        return " ".join(report.headline.sentences), report.methods_paragraph, bool(report.headline.figure)

    headline, methods, _ = sentences()
    assert headline == "There are no answers yet." and methods.endswith("There was no answer to analyse.")

    play(study, dice, trials=1)
    headline, methods, has_chart = sentences()
    assert headline.endswith("by 1 participant on 1 text.") and has_chart
    assert "We simulated 1 participant, who did not complete the study." in methods
    assert "95%" not in headline + methods  # one text gives no interval

    play(study, dice), play(study, dice)
    headline, methods, _ = sentences()
    assert headline.endswith("by 3 participants on 3 texts.")
    assert not re.search(r"\. \d", methods)

    for participant in study.participants.all():
        exclusion.exclude(participant, "a slip")
    headline, methods, _ = sentences()
    assert headline == "None of the answers counts." and "We analysed" not in methods


def test_whoever_completed_without_finishing_their_list_is_accounted_for(project):
    rows = [{"item": f"{n}", "cue": cue, "text": f"Text {n}{cue}."} for n in range(4) for cue in "ab"]
    study = create_study({"slug": "s", "kind": "rating", "passages": rows, "factors": ["cue"], "per_item": 1}, project)
    open_study(study)
    change_study(study, {"per_item": 2})
    visitor = FormFiller("/s/s/").answer(3)
    close_study(study)
    assert visitor.finish().outcome == "completed"
    methods = " ".join(study_methods(study))
    assert "Closing the study cut short 1 participant, whose answers were left out." in methods
    assert "raised from 1 to 2 participants per list." in methods


def test_results_say_why_nothing_is_right_or_wrong(project):
    rows = [{"item": "1", "text": "Ada met Eve. [[She]] left.", "characters": "Ada | Eve"}]
    open_study(study := create_study({"slug": "s", "kind": "identification", "passages": rows}, project))
    play(study, random.Random(1))
    assert "does not say who is meant" in fresh_report(StudySource(study)).headline.sentences[0]
