from dataclasses import replace

import pytest

from experiments.systems.comparing.passages import passages, slot_views, tokens
from experiments.systems.trying.forms import read_markup, write_markup
from experiments.systems.trying.jobs import typed_slot
from reg_core.evaluation import Output
from reg_core.systems import Prediction
from tests.support.texts import marked_text

TEXT = marked_text("[s Mira Voss] drew ferns and [s] taught.")
OUTPUT = Output(
    "mine",
    [Prediction("she", "pronoun", {"she": 0.6, "Mira Voss": 0.39, "who": 0.01}), Prediction("", "empty")],
)


def test_an_output_is_set_into_the_passage_with_its_differences():
    corpus, ours = passages(TEXT, [OUTPUT], "loose")
    written = [(piece.before, [token.text for token in piece.tokens], piece.differs) for piece in ours.pieces]
    assert written == [("", ["She"], True), (" drew ferns and ", [], False)]
    assert (ours.ending, ours.matches, corpus.matches) == ("taught.", 1, 2)


def test_probabilities_stand_beside_the_participants_shares():
    first = replace(TEXT.mentions[0], answers=("Mira Voss", "Mira Voss", "Voss", "She"))
    slot, unanswered = slot_views(replace(TEXT, mentions=(first, TEXT.mentions[1])), [OUTPUT], "loose")
    assert [(row.expression, row.is_original, *map(tuple, row.shares)) for row in slot.candidates] == [
        ("Mira Voss", True, (0.5, False), (0.39, False)),
        ("She", False, (0.25, False), (0.6, True)),
        ("Voss", False, (0.25, False), (0, False)),
    ]
    assert [tuple(share) for row in unanswered.candidates for share in row.shares] == [(None, True)]


def test_each_token_takes_its_likeliest_switch_and_none_of_the_expression_is_lost():
    switches = [("the", 0.1, 0.2, 0.7), ("Arle", 0.9, 0.0, 0.1), ("'s", 0.2, 0.1, 0.7)]
    found = [(token.text, token.switch) for token in tokens("The Arle's", switches)]
    assert found == [("The", "gen"), (" ", ""), ("Arle", "copy"), ("'s", "gen")]
    assert "".join(token.text for token in tokens("The River Arle", switches)) == "The River Arle"


@pytest.mark.parametrize("typed", ["[s She] met [p her] aunt and [s] left.", "No marks [sic] here [1]."])
def test_typed_marks_come_back_as_typed(typed):
    assert write_markup(read_markup(typed)) == typed


def test_typed_marks_become_spans():
    assert read_markup("[s She] sang and [s] left.") == {
        "body": "She sang and left.",
        "mentions": [{"start": 0, "end": 3, "role": "subject"}, {"start": 13, "end": 13, "role": "subject"}],
    }


def test_a_typed_slot_is_spaced_and_knows_the_earlier_references():
    slot = typed_slot("Arle", "Arle's mills, unlike Arlesey's, face", "today.", "", "object", "")
    assert (slot.before[-6:], slot.after, slot.profile) == (" face ", " today.", "Arle")
    assert [tuple(neighbour) for neighbour in slot.earlier] == [(0, 6, "Arle", "possessive")]
