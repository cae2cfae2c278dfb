from pathlib import Path

import pytest
from typer.testing import CliRunner

from reg_core.errors import InputError
from reg_core.formats import load_texts
from regweb.cli import app

MODEL = Path(__file__).parents[2] / "samples" / "generators" / "models" / "ranker"


@pytest.fixture
def rewrite(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("Kim Vale.txt").write_text("Kim Vale is a poet. Kim Vale teaches in Kim Vale's house.")
    Path("notes.txt").write_text("nothing here has a name.")
    return lambda *arguments: CliRunner().invoke(app, ["rewrite", str(MODEL), *arguments], catch_exceptions=False)


def test_plain_text_in_and_out(rewrite):
    assert rewrite("Kim Vale.txt", "--out", "new.txt", "--gender", "female").exit_code == 0
    assert Path("new.txt").read_text() == "Kim Vale is a poet. She teaches in her house.\n"


def test_a_corpus_file_gets_the_marks_too(rewrite):
    rewrite("Kim Vale.txt", "--out", "new.jsonl", "--gender", "male")
    (text,) = load_texts("new.jsonl")
    assert [text.expression(mention) for mention in text.mentions] == ["Kim Vale", "He", "his"]


def test_it_says_when_there_was_nothing_to_rewrite(rewrite):
    assert "no reference was found" in rewrite("notes.txt", "--out", "new.txt").stderr


def test_the_input_is_never_overwritten(rewrite):
    with pytest.raises(InputError, match="is also the input"):
        rewrite("notes.txt", "--out", "notes.txt")


def test_without_a_gender_the_name_stays_and_the_flag_is_named(rewrite):
    assert "--gender" in rewrite("Kim Vale.txt", "--out", "new.txt").stderr
    assert Path("new.txt").read_text().strip() == Path("Kim Vale.txt").read_text()
