import csv
import random
import re
from collections import Counter

import pytest

from experiments.kinds import kind_of
from experiments.models import Study
from experiments.participants.simulation import fill, play
from experiments.results.report import StudySource
from experiments.studies.planning import plan_of
from experiments.studies.services import create_study, delete_study, open_study
from experiments.studies.settings import as_toml, read_toml, settings_of
from reg_core.errors import InputError
from tests.support.studies import Visitor, as_sent, draft_study, opened_study, trials

PAGES = "/p/pilot-corpus/studies/pilot/"
MERIT = {"human": 5.0, "neural": 4.0, "rules": 4.0}


def table(texts=6, systems=tuple(MERIT), **cells):
    rows = [(f"t{n}", system, f"Text {n} in wording {i}.") for n in range(texts) for i, system in enumerate(systems)]
    return [{"item": item, "system": system, "text": text, **cells} for item, system, text in rows]


def rating(project, is_open=True, **settings):
    study = create_study({"slug": "pilot", "kind": "rating", "passages": table(), **settings}, project)
    if is_open:
        open_study(study)
    return study


def rater(rng):
    generosity = rng.gauss(0, 0.6)
    return lambda version, scale: MERIT[version["system"]] + generosity + rng.gauss(0, 0.4)


def test_a_participant_rates_and_the_export_has_a_row_for_each_scale(client_for, researcher, project):
    scales = ["Fluency", {"name": "Tone", "question": "Is it <polite>?", "labels": ["Rude", "Plain", "Polite"]}]
    passages = table(1, source="Ada | born | 1815 ; Ada | field | <maths>")
    study = rating(project, passages=passages, scales=scales, per_item=1, attention_checks=1)
    visitor = Visitor(study).start()
    assert "Is it &lt;polite&gt;?" in visitor.page and "<i>field</i> <span>&lt;maths&gt;" in visitor.page
    assert not re.search("human|neural|rules|Consider", visitor.page)

    visitor.press(**{"scale-1": "7", "scale-2": "4"})
    assert "Tone: choose a rating" in visitor.page and 'value="7" checked' in visitor.reload().page
    assert "Fluency: choose a rating" in visitor.press(**{"scale-1": "0", "scale-2": "3"}).page
    visitor.send(visitor.filled() | {"scale-1": "7", "scale-2": "3"})
    assert visitor.outcome == "completed" and trials().get().passed

    client, system = client_for(researcher), trials().get().stimulus.condition
    rows = csv.DictReader(client.get(f"{PAGES}files/answers.csv").getvalue().decode().splitlines())
    assert [(row["text"], row["system"], row["scale"], row["answer"], row["status"]) for row in rows] == [
        ("t0", system, "Fluency", "7", "counted"),
        ("t0", system, "Tone", "3", "counted"),
    ]
    assert "Tone 3.0" in client.get(f"{PAGES}texts/{study.sampled.get().pk}/").text
    assert f"{system} has a mean rating of 7.00" in client.get(f"{PAGES}results/").text


def test_the_plans_number_of_people_make_a_latin_square(project):
    study = rating(project, per_item=2, per_participant=6, scales=["Clarity"])
    assert StudySource(study).build().headline.sentences[0] == "There are no answers yet."
    assert plan_of(study).participants == fill(study, random.Random(1)) == 6
    for person in study.participants.with_counts().filter(answered__gt=0):
        seen = person.pages.filter(purpose="test").values_list("stimulus__text", "stimulus__condition")
        assert len({text for text, _ in seen}) == 6
        assert Counter(system for _, system in seen) == dict.fromkeys(MERIT, 2)


def test_a_crowd_with_drop_outs_fills_it_exactly_and_finds_a_planted_difference(project, lapse):
    study = rating(project, passages=table(12), per_item=5, per_participant=6, scales=["Fluency"])
    rng, dropped = random.Random(1), 0
    while person := play(study, rng, rater(rng), trials=rng.randrange(6) if rng.random() < 0.3 else None):
        dropped += not person.outcome
        lapse()
    counted = trials().filter(place__state="counted")
    assert dropped >= 5 and set(Counter(counted.values_list("stimulus")).values()) == {5} and counted.count() == 180
    assert counted.values("participant", "stimulus__text").distinct().count() == 180

    pairs = next(each for each in StudySource(study).build().tables if each.slug == "pairs").rows
    for row in pairs:
        planted = MERIT[row["first"]] - MERIT[row["second"]]
        assert row["difference"].value == pytest.approx(planted, abs=0.45)
        assert row["p_holm"] < 0.05 or not planted
    assert [row["first"] for row in pairs[:2]] == ["human", "human"]


@pytest.mark.parametrize(
    ("scales", "message"),
    [
        ([], "give from 1 to 8 scales"),
        ("Fluency", "it must be a list"),
        (["Fluency", "fluency"], "two scales are called “fluency”"),
        ([7], "a scale is a name, or a table"),
        (["system"], "“system” is a column of the results"),
        ([{"question": "Good?"}], "every scale needs a name"),
        ([{"name": "Tone", "point": 5}], "but no 'point'"),
        ([{"name": "Tone", "points": 12}], "from 2 to 11"),
        ([{"name": "Tone", "points": 4, "labels": ["a", "b", "c"]}], "give 2 labels for its ends, or one for each"),
        ([{"name": "Tone", "labels": "a, b"}], "must be a list"),
    ],
)
def test_a_faulty_scale_is_named(project, scales, message):
    with pytest.raises(InputError, match=f"^scales: .*{message}"):
        rating(project, scales=scales)


def test_scales_survive_the_study_file_and_the_api(client_for, researcher, project):
    study = rating(project, False, scales=[{"name": "fluency", "points": 5}, "Naturalness"])
    fluency, own = kind_of(study).scales
    assert (fluency["question"], fluency["points"], own["points"]) == ("How naturally does the text read?", 5, 7)
    again = create_study(read_toml(as_toml(study).encode()) | {"slug": "again"})
    assert settings_of(again) == settings_of(study) | {"slug": "again"}

    client, address = client_for(researcher), "/api/v1/projects/pilot-corpus/studies/pilot/"
    assert client.get(address).json()["scales"] == [fluency, own]
    changed = client.patch(address, {"scales": ["Grammar"]}, content_type="application/json")
    assert [scale["name"] for scale in changed.json()["scales"]] == ["Grammar"]


def test_the_builder_edits_scales_and_keeps_what_was_typed(client_for, researcher, project):
    rating(project, False, scales=["Fluency"])
    client = client_for(researcher)
    builder = client.get(f"{PAGES}settings/").context["form"]
    form = {name: value for name, value in as_sent(builder).items() if value != []}
    form |= {"scales-0-name": "Fluency", "scales-0-points": "7"}
    assert "Tick at least one scale" in client.post(f"{PAGES}settings/", form).text

    form |= {"scales-3-use": "on", "scales-3-name": "Tone", "scales-3-points": "4", "scales-3-labels": "a\r\nb\r\nc"}
    refused = client.post(f"{PAGES}settings/", form).text
    assert "“Tone” has 4 points" in refused and "a\nb\nc\n</textarea>" in refused
    assert client.post(f"{PAGES}settings/", form | {"scales-3-points": "5"}).url == PAGES
    [tone] = kind_of(Study.objects.get()).scales
    assert (tone["name"], tone["points"], tone["labels"]) == ("Tone", 5, ["a", "b", "c"])


def test_references_are_highlighted_from_marks_or_from_a_tables_brackets(project):
    marks = opened_study(project, 1, kind="rating", systems=["original"], highlight=True)
    page = Visitor(marks).start().page
    assert re.findall("<mark.*?>(.*?)</mark>", page) == ["Mira Voss0", "She", "her", "her"] and 'lang="en" dir' in page

    row = {"item": "1", "system": "a", "text": "[[هي]] كتبت [[الكتاب]]"}
    page = Visitor(rating(project, slug="table", passages=[row], highlight=True)).start().page
    assert 'dir="rtl">\n  <p class="passage"><mark>هي</mark> كتبت <mark>الكتاب</mark></p>' in page
    assert Visitor(rating(project, slug="plain", passages=[row])).start().passages == ["هي كتبت الكتاب"]
    with pytest.raises(InputError, match="highlight: the table marks no references for “b”"):
        rating(project, slug="half", passages=[row, {"item": "1", "system": "b", "text": "She"}], highlight=True)


def test_a_source_on_one_row_serves_every_version_of_its_item_and_can_be_hidden(project):
    passages = table(1)
    passages[1]["source"] = "A note; on Ada"
    study = rating(project, passages=passages, per_item=1)
    assert all("A note; on Ada" in Visitor(study).start().page for _ in MERIT)
    assert "A note" not in Visitor(rating(project, slug="hidden", passages=passages, show_source=False)).start().page


def test_the_plan_follows_a_pilot_and_says_when_it_cannot(project):
    def detectable(power):
        return float(re.search(r"\*\*([\d.]+) points", power.finding)[1])

    pilot = rating(project, per_item=2, per_participant=6, scales=["Fluency"])
    draft = rating(project, False, slug="main", passages=table(24), per_participant=7, pilot="pilot")
    typical = plan_of(draft)
    assert "not used: the project has no rating study “pilot” with answers" in typical.assumptions
    assert "cannot see the 3 systems equally often" in typical.finding

    rng = random.Random(1)
    fill(pilot, rng, lambda version, scale: rng.choice([4, 5]))
    piloted = plan_of(draft)
    assert (
        "as in the pilot “pilot”. The pilot was not used: “pilot” did not measure Grammar on 7 points"
        in piloted.assumptions
    )
    assert detectable(piloted) < detectable(typical) / 2
    delete_study(pilot, "pilot")
    assert plan_of(draft) == typical
    assert plan_of(draft_study(project, slug="one", kind="rating", systems=["original"])).detectable is None
