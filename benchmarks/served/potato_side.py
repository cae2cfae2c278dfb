"""Potato as it comes: `potato start` with one span scheme."""

import json
import re
import subprocess
import venv
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from reg_core.corpus import ROLES, Text
from served.loopback import Client, Refused, server

REQUIREMENT = "potato-annotation==2.12.1"
_CONFIG = {
    "annotation_task_name": "References",
    "task_dir": ".",
    "output_annotation_dir": "saved",
    "data_files": ["texts.jsonl"],
    "item_properties": {"id_key": "id", "text_key": "text"},
    "user_config": {"allow_all_users": True},
    "annotation_schemes": [{"annotation_type": "span", "name": "role", "description": "Role", "labels": list(ROLES)}],
}


def install(environment: Path) -> Path:
    program = environment.absolute() / "bin" / "potato"
    if not program.exists():
        venv.create(environment, with_pip=True)
        subprocess.run([program.with_name("pip"), "install", "--quiet", REQUIREMENT], check=True)
    return program


def serve(program: Path, folder: Path, texts: Iterable[Text]) -> AbstractContextManager[int]:
    folder.mkdir()
    (folder / "texts.jsonl").write_text("".join(json.dumps({"id": t.id, "text": t.body}) + "\n" for t in texts))
    (folder / "config.yaml").write_text(json.dumps(_CONFIG))
    return server([str(program), "start", "config.yaml"], folder, "/health")


class Annotator:
    """Makes two requests a cycle, the fewest that Potato allows. Its own page makes more."""

    page = "/annotate"

    def __init__(self, port: int, folder: Path, name: str, texts: Sequence[Text]) -> None:
        self.client, self.state = Client(port), folder / "saved" / name / "user_state.json"
        self.texts, self.saved = texts, dict[str, int]()
        self.client.send("POST", "/register", f"email={name}&pass=a-long-password", "application/x-www-form-urlencoded")
        self._read(self.client.send("GET", self.page))

    def cycle(self) -> None:
        text = self.texts[int(self.text_id) % len(self.texts)]
        # Potato has no marks without width, so a non-realised subject covers the next letter.
        places = {(mention.start, max(mention.end, mention.start + 1), mention.role) for mention in text.mentions}
        spans = [
            {"schema": "role", "name": role, "title": role, "start": start, "end": end, "value": text.body[start:end]}
            for start, end, role in sorted(places)
        ]
        save = {"instance_id": self.text_id, "annotations": {}, "span_annotations": spans}
        if json.loads(self.client.send("POST", "/updateinstance", json.dumps(save)))["status"] != "success":
            raise Refused("the save was refused")
        self.saved[self.text_id] = len(spans)
        onward = {"action": "next_instance", "instance_id": self.text_id}
        self._read(self.client.send("POST", self.page, json.dumps(onward)))

    def stored(self) -> dict[str, int]:
        """The number of spans on each text, as Potato's files have it."""
        spans = json.loads(self.state.read_text())["instance_id_to_span_to_value"]
        return {text_id: len(own) for text_id, own in spans.items() if own}

    def _read(self, page: str) -> None:
        found = re.search(r'id="instance_id"[^>]* value="(\d+)"', page)
        if not found or found[1] in self.saved or 'id="text-content"' not in page:
            raise Refused("no new text came")
        self.text_id = found[1]
