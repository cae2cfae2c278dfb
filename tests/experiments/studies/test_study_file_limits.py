import pytest
import tomli_w

from experiments.studies.settings import read_toml
from reg_core.errors import InputError


@pytest.mark.parametrize("source", ["a = [" + "[]," * 150_000 + "]", "a" + ".a" * 5_000 + " = 1"], ids=["lists", "key"])
def test_a_file_that_would_fill_the_memory_is_refused(source):
    with pytest.raises(InputError, match="more lists and tables than any study needs"):
        read_toml(source.encode())


@pytest.mark.parametrize("multiline", [True, False])
def test_brackets_and_full_stops_in_texts_do_not_count(multiline):
    texts = ['[[She]] said "no".\n# It\'s \\ here."', "'''x.", '""".', "a.\\"]
    settings = {"passages": [{"item": "1", "text": text * 50} for text in texts * 100]}
    source = tomli_w.dumps(settings, multiline_strings=multiline) + "# A remark.\n" * 3_000
    assert read_toml(source.encode()) == settings
    assert read_toml(f"a = '''{'It is.' * 3_000}'''\nb = '{'.' * 3_000}'".encode())["b"] == "." * 3_000
