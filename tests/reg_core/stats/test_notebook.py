import re
from pathlib import Path
from zipfile import ZipFile

PAGE = Path(__file__).parents[3] / "docs" / "notebook.md"


def test_the_examples_in_the_manual_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL):
        exec(example, names)
    assert names["main"].findings.counts.answers == 60
    assert ZipFile("study.zip").read("answers.csv").count(b"\n") == 61
