from dataclasses import replace

import pytest

from reg_core.corpus import Mention, Option
from reg_core.formats import load_texts
from reg_core.options import distinct, shown_options, with_options
from tests.reg_core.systems.detector.marked import marked


def texts(options):
    return [option.text for option in options]


def test_options_come_from_the_text_and_the_rules_in_the_case_of_the_role():
    text = marked("Mount Orrin", "[s Orrin] is bare. [p The peak's] top is flat. We saw [o it].", "mountains")
    subject, owner, seen = (texts(mention.options) for mention in with_options(text).mentions)
    assert subject == ["Mount Orrin", "Orrin", "the mountain", "the peak", "it", "that", "which", ""]
    assert owner == ["Mount Orrin's", "Orrin's", "the mountain's", "the peak's", "its", "whose"]
    assert seen == ["Mount Orrin", "Orrin", "the mountain", "the peak", "it", "itself", "which"]


def test_a_person_gets_the_pronouns_of_the_text():
    text = marked("Kim Vale", "[s Kim Vale] is a poet. [p Her] verse is short. We read [o Vale].")
    pronouns = [texts(o for o in mention.options if o.type == "pronoun") for mention in with_options(text).mentions]
    assert pronouns == [["she", "who"], ["her", "whose"], ["her", "herself", "whom"]]


def test_nothing_shown_depends_on_which_expression_stood_where():
    source = "[s Vale] is old. [s {}] is small, and [s {}]is busy. Today [s {}] sleeps."
    one = marked("Vale", source.format("The port", "", "it"), "city")
    other = marked("Vale", source.format("It", "the port ", "Vale").replace(" ]is", "] is"), "city")
    assert shown_options(one) == shown_options(other)
    assert texts(shown_options(one)[1]) == ["Vale", "The city", "The port", "It", "That", "Which", ""]


def test_the_authors_spelling_has_no_twin_beside_it():
    text = marked("Brens", "[s Brens] is old. [p Brens’] walls stand.", "city")
    assert texts(shown_options(text)[1]) == ["Brens’", "The city’s", "Its", "Whose"]


def test_an_emphatic_original_is_not_the_only_emphatic_option():
    text = marked("Vale", "[s Vale] is old. [s The city itself] is small.", "city")
    assert {"Vale itself", "It itself", "The city itself", "The city"} <= set(texts(shown_options(text)[1]))


def test_a_files_own_options_are_shown_once_each_with_the_original():
    text = marked("Kim Vale", "Rain fell. [p His] hat was wet.")
    own = (Option("whose", "pronoun"), Option("Whose", "pronoun"), Option("Vale's", "name"))
    text = replace(text, mentions=(replace(text.mentions[0], options=own),))
    assert with_options(text) == text
    assert texts(shown_options(text)[0]) == ["Vale's", "His", "Whose"]


def test_inner_marks_get_no_options_and_other_entities_get_their_own():
    text = marked("Vale", "[s The port of Vale] faces Orrin.", "city")
    mentions = (*text.mentions, Mention(12, 16, "object", "name"), Mention(23, 28, "object", "name", "Orrin"))
    _, inner, other = with_options(replace(text, mentions=mentions)).mentions
    assert (inner.options, texts(other.options)) == ((), ["Orrin", "her", "him", "it", "which", "whom"])


def test_most_of_grecs_plain_alternatives_are_found(shared_data):
    found = []
    for text in load_texts([shared_data / "grec" / "dev"]):
        bare = replace(text, mentions=tuple(replace(mention, options=()) for mention in text.mentions))
        for mention, shown in zip(text.mentions, shown_options(bare), strict=True):
            offered = [option.text.casefold() for option in shown]
            assert offered.count(text.expression(mention).casefold()) == 1
            found += [option.text.casefold() in offered for option in mention.options if not option.emphatic]
    assert sum(found) / len(found) > 0.97


@pytest.mark.parametrize(
    ("title", "twins", "kept"),
    [
        ("Baba Mountain", ["Baba mountain's", "Baba Mountain's"], "Baba Mountain's"),
        ("Weißkugel", ["Weisskugel", "Weißkugel"], "Weißkugel"),
        ("Arle", ["the Arle River", "the Arle river"], "the Arle river"),
    ],
)
def test_of_two_spellings_the_titles_is_shown(title, twins, kept):
    assert [option.text for option in distinct([Option(text, "name") for text in twins], title)] == [kept]


def test_an_original_that_a_file_adds_to_one_list_is_offered_in_all_and_with_a_twin():
    text = marked("Vale", "[s Vale] is old, and [s city proper] is small.")
    usual = (Option("Vale", "name"), Option("Vale itself", "name", True))
    usual += (Option("it", "pronoun"), Option("it itself", "pronoun", True))
    first, second = text.mentions
    mentions = replace(first, options=usual), replace(second, options=(*usual, Option("city proper", "common")))
    opening, later = map(texts, shown_options(replace(text, mentions=mentions)))
    assert later == ["Vale", "Vale itself", "city proper", "city proper itself", "it", "it itself"]
    assert [option.lower() for option in opening] == [option.lower() for option in later]


def test_no_slot_of_grec_has_an_original_that_stands_out(shared_data):
    standing_out, slots = [], 0
    for text in load_texts([shared_data / "grec" / split for split in ("train", "dev", "test")]):
        lists = [{option.casefold() for option in texts(shown)} for shown in shown_options(text)]
        for number, (mention, own) in enumerate(zip(text.mentions, lists, strict=True), 1):
            original = " ".join(text.expression(mention).casefold().split())
            same_role = [each for m, each in zip(text.mentions, lists, strict=True) if m.role == mention.role]
            emphatic = {option for option in own if option.endswith(("self", "selves"))}
            without_twin = own - emphatic - {option.rpartition(" ")[0] for option in emphatic} - {""}
            only_here = len(same_role) > 1 and sum(original in each for each in same_role) == 1
            slots += 1
            if original not in own or only_here or (emphatic and without_twin == {original}):
                standing_out.append((text.id, number))
    assert (slots, standing_out) == (11_545, [])
