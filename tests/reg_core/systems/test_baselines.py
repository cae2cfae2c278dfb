from dataclasses import replace
from pathlib import Path

import pytest

from reg_core.corpus import Option
from reg_core.evaluation import load_examples, run_model
from reg_core.forms import referential_type
from reg_core.slots import Example, Slot
from reg_core.systems import create, train_model
from reg_core.systems.frequent import categorise

ROWS = Path(__file__).parents[2] / "samples" / "generators" / "rows"
SLOT = Slot("senn", "Little Senn (river)", "", "Boats use ", ".", "subject", subdomain="river")


def taught(name, answers, slot=SLOT):
    return train_model(name, [Example(slot, answer, referential_type(answer)) for answer in answers])


def offering(*texts, **changes):
    return replace(
        SLOT, options=tuple(Option(text, referential_type(text), "self" in text) for text in texts), **changes
    )


@pytest.mark.parametrize(
    ("expression", "role", "category"),
    [
        ("little senn", "subject", ("default", 0)),
        ("Little Senn's", "possessive", ("default", 0)),
        ("her", "object", ("personal", 0)),
        ("her", "possessive", ("possessive", 0)),
        ("whose", "possessive", ("relative", 0)),
        ("the Little Senn", "subject", ("determiner", 1)),
        ("the river", "subject", ("other", 0)),
        ("Senn", "subject", ("other", -1)),
        ("a " * 12, "subject", ("determiner", 6)),
        ("", "subject", ("empty", 0)),
    ],
)
def test_the_papers_classification(expression, role, category):
    assert categorise(expression, referential_type(expression), replace(SLOT, role=role)) == category


def test_the_most_frequent_choice_backs_off_through_categories_and_to_wider_lists():
    system = taught("frequent-s4", ["it", "it", "it", "Senn", "Senn", "Little Senn"]).system
    slots = [
        offering("Little Senn", "it itself", "it"),
        offering("Little Senn", "Senn"),
        offering("which", "Little Senn"),
        offering("Senn", "it", subdomain="lake", role="object", before="A lake. "),
    ]
    assert [prediction.text for prediction in system.predict(slots)] == ["it", "Senn", "Little Senn", "It"]


@pytest.mark.parametrize(
    ("profile", "name"),
    [
        ("Ulbrey Institute of Salt , or UIS , is a college", "Ulbrey Institute of Salt"),
        ("The Little Senn is a river", "The Little Senn"),
        ("The marsh pea is a plant", "marsh"),
        ("Ulbrey, Marl and Holm are towns", "Ulbrey"),
        ("Ulbrey and its harbour", "Ulbrey"),
        ("1907-02-28", "1907-02-28"),
    ],
)
def test_onlyname_takes_the_name_that_opens_the_profile(profile, name):
    plain, owning = create("onlyname").predict([replace(SLOT, profile=profile, role=r) for r in (None, "possessive")])
    assert (plain.text, owning.text) == (name, f"{name}'s")


def test_ferreira_learns_that_a_given_entity_is_a_pronoun():
    model = train_model("ferreira", load_examples(ROWS / "train"))
    predictions = model.system.predict([example.slot for example in load_examples(ROWS / "test")])
    assert [prediction.type == "pronoun" for prediction in predictions] == [False, True, False, False, False, True]


@pytest.mark.parametrize(("role", "pronoun"), [(None, "her"), ("subject", "she"), ("possessive", "her")])
def test_ferreira_takes_the_profiles_most_frequent_pronoun(role, pronoun):
    slot = replace(SLOT, role=role, profile="A US ferry . Her hull and her mast are old , and it shows in the US or US")
    assert taught("ferreira", ["it"], slot).system.predict([slot])[0].text == pronoun


def test_ferreiras_gold_descriptions_come_after_predicting_and_are_labelled():
    model = taught("ferreira", ["the stream"])
    output = run_model(model, [Example(SLOT, "the old brook", "common"), Example(SLOT, "Senn", "name")])
    assert [prediction.text for prediction in output.predictions] == ["the old brook", "the Little Senn"]
    assert output.label == "ferreira (upper bound)"
