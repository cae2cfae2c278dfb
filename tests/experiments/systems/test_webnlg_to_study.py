import random
from collections import Counter

import pytest

from annotate.corpus.correcting import delete_text
from annotate.corpus.importing import import_texts
from experiments.studies.services import open_study
from experiments.systems.comparing.scores import Comparison
from experiments.systems.comparing.to_study import create_study_of_runs
from experiments.systems.models.choices import TrainingChoices
from experiments.systems.models.running import run
from experiments.systems.models.splitting import start_drawing
from experiments.systems.models.store import loaded
from experiments.systems.models.training import train
from experiments.systems.outputs.reading import Answer
from experiments.systems.outputs.slots import slots_as_jsonl
from experiments.systems.outputs.uploading import Upload, add_output
from experiments.systems.selections import find_selection
from experiments.versions import StudySystems
from reg_core.errors import InputError
from reg_core.evaluation import load_examples, normalise, run_model, score_table, text_examples
from reg_core.evaluation.splits import split_folder
from reg_core.formats import read_paths
from reg_core.systems import train_model
from tests.support.outputs import uploaded_run
from tests.support.webnlg import write_corpus


@pytest.fixture
def rows(project, tmp_path):
    folder = write_corpus(tmp_path / "rows")
    import_texts(project, read_paths(folder))
    return folder


def comparison(project, *runs, texts="test"):
    return Comparison(project, runs, find_selection(project, texts))


def accuracy(project, stored):
    return comparison(project, stored).build().table("scores").rows[0]["accuracy"].value


def in_file_order(rows):
    return (rows / "test" / "refex.txt").read_text().splitlines()


def in_slot_order(project):
    return [example.answer for example in text_examples(find_selection(project, "test").texts())]


def test_webnlgs_rows_go_from_an_import_through_a_run_to_a_rating_study(project, rows):
    stored = run(train(project, TrainingChoices("ferreira")), "test", free=True)
    study, is_unseen = create_study_of_runs(comparison(project, stored), "rating")
    open_study(study)
    assert (study.sampled.count(), study.stimuli.count(), is_unseen) == (6, 12, True)


def test_a_published_output_is_read_in_the_order_of_the_rows_even_after_a_second_import(project, rows):
    delete_text(project.documents.filter(split="test").first())
    with pytest.raises(InputError, match="order of its lines cannot be known"):
        uploaded_run(project, "short", "test", in_file_order(rows)[4:])
    import_texts(project, read_paths(rows))
    assert accuracy(project, uploaded_run(project, "theirs", "test", in_file_order(rows))) == 1


def test_after_a_download_either_order_is_taken_where_only_one_fits_and_asked_for_otherwise(project, rows):
    list(slots_as_jsonl(find_selection(project, "test")))
    assert accuracy(project, uploaded_run(project, "rows", "test", in_file_order(rows))) == 1
    assert accuracy(project, uploaded_run(project, "slots", "test", in_slot_order(project))) == 1
    nameless = [line if "She" in line else "it" for line in in_file_order(rows)]
    with pytest.raises(InputError, match="say which"):
        uploaded_run(project, "nameless", "test", nameless)
    answers = [Answer(line, line=str(number)) for number, line in enumerate(nameless, 1)]
    assert accuracy(project, add_output(project, Upload("nameless", "test", order="rows"), answers)[0]) == 0.25


@pytest.mark.parametrize("seed", range(5))
def test_lines_in_any_other_order_are_refused(project, rows, seed):
    with pytest.raises(InputError, match="not in the order of these texts"):
        uploaded_run(project, "theirs", "test", random.Random(seed).sample(in_file_order(rows), 24))


def test_rows_that_an_earlier_release_imported_get_their_order_from_a_second_import(project, rows):
    project.documents.update(source="")
    with pytest.raises(InputError, match="import its files again"):
        uploaded_run(project, "theirs", "test", in_file_order(rows))
    import_texts(project, read_paths(rows))
    assert accuracy(project, uploaded_run(project, "theirs", "test", in_file_order(rows))) == 1


def test_neuralregs_published_output_has_its_published_score(project, shared_data):
    import_texts(project, read_paths(shared_data / "webnlg" / "test"))
    lines = (shared_data / "webnlg" / "outputs" / "neuralreg-catt.test.txt").read_text().splitlines()
    given = {"corpus": [], "system": []}
    for *_, source, _name, expression, _trained in comparison(
        project, uploaded_run(project, "catt", "test", lines)
    ).answers():
        given[source].append(normalise(expression, "loose"))
    assert Counter(ours == theirs for ours, theirs in zip(*given.values(), strict=True)) == {True: 6672, False: 2071}


@pytest.mark.parametrize("by", ["entity", "random", "mixed"])
def test_a_drawn_split_trains_and_scores_as_the_commands_do(project, rows, tmp_path, by):
    split_folder(rows, by, 3, tmp_path / by)
    train_part, dev, test = (load_examples(tmp_path / by / part) for part in ("train", "dev", "test"))
    theirs = train_model("ferreira", train_part, dev)
    start_drawing(project, None, by, 3)
    model = train(project, TrainingChoices("ferreira", split=project.reference_splits.get()))
    assert loaded(model).info.entities == theirs.info.entities
    ours = comparison(project, run(model, f"{by}-3"), texts=f"{by}-3").build().table("scores")
    expected = score_table(test, [run_model(theirs, test)])
    assert ours.signature.endswith(f"n:{len(test)}")
    assert ours.rows[0]["edit_distance"].value == pytest.approx(expected.rows[0]["edit_distance"].value)


def test_a_model_from_another_split_is_named_and_a_study_keeps_to_the_test_references(project, rows):
    start_drawing(project, None, "random", 1)
    split = project.reference_splits.get()
    fair, unfair = (run(train(project, TrainingChoices("ferreira", split=each)), split.key) for each in (split, None))
    cautions = comparison(project, fair, unfair, texts=split.key).build().cautions
    trained = [caution.text for caution in cautions if caution.kind == "trained"]
    assert [text.split()[0] for text in trained] == ["ferreira", "ferreira"]
    assert "was not trained on this split" in " ".join(trained)

    names = run(train(project, TrainingChoices("onlyname")), split.key)
    texts = list(find_selection(project, split.key).texts())
    written = StudySystems(project, [fair.name, names.name]).expressions(texts, [])["onlyname"]
    for text_id, tested in split.in_part(texts, "test").items():
        assert (written[text_id][2] == "She") != tested[2]
