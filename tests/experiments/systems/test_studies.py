"""Runs and studies together."""

import random

import pytest

from annotate.base.reports.sources import find_source
from annotate.base.reports.store import fresh_report
from annotate.base.storage import stored_folder
from annotate.corpus.gold import store_gold
from annotate.models import Job
from experiments.participants.exclusion import exclude
from experiments.participants.simulation import fill
from experiments.studies.selectors import SIMULATED_NOTE, study_documents
from experiments.studies.services import create_study, open_study
from experiments.systems.comparing.passages import slot_views
from experiments.systems.comparing.scores import Comparison
from experiments.systems.comparing.to_study import create_study_of_runs
from experiments.systems.models.choices import TrainingChoices
from experiments.systems.models.running import run
from experiments.systems.models.training import start_training, train
from experiments.systems.selections import find_selection
from reg_core.evaluation import text_examples
from reg_core.systems import read_model_info
from tests.support.outputs import uploaded_run

PAGE = "/p/pilot-corpus/systems/"
STUDY = "study-choices"


def against_participants(project, stored):
    key = Comparison(project, [stored], find_selection(project, STUDY)).key
    return fresh_report(find_source(key)).table("against-participants")


def copy_of_the_corpus(project):
    answers = [example.answer for example in text_examples(find_selection(project, STUDY).texts())]
    return uploaded_run(project, "copy", STUDY, answers)


def test_training_leaves_out_the_test_split_and_every_studys_texts(corpus, researcher, add_choice_study):
    add_choice_study()
    systems = ["original", "frequent-s1"]
    create_study({"project": corpus.slug, "slug": "draft", "kind": "preference", "systems": systems, "texts": ["t14"]})
    start_training(corpus, researcher, TrainingChoices("frequent-s4"))
    with stored_folder(corpus.trained_models.get().folder) as folder:
        assert set(read_model_info(folder).texts) == {f"t{number}" for number in [*range(2, 14), 15]}
    assert "run on the test split and the study “choices”" in Job.objects.get().summary
    assert "trained on" not in " ".join(against_participants(corpus, corpus.runs.get()).notes)


def test_a_model_from_before_the_study_is_said_to_know_its_texts(corpus, ranker, add_choice_study):
    add_choice_study()
    assert "ranker was trained on 2 of these 3 texts." in against_participants(corpus, run(ranker, STUDY)).notes


def test_a_run_is_scored_against_the_participants_beside_their_own_agreement(corpus, add_choice_study):
    add_choice_study()
    table = against_participants(corpus, copy_of_the_corpus(corpus))
    rows = {row["system"]: row for row in table.rows}
    assert rows["copy"]["mean_agreement"].value == pytest.approx(2 / 3)
    assert rows["copy"]["match_any"].value == 1
    assert rows["Participants, with each other"]["mean_agreement"].value == pytest.approx(1 / 3)
    assert SIMULATED_NOTE in table.notes


def test_an_excluded_participant_leaves_the_scores(corpus, add_choice_study):
    study = add_choice_study()
    copy = copy_of_the_corpus(corpus)
    against_participants(corpus, copy)
    exclude(study.participants.latest("pk"), "Test")  # the dissenter
    assert against_participants(corpus, copy).rows[0]["mean_agreement"].value == 1


def test_a_study_is_scored_on_its_own_marks_after_the_gold_changes(corpus, ranker, add_choice_study):
    add_choice_study()
    document = corpus.documents.get(text_id="t19")
    store_gold(document, document.gold[1:])
    run(ranker, STUDY)
    assert against_participants(corpus, run(ranker, "test")).signature.endswith("n:15")


def test_the_distance_scored_is_the_mean_of_those_shown_at_the_slots(corpus, ranker, add_choice_study):
    add_choice_study()
    stored = run(ranker, STUDY)
    answered = Comparison(corpus, [stored], find_selection(corpus, STUDY)).answered()
    shown = [slot.distances[0] for text, outputs, _ in answered for slot in slot_views(text, outputs, "loose")]
    assert len(shown) == 15
    assert against_participants(corpus, stored).rows[0]["distance"].value == pytest.approx(sum(shown) / 15)


@pytest.mark.parametrize(("texts", "sampled"), [("gold", {"t16", "t17", "t18"}), ("dev", {"t14", "t15"})])
def test_one_click_drafts_a_preference_study_on_unseen_texts_if_any(
    corpus, ranker, researcher, client_for, texts, sampled
):
    run(ranker, "gold")
    run(train(corpus, TrainingChoices("ferreira")), "gold")
    changed = corpus.documents.get(text_id="t19")
    store_gold(changed, changed.gold[1:])
    response = client_for(researcher).post(f"{PAGE}preference-study/?texts={texts}")
    study = corpus.studies.get()
    assert response["Location"] == study.get_absolute_url()
    assert (study.kind, study.state, study.kind_settings["systems"]) == (
        "preference",
        "draft",
        ["original", "ranker", "ferreira"],
    )
    assert {document.text_id for document in study_documents(corpus, study)} == sampled
    assert any("was trained on 2 of" in note for note in study.notes) == (texts == "dev")


def test_a_preference_study_shows_what_was_scored_though_a_built_in_system_has_the_runs_name(corpus):
    stored = uploaded_run(corpus, "frequent-s4", "test", ["Someone"] * 20)
    study, _ = create_study_of_runs(Comparison(corpus, [stored], find_selection(corpus, "test")), "preference")
    assert all(stimulus.versions[1]["passage"].startswith("Someone ") for stimulus in study.stimuli.all())


def test_a_run_goes_to_any_kind_of_study_that_the_gold_allows(corpus, researcher, client_for):
    uploaded_run(corpus, "mine", "test", ["Someone"] * 20)
    client, address = client_for(researcher), f"{PAGE}preference-study/?texts=test"
    refused = client.post(address, {"kind": "identification"}, follow=True).text
    assert "no texts for that kind" in refused and "Make a rating study" in refused and "Make an" not in refused
    client.post(address, {"kind": "rating"})
    study = corpus.studies.get()
    assert study.kind == "rating" and set(study.stimuli.values_list("condition", flat=True)) == {"original", "mine"}


def test_a_system_that_equals_the_corpus_leaves_nothing_to_judge(corpus, add_choice_study, researcher, client_for):
    add_choice_study()
    copy_of_the_corpus(corpus)
    page = client_for(researcher).post(f"{PAGE}preference-study/?texts={STUDY}", follow=True)
    assert "nothing to judge" in page.text
    assert corpus.studies.count() == 1


def test_a_ranker_learns_a_studys_answers_and_is_never_scored_on_those_texts(corpus, add_choice_study, browse):
    add_choice_study()
    form = {"system": "ranker", "size": "tiny", "context": "names", "seed": 1, "answers_from": "choices"}
    assert "cannot learn from participants’ answers" in browse("train/", form | {"system": "onlyname"}).text
    browse("train/", form)
    with stored_folder(corpus.trained_models.get().folder) as folder:
        assert read_model_info(folder).answered == ["t0", "t1"]
    table = against_participants(corpus, corpus.runs.get())
    assert table.signature.endswith("n:5")
    assert "2 of 3 texts are left out, because a system learned from their answers." in table.notes
    add_choice_study("again")
    assert "has no answers to learn from" in browse("train/", form).text


def test_what_people_typed_in_a_production_study_changes_what_the_ranker_prefers(corpus):
    texts = [f"t{number}" for number in range(12)]
    study = create_study({"project": corpus.slug, "slug": "typed", "kind": "production", "texts": texts, "per_item": 1})
    open_study(study)
    fill(study, random.Random(1), lambda text, mention: text.title + ("'s" if mention.role == "possessive" else ""))

    def pronoun_recall(**choices):
        stored = run(train(corpus, TrainingChoices(**choices)))
        table = Comparison(corpus, [stored], find_selection(corpus, "test")).build().table("scores")
        return table.rows[0]["pronoun_recall"].value

    assert pronoun_recall(answers_from=["typed"]) < 0.5 < pronoun_recall()


def test_rewriting_assumes_no_pronoun_and_varies_by_seed(corpus, ranker, browse):
    page = f"models/{ranker.pk}/rewrite/"
    assert not browse(page).context["form"]["gender"].value()
    form = {"title": "Arle", "body": "Arle is a river. It rises in fens. " + "Arle floods. " * 8}
    one, again, other = (browse(page, form | {"seed": seed}).context["rewritten"].body for seed in (1, 1, 2))
    assert one == again != other
