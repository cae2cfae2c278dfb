"""A study of each kind with answers, and its zip."""

import csv
import io
import random
from zipfile import ZipFile

from annotate.base.reports.store import write_zip
from annotate.corpus.importing import import_texts
from experiments.kinds import KINDS
from experiments.participants.simulation import fill
from tests.support.studies import opened_study
from tests.support.texts import texts_with_entities


def study_with_entities(project, kind, **settings):
    """An open study of three texts, which every kind can use."""
    if not project.documents.exists():
        import_texts(project, texts_with_entities(3))
    systems = {"systems": ["original", "onlyname"]} if "systems" in KINDS[kind].kind.settings() else {}
    by_rule = {"coders": 1, "coding_rule": "coder"} if "coders" in KINDS[kind].kind.settings() else {}
    return opened_study(project, kind=kind, **{"per_item": 2, **systems, **by_rule, **settings})


def answered_study(project, kind, **settings):
    study = study_with_entities(project, kind, **settings)
    fill(study, random.Random(1))
    return study


def zip_of(study):
    file = io.BytesIO()
    write_zip(file, study.slug)
    file.seek(0)
    file.name = f"{study.slug}.zip"
    return file


def files_in(file):
    with ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(files):
    file = io.BytesIO()
    with ZipFile(file, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    file.seek(0)
    file.name = "study.zip"
    return file


def csv_rows(content):
    return list(csv.DictReader(content.decode().splitlines()))
