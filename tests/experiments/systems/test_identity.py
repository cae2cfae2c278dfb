"""A text stays the same text through a correction, and through being deleted and imported again."""

import random
from dataclasses import replace
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection

from annotate.corpus.correcting import correct_text, delete_text, revision_of
from annotate.corpus.importing import import_texts
from experiments.systems.comparing.scores import Comparison
from experiments.systems.comparing.to_study import create_study_of_runs
from experiments.systems.models.choices import TrainingChoices
from experiments.systems.models.running import run
from experiments.systems.models.training import train
from experiments.systems.selections import find_selection, training_documents
from reg_core.errors import InputError
from tests.support.outputs import uploaded_run


def trained_on(project, model):
    report = Comparison(project, [run(model, "gold")], find_selection(project, "gold")).build()
    return next(note for note in report.table("scores").notes if "was trained on" in note)


def import_again(project, text_id, **changes):
    document = project.documents.get(text_id=text_id)
    text = document.as_text()
    delete_text(document)
    import_texts(project, [replace(text, **changes)])


def test_corrected_texts_stay_training_texts(corpus):
    model, generator = train(corpus, TrainingChoices("frequent-s1")), random.Random(1)
    for document in corpus.documents.exclude(split="test"):
        word = generator.choice([each for each in ("ferns", "fens", "books", "mouth", " a ") if each in document.body])
        changes = {
            "body": document.body.replace(word, f"{word}xy "),
            "title": generator.choice([document.title, "New"]),
        }
        correct_text(document, revision_of(document), changes)
    import_again(corpus, "t2")
    assert trained_on(corpus, model) == "frequent-s1 was trained on 16 of these 20 texts."
    study, _ = create_study_of_runs(Comparison(corpus, model.runs.all(), find_selection(corpus, "gold")), "rating")
    assert set(study.texts) == {"t16", "t17", "t18", "t19"}


def test_another_text_under_a_training_texts_id_is_not_one(corpus):
    model = train(corpus, TrainingChoices("frequent-s1"))
    import_again(corpus, "t0", title="Jon Ash", body="Jon Ashby, who keeps bees near Orrin, sells honey " * 3)
    assert trained_on(corpus, model) == "frequent-s1 was trained on 15 of these 20 texts."


@pytest.mark.parametrize("ids", [["t0"], ["new"], ["new", "newer"]])
def test_a_text_that_is_imported_again_is_back_in_its_study(corpus, add_choice_study, ids):
    add_choice_study()
    for old, new in zip(["t0", *ids], ids, strict=False):
        import_again(corpus, old, id=new)
    assert not training_documents(corpus).filter(text_id=ids[-1]).exists()
    stored = run(train(corpus, TrainingChoices("onlyname")), "study-choices")
    report = Comparison(corpus, [stored], find_selection(corpus, "study-choices")).build()
    assert "15 of 15 slots have participants' answers." in report.table("against-participants").notes


def test_a_test_text_that_comes_back_without_a_split_is_a_test_text_in_a_new_place(corpus):
    import_again(corpus, "t16", split="")
    assert corpus.documents.get(text_id="t16").split == "test"
    with pytest.raises(InputError, match="order of its lines cannot be known"):
        uploaded_run(corpus, "mine", "test", ["it"] * 20)


def test_an_upgrade_puts_back_the_texts_that_had_left_their_study(corpus, add_choice_study):
    study = add_choice_study()
    study.sampled.update(document=None)
    corpus.documents.get(text_id="t1").item.delete()
    migration = import_module("experiments.migrations.0009_splits_and_deleted_texts")
    migration.rejoin_studies(apps, connection.schema_editor())
    assert dict(study.sampled.values_list("text_id", "document__text_id")) == {"t0": "t0", "t1": None, "t19": "t19"}
