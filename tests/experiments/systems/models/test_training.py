import io
import json
import shutil
import zipfile
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotate.base import jobs
from annotate.base.storage import project_files, stored_folder
from annotate.models import Job
from experiments.systems.models import store
from experiments.systems.models.choices import TrainingChoices
from experiments.systems.models.running import run
from experiments.systems.models.training import start_training, train
from experiments.systems.models.uploading import start_model_upload
from reg_core.errors import InputError
from reg_core.neural.settings import TINY
from reg_core.systems import SYSTEMS

SAMPLES = Path(__file__).parents[3] / "samples" / "generators"


def zipped(files, name="corpus.zip"):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return SimpleUploadedFile(name, packed.getvalue())


def files_in(folder, prefix=""):
    return {f"{prefix}{path.relative_to(folder)}": path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def ended(job):
    job.refresh_from_db()
    return job


def saved(model, name):
    with stored_folder(model.folder) as folder:
        return (folder / name).read_bytes()


@pytest.mark.parametrize("system", [name for name in SYSTEMS if not SYSTEMS[name].asks_server])
def test_every_system_trains_as_a_job_and_is_run_on_the_test_split(corpus, researcher, system):
    job = ended(start_training(corpus, researcher, TrainingChoices(system, size="tiny", epochs=1)))
    assert (job.state, job.queue) == ("done", "training"), job.summary
    assert corpus.runs.get(name=system).texts.count() == 4
    assert project_files(corpus) == [corpus.trained_models.get().folder]


def test_a_retry_resumes_from_the_stored_checkpoint(corpus, researcher, monkeypatch):
    def start(name):
        vectors = SimpleUploadedFile("glove.txt", b"river 0.1 0.2 0.3\nferns 0.3 0.2 0.1\n")
        return start_training(
            corpus, researcher, TrainingChoices("profilereg", name, "tiny", epochs=3), embeddings=vectors
        )

    def stop_after_two_epochs(attempt, done, total, metrics=None, status=""):
        if metrics and metrics["epoch"] == 2:
            jobs.stop(attempt.job)
        report(attempt, done, total, metrics)

    def record(attempt, done, total, metrics=None, status=""):
        steps.append((done, bool(metrics)))
        report(attempt, done, total, metrics)

    report, steps = jobs.Attempt.progress, []
    start("unbroken")
    monkeypatch.setattr(jobs.Attempt, "progress", stop_after_two_epochs)
    job = ended(start("resumed"))
    assert job.state == "stopped"
    assert corpus.trained_models.get(name="resumed").checkpoint in project_files(corpus)

    monkeypatch.setattr(jobs.Attempt, "progress", record)
    jobs.retry(job)
    assert ended(job).state == "done"
    assert [is_epoch for _, is_epoch in steps[:2]] == [True, True]  # told again, with no batch in between
    assert [point["epoch"] for point in job.curve] == [1, 2, 3]
    unbroken, resumed = corpus.trained_models.order_by("pk")
    assert saved(resumed, "weights.safetensors") == saved(unbroken, "weights.safetensors")
    assert json.loads(saved(resumed, "network.json"))["settings"]["embedding_size"] == 3
    assert len(project_files(corpus)) == 2


@pytest.mark.parametrize("sample", ["texts", "rows"])
@pytest.mark.parametrize("prefix", ["", "my corpus/"])
def test_an_uploaded_corpus_trains_as_the_command_would(project, researcher, sample, prefix, tmp_path):
    from reg_core.evaluation.training import train_folder

    files = files_in(SAMPLES / sample, prefix) | {"__MACOSX/train/._a": b"\x00"}
    job = ended(start_training(project, researcher, TrainingChoices("ferreira"), zipped(files)))
    assert job.state == "done", job.summary
    assert "nothing yet to score it on" in job.notes[0]
    train_folder("ferreira", SAMPLES / sample, tmp_path)
    assert saved(project.trained_models.get(), "counts.json") == (tmp_path / "counts.json").read_bytes()


@pytest.mark.parametrize("system", ["ranker", "profilereg"])
def test_a_model_trained_on_webnlgs_rows_is_run_on_the_projects_texts(corpus, researcher, system):
    start_training(
        corpus, researcher, TrainingChoices(system, size="tiny", epochs=1), zipped(files_in(SAMPLES / "rows"))
    )
    assert [len(row.output["predictions"]) for row in corpus.runs.get().texts.all()] == [5] * 4


@pytest.mark.parametrize(
    ("upload", "cause"),
    [
        (zipped({"../train/a.jsonl": "{}"}), "escapes its folder"),
        (SimpleUploadedFile("corpus.zip", b"no zip"), "not a zip file"),
        (zipped({"train/a.jsonl": "{"}), "a.jsonl"),
        (zipped({"train/entity.txt": "Arle"}), "train/pre_context.txt"),
        (zipped({"train": "a file", "train/a.jsonl": "{}"}), "cannot be unpacked"),
        (zipped({}), "no files"),
    ],
)
def test_a_bad_corpus_fails_with_its_cause_and_no_server_path(project, researcher, upload, cause):
    upload.seek(0)
    job = ended(start_training(project, researcher, TrainingChoices("ferreira"), upload))
    assert job.state == "failed"
    assert cause in job.summary
    assert "/tmp" not in job.summary


def test_choices_that_cannot_work_are_refused_before_any_job(project, corpus, researcher):
    train(corpus, TrainingChoices("onlyname"))
    vectors = SimpleUploadedFile("glove.txt", b"a 1\n")
    for recipe, embeddings, cause in [
        (TrainingChoices("ranker", size="paper"), None, "no published size"),
        (TrainingChoices("ranker"), vectors, "word vectors"),
        (TrainingChoices("ranker", "onlyname"), None, "already has"),
        (TrainingChoices("ranker", "tie"), None, "an answer in a preference study"),
        (TrainingChoices("ranker", "Original"), None, "corpus’s own"),
    ]:
        with pytest.raises(InputError, match=cause):
            start_training(corpus, researcher, recipe, embeddings=embeddings)
    assert not Job.objects.exists()
    assert train(corpus, TrainingChoices("onlyname")).name == "onlyname-2"


def test_a_project_without_gold_has_nothing_to_train_on(project):
    with pytest.raises(InputError, match="upload a corpus"):
        train(project, TrainingChoices())


def test_a_downloaded_model_can_be_uploaded_and_answers_alike(corpus, ranker, researcher, client_for):
    response = client_for(researcher).get(f"{ranker.get_absolute_url()}download/")
    upload = SimpleUploadedFile("ranker.zip", b"".join(response.streaming_content))
    assert ended(start_model_upload(corpus, researcher, "again", upload)).state == "done"
    ours, theirs = (each.texts.order_by("document") for each in (run(ranker), corpus.runs.get(name="again")))
    assert [row.output for row in ours] == [row.output for row in theirs]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: None, "is ready"),
        (lambda folder: (folder / "manifest.json").unlink(), "no manifest.json"),
        (lambda folder: (folder / "ranker.safetensors").unlink(), "incomplete or damaged"),
        (lambda folder: edit_manifest(folder, texts=3), "incomplete or damaged"),
        (lambda folder: edit_manifest(folder, context="x"), "incomplete or damaged"),
        (lambda folder: edit_manifest(folder, settings={"seed": "\x00"}), "incomplete or damaged"),
        (lambda folder: edit_manifest(folder, settings={"seed": "\ud800"}), "incomplete or damaged"),
        (lambda folder: edit_manifest(folder, settings={"seed": float("nan")}), "incomplete or damaged"),
        (lambda folder: edit_manifest(folder, system="other"), "no system called"),
    ],
)
def test_a_model_from_the_command_is_taken_in_unless_damaged(corpus, researcher, tmp_path, damage, cause):
    folder = shutil.copytree(SAMPLES / "models" / "ranker", tmp_path / "model")
    damage(folder)
    job = ended(start_model_upload(corpus, researcher, "mine", zipped(files_in(folder, "model/"))))
    assert cause in job.summary
    assert corpus.trained_models.get().is_ready == (job.state == "done") == (cause == "is ready")


def test_a_failed_attempt_gives_up_its_name_and_files(corpus, researcher):
    assert ended(start_model_upload(corpus, researcher, "mine", zipped({"a.txt": ""}))).state == "failed"
    job = start_model_upload(corpus, researcher, "mine", zipped(files_in(SAMPLES / "models" / "onlyname")))
    assert ended(job).state == "done"
    assert project_files(corpus) == [corpus.trained_models.get().folder]


def test_no_form_or_uploaded_model_can_name_a_path_on_the_server(corpus, researcher, client_for, tmp_path):
    vectors, checkpoint = tmp_path / "glove.txt", tmp_path / "checkpoint"
    vectors.write_text("river 0.1 0.2 0.3\n")
    paths = {"embeddings": str(vectors), "checkpoint": str(checkpoint)}
    form = {"system": "profilereg", "size": "tiny", "context": "names", "seed": 1, "epochs": 1, "corpus": str(tmp_path)}
    client_for(researcher).post("/p/pilot-corpus/systems/train/", form | paths | {"settings": json.dumps(paths)})
    model = corpus.trained_models.get()
    network = json.loads(saved(model, "network.json"))
    assert (network["settings"]["embeddings"], network["settings"]["embedding_size"]) == ("", TINY["embedding_size"])

    vectors.unlink()  # reading it would now fail
    network["settings"] |= paths
    with stored_folder(model.folder) as folder:
        edit_manifest(folder, settings=paths)
        upload = zipped(files_in(folder) | {"network.json": json.dumps(network)})
    assert ended(start_model_upload(corpus, researcher, "mine", upload)).state == "done"
    assert not checkpoint.exists()


def edit_manifest(folder, **changes):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_deleting_a_model_while_it_trains_leaves_no_files(corpus, researcher, monkeypatch):
    def delete(attempt, done, total, metrics=None, status=""):
        if metrics and (model := corpus.trained_models.first()):
            store.delete_model(model)

    monkeypatch.setattr(jobs.Attempt, "progress", delete)
    job = ended(start_training(corpus, researcher, TrainingChoices("profilereg", size="tiny", epochs=2)))
    assert "has been deleted" in job.summary
    assert project_files(corpus) == []
