import json

from annotate.models import Project
from reg_core.formats import write_texts
from tests.support.commands import regweb
from tests.support.texts import invented_texts


def test_a_script_imports_annotates_exports_and_reports(transactional_db, client, tmp_path):
    write_texts(invented_texts(2), tmp_path / "in.jsonl")
    regweb("import", "rivers", tmp_path / "in.jsonl", "--unmarked", "--per-text", 2)
    for name in ("first", "second"):
        token = json.loads(regweb("user", name, "--project", "rivers", "--json").stdout)["token"]
        headers = {"Authorization": f"Token {token}"}
        while (work := client.post("/api/v1/projects/rivers/next/", headers=headers)).status_code == 200:
            save = {"revision": work.json()["revision"], "mentions": [{"start": 0, "end": 3, "role": "subject"}]}
            client.put(
                f"/api/v1/assignments/{work.json()['id']}/", save | {"done": True}, "application/json", headers=headers
            )
    regweb("export", "rivers", "--out", tmp_path / "all.jsonl", "--marks", "all")
    lines = map(json.loads, (tmp_path / "all.jsonl").read_text().splitlines())
    assert [(line["id"], line["annotator"], len(line["mentions"])) for line in lines] == [
        (text, name, 1) for text in ("t0", "t1") for name in ("first", "second")
    ]
    printed = json.loads(regweb("report", "rivers", "--json", "--out", tmp_path / "tables.tex").stdout)
    assert (tmp_path / "tables.tex").read_text().count(r"\toprule") == len(printed["tables"]) > 0


def test_an_import_with_a_bad_file_keeps_the_good_and_fails(transactional_db, tmp_path):
    write_texts(invented_texts(2), tmp_path / "good.jsonl")
    (tmp_path / "bad.xml").write_text("<TEXT>")
    assert "bad.xml" in regweb("import", "rivers", tmp_path, status=1).stderr
    assert Project.objects.get().documents.filter(has_gold=True).count() == 2
