import pytest

from reg_core.neural.vocabulary import Spelling
from reg_core.neural.words import word_keys


@pytest.mark.parametrize(
    "raw, tokenised, keys",
    [
        ("St. Louis, Missouri", "St. Louis , Missouri", "st louis , missouri"),
        ("Köln F.C.’s (1,500.5)", "Koln FC 's ( 1,500.5 )", "koln fc 's ( 1,500.5 )"),
        ("O'Neill left Saint-Denis.", "O'Neill left Saint-Denis .", "o'neill left saint-denis ."),
    ],
)
def test_raw_and_tokenised_text_give_the_same_words(raw, tokenised, keys):
    assert word_keys(raw, True) == word_keys(tokenised, True) == tuple(keys.split())


def test_without_folding_only_case_is_lost():
    assert word_keys("Köln F.C.", False) == ("köln", "f.c.")


@pytest.mark.parametrize("answer", ["Abilene , Texas 's ( city )", "Abilene, Texas's (city)"])
def test_punctuation_is_spaced_as_in_the_training_answers(answer):
    assert Spelling.of([answer], True).join(["Abilene", ",", "Texas", "'s", "(", "city", ")"]) == answer


def test_a_word_is_spelled_by_its_source_or_by_the_answers():
    spelling = Spelling.of(["The US state", "Juventus FC"], True)
    assert [spelling.word(key) for key in ("the", "us", "state")] == ["the", "US", "state"]
    assert spelling.word("state", copied="State") == "State"
    assert spelling.word("fc", copied="F.C.") == "FC"
    assert spelling.word("a", copied="A.") == "A."
    assert spelling.word("koln", copied="Köln") == "Köln"
