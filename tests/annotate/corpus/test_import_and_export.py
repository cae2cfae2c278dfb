import io
import zipfile
from dataclasses import replace
from importlib import import_module

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotate.base.accounts.links import create_user
from annotate.base.projects.services import free_slug, remove_member
from annotate.base.storage import project_files
from annotate.corpus.exporting import exported_texts
from annotate.corpus.importing import import_texts
from annotate.corpus.searching import documents_matching
from annotate.models import Job, Member
from reg_core.formats import read_paths, stream_texts, write_texts
from reg_core.records import text_record
from tests.reg_core.wikipedia_mock import mock_wikipedia
from tests.support.texts import invented_texts, marked_text, texts_with_entities

JSON = "application/json"


@pytest.fixture
def upload(project, researcher, client_for):
    def send(files, **fields):
        chosen = [SimpleUploadedFile(name, content) for name, content in files.items()]
        client_for(researcher).post(
            reverse("import", args=[project.slug]), {"uploads": chosen, "encoding": "utf-8"} | fields
        )
        return Job.objects.latest("pk")

    return send


def jsonl(texts):
    return b"".join(stream_texts(texts, "jsonl", []))


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def test_bad_files_are_named_the_good_go_in_and_again_makes_no_duplicates(project, upload):
    files = {"good.jsonl": jsonl(invented_texts(3)), "broken.xml": b"<TEXT>", "nul.txt": b"A title\nSome \0 text"}
    job = upload(files)
    assert job.summary == "Imported 3 texts with 15 gold references. Found 2 problems."
    assert [note.split(":")[0] for note in job.notes] == ["broken.xml", "nul.txt"]
    again = upload({"good.jsonl": files["good.jsonl"]})
    assert again.summary == "Nothing was imported. 3 were there already, and stayed unchanged."
    assert project.documents.count() == 3
    assert [name for name in project_files(project) if name.endswith(".zip")] == []


def test_an_import_that_brings_nothing_in_has_failed(upload):
    job = upload({"broken.xml": b"<TEXT>"})
    assert (job.state, job.summary, len(job.notes)) == ("failed", "Nothing was imported. Found 1 problem.", 1)


def test_an_upload_takes_an_encoding_and_a_language(project, upload):
    upload({"a.csv": "title,body\n长江,长江是一条河。".encode("gbk")}, encoding="gbk", language="ZH")
    assert project.documents.values_list("body", "language").get() == ("长江是一条河。", "zh")


def test_a_text_keeps_the_split_that_its_folder_names(project, upload):
    first, second = invented_texts(2)
    upload({"corpus.zip": zipped({"c/train/a.jsonl": jsonl([first]), "c/Test/b.jsonl": jsonl([second])})})
    assert dict(project.documents.values_list("text_id", "split")) == {"t0": "train", "t1": "test"}


def test_a_zip_that_escapes_and_xml_that_expands_are_refused(project, upload):
    entities = b'<!DOCTYPE T [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><TEXT ID="1"><TITLE>&b;</TITLE></TEXT>'
    job = upload({"out.zip": zipped({"../out.txt": "Title\nBody."}), "bomb.xml": entities})
    assert (len(job.notes), project.documents.count()) == (2, 0)


def test_an_import_overwrites_neither_body_nor_gold(project):
    import_texts(project, [marked_text("[s She] left.")])
    imported = import_texts(project, [marked_text("[s She] stayed."), marked_text("[o She] left.")])
    assert ["another body" in p.cause or "marks differ" in p.cause for p in imported.problems] == [True, True]
    assert list(exported_texts(project, "gold")) == [marked_text("[s She] left.")]


def test_annotators_in_a_file_are_kept_apart_and_cannot_sign_in(project):
    versions = [marked_text("[s She] left.", annotator="first"), marked_text("[o She] left.", annotator="second")]
    import_texts(project, versions)
    assert list(exported_texts(project, "all")) == versions
    assert not project.documents.get().has_gold
    assert not project.assignments.filter(annotator__is_active=True).exists()


def test_the_browser_exports_what_was_imported(project, researcher, client_for):
    import_texts(project, texts := [marked_text("😀 [s Zoe\u0308]  sang\r\nand [s] left."), *invented_texts(1)])
    client = client_for(researcher)
    client.post(reverse("export", args=[project.slug]), {"marks": "gold", "format": "jsonl"})
    assert client.get(Job.objects.get().result_url).getvalue() == jsonl(texts)


def test_wikipedia_titles_become_texts_and_missing_ones_are_listed(project, researcher, client_for, settings):
    with mock_wikipedia() as wikipedia:
        settings.WIKIPEDIA_API = wikipedia.url
        form = {"titles": "Mount Orrin\nNo such page", "subdomain": "river", "contact": "https://example.org/"}
        client_for(researcher).post(reverse("import", args=[project.slug]), form)
    assert "CC BY-SA" in project.documents.get(subdomain="river").source
    assert [note.split(":")[0] for note in Job.objects.get().notes] == ["No such page"]


def test_the_api_imports_lists_and_filters(project, researcher, client_for):
    client, route = client_for(researcher), reverse("api-texts", args=[project.slug])
    records = [text_record(text) for text in invented_texts(3)]
    imported = client.post(route, [*records, records[0] | {"id": "x", "body": "\ud800"}], JSON).json()
    assert (imported["texts"], imported["problems"]) == (3, ["text 4: the body holds a lone surrogate at character 1"])
    (river,) = client.get(route, {"subdomain": "river"}).json()["results"]
    assert river.items() >= records[1].items()
    assert client.get(f"{route}{river['number']}/").json() == river


def test_all_of_grec_survives_the_database_and_grec_xml(project, shared_data, tmp_path):
    texts = list(read_paths(shared_data / "grec"))
    imported = import_texts(project, texts)
    assert (imported.texts, imported.references, imported.problems) == (1631, 11545, [])
    write_texts(exported_texts(project, "gold"), tmp_path / "grec.zip", "grec")
    again = {text.id: replace(text, source="") for text in read_paths(tmp_path / "grec.zip")}
    assert again == {text.id: replace(text, source="") for text in texts}


def test_marks_for_a_known_text_without_gold_become_its_gold(project):
    import_texts(project, invented_texts(2), unmarked=True)
    imported = import_texts(project, invented_texts(3))
    assert str(imported) == "Imported 1 text with 5 gold references. Gave gold to 2 texts that had none."
    assert list(exported_texts(project, "gold")) == invented_texts(3)


def test_a_known_text_gets_the_details_that_it_lacks_and_differences_are_named(project):
    import_texts(project, [marked_text("[s She] left.")])
    imported = import_texts(project, [marked_text("[s She] left.", subdomain="city", split="test", language="en")])
    assert (imported.completed, imported.known) == (1, 0)
    assert project.documents.values_list("subdomain", "split", "language").get() == ("person", "test", "en")
    assert imported.problems[0].cause.startswith("its subdomain stays “person”, though the file has “city”")


def test_an_annotator_with_other_marks_is_not_called_known(project):
    import_texts(project, [same := marked_text("[s She] left.", annotator="ann")])
    imported = import_texts(project, [same, marked_text("[o She] left.", annotator="Ann")])
    assert (imported.known, imported.annotations) == (1, 0)
    assert imported.problems[0].cause.startswith("Ann has other marks on it")


@pytest.mark.parametrize("format", ["jsonl", "grec", "csv", "brat", "conllu"])
def test_empty_gold_and_suggestions_survive_an_export(project, tmp_path, format):
    gold = [marked_text("It rained.", empty_gold=True), marked_text("It snowed.", id="t2")]
    import_texts(project, [*gold, marked_text("It snowed.", id="t2", annotator="ann", suggested=True)])
    write_texts([*exported_texts(project, "gold"), *exported_texts(project, "all")], tmp_path / "out", format)
    again = read_paths(tmp_path / "out", format=format)
    assert sorted((text.id, text.empty_gold, text.suggested) for text in again) == [
        ("t1", True, False),
        ("t2", False, False),
        ("t2", False, True),
    ]


@pytest.mark.parametrize("steps", ["import join", "join import", "join import remove import"])
def test_a_name_is_one_person_whenever_they_join_or_leave(project, researcher, add_annotator, client_for, steps):
    versions = [marked_text("[s She] left.", annotator=name) for name in ("ÉVA", "ben")]
    for step in steps.split():
        if step == "import":
            import_texts(project, versions)
        elif step == "join":
            add_annotator("éva")
        else:
            remove_member(project.members.get(user__username="éva"))
    assert [text.annotator for text in exported_texts(project, "all")] == ["éva", "ben"]
    assert project.pool.places.filter(holder=project.assignments.earliest("pk").annotator_id).count() == 1
    assert client_for(researcher).get(reverse("agreement", args=[project.slug])).status_code == 200


def test_a_new_project_takes_on_the_scheme_of_its_first_texts(project):
    (text,) = texts_with_entities(1)
    imported = import_texts(
        project, [replace(text, mentions=(replace(text.mentions[0], role="other"), text.mentions[1]))]
    )
    project.refresh_from_db()
    assert (project.every_entity, project.added_roles) == (True, ["other"])
    assert str(imported).endswith("marks every entity, as these texts do. Added to the project’s roles: other.")


def test_search_ignores_case_and_accents(project):
    titles = ["Île de Ré", "Łódź", "Zoe\u0308 Voss", "ΟΔΥΣΣΕΎΣ", "长江", "C++ (a.b)", "مُحَمَّد"]
    import_texts(project, [marked_text("It is.", id=str(n), title=title) for n, title in enumerate(titles)])
    queries = {
        "ile de re": 0,
        "I\u0302LE": 0,
        "łódź": 1,
        "lodz": 1,
        "zoë v": 2,
        "οδυσσευς": 3,
        "江": 4,
        "+ (a.": 5,
        "محمد": 6,
    }
    assert {q: [each.title for each in documents_matching(project, {"q": q})] for q in queries} == {
        q: [titles[n]] for q, n in queries.items()
    }
    assert not documents_matching(project, {"q": ".*"})


def test_a_name_in_another_script_gives_a_usable_slug(db):
    assert [free_slug(name) for name in ("Łódź", "Реки России", "河流", "?")] == [
        "lodz",
        "reki-rossii",
        "heliu",
        "untitled",
    ]


def test_an_upgrade_tells_apart_the_namesakes_that_the_first_release_allowed(project):
    import_texts(project, [marked_text("[s She] left.", annotator=name) for name in ("ann", "ben")])
    Member.objects.create(project=project, user=create_user("ann"))
    import_module("annotate.migrations.0005_earlier_versions").tell_namesakes_apart(apps, None)
    assert [text.annotator for text in exported_texts(project, "all")] == ["ann (imported)", "ben"]
