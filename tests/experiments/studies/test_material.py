"""Settings, samples, options and passages."""

import cProfile
import pstats
from collections import Counter
from pathlib import Path

import pytest

from annotate.corpus.importing import import_texts
from annotate.models import Pool
from experiments.design.sampling import Candidate, balanced_sample
from experiments.design.table import TableFile
from experiments.kinds import kind_of
from experiments.studies import services
from experiments.studies.cautions import cautions
from experiments.studies.description import design_sentences
from experiments.studies.planning import plan_of
from experiments.studies.selectors import study_documents
from experiments.studies.settings import COMMON, as_toml, declared_by_kinds, read_toml, settings_of
from experiments.systems.models.choices import TrainingChoices
from experiments.systems.models.running import run
from experiments.systems.models.training import train
from reg_core.errors import InputError
from reg_core.stats.power import preference_power, sign_test_power
from tests.support.studies import PAIR, Visitor, draft_study, opened_study
from tests.support.texts import invented_texts, marked_text

TABLE = "item,system,text\n1,a,One cat.\n1,b,A cat.\n1,c,One  cat.\n2,a,Dogs.\n2,b,=Some dogs.\n3,a,Alone.\n"


def options(study, slot=1):
    return [option.text for option in study.sampled.first().frozen.mentions[slot - 1].options]


def test_the_sample_is_seeded_and_balanced_over_subdomains_and_annotators():
    pool = [Candidate(f"t{n}", "city" if n % 10 else "river", (1,) if n % 7 else (2,)) for n in range(700)]
    sample = balanced_sample(pool, 20, seed=1)
    chosen = [each for each in pool if each.text_id in sample]
    assert Counter(each.subdomain for each in chosen) == {"city": 10, "river": 10}
    assert Counter(each.annotators for each in chosen) == {(1,): 10, (2,): 10}
    assert sample == balanced_sample(pool[::-1], 20, seed=1) != balanced_sample(pool, 20, seed=2)


@pytest.mark.parametrize(("sample", "size"), [(4, 4), ("50%", 3), ("1%", 1), (10, 6)])
def test_a_sample_is_a_number_or_a_share(project, sample, size):
    study = draft_study(project, sample=sample)
    assert study_documents(project).count() == size
    assert bool(study.notes) == (sample == 10)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"per_itme": 3}, "did you mean per_item"),
        ({"per_item": 0}, "per_item: ensure this value is greater than or equal to 1"),
        ({"per_item": "3"}, "per_item: it must be a whole number"),
        ({"hourly_rate": float("nan")}, "hourly_rate: it must be a number"),
        ({"kind": "ranking"}, "kind: use one of choice, production"),
        ({"sample": "200%"}, "sample: give a number"),
        ({"title": "a\x00"}, "title: it holds a NUL byte"),
        ({"slug": "pilot-corpus"}, "already called"),
        ({"project": "nowhere"}, "there is no project"),
        ({"texts": ["t99"]}, "“t99” is not among"),
        ({"split": "test"}, "no text in the split “test”"),
        ({"systems": ["original"]}, "choice studies have no use for it"),
        ({"on_completed": "javascript:alert(1)"}, "on_completed: give a code"),
        ({"options": [{"text": "t0", "slot": 9, "options": []}]}, "has no slot 9"),
        (PAIR | {"systems": ["original"]}, "name from 2"),
        (PAIR | {"systems": ["original", "ranker"]}, "no run called “ranker”"),
        (PAIR | {"systems": ["original", "frequent-s4"]}, "so leave some out"),
        (PAIR | {"against": "ranker"}, "not one of the study’s systems"),
        ({"kind": "preference", "passages": "/etc/passages.csv"}, "only the command reads a path"),
        ({"kind": "preference", "passages": TableFile(b"item,system\n1,a\n")}, "no column is named text"),
        (
            {"kind": "preference", "passages": TableFile(TABLE.encode() + b"1,A,Other.\n")},
            "row 8: the item “1” already has",
        ),
    ],
)
def test_a_bad_setting_is_named_and_leaves_nothing_behind(project, settings, message):
    with pytest.raises(InputError, match=message):
        draft_study(project, **settings)
    assert Pool.objects.count() == 1


@pytest.mark.parametrize("kind", [{"allow_other": True}, {"kind": "preference", "passages": TableFile(TABLE.encode())}])
def test_the_exported_file_makes_the_same_study(project, kind):
    study = draft_study(project, sample=2, questions=['Say "x" | a | b'], consent="One\r\n\r\n\\two", **kind)
    if study.kind == "choice":
        kind_of(study).edit_options(study.sampled.first(), {2: ["that one"]})
    again = services.create_study(read_toml(as_toml(study).encode()) | {"slug": "again"})
    assert settings_of(again) == settings_of(study) | {"slug": "again"}
    shown = ("label", "text__record", "versions")
    assert list(again.stimuli.order_by("pk").values_list(*shown)) == list(
        study.stimuli.order_by("pk").values_list(*shown)
    )


def test_a_file_of_the_first_version_still_makes_its_study(project):
    import_texts(project, invented_texts(4))
    frozen = read_toml((Path(__file__).parent / "frozen" / "v1.toml").read_bytes())
    study = services.create_study(frozen)
    assert settings_of(study).items() >= frozen.items()
    assert sorted(study.sampled.values_list("text_id", flat=True)) == ["t2", "t3"]
    with pytest.raises(InputError, match="version 1 only"):
        read_toml(b"version = 2")


def test_every_setting_is_documented():
    manual = "".join(page.read_text() for page in (Path(__file__).parents[3] / "docs").glob("*.md"))
    assert [key for key in COMMON | declared_by_kinds() if f"`{key}`" not in manual] == []


def test_edited_options_keep_the_original_and_get_their_capitals(project):
    study = draft_study(project, 1)
    kind_of(study).edit_options(study.sampled.get(), {2: ["the botanist", "_"], 4: ["The botanist"]})
    services.change_study(study, {"per_item": 5})
    assert options(study, 2) == ["The botanist", "She", ""]
    assert options(study, 4) == ["the botanist", "her"]


def test_opening_freezes_the_material_and_the_rules_but_not_the_wording(project):
    stale = draft_study(project, 1)
    services.open_study(services.find_study("pilot"))
    study, before = services.find_study("pilot"), options(stale)
    project.documents.update(gold=[])
    services.change_study(study, {"consent": "New words", "per_item": 3})
    for change in (
        lambda: services.change_study(study, {"exclude_speeding": True}),
        lambda: services.change_study(stale, {"min_seconds": 1}),
        lambda: kind_of(stale).edit_options(stale.sampled.get(), {1: ["x"]}),
    ):
        with pytest.raises(InputError, match="froze"):
            change()
    visitor = Visitor(study)
    assert "New words" in visitor.page and len(visitor.start().options) == 5
    copy = services.copy_study(services.find_study("pilot"))
    assert copy.is_draft and options(copy) == options(study) == before
    assert copy.pool.items.get().taken == 0


def test_a_platform_study_cannot_open_without_its_completion_code(project):
    with pytest.raises(InputError, match="on_completed"):
        opened_study(project, recruitment="prolific")


def test_one_slot_or_the_whole_passage_changes(project):
    import_texts(project, [marked_text("[s She] drew and [s] sang. We met [o her].")])
    whole = draft_study(project, slug="whole", **PAIR).stimuli.get()
    assert whole.versions[0]["passage"] == "She drew and sang. We met her."
    assert whole.versions[1]["passage"] == "Mira Voss drew and Mira Voss sang. We met Mira Voss."
    assert whole.versions[0]["spans"] == [[0, 3], [13, 13], [26, 29]]
    one = draft_study(project, change="slot", **PAIR).stimuli.get()
    by_slot = [
        "Mira Voss drew and sang. We met her.",
        "She drew and Mira Voss sang. We met her.",
        "She drew and sang. We met Mira Voss.",
    ]
    assert one.versions[1]["passage"] == by_slot[one.slot - 1]


def test_frequent_systems_learn_only_from_the_gold_outside_the_sample(project):
    inside = marked_text("[s She] drew. [s She] sang. [s She] left. [s Mira Voss] won.", "in")
    import_texts(project, [inside, marked_text("[s Ada Pell] wrote.", "out", "Ada Pell")])
    study = draft_study(project, kind="preference", systems=["original", "frequent-s1"], texts=["in"])
    assert (
        study.stimuli.get().versions[1]["passage"] == "Mira Voss drew. Mira Voss sang. Mira Voss left. Mira Voss won."
    )


def test_a_stored_run_can_be_compared_and_its_overlap_with_training_is_noted(project):
    import_texts(project, invented_texts(4))
    model = train(project, TrainingChoices("frequent-s1"))
    run(model, "gold")
    study = draft_study(project, kind="preference", systems=["original", "frequent-s1"], texts=["t0", "t1"])
    assert "“frequent-s1” was trained on 2 of the study’s 2 texts, which flatters it." in study.notes


def test_uploaded_passages_pair_up_and_identical_ones_cost_nothing(project):
    study = draft_study(project, kind="preference", passages=TableFile(TABLE.replace(",", ";").encode("utf-8-sig")))
    asked = {label: bool(item) for label, item in study.stimuli.values_list("label", "item")}
    assert asked == {"1: a vs b": True, "1: a vs c": False, "1: b vs c": True, "2: a vs b": True}
    assert "no pair of systems to compare: 1" in study.notes[0]
    services.change_study(study, {"against": "c"})
    assert sorted(study.stimuli.values_list("label", flat=True)) == ["1: a vs c", "1: b vs c"]


def test_the_plan_counts_people_cost_and_power(project):
    study = draft_study(project, 40, per_item=3, per_participant=10, hourly_rate=12, **PAIR)
    plan = plan_of(study)
    assert (plan.items, plan.participants) == (40, 12)
    assert plan.cost == pytest.approx(12 * plan.minutes / 60 * 12)
    assert preference_power(0.5 + plan.detectable, 40, 12, 120, 0.25) == pytest.approx(0.8)
    assert sign_test_power(0.5 + plan_of(study, {"per_participant": 30}).detectable, 40, 0.25) == pytest.approx(0.8)
    few_texts = draft_study(
        project, slug="few", kind="preference", passages=TableFile(TABLE.encode()), per_participant=10
    )
    assert (plan_of(few_texts).participants, plan_of(few_texts).detectable) == (6, None)


def test_a_table_in_another_encoding_is_read_once_that_is_given(project):
    table = "item,system,text\n1,a,Café.\n1,b,Tea.\n".encode("windows-1252")
    study = draft_study(project, kind="preference", passages=TableFile(table, "windows-1252"))
    assert study.stimuli.get().versions[0]["passage"] == "Café."


def test_a_draft_says_when_it_shares_texts_or_takes_all_the_gold(project):
    assert cautions(draft_study(project, 6, sample=2)) == []
    shares, takes_all = cautions(draft_study(project, 6, slug="main", sample="100%"))
    assert "2 texts with “pilot”" in shares
    assert "none to train" in takes_all


@pytest.mark.parametrize(
    ("settings", "sentence"),
    [
        ({"sample": 2}, "We sampled 2 texts from the corpus, balanced over subdomains (seed 1)."),
        ({"sample": 2, "texts": ["t0", "t2", "t4"]}, "We sampled 2 texts from a list of 3 (seed 1)."),
        ({"texts": ["t0", "t1"]}, "We used a fixed list of 2 texts."),
    ],
)
def test_the_methods_claim_only_the_sampling_that_was_done(project, settings, sentence):
    assert design_sentences(draft_study(project, 6, **settings))[0] == sentence


@pytest.mark.parametrize("kind", [{}, {"kind": "preference", "systems": ["onlyname", "frequent-s4"]}])
def test_ten_times_the_marks_take_less_than_ten_times_the_work(project, kind):
    def calls(sentences):
        name = f"long-{sentences}"
        import_texts(project, [marked_text("[s She] drew ferns, and pupils loved [o her]. " * sentences, name)])
        with cProfile.Profile() as profile:
            opened_study(project, slug=name, texts=[name], **kind)
        return pstats.Stats(profile).total_calls

    opened_study(project, 2, sample=1, **kind)  # it imports all that a study needs
    assert calls(30) * 10 > calls(300)


def test_gaps_with_nothing_to_choose_are_noted(project):
    study = draft_study(project, options=[{"text": "t0", "slot": 1, "options": []}])
    assert study.notes[0].startswith("As the study was drawn, 1 gap had only one option")
