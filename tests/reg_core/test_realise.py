import pytest

from reg_core.realise import capitalise, realise


@pytest.mark.parametrize(
    ("expression", "before", "name", "written"),
    [
        ("his", "He left. ", "", "His"),
        ("His", "He left, and ", "", "his"),
        ("The city", "In 1900 ", "", "the city"),
        ("the city", "", "", "The city"),
        ("it", "A title\n\n", "", "It"),
        ("it", 'He wrote. "', "", "It"),
        ("The Hague", "They met in ", "", "The Hague"),
        ("The Times's", "One of ", "The Times", "The Times's"),
        ("A Severed Wasp", "She wrote ", "A Severed Wasp", "A Severed Wasp"),
        ("The Nile", "Along ", "Nile", "the Nile"),
        ("US", "In the ", "", "US"),
        ("It", "King wrote ", "It", "It"),
        ("eBay", "", "eBay", "eBay"),
        ("van Gogh", "", "", "Van Gogh"),
        ("île de Ré", "", "", "Île de Ré"),
        ("", "", "", ""),
    ],
)
def test_capitals_follow_the_place_in_the_sentence(expression, before, name, written):
    assert capitalise(expression, before, name) == written


def test_spans_point_at_the_expressions():
    passage = realise(["", " is old. ", " walls stand and ", " is busy."], ["the town", "its", "It"])
    assert passage.text == "The town is old. Its walls stand and it is busy."
    assert [passage.text[start:end] for start, end in passage.spans] == ["The town", "Its", "it"]


@pytest.mark.parametrize(
    ("gaps", "text", "offset"),
    [
        (["It is old and ", " is busy."], "It is old and is busy.", 14),
        (["It is old and ", ", alas, is busy."], "It is old and, alas, is busy.", 13),
        (["It is old. ", " is busy."], "It is old. Is busy.", 11),
        (["Old (", " was new)."], "Old (was new).", 5),
    ],
)
def test_an_empty_reference_leaves_no_stray_space(gaps, text, offset):
    assert realise(gaps, [""]) == (text, ((offset, offset),))


def test_a_word_in_an_empty_references_place_gets_its_space():
    assert realise(["It rose,", " fell."], ["it"]).text == "It rose, it fell."


def test_a_name_that_ends_like_an_initial_still_ends_its_sentence():
    assert realise(["They crowned ", ". ", " ruled."], ["Charles V", "he"]).text == "They crowned Charles V. He ruled."


@pytest.mark.parametrize("before", ["It fell in World War I. ", "It fell."])
def test_a_stop_after_a_capital_or_without_its_space_ends_a_sentence(before):
    assert realise([before, " rose."], ["it"]).text == f"{before.strip()} It rose."
