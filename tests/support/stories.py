"""A continuation study of invented prompts, and people who code it through the API."""

import random

from experiments.participants.simulation import play
from tests.support.studies import experiment

PAGES = "/p/pilot-corpus/studies/pilot/"
CODES = "/api/v1/projects/pilot-corpus/studies/pilot/codes/"


def prompts(items=2):
    cast = {"characters": "Ada | Tom", "pronouns": "she | he"}
    return [
        {"item": f"i{n}", "bias": bias, "text": f"On day {n} Ada {verb} Tom because", **cast}
        for n in range(items)
        for bias, verb in (("early", "amazed"), ("late", "admired"))
    ]


def story_study(project, *answers, **settings):
    """Each of `answers` is what one participant types for every prompt."""
    usual = {"kind": "continuation", "passages": prompts(1), "factors": ["bias"], "participants": 20, "min_seconds": 0}
    study = experiment(project, **usual | settings)
    for words in answers:
        play(study, random.Random(1), lambda prompt, cells, words=words: words)
    return study


def take(client):
    return client.post(CODES, {"starting": True}, content_type="application/json").json()


def send(client, *saves):
    assert client.put(CODES, list(saves), content_type="application/json").status_code == 204


def code_all(client, labels_for):
    """Returns the words that they were given."""
    given = []
    while answers := take(client):
        send(client, *({"id": each["id"], "labels": labels_for(each["words"])} for each in answers))
        given += [each["words"] for each in answers]
    return sorted(given)
