import csv
import html
import random
import re
from collections import Counter

import pytest

from annotate.corpus.importing import import_texts
from experiments.kinds.identification.kind import CANNOT_TELL
from experiments.participants.simulation import play
from experiments.results.report import StudySource
from experiments.studies.planning import plan_of
from experiments.studies.services import create_study
from experiments.studies.settings import as_toml, read_toml, settings_of
from reg_core.errors import InputError
from tests.support.studies import Visitor, draft_study, opened_study, trials
from tests.support.texts import marked_text, texts_with_entities

PAGES = "/p/pilot-corpus/studies/pilot/"
WHO = {"kind": "identification", "systems": ["original", "onlyname"]}


def offered(visitor):
    return [html.unescape(name) for name in re.findall(r'name="entity"[^>]*> <bdi>(.*?)</bdi>', visitor.page)]


def asked(study):
    return sorted(set(study.stimuli.values_list("slot", flat=True)))


def test_a_reader_picks_an_entity_and_the_export_says_whether_it_was_meant(client_for, researcher, project):
    names = ["Mira <Voss>", "Jon Ash", "Edda Roe"]
    import_texts(project, [marked_text("[s Mira] met [o2 Jon] and [o3 Edda]. [s3 She] smiled.", names=names)])
    study = opened_study(project, kind="identification", systems=["original"], attention_checks=1)
    visitor = Visitor(study).start()
    assert re.findall("<mark>(.*?)</mark>", visitor.page) == ["She"] and "original" not in visitor.page
    assert offered(visitor) == ["Edda Roe", "Jon Ash", "Mira <Voss>", "I cannot tell"] and "<Voss>" not in visitor.page
    assert "Choose who or what is meant" in visitor.press(entity="4").page
    assert 'name="entity" value="2" checked' in visitor.press(entity="2").reload().page
    for answer in "203":
        visitor.send(visitor.filled() | {"entity": answer})
        assert visitor.outcome == "completed"
        visitor = Visitor(study).start() if answer != "3" else None

    client = client_for(researcher)
    rows = list(csv.DictReader(client.get(f"{PAGES}files/answers.csv").getvalue().decode().splitlines()))
    assert [row["answer"] for row in rows] == ["Mira <Voss>", "Edda Roe", "cannot tell"]
    assert [row["correct"].lower() for row in rows] == ["false", "true", "false"]
    about = {(row["slot"], row["system"], row["entity"], row["expression"], row["form"], row["role"]) for row in rows}
    assert about == {("4", "original", "Edda Roe", "She", "pronoun", "subject")}
    assert "<bdi>cannot tell</bdi>: 1" in client.get(f"{PAGES}texts/{study.sampled.get().pk}/").text
    [misled] = next(each for each in StudySource(study).build().tables if each.slug == "misleading").rows
    assert [misled[key] for key in ("meant", "taken_for", "wrong", "unsure")] == ["Edda Roe", "Mira <Voss>", 1, 1]


def test_a_non_realised_reference_is_a_gap_and_each_system_writes_its_own(project):
    import_texts(project, [marked_text("[s Mira] met [o2 Jon] and [s] smiled.", names=["Mira Voss", "Jon Ash"])])
    study = opened_study(project, per_item=1, **WHO)
    pages = sorted((Visitor(study).start().page for _ in range(2)), key=lambda page: "highlighted gap" in page)
    assert "Mira Voss met Jon Ash and <mark>Mira Voss</mark> smiled." in pages[0]
    assert 'Mira met Jon and <mark class="gap">___</mark>smiled.' in pages[1] and "highlighted gap" in pages[1]


def test_which_references_are_asked_about_and_who_is_offered(project):
    marked = "[s Ann] saw [o2 Bo], [o3 Cy], [o4 Cy] and [o5 Di]. [s2 He] hid. [s3 Cy] ran. [s She] met [o6 Eve]."
    import_texts(project, [marked_text(marked, names=["Ann", "Bo", "Cy", "cy", "Di", "Eve"])])
    every = {"kind": "identification", "systems": ["original"], "per_text": 100}
    assert asked(draft_study(project, slug="later", **every)) == [6, 8]  # and neither of the namesakes
    assert asked(draft_study(project, slug="all", first_mentions=True, **every)) == [1, 2, 5, 6, 8, 9]
    assert asked(draft_study(project, slug="repeated", first_mentions=True, entities="repeated", **every)) == [
        1,
        2,
        6,
        8,
    ]
    assert len(asked(draft_study(project, slug="one", **every | {"per_text": 1}))) == 1

    study = opened_study(project, entities="main", candidates=3, **every)
    assert offered(Visitor(study).start()) == ["Ann", "Bo", "Cy", "I cannot tell"]
    again = create_study(read_toml(as_toml(study).encode()) | {"slug": "again"})
    assert settings_of(again) == settings_of(study) | {"slug": "again"} and asked(again) == [8]


def test_texts_with_one_entity_are_refused(project):
    with pytest.raises(InputError, match="no text with gold references that has several entities"):
        draft_study(project, **WHO)


def test_a_crowd_with_drop_outs_fills_it_exactly_and_finds_a_planted_difference(project, lapse):
    import_texts(project, texts_with_entities(10))
    study, rng = opened_study(project, per_item=3, per_participant=8, **WHO), random.Random(1)
    assert re.search(r"detect a difference of \*\*\d\d percentage points", plan_of(study).finding)

    def reader(version, reference, candidates):
        is_sure = rng.random() < (0.95 if version["system"] == "onlyname" else 0.3)
        return reference.meant if is_sure else CANNOT_TELL

    while play(study, rng, reader, trials=rng.randrange(8) if rng.random() < 0.3 else None):
        lapse()
    counted = trials().filter(place__state="counted")
    assert study.participants.with_outcome().filter(outcome="").exists()
    assert list(Counter(counted.values_list("stimulus")).values()) == [3] * 40
    assert counted.values("participant", "stimulus__text").distinct().count() == 120
    [pair] = next(each for each in StudySource(study).build().tables if each.slug == "pairs").rows
    assert pair["first"] == "onlyname" and pair["p"] < 0.05 and 0.35 < pair["difference"].value < 0.9


def test_listed_texts_with_nothing_to_ask_about_are_left_out_and_unknown_ones_refused(project):
    usable = texts_with_entities(2)
    import_texts(project, [*usable, marked_text("[s Mira Voss] drew. [s She] sang.", "alone")])
    listed = [*(text.id for text in usable), "alone"]
    study = draft_study(project, texts=listed, **WHO)
    assert study.sampled.count() == 2 and "nothing to ask about: 1." in study.notes[0]
    with pytest.raises(InputError, match="“typo” is not among"):
        draft_study(project, slug="other", texts=[*listed, "typo"], **WHO)
