import io
import math
import random
import re
import zipfile

import pytest

from annotate.base.reports.store import fresh_report
from experiments.design.table import TableFile
from experiments.kinds import KINDS
from experiments.participants.simulation import fill
from experiments.results.report import StudySource, offered_outcomes
from experiments.studies.services import create_study, open_study
from reg_core.stats import effects_file_report
from tests.support.chat_server import completion, letter_of, prompt_of
from tests.support.chat_server import offered_server as offered_server
from tests.support.rscript import fixed_effects

PAGES = "/p/pilot-corpus/studies/pilot/"
CONDITIONS = [(form, role) for form in ("pronoun", "name") for role in ("subject", "object")]


@pytest.fixture
def client(client_for, researcher):
    return client_for(researcher)


def experiment(project, kind="rating", marked="[[her]]", items=8, **settings):
    """Each text tells its condition, so that a simulated reader can act on it."""
    rows = [
        {
            "item": f"i{n}",
            "wording": form,
            "position": role,
            "text": f"Story {n} as {form} and {role}: we saw {marked}.",
        }
        for n in range(items)
        for form, role in CONDITIONS
    ]
    rows.append({"item": "f", "purpose": "filler", "text": f"We met {marked}."})
    study = create_study(
        {
            "slug": "pilot",
            "kind": kind,
            "passages": rows,
            "factors": ["wording", "position"],
            "participants": 12,
            **settings,
        },
        project,
    )
    open_study(study)
    return study


def merit(passage):
    """An interaction of 2 points."""
    return 5 if "name and object" in passage else 3


def test_a_planted_interaction_is_recovered_on_results_and_by_lme4(client, project, tmp_path):
    study, rng = experiment(project, scales=["Fluency", "Clarity"]), random.Random(1)
    fill(
        study,
        rng,
        lambda version, scale: rng.gauss(merit(version["passage"]) if scale["name"] == "Fluency" else 4, 0.3),
    )

    report = fresh_report(StudySource(study))
    effects = [each.estimate for each in report.findings.contrasts[:3]]
    assert [each.value for each in effects] == pytest.approx([1, 1, 2], abs=0.55)
    assert report.findings.counts.answers == 12 * 8
    page = client.get(f"{PAGES}results/").text
    assert 'depends on position <span class="interval">(p &lt; 0.001)</span>. From pronoun to name, mean' in page
    assert 'class="chart interaction"' in page and "Clarity: Main effects and interactions" in page
    assert "Differences between systems" not in page and "rated highest" not in page
    assert "mean Clarity" in client.get(f"{PAGES}results/?outcome=1").context["shown"].report.headline.sentences[0]

    zipfile.ZipFile(io.BytesIO(client.get("/reports/pilot.outcome:1/bundle.zip").getvalue())).extractall(tmp_path)
    assert fixed_effects(tmp_path) == pytest.approx([each.value for each in effects], abs=0.01)  # Fluency comes last


def test_the_researcher_picks_whose_share_is_analysed(client, project):
    study, rng = experiment(project, "choice", "[[her|Ada|the poet]]"), random.Random(1)
    # One story in eight goes against the rest, so that no condition is at 0% or 100%.
    fill(study, rng, lambda text, slot: "her" if ("subject" in text.body) != ("Story 0" in text.body) else "Ada")
    offered = {name: place for place, name in offered_outcomes(study).items()}
    assert list(offered)[:4] == ["Share of pronouns", "Share of names", "Share of descriptions", "Share of “her”"]

    def effects(name):
        shown = client.get(f"{PAGES}results/?outcome={offered.get(name, name)}").context["shown"]
        return [each.estimate for each in shown.report.findings.contrasts[:3]]

    assert effects("Share of pronouns")[1].value == pytest.approx(-2 * math.log(7))
    assert effects("Share of names")[1].value == pytest.approx(2 * math.log(7))
    assert "is 0% for wording = pronoun and position = subject" in effects("Share of descriptions")[0].reason
    assert effects("99") == effects("Share of pronouns")
    exported = client.get(f"{PAGES}files/answers.csv").getvalue()
    again = effects_file_report(exported, "type", ["wording", "position"], success="pronoun").findings.contrasts[1]
    assert abs(again.estimate.value) == pytest.approx(-effects("Share of pronouns")[1].value)


@pytest.mark.parametrize("kind", KINDS)
def test_every_outcome_of_each_kinds_template_has_its_effects(project, kind):
    table = KINDS[kind].kind.example_table
    header = table.partition("\n")[0].split(",")
    factors = header[header.index("purpose") + 1 : header.index("text")]
    study = create_study(
        {"slug": "pilot", "kind": kind, "passages": TableFile(table.encode()), "factors": factors}, project
    )
    open_study(study)
    assert StudySource(study).build().headline.sentences == ("There are no answers yet.",)
    fill(study, random.Random(1))
    assert offered_outcomes(study)
    for place in offered_outcomes(study):
        source = StudySource(study, int(place))
        assert (report := source.build()).findings.analysis == "effects"
    assert "analysis.R" in [file.name for file in source.files(report)]


def test_a_language_model_gets_the_same_table_beside_the_people(client, project, offered_server):
    study, rng = experiment(project, scales=["Fluency"], participants=8), random.Random(1)
    fill(study, rng, lambda version, scale: rng.gauss(merit(version["passage"]), 0.3))
    offered_server.answer = lambda body: completion("5" if "and subject" in prompt_of(body) else "2")
    client.post(f"{PAGES}judges/?server=local&model=small")

    rows = fresh_report(StudySource(study)).table("effects-with-models").rows
    assert [(row["who"], row["effect"]) for row in rows[2:4]] == [("People", "position"), ("small (model)", "position")]
    assert [row["estimate"].value for row in rows] == pytest.approx([1, 0, 1, -3, 2, 0], abs=0.7)
    assert "Effects for people and language models" in client.get(study.judges.get().get_absolute_url()).text


def test_a_models_choices_count_by_their_form(client, project, offered_server):
    study = experiment(project, "choice", "[[her|Ada]]", items=4, participants=4)
    fill(study, random.Random(1))

    def answer(body):
        if re.search("Story 0 as name", prompt_of(body)):
            return completion("No idea.")
        return completion(letter_of(body, "her" if "and subject" in prompt_of(body) else "ada"))

    offered_server.answer = answer
    client.post(f"{PAGES}judges/?server=local&model=small")
    rows = fresh_report(StudySource(study)).table("cells-with-models").rows[1::2]
    assert [(row["answers"], row["mean"].value) for row in rows] == [(4, 1), (4, 0), (3, 1), (3, 0)]


def test_results_open_on_the_preregistered_outcome_and_effect(project):
    primary = {"measure": "Clarity", "factors": ["position"]}
    study, rng = experiment(project, scales=["Fluency", "Clarity"], participants=8, primary=primary), random.Random(1)
    fill(study, rng, lambda version, scale: rng.gauss(merit(version["passage"]), 0.3))
    first, second = StudySource(study).build().headline.sentences[:2]
    assert first.startswith("Mean Clarity depends on position") and second.startswith("Significant, but exploratory")
    assert StudySource(study, 1).build().findings.primary is None


@pytest.mark.parametrize("kind, factor, marked", [("production", "form", "[[Ada]]"), ("choice", "role", "[[she|Ada]]")])
def test_a_factor_may_be_named_like_a_column_of_the_export(project, kind, factor, marked):
    rows = [{"item": f"{n}", factor: level, "text": f"{n} {level} {marked}"} for n in range(5) for level in "ab"]
    study = create_study({"slug": "pilot", "kind": kind, "passages": rows, "factors": [factor]}, project)
    open_study(study)
    fill(study, random.Random(1), lambda text, slot: "she" if " a " in text.body else "Ada")
    report = (source := StudySource(study)).build()
    shares = {score.levels[factor]: score.estimate.value for score in report.findings.scores}
    assert shares == {"a": 1, "b": 0}
    assert report.findings.agreement[0].estimate.value == 1  # the conditions differ, and the people do not
    assert not re.search("corpus|author", " ".join([*report.methods, *(table.reading for table in report.tables)]))
    script = next(file for file in source.files(report) if file.name == "analysis.R")
    assert f'answers[["table_{factor}"]]' in "".join(script[-1])
