from dataclasses import replace
from itertools import product

import pytest

from reg_core.corpus import Mention, Text
from reg_core.languages.english.words import PRONOUNS
from reg_core.rewrite import rewrite
from reg_core.rewrite.reference import choose_reference
from reg_core.slots import Slot
from reg_core.systems import Prediction, SystemInfo, create
from tests.reg_core.systems.detector.marked import marked


class Prefers:
    """Takes the shortest option of the first type that it can, so that only the constraints hold it back."""

    info = SystemInfo(options="required")

    def __init__(self, *types):
        self.types = [*types, "empty", "pronoun", "common", "name"]

    def predict(self, slots):
        predictions = []
        for slot in slots:
            ranked = sorted(slot.options, key=lambda option: (self.types.index(option.type), len(option.text)))
            shares = {option.text: 0.5**place for place, option in enumerate(ranked, 1)}
            predictions.append(Prediction(ranked[0].text, ranked[0].type, shares))
        return predictions


def rewritten(title, source, subdomain="", prefer=(), **settings):
    return rewrite(marked(title, source, subdomain), Prefers(*prefer), **settings).text.body


def test_repeats_of_the_name_become_natural_references():
    body = "Ada Vale was a poet. Ada Vale lived here and Ada Vale taught. Ada Vale’s pupils loved Ada Vale."
    result = rewrite(Text("1", "Ada Vale", body), Prefers(), "female")
    assert result.text.body == "Ada Vale was a poet. She lived here and taught. Her pupils loved her."
    assert [result.text.expression(mention) for mention in result.text.mentions] == [
        "Ada Vale",
        "She",
        "",
        "Her",
        "her",
    ]
    for reference, mention in zip(result.references, result.text.mentions, strict=True):
        assert (reference.start, reference.end, reference.type) == (mention.start, mention.end, mention.type)
        assert max(reference.probabilities, key=reference.probabilities.get) == reference.expression
        assert sum(reference.probabilities.values()) == pytest.approx(1)


def test_the_first_mention_is_never_a_pronoun():
    assert (
        rewritten("Vale", "[p Its] walls are old. [s Vale] is small.", "city") == "Vale's walls are old. It is small."
    )


@pytest.mark.parametrize(
    ("source", "ending"),
    [
        ("[p Vale's] name is Norse, and [s Vale] was founded early.", "Its name is Norse, and it was founded early."),
        ("A wall stands at [p Vale's] gate.", "A wall stands at the city's gate."),
        ("Ships come.\n\n[s Vale] grows.", "Ships come.\n\nThe city grows."),
        ("Ships come.\n\n[s Vale], a port, grows.", "Ships come.\n\nThe city, a port, grows."),
        ("Ships come.\n\n[s The islands] are flat.", "Ships come.\n\nThe islands are flat."),
        ("Ships come. [s The thousand-year-old port] grows.", "Ships come. The thousand-year-old port grows."),
        ("Ships come. Sailors know modern [o Vale].", "Ships come. Sailors know modern Vale."),
        ("[s Vale] lies between Orrin and [o Vale].", "It lies between Orrin and the city."),
        ("[s Vale] is a port [s which] grows.", "It is a port which grows."),
        ("Although [s Vale] is small, [s Vale] grows.", "Although it is small, it grows."),
    ],
)
def test_a_choice_never_breaks_its_sentence_or_its_meaning(source, ending):
    assert rewritten("Vale", f"[s Vale] is old. {source}", "city") == f"Vale is old. {ending}"


def test_a_noun_or_short_name_is_not_brought_in_where_the_text_lacks_it():
    source = "[s Mount Orrin] is old.\n\n[s Mount Orrin] is bare.\n\n[s The dome] is flat."
    assert rewritten("Mount Orrin", source, "mountain").count("The dome") == 1
    assert "\nOrrin" not in rewritten("Mount Orrin", source, "mountain", ["name"])


def test_a_name_is_not_given_twice_running():
    source = "[s Ada Vale] was a poet. [s Ada Vale] taught. [s Ada Vale] left."
    assert (
        rewritten("Ada Vale", source, prefer=["name"], gender="female") == "Ada Vale was a poet. She taught. Vale left."
    )


def test_a_person_of_unknown_gender_gets_no_pronoun_unless_told():
    source = "[s Kim Vale] is a poet. [s Kim Vale] teaches."
    assert rewritten("Kim Vale", source) == "Kim Vale is a poet. Kim Vale teaches."
    assert rewritten("Kim Vale", source, "people") == "Kim Vale is a poet. Vale teaches."
    assert rewritten("Kim Vale", source, gender="male") == "Kim Vale is a poet. He teaches."


def test_a_pronoun_does_not_follow_a_rival_of_its_gender():
    text = marked("Ada Vale", "[s Ada Vale] met Eva Orrin. [s Ada Vale] left.")
    rival = Mention(13, 22, "object", "name", "Eva Orrin")
    assert rewrite(replace(text, mentions=(*text.mentions, rival)), Prefers(), "female").text.body.endswith(
        ". Vale left."
    )


@pytest.mark.parametrize(
    "other",
    ["Lake Orrin is deep.", "Orrin was a surveyor.", "The Mount Orrin Hotel is shut.", "A Mount Orrin guide helps."],
)
def test_other_things_that_share_the_name_are_left_alone(other):
    text = Text("1", "Mount Orrin", f"Mount Orrin is old. {other}", "mountain")
    assert rewrite(text, Prefers()).text.body == text.body


def test_a_name_with_a_comma_is_replaced_whole():
    text = Text("1", "Vale, Ohio", "Vale, Ohio is a town. Vale, Ohio has a port.", "city")
    assert rewrite(text, Prefers()).text.body == "Vale, Ohio is a town. It has a port."


def test_a_text_without_references_stays_as_it_is():
    text = Text("1", "Vale", "nothing here names it.")
    assert rewrite(text, Prefers()).text == text


def test_a_system_that_ignores_the_options_changes_nothing_that_they_forbid():
    text = marked("Vale", "[s Vale] is a port [s which] grows. [s It] is old.", "city")
    assert rewrite(text, create("onlyname")).text.body == "Vale is a port which grows. Vale is old."


@pytest.mark.parametrize("title", ["notes", "ada vale", "Ada Vale (poet)"])
def test_the_subject_is_found_whatever_its_file_is_called(title):
    result = rewrite(Text("1", title, "Ada Vale was a poet. Ada Vale taught."), Prefers(), "female").text
    assert (result.title, result.body) == (title, "Ada Vale was a poet. She taught.")


def test_a_subject_owns_things_by_a_pronoun():
    source = "[s Ada Vale] is a poet. [s She] lives in [p Ada Vale's] house."
    assert rewritten("Ada Vale", source, prefer=["name"]).endswith("lives in her house.")


def test_no_name_noun_or_unmarked_pronoun_brings_in_a_pronoun():
    names = ["Mary Hall", "Sony Walkman", "Kari Nord", "Henry Dahl", "Mount Orrin", "Queen Mary"]
    nouns = ["nurse", "player", "ship", "actress", "city", "novelist who was born in 1950"]
    for name, noun, aside in product(names, nouns, ["", " She is tall.", " He left.", " It is old."]):
        body = f"{name} is a {noun}.{aside} {name} came to Bergen. {name}'s friends love {name}."
        result = rewrite(Text("1", name, body), Prefers())
        assert (result.text.body, result.unknown_genders) == (body, (name,))
        assert f"Nothing settles the pronouns for “{name}”" in result.notes[0]


@pytest.mark.parametrize(
    ("marks", "subdomain", "subject"),
    [
        ("[s She] is tall.", "", "She"),
        ("[s It] is tall.", "", "It"),
        ("[s Mary Hall himself] is tall.", "people", "He"),
        ("[s Mary Hall] is tall.", "river", "It"),
        ("[s He] is tall. [s She] is old. [s She] is kind.", "", "Hall"),
        ("[s It] is tall. [s She] is old.", "", "Mary Hall"),
    ],
)
def test_marked_pronouns_that_agree_or_a_subdomain_settle_it(marks, subdomain, subject):
    source = f"[s Mary Hall] is a nurse. {marks} [s Mary Hall] came to Bergen."
    assert rewritten("Mary Hall", source, subdomain).endswith(f". {subject} came to Bergen.")


class Writes:
    info = SystemInfo(options="unused")

    def __init__(self, words):
        self.words = words

    def predict(self, slots):
        return [Prediction(self.words, "pronoun", {self.words: 0.6, "": 0.3, "Hall": 0.1})]


@pytest.mark.parametrize(
    ("system", "facts", "candidates", "expression"),
    [
        (Prefers("pronoun"), {"gender": "female"}, {"she", "who"}, "she"),
        (Prefers("pronoun"), {"subdomain": "city"}, {"it", "which", "that"}, "it"),
        (Prefers("pronoun"), {}, set(), "Mary Hall"),
        (Writes("She"), {"gender": "female"}, {"She"}, "She"),
        (Writes("He"), {"gender": "female"}, set(), "Mary Hall"),
        (Writes("She"), {}, set(), "Mary Hall"),
        (Writes("Its"), {"role": "possessive"}, set(), "Mary Hall's"),
        (Writes("Er"), {"language": "de"}, set(), "Mary Hall"),
    ],
)
def test_a_single_reference_gets_only_a_pronoun_that_is_known_to_fit(system, facts, candidates, expression):
    slot = Slot("m", "Mary Hall", "Mary Hall is a nurse.", "Mary Hall is a nurse. ", " works.", **facts)
    prediction, note = choose_reference(slot, system)
    assert (prediction.text, bool(note)) == (expression, not candidates)
    assert {each for each in prediction.probabilities if each.lower() in PRONOUNS} == candidates


def test_a_stated_gender_makes_a_person_of_any_subject():
    text = Text("1", "Kari Nord", "Kari Nord is a glazier. Nord came to Bergen.")
    result = rewrite(text, Prefers(), "female").text
    assert (result.body, result.entities) == ("Kari Nord is a glazier. She came to Bergen.", ())


def test_a_seed_draws_among_the_allowed_options_and_always_alike():
    source = "[s Ada Vale] was a poet. [s Ada Vale] taught. [s Ada Vale] left."
    drawn = [rewritten("Ada Vale", source, gender="female", seed=seed) for seed in range(30)]
    assert drawn == [rewritten("Ada Vale", source, gender="female", seed=seed) for seed in range(30)]
    endings = [body.removeprefix("Ada Vale was a poet. She taught. ") for body in drawn]
    assert set(endings) <= {"She left.", "Vale left.", "Ada Vale left."}
    assert endings.count("She left.") > endings.count("Vale left.") > 0
