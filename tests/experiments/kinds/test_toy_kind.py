"""A whole kind of study in one file, which shows that nothing else needs to know of it."""

import csv
import random
from collections import Counter

import pytest
from django.db import models

from annotate.corpus.importing import import_texts
from experiments.kinds import KINDS, Parts
from experiments.kinds.base.analysis import Analysis
from experiments.kinds.base.kind import DefaultTexts
from experiments.kinds.base.settings import Setting
from experiments.kinds.base.systems import ComparingKind
from experiments.kinds.base.task import Problem, Task
from experiments.models import Stimulus, Study
from experiments.participants.simulation import fill
from experiments.studies.services import copy_study, open_study
from reg_core.report import Column, Findings, Measure, Report, Score, Table
from reg_core.stats.inference import Sample
from tests.support.studies import Visitor, as_sent, person
from tests.support.texts import invented_texts

TRIAL_PAGE = """{% extends "participants/trial.html" %}
{% block task %}<h1>{{ kind.prompt }}</h1>{% endblock %}
{% block fields %}{% for version in page.shown_versions %}
<p class="passage">{{ version.passage }}</p><input type="radio" name="best" value="{{ forloop.counter0 }}">
{% endfor %}{% endblock %}"""


class BestTask(Task):
    @property
    def best(self):
        return self.index("best", len(self.page.order))

    def own_answer(self):
        return {"best": self.page.shown_versions[self.best]["system"], "position": self.best + 1}

    def own_problems(self):
        return [Problem("best", "Pick one")] if self.best is None else []

    def own_simulation(self, rng, decide):
        systems = [version["system"] for version in self.page.shown_versions]
        return {"best": str(systems.index(decide(systems)))}


class Best(ComparingKind):
    """People see every system's version at once, and pick the best."""

    name = "best"
    question = "Which version is best?"
    summary = "All the versions on one page."
    default_texts = DefaultTexts(
        "The best version", "You will pick passages.", "Pick the best.", "Which? | The best | The last"
    )

    prompt = Setting(models.CharField("Prompt", max_length=80, default="Pick the best"))

    def stimuli(self, versions):
        shown = list(versions.by_system.values())
        yield Stimulus(text=versions.sampled, label=versions.sampled.text_id, words=50, versions=shown)

    def task_sentence(self):
        return "People picked the best version"


class BestAnalysis(Analysis):
    columns = ("position",)

    def listed(self, answer):
        return [answer["best"]]

    def cells(self, response):
        yield None, response.answer["best"], response.answer["position"]

    def report(self, answers):
        sample, picks = Sample(answers["text"]), Counter(answers["answer"]).most_common()
        best = Measure(name="best", scale="share", lowest=0, highest=1)
        scores = [
            Score(measure="best", levels={"system": name}, estimate=sample.share(answers["answer"] == name), n=n)
            for name, n in picks
        ]
        rows = [{"system": score.name, "picks": score.n} for score in scores]
        table = Table("picks", "Picks", "", (Column("system", "System"), Column("picks", "Picks", "count")), rows)
        return Report("", [table], findings=Findings(analysis="best", measures=[best], scores=scores))


@pytest.fixture(autouse=True)
def registered(monkeypatch, settings, tmp_path):
    monkeypatch.setitem(KINDS, Best.name, Parts(Best, BestTask, BestAnalysis))
    (tmp_path / "kinds" / "best").mkdir(parents=True)
    (tmp_path / "kinds" / "best" / "trial.html").write_text(TRIAL_PAGE)
    [engine] = settings.TEMPLATES
    settings.TEMPLATES = [engine | {"DIRS": [*engine["DIRS"], tmp_path]}]


def test_a_toy_kind_goes_through_builder_participant_export_and_report(client_for, researcher, project):
    import_texts(project, invented_texts(4))
    client, pages = client_for(researcher), "/p/pilot-corpus/studies/toy/"
    assert "New best study" in client.get("/p/pilot-corpus/studies/").text
    new = "/p/pilot-corpus/new-study/best/"
    systems = ["original", "onlyname", "frequent-s1", "frequent-s4"]
    client.post(new, as_sent(client.get(new).context["form"]) | {"slug": "toy", "systems": systems})
    form = as_sent(client.get(f"{pages}settings/").context["form"]) | {
        "prompt": "Which one?",
        "per_item": 24,
        "attention_checks": 1,
        "exclude_failed_checks": 1,
    }
    assert client.post(f"{pages}settings/", form).url == pages
    assert "People picked the best version" in client.get(pages).text
    assert 'prompt = "Which one?"' in client.get(f"{pages}files/settings.toml").getvalue().decode()
    assert client.get("/api/v1/projects/pilot-corpus/studies/toy/").json()["prompt"] == "Which one?"
    assert "prompt" in client.get("/api/v1/schema/").json()["components"]["schemas"]["Study"]["properties"]
    assert "Which one?" in client.get(f"{pages}preview/?page=2").text
    client.post(f"{pages}open/")

    study = Study.objects.get()
    visitor = Visitor(study).start()
    assert len(visitor.passages) == 4 and "Pick one" in visitor.answer().page
    while visitor.step == "trial":
        visitor.send(visitor.filled() | {"best": "0"})
    assert (visitor.outcome, person(study).checks) == ("completed", 1)
    assert fill(study, random.Random(1), lambda shown: "original") == 23

    rows = list(csv.DictReader(client.get(f"{pages}files/answers.csv").getvalue().decode().splitlines()))
    assert len(rows) == 48 and {row["position"] for row in rows if row["simulated"] == "False"} == {"1"}
    for stimulus in study.stimuli.all():
        assert len({tuple(trial.order) for trial in stimulus.pages.all()}) == 24
    picks = sum(row["answer"] == "original" for row in rows)
    tables = client.get("/api/v1/reports/toy/").json()["tables"]
    assert picks >= 4 and tables[0]["rows"][0] == {"system": "original", "picks": picks}
    assert "Picks" in client.get(f"{pages}results/").text
    assert "original: " in client.get(f"{pages}texts/{study.sampled.first().pk}/").text

    open_study(copy := copy_study(study))
    fill(copy, random.Random(2), lambda shown: "original")
    assert "“best” for original is 9" in client.get(f"{pages}compare/").text
