from collections import Counter
from itertools import pairwise
from random import Random

import pytest

from reg_core.edits import Edit
from reg_core.formats import load_texts
from reg_core.tokens import sentence_starts
from tests.support.edits import EDITS, Draft
from tests.support.texts import marked_text

NOTED, SAID = "[s It] is noted for its wallcreepers.", "[o It] is said to be cold."


@pytest.mark.parametrize(
    ("before", "after", "language"),
    [
        ("[s She] drew frens and [s] taught.", "At first she drew ferns and [s] taught.", ""),
        ("[s Mira  Voss] drew frens.", "😀 [s Mira Voss] drew ferns.", ""),
        ("[s She] drew. [o She] taught.", "[o She] taught.", ""),
        ("[s She] drew.", "Sheila drew.", ""),
        ("[s Mira Voss] drew.", "Mira J. Voss drew.", ""),
        ("[s Mira]'s aunt drew.", "So [s Mira]'s aunt drew.", ""),
        ("[s It] is bueatiful.", "[s It] is beautiful.", ""),
        ("Mills line the [o the river] here.", "Mills line [o the river] here.", ""),
        ("Mills line [o the river].", "Mills line the mouth of [o the river].", ""),
        ("Later [s he] said that [o he] left.", "Later he left.", ""),
        # Sentences that go, come, move, split and join
        (f"Orrin is high. {NOTED} {SAID}", f"Orrin is high. {SAID}", ""),
        (f"Orrin is high. {NOTED} Few climb.", "Orrin is high. It is said to be cold. Few climb.", ""),
        (f"Orrin is high. {SAID}", f"Orrin is high. It is noted for its birds. {SAID}", ""),
        (
            "Orrin is high. [s It] is the oldest peak in Brae. Few climb.",
            "Orrin is high. Few climb. Sele is near. It is the second lowest peak in Arle. Nobody goes.",
            "",
        ),
        (f"{NOTED}\n\n{SAID}", f"{SAID}\n\n{NOTED}", ""),
        (
            "[s It] rose. Birds left.\n\n[o It] rose. Men came.",
            "[o It] rose. Men came.\n\n[s It] rose. Birds left.",
            "",
        ),
        ("[s Mira] drew ferns, and pupils loved [o her].", "[s Mira] drew ferns. Pupils loved [o her].", ""),
        ("[s Mira] drew ferns. Pupils loved [o her].", "[s Mira] drew ferns, and pupils loved [o her].", ""),
        ("[s It] is high.", "[s It] is high, and stands alone on a wide plain to the north of the old town.", ""),
        ("[s Mira Voss] met [o Jon] in May.", "[o Jon] met [s Mira Voss] in May.", ""),
        # Non-realised references
        ("[s She] drew and [s] taught.", "[s She] drew and she taught.", ""),
        ("[s She] drew and [s] taught.", "[s She] drew and the others taught.", ""),
        ("[s She] drew and [s] taught art.", "[s She] taught art.", ""),
        ("[s She] drew ferns and [s] taught.", "[s She] drew ferns.", ""),
        ("[s She] drew ferns and [s] taught art.", "[s She] drew ferns but [s] teaches art.", ""),
        ("[s] Drew.", "[s] Drew ferns.", ""),
        ("[s] Drew.", "She Drew.", ""),
        # Marks on part of a word
        ("On voit l’[o île] de loin.", "On voit cette [o île] de loin.", "fr"),
        ("On voit [o l’île] de loin.", "On dit qu’on voit [o l’île] de loin.", "fr"),
        ("[s 서울]은 큰 도시이다.", "[s 서울]이 큰 도시이다.", "ko"),
        ("[s 서울]은 큰 도시이다.", "부산은 큰 도시이다.", "ko"),
        ("[s 她]画画，[s]教书。", "后来[s 她]画了画，[s]教书。", "zh"),
    ],
)
def test_a_mark_moves_with_its_words_and_goes_when_they_change(before, after, language):
    old, new = marked_text(before), marked_text(after)
    edit = Edit(old.body, new.body, language)
    moved = [(*span, mention.role) for mention in old.mentions if (span := edit.moved(mention.start, mention.end))]
    assert sorted(moved) == [(mention.start, mention.end, mention.role) for mention in new.mentions]


def test_marks_that_would_come_to_cross_do_not_both_stay():
    assert Edit("Mira Voss Voss Hall", "Mira Voss Hall").all_moved([(0, 9), (10, 19)]) == {(0, 9): (0, 9)}


def test_any_edit_at_all_leaves_each_mark_on_its_own_words():
    random, words = Random(1), ["It", "it", "is", "the", "river", ".", ",", "\n\n", "l’île", "她"]
    for _ in range(300):
        old, new = (" ".join(random.choices(words, k=random.randint(1, 12))) + " x" for _ in range(2))
        spans = [sorted(random.choices(range(len(old) + 1), k=2)) for _ in range(8)]
        for (start, end), span in Edit(old, new).all_moved(map(tuple, spans)).items():
            assert "".join(old[start:end].split()) == "".join(new[span.start : span.end].split())


def test_deleting_any_sentence_of_musala_moves_no_mark_onto_the_next(shared_data):
    (text,) = (text for text in load_texts(shared_data / "grec" / "test") if text.title == "Musala")
    for start, end in pairwise(sentence_starts(text.body)):
        edit = Edit(text.body, text.body[:start] + text.body[end:])
        expected = [
            m.start if m.start < start else m.start - (end - start) if m.start >= end else None for m in text.mentions
        ]
        assert [(span := edit.moved(m.start, m.end)) and span.start for m in text.mentions] == expected


def test_seeded_edits_of_real_texts_keep_the_untouched_marks_and_misplace_none(shared_data):
    texts, tally = load_texts(shared_data / "grec" / "dev")[:40], Counter()
    for text in texts:
        for edit in EDITS:
            edit(draft := Draft(text, Random(text.id), texts))
            tally += draft.outcome()
    assert tally["misplaced"] == 0
    assert tally["kept"] > 99 * tally["lost"]
