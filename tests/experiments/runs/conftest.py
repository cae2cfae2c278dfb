from dataclasses import replace

import pytest

from annotate.corpus.importing import import_texts
from experiments.runs.recipes import Recipe
from experiments.runs.training import train
from tests.support.texts import invented_texts


@pytest.fixture(autouse=True)
def empty_storage(settings, tmp_path):
    own = {"BACKEND": "django.core.files.storage.FileSystemStorage", "OPTIONS": {"location": tmp_path / "files"}}
    settings.STORAGES = settings.STORAGES | {"default": own}


@pytest.fixture
def corpus(project):
    """Twenty gold texts of five references: fourteen to train on, two for dev and four for test."""
    splits = ["train"] * 14 + ["dev"] * 2 + ["test"] * 4
    import_texts(project, [replace(text, split=split) for text, split in zip(invented_texts(20), splits, strict=True)])
    return project


@pytest.fixture
def ranker(corpus):
    return train(corpus, Recipe(size="tiny"))
